"""Quality settings and reports, in both of CVAT's models.

Up to 2.73 a task's settings hold the thresholds. From 2.74 they hold requirements, each for one type of
shape with thresholds of its own. goldseed goes by the base requirement for rectangles.
"""

from __future__ import annotations

from collections.abc import Sequence

from goldseed.gold.errors import UnreachableError
from goldseed.gold.formats.cvat.labels import Json
from goldseed.gold.settings.cvat import Quality, Report
from goldseed.seeders.cvat.session import CvatClient

REQUIREMENTS_SINCE = (2, 74)
_FLAT = {
    "iou": "iou_threshold",
    "low_overlap": "low_overlap_threshold",
    "metric": "target_metric",
    "threshold": "target_metric_threshold",
}
_REQUIRED = {"iou": "iou_threshold", "metric": "metric", "threshold": "required_score"}


def _for_boxes(settings: Json) -> Json | None:
    for requirement in settings["requirements"]:
        is_base = requirement.get("parent_requirement") is None
        if is_base and requirement.get("annotation_type") == "rectangle":
            return dict(requirement)
    return None


def quality_in_force(found: Sequence[Json], task: int) -> Quality | None:
    """A task's settings, from a list that has its own and its project's."""
    own = next((entry for entry in found if entry["task_id"] == task), None)
    shared = next((entry for entry in found if entry["task_id"] is None), None)
    settings = shared if shared and (own is None or own["inherit"]) else own
    if settings is None:
        return None
    if "requirements" not in settings:
        return Quality(**{field: settings[key] for field, key in _FLAT.items()})
    boxes = _for_boxes(settings) or {}
    given = {field: boxes[key] for field, key in _REQUIRED.items() if boxes.get(key) is not None}
    return Quality(low_overlap=None, **given)


def write_quality(author: CvatClient, task: int, quality: Quality) -> None:
    """A task's settings have no effect until it stops inheriting its project's."""
    settings = author.every("quality/settings", task_id=task)[0]
    path = f"quality/settings/{settings['id']}"
    if "requirements" not in settings:
        values = {key: getattr(quality, field) for field, key in _FLAT.items()}
        author.patch(
            path, {"inherit": False} | {key: value for key, value in values.items() if value is not None}
        )
        return
    if not (boxes := _for_boxes(author.patch(path, {"inherit": False}))):
        problem = "the task has no quality requirement for rectangles"
        raise UnreachableError(problem, "Use a server of version 2.73 or older.", path=author.url)
    values = {key: getattr(quality, field) for field, key in _REQUIRED.items()}
    author.patch(f"quality/settings/requirements/{boxes['id']}", {"enabled": True} | values)


def read_reports(admin: CvatClient, task: int) -> tuple[Report, ...]:
    found = admin.every("quality/reports", task_id=task, target="task")
    return tuple(Report(_accuracy(report["summary"])) for report in found)


def _accuracy(summary: Json) -> float | None:
    requirements = (summary.get("requirements") or {}).get("items", ())
    scores = [entry["score"] for entry in requirements if entry["metric"] == "accuracy"]
    first = next((score for score in scores if score is not None), None)
    accuracy: float | None = summary.get("accuracy", first)
    return accuracy


def make_report(author: CvatClient, task: int) -> None:
    author.wait(author.post("quality/reports", {"task_id": task}), "compute the quality report")
