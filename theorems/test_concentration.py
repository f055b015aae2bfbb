"""The bonus covers the estimation error: the good events are likely."""

import itertools

import numpy as np
from hypothesis import strategies as st
from scipy.stats import binom

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import at_most, control, exact, monte_carlo, rarely_above
from nashcheck.checking.cases import DELTA, cases
from nashcheck.checking.events import cell_errors
from nashcheck.generators import games, sample_sizes, sizes
from nashcheck.ideal import noiseless_model
from nashcheck.papers.cui_du.counts import Averages
from nashcheck.papers.cui_du.events import general_sum_excess, zero_sum_excess
from nashcheck.papers.cui_du.instances import ZERO_SUM_GAMES, coin_game, redrawn, with_counts
from nashcheck.solvers import batched_maximin
from reference_impl.backups import inverse_counts
from reference_impl.bonuses import unseen_value
from reference_impl.guarantees import width_of
from reference_impl.strategies import at_step

"""The share of the bonus that Hoeffding's inequality needs. The rest mends Theorems 1 and 3."""


def tail(weights, counts, mean, radius):
    """P(|Σ w (r̂ − r)| > radius) for independent Bernoulli cells, summed over every outcome."""
    errors, chances = np.zeros(()), np.ones(())
    for weight, count in zip(weights, counts, strict=True):
        wins = np.arange(count + 1)
        errors = np.add.outer(errors, weight * (wins / count - mean))
        chances = np.multiply.outer(chances, binom.pmf(wins, count, mean))
    return chances[abs(errors) > radius].sum()


@exact(["cd-lemma-5", "cd-lemma-18"])
def test_exact_tails_for_one_strategy():
    """H = 1 with Lemma 5's radius, which is the smaller. A radius above 1 does not count."""
    cells = [
        ((1,), (400,)),
        ((0.5, 0.5), (60, 60)),
        ((0.9, 0.1), (200, 1)),
        ((0.2, 0.3, 0.5), (9, 30, 40)),
    ]
    for (weights, counts), mean, delta in itertools.product(cells, [0.5, 0.05], [0.9, 0.1, 1e-3]):
        spread = sum(w**2 / n for w, n in zip(weights, counts, strict=True))
        radius = np.sqrt(2 * spread * np.log(2 / delta))
        yield at_most(
            tail(weights, counts, mean, radius), delta, live=radius < 1 - mean, is_bound=False
        )
        yield control(
            "a quarter of the radius", at_most(tail(weights, counts, mean, radius / 4), delta)
        )


def chance_uncovered(bonus, count, horizon=1):
    """The union of the exact tails of two actions, whose r + V is 0 or H by a fair coin."""
    game = coin_game((2, 1), horizon)
    play = ref.Play(at_step(ref.uniform_strategy(game.sizes), 0), deviator=0)
    radius = width_of(noiseless_model(game, count), bonus)(0, play).max()
    return 2 * tail([horizon], [count], 0.5, radius)


@exact(["cd-lemma-6", "cd-lemma-19"], controls=[mistakes.bonuses.factor_h_dropped])
def test_exact_tails_for_the_smallest_class():
    """With L = log 2, the least that N ≥ 2 allows, and counts at which the bonus is below H/2."""
    formulas = [ref.zero_sum_bonus, ref.general_sum_bonus]
    grid = itertools.product(formulas, [10**4, 10**5], [1, 100], [0.9, 0.1])
    for formula, count, horizon, delta in grid:
        chance = chance_uncovered(formula(np.log(2), delta), count, horizon)
        yield at_most(chance, delta, is_bound=False)
        yield control("N = 1", at_most(chance_uncovered(formula(0, delta), count), delta))


def coin_case(rows, horizon, count):
    """The noisiest game, where the first player has this many actions and the second has one."""
    game = coin_game((rows, 1), horizon)
    members = [ref.pure_strategy(game.sizes, [row, 0]) for row in range(rows)]
    return with_counts(game, np.full(game.sizes.cells, count), "finite", members)


COINS = [{"case": st.builds(coin_case, st.integers(2, 3), st.integers(1, 5), sample_sizes(3, 9))}]


ZERO_SUM = cases(games(sizes(2, horizon=5, states=2), zero_sum=True), sample_sizes(0, 9))


GENERAL_SUM = cases(games(sizes(horizon=5, states=2)), sample_sizes(0, 9))


def root_w(radius):
    """The bonus H √W times `radius`."""

    def margin(backup):
        quadratic = (backup.model.sizes.horizon * radius) ** 2 * inverse_counts(backup)
        return ref.Margin(ref.Cone(quadratic, 0 * quadratic), unseen_value(backup))

    return margin


def first_step_is_covered(run, case, tests):
    """|err| ≤ H √(2 W log(tests/δ)) at s_1, for V̲ and V̄ estimated from the later steps' data."""
    case = redrawn(case, run)
    averages = Averages(case.data)
    bonus = root_w(np.sqrt(2 * np.log(tests / DELTA)))
    bounds = ref.evaluate(case.model, case.strategy, bonus)
    values = np.stack([bounds.lower, bounds.upper])[..., 0]
    play = ref.Play(at_step(case.strategy, 0))
    start = case.game.initial_state
    error = abs(play.mean(cell_errors(case.game, averages, 0, values))).max(0)[:, start]
    radius = width_of(averages, bonus)(0, play)[:, start]
    yield rarely_above(error, radius, DELTA, live=radius < case.sizes.horizon)
    yield control("a quarter of the radius", rarely_above(error, radius / 4, DELTA))


@monte_carlo("cd-lemma-5", case=ZERO_SUM, hard_cases=COINS)
def test_error_of_one_pair(run, case):
    """The radius is twice Hoeffding's, so half of it holds too, and a control needs less."""
    yield from first_step_is_covered(run, case, tests=2)


@monte_carlo("cd-lemma-18", case=GENERAL_SUM, hard_cases=COINS)
def test_error_of_one_strategy(run, case):
    """Lemma 5's check, for the first of two to four players."""
    yield from first_step_is_covered(run, case, tests=4)


def zero_sum_event(case, bonus):
    """The largest |error|/bonus in G, with the values that SBMM finds with this bonus."""
    solution = ref.sbmm(case.model, bonus, case.strategy_class, batched_maximin)
    return zero_sum_excess(case.game, Averages(case.data), bonus, case.strategy_class, solution)


def general_sum_event(case, bonus):
    """The same in G+, over the listed members and all their pure deviations."""
    averages = Averages(case.data)
    each = [
        general_sum_excess(case.game, averages, bonus, one, bonus, True) for one in case.members
    ]
    return np.max(each, axis=0)


def could_fail(case, bonus):
    """Whether some cell's bonus is below H, which no error exceeds."""
    margin = bonus(ref.Backup(case.model, 0, 0, ref.Side.LOWER, *np.zeros((2, case.sizes.states))))
    widths = np.sqrt(margin.width.quadratic) + margin.width.linear
    return ((margin.width.quadratic > 0) & (widths < case.sizes.horizon)).any(axis=(-2, -1))


@monte_carlo("cd-lemma-6", case=ZERO_SUM, hard_cases=COINS)
def test_zero_sum_event(run, case):
    """The event G itself, for each class."""
    case = redrawn(case, run)
    bonus = case.bonus(zero_sum=True)
    excess = zero_sum_event(case, bonus)
    yield rarely_above(excess, 1, DELTA, live=could_fail(case, bonus))
    root = np.sqrt(ref.zero_sum_iota(case.model, DELTA))
    yield control("no factor ι", rarely_above(excess, 1 / root, DELTA))


@monte_carlo("cd-lemma-19", case=GENERAL_SUM, hard_cases=COINS)
def test_general_sum_event(run, case):
    """The event G+ itself."""
    case = redrawn(case, run)
    bonus = case.bonus(zero_sum=False)
    excess = general_sum_event(case, bonus)
    yield rarely_above(excess, 1, DELTA, live=could_fail(case, bonus))
    root = np.sqrt(ref.general_sum_iota(case.model, DELTA))
    yield control("no factor ι", rarely_above(excess, 1 / root, DELTA))


def hoeffding_bonus(events):
    """H √(W log(2 · events/δ)/2): Hoeffding's inequality, with a union over so many errors."""
    return root_w(np.sqrt(np.log(2 * events / DELTA) / 2))


@monte_carlo(
    "cd-lemma-6",
    case=cases(ZERO_SUM_GAMES, sample_sizes(0, 9), ["deterministic", "finite"]),
    hard_cases=COINS,
    stronger=True,
)
def test_zero_sum_event_needs_one_logarithm(run, case):
    """On a finite class the proof's union bound adds the logarithms, which eq. 4 multiplies."""
    case = redrawn(case, run)
    size = case.sizes
    first, second = (len(case.strategy_class.options(size, j)) for j in (0, 1))
    pairs = first * size.actions[1] + second * size.actions[0]
    excess = zero_sum_event(case, hoeffding_bonus(size.horizon * size.states * pairs))
    yield rarely_above(excess, 1, DELTA)
    yield control("half the radius", rarely_above(excess, 1 / 2, DELTA))


@monte_carlo("cd-lemma-19", case=GENERAL_SUM, hard_cases=COINS, stronger=True)
def test_general_sum_event_needs_one_logarithm(run, case):
    """The same for listed members, whose values need no net and so no factor S."""
    case = redrawn(case, run)
    size = case.sizes
    errors = len(case.members) * (2 * size.players + sum(size.actions))
    excess = general_sum_event(case, hoeffding_bonus(size.horizon * size.states * errors))
    yield rarely_above(excess, 1, DELTA)
    yield control("half the radius", rarely_above(excess, 1 / 2, DELTA))
