"""Holding back signals, so that none cuts short the clearing away of programs and profiles."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def deferred_signals() -> Iterator[list[int]]:
    """Yield a list that collects each Ctrl-C and SIGTERM. The first takes effect when the block has ended.

    A closed terminal's SIGHUP is dropped, since the solver may still be at work in the window.
    """
    received: list[int] = []

    def record(number: int, frame: object) -> None:
        if number in (signal.SIGINT, signal.SIGTERM):
            received.append(number)

    with ExitStack() as handlers:
        if threading.current_thread() is threading.main_thread():  # no other may set a handler
            for number in signal.Signals:
                if number.name in ("SIGINT", "SIGTERM", "SIGHUP"):  # Windows lacks the last
                    handlers.callback(signal.signal, number, signal.signal(number, record))
        yield received
    if received:
        signal.raise_signal(received[0])
