"""One policy for trying a request or a step again, and one for waiting until a server has finished."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TypeVar

import tenacity

from goldseed.gold.errors import TransientError, UnreachableError, warn

T = TypeVar("T")

PAUSES: tuple[float, ...] = (0.25, 1.0, 4.0)
"""Seconds before each further try, unless the server asks for longer."""
LONGEST_PAUSE = 65.0
"""Enough for a rate limit that counts by the minute. A server that asks for more is not waited for."""
THROTTLE_PAUSE = 21.0
"""After a 429 that names no time. Three of these outlast that minute."""
FIRST_POLL = 0.1


class ThrottledError(TransientError):
    """The server answered 429, so the request had no effect and can always be sent again."""


def busy_error(problem: str, status: int, headers: Mapping[str, str]) -> TransientError:
    """The error for an answer of 408, 429 or 5xx, with the pause that it asks for."""
    from urllib3 import Retry
    from urllib3.exceptions import InvalidHeader

    kind = ThrottledError if status == 429 else TransientError
    error = kind(problem, "Run the command again later.")
    error.retry_after = THROTTLE_PAUSE if status == 429 else 0.0
    with suppress(InvalidHeader):
        error.retry_after = Retry().parse_retry_after(headers.get("Retry-After", ""))
    return error


def retried(step: Callable[[], T], *, repeatable: bool = True) -> T:
    """Run a step, and again if a server was busy or its reply was lost.

    A step that is not `repeatable` could make something twice, so it is tried again only after a 429.
    """

    def worth_retrying(error: BaseException) -> bool:
        kind = TransientError if repeatable else ThrottledError
        return isinstance(error, kind) and error.retry_after <= LONGEST_PAUSE

    return tenacity.Retrying(
        retry=tenacity.retry_if_exception(worth_retrying),
        stop=tenacity.stop_after_attempt(len(PAUSES) + 1),
        wait=_pause,
        before_sleep=lambda state: warn(f"trying again after: {_error_of(state).problem}"),
        reraise=True,
    )(step)


def _error_of(state: tenacity.RetryCallState) -> TransientError:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, TransientError)
    return error


def _pause(state: tenacity.RetryCallState) -> float:
    usual = max(PAUSES[: state.attempt_number], default=0.0)
    return max(usual, _error_of(state).retry_after)


def poll(outcome: Callable[[], T | None], seconds: float, too_late: UnreachableError) -> T:
    """Ask, less and less often, until the outcome is true. After `seconds`, raise `too_late`."""
    result = tenacity.Retrying(
        retry=tenacity.retry_if_not_result(bool),
        stop=tenacity.stop_before_delay(seconds),
        wait=tenacity.wait_exponential(FIRST_POLL, max=5.0, exp_base=1.1),
        retry_error_callback=lambda state: None,
    )(outcome)
    if not result:
        raise too_late
    return result
