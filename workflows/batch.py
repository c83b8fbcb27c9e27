"""Doing one job for many tasks: in this process, in several, or on a Dask cluster."""

from __future__ import annotations

import multiprocessing
import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic, Protocol, TypeAlias, TypeVar

from goldseed.gold.errors import GoldseedError, InputError, UnreachableError, collect_warnings, warn
from goldseed.gold.source import Progress, silent
from goldseed.grading.threads import cores, limited_to

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
Shard: TypeAlias = tuple[int, int]
"""Which share of the work, counting from 1, and of how many."""

_CONNECT_SECONDS = 15
_WORKER_SECONDS = 300


class BatchJob(Protocol[T_co]):
    """Any function that can be pickled, given all its arguments but one."""

    def __call__(self, *, progress: Progress) -> T_co: ...


@dataclass(frozen=True)
class Failed:
    """One task of many that could not be done. The others go on."""

    task: str
    error: GoldseedError


def share_of(work: Sequence[T], shard: Shard) -> Sequence[T]:
    """Dealt like cards, so that each share has some of the slow families."""
    return work[shard[0] - 1 :: shard[1]]


def run_jobs(
    jobs: Sequence[BatchJob[T]], doing: str, processes: int | None, scheduler: str | None, progress: Progress
) -> Iterator[T | GoldseedError]:
    """Each job's result, or the error that it met, in the jobs' order. Their warnings are given here."""
    processes = min(processes or cores(), len(jobs))
    if not jobs or (scheduler is None and processes == 1):
        yield from (_attempt(job, progress) for job in jobs)
        return
    threads = 1 if scheduler else max(1, cores() // processes)  # Dask gives each job one core
    with _cluster(scheduler) if scheduler else _pool(processes) as executor:
        futures = [executor.submit(_Errand(job, threads)) for job in jobs]
        try:
            for done, future in enumerate(futures):
                progress(doing, done, len(jobs))
                yield _collected(future)
        finally:
            for future in futures:
                future.cancel()


def _attempt(job: BatchJob[T], progress: Progress) -> T | GoldseedError:
    try:
        return job(progress=progress)
    except GoldseedError as error:
        return error


@dataclass(frozen=True, repr=False)  # Dask logs the repr of a job that fails, and a seed may be secret
class _Errand(Generic[T]):
    job: BatchJob[T]
    threads: int

    def __call__(self) -> tuple[T | GoldseedError, list[str]]:
        with collect_warnings() as warnings, limited_to(self.threads):
            return _attempt(self.job, silent), warnings


def _collected(future: Future[tuple[T | GoldseedError, list[str]]]) -> T | GoldseedError:
    try:
        result, warnings = future.result()
    except BrokenExecutor as error:
        mend = "It may have run out of memory. Run the command again, with fewer --jobs."
        raise UnreachableError("a worker process died", mend) from error
    for warning in warnings:
        warn(warning)
    return result


def _pool(processes: int) -> Executor:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads would only spin against each other
    return ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _end_with_parent)


def _end_with_parent() -> None:
    """A worker of a pool would otherwise wait for ever once its parent has been killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    """Dask's scheduler gives the jobs of a lost worker to the others."""
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise InputError("--scheduler needs Dask", "Install goldseed with its extra `dask`.") from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise InputError(f"{address} is no scheduler's address", "Write it like tcp://host:8786.") from error
    except OSError as error:
        raise UnreachableError("no Dask scheduler answers", "Check the address.", path=address) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
            yield client.get_executor(pure=False)
        except (TimeoutError, KilledWorker, CancelledError) as error:
            mend = "See to its workers, and run the command again: what is done is kept."
            raise UnreachableError(f"the cluster gave up ({error})", mend, path=address) from error
