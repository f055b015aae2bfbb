"""Slips that the same text sets right elsewhere. Each is false as it stands, on its witness."""

import itertools
import math
from functools import partial

import numpy as np

import reference_impl as ref
from nashcheck.checking import as_printed, at_most, big_o, certainly_at_most, equal, refutation
from nashcheck.checking.cases import DELTA
from nashcheck.checking.predicates import exploited_values
from nashcheck.ideal import noiseless_model
from nashcheck.papers.cui_du.readings import both_readings
from reference_impl.strategies import at_step

# Rewards and counts are fixed in every witness, so a bound that fails does so with probability 1.
# Where the bonus has two readings, `kindest` keeps the one that comes nearest to the claim.


def kindest(sides):
    return at_most(*min(sides, key=lambda pair: pair[0] - pair[1]))


def deterministic_bonus(model):
    return ref.zero_sum_bonus(ref.DETERMINISTIC.log_size(model.sizes, 0), DELTA)


@refutation("cd-prop-3")
def test_uncertainty_of_the_wrong_pair(payoffs, counts):
    """With H = 1, the printed uncertainty is twice that of π itself."""
    game = ref.matrix_game(payoffs)
    model = noiseless_model(game, counts.ravel())
    members = [ref.pure_strategy(game.sizes, pair) for pair in itertools.product((0, 1), (0, 1))]

    def sides(bonus, deviators):
        output = ref.sbmm(model, bonus, ref.DETERMINISTIC).strategy
        bounds = [
            ref.gap(game, one)
            + sum(ref.expected_uncertainty(game, one, model, bonus, j) for j in deviators)
            for one in members
        ]
        return ref.gap(game, output), min(bounds)

    bonus = deterministic_bonus(model)
    yield as_printed(kindest(sides(one, [None, None]) for one in both_readings(bonus)))
    yield at_most(*sides(bonus, [0, 1]))


@refutation("cd-prop-5")
def test_deviations_from_the_wrong_strategy(row_rewards, counts):
    """The first action is dominant, so π* is the only equilibrium."""
    game = ref.one_shot_game(np.stack([row_rewards, row_rewards.T], axis=-1))
    star, *members = (ref.pure_strategy(game.sizes, [action, action]) for action in range(3))
    model = noiseless_model(game, counts.ravel())
    strategies = ref.Finite(members)

    def sides(bonus, deviating_from):
        uncertainty = partial(ref.expected_uncertainty, game, model=model, bonus=bonus)
        bounds = [
            ref.gap(game, one)
            + sum(uncertainty(deviating_from(one), deviator=j) for j in (0, 1))
            + 2 * uncertainty(one)
            for one in members
        ]
        return ref.gap(game, ref.sbsm(model, bonus, strategies).strategy), min(bounds)

    bonus = ref.general_sum_bonus(strategies.log_size(game.sizes, 0), DELTA)
    yield equal(ref.gap(game, star), 0)
    yield as_printed(kindest(sides(one, lambda member: star) for one in both_readings(bonus)))
    yield at_most(*sides(bonus, lambda member: member))


@refutation("cd-lemma-9")
def test_exchanged_values(payoffs, count):
    """The rival plays the worse of two columns. There is no error, so G holds."""
    game = ref.matrix_game(payoffs)
    model = noiseless_model(game, count)
    rival = ref.pure_strategy(game.sizes, [0, 1])
    bonuses = both_readings(deterministic_bonus(model))
    outputs = [ref.sbmm(model, bonus, ref.DETERMINISTIC).strategy for bonus in bonuses]
    conceded = [exploited_values(game, output)[1].item() for output in outputs]
    rival_concedes = exploited_values(game, rival)[1].item()
    uncertainties = [ref.expected_uncertainty(game, rival, model, bonus, 0) for bonus in bonuses]
    yield as_printed(at_most(rival_concedes - max(conceded), max(uncertainties)))
    yield at_most(conceded[0] - rival_concedes, uncertainties[0])


def roughly_solved(samples, steps, eps_opt):
    """SBMM's Gap after a few gradient steps on actions that pay 1 and 0, and Theorem 1's term.

    No pessimistic value exceeds 1, so one of at least 1 − ε_opt satisfies eq. 8.
    """
    game = ref.matrix_game([[1], [0]])
    model = noiseless_model(game, samples / 2)
    log_cover = ref.log_cover(ref.FULL, game.sizes, samples, zero_sum=True)
    bonus = ref.zero_sum_bonus(log_cover, DELTA)
    output = ref.sbmm(model, bonus, solver=partial(ref.projected_gradient, steps=steps)).strategy
    backup = ref.Backup(model, 0, 0, ref.Side.LOWER, np.zeros(1), np.zeros(1))
    value = ref.stage_value(backup, bonus)(ref.Play(at_step(output, 0)))
    other_reading = np.sqrt(np.sqrt(ref.zero_sum_iota(model, DELTA)) / samples)  # adds at most this
    assert value - other_reading >= 1 - eps_opt
    coefficient = ref.empirical_coefficient(game, ref.zero_sum_equilibrium(game), model)
    return ref.gap(game, output), ref.sbmm_bound(model, coefficient, log_cover, DELTA)


@refutation("cd-theorem-5")
def test_optimisation_error_left_out(samples, steps, eps_opt):
    """At the equilibrium, whose own Gap is 0."""
    gap, term = roughly_solved(samples, steps, eps_opt)
    yield as_printed(at_most(gap, term))
    yield at_most(gap, term + 2 * eps_opt)


@big_o("cd-corollary-5", n=[10**10, 10**11, 10**12, 10**13])
def test_optimisation_error_does_not_fall_with_n(run, n):
    """With ε_opt = 0.1. The counts are equal, so C = Ĉ."""
    gap, rate = roughly_solved(n, steps=100, eps_opt=0.1)
    yield as_printed(at_most(gap, rate))
    yield at_most(gap, rate + 2 * 0.1)


@refutation("cd-cover-finite")
def test_diagonal_class(members):
    """N against S H |Π|, and against the corrected S H |Π|^m. All are whole numbers."""
    sizes = ref.Sizes(1, 1, (2, 2))
    strategies = ref.Finite([ref.pure_strategy(sizes, pair) for pair in members])
    cover = round(math.exp(strategies.log_size(sizes, 0)))
    yield as_printed(certainly_at_most(cover, len(members)))
    yield certainly_at_most(cover, len(members) ** sizes.players)


@refutation("cd-pgd-iterations")
def test_too_few_gradient_steps(samples, eps_opt):
    """The textbook method on μ = (t, 1 − t), where the value is t − b and the best t is 1."""
    model = noiseless_model(ref.matrix_game([[1], [0]]), samples / 2)
    log_cover = ref.log_cover(ref.FULL, model.sizes, samples, zero_sum=True)
    iota = float(ref.zero_sum_iota(model, DELTA))
    lipschitz = 1 + math.sqrt(log_cover * iota)
    weight = log_cover * iota * 2 / samples

    def error_after(steps, under_the_root=0):
        def bonus(t):  # less a constant, if √ι/n stands outside the root
            return math.sqrt(weight * (t**2 + (1 - t) ** 2) + under_the_root)

        step_size = math.sqrt(0.5) / (lipschitz * math.sqrt(steps))
        t, total = 0.5, 0
        for _ in range(steps):
            total += t
            t = min(1, t + step_size * (1 - weight * (2 * t - 1) / bonus(t)) / 2)
        mean = total / steps
        return (1 - bonus(1)) - (mean - bonus(mean))

    printed = math.ceil(lipschitz / eps_opt**2)
    errors = error_after(printed), error_after(printed, math.sqrt(iota) / samples)
    yield as_printed(at_most(min(errors), eps_opt))
    yield at_most(error_after(math.ceil(lipschitz**2 / eps_opt**2)), eps_opt)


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
