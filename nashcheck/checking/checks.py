"""The kinds of check. Each decorator turns a generator of comparisons into a `Check`."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from hypothesis.strategies import SearchStrategy

from nashcheck.checking.controls import Control, NeverRan, under
from nashcheck.checking.search import search, tally_case
from nashcheck.checking.sources import source_of
from nashcheck.checking.tally import Tally, tally_entries, tally_trials
from nashcheck.checking.witnesses import decode, read_witness
from nashcheck.claims.evidence import ControlResult, Evidence, Kind, Status, Witness
from nashcheck.claims.papers import Claim, find_claim
from nashcheck.profiles import Profile
from nashcheck.seeds import seed_of

FEWEST_CASES = 30
"""A generated or sampled check with fewer non-vacuous cases than this is vacuous."""

WANTED_CASES = {Profile.QUICK: 40, Profile.FULL: 1200}
OWN_CLAIM_CASES = 400
"""The least for a claim that is declared beside its check, since nobody has searched it before."""

CONTROL_CASES = 2000
TRIALS = {Profile.QUICK: 400, Profile.FULL: 4000}

Body = Callable[..., Any]
Claims = str | Claim | Sequence[str | Claim]


@dataclass(frozen=True)
class Run:
    """One pass of a check: the real one, or that of a control."""

    profile: Profile
    seed: int
    name: str = ""
    is_control: bool = False

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(seed_of(self.seed, self.name))

    @property
    def trials(self) -> int:
        """How many independent datasets a sampled check should draw."""
        return TRIALS[self.profile]


@dataclass(frozen=True)
class Check:
    """`measure` runs a body, the true one or a broken one, and counts what it yields."""

    claims: Sequence[Claim]
    kind: Kind
    body: Body
    measure: Callable[[Body, Run], Tally]
    controls: Sequence[Control]
    proves: bool = False
    full_only: bool = False
    refutes: bool = False

    def __post_init__(self) -> None:
        if not inspect.isgeneratorfunction(self.body):
            raise TypeError(f"{self.name} must yield its comparisons, such as at_most(left, right)")

    @property
    def name(self) -> str:
        return self.body.__name__

    def run(self, profile: Profile, seed: int) -> Evidence:
        """Run the check, and if it passes each of its controls."""
        run = Run(profile, seed, self.name)
        tally = self.measure(self.body, run)
        controls = [] if tally.failure else [self._try(control, run) for control in self.controls]
        return self.evidence(tally, controls, self._shortfall(tally, controls))

    def replay(self, witness: Witness) -> Evidence:
        """Run the check on one saved case."""
        if self.refutes:
            return self.run(Profile.QUICK, 0)
        tally = tally_case(self.body, decode(witness.inputs))
        return self.evidence(replace(tally, witness=witness.inputs if tally.failure else None))

    def evidence(
        self, tally: Tally, controls: Sequence[ControlResult] = (), shortfall: str | None = None
    ) -> Evidence:
        status: Status = "failed" if tally.failure else "vacuous" if shortfall else "passed"
        witness = None if tally.witness is None else Witness(check=self.name, inputs=tally.witness)
        return Evidence(
            kind=self.kind,
            test=self.name,
            status=status,
            message=tally.failure or shortfall,
            description=inspect.getdoc(self.body) or "",
            source=source_of(self.body),
            cases=tally.cases,
            non_vacuous=tally.non_vacuous,
            worst_ratio=max(tally.ratios, default=None),
            ratio_histogram=tally.histogram(),
            controls=list(controls),
            proves=self.proves,
            refutes=self.refutes,
            witness=witness,
            violation=tally.violation,
            binomial_tests=tally.binomial_tests,
            figures=tally.figures,
        )

    def _try(self, control: Control, run: Run) -> ControlResult:
        try:
            with under(control, self.body) as broken:
                tally = self.measure(broken, replace(run, is_control=True))
        except NeverRan as error:
            return ControlResult(name=f"{control.name} ({error})", caught=False)
        return ControlResult(name=control.name, caught=tally.failure is not None, by=tally.failure)

    def _shortfall(self, tally: Tally, controls: Sequence[ControlResult]) -> str | None:
        """Why a pass would show nothing, if it would."""
        needed = FEWEST_CASES if self.kind in ("generated", "monte_carlo") else 1
        if tally.non_vacuous < needed:
            return f"only {tally.non_vacuous} of {tally.cases} cases could have failed"
        if not controls:
            return "no negative control shows that this check can fail"
        missed = [control.name for control in controls if not control.caught]
        return f"it misses a control: {'; '.join(missed)}" if missed else None


def _declare(
    claims: Claims,
    kind: Kind,
    measure: Callable[[Body, Run], Tally],
    controls: Sequence[Control],
    **flags: bool,
) -> Callable[[Body], Check]:
    named = [claims] if isinstance(claims, str | Claim) else claims
    found = [find_claim(claim) if isinstance(claim, str) else claim for claim in named]
    return lambda body: Check(found, kind, body, measure, controls, **flags)


def generated(
    claims: Claims, *, controls: Sequence[Control] = (), **inputs: SearchStrategy[Any]
) -> Callable[[Body], Check]:
    """A claim about every input. Hypothesis draws the body's arguments from `inputs`."""

    def measure(body: Body, run: Run) -> Tally:
        least = OWN_CLAIM_CASES if isinstance(claims, Claim) else 0
        wanted = CONTROL_CASES if run.is_control else max(WANTED_CASES[run.profile], least)
        return search(body, inputs, wanted, seed_of(run.seed, run.name), shrink=not run.is_control)

    return _declare(claims, "generated", measure, controls)


def exact(
    claims: Claims, *, controls: Sequence[Control] = (), proves: bool = False
) -> Callable[[Body], Check]:
    """A finite computation with no sampling. `proves` if it covers the whole statement."""
    return _declare(claims, "exact", lambda body, _: tally_entries(body()), controls, proves=proves)


def symbolic(
    claims: Claims, *, controls: Sequence[Control] = (), proves: bool = False
) -> Callable[[Body], Check]:
    """Algebra in sympy. `proves` if it covers the whole statement."""
    return lambda body: replace(
        exact(claims, controls=controls, proves=proves)(body), kind="symbolic"
    )


def monte_carlo(claims: Claims, *, controls: Sequence[Control] = ()) -> Callable[[Body], Check]:
    """A claim that may fail with probability δ. The body takes a `Run`, and draws datasets."""
    return _declare(claims, "monte_carlo", lambda body, run: tally_trials(body(run)), controls)


def rate(
    claims: Claims, *, controls: Sequence[Control] = (), full_only: bool = False
) -> Callable[[Body], Check]:
    """A claim about a slope. The body takes a `Run`, and may yield a `Figure` too."""

    def measure(body: Body, run: Run) -> Tally:
        return tally_entries(body(run))

    return _declare(claims, "rate", measure, controls, full_only=full_only)


def refutation(claims: Claims, *, correction: Control) -> Callable[[Body], Check]:
    """A printed statement that is false on the stored witness `witnesses/NAME.json`.

    NAME is the body's name less `test_`. The body yields the printed statement, which must fail;
    under `correction` it must hold on the same witness.
    """

    def measure(body: Body, run: Run) -> Tally:
        source: Any = body.func if isinstance(body, partial) else body
        name = source.__name__.removeprefix("test_")
        witness = read_witness(Path(inspect.getfile(source)).parent / "witnesses" / f"{name}.json")
        tally = tally_entries(body(**decode(witness.inputs)))
        return replace(
            tally,
            witness=witness.inputs,
            failure=None if tally.failure else "the statement holds on the witness",
            violation=tally.failure,
        )

    return _declare(claims, "exact", measure, [correction], refutes=True)
