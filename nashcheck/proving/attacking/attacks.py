"""Tries to break a proof with the code: its definitions, its axioms and its statement."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain

from nashcheck.proving.attacking.cases import Clause, Worlds, clauses, large_worlds
from nashcheck.proving.attacking.counterexamples import search
from nashcheck.proving.attacking.equations import ingredients, is_random, laws_of
from nashcheck.proving.attacking.hypotheses import misdrawn, unmet
from nashcheck.proving.attacking.simulation import simulate
from nashcheck.proving.attacking.trials import (
    MOST_WORLDS,
    PLACES,
    Trial,
    cases_in,
    try_cases,
    try_out,
    weakest,
    worlds_for,
)
from nashcheck.proving.attacking.worlds import Interpretation, OutsideSort
from nashcheck.proving.core.definitions import definition_of
from nashcheck.proving.core.formulas import spelled_out
from nashcheck.proving.core.rules import Source, Theorem, history
from nashcheck.proving.core.terms import REAL, Symbol, Term
from nashcheck.proving.writing.defining import Tables, tables_of
from nashcheck.reproducibility import Profile, seed_of

WORLDS = {Profile.QUICK: 60, Profile.FULL: MOST_WORLDS}
"""The small worlds that a profile draws first."""

GUARD_WORLDS = {Profile.QUICK: 10, Profile.FULL: 60}
"""The worlds for a statement with no axiom beneath it, which only a fault in the core can break."""

ABOUT_CODE = "defined", "definition"
"""The kinds of source that must be seen to hold on the code."""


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
    statement: Source,
    theorem: Theorem,
    worlds: Worlds,
    profile: Profile,
    seed: int,
    assumed: Sequence[Source] = (),
) -> Findings:
    """Run the definitions and axioms behind a theorem, and the statement that it proves.

    `assumed` has the axioms and the claims with no proof beneath it, through all that it cites.
    """
    try:
        return _findings(statement, theorem, worlds, profile, seed_of(seed, "worlds"), assumed)
    except OutsideSort as error:
        return Findings(f"the code leaves a sort: {error}")


def _findings(
    statement: Source,
    theorem: Theorem,
    worlds: Worlds,
    profile: Profile,
    seed: int,
    assumed: Sequence[Source],
) -> Findings:
    sources = dict.fromkeys(one.source for one in history(theorem))
    axioms = [
        one
        for one in sources
        if one and (one.kind in ("textbook", "definition") or _is_among(one, assumed))
    ]
    trials = {one: _tied(one, worlds, profile, seed) for one in ties(statement, theorem)}
    # A simulation refutes nothing if the data are not drawn as the hypotheses say.
    given = [one for fact in (statement, *axioms) for one in fact.given]
    mismatch = next(misdrawn(given, worlds, profile, seed), None)
    if not (mismatch or any(one.failure for one in trials.values())):
        trials |= {one: _attacked(one, worlds, profile, seed, True) for one in axioms}
    cases = {one: trial.cases for one, trial in trials.items()}
    if broken := [one for one, trial in trials.items() if trial.failure]:
        # A wrong symbol may break those that are defined from it, so blame the most basic one.
        cause = min(broken, key=lambda one: len(ingredients([one.formula], past_code=True)))
        breaker = "the code" if cause.kind in ABOUT_CODE else "a counterexample"
        return Findings(f"{breaker} breaks “{cause.name}”: {trials[cause].failure}", cases=cases)
    if mismatch:
        return Findings(doubt=f"no world meets its hypotheses: {mismatch}", cases=cases)

    if axioms or assumed:
        may_resize = not any(_runs_code(one) for one in (*axioms, *assumed))
        own = _attacked(statement, worlds, profile, seed, may_resize)
    else:
        own = _guarded(statement, worlds, profile, seed)
    if own.failure:
        return Findings(f"the statement is false: {own.failure}", cases=cases)
    return Findings(None, next(_doubts(statement, trials, worlds, seed), None), cases, own.cases)


def _is_among(source: Source, others: Sequence[Source]) -> bool:
    """Whether one of the others says the same. A proof's body may state it anew at each call."""
    return any(one.name == source.name and one.formula is source.formula for one in others)


def ties(statement: Source, theorem: Theorem) -> list[Source]:
    """The definitions of all the symbols with code that a proof mentions, however indirectly."""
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
def _clauses(fact: Source) -> list[Clause]:
    return list(clauses(fact.formula, fact.given))


def _runs_code(fact: Source) -> bool:
    return any(one.runs_code for one in _clauses(fact))


@cache
def _tied(definition: Source, worlds: Worlds, profile: Profile, seed: int) -> Trial:
    """Compare a definition with its code. The result is cached, as many proofs share it."""
    return weakest(try_out(one, worlds, WORLDS[profile], seed) for one in _clauses(definition))


def _guarded(statement: Source, worlds: Worlds, profile: Profile, seed: int) -> Trial:
    """Run a statement in a few worlds, and without simulation."""

    def run(clause: Clause) -> Trial:
        few = [] if _is_random(clause) else worlds_for(clause, worlds, GUARD_WORLDS[profile], seed)
        return try_cases(clause, cases_in(clause, few, seed, tries=2))

    return weakest(map(run, _clauses(statement)))


@cache
def _attacked(fact: Source, worlds: Worlds, profile: Profile, seed: int, may_resize: bool) -> Trial:
    """Try hard to refute a formula. If it runs no code and `may_resize`, any sizes are tried."""
    found = _clauses(fact)
    trials = (_attacked_clause(one, worlds, profile, seed) for one in found)
    if may_resize and not _runs_code(fact):
        return weakest(chain(trials, (_resized(one, seed) for one in found if one.needs_world)))
    return weakest(trials)


def _attacked_clause(clause: Clause, worlds: Worlds, profile: Profile, seed: int) -> Trial:
    """Run a clause on small worlds and on large ones, and then search or simulate."""
    tries = PLACES * (8 if any(one.sort is REAL for one in clause.variables) else 1)
    large = large_worlds(worlds, profile, seed) if clause.needs_world else ()
    if _is_random(clause):
        if lacking := clause.lack:
            return Trial(shortfall=lacking)
        drawn: Iterator[Interpretation]
        drawn = chain(worlds_for(clause, worlds, WORLDS[profile], seed), large)
        on_all_data = [one for one in clause.certain if _is_about_all_data(one)]
        drawn = (one for one in drawn if all(one.trusting.holds(it, {}) for it in on_all_data))
        others = [one for one in clause.conditions if one not in set(on_all_data)]
        clause = Clause(tuple(others), clause.conclusion)
        trial = simulate(clause, cases_in(clause, drawn, seed), profile, seed)
        return trial if trial.cases else replace(trial, shortfall="no simulation could have failed")
    small = try_out(clause, worlds, WORLDS[profile], seed, tries)
    if small.failure:
        return small
    grown = try_cases(clause, cases_in(clause, large, seed, tries))
    cases = small.cases + grown.cases
    failure = grown.failure or (search(clause, worlds, profile, seed) if cases else None)
    return Trial(cases, failure, None if grown.cases else small.shortfall)


def _is_about_all_data(condition: Term) -> bool:
    """Whether it says something of every dataset, and so can be tried only on a world's own."""
    whole = spelled_out(condition)
    return whole.head == "∀" and whole.bound[0].sort.is_data and not whole.free


def _resized(clause: Clause, seed: int) -> Trial:
    """Run a clause about sizes alone with any sizes.

    The code may tie several sizes together, as S and 2^S, so with those a failure proves nothing.
    """
    empty = (Interpretation(None) for _ in range(MOST_WORLDS))
    trial = try_cases(clause, cases_in(clause, empty, seed, free=clause.sizes))
    if trial.failure and sum(one.meaning is not None for one in clause.sizes) > 1:
        return Trial(shortfall=f"it holds for the worlds' sizes, but {trial.failure}")
    return trial


def _is_random(clause: Clause) -> bool:
    return any(map(is_random, clause.terms))


def _doubts(
    statement: Source, trials: Mapping[Source, Trial], worlds: Worlds, seed: int
) -> Iterator[str]:
    for one, trial in trials.items():
        if trial.shortfall and one.kind in ABOUT_CODE:
            seen = f"was seen to hold on the code in only {trial.cases} cases"
            yield f"“{one.name}” {seen}: {trial.shortfall}"
    if reason := unmet(statement.given, worlds, seed):
        yield f"no world meets its hypotheses: {reason}"
