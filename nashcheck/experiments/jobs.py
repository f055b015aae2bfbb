"""A job measures one point of an experiment with one seed. `Measurements` holds them all."""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from nashcheck.experiments.declaration import Experiment, Measure, Point
from nashcheck.experiments.loading import describe_error
from nashcheck.reproducibility import Profile, seed_of
from reference_impl import Array, InputError

Values = dict[str, float]


@dataclass(frozen=True)
class Job:
    """One point of an experiment, with one seed.

    `needs` are the names that the plot will read, so that a misspelt one shows at once.
    """

    experiment: str
    point: Point
    repeat: int
    seed: int
    needs: frozenset[str]

    def measure(self, measure: Measure) -> Values:
        """Call the measurement. Any error becomes an InputError that names the point."""
        try:
            return self._as_values(measure(np.random.default_rng(self.seed), **self.point))
        except Exception as error:
            place = ", ".join(f"{name}={value}" for name, value in self.point.items())
            raise InputError(f"{self.experiment} at {place}: {describe_error(error)}") from error

    def _as_values(self, measured: object) -> Values:
        """Validate what the measurement returned, and make floats of it. A masked one is NaN."""
        if not isinstance(measured, Mapping):
            raise InputError(f"measure must return a dict, not {type(measured).__name__}")
        for name, value in measured.items():
            if not (isinstance(name, str) and name.isidentifier()):
                raise InputError(f"measure returned the name {name!r}: use letters, digits and _")
            if name in {"repeat", *self.point}:
                raise InputError(f"{name!r} already names a coordinate")
            if np.size(value) != 1 or np.asarray(value).dtype.kind not in "biuf":
                raise InputError(f"measure returned {name}={value!r}, which is not one number")
        known = sorted([*self.point, *measured])
        if missing := self.needs.difference(known):
            only = ", ".join(known)
            raise InputError(f"the panels read {min(missing)!r}, but there are only {only}")
        return {
            name: np.nan if np.ma.is_masked(value) else float(np.asarray(value).item())
            for name, value in measured.items()
        }


def jobs_of(experiment: Experiment, profile: Profile, seed: int) -> list[Job]:
    """An experiment's jobs, point by point. No job's seed depends on the rest of the grid."""
    name = experiment.id
    needs = frozenset(experiment.names)
    return [
        Job(name, point, repeat, seed_of(seed, name, sorted(point.items()), repeat), needs)
        for point in experiment.points_in(profile)
        for repeat in range(experiment.repeats_in(profile))
    ]


@dataclass(frozen=True, eq=False)
class Measurements:
    """An experiment's coordinates and measurements by name, each as an array [points, repeats]."""

    columns: Mapping[str, Array]

    @classmethod
    def of(cls, jobs: Sequence[Job], values: Sequence[Values]) -> "Measurements":
        """Gather the values that each job gave. A measurement that a job lacks is NaN there."""
        rows = [
            {**job.point, "repeat": job.repeat, **measured}
            for job, measured in zip(jobs, values, strict=True)
        ]
        names = dict.fromkeys(name for row in rows for name in row)
        shape = -1, jobs[-1].repeat + 1
        return cls(
            {key: np.reshape([row.get(key, np.nan) for row in rows], shape) for key in names}
        )

    def __getitem__(self, name: str) -> Array:
        return self.columns[name]

    def where(self, **values: float | str) -> "Measurements":
        """The points at which these columns have these values."""
        kept = np.ones(len(self["repeat"]), dtype=bool)
        for name, value in values.items():
            kept &= (self[name] == value).all(1)
        return Measurements({name: column[kept] for name, column in self.columns.items()})

    def csv(self) -> str:
        """The text of a CSV file with one row for each job."""
        text = io.StringIO()
        rows = zip(*(column.ravel().tolist() for column in self.columns.values()), strict=True)
        csv.writer(text, lineterminator="\n").writerows([list(self.columns), *rows])
        return text.getvalue()
