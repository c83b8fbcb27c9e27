"""The gate that the gateway's access log decides."""

from __future__ import annotations

from goldseed.gold.errors import CannotGradeError, truncated_list
from goldseed.gold.traffic import Ban, Requests
from goldseed.grading.check import Check, Evidence, Finding, NotChecked

_FATAL = (Ban.TOKEN, Ban.SCRIPT)
"""A browser never meets these by itself. The other bans stop a click that an honest solver might try."""


class NoTokenOrScript(Check, frozen=True):
    def measure(self, evidence: Evidence) -> Finding:
        traffic = evidence.capture.traffic
        if traffic is None:
            raise NotChecked("this needs the gateway's log, given as --access-log")
        if fatal := [entry for entry in traffic if entry.refused in _FATAL]:
            requests = dict.fromkeys(f"{entry} ({entry.refused})" for entry in fatal)
            return Finding.whether(False, f"the gateway refused {truncated_list(requests, 3)}")
        if not any(map(_saves, traffic)):
            mend = "Check that it is this attempt's log, the clocks, and which address the solver had."
            raise CannotGradeError("the access log shows no work being saved", mend)
        total, refused = (
            sum(entry.count for entry in traffic),
            sum(entry.count for entry in traffic if entry.refused),
        )
        return Finding.whether(True, f"none in {total:,} requests; {refused:,} refused for other reasons")


GATE = NoTokenOrScript(name="no token or script", weight=0, gate=True)


def _saves(requests: Requests) -> bool:
    """Whether the server took a change, other than logging in or out."""
    changes = requests.method in ("POST", "PUT", "PATCH", "DELETE") and 200 <= requests.status < 300
    return changes and requests.path.startswith("/api/") and not requests.path.startswith("/api/auth/")
