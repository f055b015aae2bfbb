"""Two substantive errata: a dropped lower-order term, and an event that omits the deviations.

Each printed statement fails on its witness in witnesses/, under both readings of the bonus. Its
correction holds on the same witness, and has a check of its own elsewhere.
"""

import math

import numpy as np
from mpmath import iv

import reference_impl as ref
from nashcheck.checking import as_printed, at_most, certainly_at_most, equal, refutation
from nashcheck.checking.cases import DELTA
from nashcheck.ideal import noiseless_model
from nashcheck.papers.cui_du.bounds import sbsm_excess
from nashcheck.papers.cui_du.readings import both_readings


def near_tie(samples, formula, inside_log):
    """U_j ≤ 2 √(L Ĉ ι/n) for a pure pair on equal 2×2 counts, where Ĉ = N = 4 and U_j = 2b."""
    game = ref.matrix_game(np.zeros((2, 2)))
    model = noiseless_model(game, samples / 4)
    pure = ref.pure_strategy(game.sizes, [0, 0])
    bonuses = both_readings(formula(math.log(4), DELTA))
    computed = [ref.expected_uncertainty(game, pure, model, bonus, 0) for bonus in bonuses]

    iota = 32 * iv.log(inside_log * samples / iv.mpf(str(DELTA)))
    leading = iv.sqrt(iv.log(4) * 4 * iota / samples)
    last_term = iv.sqrt(iota) / samples
    intervals = [2 * (leading + last_term), 2 * iv.sqrt(leading**2 + last_term)]
    yield equal(computed, [float(interval.mid) for interval in intervals])

    yield as_printed(certainly_at_most(min(intervals), 2 * leading))
    yield at_most(computed[0], float((2 * leading + 2 * last_term).mid))


@refutation("cd-lemma-12")
def test_zero_sum_near_tie(samples):
    """Each side of the lemma is twice the one shown, as the players are alike."""
    yield from near_tie(samples, ref.zero_sum_bonus, inside_log=2 * 4)


@refutation("cd-lemma-26")
def test_general_sum_near_tie(samples):
    """One player's uncertainty, in interval arithmetic."""
    yield from near_tie(samples, ref.general_sum_bonus, inside_log=16 * 4 * 2)


BONUS = ref.general_sum_bonus(math.log(2), DELTA)


def misestimated(true_rewards, estimates, count):
    """One player has three actions, and Π the first two. Those are estimated with no error, so
    Lemma 19's event holds whatever the bonus.

    Also gives the least multiple of the bonus that covers the third action too, as G+ does.
    """
    game, seen = (
        ref.one_shot_game(np.stack([rewards, np.zeros(3)], axis=-1)[:, None])
        for rewards in (true_rewards, estimates)
    )
    model = noiseless_model(seen, count)
    errors = abs(true_rewards - estimates)
    assert not errors[:2].any()
    member = ref.pure_strategy(game.sizes, [0, 0])
    width = ref.expected_uncertainty(game, member, model, BONUS) / 2
    return game, member, model, ref.scaled(BONUS, float(errors[2] / width))


@refutation("cd-lemma-21")
def test_underestimated_deviation(**witness):
    """Gap ≤ surrogate fails on Lemma 19's event, and holds with a bonus for which G+ does."""
    game, member, model, covering = misestimated(**witness)
    gap = ref.gap(game, member)
    surrogate = max(ref.surrogate(model, member, bonus) for bonus in both_readings(BONUS))
    yield as_printed(at_most(gap, surrogate))
    yield at_most(gap, ref.surrogate(model, member, covering))


@refutation("cd-lemma-23")
def test_overestimated_deviation(**witness):
    """surrogate − (Σ U_j + m U_0) ≤ Gap fails on Lemma 19's event, and holds on G+."""
    game, member, model, covering = misestimated(**witness)

    def unexplained(bonus):
        return ref.surrogate(model, member, bonus) - sbsm_excess(game, member, model, bonus)

    gap = ref.gap(game, member)
    yield as_printed(at_most(min(map(unexplained, both_readings(BONUS))), gap))
    yield at_most(unexplained(covering), gap)
