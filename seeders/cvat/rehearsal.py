"""What a pull should give, worked out with no server; and how a real pull differs from that."""

from __future__ import annotations

from collections.abc import Iterator

from goldseed.gold.cvat.annotations import from_wire, is_video, shapes_on, to_wire
from goldseed.gold.cvat.exports import exported
from goldseed.gold.cvat.hosting import block_of, hosted_state, items_of, wire_of
from goldseed.gold.cvat.labels import label_from_wire, label_to_wire
from goldseed.gold.cvat.quality import accuracy
from goldseed.gold.cvat.reading import TaskContent, assembled, items_for
from goldseed.gold.items import Item
from goldseed.gold.labels import Label
from goldseed.gold.settings.cvat import Comment, CvatProject, Issue, Quality, Report, Task
from goldseed.gold.shapes import NO_SHAPES, Shapes
from goldseed.gold.state import Project, State
from goldseed.gold.tracks import by_frame
from goldseed.seeders.compare import shape_difference


def rehearsed(start: State, state: State) -> State:
    """Both states are hosted. It foresees a server with the quality model of before 2.74."""
    projects = tuple(_project(project, start) for project in state.projects)
    files = {
        export.path: exported(pulled, export)
        for project, pulled in zip(state.projects, projects, strict=True)
        for export in block_of(project).exports
    }
    return State(projects, start.accounts, state.organisations, files)


def _project(project: Project, start: State) -> Project:
    block = block_of(project)
    labels = tuple(label_from_wire(label_to_wire(label)) for label in project.labels)
    head = Project(project.name, labels, guide=project.guide, organisation=project.organisation)
    head = head.but(owner=project.owner, cvat=CvatProject(assignee=block.assignee, assets=block.assets))
    return assembled(head, (_task(task, project, labels, start) for task in block.tasks))


def _task(task: Task, project: Project, labels: tuple[Label, ...], start: State) -> TaskContent:
    sent = items_of(project, task)
    items = items_for(
        [Item(one.name, one.width, one.height, one.media, frames=one.frames) for one in sent], start
    )
    shapes = from_wire(wire_of(project, task), items, labels)
    issues = tuple(_issue(issue, is_video(items)) for issue in task.issues)
    task = task.but(issues=issues, quality=task.quality or Quality())
    if truth := task.ground_truth:
        kept = shapes_on(truth.frames, to_wire(truth.shapes, sent, project.labels), items, labels)
        task = task.but(ground_truth=truth.but(shapes=kept, seed=None))
        if task.reports:
            ours, theirs = (_by_frame(one, items, truth.frames) for one in (kept, shapes))
            figure = accuracy(zip(ours, theirs, strict=True), (task.quality or Quality()).iou)
            task = task.but(reports=(Report(figure),) * len(task.reports))
    return TaskContent(task, items, shapes)


def _issue(issue: Issue, video: bool) -> Issue:
    comments = tuple(Comment(comment.author, comment.text.strip()) for comment in issue.comments)
    frame = (issue.frame or 0) if video else None
    return issue.but(position=tuple(map(float, issue.position)), comments=comments, frame=frame)


def _by_frame(shapes: dict[str, Shapes], items: list[Item], frames: tuple[int, ...]) -> list[Shapes]:
    if not is_video(items):
        return [shapes.get(items[frame].name, NO_SHAPES) for frame in frames]
    shown = by_frame(shapes.get(items[0].name, NO_SHAPES), items[0].frames)
    return [shown.get(frame, NO_SHAPES) for frame in frames]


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
        for difference in _project_differences(
            _project(project, found), pulled[project.name], asked, tolerance
        ):
            yield f"{project.name}: {difference}"


def _project_differences(wanted: Project, found: Project, asked: set[str], tolerance: float) -> Iterator[str]:
    sent, back = block_of(wanted), block_of(found)
    labels = {label.name: label for label in found.labels}
    for label in wanted.labels:
        if labels.pop(label.name, None) != label:
            yield f"the label {label.name} is missing or changed"
    yield from (f"the label {name} should be gone" for name in labels)
    yield from _fields(wanted, found, "organisation", "owner", "guide")
    yield from _fields(sent, back, "assignee")
    if sent.assets.keys() != back.assets.keys():  # by name only: the server re-encodes them
        yield "the guide's pictures differ"
    if len(sent.tasks) != len(back.tasks):
        yield f"{len(sent.tasks)} tasks were sent and {len(back.tasks)} came back"
    for task in sent.tasks:
        twin = back.find(task.name) or Task("")
        for difference in _task_differences(task, twin, task.name in asked, tolerance):
            yield f"task {task.name}: {difference}"
    yield from _shape_differences(wanted.current(), found.current(), tolerance)


def _task_differences(wanted: Task, found: Task, quality: bool, tolerance: float) -> Iterator[str]:
    yield from _fields(wanted, found, "items", "subset", "jobs", "assignee")
    if sorted(map(repr, wanted.issues)) != sorted(map(repr, found.issues)):
        yield "its issues came back changed"
    if len(wanted.reports) > len(found.reports):
        yield "its quality report is missing"
    if quality and wanted.quality:
        back = found.quality or Quality()
        settings = ("iou", "metric", "threshold")
        both = None not in (wanted.quality.low_overlap, back.low_overlap)
        yield from _fields(wanted.quality, back, *settings, *["low_overlap"] * both)
    if wanted.ground_truth and found.ground_truth:
        yield from _fields(wanted.ground_truth, found.ground_truth, "frames", "job")
        yield from _shape_differences(wanted.ground_truth.shapes, found.ground_truth.shapes, tolerance)
    elif wanted.ground_truth:
        yield "its ground-truth job is missing"


def _fields(wanted: object, found: object, *names: str) -> Iterator[str]:
    return (
        f"its {name} came back changed" for name in names if getattr(wanted, name) != getattr(found, name)
    )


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
    return sorted(
        repr((one.type, one.occluded, one.outside, one.group, [joint.visibility for joint in one.keypoints]))
        for one in shapes
    )
