"""A grade in a notebook."""

from __future__ import annotations

from goldseed.gold import notebook
from goldseed.gold.display import Html, joined, judged, table, tag
from goldseed.grading.rubric import Grade

_CELLS = 10


def figure(value: float | None) -> str:
    """A score or a credit, as the command line prints it."""
    return "–" if value is None else f"{abs(value):.2f}"


def meter(value: float | None) -> Html:
    full = round(_CELLS * (value or 0))
    cells = (
        tag("span", "█" * full, style="color: #1f6feb"),
        tag("span", "█" * (_CELLS - full), style="color: #d0d7de"),
    )
    return tag("span", tag("small", *cells), "\u00a0", figure(value), style="white-space: nowrap")


@notebook.html.register(Grade)
def grade_html(grade: Grade) -> Html:
    rows = (
        (
            judged("✓" if line.met else "✗", line.met),
            line.name,
            f"{line.weight:.0%}",
            meter(line.credit),
            line.reason,
        )
        for line in grade.checks
    )
    return joined(
        tag("p", judged(grade.outcome, grade.outcome == "pass"), f", score {figure(grade.score)}"),
        *(tag("p", tag("b", "Note: "), remark) for remark in grade.remarks()),
        table(("", "Check", "Weight", "Credit", "Reason"), rows),
        tag("p", tag("small", "Not checked: ", "; ".join(grade.not_checked))) if grade.not_checked else "",
    )
