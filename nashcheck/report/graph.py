"""A layout for the graph of which claim rests on which: premises left, conclusions right."""

from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from statistics import fmean

from nashcheck.report.model import JudgedClaim

NODE_WIDTH, NODE_HEIGHT, COLUMN, ROW = 128, 20, 168, 27
SWEEPS = 12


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
    nodes, top = {}, 0
    for source in dict.fromkeys(claim.source for claim in claims if claim.id in linked):
        band = [claim.id for claim in claims if claim.source == source and claim.id in linked]
        places = _places(band, [link for link in links if set(link) <= set(band)])
        for name, (column, row) in places.items():
            nodes[name] = Node(known[name], column * COLUMN, round((top + row) * ROW))
        top += round(max(row for _, row in places.values())) + 2
    return Graph(
        nodes=list(nodes.values()),
        edges=[(nodes[premise], nodes[conclusion]) for premise, conclusion in links],
        width=max((node.x + NODE_WIDTH for node in nodes.values()), default=0),
        height=max((node.y + NODE_HEIGHT for node in nodes.values()), default=0),
    )


def _places(names: list[str], links: list[tuple[str, str]]) -> dict[str, tuple[int, float]]:
    """Columns by depth, and rows that put each claim near the mean of its neighbours."""
    premises = {name: [a for a, b in links if b == name] for name in names}
    uses = {name: [b for a, b in links if a == name] for name in names}
    depth: dict[str, int] = {}
    for name in TopologicalSorter(premises).static_order():
        depth[name] = max((depth[premise] + 1 for premise in premises[name]), default=0)
    for name in names:
        if uses[name] and not premises[name]:
            depth[name] = min(depth[use] for use in uses[name]) - 1

    columns = [[name for name in names if depth[name] == k] for k in sorted(set(depth.values()))]
    tallest = max(map(len, columns))
    row = {name: float(k) for k, name in enumerate(names)}
    for column in columns * SWEEPS:
        column.sort(key=lambda name: fmean(row[n] for n in premises[name] + uses[name] or [name]))
        row |= {name: (k + 0.5) * tallest / len(column) - 0.5 for k, name in enumerate(column)}
    return {name: (depth[name], row[name]) for name in names}
