"""Names and passwords of the accounts that goldseed makes, and where servers are.

Passwords derive from one secret, so any machine that has it can take over a push without its receipt.
"""

from __future__ import annotations

import hashlib
import hmac
import re
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs

from goldseed.gold.environment import kept_secret, setting
from goldseed.gold.errors import InputError

DOMAIN = "goldseed.invalid"
"""Reserved, so an address in it marks an account as goldseed's and reaches nobody."""


def server_address(given: str | None, variable: str) -> str | None:
    """The address from `--url`, else from the environment, with no slash at its end."""
    address = given if given is not None else setting(variable)
    if address is None:
        return None
    origin = "--url" if given is not None else variable
    try:
        parts = urlsplit(address)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise InputError(f"{origin} is not a server's address", "Write it like http://localhost:8080.")
    if parts.username or parts.password:
        raise InputError(f"{origin} holds a login", "Give credentials in environment variables instead.")
    return address.rstrip("/")


def cache_folder() -> Path:
    return Path(setting("GOLDSEED_CACHE") or platformdirs.user_cache_dir("goldseed"))


def secret() -> str:
    """GOLDSEED_SECRET, or else the one in the user's configuration, which is made on first use."""
    return setting("GOLDSEED_SECRET") or kept_secret("secret")


def password(account: str) -> str:
    """The same for the same secret and account, and fit for every server's rules."""
    return "Gs7-" + hmac.new(secret().encode(), account.encode(), hashlib.sha256).hexdigest()[:20]


def email(account: str) -> str:
    return f"{account}@{DOMAIN}"


def slug(task: str) -> str:
    """A task's name in a form that any server and file system takes."""
    plain = re.sub(r"[^a-z0-9_-]+", "-", task.lower())[:40]
    return plain if plain == task.lower() else f"{plain}-{hashlib.sha256(task.encode()).hexdigest()[:6]}"


def solver_of(task: str) -> str:
    """The account that does a task."""
    return f"solver-{slug(task)}"


def keeper_of(task: str) -> str:
    """The account that owns what a task's push makes. That ownership is the mark that `remove` goes by."""
    return f"keeper-{slug(task)}"
