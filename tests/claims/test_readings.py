"""Why Theorems 1 and 3 are read with a covering of at least two points."""

import numpy as np
import pytest
from scipy.stats import binom

import reference_impl as ref
from reference_impl.classes import cover_resolution

DELTA = 0.1
TOSSES = 100
GOOD, BAD = 0.51, 0.49


@pytest.mark.parametrize("zero_sum", [True, False])
def test_a_covering_of_one_point_would_break_the_theorems(zero_sum):
    """With L = 0 each theorem promises the best member, but the data decide by a coin's luck."""
    game = ref.matrix_game([[GOOD], [BAD]])
    shift = cover_resolution(game.sizes, 2 * TOSSES, zero_sum=zero_sum) / 4
    members = [[np.array([[[1 - p, p]]]), np.ones((1, 1, 1))] for p in (0, shift)]

    wins = np.moveaxis(np.indices((TOSSES + 1, TOSSES + 1)), 0, -1).reshape(-1, 2)
    rewards = np.stack([wins, TOSSES - wins], axis=-1)[:, None, None]
    model = ref.estimate(ref.Dataset(game.sizes, rewards, np.full((len(wins), 1, 1, 2, 1), TOSSES)))
    if zero_sum:
        output = ref.sbmm(model, ref.zero_sum_bonus(0, DELTA), ref.Finite(members)).strategy
    else:
        output = ref.sbsm(model, ref.general_sum_bonus(0, DELTA), ref.Finite(members)).strategy
    is_worse = ref.gap(game, output) > shift * (GOOD - BAD) / 2

    # The bonus is the same for both members, so the worse one wins if its action paid more often.
    chances = binom.pmf(wins, TOSSES, [GOOD, BAD]).prod(-1)
    misled = chances[is_worse & (wins[:, 1] > wins[:, 0])].sum()
    heads = np.arange(TOSSES + 1)
    assert misled == pytest.approx(binom.pmf(heads, TOSSES, GOOD) @ binom.sf(heads, TOSSES, BAD))
    assert misled > 0.36
