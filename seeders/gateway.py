"""How a seeder tells the gateway which requests meet which ban. The patterns are PCRE, for nginx."""

from __future__ import annotations

from dataclasses import dataclass

from goldseed.gold.traffic import Ban

WRITE = r"(?!(GET|HEAD|OPTIONS) )\S+"
"""Any method that can change something."""
ID = "[^/]+"
"""Not digits alone: Django also reads +1 and 0_1 as 1."""


@dataclass(frozen=True)
class Rule:
    """Each field is a pattern for one fact about a request."""

    ban: Ban
    path: str = ""
    """The start of the decoded path, so that no slash or `.json` at its end gets by."""
    method: str = r"\S+"
    auth: str = r"\S+"
    client: str = r"\S+"
    target: str = ""
    """The start of the path and query as they were sent."""

    @property
    def pattern(self) -> str:
        """Matches the facts in the order in which the configuration joins them."""
        target = f"(?={self.target})" if self.target else ""
        return rf"^{self.auth} {self.client} {self.method} {target}\S+ {self.path}"
