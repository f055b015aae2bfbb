"""cosmic-ray's mutants of the papers' formulas, in a seeded random order."""

import ast
import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import unified_diff
from importlib.util import cache_from_source
from itertools import islice
from pathlib import Path

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

FORMULAS = "reference_impl/*.py"
"""This leaves out numerics/, which holds what no paper has."""


@dataclass(frozen=True)
class Mutant:
    """One change that an operator can make, numbered among its changes to that file."""

    file: str
    line: int
    operator: str
    occurrence: int

    @contextmanager
    def applied(self) -> Iterator[list[str]]:
        """Within the block the file is changed. Gives the lines that differ, marked - and +."""
        path = Path(self.file)
        original = path.read_text(encoding="utf-8")
        changed = mutate_code(original, get_operator(self.operator)(), self.occurrence)
        diff = unified_diff(original.splitlines(), changed.splitlines(), n=0)
        _rewrite(path, changed)
        try:
            yield [f"{line[0]} {line[1:].strip()}" for line in islice(diff, 3, None)]
        finally:
            _rewrite(path, original)

    def scope(self) -> set[int]:
        """The lines of the changed statement or, outside any function, of the whole file."""
        source = Path(self.file).read_text(encoding="utf-8")
        statements = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt))
        around = [node for node in statements if self.line in _lines(node)]
        if any(isinstance(node, ast.FunctionDef) for node in around):
            return set(_lines(around[-1]))
        return set(range(1, len(source.splitlines()) + 1))


def shuffled_mutants(seed: int) -> list[Mutant]:
    """Every change of every operator that needs no configuration."""
    names = [name for name in sorted(operator_names()) if not get_operator(name).arguments()]
    operators = {name: get_operator(name)() for name in names}
    found = []
    for path in sorted(Path().glob(FORMULAS)):
        nodes = list(ast_nodes(get_ast(path.read_text(encoding="utf-8"))))
        for name, operator in operators.items():
            lines = [line for node in nodes for (line, _), _ in operator.mutation_positions(node)]
            found += [Mutant(str(path), line, name, number) for number, line in enumerate(lines)]
    random.Random(seed).shuffle(found)
    return found


def _lines(node: ast.stmt) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


def _rewrite(path: Path, source: str) -> None:
    """Python would trust a cached module whose source has the same size and second."""
    path.write_text(source, encoding="utf-8")
    Path(cache_from_source(str(path))).unlink(missing_ok=True)
