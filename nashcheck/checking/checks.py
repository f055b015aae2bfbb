"""A check, and how it is run: the claim first, and then each control."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nashcheck.checking.controls import Control, Function, NeverRan, false_statement, under
from nashcheck.checking.search import tally_case
from nashcheck.checking.sources import source_of
from nashcheck.checking.tally import Tally
from nashcheck.checking.witnesses import decode
from nashcheck.claims.claim import Claim
from nashcheck.claims.evidence import ControlResult, Evidence, Kind, Status, Witness
from nashcheck.claims.papers import QUICK_CASES
from nashcheck.profiles import Profile
from nashcheck.seeds import seed_of

FEWEST_CASES = 30
"""A generated or sampled check with fewer non-vacuous cases than this is vacuous."""

FULL_CASES = 1200
CONTROL_CASES = 2000
TRIALS = {Profile.QUICK: 400, Profile.FULL: 4000}


@dataclass(frozen=True)
class Run:
    """One pass of a check: the real one, or that of a control.

    A sampled check draws `trials` datasets with `rng`. A search wants `cases` non-vacuous ones.
    """

    profile: Profile
    seed: int
    name: str = ""
    is_control: bool = False
    cases: int = QUICK_CASES

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(seed_of(self.seed, self.name))

    @property
    def trials(self) -> int:
        """How many independent datasets a sampled check should draw."""
        return TRIALS[self.profile]


Measure = Callable[[Function, Run], Tally]


@dataclass(frozen=True, eq=False)
class Check:
    """`measure` runs a body, the true one or a broken one, and counts what it yields.

    `claims` are declared here, or are the ids of those in a paper's files.
    """

    claims: Sequence[str | Claim]
    kind: Kind
    body: Function
    measure: Measure
    controls: Sequence[Control]
    proves: bool = False
    full_only: bool = False
    refutes: bool = False

    def __post_init__(self) -> None:
        if not inspect.isgeneratorfunction(self.body):
            raise TypeError(f"{self.name} must yield its comparisons, such as at_most(left, right)")
        if not self.claims:
            raise TypeError(f"{self.name} names no claim")
        if not all(isinstance(control, Control) for control in self.controls):
            raise TypeError(
                f"{self.name}: `controls` takes mistakes and wrong(...); yield a control(...)"
            )

    @property
    def name(self) -> str:
        return self.body.__name__

    @property
    def claim_ids(self) -> list[str]:
        return [claim if isinstance(claim, str) else claim.id for claim in self.claims]

    def run(self, profile: Profile, seed: int, quick_cases: int = QUICK_CASES) -> Evidence:
        """Run the check, and if it passes each of its controls."""
        cases = quick_cases if profile is Profile.QUICK else max(quick_cases, FULL_CASES)
        run = Run(profile, seed, self.name, cases=cases)
        tally = self.measure(self.body, run)
        controls = [] if tally.failure else list(self._try_controls(tally, run))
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

    def _try_controls(self, tally: Tally, run: Run) -> Iterator[ControlResult]:
        def again(body: Function) -> str | None:
            return self.measure(body, replace(run, is_control=True, cases=CONTROL_CASES)).failure

        for name, failure in tally.controls.items():
            if failure is None and self.kind == "generated":  # it gets a search of its own
                failure = again(false_statement(name, self.body))
            yield ControlResult(name=name, caught=failure is not None, by=failure)
        for control in self.controls:
            try:
                with under(control, self.body) as broken:
                    failure = again(broken)
            except NeverRan as error:
                yield ControlResult(name=f"{control.name} ({error})", caught=False)
            else:
                yield ControlResult(name=control.name, caught=failure is not None, by=failure)

    def _shortfall(self, tally: Tally, controls: Sequence[ControlResult]) -> str | None:
        """Why a pass would show nothing, if it would."""
        needed = FEWEST_CASES if self.kind in ("generated", "monte_carlo") else 1
        if tally.non_vacuous < needed:
            return f"only {tally.non_vacuous} of {tally.cases} cases could have failed"
        if not controls:
            return "no negative control shows that this check can fail"
        missed = [control.name for control in controls if not control.caught]
        return f"it misses a control: {'; '.join(missed)}" if missed else None
