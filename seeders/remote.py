"""What the seeders of servers have in common."""

from __future__ import annotations

import math
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, TypeAlias

from goldseed.gold.environment import setting
from goldseed.gold.errors import InputError

Json: TypeAlias = dict[str, Any]

KEEPER = ""
"""How a state names the account that owns what a push makes."""


def token_in(variable: str) -> str | None:
    """A token from the environment. An HTTP library would quote a malformed one in its complaint."""
    token = setting(variable)
    if token and not (token.isascii() and token.isprintable()):
        raise InputError(f"{variable} has characters that no token has", "Copy it again.")
    return token


def seconds_to_wait(retry_after: str | None) -> float | None:
    """What a Retry-After header asks for, as a number or as a date. None if it is neither.

    >>> [seconds_to_wait(text) for text in ("2.5", "Sun, 06 Nov 1994 08:49:37 GMT", "nan", "soon", None)]
    [2.5, 0.0, None, None, None]
    """
    with suppress(ValueError):
        return max(seconds, 0.0) if math.isfinite(seconds := float(retry_after or "")) else None
    with suppress(ValueError, TypeError, OverflowError):
        return max((parsedate_to_datetime(retry_after or "") - datetime.now(UTC)).total_seconds(), 0.0)
    return None
