"""The kinds of check. Each decorator turns a generator of comparisons into a `Check`."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from hypothesis.strategies import SearchStrategy

from nashcheck.checking.checks import Check, Measure
from nashcheck.checking.comparisons import Comparison, within
from nashcheck.checking.controls import Control, Function, as_printed, under
from nashcheck.checking.deciding import checked_budget
from nashcheck.checking.judging import CaseJudge
from nashcheck.checking.orders import checked_variables, measure_order
from nashcheck.checking.rates import measure_experiment, measure_runs
from nashcheck.checking.run import Run, Tally, count, each_entry, located
from nashcheck.checking.sampling import sample
from nashcheck.checking.search.drawing import numbers_in
from nashcheck.checking.search.worst_case import HardCases, WorstCaseSearch, families, judged
from nashcheck.checking.settings import search_settings
from nashcheck.checking.witnesses import decode, read_counterexample
from nashcheck.claims.evidence import FEWEST_CASES, Kind
from nashcheck.claims.papers import Claim
from nashcheck.claims.verdicts import AS_PRINTED
from nashcheck.experiments import Experiment, Result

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
    """Check a claim about every input, on drawn cases and by a search for the worst one.

    The function takes the drawn arguments, and yields comparisons.

    Args:
        claims: The claim that is checked, as a `Claim` or its id, or a list of equivalent claims.
        controls: Each `mistake` or `wrong(...)` under which the check must fail.
        hard_cases: Dicts that give some arguments a value or another strategy, to search from too.
        stronger: Whether it checks more than the claim states, so its sharpness is not the claim's.
        **inputs: A Hypothesis strategy for each argument of the function.

    Returns:
        A decorator that turns the function into a check.
    """
    searched = families(inputs, hard_cases)

    def search(judge: CaseJudge, run: Run) -> Tally:
        return WorstCaseSearch(judge, searched, run, numbers_in(judge.body)).find()

    def measure(body: Function, run: Run) -> Tally:
        judge = CaseJudge(body)
        tally = search(judge, run if run.deadline == math.inf else _survey(run))
        units = {} if tally.failure else judge.small_units()
        is_settled = tally.failure or (run.deadline == math.inf and not units)
        return tally if is_settled else search(CaseJudge(body, units), run)

    def on_case(body: Function, run: Run, case: dict[str, Any]) -> Tally:
        judge = CaseJudge(body)
        tally = judged(judge, case)
        if tally.failure or not judge.small_units(fewest=1):
            return tally
        search(judge, _survey(run))  # only other cases show the scale
        return CaseJudge(body, judge.small_units())(case)

    return _declare(
        claims,
        "generated",
        measure,
        controls,
        stronger=stronger,
        on_case=on_case,
        families=searched,
    )


def exact(
    claims: Claims,
    *,
    controls: Sequence[Control] = (),
    proves: bool = False,
    stronger: bool = False,
) -> Decorator:
    """Check a claim by a finite computation, with no sampling.

    The function takes no arguments, and yields comparisons.

    Args:
        claims: The claim that is checked, as a `Claim` or its id, or a list of equivalent claims.
        controls: Each `mistake` or `wrong(...)` under which the check must fail.
        proves: Whether the check covers the whole statement, so that a pass proves it.
        stronger: Whether it checks more than the claim states, so its sharpness is not the claim's.

    Returns:
        A decorator that turns the function into a check.
    """
    return _declare(claims, "exact", _computed, controls, proves=proves, stronger=stronger)


def symbolic(
    claims: Claims, *, controls: Sequence[Control] = (), proves: bool = False
) -> Decorator:
    """Check a claim by algebra in sympy.

    The function takes no arguments, and yields `identical(...)` or `provably_at_most(...)`.

    Args:
        claims: The claim that is checked, as a `Claim` or its id, or a list of equivalent claims.
        controls: Each `mistake` or `wrong(...)` under which the check must fail.
        proves: Whether the check covers the whole statement, so that a pass proves it.

    Returns:
        A decorator that turns the function into a check.
    """
    return _declare(claims, "symbolic", _computed, controls, proves=proves)


def monte_carlo(
    claims: Claims,
    *,
    controls: Sequence[Control] = (),
    hard_cases: HardCases = (),
    stronger: bool = False,
    most_datasets: int | None = None,
    **inputs: SearchStrategy[Any],
) -> Decorator:
    """Check a claim that may fail with probability δ, by a binomial test on sampled datasets.

    The function takes a `Run`, draws `run.trials` datasets with `run.rng`, and yields
    `rarely_above(...)`. It is called again until the claim is refuted, or a failure rate of 1.25 δ
    is ruled out.

    Args:
        claims: The claim that is checked, as a `Claim` or its id, or a list of equivalent claims.
        controls: Each `mistake` or `wrong(...)` under which the check must fail.
        hard_cases: Dicts that give some arguments a value or another strategy, to search from too.
        stronger: Whether it checks more than the claim states, so its sharpness is not the claim's.
        most_datasets: The datasets of one setting after which it is `inconclusive`. By default
            200,000, or ten times that in the full profile.
        **inputs: A Hypothesis strategy for each further argument of the function. These are
            searched for the setting that fails most often.

    Returns:
        A decorator that turns the function into a check.
    """
    searched = families(inputs, hard_cases)
    most = checked_budget("most_datasets", most_datasets)

    def retest(body: Function, run: Run, case: dict[str, Any]) -> Tally:
        return sample(body, run, case, most)

    def measure(body: Function, run: Run) -> Tally:
        return search_settings(body, searched, run, most) if inputs else retest(body, run, {})

    flags = {"on_case": retest if inputs else None, "families": searched}
    return _declare(claims, "monte_carlo", measure, controls, stronger=stronger, **flags)


def big_o(
    claims: Claims,
    *,
    controls: Sequence[Control] = (),
    slack: float = 0.15,
    full_only: bool = False,
    most_repeats: int | None = None,
    **variables: Sequence[float],
) -> Decorator:
    """Check that a measure is O(bound), on a grid of values of its variables.

    The function takes a `Run` and a value of each variable. It yields `at_most(measure, bound)`,
    with no constant in the bound.

    Args:
        claims: The claim that is checked, as a `Claim` or its id, or a list of equivalent claims.
        controls: Each `mistake` or `wrong(...)` under which the check must fail.
        slack: The claim fails if the constant that it needs grows faster than a variable to this
            power.
        full_only: Whether the quick profile leaves it out.
        most_repeats: The runs of the grid after which a noisy slope is `inconclusive`. By default
            2,048, or four times that in the full profile.
        **variables: Three or more positive values of each variable.

    Returns:
        A decorator that turns the function into a check.
    """
    grid = checked_variables(variables)
    most = checked_budget("most_repeats", most_repeats)

    def measure(body: Function, run: Run) -> Tally:
        return measure_order(body, grid, slack, run, most)

    return _declare(claims, "rate", measure, controls, full_only=full_only)


def rate(
    claims: Claims,
    experiment: Experiment | None = None,
    *,
    controls: Sequence[Control] = (),
    full_only: bool = False,
    most_repeats: int | None = None,
) -> Decorator:
    """Check a claim about a slope, on the result of an experiment.

    The measurement is repeated until noise cannot explain how the comparisons came out.

    Args:
        claims: The claim that is checked, as a `Claim` or its id, or a list of equivalent claims.
        experiment: The experiment whose `Result` the function takes, and whose plot is reported.
            Without one, the function takes a `Run`, and may yield a `Figure` of its own.
        controls: Each `mistake` or `wrong(...)` under which the check must fail.
        full_only: Whether the quick profile leaves it out.
        most_repeats: The seeds after which it is `inconclusive`. By default 512, or four times that
            in the full profile.

    Returns:
        A decorator that turns the function into a check.
    """
    most = checked_budget("most_repeats", most_repeats)

    def measure(body: Function, run: Run) -> Tally:
        if experiment is None:
            return measure_runs(body, run, most)
        return measure_experiment(body, experiment, run, most)

    return _declare(claims, "rate", measure, controls, full_only=full_only)


def accepted_slopes(result: Result) -> Iterator[Comparison]:
    """The claims that each fitted slope lies in the range that its `Line` accepts.

    Args:
        result: The result of an experiment. Lines with no `accepted` range are passed over.

    Yields:
        One comparison for each line that has a range.
    """
    for curve in result.curves:
        if curve.line.accepted:
            yield within(curve.slope, *curve.line.accepted)


def refutation(claims: Claims, *, correction: Control | None = None) -> Decorator:
    """Show that a printed statement is false on a stored witness, and that its correction is not.

    The function `test_NAME` takes the inputs in `witnesses/NAME.json`. It yields `as_printed(...)`,
    which must fail, and the corrected statement, which must hold.

    Args:
        claims: The claim that is checked, as a `Claim` or its id, or a list of equivalent claims.
        correction: A `mistake` or `wrong(...)` that mends the statement. The function then yields
            only the printed statement, which must fail without it and hold with it.

    Returns:
        A decorator that turns the function into a check.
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
        return replace(tally, witness=witness.inputs, violation=violation, each_sharpness=[])

    return _declare(claims, "exact", measure, controls=(), refutes=True)


def _survey(run: Run) -> Run:
    """A short search, which shows how large a check's quantities are."""
    return replace(run, cases=2 * FEWEST_CASES, evaluations=300, deadline=math.inf)


def _computed(body: Function, run: Run) -> Tally:
    return count(located(body()), each_entry)


def _declare(
    claims: Claims, kind: Kind, measure: Measure, controls: Sequence[Control], **flags: Any
) -> Decorator:
    named = [claims] if isinstance(claims, str | Claim) else list(claims)
    return lambda body: Check(named, kind, body, measure, controls, **flags)
