"""The seed and the credentials, which no recipe may disclose."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping

from goldseed.fixtures.contexts import SECRET_SEED
from goldseed.seeders import accounts
from goldseed.workflows.audit.visible_data import SolverVisibleData, named

_SHORTEST = 8
"""Fewer characters than this turn up by chance."""
_CREDENTIAL = re.compile(
    r"(GOLDSEED|CVAT|LABEL_STUDIO|LABELBOX|AWS|MINIO)_\w*(SECRET|PASSWORD|TOKEN|API_KEY)\w*"
)


def is_long(seed: int) -> bool:
    return abs(seed) >= 1 << 40


def seed(reach: SolverVisibleData, number: int) -> Iterator[str]:
    spellings = [str(abs(number)), f"{abs(number):x}"] if is_long(number) else []
    secret = os.environ.get(SECRET_SEED, "").strip()
    for words in dict.fromkeys([*spellings, *[secret] * (len(secret) >= _SHORTEST)]):
        yield from (f"{named(place)} holds the seed" for place in reach.holding(words))


def credentials(reach: SolverVisibleData, more: Mapping[str, str]) -> Iterator[str]:
    """Those in the environment, and `more`, which are by name."""
    known = {name: value.strip() for name, value in os.environ.items() if _CREDENTIAL.fullmatch(name)}
    for name, value in sorted({**known, **more}.items()):
        if len(value) >= _SHORTEST:
            yield from (f"{named(place)} holds {name}" for place in reach.holding(value))


def made_for(attempt: str, people: Iterable[str]) -> dict[str, str]:
    """What a push derives from the user's secret, for others than the solver."""
    from goldseed.seeders.label_studio.server import ADMIN, admin_token

    others = (ADMIN, "minio", accounts.keeper_of(attempt), *people)
    passwords = {f"the password of {name}": accounts.password(name) for name in others}
    return passwords | {"goldseed's secret": accounts.secret(), "the admin's token": admin_token()}
