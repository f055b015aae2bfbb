"""The core is small, nothing outside can add to it, and docs/trust.md lists its library."""

import ast
import dataclasses
import re
from pathlib import Path

import pytest

from nashcheck.proving import Dataset, Sampling, Tables, Theorem, finite, have, suppose, variables
from nashcheck.proving.core import library
from nashcheck.proving.core.rules import RuleError, Source, assume
from nashcheck.proving.core.terms import Symbol

ROOT = Path(__file__).parents[2]
CORE = sorted((ROOT / "nashcheck" / "proving" / "core").glob("*.py"))

Sample, n = finite("sample", "n")
[i], [x] = variables("i", Sample), variables("x")


def nodes(path):
    return ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def test_the_core_has_under_1500_lines():
    assert sum(len(path.read_text(encoding="utf-8").splitlines()) for path in CORE) < 1500


def test_the_core_takes_nothing_from_outside_but_the_text_of_terms_and_refusals():
    imported = {
        f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
        for path in CORE
        for node in nodes(path)
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    own = {one for one in imported if re.match("nashcheck|reference_impl|theorems", one)}
    outside = {one for one in own if not one.startswith("nashcheck.proving.core.")}
    assert outside == {
        "nashcheck.proving.showing.printing.text",
        "nashcheck.proving.showing.printing.refusal",
    }


def borrowed_names(path):
    """The names that a file takes from other modules or objects."""
    own = set(re.findall(r"(?:def |self\.)(\w+)(?:\(self|.* = )", path.read_text(encoding="utf-8")))
    for node in nodes(path):
        if isinstance(node, ast.ImportFrom):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.Attribute) and node.attr not in own:
            yield node.attr


@pytest.mark.slow
def test_nothing_outside_the_core_uses_its_private_names():
    text = "".join(path.read_text(encoding="utf-8") for path in CORE)
    private = set(re.findall(r"(?<![\w}])_[A-Za-z]\w*", text))
    assert {"_derive", "_grant", "_fact", "_record", "_conclude", "_DEFINITIONS"} <= private
    folders = "nashcheck", "theorems", "properties", "examples", "tools"
    users = [
        path
        for folder in folders
        for path in (ROOT / folder).rglob("*.py")
        if path not in CORE and "nashcheck.proving" in path.read_text(encoding="utf-8")
    ]
    assert len(users) > 40
    assert not [(path, name) for path in users for name in borrowed_names(path) if name in private]


def test_a_theorem_cannot_be_made_or_changed_by_hand():
    true = have(x <= x)
    with pytest.raises(RuleError, match="only the rules"):
        Theorem(x < x, (), (), False, None)
    with pytest.raises(RuleError, match="only the rules"):
        dataclasses.replace(true, formula=x < x)
    with pytest.raises(AttributeError):
        true.is_step = False

    class Forged(Theorem):
        def __init__(self):
            vars(self).update(vars(suppose(x < x)), hypotheses=())

    with pytest.raises(RuleError, match="must be a theorem"):
        have(x < x, Forged())


@pytest.mark.parametrize("kind", ["library", "defined", "lemma"])
def test_what_is_assumed_is_a_claim_or_an_axiom(kind):
    with pytest.raises(RuleError, match="nothing outside the core"):
        assume(Source(kind, "false", x < x))


def test_what_the_rules_rely_on_cannot_be_changed():
    data = Dataset(i)
    tables, sampling = Tables("table", "at", [Sample]), Sampling(data, "adaptive")
    for owner, name in (data, "fields"), (data, "sample"), (tables, "entry"), (sampling, "kind"):
        with pytest.raises(AttributeError):
            setattr(owner, name, None)


def test_the_library_has_no_symbols_but_exp_log_and_whole():
    declared = {one for one in vars(library).values() if isinstance(one, Symbol)}
    facts = [one for one in vars(library).values() if isinstance(one, Theorem)]
    assert {one.name for one in declared} == {"exp", "log", "whole"}
    assert set().union(*(one.formula.symbols for one in facts)) == declared
    assert Path(library.__file__).read_text(encoding="utf-8").count("Symbol(") == len(declared)


def test_the_manual_lists_every_file_of_the_core_and_every_fact_of_the_library():
    page = (ROOT / "docs" / "trust.md").read_text(encoding="utf-8")
    facts = [
        name
        for name, one in vars(library).items()
        if isinstance(one, Theorem) or getattr(one, "__module__", None) == library.__name__
    ]
    names = [*(path.name for path in CORE), *facts]
    assert len(facts) > 10
    assert not [name for name in names if name[0] != "_" and f"`{name}`" not in page]
