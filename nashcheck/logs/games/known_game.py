"""A known game with payoffs in any range, and strategies for it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

import reference_impl as ref
from nashcheck.files import PathLike
from nashcheck.games import StandardGame, is_name, load
from nashcheck.logs.games.matrix import is_matrix, read_matrix
from nashcheck.logs.games.nfg import parse_nfg
from nashcheck.logs.reading.documents import numbers_in, read_document, read_text, require_known
from nashcheck.logs.reading.labels import Labels, listing
from nashcheck.logs.reading.limits import require_players
from nashcheck.logs.reading.strategies import StrategySource, read_strategy
from nashcheck.logs.reading.workbooks import is_workbook
from reference_impl import Array, Game, InputError, Strategy

GameSource = PathLike | Mapping[str, Any] | Game | StandardGame
"""A .json file or its contents, an .nfg file, a payoff matrix's file, a game, or a game's name."""


@dataclass(frozen=True, eq=False)
class KnownGame:
    """`unit` is the game with its payoffs moved from [low, high] to [0, 1].

    `payoffs` [H, S, J, m] are the user's, and `remarks` say how the game's file was read.
    """

    unit: Game
    payoffs: Array
    labels: Labels
    remarks: Sequence[str] = ()

    @property
    def payoff_range(self) -> tuple[float, float]:
        return extent(self.payoffs)


def extent(payoffs: Array) -> tuple[float, float]:
    """The least and greatest payoff, moved apart if they are equal."""
    low, high = float(payoffs.min()), float(payoffs.max())
    return low, high if high > low else low + max(1, abs(low))


def read_game(source: GameSource, sheet: str | None = None) -> KnownGame:
    """The game that a name, file or object stands for. `sheet` chooses among a workbook's."""
    if sheet is not None and not is_workbook(source):
        raise InputError("--sheet names a sheet, but the game is not an .xlsx workbook")
    if is_name(source):
        source = load(str(source))
    if isinstance(source, StandardGame):
        labels = Labels(source.unit.sizes.horizon, source.states, source.actions)
        return KnownGame(source.unit, source.payoffs, labels)
    if isinstance(source, Game):
        rewards, transitions = map(source.sizes.unflatten, (source.rewards, source.transitions))
        return _known(rewards, transitions, source.initial_state)
    if isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == ".nfg":
        return _one_shot(*parse_nfg(read_text(Path(source))))
    if isinstance(source, str | os.PathLike) and is_matrix(Path(source)):
        payoffs, labels, remarks = read_matrix(Path(source), sheet)
        return replace(_one_shot(payoffs, labels), remarks=remarks)
    return _known(*_tables(read_document(source, "rewards", "transitions")))


def _one_shot(payoffs: Array, labels: Labels) -> KnownGame:
    stays = np.ones((1, 1, *payoffs.shape[:-1], 1))
    return _known(payoffs[None, None], stays, 0, labels)


def _tables(document: Mapping[str, Any]) -> tuple[Array, Array, Array]:
    require_known("a game", document, ["rewards", "transitions", "initial_state"])
    first = numbers_in("initial_state", document.get("initial_state", 0))
    if first.ndim:
        raise InputError("initial_state must be one number")
    rewards, transitions = (numbers_in(name, document[name]) for name in ("rewards", "transitions"))
    return rewards, transitions, first


def strategy_in(game: KnownGame, source: StrategySource) -> Strategy:
    """The strategy that `source` gives. It may lack states that no single player can lead to."""
    if isinstance(source, str) and source == "uniform":
        return ref.uniform_strategy(game.unit.sizes)
    strategy, lacking = read_strategy(source, game.labels, None)
    if not lacking:
        return strategy
    reachable = _reachable(game.unit, strategy)
    if needed := [game.labels.states[s] for s in lacking if reachable[s]]:
        raise InputError(
            f"the strategy lacks the states {listing(needed)}, which play or a deviation can reach"
        )
    return strategy


def _reachable(game: Game, strategy: Strategy) -> Array:
    """Whether each state has a chance at some step, if at most one player deviates: [S]."""
    ever = np.zeros(game.sizes.states, dtype=bool)
    for j, part in enumerate(strategy):
        possible = ref.joint([mix > 0 for mix in ref.deviate(strategy, j, np.ones_like(part))])
        present = np.arange(game.sizes.states) == game.initial_state
        for h in range(game.sizes.horizon):
            ever |= present
            present = game.transitions[h][possible[h] & present[:, None]].any(0)
    return ever


def _known(
    payoffs: Array, transitions: Array, first: Any, labels: Labels | None = None
) -> KnownGame:
    sizes = ref.Sizes.of("rewards", payoffs)
    require_players(sizes.players)
    low, high = extent(payoffs) if payoffs.size else (0, 1)
    if high - low == np.inf:
        raise InputError(f"the payoffs run from {low:g} to {high:g}, a range too wide for floats")
    unit = ref.markov_game((payoffs - low) / (high - low), transitions, first)
    states, *actions = (list(map(str, range(n))) for n in (sizes.states, *sizes.actions))
    labels = labels or Labels(sizes.horizon, states, actions)
    return KnownGame(unit, payoffs.reshape(unit.rewards.shape), labels)
