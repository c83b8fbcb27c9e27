"""Settings from the environment, and secrets in the user's configuration folder."""

from __future__ import annotations

import os
import secrets

from goldseed.gold.errors import InputError
from goldseed.gold.files import explained, read_bytes, write_atomic


def setting(name: str) -> str | None:
    """An environment variable. One that is set but empty is an error, never a fall-back to a default."""
    value = os.environ.get(name)
    if value is not None and not value.strip():
        raise InputError(f"{name} is set but empty", "Give it a value, or unset it.")
    return value and value.strip()


def kept_secret(name: str) -> str:
    """The text in a file of the user's configuration, which is filled at random on first use."""
    import platformdirs
    from filelock import FileLock

    path = platformdirs.user_config_path("goldseed") / name
    if not path.exists():
        with explained(path, "write"), FileLock(path.with_suffix(".lock"), timeout=30):
            if not path.exists():
                write_atomic(path, secrets.token_hex(32), private=True)
    if text := read_bytes(path).decode(errors="replace").strip():
        return text
    raise InputError("it is empty", "Restore it, or delete it to have a new one made.", path=path)
