"""Corollaries 3 and 4 drop Theorem 3's factor m, and SBSM's true Gap has it.

There is one step and one state, and m players have two actions each. The first player gets 1/2,
and each other player j gets 1/2 + e a_1 a_j. Π holds all zeros, which is an equilibrium, and
(1, 0, …, 0), whose Gap is (m − 1) e. Cells with a_1 = 1 are sampled 10,000 times as often.

Let u = √(L Ĉ ι/n), the bonus on a thin cell. For any m the equilibrium's surrogate is at least
2 (m − 1) u + u, and the other member's about (m − 1) (e + u/50) + u. With e = 1.8 u, SBSM returns
the other member. That margin is 9%, so counts that are drawn at random give the same choice.
"""

import numpy as np

import reference_impl as ref
from nashcheck.checking import as_printed, at_most, big_o
from nashcheck.checking.cases import DELTA
from nashcheck.ideal import noiseless_model
from nashcheck.papers.cui_du.readings import both_readings


def lured(players):
    """SBSM's Gap, under the kinder reading of the bonus, and the corollaries' rate u."""
    actions = np.moveaxis(np.indices((2,) * players), 0, -1)
    first, others = actions[..., :1], actions[..., 1:]
    counts = (others.sum(-1) <= 1) * np.where(first[..., 0], 1e12, 1e8)
    gains = np.concatenate([np.zeros_like(first), first * others], axis=-1)

    flat = ref.one_shot_game(np.full(actions.shape, 0.5))
    iota = ref.general_sum_iota(noiseless_model(flat, counts.ravel()), DELTA)
    game = ref.one_shot_game(0.5 + 1.8 * np.sqrt(np.log(2) * iota / 1e8) * gains)
    model = noiseless_model(game, counts.ravel())

    star, lure = (ref.pure_strategy(game.sizes, [a] + [0] * (players - 1)) for a in (0, 1))
    assert ref.gap(game, star) == 0
    strategies = ref.Finite([star, lure])
    log_cover = strategies.log_size(game.sizes, 0)
    bonuses = both_readings(ref.general_sum_bonus(log_cover, DELTA))
    gap = min(ref.gap(game, ref.sbsm(model, bonus, strategies).strategy) for bonus in bonuses)
    coefficient = ref.empirical_coefficient(game, star, model)
    return gap, np.sqrt(log_cover * coefficient * iota / counts.sum())


@big_o(["cd-corollary-3", "cd-corollary-4"], m=[4, 6, 8, 10, 12])
def test_true_gap_has_a_factor_m(run, m):
    """The second part of each corollary. The rate is granted all of ι, which also grows with m."""
    gap, rate = lured(m)
    yield as_printed(at_most(gap, rate))
    yield at_most(gap, m * rate)


@big_o("cd-no-curse", m=[4, 6, 8, 10, 12])
def test_samples_are_not_linear_in_m(run, m):
    """A Gap of order √m u would need samples in proportion to m. Here they need m²."""
    gap, rate = lured(m)
    yield as_printed(at_most(gap, np.sqrt(m) * rate))
    yield at_most(gap, m * rate)
