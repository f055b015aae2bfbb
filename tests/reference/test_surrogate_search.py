"""The local search for SBSM's strategy over the full class, and the descent beneath it."""

import itertools
from functools import reduce

import numpy as np
import pytest

import reference_impl as ref
from reference_impl.numerics import descent, local_search
from reference_impl.numerics.descent import relaxed_surrogate, stage_at
from tests.reference import slow_loops as slow
from tests.reference.examples import DELTA, assert_close, example, random_strategy

BONUS = ref.general_sum_bonus(3.7, DELTA)


def unclipped_surrogate(x, pi, temperature):
    formula, total = slow.equation_13(x, 3.7, DELTA), 0
    for j in range(x.sizes.players):
        lower, upper = np.zeros((2, x.sizes.horizon + 1, x.sizes.states))
        for h, s in reversed(list(slow.places(x))):
            mixes = slow.mixes_at(pi, h, s)
            lower[h, s] = slow.estimate(x, formula, -1, j, h, s, mixes, lower[h + 1])
            options = np.array(slow.against_pure(x, formula, 1, j, h, s, mixes, upper[h + 1], j))
            soft = temperature and temperature * np.logaddexp.reduce(options / temperature)
            upper[h, s] = soft if temperature else max(options)
        total += upper[0, x.start] - lower[0, x.start]
    return total


def least_on_grid(x, steps):
    """The least one-shot surrogate among mixes in multiples of 1/steps. Every cell is seen."""
    grids = [
        np.array([p for p in itertools.product(range(steps + 1), repeat=n) if sum(p) == steps])
        / steps
        for n in x.sizes.actions
    ]
    counts, iota, total = x.counts[0, 0], slow.iota_13(x, DELTA), 0

    def mean(table, mixes):
        return reduce(lambda rest, mix: np.tensordot(rest, mix, (0, 1)), mixes, table)

    def bound(j, mixes, sign):
        spread = mean(1 / counts, [mix**2 for mix in mixes])
        bonus = np.sqrt(spread * 3.7 * iota) + np.sqrt(iota) / counts.sum()
        return (mean(x.reward_sums[0, 0, ..., j] / counts, mixes) + sign * bonus).clip(0, 1)

    for j, count in enumerate(x.sizes.actions):
        best = bound(j, slow.swapped(grids, j, np.eye(count)), 1).max(j, keepdims=True)
        total = total + best - bound(j, grids, -1)
    return total.min()


@pytest.mark.parametrize("temperature", [0, 0.3])
def test_the_relaxed_surrogate(temperature):
    x = example((3, 2, (2, 3, 2)), visits=1e4)
    parts = random_strategy(x.sizes, np.random.default_rng(1), (4,))
    expected = [unclipped_surrogate(x, pi, temperature) for pi in zip(*parts, strict=True)]
    assert_close(relaxed_surrogate(x.model, BONUS, parts, temperature), expected)


def test_a_stages_gains():
    x, (lower, upper) = example((1, 3, (2, 3))), np.random.default_rng(1).random((2, 2, 3))
    stage, formula = (
        stage_at(x.model, BONUS, 0, lower, upper),
        slow.equation_13(x, 3.7, DELTA),
    )
    gains = stage.gains([part[0, 1:2] for part in x.strategy], slice(1, 2))
    for j, found in enumerate(gains):
        place = j, 0, 1, slow.mixes_at(x.strategy, 0, 1)
        best = slow.against_pure(x, formula, 1, *place, upper[j], j)
        assert_close(found[0], np.subtract(best, slow.estimate(x, formula, -1, *place, lower[j])))


def divergence(point, target):
    """Σ p log(p/target), which is least at the target, and its slopes towards each vertex."""
    logs = np.log(np.maximum(point[0], 1e-30) / target)
    values = (point[0] * logs).sum(-1, keepdims=True)
    return values.sum(), [logs - values]


def test_a_gradient_descent_takes_weights_that_do_not_sum_to_1():
    target = np.array([[0.02, 0.9, 0.08], [0.5, 0.2, 0.3]])
    start = [np.array([[0.06, 0.01, 0.03], [0.9, 0.8, 0.7]])]
    (found,) = local_search.descend(lambda point: divergence(point, target), start, 1e-9)
    assert_close(found, target, 1e-4)


def test_a_descent_to_a_vertex_ends_exactly_there():
    costs = np.array([[0.0, 1.0, 3.0]])

    def objective(point):
        value = (point[0] * costs).sum()
        return value, [costs - value]

    (found,) = local_search.descend(objective, [np.full((1, 3), 1 / 3)], 1e-9)
    assert found.tolist() == [[1, 0, 0]]


@pytest.mark.parametrize("horizon", [1, 2, 3])
def test_stages_are_solved_backwards_from_a_uniform_start_and_random_ones(horizon, monkeypatch):
    x = example((horizon, 2, (2, 3)))
    gains = []

    def minimise(stage, starts):
        assert_close(starts[1][0], np.full((2, 3), 1 / 3))
        assert len(np.unique(starts[1][2:])) == starts[1][2:].size > 0
        mixes = [part[-1 - len(gains)] for part in x.strategy]
        gains.append(sum(gain[x.start].max() for gain in stage.gains(mixes, slice(None))))
        return mixes

    monkeypatch.setattr(local_search, "minimise_stage", minimise)
    found = local_search.stage_by_stage(x.model, BONUS, np.random.default_rng(0))
    assert_close(found[1], x.strategy[1])
    assert_close(gains[-1], unclipped_surrogate(x, x.strategy, 0))


@pytest.mark.slow
@pytest.mark.parametrize("with_polish", [False, True])
def test_candidates_hold_the_starts_and_come_best_first(with_polish):
    x = example((2, 2, (2, 3)), visits=1e3)
    found = ref.local_search(x.model, BONUS, [x.strategy], polish=with_polish)
    for wanted in (x.strategy, ref.uniform_strategy(x.sizes)):
        assert any(np.allclose(part, wanted[1]) for part in found[1])
    scores = [unclipped_surrogate(x, pi, 0) for pi in zip(*found, strict=True)]
    assert_close(scores, sorted(scores))


def test_the_seed_alone_decides_the_random_starts(monkeypatch):
    monkeypatch.setattr(
        local_search, "minimise_stage", lambda _, starts: [one[-1] for one in starts]
    )

    def run(**seed):
        model = example((1, 1, (2, 3))).model
        return ref.local_search(model, BONUS, polish=False, **seed)[1].tolist()

    assert run() == run(seed=0) != run(seed=1)


def test_each_state_gets_the_best_of_its_own_starts():
    """Both pure equilibria of a coordination game are local optima. The better seen is best."""
    counts = np.array([[[1e8, 1e8], [1e8, 1e5]], [[1e5, 1e8], [1e8, 1e8]]])[None, ..., None]
    sums = counts * np.array([[0.8, 0.2], [0.2, 0.8]])[..., None] * np.ones(2)
    model, zeros = ref.estimate(ref.from_counts(counts * [1, 0], sums)), np.zeros((2, 2))
    starts = np.array([[[0.9, 0.1]] * 2, [[0.1, 0.9]] * 2])
    found = descent.minimise_stage(stage_at(model, BONUS, 0, zeros, zeros), [starts] * 2)
    assert_close(found, [np.eye(2)] * 2, 1e-6)


def test_polishing_ends_within_5_percent_of_a_brute_grid():
    x = example((1, 1, (2, 2)), unseen=0, visits=1e6)
    found = local_search.polished(x.model, BONUS, ref.uniform_strategy(x.sizes))
    assert unclipped_surrogate(x, found, 0) <= 1.05 * least_on_grid(x, 200)


@pytest.mark.slow
@pytest.mark.parametrize("visits", [0, 1e7])
@pytest.mark.parametrize("shape", [(1, 1, (1, 1)), (2, 2, (2, 2))], ids=str)
def test_sbsm_is_labelled_local_and_is_about_as_good_as_pure_or_uniform_play(shape, visits):
    x = example(shape, visits=visits, unseen=0)
    run = ref.sbsm(x.model, BONUS)
    assert run.exact is False
    formula = slow.equation_13(x, 3.7, DELTA)
    assert_close(run.surrogate, sum(slow.surrogates(x, run.strategy, formula)))
    assert run.surrogate <= sum(slow.surrogates(x, ref.uniform_strategy(x.sizes), formula)) + 1e-12
    assert run.surrogate <= 1.05 * ref.sbsm(x.model, BONUS, ref.DETERMINISTIC).surrogate


@pytest.mark.slow
@pytest.mark.parametrize(
    ("actions", "visits", "seed"),
    [
        ((2, 2), 1e6, 0),
        ((2, 2), 1e6, 1),
        ((3, 3), 1e6, 0),
        ((3, 3), 1e6, 1),
        ((2, 2, 2), 1e6, 0),
        ((2, 2, 2), 1e6, 1),  # clipping moves the optimum
        ((2, 2), 1e5, 6),  # likewise
        ((3, 3), 1e6, 5),  # the optimum is pure, and far from every random start
    ],
    ids=str,
)
def test_sbsm_is_within_5_percent_of_a_brute_grid(actions, visits, seed):
    x = example((1, 1, actions), seed, unseen=0, visits=visits)
    least = least_on_grid(x, {(2, 2): 200, (2, 2, 2): 40, (3, 3): 20}[actions])
    assert least < 1
    assert ref.sbsm(x.model, BONUS).surrogate <= 1.05 * least
