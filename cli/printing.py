"""Results on stdout; progress, warnings and errors on stderr; and the exit status."""

from __future__ import annotations

import io
import logging
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import typer

from goldseed.cli.time_left import TimeLeft

if TYPE_CHECKING:
    from goldseed.gold.errors import GoldseedError
    from goldseed.workflows.batch import Failed

T = TypeVar("T")


def _plain(text: str) -> str:
    """Text with no control characters, which a label or a server's reply could use on the terminal."""
    return "".join(char if char.isprintable() or char in "\n\t" else ascii(char)[1:-1] for char in text)


def say(text: str = "") -> None:
    typer.echo(_plain(text))


def table(header: Sequence[str], rows: Iterable[Sequence[object]], indent: str = "") -> None:
    lines = [[str(cell) for cell in row] for row in (header, *rows) if row]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        say(indent + "  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())


def figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


class _Attempt(Protocol):
    @property
    def task(self) -> str: ...
    @property
    def instance(self) -> str | None: ...


def named(result: _Attempt) -> str:
    return f"{result.task}@{result.instance}" if result.instance else result.task


class Run(logging.Handler):
    """One command's output. It shows each warning once."""

    def __init__(self, as_json: bool) -> None:
        super().__init__(logging.WARNING)
        self.as_json, self.status = as_json, 0
        self._warned: set[str] = set()
        self._doing = ""
        self._bar: Any = None
        self._estimates: dict[str, TimeLeft] = {}

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._warned:
            self._warned.add(message)
            self.aside(f"warning: {message}")

    def aside(self, text: str) -> None:
        self.end_progress()
        typer.echo(_plain(text), err=True)

    def progress(self, what: str, done: int, total: int) -> None:
        """On a terminal a bar with the time left, and elsewhere a line for each new step."""
        if not sys.stderr.isatty():
            if what != self._doing:
                self.aside(f"{what} ...")
            self._doing = what
            return
        if self._bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

            columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
            left = TextColumn("{task.fields[left]}")
            self._bar = Progress(*columns, left, console=Console(stderr=True), transient=True)
            self._bar.start()
        if what != self._doing or not self._bar.task_ids:
            for old in self._bar.task_ids:
                self._bar.remove_task(old)
            self._bar.add_task(what, total=total or None, left="")
            self._doing = what
        estimate = self._estimates.setdefault(what, TimeLeft())
        self._bar.update(
            self._bar.task_ids[0], completed=done, left=estimate.at(done, total, time.monotonic())
        )

    def end_progress(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None

    def fail(self, status: int) -> None:
        self.status = max(self.status, status)

    def complain(self, error: GoldseedError) -> None:
        self.aside(f"error: {error}")
        self.fail(error.exit_status)

    def show(self, result: T, render: Callable[[T], None]) -> None:
        """Print a result: as JSON if that was asked for, else through `render`."""
        self.end_progress()
        if self.as_json:
            import msgspec

            from goldseed.gold import store

            typer.echo(msgspec.json.format(store.encode(result)))
        else:
            render(result)

    def each(
        self,
        tasks: list[str],
        job: Callable[[str], T],
        render: Callable[[T], None],
        *,
        as_list: bool,
        failed: dict[str, object] | None = None,
    ) -> list[T]:
        """Do a job for each task, going on past errors."""
        from goldseed.gold.errors import GoldseedError
        from goldseed.workflows.batch import Failed

        def outcome(task: str) -> T | Failed:
            try:
                return job(task)
            except GoldseedError as error:
                return Failed(task, error)

        return self.report(map(outcome, tasks), render, as_list=as_list, failed=failed)

    def report(
        self,
        outcomes: Iterable[T | Failed],
        render: Callable[[T], None],
        *,
        as_list: bool,
        failed: dict[str, object] | None = None,
    ) -> list[T]:
        """Print each outcome as it comes. In JSON, a task that met an error has `failed`'s keys."""
        from goldseed.workflows.batch import Failed

        results: list[T] = []
        document: list[object] = []
        for outcome in outcomes:
            if isinstance(outcome, Failed):
                self.complain(outcome.error)
                document.append({"task": outcome.task, **(failed or {}), "error": str(outcome.error)})
                continue
            results.append(outcome)
            document.append(outcome)
            if not self.as_json:
                self.show(outcome, render)
        self.show(document if as_list else document[0], lambda _: None)
        return results


@contextmanager
def running(as_json: bool) -> Iterator[Run]:
    """Run a command's body, so that it ends with one clear message and the right status, whatever happens."""
    from goldseed.gold.errors import GoldseedError

    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows cannot hold every label's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    run, log = Run(as_json), logging.getLogger("goldseed")
    log.addHandler(run)
    log.propagate = False
    try:
        yield run
    except (typer.Exit, typer.Abort, BrokenPipeError):
        raise
    except Exception as error:
        if os.environ.get("GOLDSEED_DEBUG"):
            raise
        known = error if isinstance(error, GoldseedError) else _unforeseen(error)
        run.complain(known)
        run.show({"error": str(known)}, lambda _: None)
    finally:
        run.end_progress()
        log.removeHandler(run)
        log.propagate = True
    raise typer.Exit(run.status)


def _unforeseen(error: Exception) -> GoldseedError:
    from goldseed.gold.errors import CannotGradeError, InputError

    if isinstance(error, OSError) and error.filename:
        mend = "Check the path and its permissions."
        return InputError(error.strerror or str(error), mend, path=error.filename)
    # Never status 1, which a harness would take for a solver's failure.
    mend = "This is a fault in goldseed. Please report it; GOLDSEED_DEBUG=1 shows where it arose."
    return CannotGradeError(f"{type(error).__name__}: {error}", mend)
