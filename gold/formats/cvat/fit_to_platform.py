"""Fitting a project to what CVAT can hold, with all that a recipe left open spelled out."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import PurePosixPath

from goldseed.gold import geometry as geo
from goldseed.gold.errors import InputError, truncated_list, warn
from goldseed.gold.formats.core.fitting import attributes_of, with_attributes
from goldseed.gold.formats.core.placeholders import UNLABELLED_COLOR
from goldseed.gold.formats.cvat.annotations import frame_count, to_wire
from goldseed.gold.formats.cvat.labels import Json
from goldseed.gold.items import Item
from goldseed.gold.labels import Joint, Label, scheme
from goldseed.gold.settings.cvat import CvatProject, CvatTask, Job
from goldseed.gold.shapes import Shape, Shapes, ShapeType
from goldseed.gold.state import SOLVER, Annotation, Project, State

_LINK = re.compile(r"""(?:(?<=\]\()|(?<=src=")|(?<=\]: ))[^()"\s]+""")


def block_of(project: Project) -> CvatProject:
    return project.cvat or CvatProject()


def items_of(project: Project, task: CvatTask) -> list[Item]:
    items = {item.name: item for item in project.items}
    if missing := [name for name in task.items if name not in items]:
        raise InputError(f"task {task.name} has items that {project.name} lacks: {truncated_list(missing)}")
    return [items[name] for name in task.items]


def wire_of(project: Project, task: CvatTask) -> Json:
    """The annotations of one task of a hosted project."""
    return to_wire(project.current(), items_of(project, task), project.labels)


def job_frames(job: Job) -> range:
    first, last = job.frames or (0, -1)
    return range(first, last + 1)


def relinked(markdown: str, link: Callable[[str], str]) -> str:
    """Markdown with the target of each link and picture passed through `link`."""
    return _LINK.sub(lambda found: link(found[0]), markdown)


def hosted_state(state: State, start: State | None = None) -> State:
    """Every project as by `hosted`. For a solver's work, give the hosted `start` that it grew from."""
    earlier = {project.name: project for project in start.projects} if start else {}
    return state.but(projects=tuple(hosted(project, earlier.get(project.name)) for project in state.projects))


def hosted(project: Project, start: Project | None = None) -> Project:
    """The project with one set of shapes an item, labels for all that they carry, and every task and job.

    A shape's score and name become attributes. Attributes that a label does not declare are added to it,
    but not by a solver: work that grew from the hosted `start` has only those that were added then.
    """
    block = block_of(project)
    shapes = {item: Shapes(_plain(item, own)) for item, own in project.current().items()}
    truths = [own for task in block.tasks if task.ground_truth for own in task.ground_truth.shapes.values()]
    labels = _labels(project, [*itertools.chain(*shapes.values(), *truths)], start)
    names = _file_names(block.assets)
    return project.but(
        labels=labels,
        annotations=tuple(Annotation(item, _declared(own, labels)) for item, own in shapes.items() if own),
        predictions=(),
        guide=relinked(project.guide, lambda link: names.get(link, link)).strip(),
        cvat=block.but(
            tasks=tuple(_spelled_out(task, project, labels) for task in _tasks(project)),
            assets={names[link]: content for link, content in block.assets.items()},
        ),
    )


def _plain(item: str, shapes: Shapes) -> Iterator[Shape]:
    groups = itertools.count(max((shape.group or 0 for shape in shapes), default=0) + 1)
    for shape in shapes:
        if shape.score is not None:
            shape = shape.but(attributes={**shape.attributes, "score": round(shape.score, 3)}, score=None)
        if shape.name:
            shape = shape.but(attributes={**shape.attributes, "name": shape.name}, name="")
        if shape.relations or shape.locked:
            warn("CVAT keeps neither locks nor relations between shapes, so those were left out")
        parts = geo.polygons_of(shape.geometry) if shape.type is ShapeType.POLYGON else []
        if len(parts) > 1 and shape.track is not None:
            raise InputError(f"track {shape.track} has a polygon of several parts", "Use masks.", place=item)
        group = (shape.group or next(groups)) if len(parts) > 1 else shape.group
        yield from [shape.but(geometry=part, group=group) for part in parts] or [shape]


def _labels(project: Project, shapes: list[Shape], start: Project | None) -> tuple[Label, ...]:
    labels = {label.name: label for label in scheme(project.labels, shapes)}
    earlier = {label.name: label for label in start.labels} if start else {}
    if "" in earlier or any(not shape.label for shape in shapes):
        labels.setdefault("", Label("", UNLABELLED_COLOR))
    for name, label in labels.items():
        if name in earlier:
            label = label.but(joints=label.joints or earlier[name].joints)
            labels[name] = with_attributes(label, earlier[name].attributes)
    for shape in shapes:
        label = labels[shape.label]
        if shape.keypoints and not label.joints:
            label = label.but(joints=_template(shape))
        if shape.attributes and shape.label not in earlier:
            label = with_attributes(label, attributes_of(shape))
        labels[shape.label] = label
    return tuple(labels.values())


def _template(skeleton: Shape) -> tuple[Joint, ...]:
    """Joints on a plain grid, for a label that declares none. A real pose would give an answer away."""
    names = [joint.name for joint in skeleton.keypoints]
    return tuple(Joint(name, 0.4 + 0.2 * (n % 2), (n + 1) / (len(names) + 1)) for n, name in enumerate(names))


def _declared(shapes: Iterable[Shape], labels: Iterable[Label]) -> Shapes:
    known = {label.name: {attribute.name for attribute in label.attributes} for label in labels}
    kept = []
    for shape in shapes:
        if others := shape.attributes.keys() - known[shape.label]:
            listed = truncated_list(sorted(others))
            warn(f"the label {shape.label!r} has no attribute {listed}, so that was left out")
            shape = shape.but(attributes={k: v for k, v in shape.attributes.items() if k not in others})
        kept.append(shape)
    return Shapes(kept)


def _file_names(assets: Mapping[str, bytes]) -> dict[str, str]:
    names = {link: PurePosixPath(link).name for link in assets}
    if len(set(names.values())) < len(names):
        raise InputError("two of the guide's pictures have one file name", "Rename one of them.")
    return names


def _tasks(project: Project) -> Iterator[CvatTask]:
    declared = block_of(project).tasks
    yield from declared
    taken = {name for task in declared for name in task.items}
    others = [item for item in project.items if item.name not in taken]
    if images := tuple(item.name for item in others if item.media != "video"):
        yield CvatTask(project.name, images, jobs=(Job(SOLVER),))
    yield from (
        CvatTask(video.stem, (video.name,), jobs=(Job(SOLVER),)) for video in others if video.media == "video"
    )


def _spelled_out(task: CvatTask, project: Project, labels: tuple[Label, ...]) -> CvatTask:
    task = task.but(items=tuple(sorted(task.items)))
    size = frame_count(items_of(project, task))
    step = min(task.segment_size, size) or size
    starts = range(0, size, step or 1)
    if len(task.jobs) > len(starts):
        raise InputError(f"task {task.name} describes {len(task.jobs)} jobs, and has only {len(starts)}")
    pairs = itertools.zip_longest(task.jobs, starts)
    jobs = tuple((job or Job()).but(frames=(first, min(first + step, size) - 1)) for job, first in pairs)
    if truth := task.ground_truth:
        shapes = {item: _declared(_plain(item, own), labels) for item, own in truth.shapes.items() if own}
        task = task.but(ground_truth=truth.but(frames=tuple(sorted(truth.frames)), shapes=shapes))
    return task.but(segment_size=step, jobs=jobs)
