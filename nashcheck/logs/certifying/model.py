"""The empirical game of a log, with sparse transitions and rewards in [0, 1].

A game of several steps gains states after the log's own. The absorbing state pays the user's 0
for ever, and is known exactly: its counts are infinite. Unless the states are declared, a
never-seen state stands for all that the log lacks: it has no data, so its value is unbounded.
An episode that is cut off with no next state goes there too.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from nashcheck.logs.reading.log import CUT_OFF, ENDED, Log
from reference_impl import Array, Sizes, Strategy
from reference_impl.numerics.arrays import divide


@dataclass(frozen=True, eq=False)
class Moves:
    """One step's seen transitions, as matrices [S J, S].

    They hold P̂, a 1 for each transition, √(P̂ (1 − P̂)), and for each player P̂ times the reward.
    """

    chances: csr_array
    seen: csr_array
    noise: csr_array
    paid: list[csr_array]


@dataclass(frozen=True, eq=False)
class LogModel:
    """A `Model` that the sharp bonuses can read. A reward r here is the user's low + span · r.

    `choices` count what the players did. They are `counts`, unless the payoffs are known.
    `returns` [H + 1, m, 2] are the least and the most that remains to be paid from each step.
    """

    sizes: Sizes
    counts: Array
    samples: Array
    rewards: Array
    first_counts: Array
    reward_squares: Array
    moves: list[Moves]
    low: Array
    span: float
    choices: Array
    legal: list[Array]
    returns: Array

    @cached_property
    def start(self) -> Array:
        return divide(self.first_counts, self.first_counts.sum())

    def expected_next(self, step: int, value: Array) -> Array:
        return self._times(self.moves[step].chances, value)

    def remaining(self, step: int, player: int) -> tuple[float, float]:
        least, most = self.returns[step, player]
        return least, most

    def deviation(self, step: int, lower: Array, upper: Array, player: int | None = None) -> Array:
        """At least the standard deviation over each cell's rows of V(s'), for any V within bounds.

        With a `player`, it is of their r + V(s'). The divisor is n: [S, J].
        """
        middle, radius = (upper + lower) / 2, (upper - lower) / 2
        if player is None:
            variance = self.expected_next(step, middle**2) - self.expected_next(step, middle) ** 2
        else:
            variance = self.variance(step, player, middle)
        uncentred = np.sqrt(self.expected_next(step, radius**2))
        one_by_one = self._times(self.moves[step].noise, abs(radius))
        return np.asarray(np.sqrt(variance.clip(0)) + np.minimum(uncentred, one_by_one))

    def most_reached(self, step: int, player: int, others: Array, present: Array) -> Array:
        """At least the chance of each next state, whatever one player does: [S].

        `others` [S, J] are the chances of the others' actions, and `present` bound the states'.
        """
        states, actions = self.sizes.states, self.sizes.actions
        moves = self.moves[step].chances
        rows = np.repeat(np.arange(moves.shape[0]), np.diff(moves.indptr))
        state, joint_action = np.divmod(rows, self.sizes.joint_actions)
        own = joint_action // math.prod(actions[player + 1 :]) % actions[player]
        keys, merged = np.unique(
            (state * states + moves.indices) * actions[player] + own, return_inverse=True
        )
        by_action = np.bincount(merged, others.ravel()[rows] * moves.data)
        links, firsts = np.unique(keys // actions[player], return_index=True)
        source, successor = np.divmod(links, states)
        likeliest = np.maximum.reduceat(by_action, firsts) * (present[source] > 0)
        from_any = np.zeros(states)
        np.maximum.at(from_any, successor, likeliest)
        return np.minimum(np.bincount(successor, present[source] * likeliest, states), from_any)

    def successor_sum(self, step: int, value: Array) -> Array:
        return self._times(self.moves[step].seen, value)

    def variance(self, step: int, player: int, value: Array) -> Array:
        mean = self.rewards[step, :, :, player] + self.expected_next(step, value)
        square = self.reward_squares[step, :, :, player] + self.expected_next(step, value**2)
        square = square + 2 * self._times(self.moves[step].paid[player], value)
        return np.asarray(np.maximum(square - mean**2, 0))

    @cached_property
    def branching(self) -> Array:
        return np.stack([np.diff(links.indptr) for links in self._links])

    def successor_extremes(self, step: int, value: Array) -> tuple[Array, Array]:
        links = self._links[step]
        played = np.flatnonzero(np.diff(links.indptr))
        reached, starts = value[..., links.indices], links.indptr[played]
        least, greatest = np.zeros((2, *value.shape))
        least[..., played] = np.minimum.reduceat(reached, starts, axis=-1)
        greatest[..., played] = np.maximum.reduceat(reached, starts, axis=-1)
        return least, greatest

    def padded(self, strategy: Strategy) -> Strategy:
        """A strategy on the log's own states, with uniform play in the added ones."""
        added = [(0, 0), (0, self.sizes.states - strategy[0].shape[1]), (0, 0)]
        return [np.pad(part, added, constant_values=1 / part.shape[-1]) for part in strategy]

    @cached_property
    def _links(self) -> list[csr_array]:
        """For each step, a matrix [S, S] with an entry where one state has followed another."""
        shape, joint_actions = (self.sizes.states,) * 2, self.sizes.joint_actions
        seen = (moves.seen.tocoo() for moves in self.moves)
        return [csr_array((one.data, (one.row // joint_actions, one.col)), shape) for one in seen]

    def _times(self, matrix: csr_array, value: Array) -> Array:
        if value.ndim == 1:
            return np.asarray(matrix @ value).reshape(len(value), -1)
        product = matrix @ value.reshape(-1, self.sizes.states).T
        return np.asarray(product.T.reshape(*value.shape, self.sizes.joint_actions))


def estimate_log(log: Log, like: Log | None = None) -> LogModel:
    """A part of a log has the same added states as the whole, which it is `like`."""
    own = log.labels.sizes
    is_closed = log.layout.state_labels is not None and CUT_OFF not in (like or log).successors
    added = 0 if own.horizon == 1 else 1 if is_closed else 2
    sizes, absorbing = Sizes(own.horizon, own.states + added, own.actions), own.states
    low, span = _units(log)
    nothing = -low / span
    counts = np.zeros(sizes.cells)
    rewards, reward_squares = np.zeros((2, *sizes.cells, sizes.players))
    stays = absorbing * sizes.joint_actions + np.arange(sizes.joint_actions)

    moves, in_a_step = [], own.states * own.joint_actions
    edges = np.searchsorted(log.cells, in_a_step * np.arange(own.horizon + 1))
    for h, rows in enumerate(map(slice, edges[:-1], edges[1:])):
        places = log.cells[rows] - h * in_a_step
        means, squares = _unit_rewards(log, rows)
        np.add.at(counts[h].ravel(), places, log.counts[rows])
        chances = log.counts[rows] / counts[h].ravel()[places]
        np.add.at(rewards[h].reshape(-1, sizes.players), places, chances[:, None] * means)
        np.add.at(reward_squares[h].reshape(-1, sizes.players), places, chances[:, None] * squares)
        if h == own.horizon - 1:
            moves.append(_moves(sizes, places[:0], places[:0], chances[:0], means[:0]))
            continue
        successors = np.append(log.successors[rows], np.full_like(stays, ENDED))
        successors[successors == CUT_OFF] = absorbing + 1
        moves.append(
            _moves(
                sizes,
                places=np.append(places, stays),
                successors=np.where(successors == ENDED, absorbing, successors),
                chances=np.append(chances, np.ones(len(stays))),
                means=np.vstack([means, np.tile(nothing, (len(stays), 1))]),
            )
        )

    samples, first = counts.sum(axis=(1, 2)), counts[0].sum(-1)
    if added:
        counts[:, absorbing] = np.inf
        rewards[:, absorbing], reward_squares[:, absorbing] = nothing, nothing**2
    choices = counts
    if log.choices is not None:
        choices = np.concatenate([log.choices, counts[:, own.states :]], axis=1)
    legal = log.legal or [np.ones((own.states, count), dtype=bool) for count in own.actions]
    return LogModel(
        sizes=sizes,
        counts=counts,
        samples=samples,
        rewards=rewards,
        first_counts=first,
        reward_squares=reward_squares,
        moves=moves,
        low=low,
        span=span,
        choices=choices,
        legal=[np.pad(one, [(0, added), (0, 0)], constant_values=True) for one in legal],
        returns=_unit_returns(log, low, span),
    )


def _unit_returns(log: Log, low: Array, span: float) -> Array:
    """The range of what remains, from each step: [H + 1, m, 2]. After an ending it is 0."""
    horizon = log.labels.horizon
    least, most = log.layout.return_range or (-np.inf, np.inf)
    if horizon > 1:
        least, most = min(least, 0), max(most, 0)
    ranges = np.array([[least, most], [-most, -least]] if log.zero_sum else [[least, most]])
    left = np.arange(horizon, -1, -1)[:, None, None]
    return np.asarray(((ranges - left * low[:, None]) / span).clip(0, left))


def _widened(log: Log) -> tuple[float, float]:
    """The reward range. An episode that has ended pays 0, so with several steps it includes 0."""
    least, greatest = log.layout.reward_range
    return (least, greatest) if log.labels.horizon == 1 else (min(least, 0), max(greatest, 0))


def _units(log: Log) -> tuple[Array, float]:
    """Each player's low end [m], and the span."""
    low, high = _widened(log)
    lows = [low, -high] if log.zero_sum else [low] * log.means.shape[1]
    return np.array(lows, dtype=float), high - low


def _unit_rewards(log: Log, rows: slice) -> tuple[Array, Array]:
    """Some transitions' mean rewards and mean squares [N, m], with the widened range at [0, 1]."""
    (least, greatest), (low, high) = log.layout.reward_range, _widened(log)
    offset, scale = (least - low) / (high - low), (greatest - least) / (high - low)
    means = offset + scale * log.means[rows]
    squares = offset**2 + 2 * offset * scale * log.means[rows] + scale**2 * log.squares[rows]
    if log.zero_sum:
        return np.hstack([means, 1 - means]), np.hstack([squares, 1 - 2 * means + squares])
    return means, squares


def _moves(sizes: Sizes, places: Array, successors: Array, chances: Array, means: Array) -> Moves:
    """From transitions sorted by their place in [S J]. The matrices share their indices."""
    shape = sizes.states * sizes.joint_actions, sizes.states
    starts = np.searchsorted(places, np.arange(shape[0] + 1))
    indices = successors.astype(np.int32), starts.astype(np.int32)

    def matrix(entries: Array) -> csr_array:
        return csr_array((entries, *indices), shape)

    return Moves(
        chances=matrix(chances),
        seen=matrix(np.ones_like(chances)),
        noise=matrix(np.sqrt(chances * (1 - chances).clip(0))),
        paid=[matrix(chances * column) for column in means.T],
    )
