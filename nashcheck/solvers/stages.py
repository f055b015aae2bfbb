"""The minimiser of one step's surrogate, for all states and starts at once.

Each round makes the gains linear around the present mixes, and minimises that model plus a
penalty on the move. The penalty falls while the model predicts well, and rises when it does not.
As in `newton`, points are mixes laid end to end [A, N], where A = ΣA_j and the batch comes last.
"""

from dataclasses import dataclass

import numpy as np

from nashcheck.solvers.newton import Expansion, Iterate, Simplices, batch_last
from nashcheck.solvers.nudges import by_player, nudged
from reference_impl import Array
from reference_impl.algorithms.local_search import Stage
from reference_impl.solvers.descent import DIFFERENCE
from reference_impl.strategies import Mixes

LEAST_DESCENTS = 64
"""With few states, starts are added up to this many descents. They cost next to nothing."""

WORK, FEWEST_STARTS = 3e6, 3
"""A round of one descent costs about A (J + A²). Large games get only the starts that fit."""

CHUNK = 2**19
"""The most joint-action probabilities that are worked on at once. It caps the memory."""

ROUNDS = 30
PRECISION, NOISE = 2e-4, 1e-11
"""A descent ends when a round promises less than this share of the surrogate, plus the noise."""

OPTIMISM = 8
"""It is given up when so many times the promise would not catch up with its state's best."""

DUST = 0.01
"""Interior points have no zeros. Probabilities below DUST/A become 0 if that does no harm."""


@dataclass(frozen=True, eq=False)
class StageSurrogate:
    """Σ_j max over a_j of the gains, at points [A, N] that belong to the given states [N]."""

    stage: Stage
    players: Simplices

    def gains(self, points: Array, states: Array) -> Array:
        """From points [..., N, A] to [..., A, N]."""
        gains = self.stage.gains(by_player(self.players, points), states)
        return np.concatenate([gain.mT for gain in gains], axis=-2)

    def linearise(self, points: Array, states: Array) -> tuple[Array, Array]:
        """The gains [A, N], and their slopes towards each action [A, A, N]."""
        gains = self.gains(nudged(self.players, points.T), states)
        return gains[0], (gains[1:] - gains[0]) / DIFFERENCE

    def total(self, gains: Array) -> Array:
        firsts = self.players.members.argmax(-1)
        return np.asarray(np.maximum.reduceat(gains, firsts).sum(0))


def all_states_at_once(stage: Stage, starts: Mixes) -> Mixes:
    """Descend from every start [K, S, A_j], and keep the best end in each state."""
    surrogate = StageSurrogate(stage, Simplices([start.shape[-1] for start in starts]))
    size, joint_actions = sum(surrogate.players.lengths), stage.pessimistic[0].q.shape[-1]
    affordable = max(int(WORK / (size * (joint_actions + size**2))), FEWEST_STARTS)
    stacked = np.concatenate(_topped_up(starts), axis=-1)[:affordable]
    tries, count, _ = stacked.shape
    points, scores = batch_last(stacked.swapaxes(0, 1).reshape(-1, size)), np.empty(count * tries)
    states = np.repeat(np.arange(count), tries)
    length = max(CHUNK // ((1 + size) * max(size, joint_actions)), 1)
    for first in range(0, len(states), length):
        chunk = slice(first, first + length)
        ends = _descend(surrogate, points[:, chunk], states[chunk])
        points[:, chunk], scores[chunk] = _without_dust(surrogate, *ends, states[chunk])
    # Where nothing is known every mix ties, and the first start, the uniform one, should win.
    best = (scores.reshape(count, tries) + NOISE * (np.arange(tries) > 0)).argmin(-1)
    return by_player(surrogate.players, points.T[tries * np.arange(count) + best])


def _topped_up(starts: Mixes) -> Mixes:
    tries, states, _ = starts[0].shape
    rng, shape = np.random.default_rng(0), (max(LEAST_DESCENTS // states - tries, 0), states)
    return [np.concatenate([one, rng.dirichlet([0.1] * one.shape[-1], shape)]) for one in starts]


def _descend(surrogate: StageSurrogate, starts: Array, states: Array) -> tuple[Array, Array]:
    """Points that are no worse than `starts`, and their surrogates. `states` is sorted."""
    points = starts.copy()
    gains, slopes = surrogate.linearise(points, states)
    scores, penalty = surrogate.total(gains), abs(slopes).max(axis=(0, 1)) / 2
    _, firsts, group = np.unique(states, return_index=True, return_inverse=True)
    (live,) = np.nonzero(penalty > PRECISION * abs(scores) / len(points))  # the rest are flat
    gains, slopes, penalty = (array.take(live, -1) for array in (gains, slopes, penalty))
    for _ in range(ROUNDS):
        here, score = points[:, live], scores[live]
        negligible = PRECISION * abs(score) + NOISE
        trial = proximal_point(surrogate.players, here, gains, slopes, penalty, negligible / 10)
        promise = score - surrogate.total(gains + np.einsum("abn,an->bn", slopes, trial - here))
        record = np.minimum.reduceat(scores, firsts)[group[live]]
        hopeful = (promise > negligible) & (score - OPTIMISM * promise <= record)
        if not hopeful.any():
            break
        live, trial, promise, gains, slopes, penalty = (
            array.compress(hopeful, -1) for array in (live, trial, promise, gains, slopes, penalty)
        )

        new_gains, new_slopes = surrogate.linearise(trial, states[live])
        new_scores = surrogate.total(new_gains)
        kept = (scores[live] - new_scores) / promise
        better = kept > 0
        points[:, live[better]], scores[live[better]] = trial[:, better], new_scores[better]
        gains, slopes = np.where(better, new_gains, gains), np.where(better, new_slopes, slopes)
        penalty = penalty * np.where(kept > 0.7, 1 / 3, np.where(kept > 0.25, 1, 4))
    return points, scores


@np.errstate(all="ignore")  # a problem that breaks down keeps its last finite point
def proximal_point(
    players: Simplices, centre: Array, gains: Array, slopes: Array, penalty: Array, error: Array
) -> Array:
    """The x with the least Σ_j max (gains + slopes · d) + penalty ‖d‖²/2, for d = x − centre."""
    scale = abs(slopes).max(axis=(0, 1)) + penalty
    jacobian, penalty, error = -slopes / scale, penalty / scale, error / scale
    at_centre, curvature = -gains / scale, np.eye(len(centre))[..., None] * penalty
    now = Iterate.uniform(players, players, len(scale))
    found, unsolved = centre, np.ones(len(scale), dtype=bool)
    for _ in range(15):
        if not unsolved.any():
            break
        move = now.x - centre
        values = at_centre + np.einsum("abn,an->bn", jacobian, move)
        ascent = np.einsum("abn,bn->an", jacobian, now.y) - penalty * move
        now = now.step(Expansion(values, jacobian, ascent, curvature), caution=0.01)
        found = np.where(unsolved & np.isfinite(now.complementarity), now.x, found)
        unsolved &= now.complementarity > error
    return np.asarray(found / players.totals(found))


def _without_dust(
    surrogate: StageSurrogate, points: Array, scores: Array, states: Array
) -> tuple[Array, Array]:
    swept = np.where(points < DUST / len(points), 0, points)
    swept /= surrogate.players.totals(swept)
    swept_scores = surrogate.total(surrogate.gains(swept.T, states))
    return np.where(swept_scores <= scores, swept, points), np.minimum(swept_scores, scores)
