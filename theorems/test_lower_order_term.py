"""Theorems 2 and 6 lack a factor H in their lower-order term. It takes a very large game to show.

There is one state, and the second player's two actions pay alike. The first player has a good
action and A rare ones, which all pay 1, and a safe one that pays less. At each step her class
offers the safe action, or the equilibrium μ, which spreads a share 1/x over the rare actions.
The data have just the mass that makes C = A + 4 + 1/x, and n = x A C. So each rare action meets
the second column once on average, a share u ≈ 1/(e x) of μ is unseen there, and μ's pessimistic
value is at most (1 − u)(1 + V̲). Once u (1 + V̲) exceeds the safe action's loss, SBMM plays safe.
"""

import numpy as np
from mpmath import iv

import reference_impl as ref
from nashcheck.checking import as_printed, at_most, certainly_at_most, control, exact, refutation
from nashcheck.checking.cases import DELTA
from nashcheck.ideal import noiseless_model


def least_gap(horizon, safe_reward, unseen, bonus):
    """A lower bound on SBMM's Gap, for u ≥ `unseen` and every bonus at most `bonus`.

    Playing safe shows that V̲ ≥ t (safe − bonus) with t steps to follow. So SBMM plays safe at
    every step with t beyond the threshold, and loses 1 − safe at each.
    """
    threshold = ((1 - safe_reward + bonus) / unseen - 1) / (safe_reward - bonus)
    return (1 - safe_reward) * (horizon - threshold - 1)


def quantities(horizon, rare_actions, x, safe_reward):
    """A Gap that SBMM exceeds with probability 0.999. Then, at the equilibrium, the theorems'
    leading term, S (A + B) C/n, and ι."""
    actions, x, safe_reward = (iv.mpf(str(one)) for one in (rare_actions, x, safe_reward))
    coefficient = actions + 4 + 1 / x
    samples = x * actions * coefficient
    log_cover = iv.log(2 * horizon)
    iota = 32 * iv.log(2 * (actions + 2) * 2 * horizon * samples / iv.mpf(str(DELTA)))

    # Two events fail with probability 1/2000 each. The first is Hoeffding's, for the negatively
    # associated indicators of the unseen cells. The second is Chernoff's: all other cells have
    # half their mean count.
    share = iv.exp(-1) * (1 - 1 / samples) - iv.sqrt(iv.log(2000 * horizon) / (2 * actions))
    assert horizon * (actions + 4) * iv.exp(-(x - 1) * actions / 8) < 1 / 2000
    spread = 2 * coefficient / samples + 1 / (x**2 * actions)
    last_term = iv.sqrt(iota) / samples
    bonus = horizon * iv.sqrt(spread * log_cover * iota + last_term) + last_term  # either reading

    gap = least_gap(horizon, safe_reward, share / x, bonus)
    leading = 4 * horizon**2 * iv.sqrt(log_cover * coefficient * iota**2 / samples)
    return gap, leading, (actions + 4) * coefficient / samples, iota


@refutation("cd-theorem-2")
def test_unseen_mass_over_a_hundred_steps(horizon, **witness):
    """The printed factor of the lower-order term is H."""
    gap, leading, unseen, iota = quantities(horizon, **witness)
    yield as_printed(certainly_at_most(gap, leading + horizon * unseen))
    yield certainly_at_most(gap, leading + horizon**2 * iota * unseen)


@refutation("cd-theorem-6")
def test_unseen_mass_over_a_million_steps(horizon, **witness):
    """The printed factor of the lower-order term is 2 H ι."""
    gap, leading, unseen, iota = quantities(horizon, **witness)
    yield as_printed(certainly_at_most(gap, leading + 2 * horizon * iota * unseen))
    yield certainly_at_most(gap, leading + horizon**2 * iota * unseen)


@exact(["cd-theorem-2", "cd-theorem-6"])
def test_the_mechanism_in_a_small_game():
    """The witnesses' lower bound against SBMM itself, with four of ten rare actions unseen."""
    for horizon, x, safe_reward in ((100, 4, 0.3), (60, 2, 0.5), (200, 10, 0.5)):
        rewards = np.ones((horizon, 1, 12, 2))
        rewards[:, :, -1] = safe_reward
        game = ref.zero_sum_game(rewards, np.ones((*rewards.shape, 1)))
        counts = np.ones((12, 2))
        counts[1:5, 1] = 0
        safe = ref.pure_strategy(game.sizes, [11, 0])
        mix = np.broadcast_to([1 - 1 / x, *[0.1 / x] * 10, 0], safe[0].shape)
        strategies = ref.Finite([[mix, safe[1]], safe])
        output = ref.sbmm(noiseless_model(game, counts.ravel()), ref.no_bonus, strategies).strategy
        gap = ref.gap(game, output)
        least, overstated = (least_gap(horizon, safe_reward, u / x, 0) for u in (0.4, 0.8))
        yield at_most(least, gap, is_bound=False)
        yield control("twice the unseen mass", at_most(overstated, gap))
