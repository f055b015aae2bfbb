"""For one strategy that is chosen without the data, the error is within Hoeffding's radius."""

import itertools

import numpy as np
from hypothesis import strategies as st
from scipy.stats import binom

import reference_impl as ref
from nashcheck.checking import at_most, control, exact, monte_carlo, rarely_above
from nashcheck.checking.cases import DELTA, cases
from nashcheck.checking.events import cell_errors
from nashcheck.generators import games, sample_sizes, sizes
from nashcheck.papers.cui_du.events import Averages
from nashcheck.papers.cui_du.instances import coin_game, redrawn, with_counts
from nashcheck.proving import between, have, implies, proof, sqrt, statement, step, variant
from nashcheck.proving.known import (
    exp,
    exp_increases,
    exp_of_log,
    exp_of_sum,
    log,
    log_increases,
    log_of_two,
    union_of_two,
)
from nashcheck.proving.lemmas import u, v
from reference_impl.backups import inverse_counts
from reference_impl.bonuses import unseen_value
from reference_impl.guarantees import width_of
from reference_impl.strategies import at_step

from ..notation.algorithms import (
    lower,
    lower_range,
    sbmm_lower,
    sbmm_lower_range,
    sbmm_upper,
    sbmm_upper_range,
    upper,
    upper_range,
)
from ..notation.concentration import hoeffding, within_radius
from ..notation.estimates import W, constants, delta, err, setting
from ..notation.games import H, h, pi, t, zero_sum
from ..notation.mixes import j, x
from ..notation.samples import D, fails, independent
from ..notation.worlds import WORLDS

# Lemmas 5 and 18, and their proofs

sbmm_ahead = [sbmm_lower(h + 1, t), sbmm_upper(h + 1, t)]


def both_within(player, values, events):
    """The event that the mixes x have |err| ≤ H √(2 W log(events/δ)) for both next values."""
    radius = H * sqrt(2 * W(x) * log(events / delta))
    first, second = (abs(err(x, player, one)) <= radius for one in values)
    return first & second


# With probability 1 − δ, fixed mixes x have a small error for both of SBMM's next values.
lemma_5 = statement(
    "cd-lemma-5", fails(both_within(1, sbmm_ahead, 2)) <= delta, [*setting, zero_sum, independent]
)

sbsm_ahead = [lower(pi, j, h + 1, t), upper(pi, j, h + 1, t)]

# With probability 1 − δ, fixed mixes x have a small error for both of Algorithm 2's next values.
lemma_18 = statement(
    "cd-lemma-18", fails(both_within(j, sbsm_ahead, 4)) <= delta, [*setting, independent]
)


def one_mix(player, values, events, *by):
    """Reasons for `both_within` failing with at most δ: Hoeffding's inequality for each value."""
    odds = events / delta
    exponent = 4 * log(odds)
    large = have(odds >= 2, constants)
    logarithm = have(log(odds) >= 0, large, log_increases(u=1, v=odds), log_of_two)
    grows = have(
        odds * odds <= exp(exponent),
        [exp_of_sum(u=log(odds), v=log(odds)), exp_of_log(u=odds), large],
        [exp_increases(u=2 * log(odds), v=exponent), logarithm],
    )
    rare = have(implies((u >= v * v) & (v * delta >= 2) & between(0, delta, 1), 4 / u <= delta))
    says = "The error is a sum over the samples, to which Hoeffding's inequality applies."
    inequalities = [within_radius(x, player, one, exponent) for one in values]
    return [
        [step(says, hoeffding(player, one, by)(tau=exponent)) for one in values],
        union_of_two(D, *inequalities),
        have(
            4 / exp(exponent) <= delta,
            rare(u=exp(exponent), v=odds),
            grows,
            constants,
            have(odds * delta >= 2, constants),
        ),
    ]


@proof(
    lemma_5,
    WORLDS,
    controls=[variant("a chance of δ/2", fails(both_within(1, sbmm_ahead, 2)) <= delta / 2)],
)
def test_one_pair_of_mixes():
    """With probability 1 − δ, a fixed pair of mixes has an error of at most H √(2 W log(2/δ)).

    The proof is Hoeffding's inequality for each of SBMM's two next values, and a union bound.
    """
    return one_mix(1, sbmm_ahead, 2, sbmm_lower_range(s=t), sbmm_upper_range(s=t))


@proof(
    lemma_18,
    WORLDS,
    controls=[variant("that it never fails", fails(both_within(j, sbsm_ahead, 4)) == 0)],
)
def test_one_joint_mix():
    """With probability 1 − δ, m players' fixed mixes have an error of at most H √(2 W log(4/δ)).

    The proof is Hoeffding's inequality for each of a player's two next values, and a union bound.
    """
    return one_mix(j, sbsm_ahead, 4, lower_range(s=t), upper_range(s=t))


# Their checks


def exact_tail(weights, counts, mean, radius):
    """P(|Σ w (r̂ − r)| > radius) for independent Bernoulli cells, summed over every outcome."""
    errors, chances = np.zeros(()), np.ones(())
    for weight, count in zip(weights, counts, strict=True):
        wins = np.arange(count + 1)
        errors = np.add.outer(errors, weight * (wins / count - mean))
        chances = np.multiply.outer(chances, binom.pmf(wins, count, mean))
    return chances[abs(errors) > radius].sum()


@exact(["cd-lemma-5", "cd-lemma-18"])
def test_exact_tails_for_one_strategy():
    """On coin flips, the exact chance that a mix's error exceeds √(2 W log(2/δ)) is at most δ.

    That is Lemma 5's radius at H = 1, and Lemma 18's is larger. A case counts if an error that
    large is possible.
    """
    cells = [
        ((1,), (400,)),
        ((0.5, 0.5), (60, 60)),
        ((0.9, 0.1), (200, 1)),
        ((0.2, 0.3, 0.5), (9, 30, 40)),
    ]
    for (weights, counts), mean, risk in itertools.product(cells, [0.5, 0.05], [0.9, 0.1, 1e-3]):
        spread = sum(w**2 / n for w, n in zip(weights, counts, strict=True))
        radius = np.sqrt(2 * spread * np.log(2 / risk))
        yield at_most(
            exact_tail(weights, counts, mean, radius), risk, live=radius < 1 - mean, is_bound=False
        )
        yield control(
            "a quarter of the radius", at_most(exact_tail(weights, counts, mean, radius / 4), risk)
        )


def coin_case(rows, horizon, count):
    """A case of `coin_game`, where the first player has `rows` actions and the second has one."""
    game = coin_game((rows, 1), horizon)
    members = [ref.pure_strategy(game.sizes, [row, 0]) for row in range(rows)]
    return with_counts(game, np.full(game.sizes.cells, count), "finite", members)


COINS = [{"case": st.builds(coin_case, st.integers(2, 3), st.integers(1, 5), sample_sizes(3, 9))}]

ZERO_SUM = cases(games(sizes(2, horizon=5, states=2), zero_sum=True), sample_sizes(0, 9))

GENERAL_SUM = cases(games(sizes(horizon=5, states=2)), sample_sizes(0, 9))


def root_w(radius):
    """The bonus `radius` · H √W, where W is Σ π(a)²/n(a) over the played cells."""

    def margin(backup):
        quadratic = (backup.model.sizes.horizon * radius) ** 2 * inverse_counts(backup)
        return ref.Margin(ref.Cone(quadratic, 0 * quadratic), unseen_value(backup))

    return margin


def first_step_is_covered(run, case, tests):
    """Yield that the first step's |err| is rarely above H √(2 W log(tests/δ)), and a control.

    The error is the first player's, and the larger of those for Algorithm 2's V̲ and V̄.
    """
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
    """With probability 1 − δ, a fixed pair's first-step error is at most H √(2 W log(2/δ)).

    The games are zero-sum. The radius is twice Hoeffding's, so half of it holds too, and the
    control takes a quarter.
    """
    yield from first_step_is_covered(run, case, tests=2)


@monte_carlo("cd-lemma-18", case=GENERAL_SUM, hard_cases=COINS)
def test_error_of_one_strategy(run, case):
    """With probability 1 − δ, a fixed strategy's first-step error is at most H √(2 W log(4/δ)).

    The error is the first player's, in games of two to four players.
    """
    yield from first_step_is_covered(run, case, tests=4)
