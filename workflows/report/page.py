"""Putting a report's parts on one page."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from importlib.resources import files

import jinja2

from goldseed.grading.check import Check
from goldseed.grading.display import figure
from goldseed.grading.rubric import CheckResult
from goldseed.workflows.preview import markdown_html
from goldseed.workflows.report import pictures
from goldseed.workflows.report.attempt import GradedAttempt
from goldseed.workflows.report.fates import FlawOutcome, fates_in

_MOST_ROWS = 80
_MOST_FILES = 12
_MOST_CHARACTERS = 3000


def page(attempt: GradedAttempt, person: str = "") -> str:
    shown, checks = (
        pictures.ReportPictures(attempt),
        {check.name: check for check in attempt.key.rubric.checks},
    )
    heading, _, instruction = attempt.instruction.partition("\n")
    template = files(__package__).joinpath("page.html").read_text("utf-8")
    rendered: str = jinja2.Template(template, autoescape=True, trim_blocks=True, lstrip_blocks=True).render(
        task=f"{attempt.key.task} for {person}" if person else attempt.key.task,
        title=heading.removeprefix("# "),
        instruction=markdown_html(instruction),
        guide=markdown_html("\n\n".join(project.guide for project in attempt.key.start.projects)),
        grade=attempt.grade,
        figure=figure,
        lines=[(line, _remark(checks[line.name], line)) for line in attempt.grade.checks],
        fates=_by_type(fates_in(attempt)),
        sorts=Counter(note.miss.what for note in attempt.notes).most_common(),
        total=len(attempt.notes),
        cards=list(shown.cards()),
        whole=list(shown.whole()),
        places=shown.total,
        colors=pictures,
        settings=[setting for finding in attempt.findings.values() for setting in finding.settings],
        most_rows=_MOST_ROWS,
        files=list(_files(attempt)),
        rulings=attempt.key.rulings,
    )
    return rendered


def _remark(check: Check, line: CheckResult) -> str:
    """Why a check's credit, or its effect on the outcome, is not what its reason would suggest."""
    if line.credit is None:
        return ""
    if not line.met and check.gate:
        return "This makes the score 0."
    if not line.met and check.required and not line.weight:
        return "It earns no points, but a pass needs it."
    if not line.met or line.credit == 1 or not line.weight or check.guard or check.rests_on:
        return ""  # the reason itself says where a credit is in proportion to other work
    return "Enough for a pass, but not for all the credit."


def _by_type(fates: list[FlawOutcome]) -> dict[str, Counter[str]]:
    types = sorted({fate.type for fate in fates})
    return {name: Counter(fate.outcome for fate in fates if fate.type == name) for name in types}


def _files(attempt: GradedAttempt) -> Iterator[tuple[str, int, str]]:
    """Each saved file's path, its size and, if it is a short text, its content."""
    for path, content in list(attempt.evidence.capture.files.items())[:_MOST_FILES]:
        is_short_text = len(content) <= _MOST_CHARACTERS and b"\0" not in content
        yield path, len(content), content.decode(errors="replace") if is_short_text else ""
