"""The seed and the credentials, which no recipe may disclose."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase

from goldseed.fixtures.contexts import SECRET_SEED
from goldseed.gold.errors import InputError
from goldseed.gold.platforms import platform_names
from goldseed.seeders import Seeder, accounts, seeder_for
from goldseed.workflows.audit.visible_data import SolverVisibleData, named

_SHORTEST = 8
"""Fewer characters than this turn up by chance."""
_SECRET_WORDS = ("SECRET", "PASSWORD", "TOKEN", "API_KEY")


def is_long(seed: int) -> bool:
    return abs(seed) >= 1 << 40


def seed(reach: SolverVisibleData, number: int) -> Iterator[str]:
    spellings = [str(abs(number)), f"{abs(number):x}"] if is_long(number) else []
    secret = os.environ.get(SECRET_SEED, "").strip()
    for words in dict.fromkeys([*spellings, *[secret] * (len(secret) >= _SHORTEST)]):
        yield from (f"{named(place)} holds the seed" for place in reach.holding(words))


def credentials(reach: SolverVisibleData, more: Mapping[str, str]) -> Iterator[str]:
    """Those in the environment, and `more`, which are by name."""
    patterns = _credential_patterns()
    known = {
        name: value.strip()
        for name, value in os.environ.items()
        if any(fnmatchcase(name, pattern) for pattern in patterns)
    }
    for name, value in sorted({**known, **more}.items()):
        if len(value) >= _SHORTEST:
            yield from (f"{named(place)} holds {name}" for place in reach.holding(value))


def _credential_patterns() -> list[str]:
    """What seeders declare and, in case one forgot, any secret that is named after a platform."""
    prefixes = [name.upper().replace("-", "_") for name in ("goldseed", *platform_names())]
    patterns = [f"{prefix}_*{word}*" for prefix in prefixes for word in _SECRET_WORDS]
    for seeder in _seeders():
        patterns += seeder.credentials
    return patterns


def _seeders() -> Iterator[type[Seeder]]:
    for platform in platform_names():
        with suppress(InputError):  # a broken extension must not stop another task's audit
            yield seeder_for(platform)


def made_for(attempt: str, people: Iterable[str]) -> dict[str, str]:
    """What a push derives from the user's secret, for others than the solver."""
    made = {"goldseed's secret": accounts.secret()}
    for name in (accounts.keeper_of(attempt), *people):
        made[f"the password of {name}"] = accounts.password(name)
    for seeder in _seeders():
        made |= seeder.derived_secrets()
    return made
