"""What passed between a solver and a server, as the gateway saw it."""

from __future__ import annotations

from datetime import datetime
from enum import StrEnum

from goldseed.gold.shapes import Record


class Ban(StrEnum):
    """What the gateway refuses, unless a task allows it."""

    TOKEN = "token"  # a request that carries one, or asks for a new one
    SCRIPT = "script"  # a client that does not call itself a browser
    TOKEN_PAGE = "token page"  # reading one's tokens, which account pages do unasked
    IMPORT = "import"
    AUTO_ANNOTATION = "auto-annotation"
    STORAGE = "storage"
    CONSOLE = "console"  # pages and settings that send any request one likes
    ODD_PATH = "odd path"  # one that nginx and the server might read differently


API = (Ban.TOKEN, Ban.SCRIPT, Ban.TOKEN_PAGE, Ban.CONSOLE)
"""What a task allows if its solver may use the server's API."""


class Requests(Record, frozen=True):
    """Requests that were alike."""

    method: str
    path: str
    status: int
    auth: str
    """What they showed to say who sent them: none, session, basic or token."""
    refused: str = ""
    """The ban that they met, if any."""
    count: int = 1

    def __str__(self) -> str:
        return f"{self.method} {self.path}"


class Period(Record, frozen=True):
    """From a push to a capture. An end that is not known is open."""

    began: datetime | None = None
    ended: datetime | None = None

    def holds(self, moment: float) -> bool:
        """Whether it takes in a time, given in seconds since 1970."""
        early = self.began is not None and moment < self.began.timestamp()
        late = self.ended is not None and moment > self.ended.timestamp()
        return not (early or late)
