"""The kinds of check. Each decorator turns a generator of comparisons into a `Check`."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hypothesis.strategies import SearchStrategy

from nashcheck.checking.checks import Check, Measure, Run
from nashcheck.checking.comparisons import Comparison, within
from nashcheck.checking.controls import AS_PRINTED, Control, Function, as_printed, under
from nashcheck.checking.search import search
from nashcheck.checking.tally import Tally, count, each_dataset, each_entry
from nashcheck.checking.witnesses import decode, read_witness
from nashcheck.claims.claim import Claim
from nashcheck.claims.evidence import Kind
from nashcheck.experiments import Experiment, Result
from nashcheck.experiments.results import measure_here
from nashcheck.profiles import Profile
from nashcheck.seeds import seed_of

Claims = str | Claim | Sequence[str | Claim]
Decorator = Callable[[Function], Check]


def generated(
    claims: Claims, *, controls: Sequence[Control] = (), **inputs: SearchStrategy[Any]
) -> Decorator:
    """A claim about every input. Hypothesis draws the body's arguments from `inputs`."""

    def measure(body: Function, run: Run) -> Tally:
        seed = seed_of(run.seed, run.name)
        return search(body, inputs, run.cases, seed, shrink=not run.is_control)

    return _declare(claims, "generated", measure, controls)


def exact(claims: Claims, *, controls: Sequence[Control] = (), proves: bool = False) -> Decorator:
    """A finite computation with no sampling. `proves` if it covers the whole statement."""
    return _declare(claims, "exact", _computed, controls, proves=proves)


def symbolic(
    claims: Claims, *, controls: Sequence[Control] = (), proves: bool = False
) -> Decorator:
    """Algebra in sympy. `proves` if it covers the whole statement."""
    return _declare(claims, "symbolic", _computed, controls, proves=proves)


def monte_carlo(claims: Claims, *, controls: Sequence[Control] = ()) -> Decorator:
    """A claim that may fail with probability δ. The body takes a `Run`, and draws datasets."""

    def measure(body: Function, run: Run) -> Tally:
        return count(body(run), each_dataset)

    return _declare(claims, "monte_carlo", measure, controls)


def rate(
    claims: Claims,
    experiment: Experiment | None = None,
    *,
    controls: Sequence[Control] = (),
    full_only: bool = False,
) -> Decorator:
    """A claim about a slope. The body takes the experiment's `Result`, whose plot is reported.

    With no experiment, the body takes a `Run`, and may yield a `Figure` of its own.
    """

    def measure(body: Function, run: Run) -> Tally:
        if experiment is None:
            return count(body(run), each_entry)
        if run.is_control:  # a mistake that needs the full profile to show is no clear one
            return count(body(measure_here(experiment, Profile.QUICK, run.seed)), each_entry)
        from nashcheck.experiments.plots import report_figure  # matplotlib is slow to import

        result = measure_here(experiment, run.profile, run.seed)
        return count([*body(result), report_figure(result)], each_entry)

    return _declare(claims, "rate", measure, controls, full_only=full_only)


def accepted_slopes(result: Result) -> Iterator[Comparison]:
    """Each slope lies in the range that its `Line` accepts."""
    for curve in result.curves:
        if curve.line.accepted:
            yield within(curve.slope, *curve.line.accepted)


def refutation(claims: Claims, *, correction: Control | None = None) -> Decorator:
    """A printed statement that is false on the stored witness `witnesses/NAME.json`.

    NAME is the body's name less `test_`. The body yields `as_printed(...)`, which must fail, and
    the corrected statement, which must hold. Given a `correction`, it yields the printed statement
    alone, which must hold once the correction is applied.
    """

    def statements(body: Function, inputs: dict[str, Any]) -> Iterator[object]:
        if correction is None:
            yield from body(**inputs)
        else:
            yield as_printed(*body(**inputs))
            with under(correction, body) as corrected:
                yield from corrected(**inputs)

    def measure(body: Function, run: Run) -> Tally:
        name = body.__name__.removeprefix("test_")
        witness = read_witness(Path(inspect.getfile(body)).parent / "witnesses" / f"{name}.json")
        tally = count(statements(body, decode(witness.inputs)), each_entry)
        if AS_PRINTED not in tally.controls:
            raise TypeError("a refutation must yield as_printed(...), the statement that is false")
        violation = tally.controls[AS_PRINTED]
        if violation is None:
            tally.failure = "the printed statement holds on the witness"
        elif tally.failure:
            tally.failure = f"the correction fails on the witness too: {tally.failure}"
        return replace(tally, witness=witness.inputs, violation=violation, ratios=[])

    return _declare(claims, "exact", measure, controls=(), refutes=True)


def _computed(body: Function, run: Run) -> Tally:
    return count(body(), each_entry)


def _declare(
    claims: Claims, kind: Kind, measure: Measure, controls: Sequence[Control], **flags: bool
) -> Decorator:
    named = [claims] if isinstance(claims, str | Claim) else list(claims)
    return lambda body: Check(named, kind, body, measure, controls, **flags)
