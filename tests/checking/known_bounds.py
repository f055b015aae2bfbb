"""Bounds whose best constant is known. Each function gives the two sides, and is tight.

Its docstring names a case with equality, or a family that tends to it.
"""

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import reference_impl as ref
from nashcheck import generators
from nashcheck.checking import Claim, at_most, control, generated

BOUNDS = {}
UNIT = st.floats(0, 1)


def bound(**inputs):
    return lambda sides: BOUNDS.setdefault(sides.__name__, (inputs, sides))


def check_of(name, factor):
    """The check of a bound times `factor`."""
    inputs, sides = BOUNDS[name]

    def body(**case):
        left, right = sides(**case)
        yield at_most(left, factor * right)
        yield control("half the bound", at_most(left, right / 2))

    body.__name__ = f"test_{name}"
    return generated(Claim(id=name, statement=sides.__doc__), **inputs)(body)


@st.composite
def played(draw, sizes, zero_sum=False):
    game = draw(generators.games(sizes, zero_sum=zero_sum))
    return game, draw(generators.strategies(game.sizes))


LONG = generators.sizes(2, horizon=5).filter(lambda size: size.horizon >= 3 and size.states > 1)
LONG_ALONE = st.builds(ref.Sizes, st.integers(3, 5), st.integers(2, 3), st.just((2,)))


@bound(case=played(LONG, zero_sum=True))
def gain_of_one_step(case):
    """Deviating at the first step alone gains at most H(1 − least probability of an action).

    The rarest action leads to a state that always pays, and the others to one that never does.
    """
    game, strategy = case
    horizon, start = game.sizes.horizon, game.initial_state
    values = ref.values(game, strategy)[..., 0]
    q = game.rewards[0, start, :, 0] + game.transitions[0, start] @ values[1]
    by_action = game.sizes.matrices(q) @ strategy[1][0, start]
    return by_action.max() - values[0, start], horizon * (1 - strategy[0][0, start].min())


@bound(case=played(LONG_ALONE))
def leaking_chain(case):
    """If each step restarts with probability 1/4, a value changes by at most Σ 1 − (3/4)^h.

    The restart leads to the last state, which never pays and absorbs. The first always pays.
    """
    game, strategy = case
    last = np.eye(game.sizes.states)[-1]
    leaking = ref.Game(game.sizes, game.rewards, 0.75 * game.transitions + 0.25 * last)
    change = ref.values(game, strategy)[0] - ref.values(leaking, strategy)[0]
    return change.max(), sum(1 - 0.75**h for h in range(game.sizes.horizon))


@bound(game=generators.games(LONG_ALONE))
def myopic_play(game):
    """Taking the larger reward at each step loses at most H − 1: a tie, and then nothing."""
    myopic = np.eye(2)[game.rewards[..., 0].argmax(-1)]
    return ref.gap(game, [myopic]), game.sizes.horizon - 1


@bound(case=played(st.builds(ref.Sizes, st.just(1), st.just(1), st.just((3, 2, 3)))))
def smoothed_regrets(case):
    """With play mixed half and half with uniform, regrets sum to at most Σ 1 − 1/(2 A_j).

    Each player is paid only for an action that it otherwise never takes.
    """
    game, strategy = case
    smoothed = [(one + 1 / one.shape[-1]) / 2 for one in strategy]
    return ref.gaps(game, smoothed).sum(), sum(1 - 0.5 / count for count in game.sizes.actions)


@bound(
    x=arrays(float, st.integers(7, 15), elements=st.floats(-3, 3)).filter(lambda x: x.std() > 0.01)
)
def samuelson(x):
    """No entry is more than √(n − 1) standard deviations above the mean: one outlier."""
    return x.max() - x.mean(), np.sqrt(len(x) - 1) * x.std()


@bound(x=st.lists(st.integers(0, 20), min_size=6, max_size=12))
def alternating_steps(x):
    """Squared differences around a cycle sum to at most 4 Σ (x − mean)²: alternate two values."""
    x = np.array(x, float)
    return ((x - np.roll(x, 1)) ** 2).sum(), 4 * ((x - x.mean()) ** 2).sum()


@bound(x=generators.simplex_arrays((7,)), weights=arrays(bool, (7, 7)))
def motzkin_straus(x, weights):
    """On a graph with no clique of four, xᵀ A x ≤ 2/3: uniform on a triangle."""
    colours = np.arange(7) % 3
    edges = (weights | weights.T) & (colours[:, None] != colours)
    return x @ edges @ x, 2 / 3


@bound(data=st.data())
def doeblin(data):
    """A chain whose entries are at least 0.3/n contracts total variation by 0.7 a step: stay."""
    count = data.draw(st.integers(3, 5))
    weights = data.draw(arrays(float, (count + 2, count), elements=UNIT))
    assume(weights.sum(1).min() > 0.05)
    p, q, *rows = weights / weights.sum(1, keepdims=True)
    chain = 0.7 * np.array(rows) + 0.3 / count
    return abs((p - q) @ chain @ chain @ chain).sum(), 0.7**3 * abs(p - q).sum()


@st.composite
def logits(draw):
    entries = arrays(float, draw(st.integers(3, 8)), elements=st.floats(-4, 4))
    return draw(entries), draw(entries.map(lambda step: step / 4))


@bound(case=logits(), temperature=st.floats(0.2, 5))
def softmax_step(case, temperature):
    """Tilting by a step of range R moves a distribution by at most tanh(R/4): two levels."""
    start, step = case
    p, q = (np.exp(one / temperature) for one in (start, start + step))
    return abs(p / p.sum() - q / q.sum()).sum() / 2, np.tanh(np.ptp(step) / temperature / 4)


@bound(matrix=arrays(float, (4, 6), elements=st.floats(-1, 1)).map(lambda m: m - m.mean(0)))
def nuclear_norm(matrix):
    """Centred columns leave rank 3, so ‖M‖_* ≤ √3 ‖M‖_F, and ‖M‖_F² ≤ 24: Hadamard's, twice."""
    return np.linalg.svd(matrix, compute_uv=False).sum(), np.sqrt(3 * 24)
