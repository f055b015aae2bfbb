"""The kinds of check. Each decorator turns a generator of comparisons into a `Check`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from hypothesis.strategies import SearchStrategy

from nashcheck.checking.checks import Check, Measure
from nashcheck.checking.comparisons import Comparison, within
from nashcheck.checking.controls import Control, Function, as_printed, under
from nashcheck.checking.orders import checked_variables, measure_order
from nashcheck.checking.run import Run
from nashcheck.checking.sampling import retest, sample, search_settings
from nashcheck.checking.search.hunt import HardCases, Hunt, families
from nashcheck.checking.sources import located
from nashcheck.checking.tally import Tally, count, each_entry, one_case
from nashcheck.checking.witnesses import decode
from nashcheck.checking.worst_cases import read_counterexample
from nashcheck.claims.evidence import Kind
from nashcheck.claims.papers import Claim
from nashcheck.claims.verdicts import AS_PRINTED
from nashcheck.experiments import Experiment, Result
from nashcheck.experiments.results import measure_here
from nashcheck.reproducibility import Profile

Claims = str | Claim | Sequence[str | Claim]
Decorator = Callable[[Function], Check]


def generated(
    claims: Claims,
    *,
    controls: Sequence[Control] = (),
    hard_cases: HardCases = (),
    stronger: bool = False,
    **inputs: SearchStrategy[Any],
) -> Decorator:
    """A claim about every input. The body's arguments are drawn from `inputs`, and searched.

    Each of `hard_cases` gives some of them a value or another strategy, to search from there too.
    `stronger` says that the body checks more than the claim states.
    """
    searched = families(inputs, hard_cases)

    def on_case(body: Function, run: Run, case: dict[str, Any]) -> Tally:
        return one_case(located(body(**case)))

    def measure(body: Function, run: Run) -> Tally:
        return Hunt(partial(on_case, body, run), searched, run).search()

    return _declare(claims, "generated", measure, controls, stronger=stronger, on_case=on_case)


def exact(
    claims: Claims,
    *,
    controls: Sequence[Control] = (),
    proves: bool = False,
    stronger: bool = False,
) -> Decorator:
    """A finite computation with no sampling. `proves` if it covers the whole statement."""
    return _declare(claims, "exact", _computed, controls, proves=proves, stronger=stronger)


def symbolic(
    claims: Claims, *, controls: Sequence[Control] = (), proves: bool = False
) -> Decorator:
    """Algebra in sympy. `proves` if it covers the whole statement."""
    return _declare(claims, "symbolic", _computed, controls, proves=proves)


def monte_carlo(
    claims: Claims,
    *,
    controls: Sequence[Control] = (),
    hard_cases: HardCases = (),
    stronger: bool = False,
    **inputs: SearchStrategy[Any],
) -> Decorator:
    """A claim that may fail with probability δ. The body takes a `Run`, and draws datasets.

    Its other arguments are drawn from `inputs`, and searched for the setting that fails most.
    """
    searched = families(inputs, hard_cases)

    def measure(body: Function, run: Run) -> Tally:
        return search_settings(body, searched, run) if inputs else sample(body, run, {})

    on_case = retest if inputs else None
    return _declare(claims, "monte_carlo", measure, controls, stronger=stronger, on_case=on_case)


def big_o(
    claims: Claims,
    *,
    controls: Sequence[Control] = (),
    slack: float = 0.15,
    full_only: bool = False,
    **variables: Sequence[float],
) -> Decorator:
    """A claim that a measure is O(bound). The body takes a `Run` and a value of each variable.

    It yields `at_most(measure, bound)` with no constant. The claim fails if the constant that it
    needs grows faster than a variable to the power `slack`.
    """
    grid = checked_variables(variables)

    def measure(body: Function, run: Run) -> Tally:
        return measure_order(body, grid, slack, run)

    return _declare(claims, "rate", measure, controls, full_only=full_only)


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
            return count(located(body(run)), each_entry)
        if run.is_control:  # a mistake that needs the full profile to show is no clear one
            return count(body(measure_here(experiment, Profile.QUICK, run.seed)), each_entry)
        from nashcheck.experiments.plots import report_figure  # matplotlib is slow to import

        result = measure_here(experiment, run.profile, run.seed)
        return count([*located(body(result)), report_figure(result)], each_entry)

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
            yield from located(body(**inputs))
        else:
            yield as_printed(*body(**inputs))
            with under(correction, body) as corrected:
                yield from located(corrected(**inputs))

    def measure(body: Function, run: Run) -> Tally:
        witness = run.witness or read_counterexample(body)
        tally = count(statements(body, decode(witness.inputs)), each_entry)
        if AS_PRINTED not in tally.controls:
            raise TypeError("a refutation must yield as_printed(...), the statement that is false")
        violation = tally.controls[AS_PRINTED]
        if violation is None:
            tally.failure = "the printed statement holds on the witness"
            tally.failed_at = None
        elif tally.failure:
            tally.failure = f"the correction fails on the witness too: {tally.failure}"
        return replace(tally, witness=witness.inputs, violation=violation, ratios=[])

    return _declare(claims, "exact", measure, controls=(), refutes=True)


def _computed(body: Function, run: Run) -> Tally:
    return count(located(body()), each_entry)


def _declare(
    claims: Claims, kind: Kind, measure: Measure, controls: Sequence[Control], **flags: Any
) -> Decorator:
    named = [claims] if isinstance(claims, str | Claim) else list(claims)
    return lambda body: Check(named, kind, body, measure, controls, **flags)
