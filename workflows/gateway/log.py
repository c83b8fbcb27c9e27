"""Reading the gateway's access log."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import msgspec

from goldseed.gold.errors import CannotGradeError, InputError, warn
from goldseed.gold.files import explained
from goldseed.gold.traffic import Period, Requests
from goldseed.workflows.gateway.config import LOG_OPENING, LOG_VERSION, logged_as


class _Versioned(msgspec.Struct):
    version: int


class _Line(_Versioned):
    attempt: str
    time: float
    method: str
    path: str
    status: int
    auth: str
    refused: str


def read_log(path: Path, attempt: str, period: Period) -> tuple[Requests, ...]:
    """One attempt's requests, from a log that may also hold other tasks', instances' and earlier ones."""
    name = logged_as(attempt)
    counts = Counter(
        # What nginx could not parse, it turned away itself, with too little read for the rules to judge.
        Requests(line.method, line.path, line.status, line.auth, line.refused if line.status == 403 else "")
        for line in _lines(path)
        if line.attempt == name and period.holds(line.time)
    )
    return tuple(requests.but(count=count) for requests, count in counts.items())


def _lines(path: Path) -> Iterator[_Line]:
    ours, foreign, opening = 0, 0, LOG_OPENING.encode()
    with explained(path, "read"), path.open("rb") as stream:
        for number, line in enumerate(stream, 1):
            if opening in line:
                ours += 1
                yield _decoded(line, path, f"line {number}")
            elif line.strip():
                foreign += 1
    if foreign and not ours:
        mend = "Give the access.log that lies beside the configuration from `seed gateway`."
        raise InputError("it is not a gateway's log", mend, path=path)
    if foreign:
        warn(f"{path}: {foreign:,} of its lines are not a gateway's, and were passed over")


def _decoded(line: bytes, path: Path, place: str) -> _Line:
    """A line that cannot be read is never passed over, since it may be the one that shows a token."""
    try:
        if (version := msgspec.json.decode(line, type=_Versioned).version) > LOG_VERSION:
            problem = f"its format version is {version}, and this goldseed reads {LOG_VERSION}"
            raise InputError(problem, "Upgrade goldseed.", path=path, place=place)
        return msgspec.convert(msgspec.json.decode(line), _Line, strict=False)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        mend = "Restore the log, or copy it again whole."
        raise CannotGradeError(f"the line is damaged ({error})", mend, path=path, place=place) from error
