"""Strategy classes Π, and their covering numbers N(Π) (Definition 1)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reference_impl.games import Sizes
from reference_impl.numerics.arguments import as_strategy
from reference_impl.numerics.arrays import Array
from reference_impl.numerics.tables import batch_shape
from reference_impl.numerics.validation import InputError, non_negative, require_record
from reference_impl.strategies import Strategy, pure_strategy, stack_strategies

MOST_MEMBERS = 2**20
"""The most deterministic strategies that are listed one by one."""


@dataclass(frozen=True)
class Full:
    """Π^full: every product strategy."""

    def log_size(self, sizes: Sizes, resolution: float) -> float:
        """log N(Π) with each simplex covered by the net of Lemma 28, as in Lemma 1."""
        nets = sum(count * math.log(3 * count / resolution) for count in sizes.actions)
        return math.log(sizes.states * sizes.horizon) + nets


@dataclass(frozen=True)
class Deterministic:
    """Π^det: every player picks one action in each state and step."""

    def log_size(self, sizes: Sizes, resolution: float) -> float:
        """log N(Π) = log(H S J), at any resolution."""
        return math.log(math.prod(sizes.cells))

    def options(self, sizes: Sizes, player: int) -> Array:
        """Π_{h,j}(s): [K, H, S, A_j]."""
        count = sizes.actions[player]
        return np.broadcast_to(np.eye(count)[:, None, None], (count, *sizes.cells[:2], count))

    def members(self, sizes: Sizes) -> Strategy:
        """All J^(HS) strategies, along a first axis."""
        places = sizes.horizon * sizes.states
        joint_actions = sizes.joint_actions
        if places * math.log2(joint_actions) > math.log2(MOST_MEMBERS):
            raise InputError(
                f"the deterministic class has {joint_actions}^{places} members, "
                f"but at most {MOST_MEMBERS} can be listed"
            )
        digits = np.arange(joint_actions**places)[:, None] // joint_actions ** np.arange(places)
        choices = (digits % joint_actions).reshape(-1, sizes.horizon, sizes.states)
        return pure_strategy(sizes, np.unravel_index(choices, sizes.actions))


@dataclass(frozen=True, eq=False)
class Finite:
    """A strategy class Π that is given as a list.

    Args:
        candidates: Its strategies, each an array [H, S, A_j] for each player.
    """

    candidates: Sequence[Strategy]

    def log_size(self, sizes: Sizes, resolution: float) -> float:
        """log Σ_{h,s} ∏_j |Π_{h,j}(s)|, where equal marginals count once."""
        members = self.members(sizes)
        log_products = [
            sum(math.log(len(set(map(tuple, part[:, h, s].tolist())))) for part in members)
            for h, s in np.ndindex(sizes.horizon, sizes.states)
        ]
        return float(np.logaddexp.reduce(log_products))

    def options(self, sizes: Sizes, player: int) -> Array:
        """Π_{h,j}(s): [K, H, S, A_j]."""
        return self.members(sizes)[player]

    def members(self, sizes: Sizes) -> Strategy:
        """The candidates, along a first axis."""
        if len(self.candidates) == 0:
            raise InputError("candidates is empty, but a class needs a strategy")
        named = enumerate(self.candidates)
        checked = [as_strategy(sizes, one, f"candidates[{k}]") for k, one in named]
        if any(map(batch_shape, checked)):
            raise InputError("each of candidates must be one strategy, not a batch")
        return stack_strategies(checked)


StrategyClass = Full | Deterministic | Finite

FULL = Full()
DETERMINISTIC = Deterministic()


def require_class(strategies: StrategyClass) -> None:
    """Raise unless `strategies` is one of the three kinds of strategy class."""
    if not isinstance(strategies, StrategyClass):
        raise InputError("strategies must be FULL, DETERMINISTIC or Finite(a list of strategies)")


def marginals(strategies: StrategyClass, sizes: Sizes, player: int) -> Sequence[Array | None]:
    """Π_{h,j}(s) for each step h: the player's K mixes [S, K, A_j], or None for all mixes."""
    require_class(strategies)
    if isinstance(strategies, Full):
        return [None] * sizes.horizon
    return list(strategies.options(sizes, player).transpose(1, 2, 0, 3))


def cover_resolution(sizes: Sizes, samples: float, *, zero_sum: bool) -> float:
    """ε_cover = 1/(m ΣA_j H² n²), as in Lemma 19's proof. Lemma 6's (zero-sum) has no m."""
    non_negative("samples", samples)
    players = 1 if zero_sum else sizes.players
    return 1 / (players * sum(sizes.actions) * (sizes.horizon * max(float(samples), 1)) ** 2)


def log_cover(strategies: StrategyClass, sizes: Sizes, samples: float, *, zero_sum: bool) -> float:
    """log N(Π) at ε_cover, and at least log 2: at N = 1 the printed bonus would vanish.

    The class's own `log_size` is the literal value.

    Args:
        strategies: The class Π: `FULL`, `DETERMINISTIC` or a `Finite`.
        sizes: The game's sizes.
        samples: The number n of samples at each step, which sets ε_cover.
        zero_sum: Whether ε_cover is SBMM's, and not SBSM's.
    """
    require_class(strategies)
    require_record("sizes", sizes)
    resolution = cover_resolution(sizes, samples, zero_sum=zero_sum)
    return max(strategies.log_size(sizes, resolution), math.log(2))
