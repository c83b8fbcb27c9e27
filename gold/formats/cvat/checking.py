"""Refusing what a CVAT server would take with a 200 and then drop, misread or show to the wrong person."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np
import shapely

from goldseed.gold import tracks
from goldseed.gold.errors import InputError, truncated_list
from goldseed.gold.formats.cvat.annotations import frame_count, is_video
from goldseed.gold.formats.cvat.fit_to_platform import block_of, items_of, job_frames
from goldseed.gold.formats.cvat.labels import TYPE_NAMES, value_to_wire
from goldseed.gold.formats.cvat.quality import random_frames
from goldseed.gold.items import Item
from goldseed.gold.labels import Label
from goldseed.gold.settings.cvat import CvatTask
from goldseed.gold.shapes import Shape, Shapes, ShapeType
from goldseed.gold.state import SOLVER, Project, State

_LONGEST_NAME = 64
_LONGEST_SLUG = 16


def check(state: State) -> None:
    """Raise an InputError for the first thing in a hosted state that must not be sent."""
    for organisation in state.organisations:
        if len(organisation.slug) > _LONGEST_SLUG:
            problem = f"CVAT takes no slug as long as {organisation.slug!r}"
            raise InputError(problem, f"Use at most {_LONGEST_SLUG} characters.")
    for project in state.projects:
        for problem, mend in _problems(project, state):
            raise InputError(problem, mend, place=f"project {project.name}")


def check_secrecy(start: State) -> None:
    """Raise an InputError if the solver could read a ground-truth job of a hosted start state."""
    roles = {team.slug: team.members.get(SOLVER) for team in start.organisations}
    roles |= {team.slug: "maintainer" for team in start.organisations if team.owner == SOLVER}
    for project in start.projects:
        for task in block_of(project).tasks:
            if not (truth := task.ground_truth) or not truth.shapes:
                continue
            staff = (project.owner, block_of(project).assignee, task.assignee, truth.job.assignee)
            if SOLVER in staff or roles.get(project.organisation) == "maintainer":
                problem = f"the solver could read the ground-truth job of task {task.name}"
                raise InputError(problem, "Give the solver only a job, or have it make that job itself.")


def _problems(project: Project, state: State) -> Iterator[tuple[str, str]]:
    for label in project.labels:
        yield from _label_problems(label)
    yield from _people_problems(project, state)
    for task in block_of(project).tasks:
        yield from _task_problems(task, items_of(project, task))
        yield from _shape_problems(project.current(), project, task)
        if task.ground_truth:
            yield from _shape_problems(task.ground_truth.shapes, project, task)
    if strays := project.current().keys() - {item.name for item in project.items}:
        yield (
            f"it has shapes on {truncated_list(sorted(strays))}, but no such item",
            "Add it, or drop the shapes.",
        )


def _label_problems(label: Label) -> Iterator[tuple[str, str]]:
    names = [attribute.name for attribute in label.attributes] + [joint.name for joint in label.joints]
    for name in (label.name, *names):
        if len(name) > _LONGEST_NAME or name != name.strip():
            mend = f"Use at most {_LONGEST_NAME} characters, with no space at either end."
            yield f"CVAT cannot keep the name {name!r}", mend
    if label.type and label.type not in TYPE_NAMES:
        yield f"CVAT has no {label.type}, which {label.name!r} is for", "Use Label Studio."
    if strays := {end for edge in label.edges for end in edge} - {joint.name for joint in label.joints}:
        yield f"an edge of {label.name!r} ends at {truncated_list(sorted(strays))}", "Declare that joint."
    for attribute in label.attributes:
        if any(value != value.strip() or "\n" in value for value in attribute.values):
            yield f"CVAT would trim or split an option of {attribute.name!r}", "Write each on one line."


def _people_problems(project: Project, state: State) -> Iterator[tuple[str, str]]:
    if project.owner not in ("", SOLVER):
        yield f"it is owned by {project.owner}", "Leave its owner empty, or make it the solver."
    people = {block_of(project).assignee}
    for task in block_of(project).tasks:
        jobs = (*task.jobs, *([task.ground_truth.job] if task.ground_truth else []))
        people |= {task.assignee, *(job.assignee for job in jobs)}
        people |= {comment.author for issue in task.issues for comment in issue.comments}
    if strangers := people - {"", SOLVER, *state.accounts}:
        yield f"it names {truncated_list(sorted(strangers))}", "List them among the state's accounts."
    if project.organisation:
        homes = [team for team in state.organisations if team.slug == project.organisation]
        if not homes:
            yield f"there is no organisation {project.organisation}", "Add it to the state."
        elif outsiders := people - {"", homes[0].owner, *homes[0].members}:
            yield (
                f"{truncated_list(sorted(outsiders))} could not open it",
                f"Make them members of {homes[0].slug}.",
            )


def _task_problems(task: CvatTask, items: list[Item]) -> Iterator[tuple[str, str]]:
    size = frame_count(items)
    if not size or (is_video(items) and len(items) > 1):
        yield f"task {task.name} has no frames, or more than its video", "Give it images, or one video."
    if others := [item.name for item in items if item.media not in ("image", "video")]:
        yield f"CVAT cannot show {truncated_list(others)}", "Give it plain images or a video."
    for issue in task.issues:
        whole = issue.comments and issue.position and len(issue.position) % 2 == 0
        if not whole or issue.item not in task.items or not 0 <= (issue.frame or 0) < size:
            yield f"an issue on {issue.item} is not whole", f"Give it a comment and a place in {task.name}."
    if truth := task.ground_truth:
        if not truth.frames or not set(truth.frames) <= set(range(size)):
            yield f"the ground truth of {task.name} is off its frames", f"Pick from 0 to {size - 1}."
        if truth.seed is not None and truth.frames != random_frames(size, len(truth.frames), truth.seed):
            yield f"seed {truth.seed} picks other ground-truth frames", "Take them from random_frames."
    if task.reports and not (truth and (truth.job.stage, truth.job.state) == ("acceptance", "completed")):
        yield f"task {task.name} can have no report", "Accept and complete its ground-truth job."


def _shape_problems(
    shapes: Mapping[str, Shapes], project: Project, task: CvatTask
) -> Iterator[tuple[str, str]]:
    labels = {label.name: label for label in project.labels}
    for item in items_of(project, task):
        own = shapes.get(item.name, Shapes())
        for shape, seen in zip(own, _in_view(own, item), strict=True):
            if problem := _shape_problem(shape, labels[shape.label], item, seen):
                yield (
                    f"on {item.name}, a {shape.type} labelled {shape.label!r} {problem}",
                    "Correct or remove it.",
                )
        if item.media == "video":
            yield from _track_problems(own, task)


def _in_view(shapes: Shapes, item: Item) -> list[bool]:
    """Whether each shape is finite and reaches into its item."""
    left, top, right, bottom = shapely.bounds(shapes.geometry).T
    width, height = item.width or np.inf, item.height or np.inf
    finite = np.isfinite(left + top + right + bottom)
    return list(finite & (right >= 0) & (bottom >= 0) & (left <= width) & (top <= height))


def _shape_problem(shape: Shape, label: Label, item: Item, seen: bool) -> str:
    if shape.type not in TYPE_NAMES:
        return "is of a type that CVAT lacks"
    if (ShapeType.SKELETON if label.joints else label.type) not in (None, shape.type):
        return f"is not the {label.type or 'skeleton'} that its label asks for"
    if not seen and shape.type is not ShapeType.TAG and not shape.outside:
        return "is empty or lies outside the image"
    if item.media == "video" and not 0 <= (shape.frame or 0) < item.frames:
        return f"is on frame {shape.frame} of {item.frames}"
    if strays := {joint.name for joint in shape.keypoints} - {joint.name for joint in label.joints}:
        return f"has the joints {truncated_list(sorted(strays))}, which its label lacks"
    for attribute in label.attributes:
        value = shape.attributes.get(attribute.name)
        choice = attribute.type in ("select", "radio")
        if choice and value is not None and value_to_wire(value) not in attribute.values:
            return f"has {attribute.name} {value!r}, which is none of {truncated_list(attribute.values)}"
    return ""


def _track_problems(shapes: Shapes, task: CvatTask) -> Iterator[tuple[str, str]]:
    for name, keyframes in tracks.keyframes(shapes).items():
        first, last = keyframes[0], keyframes[-1]
        if len({(shape.label, shape.type) for shape in keyframes}) > 1:
            yield f"track {name} changes its label or type", "Split it into two tracks."
        job = next(job for job in task.jobs if (first.frame or 0) in job_frames(job))
        if last.frame not in job_frames(job) or not (last.outside or job is task.jobs[-1]):
            yield f"CVAT would cut track {name} at a job's end", f"Make {task.name} one job."
