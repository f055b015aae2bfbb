"""Run experiments on many cores, and resume a run that was stopped."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from rich.progress import Progress

from nashcheck.experiments.cells import Cell, Table, cells_of
from nashcheck.experiments.declaration import Experiment
from nashcheck.experiments.folder import result_names, set_aside, write_results
from nashcheck.experiments.journal import Journal
from nashcheck.experiments.own_code import pickled
from nashcheck.experiments.results import Result
from nashcheck.experiments.workers import RESUME, Workers, dask_workers, local_workers
from nashcheck.files import Output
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
    resume: bool = False,
    keep_others: bool = True,
) -> list[Result]:
    """Run experiments, and write rates.json and each one's ID.svg, ID.png and ID.csv.

    Args:
        *experiments: The experiments to run.
        out: The folder for the files. Earlier results of the same names move to its `.earlier`.
        profile: "quick" or "full", which chooses each experiment's points and repeats.
        seed: The seed from which each job's own is made.
        jobs: The number of local processes. By default there is one for each core.
        scheduler: The address of a Dask scheduler, whose workers replace the local processes.
        resume: Whether to reuse the finished jobs of a run that was stopped in `out`. Nothing
            checks that the code and the data are still the same.
        keep_others: Whether earlier results of other experiments stay in place.

    Returns:
        A result for each experiment, in order.

    Raises:
        InputError: If a measurement fails, or a file that `run` did not write is in the way.
    """
    ids = [experiment.id for experiment in experiments]
    for name, count in Counter(map(str.casefold, ids)).items():
        if count > 1:
            raise InputError(f"two experiments have the id {name!r}, and would share their files")
    origin = provenance(seed, profile)
    measures = [pickled(experiment.measure) for experiment in experiments]
    output, names = Output(Path(out), "rates"), result_names(ids)
    output.require_free(*names)
    journals = [Journal(output, name) for name in ids]

    pool = local_workers(jobs) if scheduler is None else dask_workers(scheduler)
    try:
        with pool as workers, progress() as bars:
            set_aside(
                output, [one for one in output.own_files() if one in names or not keep_others]
            )
            for journal in [] if resume else journals:
                journal.remove()
            results = [
                _measure(one, measure, cells_of(one, profile, seed), journal, workers, bars)
                for one, measure, journal in zip(experiments, measures, journals, strict=True)
            ]
            bars.add_task("drawing", total=None)
            write_results(results, origin, output)
    except KeyboardInterrupt:
        print(f"Stopped: {RESUME}.", file=sys.stderr)
        raise
    for journal in journals:
        journal.remove()
    return results


def _measure(
    experiment: Experiment,
    measure: bytes,
    cells: Sequence[Cell],
    journal: Journal,
    workers: Workers,
    bars: Progress,
) -> Result:
    """Run the jobs that the journal lacks, with the experiment's pickled `measure`."""
    done = journal.read()
    missing = [cell for cell in cells if cell.seed not in done]
    task = bars.add_task(experiment.id, total=len(cells), completed=len(cells) - len(missing))
    for cell, values in workers(measure, missing):
        journal.add(cell.seed, values)
        done[cell.seed] = values
        bars.advance(task)
    return Result.of(experiment, Table.of(cells, [done[cell.seed] for cell in cells]))
