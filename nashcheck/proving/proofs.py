"""A proof as a kind of check, which tests its steps, its assumptions and its controls."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from hypothesis import strategies as st

from nashcheck.checking.checks import UNTITLED, Check
from nashcheck.checking.controls import WrongArguments
from nashcheck.checking.run import Tally
from nashcheck.claims.evidence import Assumption, ControlResult, Derivation, Evidence
from nashcheck.claims.papers import Paper
from nashcheck.proving.core.rules import Reason, RuleError, Source, Theorem, have, history, without
from nashcheck.proving.core.solver import LINEAR, decide
from nashcheck.proving.core.terms import Term, as_term
from nashcheck.proving.worlds import ASSERTED, FactResult, can_run, draw, occasions, try_out
from nashcheck.reproducibility import Profile, seed_of

MOST_WORLDS = 400
WORLDS = {Profile.QUICK: 60, Profile.FULL: MOST_WORLDS}
"""The worlds that a profile draws first. If too few meet a condition, it draws `MOST_WORLDS`."""

FEWEST_CASES = 5
"""A fact about the definitions must be seen to hold on the code at least this often."""

FALSE = as_term(1) <= 0

Worlds = st.SearchStrategy[Any]
Body = Callable[..., Reason]

_drawn = cache(draw)

_STATED: dict[tuple[str, str], Source] = {}
"""The statements that have a proof, by claim and text, which is how the report matches them."""


@dataclass(frozen=True, eq=False)
class Variant:
    """A false conclusion, and the name under which the report shows it."""

    name: str
    formula: Term


def variant(name: str, formula: Term) -> Variant:
    """A control for a proof: a false conclusion, which the proof's reasons must fail to give.

    Args:
        name: What is wrong with it. The report shows this.
        formula: The false conclusion.

    Returns:
        The control, for a proof's `controls=[...]`.
    """
    return Variant(name, formula)


def proof(
    statement: Theorem,
    worlds: Worlds | None = None,
    *,
    controls: Sequence[Variant | WrongArguments],
) -> Callable[[Body], "Proof"]:
    """Declare the decorated function as the proof of a statement.

    The function returns the reasons from which the solver is to derive the statement.

    Args:
        statement: What is proved, as made by `statement(...)`.
        worlds: A Hypothesis strategy for the cases on which the proof's definitions are run. The
            statement's hypotheses must hold in one of them.
        controls: Each `variant(...)` or `wrong(...)` for which the proof must fail.

    Returns:
        A decorator that turns the function into a check.
    """
    claim = getattr(statement, "source", None)
    if claim is None or claim.kind != "claim":
        raise TypeError('a proof is of a statement("claim-id", formula)')
    if not all(isinstance(control, Variant | WrongArguments) for control in controls):
        raise TypeError("a proof's `controls` are variant(...) and wrong(...)")
    _STATED[claim.name, str(claim)] = claim
    return lambda body: Proof(
        [claim.name],
        "proof",
        body,
        measure=lambda body, run: Tally(),
        controls=(),
        statement=claim,
        worlds=st.none() if worlds is None else worlds,
        variants=controls,
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class Proof(Check):
    """The check that `proof` declares: a statement, worlds for its definitions, and controls."""

    statement: Source
    worlds: Worlds
    variants: Sequence[Variant | WrongArguments]

    def __post_init__(self) -> None:
        """Skip the tests that `Check` makes of its body, since a proof's body is no generator."""

    def theorem(self) -> Theorem:
        """The statement as a theorem, derived in one last step from the body's reasons."""
        return have(self.statement.formula, self.body())

    def run(self, profile: Profile, seed: int, paper: Paper = UNTITLED) -> Evidence:
        """Check each step, run each definition on the code, and try the controls."""
        theorem = self.theorem()
        sources = list(dict.fromkeys(one.source for one in history(theorem) if one.source))
        sources = [one for one in sources if one.kind not in ("library", "defined")]
        drawn = self.worlds, WORLDS[profile], seed_of(seed, "worlds")
        results = {one: _run_fact(one, *drawn) for one in sources if one.kind == "definition"}

        failure = next(self._faults(theorem, results), None)
        controls = [] if failure else [self._try(control) for control in self.variants]
        shortfall = None if failure else next(self._doubts(theorem, results, controls, drawn), None)

        evidence = self.evidence(Tally(failure=failure), controls, shortfall)
        evidence.derivation = Derivation(
            statement=str(self.statement),
            corrected=self.statement.corrected,
            assumes=_assumptions(sources, results),
            steps=len(_steps(theorem)),
        )
        return evidence

    def _faults(self, theorem: Theorem, results: dict[Source, FactResult]) -> Iterator[str]:
        """A message for each reason why the proof is wrong."""
        for one in history(theorem):
            if one.source and one.source.kind == "claim":
                if one.source.name in self.claim_ids:
                    yield "it assumes its own claim"
                if _only_looks_proved(one.source):
                    yield f"it cites {one.source.name} with other symbols or sorts than its proof's"
        for hypothesis in without(theorem.hypotheses, self.statement.given):
            yield f"it needs a hypothesis that the statement lacks: {hypothesis}"
        yield from _unproved(theorem)
        for fact, result in results.items():
            if result.failure:
                yield f"the code breaks “{fact.name}”: {result.failure}"

    def _doubts(
        self,
        theorem: Theorem,
        results: dict[Source, FactResult],
        controls: Sequence[ControlResult],
        drawn: tuple[Worlds, int, int],
    ) -> Iterator[str]:
        """A message for each reason why the proof shows nothing, although every step follows."""
        for step in _steps(theorem):
            if step.premises and _follows(FALSE, *step.premises):
                yield f"the reasons for this step contradict each other: {step.formula}"
        goal = self.statement.formula
        for one in history(theorem):
            source = _origin(one)
            is_taken = (
                source
                and source.kind in ("textbook", "definition")
                and goal.symbols <= one.formula.symbols
            )
            if source and is_taken and _follows(goal, one) and not _follows(goal):
                yield f"the assumption “{source.name}” restates the goal"
        for fact, result in results.items():
            if result.cases < FEWEST_CASES:
                yield f"“{fact.name}” was seen to hold on the code in only {result.cases} cases"
        if not _can_be_met(self.statement.given, *drawn):
            yield "no world meets its hypotheses"
        if not controls:
            yield "no negative control shows that this proof can fail"
        for control in controls:
            if not control.caught:
                yield f"it also proves a control: {control.name}"

    def _try(self, control: Variant | WrongArguments) -> ControlResult:
        """Run the proof with a control, which is caught if some step then fails."""
        if isinstance(control, Variant):
            goal, body = control.formula, self.body
        else:
            goal, body = self.statement.formula, partial(self.body, **control.arguments)
        try:
            failure = next(_unproved(have(goal, body())), None)
        except RuleError as error:
            failure = str(error)
        return ControlResult(name=control.name, caught=failure is not None, by=failure)


@cache
def _run_fact(fact: Source, worlds: Worlds, count: int, seed: int) -> FactResult:
    """Run a definition on the code, in more worlds if few met its conditions.

    The result is cached, because many proofs use the same definition.
    """
    if not all(map(can_run, [fact.formula, *fact.given])):
        return FactResult(cases=0)
    result = try_out(fact, _drawn(worlds, count, seed), seed)
    if result.cases < FEWEST_CASES and not result.failure and count < MOST_WORLDS:
        return _run_fact(fact, worlds, MOST_WORLDS, seed)
    return result


def _only_looks_proved(cited: Source) -> bool:
    """Whether a cited statement prints like one that has a proof, but has other symbols."""
    proved = _STATED.get((cited.name, str(cited)), cited)
    return cited.formula is not proved.formula or set(cited.given) != set(proved.given)


def _can_be_met(given: Sequence[Term], worlds: Worlds, count: int, seed: int) -> bool:
    """Whether some drawn world meets all these hypotheses."""
    if not all(map(can_run, given)):
        return False
    draws = (_drawn(worlds, some, seed) for some in (count, MOST_WORLDS))
    return any(any(occasions(given, FALSE, one, seed, ASSERTED)) for one in draws)


def _steps(theorem: Theorem) -> list[Theorem]:
    """The solver's steps behind a theorem, each once however often it was written."""
    steps = (one for one in history(theorem) if one.is_step)
    return list({(one.formula, _formulas(one.premises)): one for one in steps}.values())


def _unproved(theorem: Theorem) -> Iterator[str]:
    """A message for each step behind the theorem that the solver does not confirm."""
    for step in _steps(theorem):
        answer = decide(_formulas(step.premises), step.formula)
        if answer.outcome == "unknown":
            yield f"the solver gave up on {step.formula}"
        elif answer.outcome == "countermodel":
            values = f"; its reasons allow {answer.countermodel}" if answer.countermodel else ""
            yield f"this does not follow: {step.formula}{values}"


def _follows(goal: Term, *premises: Theorem) -> bool:
    """Whether the goal follows by logic and linear arithmetic, which the solver always decides."""
    return decide(_formulas(premises), goal, (LINEAR,)).outcome == "proved"


def _formulas(theorems: Sequence[Theorem]) -> tuple[Term, ...]:
    return tuple(one.formula for one in theorems)


def _origin(theorem: Theorem) -> Source | None:
    """The assumption that the theorem is, or comes from without the solver. Otherwise None."""
    while len(theorem.premises) == 1 and not theorem.is_step:
        [theorem] = theorem.premises
    return theorem.source


def _assumptions(sources: Sequence[Source], results: dict[Source, FactResult]) -> list[Assumption]:
    """The report's list of what a proof assumes, with one entry for each textbook result."""
    groups: dict[object, list[Source]] = {}
    for one in sources:
        groups.setdefault(one.name if one.kind == "textbook" else one, []).append(one)
    return [
        Assumption(
            kind=first.kind,
            name=first.name,
            statement="\n\n".join(dict.fromkeys(map(str, [first, *others]))),
            cases=results[first].cases if first in results else None,
        )
        for first, *others in groups.values()
    ]
