"""Runs a proof's definitions, axioms and statement on the code."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from hypothesis import strategies as st

from nashcheck.claims.evidence import FEWEST_AXIOM_CASES
from nashcheck.proving.core.rules import Source, Theorem, history
from nashcheck.proving.core.terms import Term, as_term
from nashcheck.proving.worlds import ASSERTED, FactResult, can_run, draw, occasions, try_out
from nashcheck.reproducibility import Profile, seed_of

MOST_WORLDS = 400
WORLDS = {Profile.QUICK: 60, Profile.FULL: MOST_WORLDS}
"""The worlds that a profile draws first. If too few meet a condition, it draws `MOST_WORLDS`."""

FALSE = as_term(1) <= 0

Worlds = st.SearchStrategy[Any]

_drawn = cache(draw)


@dataclass(frozen=True)
class Findings:
    """A `failure`, a `doubt`, and how often each fact and the statement were seen to hold."""

    failure: str | None
    doubt: str | None
    cases: Mapping[Source, int]
    statement_cases: int


def attack(
    statement: Source, theorem: Theorem, worlds: Worlds, profile: Profile, seed: int
) -> Findings:
    """Run the axioms about the code, and the statement if it rests on any."""
    drawn = worlds, WORLDS[profile], seed_of(seed, "worlds")
    facts = [one.source for one in history(theorem) if one.source]
    results = {one: _run_fact(one, *drawn) for one in facts if one.kind == "definition"}
    failures = [f"the code breaks “{k.name}”: {v.failure}" for k, v in results.items() if v.failure]
    doubts = [
        f"“{fact.name}” was seen to hold on the code in only {result.cases} cases"
        for fact, result in results.items()
        if result.cases < FEWEST_AXIOM_CASES
    ]
    if not _can_be_met(statement.given, *drawn):
        doubts.append("no world meets its hypotheses")
    stated = _run_fact(statement, *drawn) if results and not failures else FactResult(0)
    cases = {fact: result.cases for fact, result in results.items()}
    failure = next(iter(failures), stated.failure)
    return Findings(failure, next(iter(doubts), None), cases, stated.cases)


@cache
def _run_fact(fact: Source, worlds: Worlds, count: int, seed: int) -> FactResult:
    """Run a definition on the code, in more worlds if few met its conditions.

    The result is cached, because many proofs use the same definition.
    """
    if not all(map(can_run, [fact.formula, *fact.given])):
        return FactResult(cases=0)
    result = try_out(fact, _drawn(worlds, count, seed), seed)
    if result.cases < FEWEST_AXIOM_CASES and not result.failure and count < MOST_WORLDS:
        return _run_fact(fact, worlds, MOST_WORLDS, seed)
    return result


def _can_be_met(given: Sequence[Term], worlds: Worlds, count: int, seed: int) -> bool:
    """Whether some drawn world meets all these hypotheses."""
    if not all(map(can_run, given)):
        return False
    draws = (_drawn(worlds, some, seed) for some in (count, MOST_WORLDS))
    return any(any(occasions(given, FALSE, one, seed, ASSERTED)) for one in draws)
