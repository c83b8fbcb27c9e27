"""How a pull from CVAT differs from what its rehearsal foresees."""

from __future__ import annotations

from collections.abc import Iterator

from goldseed.gold.formats.cvat.fit_to_platform import block_of, hosted_state
from goldseed.gold.settings.cvat import CvatTask, Quality
from goldseed.gold.shapes import NO_SHAPES, Shapes
from goldseed.gold.state import Project, State
from goldseed.seeders.compare import changed_fields, shape_difference
from goldseed.seeders.cvat.rehearsal import pulled_as


def differences(wanted: State, found: State, tolerance: float) -> Iterator[str]:
    """How a pulled state falls short. What the server adds of its own accord is no shortfall."""
    yield from (f"the account {name} is missing" for name in wanted.accounts if name not in found.accounts)
    for organisation in wanted.organisations:
        if organisation not in found.organisations:
            yield f"the organisation {organisation.slug} or its members came back changed"
    pulled = {project.name: project for project in found.projects}
    for project in hosted_state(wanted, found).projects:
        if project.name not in pulled:
            yield f"project {project.name} is missing"
            continue
        asked = {task.name for task in block_of(project).tasks if task.quality}
        foreseen = pulled_as(project, found)
        for difference in _project_differences(foreseen, pulled[project.name], asked, tolerance):
            yield f"{project.name}: {difference}"


def _project_differences(wanted: Project, found: Project, asked: set[str], tolerance: float) -> Iterator[str]:
    sent, back = block_of(wanted), block_of(found)
    labels = {label.name: label for label in found.labels}
    for label in wanted.labels:
        if labels.pop(label.name, None) != label:
            yield f"the label {label.name} is missing or changed"
    yield from (f"the label {name} should be gone" for name in labels)
    yield from changed_fields(wanted, found, "organisation", "owner", "guide")
    yield from changed_fields(sent, back, "assignee")
    if sent.assets.keys() != back.assets.keys():  # by name only: the server re-encodes them
        yield "the guide's pictures differ"
    if len(sent.tasks) != len(back.tasks):
        yield f"{len(sent.tasks)} tasks were sent and {len(back.tasks)} came back"
    for task in sent.tasks:
        twin = back.find(task.name) or CvatTask("")
        for difference in _task_differences(task, twin, task.name in asked, tolerance):
            yield f"task {task.name}: {difference}"
    yield from _shape_differences(wanted.current(), found.current(), tolerance)


def _task_differences(wanted: CvatTask, found: CvatTask, quality: bool, tolerance: float) -> Iterator[str]:
    yield from changed_fields(wanted, found, "items", "subset", "jobs", "assignee")
    if sorted(map(repr, wanted.issues)) != sorted(map(repr, found.issues)):
        yield "its issues came back changed"
    if len(wanted.reports) > len(found.reports):
        yield "its quality report is missing"
    if quality and wanted.quality:
        back = found.quality or Quality()
        settings = ("iou", "metric", "threshold")
        both = None not in (wanted.quality.low_overlap, back.low_overlap)
        yield from changed_fields(wanted.quality, back, *settings, *["low_overlap"] * both)
    if wanted.ground_truth and found.ground_truth:
        yield from changed_fields(wanted.ground_truth, found.ground_truth, "frames", "job")
        yield from _shape_differences(wanted.ground_truth.shapes, found.ground_truth.shapes, tolerance)
    elif wanted.ground_truth:
        yield "its ground-truth job is missing"


def _shape_differences(
    wanted: dict[str, Shapes], found: dict[str, Shapes], tolerance: float
) -> Iterator[str]:
    for item in dict.fromkeys((*wanted, *found)):
        sent, back = wanted.get(item, NO_SHAPES), found.get(item, NO_SHAPES)
        if sent == back:
            continue
        if difference := shape_difference(sent, back, tolerance):
            yield f"{item}: {difference}"
        elif _flags(sent) != _flags(back):
            yield f"{item}: the shapes' types, flags, groups or joints came back changed"


def _flags(shapes: Shapes) -> list[str]:
    flags = []
    for shape in shapes:
        joints = [joint.visibility for joint in shape.keypoints]
        flags.append(repr((shape.type, shape.occluded, shape.outside, shape.group, joints)))
    return sorted(flags)
