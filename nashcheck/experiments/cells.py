"""A cell is one point measured with one seed. A table holds all of an experiment's cells."""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from nashcheck.experiments.declaration import Experiment, Measure, Point
from nashcheck.experiments.own_code import describe_error
from nashcheck.profiles import Profile
from nashcheck.seeds import seed_of
from reference_impl import Array, InputError

Values = dict[str, float]


@dataclass(frozen=True)
class Cell:
    """`needs` are the names that the plot will read, so that a misspelt one shows at once."""

    experiment: str
    point: Point
    repeat: int
    seed: int
    needs: frozenset[str]

    def measure(self, measure: Measure) -> Values:
        try:
            values = _as_values(measure(np.random.default_rng(self.seed), **self.point))
        except Exception as error:
            raise InputError(f"{self._place}: {describe_error(error)}") from error
        known = {*self.point, *values}
        if missing := self.needs - known:
            raise InputError(
                f"{self._place}: the panels read {min(missing)!r}, "
                f"but there are only {', '.join(sorted(known))}"
            )
        if twice := values.keys() & {"repeat", *self.point}:
            raise InputError(f"{self._place}: {min(twice)!r} already names a coordinate")
        return values

    @property
    def _place(self) -> str:
        coordinates = ", ".join(f"{name}={value}" for name, value in self.point.items())
        return f"{self.experiment} at {coordinates}"


def cells_of(experiment: Experiment, profile: Profile, seed: int) -> list[Cell]:
    """Point by point. A cell's seed depends on its coordinates, and not on the rest of the grid."""
    name, needs = experiment.id, frozenset(experiment.names)
    return [
        Cell(name, point, repeat, seed_of(seed, name, sorted(point.items()), repeat), needs)
        for point in experiment.points_in(profile)
        for repeat in range(experiment.repeats_in(profile))
    ]


@dataclass(frozen=True, eq=False)
class Table:
    """Each coordinate and each measurement as an array [points, repeats]."""

    columns: Mapping[str, Array]

    @classmethod
    def of(cls, cells: Sequence[Cell], values: Sequence[Values]) -> "Table":
        """A measurement that some cells lack is NaN there."""
        rows = [
            {**cell.point, "repeat": cell.repeat, **measured}
            for cell, measured in zip(cells, values, strict=True)
        ]
        names, shape = dict.fromkeys(name for row in rows for name in row), cells[-1].repeat + 1
        return cls(
            {
                name: np.reshape([row.get(name, np.nan) for row in rows], (-1, shape))
                for name in names
            }
        )

    def __getitem__(self, name: str) -> Array:
        return self.columns[name]

    def where(self, **values: float | str) -> "Table":
        """The points at which these columns have these values."""
        kept = np.ones(len(self["repeat"]), dtype=bool)
        for name, value in values.items():
            kept &= (self[name] == value).all(1)
        return Table({name: column[kept] for name, column in self.columns.items()})

    def csv(self) -> str:
        """One row for each cell."""
        text = io.StringIO()
        rows = zip(*(column.ravel().tolist() for column in self.columns.values()), strict=True)
        csv.writer(text, lineterminator="\n").writerows([list(self.columns), *rows])
        return text.getvalue()


def _as_values(measured: object) -> Values:
    if not isinstance(measured, Mapping):
        raise InputError(f"measure must return a dict of numbers, not {type(measured).__name__}")
    for name, value in measured.items():
        if not (isinstance(name, str) and name.isidentifier()):
            raise InputError(f"measure returned the name {name!r}: use letters, digits and _")
        if np.size(value) != 1 or np.asarray(value).dtype.kind not in "biuf":
            raise InputError(f"measure returned {name}={value!r}, which is not one number")
    return {name: float(np.asarray(value).item()) for name, value in measured.items()}
