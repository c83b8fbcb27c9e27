"""Which requests meet which ban. The patterns are PCRE, for nginx."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from goldseed.gold.traffic import Ban

_WRITE = r"(?!(GET|HEAD|OPTIONS) )\S+"
_ID = "[^/]+"
"""Not digits alone: Django also reads +1 and 0_1 as 1."""
_SLASH = "(/|%2f)"
_ODD = rf"[^? ]*({_SLASH}(\.|%2e){{0,2}}{_SLASH}|{_SLASH}(\.|%2e){{1,2}}[? ]|%[01][0-9a-f]|%5c|\x5c|#)"
"""Empty and dot segments, control characters, backslashes and fragments. nginx drops some; Django none."""
_OTHER_PARAMETER = r"(?!id=)[a-z_]+=[^&; ]*"
_PLAIN_ACTION = rf"({_OTHER_PARAMETER}&)*id=(next_task|delete_\w+)(&{_OTHER_PARAMETER})*"
"""The table's actions that make no labels. A query that hides or repeats its id is not among them."""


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


_FIRST = (
    Rule(Ban.TOKEN, auth="(token|basic)"),
    Rule(Ban.SCRIPT, client="other", method=_WRITE),
    Rule(Ban.SCRIPT, "/api/", client="other", auth="session"),
    Rule(Ban.ODD_PATH, target=_ODD),
)
_RULES = {
    "cvat": (
        Rule(Ban.TOKEN, "/api/auth/access_tokens", _WRITE),
        Rule(Ban.TOKEN_PAGE, "/api/auth/access_tokens"),
        Rule(Ban.IMPORT, f"/api/(jobs|tasks)/{_ID}/annotations", "POST"),
        Rule(Ban.IMPORT, f"/api/(jobs|tasks)/{_ID}/annotations/.", _WRITE),  # the parts of a large upload
        Rule(Ban.IMPORT, f"/api/projects/{_ID}/dataset(?!/export/?$)", _WRITE),
        Rule(Ban.IMPORT, "/api/(projects|tasks)/backup", _WRITE),
        Rule(Ban.AUTO_ANNOTATION, "/api/lambda", _WRITE),
        Rule(Ban.STORAGE, "/api/cloudstorages", _WRITE),
        Rule(Ban.CONSOLE, "/(api/swagger|api/docs|admin|django-rq)"),
    ),
    "label-studio": (
        Rule(Ban.TOKEN, "/api/(token|current-user/reset-token|jwt)", _WRITE),
        Rule(Ban.TOKEN_PAGE, "/api/(token|current-user/token)"),
        Rule(Ban.IMPORT, f"/api/projects/{_ID}/(import|reimport|tasks)", "POST"),
        Rule(Ban.IMPORT, "/api/tasks/?$", "POST"),
        Rule(Ban.AUTO_ANNOTATION, f"/api/(ml|predictions|projects/{_ID}/import/predictions)", _WRITE),
        Rule(Ban.AUTO_ANNOTATION, "/api/dm/actions", _WRITE, target=rf"(?![^? ]+\?{_PLAIN_ACTION} )"),
        Rule(Ban.STORAGE, "/api/storages", _WRITE),
        Rule(Ban.CONSOLE, "/api/webhooks", _WRITE),
        Rule(Ban.CONSOLE, "/(docs/api|swagger|admin|django-rq)"),
    ),
}


def rules(platform: str, allowed: Collection[Ban]) -> list[Rule]:
    """The first that matches a request refuses it."""
    return [rule for rule in (*_FIRST, *_RULES[platform]) if rule.ban not in allowed]
