"""A layout for the graph of which claim rests on which: premises left, conclusions right."""

from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from statistics import fmean

from nashcheck.report.model import JudgedClaim

NODE_WIDTH, NODE_HEIGHT, COLUMN, ROW = 128, 20, 168, 27
SWEEPS = 12

Link = tuple[str, str]


@dataclass(frozen=True)
class Node:
    claim: JudgedClaim
    x: int
    y: int


@dataclass(frozen=True)
class Graph:
    nodes: list[Node]
    edges: list[tuple[Node, Node]]
    width: int
    height: int


def lay_out(claims: Sequence[JudgedClaim]) -> Graph:
    """The claims that rest on another or bear one, in one band for each source."""
    known = {claim.id: claim for claim in claims}
    links = [(premise, c.id) for c in claims for premise in c.rests_on if premise in known]
    linked = {name for link in links for name in link}
    depth, nodes, top = _depths(links), {}, 0
    for source in dict.fromkeys(claim.source for claim in claims if claim.id in linked):
        band = [claim.id for claim in claims if claim.source == source and claim.id in linked]
        columns = [
            [name for name in band if depth[name] == k]
            for k in sorted({depth[name] for name in band})
        ]
        for name, row in _rows(columns, [link for link in links if {*link} <= {*band}]).items():
            nodes[name] = Node(known[name], depth[name] * COLUMN, round((top + row) * ROW))
        top += max(map(len, columns)) + 1
    return Graph(
        nodes=list(nodes.values()),
        edges=[(nodes[premise], nodes[conclusion]) for premise, conclusion in links],
        width=max((node.x + NODE_WIDTH for node in nodes.values()), default=0),
        height=max((node.y + NODE_HEIGHT for node in nodes.values()), default=0),
    )


def _depths(links: Sequence[Link]) -> dict[str, int]:
    """Each claim right of its premises, and one with no premise just left of its first use."""
    premises = {name: [a for a, b in links if b == name] for _, name in links}
    depth: dict[str, int] = {}
    for name in TopologicalSorter(premises).static_order():
        depth[name] = max((depth[premise] + 1 for premise in premises.get(name, [])), default=0)
    for name in depth.keys() - premises.keys():
        depth[name] = min(depth[b] for a, b in links if a == name) - 1
    return depth


def _rows(columns: list[list[str]], links: Sequence[Link]) -> dict[str, float]:
    """Rows that put each claim near the mean of its neighbours."""
    row = {name: float(k) for column in columns for k, name in enumerate(column)}
    near = {name: [n for link in links if name in link for n in link if n != name] for name in row}
    tallest = max(map(len, columns))
    for column in columns * SWEEPS:
        column.sort(key=lambda name: fmean(row[n] for n in near[name] or [name]))
        row |= {name: (k + 0.5) * tallest / len(column) - 0.5 for k, name in enumerate(column)}
    return row
