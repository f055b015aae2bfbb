"""Run experiments on many cores, keep their cells, and write their figures and data."""

from collections import Counter
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from nashcheck.experiments.cells import Table, cells_of
from nashcheck.experiments.declaration import Experiment
from nashcheck.experiments.results import Rates, Result
from nashcheck.experiments.store import Store, fingerprint
from nashcheck.experiments.workers import Workers, dask_workers, local_workers
from nashcheck.files import replacing, write_text
from nashcheck.profiles import Profile
from nashcheck.provenance import provenance
from reference_impl import InputError

CELLS = ".cells"
"""The folder, inside the output folder, in which finished cells are kept."""


def run(
    *experiments: Experiment,
    out: Path | str,
    profile: Profile = Profile.QUICK,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> list[Result]:
    """Write rates.json, and ID.svg, ID.png and ID.csv for each experiment, into `out`.

    Cells that an earlier run of the same code finished there are not measured again.
    """
    out, origin = Path(out), provenance(seed, profile)
    for name, count in Counter(one.id.casefold() for one in experiments).items():
        if count > 1:
            raise InputError(f"two experiments have the id {name!r}, and would share their files")
    stores = [Store(out / CELLS / f"{one.id}-{fingerprint(one.measure)}") for one in experiments]
    pool = local_workers(jobs) if scheduler is None else dask_workers(scheduler)
    with pool as workers, _progress() as progress:
        results = [
            _resume(experiment, profile, seed, store, workers, progress)
            for experiment, store in zip(experiments, stores, strict=True)
        ]
        (out / "rates.json").unlink(missing_ok=True)  # it must not describe another run's figures
        for result in progress.track(results, description="drawing"):
            _write(result, out)
    rates = Rates(provenance=origin, experiments=[result.summary() for result in results])
    write_text(out / "rates.json", rates.model_dump_json(indent=1) + "\n")
    return results


def _resume(
    experiment: Experiment,
    profile: Profile,
    seed: int,
    store: Store,
    workers: Workers,
    progress: Progress,
) -> Result:
    cells = cells_of(experiment, profile, seed)
    done = {cell.seed: values for cell in cells if (values := store.get(cell)) is not None}
    task = progress.add_task(experiment.id, total=len(cells), completed=len(done))
    if missing := [cell for cell in cells if cell.seed not in done]:
        for cell, values in workers(experiment.measure, missing):
            store.put(cell, values)
            done[cell.seed] = values
            progress.advance(task)
    return Result.of(experiment, Table.of(cells, [done[cell.seed] for cell in cells]))


def _write(result: Result, out: Path) -> None:
    from nashcheck.experiments.plots import picture  # workers have no use for matplotlib

    write_text(out / f"{result.experiment.id}.csv", result.table.csv())
    for kind in ("svg", "png"):
        with replacing(out / f"{result.experiment.id}.{kind}") as scratch:
            scratch.write_bytes(picture(result, kind))


def _progress() -> Progress:
    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    return Progress(
        *columns,
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
