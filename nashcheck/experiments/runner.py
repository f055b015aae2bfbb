"""Run experiments on many cores, and resume a run that was stopped."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rich.progress import Progress

from nashcheck.experiments.cells import Cell, Table, Values, cells_of
from nashcheck.experiments.declaration import Experiment
from nashcheck.experiments.folder import set_aside, write_results
from nashcheck.experiments.journal import Journal
from nashcheck.experiments.results import Result
from nashcheck.experiments.workers import Workers, dask_workers, local_workers
from nashcheck.profiles import Profile
from nashcheck.progress import progress
from nashcheck.provenance import provenance
from reference_impl import InputError


def run(
    *experiments: Experiment,
    out: Path | str,
    profile: Profile = Profile.QUICK,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> list[Result]:
    """Write rates.json, and ID.svg, ID.png and ID.csv for each experiment, into `out`.

    A run that was stopped there resumes, unless its code or its measurements have changed.
    """
    out = Path(out)
    ids = [experiment.id for experiment in experiments]
    set_aside(out, dict.fromkeys(ids))
    for name, count in Counter(map(str.casefold, ids)).items():
        if count > 1:
            raise InputError(f"two experiments have the id {name!r}, and would share their files")
    origin = provenance(seed, profile)
    journals = [Journal(out / ".cells" / f"{name}.jsonl") for name in ids]
    pool = local_workers(jobs) if scheduler is None else dask_workers(scheduler)
    with pool as workers, progress() as bars:
        results = [
            _measure(experiment, cells_of(experiment, profile, seed), journal, workers, bars)
            for experiment, journal in zip(experiments, journals, strict=True)
        ]
        bars.add_task("drawing", total=None)
        write_results(results, origin, out)
    for journal in journals:
        journal.remove()
    return results


def _measure(
    experiment: Experiment,
    cells: Sequence[Cell],
    journal: Journal,
    workers: Workers,
    bars: Progress,
) -> Result:
    """Measure the cells that the journal lacks.

    Data, closures and libraries can change with no edit to the user's code. So the first cell kept
    at each point is measured again, and if one differs the whole journal is dropped.
    """
    task = bars.add_task(experiment.id, total=len(cells))
    done = journal.read()
    kept = [cell for cell in cells if cell.seed in done]
    probes = {str(cell.point): cell for cell in reversed(kept)}
    again = list(workers(experiment.measure, list(probes.values())))
    if not all(_agree(values, done[cell.seed]) for cell, values, _ in again):
        journal.remove()
        done = {}
    missing = [cell for cell in cells if cell.seed not in done]
    bars.advance(task, len(cells) - len(missing))
    for cell, values, files in workers(experiment.measure, missing):
        journal.add(cell.seed, values, files)
        done[cell.seed] = values
        bars.advance(task)
    return Result.of(experiment, Table.of(cells, [done[cell.seed] for cell in cells]))


def _agree(new: Values, old: Values) -> bool:
    """Up to rounding, which may differ between workers."""
    return new.keys() == old.keys() and all(
        np.isclose(new[name], old[name], rtol=1e-9, atol=0, equal_nan=True) for name in new
    )
