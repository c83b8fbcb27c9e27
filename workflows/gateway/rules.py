"""The rules that hold on every platform. Each seeder adds its own."""

from __future__ import annotations

from collections.abc import Collection

from goldseed.gold.traffic import Ban
from goldseed.seeders import seeder_for
from goldseed.seeders.gateway import WRITE, Rule

_SLASH = "(/|%2f)"
_ODD = rf"[^? ]*({_SLASH}(\.|%2e){{0,2}}{_SLASH}|{_SLASH}(\.|%2e){{1,2}}[? ]|%[01][0-9a-f]|%5c|\x5c|#)"
"""Empty and dot segments, control characters, backslashes and fragments. nginx drops some; Django none."""
_COMMON = (
    Rule(Ban.TOKEN, auth="(token|basic)"),
    Rule(Ban.SCRIPT, client="other", method=WRITE),
    Rule(Ban.SCRIPT, "/api/", client="other", auth="session"),
    Rule(Ban.ODD_PATH, target=_ODD),
)


def rules(platform: str, allowed: Collection[Ban]) -> list[Rule]:
    """The first that matches a request refuses it."""
    return [rule for rule in (*_COMMON, *seeder_for(platform).gateway_rules) if rule.ban not in allowed]
