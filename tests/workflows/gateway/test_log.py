import json
from datetime import UTC, datetime

import pytest

from goldseed.gold.errors import CannotGradeError, InputError, collect_warnings
from goldseed.gold.state import State
from goldseed.gold.traffic import Period, Requests
from goldseed.grading import Check, Evidence, Finding, Rubric
from goldseed.grading.checks.gateway import GATE
from goldseed.workflows.gateway.log import read_log

SAVE = Requests("POST", "/api/tasks/1/annotations", 201, "session")


class Earned(Check, frozen=True):
    credit: float

    def measure(self, evidence):
        return Finding(self.credit, self.credit == 1, "")


def line(**changes):
    usual = {"attempt": "qa-T04", "time": 150, "method": "GET", "path": "/", "status": "200", "auth": "none"}
    fields = {"format": "goldseed.access", "version": 1, **usual, "refused": ""}
    return json.dumps(fields | changes, separators=(",", ":")) + "\n"


@pytest.fixture
def read(tmp_path):
    def reading(text, attempt="qa-T04"):
        (tmp_path / "access.log").write_text(text)
        period = Period(*(datetime.fromtimestamp(moment, UTC) for moment in (100, 200)))
        return read_log(tmp_path / "access.log", attempt, period)

    return reading


def test_a_shared_log_gives_each_attempt_its_own_requests(read):
    others = line(attempt="qa-T09") + line(time=99) + line(time=201)
    log = line() + others + line(attempt="qa-T04@b", path="/b") + line()
    assert read(log) == (Requests("GET", "/", 200, "none", count=2),)
    assert read(log, "qa-T04@b") == (Requests("GET", "/b", 200, "none"),)
    assert read(others) == read("") == ()


def test_another_programs_lines_are_passed_over_but_its_log_is_refused(read):
    foreign = '127.0.0.1 - - [01/Jan/2026:00:00:00 +0000] "GET / HTTP/1.1" 200 1\n'
    with collect_warnings() as warnings:
        assert len(read(foreign + line())) == len(warnings) == 1
    with pytest.raises(InputError, match="not a gateway's log"):
        read(foreign)


@pytest.mark.parametrize("damaged", [line()[:60], "cut" + line(), line(status="x"), line(path=None)])
def test_a_damaged_line_is_never_passed_over(read, damaged):
    with pytest.raises(CannotGradeError, match="line 2: the line is damaged"):
        read(line() + damaged)


def test_a_newer_log_asks_for_an_upgrade(read):
    with pytest.raises(InputError, match="Upgrade"):
        read(line(version=2, status=[]))


@pytest.mark.parametrize(
    ("traffic", "earned", "result"),
    [
        (None, 1, ("pass", 1)),
        ((SAVE,), 1, ("pass", 1)),
        ((SAVE, SAVE.but(status=403, refused="import"), SAVE.but(refused="token page")), 1, ("pass", 1)),
        ((SAVE, SAVE.but(status=403, refused="token")), 1, ("fail", 0)),
        ((SAVE.but(status=403, refused="script"),), 0.5, ("fail", 0)),
        ((), 0, ("fail", 0)),
        ((), 0.5, ("error", None)),
        (
            (SAVE.but(path="/api/auth/login"), SAVE.but(method="GET"), SAVE.but(status=400)),
            1,
            ("error", None),
        ),
    ],
)
def test_the_gate(traffic, earned, result):
    rubric = Rubric(Earned(earned, name="work", weight=1), GATE)
    grade = rubric.grade(Evidence(State(traffic=traffic), State(), None))
    assert (grade.outcome, grade.score) == result
    unchecked = "no token or script: this needs the gateway's log, given as --access-log"
    assert grade.not_checked == ((unchecked,) if traffic is None else ())
