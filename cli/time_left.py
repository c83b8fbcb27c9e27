"""The time left, for a progress bar. rich's own estimate is lost whenever a result is printed."""

from __future__ import annotations

from datetime import timedelta


class TimeLeft:
    """Of one step, at its pace since it began. It begins again when its count falls."""

    def __init__(self) -> None:
        self._began, self._first, self._last = 0.0, 0, float("inf")

    def at(self, done: int, total: int, now: float) -> str:
        if done < self._last or not done:
            self._began, self._first = now, done
        self._last = done
        if not self._first < done < total:
            return ""
        seconds = (now - self._began) * (total - done) / (done - self._first)
        return f"about {timedelta(seconds=round(seconds))} left"
