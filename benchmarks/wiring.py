"""Each known bound's inputs as a function of a vector in [0, 1]ⁿ, for a general optimiser.

The sizes are the smallest that the bound's strategies allow and at which it is tight, which spares
the optimiser the search among sizes. A case outside the domain is None.
"""

import math

import numpy as np

import reference_impl as ref
from tests.checking.game_bounds import ERROR


class Vector:
    """Hands out a vector's numbers in turn. Without any, it only counts how many are `used`."""

    def __init__(self, numbers=None):
        self.numbers, self.used = numbers, 0

    def box(self, *shape, low=0, high=1):
        start, self.used = self.used, self.used + math.prod(shape)
        if self.numbers is None:
            return np.linspace(low, high, self.used - start).reshape(shape)
        return low + (high - low) * self.numbers[start : self.used].reshape(shape)

    def mixes(self, *shape):
        """Distributions. Weights are clipped at 0, so that pure ones fill a part of the box."""
        weights = self.box(*shape, low=-1).clip(0) + 1e-12
        return weights / weights.sum(-1, keepdims=True)

    def game(self, horizon, states, *actions, zero_sum=False):
        sizes = ref.Sizes(horizon, states, actions)
        rewards = self.box(*sizes.cells, 1 if zero_sum else len(actions))
        rewards = np.concatenate([rewards, 1 - rewards], -1) if zero_sum else rewards
        return ref.Game(sizes, rewards, self.mixes(*sizes.cells, states))

    def strategy(self, horizon, states, *actions):
        return [self.mixes(horizon, states, count) for count in actions]


class Prepared:
    """Stands in for `st.data()`, with values that are already chosen."""

    def __init__(self, *values):
        self.values = iter(values)

    def draw(self, strategy):
        return next(self.values)


def played(*sizes, zero_sum=False, strategies=1):
    def case(v):
        game = v.game(*sizes, zero_sum=zero_sum)
        return {"case": (game, *(v.strategy(*sizes) for _ in range(strategies)))}

    return case


def with_errors(v):
    return {"case": (v.game(4, 3, 3), v.box(4, 3, 3, low=-ERROR, high=ERROR))}


def samuelson(v):
    x = v.box(7, low=-3, high=3)
    return {"x": x} if x.std() > 0.01 else None


def doeblin(v):
    weights = v.box(5, 3)
    return {"data": Prepared(3, weights)} if weights.sum(1).min() > 0.05 else None


def softmax_step(v):
    case = v.box(3, low=-4, high=4), v.box(3, low=-1)
    return {"case": case, "temperature": v.box(low=0.2, high=5)}


def nuclear_norm(v):
    matrix = v.box(4, 6, low=-1)
    return {"matrix": matrix - matrix.mean(0)}


WIRING = {
    "gain_of_one_step": played(3, 2, 2, 1, zero_sum=True),
    "leaking_chain": played(3, 2, 2),
    "myopic_play": lambda v: {"game": v.game(3, 2, 2)},
    "smoothed_regrets": played(1, 1, 3, 2, 3),
    "samuelson": samuelson,
    "alternating_steps": lambda v: {"x": v.box(6, high=20).round()},
    "motzkin_straus": lambda v: {"x": v.mixes(7), "weights": v.box(7, 7) > 0.5},
    "doeblin": doeblin,
    "softmax_step": softmax_step,
    "nuclear_norm": nuclear_norm,
    "next_value_variance": played(3, 2, 1, 1, zero_sum=True),
    "return_variance": played(4, 2, 2, 1),
    "spread_of_visits": played(4, 3, 1, 1),
    "largest_gap": played(3, 2, 2, 2),
    "uniform_play": lambda v: {"game": v.game(2, 2, 2, 2)},
    "trembling_value": played(3, 2, 2, 1, strategies=2),
    "trembling_visits": played(4, 3, 3, strategies=2),
    "simulation_lemma": lambda v: {"case": (v.game(4, 3, 3), v.strategy(4, 3, 3), v.game(4, 3, 3))},
    "greedy_on_errors": with_errors,
    "iteration_on_errors": with_errors,
    "now_or_later": played(3, 2, 2),
    "product_of_regrets": played(3, 2, 2, 2, zero_sum=True),
    "arrival_time": played(3, 2, 2),
    "ignoring_the_state": played(3, 2, 2),
    "gain_from_mixing": lambda v: {"case": (v.box(3, 3), v.mixes(3))},
    "partial_sums": lambda v: {"x": v.box(8, low=-1)},
}
