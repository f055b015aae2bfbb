"""The empirical game of a log, with sparse transitions and rewards in [0, 1].

A game of several steps gains states after the log's own. The absorbing state pays the user's 0
for ever, and is known exactly: its counts are infinite. Unless the states are declared, a
never-seen state stands for all that the log lacks: it has no data, so its value is unbounded.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from nashcheck.logs.reading.log import ENDED, Log
from reference_impl import Array, Sizes, Strategy
from reference_impl.numerics.arrays import divide


@dataclass(frozen=True, eq=False)
class Moves:
    """One step's seen transitions, as matrices [S J, S].

    They hold P̂, a 1 for each transition, and for each player P̂ times the transition's reward.
    """

    chances: csr_array
    seen: csr_array
    paid: list[csr_array]


@dataclass(frozen=True, eq=False)
class LogModel:
    """A `Model` that the sharp bonuses can read. A reward r here is the user's low + span · r."""

    sizes: Sizes
    counts: Array
    samples: Array
    rewards: Array
    first_counts: Array
    reward_squares: Array
    moves: list[Moves]
    low: Array
    span: float

    @cached_property
    def start(self) -> Array:
        return divide(self.first_counts, self.first_counts.sum())

    def expected_next(self, step: int, value: Array) -> Array:
        return self._times(self.moves[step].chances, value)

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
        product = matrix @ value.reshape(-1, self.sizes.states).T
        return np.asarray(product.T.reshape(*value.shape, self.sizes.joint_actions))


def estimate_log(log: Log) -> LogModel:
    own = log.labels.sizes
    added = 0 if own.horizon == 1 else 1 if log.layout.state_labels is not None else 2
    sizes, absorbing = Sizes(own.horizon, own.states + added, own.actions), own.states
    low, span, means, squares = _unit_rewards(log)
    step, place = np.divmod(log.cells, own.states * own.joint_actions)
    cell = step * sizes.states * sizes.joint_actions + place

    def table(weights: Array) -> Array:
        return np.bincount(cell, weights, np.prod(sizes.cells)).reshape(sizes.cells)

    counts = table(log.counts)
    chances = log.counts / counts.ravel()[cell]
    rewards = np.stack([table(chances * column) for column in means.T], axis=-1)
    reward_squares = np.stack([table(chances * column) for column in squares.T], axis=-1)
    samples, first = counts.sum(axis=(1, 2)), counts[0].sum(-1)

    # Each transition has a weight in each of the matrices of `Moves`.
    weights = np.column_stack([chances, np.ones_like(chances), chances[:, None] * means])
    successors = np.where(log.successors == ENDED, absorbing, log.successors)
    stays = absorbing * sizes.joint_actions + np.arange(sizes.joint_actions)
    nothing = -low / span
    if added:
        counts[:, absorbing] = np.inf
        rewards[:, absorbing], reward_squares[:, absorbing] = nothing, nothing**2
    moves, edges = [], np.searchsorted(step, np.arange(sizes.horizon))
    for rows in map(slice, edges[:-1], edges[1:]):
        moves.append(
            _moves(
                sizes,
                np.append(place[rows], stays),
                np.append(successors[rows], np.full_like(stays, absorbing)),
                np.vstack([weights[rows], np.tile([1, 1, *nothing], (len(stays), 1))]),
            )
        )
    moves.append(_moves(sizes, place[:0], successors[:0], weights[:0]))
    return LogModel(sizes, counts, samples, rewards, first, reward_squares, moves, low, span)


def _unit_rewards(log: Log) -> tuple[Array, float, Array, Array]:
    """Each player's low end [m], the span, and rewards and their squares [N, m] in [0, 1].

    An episode that has ended pays 0, so with several steps the range must include 0.
    """
    least, greatest = log.layout.reward_range
    low, high = (least, greatest) if log.labels.horizon == 1 else (min(least, 0), max(greatest, 0))
    offset, scale = (least - low) / (high - low), (greatest - least) / (high - low)
    means = offset + scale * log.means
    squares = offset**2 + 2 * offset * scale * log.means + scale**2 * log.squares
    if not log.zero_sum:
        return np.full(means.shape[1], float(low)), high - low, means, squares
    both = np.hstack([means, 1 - means]), np.hstack([squares, 1 - 2 * means + squares])
    return np.array([low, -high], dtype=float), high - low, *both


def _moves(sizes: Sizes, places: Array, successors: Array, weights: Array) -> Moves:
    """From transitions sorted by their place in [S J]."""
    shape = sizes.states * sizes.joint_actions, sizes.states
    starts = np.searchsorted(places, np.arange(shape[0] + 1))
    chances, seen, *paid = (csr_array((one, successors, starts), shape) for one in weights.T.copy())
    return Moves(chances, seen, paid)
