"""Tries to break a proof with the code: its definitions, its axioms and its statement."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache

from nashcheck.proving.cases import Worlds, clauses
from nashcheck.proving.core.definitions import definition_of
from nashcheck.proving.core.rules import Source, Theorem, history
from nashcheck.proving.core.terms import Symbol, as_term
from nashcheck.proving.defining import Tables, tables_of
from nashcheck.proving.equations import ingredients, lack, laws_of
from nashcheck.proving.trials import MOST_WORLDS, Trial, can_be_met, try_out, weakest
from nashcheck.proving.worlds import OutsideSort
from nashcheck.reproducibility import Profile, seed_of

WORLDS = {Profile.QUICK: 60, Profile.FULL: MOST_WORLDS}
"""The small worlds that a profile draws first."""

GUARD_WORLDS = {Profile.QUICK: 10, Profile.FULL: 60}


@dataclass(frozen=True)
class Findings:
    """What running a proof's formulas showed.

    Attributes:
        failure: How the code or a counterexample breaks a definition, an axiom or the statement.
        doubt: Why the proof may show nothing.
        cases: How often each definition and axiom was seen to hold.
        statement_cases: How often the statement held in a case in which it could have failed.
    """

    failure: str | None = None
    doubt: str | None = None
    cases: Mapping[Source, int] = field(default_factory=dict)
    statement_cases: int = 0


def attack(
    statement: Source, theorem: Theorem, worlds: Worlds, profile: Profile, seed: int
) -> Findings:
    """Run the definitions and axioms behind the theorem, and the statement that it proves."""
    seed = seed_of(seed, "worlds")
    steps = history(theorem)
    axioms = {
        one.source: None
        for one in steps
        if one.source and one.source.kind in ("textbook", "definition")
    }
    trials = {
        one: _run(one, worlds, WORLDS[profile], seed)
        for one in (*ties(statement, theorem), *axioms)
    }
    cases = {one: trial.cases for one, trial in trials.items()}
    for one, trial in trials.items():
        if trial.failure:
            return Findings(f"the code breaks “{one.name}”: {trial.failure}", cases=cases)
    own = _run(statement, worlds, WORLDS[profile], seed) if axioms else Trial()
    if own.failure:
        return Findings(f"the statement is false: {own.failure}", cases=cases)
    try:
        doubt = next(_doubts(statement, trials, worlds, seed), None)
    except OutsideSort as error:
        return Findings(str(error), cases=cases)
    return Findings(None, doubt, cases, own.cases)


def ties(statement: Source, theorem: Theorem) -> list[Source]:
    """The definitions that tie a proof to the code, each after those that it mentions."""
    formulas = [one for step in history(theorem) for one in (step.formula, *step.hypotheses)]
    found = ingredients([statement.formula, *statement.given, *formulas], past_code=True)
    symbols = {one.head: None for one in reversed(found) if isinstance(one.head, Symbol)}
    return [tie for one in symbols if one.meaning and (tie := _tie(one))]


def _tie(symbol: Symbol) -> Source | None:
    if definition := definition_of(symbol):
        return definition.theorem.source
    tables = tables_of(symbol.domain[0]) if symbol.domain else None
    return _laws(tables) if tables and tables.entry is symbol else None


@cache
def _laws(tables: Tables) -> Source | None:
    """What the code's tables must meet, if there is a condition and some tables to try it on."""
    laws, sort = laws_of(tables), tables.sort
    can_fail = laws.free and (sort.samples or sort.size is not None)
    return Source("defined", sort.name, laws) if can_fail else None


@cache
def _run(fact: Source, worlds: Worlds, count: int, seed: int) -> Trial:
    return weakest(try_out(one, worlds, count, seed) for one in clauses(fact.formula, fact.given))


def _doubts(
    statement: Source, trials: Mapping[Source, Trial], worlds: Worlds, seed: int
) -> Iterator[str]:
    for one, trial in trials.items():
        if trial.shortfall and one.kind != "textbook":
            seen = f"was seen to hold on the code in only {trial.cases} cases"
            yield f"“{one.name}” {seen}: {trial.shortfall}"
    [hypotheses] = clauses(as_term(1) <= 0, statement.given)
    if statement.given and not can_be_met(hypotheses, worlds, seed):
        lacking = next(filter(None, map(lack, hypotheses.parts)), None)
        yield "no world meets its hypotheses" + (f": {lacking}" if lacking else "")
