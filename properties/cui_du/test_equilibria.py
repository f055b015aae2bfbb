"""What Gap measures, and where equilibria exist."""

from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import at_most, control, equal, generated
from nashcheck.checking.cases import cases
from nashcheck.checking.events import true_q
from nashcheck.checking.scenarios import noiseless_model
from nashcheck.generators import games, sizes, turn_based

NO_DATA = st.just(0)
tiny_sizes = sizes(horizon=2, states=2)


def has_choices(game, strategy=None):
    """Whether the strategy, which is uniform play by default, is not already an equilibrium."""
    return ref.gap(game, strategy or ref.uniform_strategy(game.sizes)) > 1e-6


def pure_deviation_values(game, strategy, player):
    """Every player's value under each of one player's pure strategies: [K, m]."""
    size = game.sizes
    [pure] = ref.DETERMINISTIC.members(replace(size, actions=(size.actions[player],)))
    return ref.values(game, ref.deviate(strategy, player, pure))[:, 0, game.initial_state]


@generated(
    "cd-ne-gap",
    case=cases(games(tiny_sizes), NO_DATA, members=1),
    controls=[mistakes.truth.gap_is_largest_gain],
)
def test_gap_sums_the_best_gains(case):
    """Gap is the sum of the players' best gains from deviating, and no best gain is negative.

    The gains are found by listing every pure deviation.
    """
    game = case.game
    strategy = case.strategy
    own = ref.values(game, strategy)[0, game.initial_state]
    best = np.array([pure_deviation_values(game, strategy, j)[:, j].max() for j in range(len(own))])
    yield at_most(own, best, live=np.array(game.sizes.actions) > 1, is_bound=False)
    yield equal(ref.gap(game, strategy), (best - own).sum(), live=has_choices(game, strategy))


def two_by_two_equilibrium(first, second):
    """An equilibrium's two mixes, from the two players' 2×2 payoffs. It is pure if one is."""
    stable = np.argwhere((first >= first.max(0)) & (second >= second.max(1, keepdims=True)))
    if len(stable):
        return np.eye(2)[stable[0]]
    losses = abs(second[:, 0] - second[:, 1])[::-1], abs(first[0] - first[1])[::-1]
    return np.array([loss / loss.sum() for loss in losses])


def stage_equilibria(game, values_of):
    """A strategy of a 2×2 game by backward induction, where `values_of` gives the next values."""
    strategy = ref.uniform_strategy(game.sizes)
    for h in reversed(range(game.sizes.horizon)):
        values = values_of(game, strategy)
        q = np.stack([true_q(game, h, values[..., j], j).reshape(-1, 2, 2) for j in (0, 1)], axis=1)
        for s, pair in enumerate(q):
            strategy[0][h, s], strategy[1][h, s] = two_by_two_equilibrium(*pair)
    return strategy


@generated(
    "cd-ne-gap",
    game=games(st.builds(ref.Sizes, st.integers(1, 3), st.integers(1, 3), st.just((2, 2)))),
    zero_sum=games(zero_sum=True),
)
def test_equilibria_exist(game, zero_sum):
    """Backward induction finds a strategy with Gap 0, in zero-sum games and in 2×2 ones."""
    yield equal(ref.gap(game, stage_equilibria(game, ref.values)), 0, live=has_choices(game))
    star = ref.zero_sum_equilibrium(zero_sum)
    yield equal(ref.gap(zero_sum, star), 0, live=has_choices(zero_sum), tolerance=1e-7)
    myopic = stage_equilibria(game, lambda *at: 0 * ref.values(*at))
    yield control("stage equilibria that ignore the future", equal(ref.gap(game, myopic), 0))


@generated(
    "cd-zero-sum-gap",
    case=cases(games(sizes(2, horizon=2, states=2), zero_sum=True), NO_DATA, members=1),
    controls=[mistakes.truth.gap_is_largest_gain],
)
def test_zero_sum_gap(case):
    """In a zero-sum game, Gap is what ν concedes to its best reply less what μ secures.

    Both are found by listing every pure reply.
    """
    most, least = (pure_deviation_values(case.game, case.strategy, j)[:, 0] for j in (0, 1))
    non_vacuous = has_choices(case.game, case.strategy)
    yield equal(ref.gap(case.game, case.strategy), most.max() - least.min(), non_vacuous)


def gap_of_pure_minimax(game):
    """The Gap of the strategy that SBMM finds over pure actions, with exact data and no bonus."""
    return ref.gap(game, ref.sbmm(noiseless_model(game), ref.no_bonus, ref.DETERMINISTIC).strategy)


@generated(
    "cd-turn-based-ne",
    game=games(zero_sum=True).flatmap(turn_based),
    simultaneous=games(zero_sum=True),
)
def test_turn_based_games_have_pure_equilibria(game, simultaneous):
    """In a turn-based zero-sum game, minimax over pure actions gives a strategy with Gap 0."""
    yield equal(gap_of_pure_minimax(game), 0, live=has_choices(game))
    yield control("the same for simultaneous moves", equal(gap_of_pure_minimax(simultaneous), 0))
