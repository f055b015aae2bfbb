"""Tight bounds that took no part in tuning the search. To tune on them is to lose that.

Each docstring says why the bound holds, and names a case with equality.
"""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import reference_impl as ref
from nashcheck import generators
from tests.checking.game_bounds import coupling_bound, sizes
from tests.checking.known_bounds import UNIT, bound, played

ALONE = st.builds(ref.Sizes, st.integers(3, 5), st.integers(2, 4), st.tuples(st.integers(2, 3)))


@bound(case=played(ALONE))
def now_or_later(case):
    """Over the first action, −Cov(its reward, the value after it) ≤ (H − 1)/4.

    Each variance is at most a quarter of a squared range. Equality: a fair coin picks between
    1 now and nothing later, and nothing now and all later.
    """
    game, strategy = case
    start = game.initial_state
    mix, now = strategy[0][0, start], game.rewards[0, start, :, 0]
    later = game.transitions[0, start] @ ref.values(game, strategy)[1, :, 0]
    return (mix @ now) * (mix @ later) - mix @ (now * later), (game.sizes.horizon - 1) / 4


@bound(case=played(sizes(2, horizons=(3, 4), states=(2, 3)), zero_sum=True))
def product_of_regrets(case):
    """In a zero-sum game the two regrets sum to at most H, so their product is at most H²/4.

    Equality: the play pays 1/2 a step, and either player could take all by deviating.
    """
    game, strategy = case
    return ref.gaps(game, strategy).prod(), game.sizes.horizon**2 / 4


@bound(case=played(ALONE))
def arrival_time(case):
    """From state 0, the steps before the last state is reached have variance at most (H − 1)²/4.

    They number 1 to H. Equality: a fair coin says at once or never.
    """
    game, (plan,) = case
    chains = np.einsum("hsa,hsat->hst", plan, game.transitions)[:, :-1, :-1]
    away = [np.eye(game.sizes.states - 1)[0]]
    for chain in chains[:-1]:
        away.append(away[-1] @ chain)
    tails = np.sum(away, axis=1)  # P(T > h), from h = 0
    variance = tails @ (2 * np.arange(len(tails)) + 1) - tails.sum() ** 2
    return variance, (game.sizes.horizon - 1) ** 2 / 4


@bound(case=played(ALONE))
def ignoring_the_state(case):
    """Averaging a strategy over the states loses at most Σ 1 − S^(−h).

    The average plays as the strategy does with probability 1/S. Equality: in the first state one
    action pays and stays, and the other states' action ends all pay.
    """
    game, (plan,) = case
    blind = np.broadcast_to(plan.mean(1, keepdims=True), plan.shape)
    loss = (ref.values(game, [plan]) - ref.values(game, [blind]))[0, game.initial_state, 0]
    return loss, coupling_bound(1 / game.sizes.states, range(1, game.sizes.horizon + 1))


@st.composite
def matrix_and_mix(draw):
    count = draw(st.integers(3, 5))
    matrix = draw(arrays(float, (count, count), elements=UNIT))
    return matrix, draw(generators.simplex_arrays((count,)))


@bound(case=matrix_and_mix())
def gain_from_mixing(case):
    """A mix of n rows secures at most 1 − 1/n more than the best row does.

    Answer its likeliest row. Equality: the uniform mix, when only a matched row pays nothing.
    """
    matrix, mix = case
    return (mix @ matrix).min() - matrix.min(1).max(), 1 - 1 / len(mix)


@bound(x=arrays(float, st.integers(8, 12), elements=st.floats(-1, 1)))
def partial_sums(x):
    """Summing has norm 1/(2 sin(π/(4n + 2))), by the spectrum of its inverse's square.

    Equality: x is a quarter of a cosine wave.
    """
    return (np.cumsum(x) ** 2).sum(), x @ x / (2 * np.sin(np.pi / (4 * len(x) + 2))) ** 2
