"""Claims that are false only where random cases do not go, and inputs that are hard to save."""

import json
from dataclasses import dataclass, replace

import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from nashcheck.checking import Claim, at_least, at_most, equal, generated, rarely_above
from nashcheck.claims.evidence import Witness
from nashcheck.reproducibility import Profile
from tests.checking import reach_bounds  # noqa: F401, as it declares its bounds
from tests.checking.known_bounds import UNIT, check_of

CLAIM = Claim(id="demo", statement="For tests.")


def outcome(body, evaluations=500, **inputs):
    check = generated(CLAIM, **inputs)(body)
    run = replace(check.plan(Profile.QUICK, 0), cases=60, evaluations=evaluations)
    return check, check.evidence(check.measure(body, run))


def replayed(check, evidence):
    return check.replay(Witness.model_validate_json(evidence.witness.model_dump_json()))


@pytest.mark.parametrize("scale", [1e-5, 1e-11, 1e-40])
@pytest.mark.parametrize(
    "claim",
    [at_most, lambda small, large: at_least(large, small)],
    ids=["upper bound", "lower bound"],
)
def test_small_quantities_are_judged_on_their_own_scale(claim, scale):
    def with_factor(factor):
        def body(p):
            yield claim(scale * p * (1 - p), scale * factor / 4)

        return outcome(body, p=UNIT)

    check, false = with_factor(0.95)
    assert (false.status, replayed(check, false).message) == ("failed", false.message)
    _, true = with_factor(1)
    assert (true.status, true.non_vacuous) == ("passed", 60)
    assert true.sharpness.ratio == pytest.approx(1, abs=1e-3)


def test_rounding_beside_zero_or_beside_large_values_is_still_forgiven():
    def body(x):
        yield equal((x + 0.1) - 0.1 - x, 0)
        yield at_most((x + 0.1) - 0.1, x)

    assert outcome(body, x=UNIT)[1].status == "passed"


def test_an_entry_below_the_tolerance_could_not_have_failed():
    assert at_most([3e-10, 0, 1], [1e-10, 0, 1e-10]).could_fail.tolist() == [False, True, True]
    assert not at_most(1 + 3e-10, 1 + 1e-10, common=1).could_fail
    assert not rarely_above(np.full(5, 3e-10), 1e-10, 0.1).non_vacuous.any()


@dataclass
class Prices:
    values: np.ndarray


def test_a_witness_is_the_case_as_it_was_before_the_check_changed_it():
    def body(prices, basket):
        prices.values += 5
        basket.append(1)
        yield equal(len(basket), 1)
        yield at_most(prices.values.sum(), 11.8)

    prices = st.builds(Prices, arrays(float, 2, elements=UNIT))
    _, evidence = outcome(body, prices=prices, basket=st.just([]))
    (saved,) = evidence.witness.inputs["prices"].values()
    assert 1.8 < sum(saved["values"]["$array"]) <= 2
    assert evidence.witness.inputs["basket"] == []


@pytest.mark.parametrize(
    "functions",
    [
        st.sampled_from([lambda t: t / 2, lambda t: t]),
        UNIT.map(lambda slope: lambda t: slope * t),
        st.functions(like=lambda t: None, returns=UNIT, pure=True),
    ],
    ids=["listed", "closure", "arbitrary"],
)
def test_a_drawn_function_is_searched_and_its_witness_replays(functions):
    def with_bound(bound):
        def body(f, t):
            yield at_most(f(t), bound)

        return outcome(body, f=functions, t=UNIT)

    check, false = with_bound(0.95)
    assert (false.status, replayed(check, false).message) == ("failed", false.message)
    check, true = with_bound(1)
    assert (true.status, replayed(check, false).status) == ("passed", "passed")
    assert check.replay_sharpness(true.sharpness) == true.sharpness.ratio


@pytest.mark.parametrize(
    "name",
    [
        "adaptive_steps",
        "wirtinger",
        "mantel",
        "edges_less_triangles",
        "total_variation_of_an_order",
        "sum_free",
        "softmax_is_lipschitz",
        "variance_of_a_function",
    ],
)
def test_a_structured_bound_that_is_five_percent_too_small_is_refuted(name):
    check = check_of(name, 0.95)
    evidence = check.run(Profile.QUICK, 0)
    assert (evidence.status, replayed(check, evidence).status) == ("failed", "failed")
    assert replayed(check_of(name, 1), evidence).status == "passed"


def test_a_slope_that_is_too_steep_only_over_a_short_way_is_found():
    """The map has slope 1 outside a ramp, 0.02 wide, where it has slope 1.2."""

    def body(x, y):
        def image(t):
            return t if t < 0.6 else min(0.6 + 1.2 * (t - 0.6), max(t, 0.624))

        yield at_most(abs(image(x) - image(y)), 1.1 * abs(x - y))

    assert outcome(body, 10_000, x=UNIT, y=UNIT)[1].status == "failed"


@pytest.mark.parametrize(
    ("strategy", "allowed"),
    [
        (st.sets(st.integers(3, 30), min_size=2, max_size=5), lambda x: 2 <= len(x) <= 5),
        (
            st.lists(st.sampled_from([2, 7]), min_size=3, max_size=90),
            lambda x: 3 <= len(x) <= 90 and set(x) <= {2, 7},
        ),
        (
            st.dictionaries(st.integers(0, 9), UNIT, min_size=1, max_size=4),
            lambda x: 1 <= len(x) <= 4 and all(0 <= x[key] <= 1 for key in x),
        ),
        (
            st.integers(1, 9).flatmap(lambda count: st.permutations(range(count))),
            lambda x: sorted(x) == list(range(len(x))),
        ),
    ],
    ids=["sets", "lists", "dictionaries", "permutations"],
)
def test_a_collection_stays_in_its_domain(strategy, allowed):
    def body(x):
        assert allowed(x)
        yield at_most(2 + np.sin(sum(k * entry for k, entry in enumerate(x))), 3)

    assert outcome(body, x=strategy)[1].status == "passed"


def test_a_list_shrinks_to_the_entry_that_fails():
    def body(x):
        yield at_most(max(x, default=0), 90)

    assert len(outcome(body, x=st.lists(st.integers(0, 99)))[1].witness.inputs["x"]) == 1


POWER = """
@generated(Claim(id="power-{k}", statement="It is small."), x=st.floats(0, 1))
def test_power_{k}(x):
    yield at_most(x**{k} * (1 - x), 0.3)
    yield control("far less", at_most(x**{k} * (1 - x), 0.01))
"""


@pytest.mark.slow
def test_a_check_has_the_same_evidence_among_workers_as_alone(nashcheck_command, tmp_path):
    imports = "from hypothesis import strategies as st\nfrom nashcheck.checking import *\n"
    (tmp_path / "powers.py").write_text(imports + "".join(POWER.format(k=k) for k in range(1, 5)))

    def evidence(*options):
        done = nashcheck_command("verify", "--suite", "powers.py", *options, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        report = json.loads((tmp_path / "nashcheck-out" / "report.json").read_text("utf-8"))
        return next(one["evidence"] for one in report["claims"] if one["id"] == "power-4")

    assert evidence() == evidence("--claim", "power-4") != []
