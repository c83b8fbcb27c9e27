"""Settings from the environment."""

from __future__ import annotations

import os

from goldseed.gold.errors import InputError


def setting(name: str) -> str | None:
    """An environment variable. One that is set but empty is an error, never a fall-back to a default."""
    value = os.environ.get(name)
    if value is not None and not value.strip():
        raise InputError(f"{name} is set but empty", "Give it a value, or unset it.")
    return value and value.strip()
