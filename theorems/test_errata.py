"""Statements that are false as printed. Each fails on its witness in witnesses/.

The corrected statement must hold on the same witness, and has a check of its own elsewhere.
"""

import math
from fractions import Fraction

import numpy as np
from mpmath import iv

import reference_impl as ref
from nashcheck.checking import as_printed, at_most, certainly_at_most, equal, refutation, wrong
from nashcheck.checking.cases import DELTA
from nashcheck.ideal import noiseless_model
from nashcheck.papers.cui_du.bounds import sbsm_excess
from nashcheck.papers.cui_du.events import general_sum_excess
from reference_impl.guarantees import width_of
from reference_impl.strategies import at_step

COIN = ref.matrix_game([[0.5]])
ONLY_STRATEGY = ref.uniform_strategy(COIN.sizes)


def lone_strategy(samples, formula, points):
    """The empirical game, L and the bonus when there is one cell and one strategy."""
    model = noiseless_model(COIN, samples)
    log_cover = max(ref.Finite([ONLY_STRATEGY]).log_size(COIN.sizes, 0), math.log(points))
    bonus = width_of(model, formula(log_cover, DELTA))(0, ref.Play(at_step(ONLY_STRATEGY, 0)))
    return model, log_cover, bonus.item()


TWO_POINTS = wrong("the correction N ≥ 2", points=2)


@refutation(["cd-lemma-6", "cd-lemma-19"], correction=TWO_POINTS)
def test_vanishing_bonus(samples, points=1):
    """The chance that the event fails, in exact fractions, under the larger of the two bonuses."""
    *_, bonus = lone_strategy(samples, ref.general_sum_bonus, points)
    covered = (wins for wins in range(samples + 1) if abs(wins / samples - 0.5) <= bonus)
    failure = 1 - Fraction(sum(math.comb(samples, wins) for wins in covered), 2**samples)
    yield certainly_at_most(failure, Fraction(str(DELTA)))


@refutation(["cd-lemma-10", "cd-lemma-15"], correction=TWO_POINTS)
def test_vanishing_zero_sum_bound(samples, points=1):
    """The bonus against Lemma 15's right side, which is the larger. Here C = Ĉ = 1."""
    model, log_cover, bonus = lone_strategy(samples, ref.zero_sum_bonus, points)
    yield at_most(bonus, 2 * ref.zero_sum_iota(model, DELTA) * math.sqrt(log_cover / samples))


@refutation("cd-lemma-24", correction=TWO_POINTS)
def test_vanishing_general_sum_bound(samples, points=1):
    """The bonus against the right side. Here Ĉ = 1."""
    model, log_cover, bonus = lone_strategy(samples, ref.general_sum_bonus, points)
    yield at_most(bonus, 2 * math.sqrt(log_cover * ref.general_sum_iota(model, DELTA) / samples))


def one_players_uncertainty(samples, formula, inside_log, constants):
    """U_j = 2b for a pure pair on equal 2×2 counts, in intervals, against 2 √(L Ĉ ι/n).

    Ĉ = N = 4. The first comparison ties the interval to the reference's own value.
    """
    game = ref.matrix_game(np.zeros((2, 2)))
    model, pure = noiseless_model(game, samples / 4), ref.pure_strategy(game.sizes, [0, 0])
    iota = 32 * iv.log(inside_log * samples / iv.mpf(str(DELTA)))
    leading, constant = iv.sqrt(4 * iv.log(4) * iota / samples), iv.sqrt(iota) / samples
    bonus = formula(ref.log_cover(ref.DETERMINISTIC, game.sizes, samples, zero_sum=True), DELTA)
    uncertainty, bound = 2 * (leading + constant), 2 * (leading + constants * constant)
    computed = ref.expected_uncertainty(game, pure, model, bonus, 0)
    yield equal(computed, float(uncertainty.mid))
    # The corrected bound is met with equality, which intervals cannot decide.
    yield (
        at_most(computed, float(bound.mid)) if constants else certainly_at_most(uncertainty, bound)
    )


@refutation("cd-lemma-12", correction=wrong("the correction, a lower-order term", constants=1))
def test_zero_sum_near_tie(samples, constants=0):
    """Each side of the lemma is twice the one shown, as the players are alike."""
    yield from one_players_uncertainty(samples, ref.zero_sum_bonus, 2 * 4, constants)


@refutation("cd-lemma-26", correction=wrong("the correction, a lower-order term", constants=1))
def test_general_sum_near_tie(samples, constants=0):
    """One player's uncertainty."""
    yield from one_players_uncertainty(samples, ref.general_sum_bonus, 16 * 4 * 2, constants)


def misestimated(true_rewards, estimates, count, deviations):
    """One player has three actions, and Π the first two. The event's truth is computed."""
    game, seen = (
        ref.one_shot_game(np.stack([first, np.zeros(3)], axis=-1)[:, None])
        for first in (true_rewards, estimates)
    )
    members = [ref.pure_strategy(game.sizes, [action, 0]) for action in (0, 1)]
    model, bonus = noiseless_model(seen, count), ref.general_sum_bonus(math.log(2), DELTA)
    event = all(
        general_sum_excess(game, model, bonus, one, bonus, deviations) <= 1 for one in members
    )
    return game, members[0], model, bonus, event


ENLARGED_EVENT = wrong("the correction, the event G+", deviations=True)


@refutation("cd-lemma-21", correction=ENLARGED_EVENT)
def test_underestimated_deviation(deviations=False, **witness):
    """If the event holds, Gap ≤ surrogate."""
    game, strategy, model, bonus, event = misestimated(**witness, deviations=deviations)
    yield at_most(event * ref.gap(game, strategy), ref.surrogate(model, strategy, bonus))


@refutation("cd-lemma-23", correction=ENLARGED_EVENT)
def test_overestimated_deviation(deviations=False, **witness):
    """If the event holds, surrogate ≤ Gap + Σ U_j + m U_0."""
    game, strategy, model, bonus, event = misestimated(**witness, deviations=deviations)
    bound = ref.gap(game, strategy) + sbsm_excess(game, strategy, model, bonus)
    yield at_most(event * ref.surrogate(model, strategy, bonus), bound)


@refutation("cd-prop-5", correction=wrong("the correction, π for π*", from_equilibrium=False))
def test_deviations_from_the_wrong_strategy(row_rewards, counts, from_equilibrium=True):
    """Rewards and counts are fixed, so the bound fails with probability 1."""
    game = ref.one_shot_game(np.stack([row_rewards, row_rewards.T], axis=-1))
    star, *members = (ref.pure_strategy(game.sizes, [action, action]) for action in range(3))
    model, strategies = noiseless_model(game, counts.ravel()), ref.Finite(members)
    bonus = ref.general_sum_bonus(strategies.log_size(game.sizes, 0), DELTA)
    centre = star if from_equilibrium else None
    bounds = [ref.gap(game, one) + sbsm_excess(game, one, model, bonus, centre) for one in members]
    yield equal(ref.gap(game, star), 0)
    yield at_most(ref.gap(game, ref.sbsm(model, bonus, strategies).strategy), min(bounds))


@refutation("cd-cover-finite")
def test_diagonal_class(members):
    """N against S H |Π|, and against the corrected S H |Π|^m. All are whole numbers."""
    sizes = ref.Sizes(1, 1, (2, 2))
    strategies = ref.Finite([ref.pure_strategy(sizes, pair) for pair in members])
    cover = round(math.exp(strategies.log_size(sizes, 0)))
    yield as_printed(certainly_at_most(cover, len(members)))
    yield certainly_at_most(cover, len(members) ** sizes.players)


@refutation("cd-pgd-iterations", correction=wrong("the correction, G² for G", power=2))
def test_too_few_gradient_steps(samples, eps_opt, power=1):
    """The textbook method on μ = (t, 1 − t), where the value is t − k ‖μ‖ and the best t is 1."""
    model = noiseless_model(ref.matrix_game([[1], [0]]), samples / 2)
    log_cover = ref.log_cover(ref.FULL, model.sizes, samples, zero_sum=True)
    root = math.sqrt(log_cover * ref.zero_sum_iota(model, DELTA))
    k, steps = root * math.sqrt(2 / samples), math.ceil((1 + root) ** power / eps_opt**2)
    step_size, t, total = math.sqrt(0.5) / ((1 + root) * math.sqrt(steps)), 0.5, 0
    for _ in range(steps):
        total += t
        t = min(1, t + step_size * (1 - k * (2 * t - 1) / math.hypot(t, 1 - t)) / 2)
    t = total / steps
    yield at_most((1 - k) - (t - k * math.hypot(t, 1 - t)), eps_opt)


@refutation("pmvi-sketch-ne")
def test_reversed_equilibrium_step(payoffs, row):
    """V* against the value of one row, with the payoffs rescaled to [0, 1]."""
    game = ref.matrix_game((payoffs + 1) / 2)
    star = ref.zero_sum_equilibrium(game)
    deviation = ref.deviate(star, 0, ref.pure_strategy(game.sizes, [row, 0])[0])
    value = ref.values(game, star)[0, 0, 0]
    deviation_value = ref.values(game, deviation)[0, 0, 0]
    yield as_printed(at_most(value, deviation_value))
    yield at_most(deviation_value, value)
