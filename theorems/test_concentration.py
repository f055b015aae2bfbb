"""The bonus covers the estimation error: the good events are likely."""

import itertools

import numpy as np
from scipy.stats import binom

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import at_most, control, exact, monte_carlo, rarely_above
from nashcheck.checking.cases import DELTA
from nashcheck.checking.events import cell_errors
from nashcheck.checking.scenarios import (
    random_game,
    random_strategy,
    sampled_case,
    uneven_distribution,
)
from nashcheck.ideal import noiseless_model
from nashcheck.papers.cui_du.events import general_sum_excess, zero_sum_excess
from nashcheck.papers.cui_du.scenarios import general_sum_scenarios, zero_sum_scenarios
from nashcheck.solvers import batched_maximin
from reference_impl.guarantees import width_of
from reference_impl.numerics.arrays import divide
from reference_impl.strategies import at_step

NEEDED_SHARE = 0.26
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
        yield at_most(tail(weights, counts, mean, radius), delta, live=radius < 1 - mean)
        yield control(
            "a quarter of the radius", at_most(tail(weights, counts, mean, radius / 4), delta)
        )


@monte_carlo(["cd-lemma-5", "cd-lemma-18"])
def test_error_of_one_strategy(run):
    """The first step of a three-step game, with V̲ and V̄ estimated from the later steps' data."""
    for actions, tests in (((3, 2), 2), ((2, 3, 2), 4)):
        sizes = ref.Sizes(3, 2, actions)
        game, strategy = random_game(run.rng, sizes), random_strategy(run.rng, sizes)
        model = sampled_case(run, game, uneven_distribution(run.rng, sizes), 1e6, "full").model
        bounds = ref.evaluate(model, strategy, ref.scaled(ref.general_sum_bonus(1, DELTA), 0.1))
        play, values = ref.Play(at_step(strategy, 0)), np.stack([bounds.lower, bounds.upper])
        errors = abs(play.mean(cell_errors(game, model, 0, values[..., 0]))).max(0)
        spread = play.squared.mean(divide(1, model.counts[:, 0]))
        radius = sizes.horizon * np.sqrt(2 * spread * np.log(tests / DELTA))
        yield rarely_above(errors[:, 0], radius[:, 0], DELTA)
        yield control("W in place of √W", rarely_above(errors[:, 0], radius[:, 0] ** 2, DELTA))


def chance_uncovered(bonus, count):
    """The union of the exact tails of two actions, each a fair coin tossed `count` times."""
    game = ref.matrix_game([[0.5], [0.5]])
    play = ref.Play(at_step(ref.uniform_strategy(game.sizes), 0), deviator=0)
    radius = width_of(noiseless_model(game, count), bonus)(0, play).max()
    return 2 * tail([1], [count], 0.5, radius)


@exact(["cd-lemma-6", "cd-lemma-19"])
def test_exact_tails_for_the_smallest_class():
    """With N = 2, and so L = log 2. The counts are large enough that the bonus is below 1/2."""
    formulas = [ref.zero_sum_bonus, ref.general_sum_bonus]
    for formula, count, delta in itertools.product(formulas, [3000, 10**4, 10**5], [0.9, 0.1]):
        yield at_most(chance_uncovered(formula(np.log(2), delta), count), delta)
        yield control("N = 1", at_most(chance_uncovered(formula(0, delta), count), delta))


EVENT_CONTROLS = [mistakes.bonuses.counts_squared]


@monte_carlo("cd-lemma-6", controls=EVENT_CONTROLS)
def test_zero_sum_event(run):
    """The event G itself, for each class, at the whole bonus and at the share that is needed."""
    for case in zero_sum_scenarios(run, samples=1e8):
        bonus, strategies = case.bonus(zero_sum=True), case.strategy_class
        solution = ref.sbmm(case.model, bonus, strategies, batched_maximin)
        excess = zero_sum_excess(case.game, case.model, bonus, strategies, solution)
        yield rarely_above(excess, 1, DELTA)
        yield rarely_above(excess, NEEDED_SHARE, DELTA)


@monte_carlo("cd-lemma-19", controls=EVENT_CONTROLS)
def test_general_sum_event(run):
    """The event G+ over the listed members and all their pure deviations."""
    for case in general_sum_scenarios(run, samples=1e8):
        bonus = case.bonus(zero_sum=False)
        each = [
            general_sum_excess(case.game, case.model, bonus, one, bonus, True)
            for one in case.members
        ]
        yield rarely_above(np.max(each, axis=0), 1, DELTA)
        yield rarely_above(np.max(each, axis=0), NEEDED_SHARE, DELTA)
