"""What a pull should give, worked out with no server."""

from __future__ import annotations

from goldseed.gold.formats.cvat.annotations import from_wire, is_video, shapes_on, to_wire
from goldseed.gold.formats.cvat.fit_to_platform import block_of, items_of, wire_of
from goldseed.gold.formats.cvat.labels import label_from_wire, label_to_wire
from goldseed.gold.formats.cvat.quality import accuracy
from goldseed.gold.formats.cvat.reading import TaskContent, assembled, items_for
from goldseed.gold.formats.cvat_exports import exported
from goldseed.gold.items import Item
from goldseed.gold.labels import Label
from goldseed.gold.settings.cvat import Comment, CvatProject, CvatTask, Issue, Quality, Report
from goldseed.gold.shapes import NO_SHAPES, Shapes
from goldseed.gold.state import Project, State
from goldseed.gold.tracks import by_frame


def rehearsed(start: State, state: State) -> State:
    """Both states are hosted. It foresees a server with the quality model of before 2.74."""
    projects = tuple(pulled_as(project, start) for project in state.projects)
    files = {
        export.path: exported(pulled, export)
        for project, pulled in zip(state.projects, projects, strict=True)
        for export in block_of(project).exports
    }
    return State(projects, start.accounts, state.organisations, files)


def pulled_as(project: Project, start: State) -> Project:
    """A hosted project as a pull would give it back."""
    block = block_of(project)
    labels = tuple(label_from_wire(label_to_wire(label)) for label in project.labels)
    head = Project(project.name, labels, guide=project.guide, organisation=project.organisation)
    head = head.but(owner=project.owner, cvat=CvatProject(assignee=block.assignee, assets=block.assets))
    return assembled(head, (_task(task, project, labels, start) for task in block.tasks))


def _task(task: CvatTask, project: Project, labels: tuple[Label, ...], start: State) -> TaskContent:
    sent = items_of(project, task)
    items = items_for(
        [Item(item.name, item.width, item.height, item.media, frames=item.frames) for item in sent], start
    )
    shapes = from_wire(wire_of(project, task), items, labels)
    issues = tuple(_issue(issue, is_video(items)) for issue in task.issues)
    task = task.but(issues=issues, quality=task.quality or Quality())
    if truth := task.ground_truth:
        kept = shapes_on(truth.frames, to_wire(truth.shapes, sent, project.labels), items, labels)
        task = task.but(ground_truth=truth.but(shapes=kept, seed=None))
        if task.reports:
            ours, theirs = (_by_frame(side, items, truth.frames) for side in (kept, shapes))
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
