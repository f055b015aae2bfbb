"""The local search for SBSM's strategy over the full class, and the descent beneath it."""

import itertools
from functools import reduce

import numpy as np
import pytest
import scipy.optimize

import reference_impl as ref
from reference_impl.algorithms import local_search as search
from reference_impl.solvers import descent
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


def first_start(stage, starts):
    return [start[0] for start in starts]


def unchanged(model, bonus, strategy):
    return strategy


@pytest.mark.parametrize("temperature", [0, 0.3])
def test_the_relaxed_surrogate(temperature):
    x = example((3, 2, (2, 3, 2)), visits=1e4)
    parts = random_strategy(x.sizes, np.random.default_rng(1), (4,))
    expected = [unclipped_surrogate(x, pi, temperature) for pi in zip(*parts, strict=True)]
    assert_close(search.relaxed_surrogate(x.model, BONUS, parts, temperature), expected)


def test_a_stages_gains():
    x, (lower, upper) = example((1, 3, (2, 3))), np.random.default_rng(1).random((2, 2, 3))
    stage, formula = (
        search.stage_at(x.model, BONUS, 0, lower, upper),
        slow.equation_13(x, 3.7, DELTA),
    )
    gains = stage.gains([part[0, 1:2] for part in x.strategy], slice(1, 2))
    for j, found in enumerate(gains):
        place = j, 0, 1, slow.mixes_at(x.strategy, 0, 1)
        best = slow.against_pure(x, formula, 1, *place, upper[j], j)
        assert_close(found[0], np.subtract(best, slow.estimate(x, formula, -1, *place, lower[j])))


@pytest.mark.parametrize("size", [1, 255, 256, 600])
def test_forward_differences_of_any_length(size):
    at = np.linspace(-1, 2, size)
    value, slope = descent.with_derivative(lambda points: (points**2).mean(-1), at)
    assert_close(value, (at**2).mean())
    assert_close(slope, 2 * at / size, 1e-6)


def test_descent_finds_the_nearest_point_of_each_simplex():
    targets = [np.array([[0.9, 0.1], [0.3, 0.7]]), np.array([[1.1, 0.1, -0.5]])]

    def distance(point):
        pairs = zip(point, targets, strict=True)
        return sum(((part - target) ** 2).sum((-2, -1)) for part, target in pairs)

    first, second = descent.descend(distance, [np.full((2, 2), 1 / 2), np.full((1, 3), 1 / 3)])
    assert_close([*first.ravel(), *second[0]], [0.9, 0.1, 0.3, 0.7, 1, 0, 0], 1e-3)


def divergence(point, target):
    """Σ p log(p/target), which is least at the target, and its slopes towards each vertex."""
    logs = np.log(np.maximum(point[0], 1e-30) / target)
    values = (point[0] * logs).sum(-1, keepdims=True)
    return values.sum(), [logs - values]


def test_a_gradient_descent_takes_weights_that_do_not_sum_to_1():
    target = np.array([[0.02, 0.9, 0.08], [0.5, 0.2, 0.3]])
    start = [np.array([[0.06, 0.01, 0.03], [0.9, 0.8, 0.7]])]
    (found,) = descent.lower_by_gradient(lambda point: divergence(point, target), start)
    assert_close(found, target, 1e-4)


def test_a_slow_descent_is_cut_off_after_40_iterations():
    target = np.random.default_rng(0).dirichlet([1] * 30, 5)
    given = lambda point: divergence(point, target), [np.full((5, 30), 1 / 30)]
    default, cut_off, longer = (
        divergence(descent.lower_by_gradient(*given, **limit), target)[0]
        for limit in ({}, {"iterations": 40}, {"iterations": 41})
    )
    assert default == cut_off > longer


def test_the_least_sum_of_maxima_levels_each_groups_pieces():
    """max_a c_a p_a is least where p ∝ 1/c. A piece that is always highest gets no mass."""
    start = [np.array([[0.1, 0.1, 0.8]]), np.array([[0.5, 0.5]]), np.array([[0.5, 0.5]])]
    found = descent.minimise_maxima(
        lambda point: [point[0] * [1, 2, 4], point[1] * [3, 1] - 5, point[2] + [7, 0]], start
    )
    assert_close(np.hstack(found)[0], [4 / 7, 2 / 7, 1 / 7, 1 / 4, 3 / 4, 0, 1], 1e-6)


@pytest.mark.parametrize(("horizon", "tries"), [(1, 32), (2, 6), (3, 6)])
def test_stages_are_solved_backwards_from_a_uniform_start_and_random_ones(horizon, tries):
    x, gains = example((horizon, 2, (2, 3))), []

    def minimise(stage, starts):
        assert [start.shape for start in starts] == [(tries, 2, 2), (tries, 2, 3)]
        assert_close(starts[1][0], np.full((2, 3), 1 / 3))
        assert len(np.unique(starts[1][2:])) == (tries - 2) * 2 * 3
        mixes = [part[-1 - len(gains)] for part in x.strategy]
        gains.append(sum(gain[x.start].max() for gain in stage.gains(mixes, slice(None))))
        return mixes

    found = search.stage_by_stage(x.model, BONUS, minimise, np.random.default_rng(0))
    assert_close(found[1], x.strategy[1])
    assert_close(gains[-1], unclipped_surrogate(x, x.strategy, 0))


def test_candidates_hold_the_starts_and_come_best_first():
    x = example((2, 2, (2, 3)), visits=1e3)
    polished = random_strategy(x.sizes, np.random.default_rng(1))
    found = ref.local_search(
        x.model, BONUS, [x.strategy], minimise=first_start, polish=lambda *_: polished
    )
    uniform = ref.uniform_strategy(x.sizes)
    expected = [uniform, uniform, x.strategy, polished, polished]
    expected += [uniform, polished]  # these data are thin, so there is a second pass
    expected.sort(key=lambda pi: unclipped_surrogate(x, pi, 0))
    assert_close(found[1], [pi[1] for pi in expected])


def test_the_seed_alone_decides_the_random_starts():
    def run(**seed):
        return ref.local_search(
            example((1, 1, (2, 3))).model,
            BONUS,
            minimise=lambda stage, starts: [start[-1] for start in starts],
            polish=unchanged,
            **seed,
        )[1].tolist()

    assert run() == run(seed=0) != run(seed=1)


def test_each_state_gets_the_best_of_its_own_starts():
    """Both pure equilibria of a coordination game are local optima. The better seen is best."""
    counts = np.array([[[1e8, 1e8], [1e8, 1e5]], [[1e5, 1e8], [1e8, 1e8]]])[None, ..., None]
    sums = counts * np.array([[0.8, 0.2], [0.2, 0.8]])[..., None] * np.ones(2)
    model, zeros = ref.estimate(ref.from_counts(counts * [1, 0], sums)), np.zeros((2, 2))
    starts = np.array([[[0.9, 0.1]] * 2, [[0.1, 0.9]] * 2])
    found = search.each_state_by_slsqp(search.stage_at(model, BONUS, 0, zeros, zeros), [starts] * 2)
    assert_close(found, [np.eye(2)] * 2, 1e-6)


def test_polishing_ends_within_5_percent_of_a_brute_grid():
    x = example((1, 1, (2, 2)), unseen=0, visits=1e6)
    found = search.polish_by_differences(x.model, BONUS, ref.uniform_strategy(x.sizes))
    assert unclipped_surrogate(x, found, 0) <= 1.05 * least_on_grid(x, 200)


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


@pytest.fixture
def outcomes(monkeypatch):
    """What each call of scipy's minimiser returned."""
    found, true = [], scipy.optimize.minimize

    def minimize(*arguments, **options):
        found.append(true(*arguments, **options))
        return found[-1]

    monkeypatch.setattr(scipy.optimize, "minimize", minimize)
    return found


def test_a_descent_to_a_vertex_keeps_its_weights_non_negative(outcomes):
    costs = np.array([[0.0, 1.0, 3.0]])
    (found,) = descent.descend(lambda at: (at[0] * costs).sum((-2, -1)), [np.full((1, 3), 1 / 3)])
    assert found.tolist() == [[1, 0, 0]]
    assert outcomes[0].x.min() == 0


def test_a_slow_levelling_is_cut_off_after_60_iterations(outcomes):
    """One piece, a bowl whose 80 curvatures span six orders of magnitude."""
    target, steepness = np.random.default_rng(0).dirichlet([5] * 80), np.logspace(0, 6, 80)

    def pieces(point):
        return [(steepness * (point[0] - target) ** 2).sum(-1, keepdims=True) + 0 * point[0]]

    descent.minimise_maxima(pieces, [np.full((1, 80), 1 / 80)])
    assert (outcomes[0].nit, outcomes[0].success) == (60, False)


def test_the_polish_softens_the_maximum_less_and_less(monkeypatch):
    x, softened = example((1, 1, (2, 2)), unseen=0, visits=1e6), []
    monkeypatch.setattr(search, "descend", lambda f, start: softened.append(f(start)) or start)
    search.polish_by_differences(x.model, BONUS, ref.uniform_strategy(x.sizes))
    hard = unclipped_surrogate(x, ref.uniform_strategy(x.sizes), 0)
    assert softened == sorted(softened, reverse=True)
    assert softened[0] > hard
