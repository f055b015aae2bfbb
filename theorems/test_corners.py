"""Statements that fail only in a degenerate setting, which one more hypothesis rules out."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

import reference_impl as ref
from nashcheck.checking import as_printed, at_most, big_o, certainly_at_most, refutation
from nashcheck.checking.cases import DELTA
from nashcheck.ideal import noiseless_model
from nashcheck.papers.cui_du.readings import both_readings
from nashcheck.papers.pmvi.events import least_beta
from reference_impl.guarantees import width_of
from reference_impl.strategies import at_step


def first_cells_bonus(counts, formula, points):
    """b for the first of some fair coins, in a class with N = `points`, under each reading."""
    game = ref.matrix_game(np.full((1, len(counts)), 0.5))
    model = noiseless_model(game, np.array(counts))
    play = ref.Play(at_step(ref.pure_strategy(game.sizes, [0, 0]), 0))
    bonuses = both_readings(formula(math.log(points), DELTA))
    return model, [width_of(model, bonus)(0, play).item() for bonus in bonuses]


def chance_of_missing(tosses, radius):
    """P(|r̂ − 1/2| > radius) for a fair coin, as an exact fraction."""
    missed = (wins for wins in range(tosses + 1) if abs(wins / tosses - 0.5) > radius)
    return Fraction(sum(math.comb(tosses, wins) for wins in missed), 2**tosses)


@refutation(["cd-lemma-6", "cd-lemma-19"])
def test_vanishing_bonus(samples):
    """The chance that the event fails, against δ: with N = 1 and the largest bonus that either
    lemma can mean, and then with N = 2 and the smallest."""
    counts = [samples, 10**9]  # a second cell makes n large
    _, printed = first_cells_bonus(counts, ref.general_sum_bonus, points=1)
    _, corrected = first_cells_bonus(counts, ref.zero_sum_bonus, points=2)
    delta = Fraction(str(DELTA))
    yield as_printed(certainly_at_most(chance_of_missing(samples, max(printed)), delta))
    yield certainly_at_most(chance_of_missing(samples, min(corrected)), delta)


def expected_bonus(samples, formula, iota_of):
    """b ≤ 2 √(L Ĉ ι/n) on a single cell, where C = Ĉ = 1: with N = 1, and then with N = 2."""
    _, printed = first_cells_bonus([samples], formula, points=1)
    model, corrected = first_cells_bonus([samples], formula, points=2)
    iota = iota_of(model, DELTA)
    yield as_printed(at_most(min(printed), 2 * np.sqrt(np.log(1) * iota / samples)))
    yield at_most(max(corrected), 2 * np.sqrt(np.log(2) * iota / samples))


@refutation(["cd-lemma-10", "cd-lemma-15"])
def test_vanishing_zero_sum_bound(samples):
    """At N = 1 the right side of each lemma is 0."""
    yield from expected_bonus(samples, ref.zero_sum_bonus, ref.zero_sum_iota)


@refutation("cd-lemma-24")
def test_vanishing_general_sum_bound(samples):
    """At N = 1 the right side is 0."""
    yield from expected_bonus(samples, ref.general_sum_bonus, ref.general_sum_iota)


@refutation("cd-lemma-28")
def test_net_of_less_than_one_point(actions, resolution):
    """A net has at least one point, and one is enough once ε reaches the diameter, 2."""
    yield as_printed(certainly_at_most(1, Fraction(3 * actions, resolution) ** actions))
    yield certainly_at_most(1, Fraction(3 * actions, min(resolution, 3 * actions)) ** actions)


@dataclass(frozen=True)
class TwoArms:
    """PMVI's SubOpt, its bound V̄ − V̲ on that, the least β that covers its errors, and RU."""

    suboptimality: float
    certificate: float
    beta_needed: float
    uncertainty: float


def two_arms(episodes, length):
    """Arms that pay 0 and 1, with one-hot features of this length, so that ‖θ‖ = 1/length.

    Each figure is the larger from the two orders of the arms, so no rule for ties is to blame.
    """
    figures = []
    for payoffs in ([[0], [1]], [[1], [0]]):
        game = ref.matrix_game(payoffs)
        model = noiseless_model(game, episodes / 2)
        features = length * ref.one_hot_features(game.sizes)
        run = ref.pmvi(model, features, slides_beta(episodes))
        figures.append(
            [
                ref.gap(game, run.strategy),
                (run.upper - run.lower).item(),
                least_beta(game, model, features, run),
                ref.relative_uncertainty(game, ref.zero_sum_equilibrium(game), model, features),
            ]
        )
    return TwoArms(*np.max(figures, axis=0))


def slides_beta(episodes):
    """d H log(d H K/p), with d = 2 and H = 1."""
    return 2 * math.log(2 * episodes / DELTA)


EPISODES = [10**4, 10**5, 10**6, 10**7]


@big_o("pmvi-beta", K=EPISODES)
def test_short_features_need_a_larger_beta(run, K):
    """With features of length 1/K the ridge outweighs the data, whatever the constant in β."""
    yield as_printed(at_most(two_arms(K, length=1 / K).beta_needed, slides_beta(K)))
    yield at_most(two_arms(K, length=1).beta_needed, slides_beta(K))


@big_o("pmvi-theorem", K=EPISODES)
def test_short_features_hide_the_better_arm(run, K):
    """Both pessimistic values are then 0, while RU shrinks with the features."""
    short = two_arms(K, length=1 / K)
    unit = two_arms(K, length=1)
    beta = slides_beta(K)
    yield as_printed(at_most(short.suboptimality, 4 * beta * short.uncertainty))
    yield at_most([unit.suboptimality, unit.certificate], 4 * beta * unit.uncertainty)


@big_o("pmvi-corollary-coverage", K=EPISODES)
def test_short_features_stop_the_rate(run, K):
    """Each arm has half of the data, so c₁ = 1/2 for features of any length."""
    short = two_arms(K, length=1 / K)
    unit = two_arms(K, length=1)
    rate = math.sqrt(2 / K) * slides_beta(K)
    yield as_printed(at_most(short.suboptimality, rate))
    yield at_most([unit.suboptimality, unit.certificate], rate)
