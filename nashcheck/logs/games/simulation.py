"""Logs drawn from a known game."""

import csv
import io
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
from numpy.random import Generator

import reference_impl as ref
from nashcheck.files import replacing
from nashcheck.logs.games.known import KnownGame, extent
from nashcheck.logs.reading.labels import FORMULA
from nashcheck.logs.reading.options import LogOptions
from nashcheck.logs.reading.sources import database
from reference_impl import Array, InputError, Strategy

MOST_ROWS = 10_000_000
"""A log of more rounds than this has one row, with a count, for all equal rounds."""

CSV = "FORMAT csv, COMPRESSION none"
FORMS = {".parquet": "FORMAT parquet", ".tsv": f"{CSV}, SEP '\t'"}


@dataclass(frozen=True, eq=False)
class Sample:
    """A simulated log. `nashcheck.solve(sample.columns, **sample.options)` solves it."""

    columns: dict[str, Array]
    options: LogOptions

    def command(self, path: Path) -> str:
        """The shell command that solves this log, once it is written to `path`."""
        options: dict[str, Any] = dict(self.options)
        words = ["nashcheck", "solve", f"./{path}" if str(path).startswith("-") else str(path)]
        words += ["--reward-range", *(_shortest(end) for end in options["reward_range"])]
        if "horizon" in options:
            words += ["--horizon", str(options["horizon"])]
            words += ["--state-labels", _as_option(options["state_labels"])]
        for labels in options["action_labels"]:
            words += ["--action-labels", _as_option(labels)]
        return shlex.join(words)

    def write(self, path: Path) -> None:
        """As Parquet, TSV or CSV, as the suffix says.

        In text, an apostrophe keeps a spreadsheet from running a label as a formula.
        """
        if path.suffix.lower() not in ("", ".csv", ".txt", *FORMS):
            raise InputError(f"--out is {path}, but a log is written as .csv, .tsv or .parquet")
        form = FORMS.get(path.suffix.lower(), CSV)
        named = [self.options.get("state_labels"), *(self.options["action_labels"] or [])]
        labels = [str(label) for some in named for label in some or []]
        formulas = [label for label in labels if FORMULA.match(label) and form.startswith(CSV)]
        cells = [
            f"if(list_contains($1::VARCHAR[], {name}), chr(39), '') || nullif({name}, '') AS {name}"
            if column.dtype == object
            else name
            for name, column in self.columns.items()
        ]
        with database() as (connection, _), replacing(path) as scratch:
            connection.register("log", self.columns)
            try:
                connection.execute(
                    f"COPY (SELECT {', '.join(cells)} FROM log) TO $2 ({form})",
                    [formulas, str(scratch.resolve())],
                )
            except duckdb.IOException as error:
                raise InputError(f"{path} cannot be written: {error}") from None


def simulate(game: KnownGame, behaviour: Strategy, episodes: int, rng: Generator) -> Sample:
    """Whole episodes, as rows in random order. Each reward is one end of the payoffs' range."""
    sizes, labels, payoffs = game.unit.sizes, game.labels, game.payoffs
    low, high = game.payoff_range
    if sizes.players == 2 and np.ptp(payoffs.sum(-1)) <= 1e-12 * (high - low):
        payoffs = payoffs[..., :1]
        low, high = extent(payoffs)

    moves = ref.sample_episodes(game.unit, behaviour, episodes, rng).next_counts.astype(int)
    if sizes.horizon == 1:
        moves = moves.sum(-1, keepdims=True)
    keys, counts = np.argwhere(moves), moves[moves > 0]
    for chances in np.moveaxis((payoffs - low) / (high - low), -1, 0):
        keys, counts = _split(keys, counts, rng.binomial(counts, chances[tuple(keys.T[:3])]))
    step, state, joint_action, successor, *wins = keys.T

    columns: dict[str, Array] = {}
    options = LogOptions(reward_range=(low, high), action_labels=labels.actions)
    if sizes.horizon * sizes.states > 1:
        ahead = np.where(step < sizes.horizon - 1, successor, sizes.states)
        columns["step"], columns["state"] = step, _named(labels.states, state)
        columns["next_state"] = _named([*labels.states, ""], ahead)
        options |= LogOptions(horizon=sizes.horizon, state_labels=labels.states)
    for j, own in enumerate(np.unravel_index(joint_action, sizes.actions)):
        columns[f"action_{j + 1}"] = _named(labels.actions[j], own)
    for j, won in enumerate(wins):
        columns["reward" if len(wins) == 1 else f"reward_{j + 1}"] = np.where(won, high, low)

    if episodes * sizes.horizon > MOST_ROWS:
        return Sample(columns | {"count": counts}, options)
    order = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    return Sample({name: column[order] for name, column in columns.items()}, options)


def _split(keys: Array, counts: Array, wins: Array) -> tuple[Array, Array]:
    """Each row as two, with a new last key: 0 for its losses and 1 for its wins."""
    keys = np.column_stack([np.tile(keys, (2, 1)), np.repeat([0, 1], len(keys))])
    counts = np.concatenate([counts - wins, wins])
    return keys[counts > 0], counts[counts > 0]


def _named(labels: Sequence[str], places: Array) -> Array:
    return np.asarray(np.array(labels, dtype=object)[places])


def _shortest(number: float) -> str:
    return repr(number).removesuffix(".0")


def _as_option(labels: Sequence[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(labels)
    return line.getvalue().removesuffix("\r\n")
