"""Every trial of a proof is an attempt whose grade is known, so each one's misses are held against it."""

import re
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

import goldseed.workflows
from goldseed.fixtures.build import key_of
from goldseed.fixtures.contexts import context_for
from goldseed.fixtures.own import find_task
from goldseed.gold import Item, Project, Shape, Shapes, ShapeType, State
from goldseed.grading.check import Check, Evidence, Finding
from goldseed.grading.checks.shapes import Drawn
from goldseed.grading.key import Key
from goldseed.grading.rubric import Rubric
from goldseed.workflows.proving import OfflineRun
from goldseed.workflows.report.accounts import Account, Miss
from goldseed.workflows.report.attempt import GradedAttempt
from goldseed.workflows.report.fates import fates_in
from goldseed.workflows.report.page import page

TASKS = """
    img-T03 img-T05 img-T06 img-T07 img-T09 img-T15 img-T17 qa-T04 qa-T09 qa-T13 qa-T17
    qa-T18 qa-T20 wsi-T04 wsi-T15 wsi-T18 wsi-T20
""".split()  # noqa: SIM905
TOLD_BY_THE_REASON = {
    "BuddingGraded", "CountReported", "LengthReported", "RulerSaved", "Submitted", "ValueReported",
}  # fmt: skip


class Recorded(OfflineRun):
    def grade(self, capture):
        self.last = capture, super().grade(capture)
        return self.last[1]


@cache
def attempts(name):
    """For each trial up to the lazy ones, by its name. Pictures are drawn on a plain ground."""
    task = find_task(name, Path("none"))
    rehearsal, found = Recorded(task, context_for(task)), {}
    key, solved = key_of(task, rehearsal.exercise), rehearsal.capture(rehearsal.exercise.solved)
    for trial in rehearsal.trials():
        if trial.name.startswith("lazy"):
            break
        capture, grade = rehearsal.last
        evidence = Evidence(capture, key.start, rehearsal.source.pixels)
        found[trial.name] = GradedAttempt(grade, key, evidence, "# A task", solved)
    return found


def outcomes(attempt):
    return Counter(fate.outcome for fate in fates_in(attempt))


@pytest.mark.parametrize("name", TASKS)
def test_misses_and_fates_agree_with_the_grade(name):
    trials = attempts(name)
    solved, planted = trials["solved"], len(trials["solved"].key.flaws)
    assert not solved.notes and outcomes(solved).total() == planted and not outcomes(solved)["left"]
    assert outcomes(trials["start"])["left"] == planted
    assert all(note.allowed for note in trials["honest but imperfect"].notes)
    for check in solved.graded_checks:
        attempt = trials[f"near miss: {check.name}"]
        assert not solved.findings[check.name].settings
        if attempt.findings[check.name].settings:
            assert "Settings that differ" in page(attempt), check.name
        elif type(check).__name__ not in TOLD_BY_THE_REASON:
            assert any(line.name == check.name for note in attempt.notes for line in note.lines), check.name


@pytest.mark.parametrize(
    ("name", "check", "words"),
    [
        (
            "qa-T04",
            "adjudication accuracy",
            r"<blockquote>\w.*This is “\w+”, and you chose “\w+”.*Guideline \d: \w",
        ),
        ("qa-T13", "four members with the right roles", r"<td>\w+</td><td>–</td><td>(worker|supervisor)"),
        ("qa-T17", "call_01 regions accurate", r"the gold above, yours below.*Each end must be within 0.3 s"),
        (
            "qa-T20",
            "accept/reject accuracy",
            r'class="right".*breaks R\d, and had to be rejected. R\d says: \w',
        ),
        ("wsi-T18", "regions relabelled", r"is not “tumor”, and had to move to “other”"),
    ],
)
def test_the_page_says_what_was_wrong(name, check, words):
    assert re.search(words, page(attempts(name)[f"near miss: {check}"]), re.DOTALL)


def test_a_mistake_that_checks_of_area_and_of_shapes_both_see_has_one_card():
    attempt = attempts("wsi-T18")["start"]
    pieces = [note.miss.subject.geometry for note in attempt.notes if note.miss.shaded]
    shapes = [note for note in attempt.notes if not note.miss.shaded]
    assert any(len(note.lines) > 1 for note in shapes)
    for region in ((note.miss.right + note.miss.yours).union() for note in shapes):
        assert all(piece.intersection(region).area <= piece.area / 2 for piece in pieces)


def test_a_mistake_that_one_check_places_and_another_only_names_has_one_card():
    notes = attempts("qa-T20")["start"].notes
    assert len(notes) == 30
    assert all("all 30 reviewed" in [line.name for line in note.lines] for note in notes)


def test_the_page_says_why_a_check_with_no_weight_matters():
    assert page(attempts("wsi-T18")["start"]).count("It earns no points, but a pass needs it.") == 1


def test_the_page_says_how_many_pictures_it_leaves_out():
    assert "1 of 30 are shown" in page(attempts("qa-T20")["near miss: accept/reject accuracy"])


class Brief(Check, frozen=True, kw_only=True):
    """A check from another package."""

    def measure(self, evidence):
        return Finding.whether(False, "too long")


@goldseed.workflows.report.accounts.explain.register
def _brief(check: Brief, evidence):
    return Account([Miss("too long", "Leave out the <title>.", "a")])


def test_spans_of_a_text_and_a_check_from_elsewhere_get_cards():
    def party(start):
        return Shapes([Shape.span(ShapeType.TEXT_SPAN, start, 8, "PARTY")])

    start = State(
        (
            Project(
                "p",
                items=(Item("a", media="text", data={"text": "Dr Adams pays"}),),
            ),
        )
    )
    rubric = Rubric(Drawn(name="spans", weight=1, gold={"a": party(5)}), Brief(name="brief", weight=1))
    evidence = Evidence(start.with_work({"a": party(0)}), start, None)
    text = page(GradedAttempt(rubric.grade(evidence), Key("mine", start, rubric), evidence, "# Mine"))
    assert "<u>Dr Ad</u><u><mark>ams</mark></u> pays" in text and "Leave out the &lt;title&gt;." in text
