"""Tight bounds on Markov games of several steps, on which the search was tuned.

Each docstring names a case with equality, or a family that tends to it.
"""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import reference_impl as ref
from nashcheck import generators
from tests.checking.known_bounds import bound, played

ALONE = st.builds(ref.Sizes, st.integers(4, 6), st.integers(3, 4), st.just((3,)))
ERROR = 0.1


def sizes(players, horizons, states=(1, 3)):
    """Sizes whose horizon and states lie between these ends."""
    up_to = generators.sizes(players, horizon=horizons[1], states=states[1])
    return up_to.filter(lambda size: size.horizon >= horizons[0] and size.states >= states[0])


@st.composite
def with_another_strategy(draw, of):
    game, strategy = draw(played(of))
    return game, strategy, draw(generators.strategies(game.sizes))


@st.composite
def with_another_game(draw, of):
    game, strategy = draw(played(of))
    return game, strategy, draw(generators.games(st.just(game.sizes)))


@st.composite
def with_errors(draw):
    game = draw(generators.games(ALONE))
    return game, draw(arrays(float, game.sizes.cells, elements=st.floats(-ERROR, ERROR)))


def coupling_bound(agreement, steps):
    """The expected steps after two runs part, if they agree at each with this probability."""
    return sum(1 - agreement**h for h in steps)


def optimal_q(game, errors):
    """Value iteration for one player, with these errors added at each step."""
    q, ahead = np.zeros(game.sizes.cells), np.zeros(game.sizes.states)
    for h in reversed(range(game.sizes.horizon)):
        q[h] = game.rewards[h, ..., 0] + game.transitions[h] @ ahead + errors[h]
        ahead = q[h].max(-1)
    return q


@bound(case=played(sizes(2, horizons=(3, 5)), zero_sum=True))
def next_value_variance(case):
    """The next value's variances sum to at most (H − 1)²/4: a coin flip between two fates."""
    game, strategy = case
    after = ref.values(game, strategy)[1:, :, 0]
    variances = [
        game.expected_next(h, value**2) - game.expected_next(h, value) ** 2
        for h, value in enumerate(after)
    ]
    total = (ref.occupancy(game, strategy)[:-1] * variances).sum()
    return total, (game.sizes.horizon - 1) ** 2 / 4


@bound(case=played(sizes(2, horizons=(4, 5), states=(2, 3))))
def return_variance(case):
    """The sum of the mean rewards has variance at most H²/4: a mixed action picks all or none."""
    game, strategy = case
    values = ref.values(game, strategy)[..., 0]
    after = np.vstack([values[1:], np.zeros(game.sizes.states)])
    surprise = game.rewards[..., :1] + after[:, None, None] - values[:, :, None, None]
    total = (ref.occupancy(game, strategy)[..., None] * game.transitions * surprise**2).sum()
    return total, game.sizes.horizon**2 / 4


@bound(case=played(sizes(2, horizons=(4, 5), states=(3, 4))))
def spread_of_visits(case):
    """Over the N cells of each later step, Σ √d ≤ (H − 1) √N: all is uniform."""
    game, strategy = case
    later = ref.occupancy(game, strategy)[1:]
    return np.sqrt(later).sum() ** 2, len(later) ** 2 * later[0].size


@bound(case=played(sizes(None, horizons=(3, 4), states=(2, 3))))
def largest_gap(case):
    """The Gap is at most mH: each player is paid only for an action that it never takes."""
    game, strategy = case
    return ref.gap(game, strategy), game.sizes.players * game.sizes.horizon


@bound(game=generators.games(sizes(2, horizons=(2, 3)).filter(lambda size: min(size.actions) > 1)))
def uniform_play(game):
    """Uniform play loses at most Σ 1 − A^(−h): one action pays, and the others end all pay."""
    steps = range(1, game.sizes.horizon + 1)
    regret = ref.gaps(game, ref.uniform_strategy(game.sizes))[0]
    return regret, coupling_bound(1 / game.sizes.actions[0], steps)


@bound(case=with_another_strategy(sizes(2, horizons=(3, 4))))
def trembling_value(case):
    """Straying with probability 0.2 moves a value by at most Σ 1 − 0.8^h: to stray ends all pay."""
    game, (first, second), (stray, _) = case
    trembling = ref.values(game, [0.8 * first + 0.2 * stray, second])
    change = (ref.values(game, [first, second]) - trembling)[0, game.initial_state, 0]
    return abs(change), coupling_bound(0.8, range(1, game.sizes.horizon + 1))


@bound(case=with_another_strategy(ALONE))
def trembling_visits(case):
    """Straying with probability 0.1 moves the visits by at most Σ 1 − 0.9^h: it never returns."""
    game, (plan,), (stray,) = case
    change = ref.occupancy(game, [plan]) - ref.occupancy(game, [0.9 * plan + 0.1 * stray])
    return abs(change).sum() / 2, coupling_bound(0.9, range(1, game.sizes.horizon + 1))


@bound(case=with_another_game(ALONE))
def simulation_lemma(case):
    """Transitions off by 0.1 move a value by at most Σ 1 − 0.9^(h − 1): they leak to no pay."""
    game, strategy, other = case
    transitions = 0.9 * game.transitions + 0.1 * other.transitions
    model = ref.Game(game.sizes, game.rewards, transitions, game.initial_state)
    change = (ref.values(game, strategy) - ref.values(model, strategy))[0, game.initial_state, 0]
    return abs(change), coupling_bound(0.9, range(game.sizes.horizon))


@bound(case=with_errors())
def greedy_on_errors(case):
    """Greedy play on Q* ± ε loses at most 2εH: each step has a decoy that is 2ε worse."""
    game, errors = case
    greedy = np.eye(3)[(optimal_q(game, 0 * errors) + errors).argmax(-1)]
    return ref.gap(game, [greedy]), 2 * ERROR * game.sizes.horizon


@bound(case=with_errors())
def iteration_on_errors(case):
    """Value iteration with errors of ε loses at most 2εH: the same decoys."""
    game, errors = case
    greedy = np.eye(3)[optimal_q(game, errors).argmax(-1)]
    return ref.gap(game, [greedy]), 2 * ERROR * game.sizes.horizon
