"""Strategies and features, matched to a game by their labels."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np

from nashcheck.logs.options import Case
from nashcheck.logs.reading.documents import Document, numbers_in, read_document, require_known
from nashcheck.logs.reading.labels import (
    ONLY_STATE,
    Labels,
    clean,
    listing,
    places_of,
    player_places,
    unordered_players,
)
from nashcheck.logs.reading.limits import require_features
from reference_impl import Array, InputError, Strategy
from reference_impl.numerics.validation import distributions, require, require_shape

RESULT_FIELDS = {
    *(
        "method",
        "rounds",
        "skipped_rows",
        "filtered_rows",
        "title_rows",
        "columns",
        "horizon",
        "first_step",
    ),
    *("estimated_values", "estimated_gap", "certificate", "advice", "remarks"),
}
"""What a saved result says about its strategy. None of it changes the strategy."""


@runtime_checkable
class Learned(Protocol):
    """The result of `solve` or `certify`."""

    def to_dict(self) -> dict[str, Any]: ...


StrategySource = Document | Learned


def read_strategy(
    source: StrategySource, game: Labels, case: Case | None
) -> tuple[Strategy, list[int]]:
    """A strategy in the game's order, and the states that it lacks, where it is uniform.

    An action that it lacks has probability 0.
    """
    document = strategy_document(source)
    parts = _list("strategy", document["strategy"])
    players = len(game.actions)
    if len(parts) != players:
        lacks = f": it lacks player {len(parts) + 1}" if len(parts) < players else ""
        raise InputError(f"the strategy is for {len(parts)} of {players} players{lacks}")
    states = _labels("states", document.get("states"))
    actions = _action_labels(document, players)
    rows = np.array(_state_places(states or game.states, game, case))

    strategy = []
    for j, own in enumerate(_player_places(document, game)):
        name, wanted = f"strategy[{own}]", game.actions[j]
        listed = actions[own] or _index_labels(parts[own], wanted)
        offered = listed or wanted
        table = numbers_in(name, parts[own])
        table = table[None, None] if table.ndim == 1 else table
        shape = (game.horizon, len(states or game.states), len(offered))
        require_shape(name, table, shape, "[steps][states][actions]")
        table = distributions(name, table)
        _require_one_reading(table, 1, states, game, 0)
        _require_one_reading(table, 2, listed, game, j + 1)

        places = np.array(places_of(offered, wanted, case))
        played = table[:, rows[rows >= 0]].any(axis=(0, 1))
        if unknown := [offered[a] for a in np.flatnonzero(played & (places < 0))]:
            raise InputError(
                f"the strategy has player {j + 1} play {listing(unknown)}, but that player's "
                f"actions are {listing(wanted)}. For a log, --action-labels declares more"
            )
        mixes = np.zeros((game.horizon, len(rows), len(wanted)))
        for a in np.flatnonzero(places >= 0):
            mixes[..., places[a]] += table[:, rows, a]
        mixes[:, rows < 0] = 1 / len(wanted)
        strategy.append(mixes)
    return strategy, np.flatnonzero(rows < 0).tolist()


def read_features(source: Document, game: Labels, case: Case | None) -> Array:
    """Features [S, A, B, d] in the game's order."""
    document = read_document(source, "features")
    require_known("a features file", document, ["features", "states", "actions"])
    listed = [
        _labels("states", document.get("states")),
        *_action_labels(document, len(game.actions)),
    ]
    wanted = [game.states, *game.actions]
    offered = [own or usual for own, usual in zip(listed, wanted, strict=True)]
    features = numbers_in("features", document["features"])
    dimension = features.shape[-1] if features.ndim else 1
    shape = (*map(len, offered), max(dimension, 1))
    require_shape("features", features, shape, "[states][actions][actions][d]")
    require("features", features, abs(features) <= 1e100, "it must be at most 1e100 in size")
    added_states = 2 if game.horizon > 1 else 0  # for episodes that have ended, or left the log
    require_features((len(game.states) + added_states) * game.sizes.joint_actions, dimension)

    places = [_state_places(offered[0], game, case)]
    places += [places_of(*pair, case) for pair in zip(wanted[1:], offered[1:], strict=True)]
    for axis, labels in enumerate(wanted):
        _require_one_reading(features, axis, listed[axis], game, axis)
        if lacking := [label for label, at in zip(labels, places[axis], strict=True) if at < 0]:
            raise InputError(f"the features lack the states or actions {listing(lacking)}")
    return np.asarray(features[np.ix_(*places)])


def strategy_document(source: StrategySource) -> Mapping[str, Any]:
    """The fields of a strategy, whether it is a file, a result or bare arrays."""
    if isinstance(source, str) and not Path(source).exists():
        raise InputError(
            f"--strategy is {source!r}, which is no file. "
            "Give a file, or `uniform`, or for `certify` also `observed`"
        )
    document = read_document(
        source.to_dict() if isinstance(source, Learned) else source, "strategy"
    )
    is_whole_result = {"format", "method", "states", "actions", "certificate"} <= set(document)
    if not is_whole_result:  # which a later version may have saved, with more to say
        own = [field for field in document if field not in RESULT_FIELDS]
        require_known("a strategy file", own, ["strategy", "states", "actions", "players"])
    return document


def _require_one_reading(
    table: Array, axis: int, listed: list[str] | None, game: Labels, which: int
) -> None:
    """Refuse an axis without labels if the other order of the game's would change the table.

    `which` is 0 for the states and j for the actions of player j.
    """
    if listed is not None or which not in game.other_orders:
        return
    ours, other = [game.states, *game.actions][which], game.other_orders[which]
    if not np.array_equal(table, table.take(places_of(ours, other, "match"), axis)):
        raise InputError(
            f"the file needs the field {'actions' if which else 'states'!r}: without it the order "
            f"could be {listing(other, 4)}, or sorted as text, {listing(ours, 4)}"
        )


def _player_places(document: Mapping[str, Any], game: Labels) -> list[int]:
    """Where each of the game's players stands in the document: by name, or else by order."""
    parts = document["strategy"]
    named = [clean(name) for name in _list("players", document.get("players", []))]
    if named and len(named) != len(parts):
        raise InputError(f"'players' names {len(named)} players, but the strategy has {len(parts)}")
    if places := player_places(game.players, named):
        return places
    if game.players_in_doubt:
        own = zip(parts, _action_labels(document, len(parts)), strict=True)
        shown = [(numbers_in("strategy", part).tolist(), actions) for part, actions in own]
        if any(one != shown[0] for one in shown):
            raise unordered_players(
                game.players, "a strategy with none of their names in 'players'"
            )
    return list(range(len(parts)))


def _action_labels(document: Mapping[str, Any], players: int) -> list[list[str] | None]:
    given = document.get("actions")
    lists = [None] * players if given is None else _list("actions", given)
    if len(lists) != players:
        raise InputError(f"'actions' is for {len(lists)} of {players} players")
    return [_labels("actions", one) for one in lists]


def _index_labels(mix: Any, actions: list[str]) -> list[str] | None:
    """The index of a pandas Series, such as `value_counts` gives, unless it just counts from 0."""
    if not hasattr(mix, "iloc") or mix.ndim != 1:
        return None
    labels = _labels("actions", list(mix.index)) or []
    is_positional = list(mix.index) == list(range(len(mix))) and not set(labels) <= set(actions)
    return None if is_positional else labels


def _labels(field: str, given: Any) -> list[str] | None:
    if given is None:
        return None
    labels = [clean(label) for label in _list(field, given)]
    if len(set(labels)) < len(labels) or not labels:
        raise InputError(f"{field!r} must list different labels, but has {listing(labels)}")
    return labels


def _state_places(states: list[str], game: Labels, case: Case | None) -> list[int]:
    """Where each of the game's states stands, or −1. A game's only state need not be named."""
    is_single = len(states) == len(game.states) == 1 and ONLY_STATE in (*states, *game.states)
    return [0] if is_single else places_of(game.states, states, case)


def _list(field: str, value: Any) -> Sequence[Any]:
    if not isinstance(value, list | tuple | np.ndarray) or getattr(value, "ndim", 1) == 0:
        raise InputError(f"{field!r} must hold lists, but holds {listing([value])}")
    return list(value)
