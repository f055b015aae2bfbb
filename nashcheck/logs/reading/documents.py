"""Strategies and features in JSON, matched to a game by their labels."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from nashcheck.logs.reading.labels import clean, listing, places_of
from nashcheck.logs.reading.log import Labels
from nashcheck.logs.reading.options import Case
from nashcheck.logs.reading.sources import PathLike
from nashcheck.logs.reading.text import read_text
from reference_impl import Array, InputError, Strategy
from reference_impl.numerics.checks import distributions, numbers, require_shape

FORMAT = 1

Document = PathLike | Mapping[str, Any] | Sequence[ArrayLike] | Array
"""A JSON file, its contents, or just the arrays that it would hold."""


@runtime_checkable
class Learned(Protocol):
    """The result of `solve` or `certify`."""

    def to_dict(self) -> dict[str, Any]: ...


StrategySource = Document | Learned


def read_document(source: Document, *fields: str) -> Mapping[str, Any]:
    """An object that has these fields. Bare arrays stand for the first field."""
    name, content = f"the {fields[0]} object", source
    if isinstance(source, str | os.PathLike):
        name = str(source)
        try:
            content = json.loads(read_text(Path(source)), object_pairs_hook=_without_repeats)
        except (json.JSONDecodeError, RecursionError) as error:
            raise InputError(f"{name} is not valid JSON: {error}") from None
    document = content if isinstance(content, Mapping) else {fields[0]: content}
    if clean(document.get("format", FORMAT)) != str(FORMAT):
        raise InputError(
            f"{name} has format {document['format']!r}, but this nashcheck reads format {FORMAT}. "
            "A newer format needs a newer nashcheck"
        )
    for field in fields:
        if field not in document:
            raise InputError(f"{name} has no field {field!r}; it has {listing(document)}")
    for field in document:
        meant = str(field).strip().lower().replace(" ", "_").replace("-", "_")
        if field != meant and meant in ("states", "actions", "initial_state", "format"):
            raise InputError(f"{name} has the field {field!r}, which must be spelt {meant!r}")
    return document


def read_strategy(
    source: StrategySource, game: Labels, case: Case | None
) -> tuple[Strategy, list[int]]:
    """A strategy in the game's order, and the states that it lacks, where it is uniform.

    An action that it lacks has probability 0.
    """
    if isinstance(source, str) and not Path(source).exists():
        raise InputError(
            f"--strategy is {source!r}, which is no file. "
            "Give a file, or `uniform`, or for `certify` also `observed`"
        )
    document = read_document(
        source.to_dict() if isinstance(source, Learned) else source, "strategy"
    )
    parts, players = _list("strategy", document["strategy"]), len(game.actions)
    if len(parts) != players:
        lacks = f": it lacks player {len(parts) + 1}" if len(parts) < players else ""
        raise InputError(f"the strategy is for {len(parts)} of {players} players{lacks}")
    own = _own_labels(document, game)
    rows = np.array(_state_places(own, game, case))

    strategy = []
    for j, part in enumerate(parts):
        name, table = f"strategy[{j}]", numbers(f"strategy[{j}]", part)
        table = table[None, None] if table.ndim == 1 else table
        shape = (game.horizon, len(own.states), len(own.actions[j]))
        require_shape(name, table, shape, "[steps][states][actions]")
        table = distributions(name, table)
        places = np.array(places_of(own.actions[j], game.actions[j], case))
        played = table[:, rows[rows >= 0]].any(axis=(0, 1))
        if unknown := [own.actions[j][a] for a in np.flatnonzero(played & (places < 0))]:
            raise InputError(
                f"the strategy has player {j + 1} play {listing(unknown)}, but that player's "
                f"actions are {listing(game.actions[j])}. For a log, --action-labels declares more"
            )
        mixes = table[:, rows] @ (places[:, None] == np.arange(len(game.actions[j])))
        mixes[:, rows < 0] = 1 / len(game.actions[j])
        strategy.append(mixes)
    return strategy, np.flatnonzero(rows < 0).tolist()


def read_features(source: Document, game: Labels, case: Case | None) -> Array:
    """Features [S, A, B, d] in the game's order."""
    document = read_document(source, "features")
    own, features = _own_labels(document, game), numbers("features", document["features"])
    shape = (len(own.states), *map(len, own.actions), *(features.shape[-1:] or [1]))
    require_shape("features", features, shape, "[states][actions][actions][d]")
    wanted = [game.states, *game.actions]
    places = [_state_places(own, game, case)]
    places += [places_of(*pair, case) for pair in zip(game.actions, own.actions, strict=True)]
    for labels, found in zip(wanted, places, strict=True):
        if lacking := [label for label, place in zip(labels, found, strict=True) if place < 0]:
            raise InputError(f"the features lack the states or actions {listing(lacking)}")
    return np.asarray(features[np.ix_(*places)])


def _own_labels(document: Mapping[str, Any], game: Labels) -> Labels:
    """A document's labels. Where it gives none, its arrays follow the game's order."""
    states, actions = document.get("states"), document.get("actions")
    if actions is not None and len(_list("actions", actions)) != len(game.actions):
        raise InputError(f"'actions' is for {len(actions)} of {len(game.actions)} players")
    return Labels(
        game.horizon,
        _labels("states", states, game.states),
        [
            _labels("actions", None if actions is None else actions[j], usual)
            for j, usual in enumerate(game.actions)
        ],
    )


def _labels(field: str, given: Any, usual: list[str]) -> list[str]:
    if given is None:
        if all(map(str.isdecimal, usual)) and usual != sorted(usual, key=int):
            raise InputError(
                f"the file needs the field {field!r}: labels sort as text, which puts "
                f"{listing(usual, 4)} in another order than their numbers"
            )
        return usual
    labels = [clean(label) for label in _list(field, given)]
    if len(set(labels)) < len(labels) or not labels:
        raise InputError(f"{field!r} must list different labels, but has {listing(labels)}")
    return labels


def _state_places(own: Labels, game: Labels, case: Case | None) -> list[int]:
    """A single state needs no name."""
    single = len(own.states) == len(game.states) == 1
    return [0] if single else places_of(game.states, own.states, case)


def _list(field: str, value: Any) -> Sequence[Any]:
    if not isinstance(value, list | tuple | np.ndarray):
        raise InputError(f"{field!r} must hold lists, but holds {listing([value])}")
    return list(value)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in fields:
            raise InputError(f"the field {name!r} is given twice")
        fields[name] = value
    return fields
