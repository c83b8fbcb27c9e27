"""Slow work on a thread of its own, so that the window goes on answering."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from typing import Generic, TypeVar

from goldseed.gold.source import Progress

T = TypeVar("T")


class BackgroundJob(Generic[T]):
    """One job runs at a time, and only the result of the last to be started counts."""

    def __init__(self) -> None:
        self.status = ""
        """What the job last said of its progress."""
        self._future: Future[T] | None = None
        self._turn = threading.Lock()

    @property
    def running(self) -> bool:
        """Whether there is a result to wait for, or to take."""
        return self._future is not None

    @property
    def done(self) -> bool:
        return self._future is not None and self._future.done()

    def start(self, job: Callable[[Progress], T]) -> None:
        """A job that is cancelled or outdated stops when it next reports its progress."""
        future: Future[T] = Future()
        self._future, self.status = future, "Working…"

        def progress(what: str, done: int, total: int) -> None:
            if self._future is not future:
                raise CancelledError
            self.status = f"{what}: {done / total:.0%}" if total else f"{what}…"

        def run() -> None:
            with self._turn:
                try:
                    progress("Working", 0, 0)
                    future.set_result(job(progress))
                except Exception as error:  # `take` raises it in the window's thread
                    future.set_exception(error)

        threading.Thread(target=run, daemon=True).start()

    def take(self) -> T:
        """The result, once it is there."""
        future = self._future
        assert future is not None
        try:
            return future.result()
        finally:
            self._future = None

    def cancel(self) -> None:
        self._future = None
