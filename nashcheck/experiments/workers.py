"""Where cells are measured: on local cores, or on a Dask cluster. Each yields as they finish."""

import pickle
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager
from functools import lru_cache

from joblib import Parallel, delayed

from nashcheck.experiments.cells import Cell, Values
from nashcheck.experiments.declaration import Measure
from nashcheck.experiments.own_code import describe_error, pickled
from nashcheck.experiments.store import package_digest
from reference_impl import InputError

Finished = tuple[Cell, Values]
Workers = Callable[[Measure, Sequence[Cell]], Iterator[Finished]]

CONNECT_SECONDS = 10
KEPT = "the finished cells are kept, so run again to resume"


@contextmanager
def local_workers(jobs: int | None) -> Iterator[Workers]:
    """`jobs` processes, by default one for each core. With 1, this process does the work."""
    with Parallel(
        jobs or -1,
        return_as="generator_unordered",
        initializer=signal.signal,  # Ctrl-C is for the parent, which then stops the workers
        initargs=(signal.SIGINT, signal.SIG_IGN),
    ) as parallel:

        def spread(measure: Measure, cells: Sequence[Cell]) -> Iterator[Finished]:
            packed = pickled(measure)
            try:
                yield from parallel(delayed(_measure)(cell, packed) for cell in cells)
            except BrokenExecutor as error:
                raise ChildProcessError(f"a worker died, perhaps out of memory; {KEPT}") from error

        yield spread


@contextmanager
def dask_workers(address: str) -> Iterator[Workers]:
    """The workers of a running cluster. Dask gives a lost worker's cells to the others."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise InputError("a scheduler needs Dask: install the extra nashcheck[dask]") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address!r}: {error}") from None

    def spread(measure: Measure, cells: Sequence[Cell]) -> Iterator[Finished]:
        shared = {"packed": pickled(measure), "digest": package_digest()}
        futures = client.map(_measure_remotely, cells, pure=False, **shared)
        try:
            for future in as_completed(futures, loop=client.loop):
                yield future.result()
        except (CancelledError, KilledWorker) as error:
            raise ConnectionError(f"the cluster gave up ({error}); {KEPT}") from error

    with client:
        yield spread


@lru_cache(maxsize=1)
def _unpack(packed: bytes) -> Measure:
    try:
        measure: Measure = pickle.loads(packed)
    except (ImportError, AttributeError) as error:
        raise InputError(f"a worker cannot load the measurement: {describe_error(error)}") from None
    return measure


def _measure(cell: Cell, packed: bytes) -> Finished:
    return cell, cell.measure(_unpack(packed))


def _measure_remotely(cell: Cell, packed: bytes, digest: str) -> Finished:
    if package_digest() != digest:
        raise InputError("a Dask worker runs other nashcheck code than this: install the same")
    return _measure(cell, packed)
