"""A seeded sample of cosmic-ray's mutants of a package."""

import ast
import random
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import unified_diff
from itertools import islice
from pathlib import Path
from typing import Any

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names


@dataclass(frozen=True)
class Site:
    """One change that an operator can make, numbered among its changes to that file."""

    file: str
    line: int
    operator: str
    occurrence: int


@dataclass(frozen=True)
class Mutant:
    site: Site
    original: str
    source: str

    @property
    def change(self) -> list[str]:
        """The lines that differ, marked with - and +."""
        diff = unified_diff(self.original.splitlines(), self.source.splitlines(), n=0)
        return [f"{line[0]} {line[1:].strip()}" for line in islice(diff, 3, None)]

    @property
    def scope(self) -> range:
        """Lines of which a test must run one to notice the change.

        In a function they are those of the changed statement, and elsewhere the whole file.
        """
        around = [
            node
            for node in ast.walk(ast.parse(self.original))
            if isinstance(node, ast.stmt) and self.site.line in _lines(node)
        ]
        if any(isinstance(node, ast.FunctionDef) for node in around):
            return _lines(around[-1])
        return range(1, len(self.original.splitlines()) + 1)


def sites(root: Path, package: str) -> list[Site]:
    """Every change of every operator that needs no configuration, outside annotations."""
    names = [name for name in sorted(operator_names()) if not get_operator(name).arguments()]
    operators, found = {name: get_operator(name)() for name in names}, []
    for path in sorted((root / package).rglob("*.py")):
        nodes = list(ast_nodes(get_ast(path.read_text(encoding="utf-8"))))
        for name, operator in operators.items():
            places = [(node, at) for node in nodes for at, _ in operator.mutation_positions(node)]
            found += [
                Site(path.relative_to(root).as_posix(), line, name, occurrence)
                for occurrence, (node, (line, _)) in enumerate(places)
                if not _in_annotation(node)
            ]
    return found


def sample(root: Path, population: list[Site], count: int, seed: int) -> list[Mutant]:
    """`count` mutants, drawn uniformly from those that are valid Python."""

    def valid() -> Iterator[Mutant]:
        for site in random.Random(seed).sample(population, len(population)):
            original = (root / site.file).read_text(encoding="utf-8")
            source = mutate_code(original, get_operator(site.operator)(), site.occurrence)
            try:
                with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
                    compile(source, site.file, "exec")
            except SyntaxError:
                continue
            yield Mutant(site, original, source)

    return list(islice(valid(), count))


def _lines(node: ast.stmt) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


def _in_annotation(node: Any) -> bool:
    if node.parent is None:
        return False
    before = node.get_previous_sibling()
    typed = before == "->" or (before == ":" and node.parent.type in ("tfpdef", "annassign"))
    return typed or _in_annotation(node.parent)
