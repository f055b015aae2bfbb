"""The search finds what hypothesis alone misses, stays in the domain, and raises no false alarm."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import reference_impl as ref
from nashcheck import generators
from nashcheck.checking import Claim, Run, at_least, at_most, equal, generated
from nashcheck.checking.judging import CaseJudge
from nashcheck.checking.search.choices import Recipe, nearest_distributions
from nashcheck.checking.search.simplifying import Simplifier
from nashcheck.checking.search.worst_case import WorstCaseSearch
from nashcheck.checking.witnesses import encode
from nashcheck.claims.evidence import Witness
from nashcheck.reproducibility import Profile
from tests.checking import game_bounds  # noqa: F401, as it declares its bounds
from tests.checking.known_bounds import check_of

CLAIM = Claim(id="demo", statement="For tests.")
UNIT = st.floats(0, 1)


def search(body, evaluations=600, **options):
    """The check and its evidence, with no controls."""
    check = generated(CLAIM, **options)(body)
    run = replace(check.plan(Profile.QUICK, 0), cases=30, evaluations=evaluations)
    return check, check.evidence(check.measure(body, run))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["smoothed_regrets", "alternating_steps", "doeblin"])
def test_a_bound_that_is_five_percent_too_small_is_refuted(name):
    check = check_of(name, 0.95)
    evidence = check.run(Profile.QUICK, 0)
    assert evidence.status == "failed"
    assert 1 < evidence.sharpness.ratio <= 1 / 0.95 + 1e-6
    saved = Witness.model_validate_json(evidence.witness.model_dump_json())
    assert check.replay(saved).message == evidence.message
    assert check_of(name, 1).replay(saved).status == "passed"


def test_the_variances_of_the_next_value_reach_their_bound():
    """A coin flip into two absorbing states gives (H − 1)²/4, so 0.7 of that is false."""
    assert check_of("next_value_variance", 0.7).run(Profile.QUICK, 0).status == "failed"


@st.composite
def ordered_pairs(draw):
    low = draw(st.floats(0, 10))
    high = draw(st.floats(low, 10))
    assume(high - low < 3)
    return low, high


DOMAINS = {
    "a filter": (
        arrays(float, 6, elements=UNIT).filter(lambda x: x.sum() < 2),
        lambda x: x.sum() < 2,
    ),
    "a map": (arrays(float, 6, elements=UNIT).map(np.sort), lambda x: (np.diff(x) >= 0).all()),
    "a composite": (ordered_pairs(), lambda x: 0 <= x[1] - x[0] < 3),
    "open ends": (
        arrays(float, 3, elements=st.floats(0, 1, exclude_min=True, exclude_max=True)),
        lambda x: ((x > 0) & (x < 1)).all(),
    ),
    "listed entries": (
        arrays(float, 6, elements=st.sampled_from([0.1, 0.7])),
        lambda x: set(x) <= {0.1, 0.7},
    ),
    "filtered entries": (
        arrays(np.int8, 5, elements=st.integers(0, 9).filter(lambda k: k % 3)),
        lambda x: x.dtype == np.int8 and (x % 3).all(),
    ),
    "unique entries": (arrays(float, 4, elements=UNIT, unique=True), lambda x: len(set(x)) == 4),
    "a list": (
        st.lists(st.integers(1, 50), min_size=2, max_size=5, unique=True),
        lambda x: 2 <= len(set(x)) == len(x) <= 5 and all(type(k) is int for k in x),
    ),
    "a permutation": (st.permutations(range(5)), lambda x: sorted(x) == [0, 1, 2, 3, 4]),
    "either range": (
        st.floats(0, 1) | st.integers(5, 6),
        lambda x: 0 <= x <= 1 if isinstance(x, float) else x in (5, 6),
    ),
    "distributions": (
        generators.simplex_arrays((2, 3)),
        lambda x: x.min() >= 0 and abs(x.sum(1) - 1).max() < 1e-12,
    ),
    "zero-sum games": (
        generators.games(zero_sum=True).map(lambda game: game.rewards),
        lambda x: abs(x.sum(-1) - 1).max() < 1e-12,
    ),
    "turn-based games": (
        generators.games(st.just(ref.Sizes(1, 1, (2, 2))))
        .flatmap(generators.turn_based)
        .map(lambda game: game.rewards.reshape(2, 2, 2)),
        lambda x: (x[0] == x[1]).all() or (x[:, 0] == x[:, 1]).all(),
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", DOMAINS)
def test_every_case_is_in_the_strategys_domain(name):
    strategy, allowed = DOMAINS[name]
    inside = []

    def body(x):
        inside.append(allowed(x))
        entries = np.ravel(x)
        yield at_most(2 + np.sin(entries @ np.arange(1, entries.size + 1)), 3)

    _, evidence = search(body, x=strategy)
    assert all(inside)
    assert (evidence.status, evidence.evaluations, evidence.undefined) == ("passed", 600, 0)


@pytest.mark.parametrize(
    "strategy",
    [
        generators.games(),
        generators.unit_arrays((2, 3)),
        arrays(bool, (2, 3)),
        arrays(int, 5, elements=st.integers(-3, 9)),
        arrays(float, 5, elements=UNIT),
    ],
    ids=["games", "unit arrays", "booleans", "integers", "floats"],
)
def test_the_choices_of_a_drawn_case_build_the_same_case(strategy):
    def body(x):
        yield at_most(0, 1)

    search = WorstCaseSearch(CaseJudge(body), [{"x": strategy}], Run(Profile.QUICK, 0, cases=40))
    search.find()
    assert len(search.explored) >= 20
    for drawn in search.explored.values():
        assert encode(search.candidate(drawn.recipe).case) == encode(drawn.case)


@pytest.mark.slow
def test_a_filter_is_pressed_to_its_edge():
    def body(x):
        yield at_most(x.sum(), 2)

    _, evidence = search(
        body, 1500, x=arrays(float, 6, elements=UNIT).filter(lambda x: x @ x < 2 / 3)
    )
    assert 0.98 < evidence.sharpness.ratio < 1  # Cauchy–Schwarz: Σ x ≤ √(6 · 2/3)


def near(x):
    """Peaks at 1 where every entry is 0.637, which hypothesis does not come upon."""
    return 1 - abs(x - 0.637).mean()


def test_the_optimiser_gains_nothing_from_rounding():
    def body(x):
        yield at_most(1 + 1e-7 if near(x) > 0.99 else near(x), 1)

    _, evidence = search(body, 2000, x=arrays(float, 4, elements=UNIT, fill=st.nothing()))
    assert (evidence.status, evidence.undefined > 0) == ("passed", True)
    assert 0.97 < evidence.sharpness.ratio <= 0.99


def test_a_region_of_nan_that_only_the_optimiser_reaches_fails_the_claim():
    def body(x):
        yield at_most(np.nan if near(x) > 0.99 else near(x), 1)

    check, evidence = search(body, 2000, x=arrays(float, 4, elements=UNIT, fill=st.nothing()))
    assert (evidence.status, evidence.evaluations > 0) == ("failed", True)
    assert check.replay(evidence.witness).message.startswith("nan ≤ 1 is false")


@pytest.mark.parametrize("spoil", [lambda: np.float64(0) / 0, lambda: 1 / 0], ids=["0/0", "1/0"])
def test_a_region_of_errors_that_only_the_optimiser_reaches_breaks_the_check(spoil):
    def body(x):
        yield at_most(spoil() if near(x) > 0.99 else near(x), 1)

    with pytest.raises((ZeroDivisionError, RuntimeWarning), match="on this case"):
        search(body, 2000, x=arrays(float, 4, elements=UNIT, fill=st.nothing()))


def test_an_isolated_zero_over_zero_is_set_aside():
    def body(x):
        yield at_most(float(np.sin(x - 0.5)) / (x - 0.5), 1)

    search = WorstCaseSearch(CaseJudge(body), [{"x": UNIT}], Run(Profile.QUICK, 0))
    start = search.candidate(Recipe(in_order=(0.25,)))
    assert search.candidate(start.changed(dict.fromkeys(start.choices, 0.5))) is None
    assert search.total.undefined == 1


def peaked(limit):
    """A check that fails only near its peak, and only if the limit is below 1."""

    @generated(CLAIM, x=arrays(float, 4, elements=UNIT, fill=st.nothing()))
    def check(x):
        yield at_most(near(x), limit)

    return check


def test_the_optimiser_does_not_wait_for_all_of_hypothesiss_cases():
    check = peaked(0.99)
    run = check.plan(Profile.QUICK, 0)
    tally = check.measure(check.body, run)
    assert tally.failure
    assert tally.cases < run.cases / 2


@pytest.mark.slow
def test_a_true_bound_gets_every_case_and_evaluation_and_a_seed_repeats_them():
    check = peaked(1)
    run = replace(check.plan(Profile.QUICK, 0), cases=60, evaluations=2000)
    first, second = (check.evidence(check.measure(check.body, run)) for _ in range(2))
    assert (first.non_vacuous >= 60, first.evaluations) == (True, 2000)
    assert first == second


def simplest(body, values, **inputs):
    """What the simplifier makes of the failing case with these choices, in the order drawn."""
    check = generated(CLAIM, **inputs)(body)
    run = check.plan(Profile.QUICK, 0)
    search = WorstCaseSearch(CaseJudge(body), [inputs], run)
    drawn = search.candidate(Recipe(in_order=values[:1]))
    candidate = search.candidate(drawn.changed(dict(zip(drawn.choices, values, strict=True))))
    assert candidate.tally.failure
    return Simplifier(candidate, search.candidate).simplest(search.random).case


@pytest.mark.parametrize("sign", [1, -1])
def test_a_whole_number_shrinks_to_the_edge_of_failure(sign):
    def body(x):
        yield at_most(sign * x, 1000)

    assert simplest(body, (sign * 765_432,), x=st.integers(-(10**6), 10**6)) == {"x": sign * 1001}


def test_an_array_loses_the_entries_that_play_no_part_and_the_others_are_rounded():
    """Only one value fails, so no climb comes upon it in another place."""

    def body(x):
        yield at_most(float((abs(x - 0.63) < 1e-3).any()), 0)

    vectors = st.integers(1, 5).flatmap(generators.unit_arrays)
    start = np.array([0.123, 0.456, 0.789, 0.321, 0.6304])
    assert simplest(body, (5, start), x=vectors)["x"].tolist() == [0.63]


def test_a_tight_comparison_does_not_hide_a_false_one():
    def body(x, y):
        yield at_most(y, 1.0001)
        yield at_most(near(x), 0.99)

    _, evidence = search(body, 10_000, x=arrays(float, 4, elements=UNIT, fill=st.nothing()), y=UNIT)
    assert evidence.status == "failed"


def test_sharpness_is_the_used_part_of_a_bounds_own_term():
    def body(shared, x):
        yield at_most(shared + x / 4, shared + 1, common=shared)
        yield at_most(x, 1, is_bound=False)
        yield equal(x, x)

    check, evidence = search(body, shared=st.floats(100, 200), x=UNIT)
    assert evidence.sharpness.ratio == pytest.approx(0.25)
    assert check.replay(evidence.sharpness.witness).sharpness == evidence.sharpness


@pytest.mark.slow
@pytest.mark.parametrize("common", [0, 3], ids=["above the common term", "below it"])
def test_a_lower_bound_is_searched_like_an_upper_one(common):
    """2 − near(x) is least at the peak, where it is 1."""

    def evidence(bound):
        def body(x):
            yield at_least(2 - near(x), bound, common=common)

        return search(body, 2000, x=arrays(float, 4, elements=UNIT, fill=st.nothing()))[1]

    assert evidence(1.01).status == "failed"
    true = evidence(1)
    assert true.status == "passed"
    assert 0.99 < true.sharpness.ratio <= 1


@pytest.mark.parametrize("hard", [123_456.5, st.floats(123_456, 123_457)], ids=["value", "family"])
def test_hard_cases_are_searched_too(hard):
    def body(x, y):
        yield at_most(y * (123_456 <= x <= 123_457), 0.5)

    assert search(body, x=st.floats(0, 1e6), y=UNIT)[1].status == "passed"
    assert search(body, x=st.floats(0, 1e6), y=UNIT, hard_cases=[{"x": hard}])[1].status == "failed"


def test_a_hard_case_must_name_the_checks_arguments():
    with pytest.raises(TypeError, match="gives some of x"):
        generated(CLAIM, x=UNIT, hard_cases=[{"y": 1}])


def test_distributions_are_projected_onto_the_simplex():
    """The projection takes one amount off every entry, and clips at 0."""
    rows = np.array([[0.5, 0.7, -1], [0, 0, 0], [5, 1, 1]])
    expected = [[0.4, 0.6, 0], [1 / 3] * 3, [1, 0, 0]]
    np.testing.assert_allclose(nearest_distributions(rows), expected, atol=1e-15)


PEAK = """
from hypothesis import strategies as st
from nashcheck.checking import *

@generated("peak", x=st.floats(0, {top}), y=st.floats(0, 1))
def test_peak(x, y):
    height = 1 - abs(x - 0.637) - abs(y - 0.291)
    yield at_most(height, {bound})
    yield control("half", at_most(height, 0.5))
"""


@pytest.mark.slow
def test_tight_stores_a_case_that_verify_replays_within_the_domain(nashcheck_command, tmp_path):
    (tmp_path / "paper.toml").write_text('title = "T"\nquick_cases = 30\nquick_evaluations = 0')
    (tmp_path / "claims.toml").write_text('[peak]\nstatement = "It is low."')

    def run(*arguments, top=1, bound=2):
        (tmp_path / "test_peak.py").write_text(PEAK.format(top=top, bound=bound))
        return nashcheck_command(*arguments, "--suite", ".", cwd=tmp_path)

    def verified(**changes):
        run("verify", **changes)
        report = json.loads((tmp_path / "nashcheck-out" / "report.json").read_text("utf-8"))
        return report["claims"][0]["evidence"][0]

    found = json.loads(run("tight", "peak", "--seconds", 4, "--json").stdout)
    assert 0.35 < found["ratio"] <= 0.5  # how near it gets depends on the machine's speed
    assert found["witness"] == str(tmp_path / "worst_cases" / "peak.json")
    assert verified()["sharpness"]["ratio"] == found["ratio"]
    assert verified(top=0.5, bound=0.9)["status"] == "passed"  # the stored x is no longer allowed
    refuted = run("tight", "peak", bound=0.9)
    assert (refuted.returncode, "counterexample" in refuted.stdout) == (1, True)
    assert run("verify", "--replay", found["witness"], bound=0.9).returncode == 1
    assert run("tight", "peek").returncode == 2


def test_a_witness_that_the_body_now_assumes_away_fails_nothing():
    @generated(CLAIM, x=UNIT)
    def check(x):
        assume(x < 0.5)
        yield at_most(x, 0.5)

    evidence = check.replay(Witness(check="check", inputs={"x": 0.9}))
    assert (evidence.status, evidence.cases) == ("passed", 0)
