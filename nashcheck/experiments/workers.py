"""Where jobs are measured: on local cores, or on a Dask cluster. Each yields as they finish."""

import os
import pickle
import signal
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager
from functools import lru_cache

from joblib import Parallel, delayed

from nashcheck.experiments.declaration import Measure
from nashcheck.experiments.jobs import Job, Values
from nashcheck.experiments.loading import describe_error, package_digest
from reference_impl import InputError

Finished = tuple[Job, Values]

Workers = Callable[[bytes, Sequence[Job]], Iterator[Finished]]
"""Runs a pickled measurement on each job, and yields the results as they come."""

CONNECT_SECONDS = 10
RESUME = "the finished jobs are kept. To go on, add --resume (in Python, resume=True)"


@contextmanager
def local_workers(processes: int | None) -> Iterator[Workers]:
    """Yield workers that are local processes, by default one for each core.

    With `processes` 1, this process does the work.
    """
    with Parallel(
        processes or -1,
        return_as="generator_unordered",
        initializer=_start_worker,
        initargs=(os.getpid(), uuid.uuid4()),
    ) as parallel:

        def spread(packed: bytes, jobs: Sequence[Job]) -> Iterator[Finished]:
            try:
                yield from parallel(delayed(_measure)(job, packed) for job in jobs)
            except BrokenExecutor as error:
                raise ChildProcessError(
                    f"a worker died, perhaps out of memory; {RESUME}"
                ) from error

        yield spread


def _start_worker(parent: int, run: uuid.UUID) -> None:
    """Make a new worker ignore Ctrl-C, and end when its parent does, even if that is killed.

    `run` differs for each run, so that joblib reuses no old worker with the modules that it
    imported.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with_parent(parent)


def end_with_parent(parent: int) -> None:
    """From now on, this process ends soon after the process `parent` does."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def dask_workers(address: str) -> Iterator[Workers]:
    """Yield the workers of the Dask cluster at `address`. A lost worker's jobs go to the others."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise InputError("a scheduler needs Dask: install the extra nashcheck[dask]") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address!r}: {error}") from None

    def spread(packed: bytes, jobs: Sequence[Job]) -> Iterator[Finished]:
        shared = {"packed": packed, "digest": package_digest()}
        futures = client.map(_measure_remotely, jobs, pure=False, **shared)
        try:
            for future in as_completed(futures, loop=client.loop):
                yield future.result()
        except (CancelledError, KilledWorker) as error:
            raise ConnectionError(f"the cluster gave up ({error}); {RESUME}") from error

    with client:
        yield spread


@lru_cache(maxsize=1)
def _unpack(packed: bytes) -> Measure:
    try:
        measure: Measure = pickle.loads(packed)
    except (ImportError, AttributeError) as error:
        raise InputError(f"a worker cannot load the measurement: {describe_error(error)}") from None
    return measure


def _measure(job: Job, packed: bytes) -> Finished:
    return job, job.measure(_unpack(packed))


def _measure_remotely(job: Job, packed: bytes, digest: str) -> Finished:
    if package_digest() != digest:
        raise InputError("a Dask worker runs other nashcheck code than this: install the same")
    return _measure(job, packed)
