"""The work of an exercise: how its solved state differs from its start, as steps that can be left undone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, permutations
from typing import NamedTuple, TypeAlias

import numpy as np
import shapely

from goldseed.fixtures.task import Exercise
from goldseed.gold.geometry import Floats, point_inside
from goldseed.gold.items import Item
from goldseed.gold.masks import Mask, rasterise
from goldseed.gold.settings.cvat import Comment, Issue
from goldseed.gold.shapes import AREAS, NO_SHAPES, Shape, Shapes, ShapeType
from goldseed.gold.state import SOLVER, Annotation, Project, State
from goldseed.grading.checks.review_queue import QueueCheck
from goldseed.grading.key import Flaw
from goldseed.grading.matching import single_points
from goldseed.grading.reviews import QueuePlatform, reviews_in, with_reviews

_THUMBNAIL = 48
_AS_TAGS: QueuePlatform = "label-studio"
"""The steps of a review queue are tags on every platform, as they are on this one."""
_ISSUE = "\0issue"
"""The label of a point that stands for an issue of the solver's. Its text is the attribute `comment`."""


class Place(NamedTuple):
    project: str
    item: str


ShapesByPlace: TypeAlias = Mapping[Place, Shapes]


@dataclass(frozen=True, eq=False)
class WorkStep:
    """One object drawn, one shape relabelled, or one flaw mended or flagged."""

    place: Place
    removed: tuple[Shape, ...] = ()
    added: tuple[Shape, ...] = ()
    flaw: Flaw | None = None
    flags: bool = False
    """Whether what it adds only points at a flaw."""

    @property
    def area(self) -> float:
        return sum(shape.geometry.area for shape in self.added or self.removed)

    @property
    def drawn(self) -> list[Shape]:
        """What takes a steady hand. A locked shape had its size typed in."""
        old = {shape.geometry.wkb for shape in self.removed}
        new = [shape for shape in self.added if shape.geometry.wkb not in old]
        return [] if self.flags else [shape for shape in new if not shape.locked and not is_tag(shape)]


def is_tag(shape: Shape) -> bool:
    return shape.type is ShapeType.TAG


def content(shape: Shape) -> Hashable:
    """All that a grader could care about."""
    return shape.geometry.wkb, shape.label, str(sorted(shape.attributes.items())), shape.occluded


class ExerciseWork:
    """The shapes that the solver finds and leaves, on the items that the solution touches.

    Settings, and edits of a video's tracks, are no part of it.
    """

    def __init__(self, exercise: Exercise) -> None:
        self.exercise, self._solved = exercise, exercise.solved
        checks = exercise.rubric.checks
        self._queue = next((check.platform for check in checks if isinstance(check, QueueCheck)), None)
        if self._queue:
            self._solved = self._reviews_moved(exercise.solved, self._queue, _AS_TAGS)
        self.done: dict[Place, Shapes] = {}
        self.items: dict[Place, Item] = {}
        for project in self._solved.projects:
            self.done |= _left_by_solver(project)
            self.items |= {Place(project.name, item.name): item for item in project.items}
        self.given = dict.fromkeys(self.done, NO_SHAPES)
        for project in exercise.start.projects:
            for item, shapes in project.current().items():
                if (place := Place(project.name, item)) in self.done:
                    self.given[place] = single_points(shapes)

    def _reviews_moved(self, state: State, old: QueuePlatform, new: QueuePlatform) -> State:
        return with_reviews(self.exercise.start, reviews_in(state.project(), old), new)

    @cached_property
    def steps(self) -> list[WorkStep]:
        return [step for steps in self.steps_by_place.values() for step in steps]

    @cached_property
    def steps_by_place(self) -> dict[Place, list[WorkStep]]:
        flaws = defaultdict(list)
        for flaw in self.exercise.flaws:
            flaws[flaw.item].append(flaw)
        steps = {}
        for place in self.done:
            changes = _Changes(place, self.removed(place), self.added(place))
            own = [] if self._queue else flaws[place.item]
            steps[place] = [*changes.mending(own), *changes.relabelling()]
            if (
                self._queue or not self.exercise.flaws
            ):  # else the rest is sound work, merely traced by another hand
                steps[place] += changes.remaining()
        return steps

    @cached_property
    def thumbnails(self) -> dict[tuple[Place, str], Mask]:
        """A coarse mask of the areas that are drawn, for each item and label."""
        masks = {}
        for place in self.done:
            item, areas = (
                self.items[place],
                Shapes(self.added(place)).where(lambda shape: shape.type in AREAS),
            )
            downsample = max(1, item.width, item.height) / _THUMBNAIL
            for label in sorted(set(areas.labels)):
                drawn = areas.labelled(label).union()
                masks[place, label] = rasterise(drawn, 0, 0, _THUMBNAIL, _THUMBNAIL, downsample)
        return masks

    def removed(self, place: Place) -> list[Shape]:
        return _without(self.given[place], self.done[place])

    def added(self, place: Place) -> list[Shape]:
        return _without(self.done[place], self.given[place])

    def leaving(self, undone: Iterable[WorkStep]) -> dict[Place, Shapes]:
        """The finished work, but for some steps."""
        gone: set[int] = set()
        back: dict[Place, list[Shape]] = defaultdict(list)
        for step in undone:
            gone.update(map(id, step.added))
            back[step.place] += step.removed
        return {
            place: shapes.where(lambda shape: id(shape) not in gone) + back[place]
            for place, shapes in self.done.items()
        }

    def replacing(self, changes: Iterable[tuple[Shape, Shape]]) -> dict[Place, Shapes]:
        """The finished work, with the first shape of each pair replaced by the second."""
        instead = {id(old): new for old, new in changes}
        return {
            place: Shapes(instead.get(id(shape), shape) for shape in shapes)
            for place, shapes in self.done.items()
        }

    def state(self, work: ShapesByPlace) -> State:
        """The solved state with these shapes for the solver's. Its settings stay as the instruction asks."""
        projects = tuple(self._project(project, work) for project in self._solved.projects)
        state = self._solved.but(projects=projects)
        return self._reviews_moved(state, _AS_TAGS, self._queue) if self._queue else state

    def _project(self, project: Project, work: ShapesByPlace) -> Project:
        annotations: list[Annotation] = []
        for annotation in project.annotations:
            place = Place(project.name, annotation.item)
            if not annotation.by_solver or place not in work:
                annotations.append(annotation)
            elif not self._undecided(place, work[place]):
                shapes = work[place].where(lambda shape: shape.label != _ISSUE)
                annotations.append(annotation.but(shapes=shapes.identified(place.item)))
        return _with_issues(project.but(annotations=tuple(annotations)), work)

    def _undecided(self, place: Place, shapes: Shapes) -> bool:
        """A solver who gives no verdict among several tags saves no annotation."""
        return len(shapes) > 1 and all(map(is_tag, shapes)) and len(shapes) == len(self.given[place])


def likeness(works: Sequence[ExerciseWork]) -> Floats:
    """For each two works, the mean IoU of what they draw. The diagonal is 0."""
    table = np.zeros((len(works), len(works)))
    for first, second in permutations(range(len(works)), 2):
        ours, theirs = works[first].thumbnails, works[second].thumbnails
        for key, mask in ours.items():
            if key in theirs and mask.any():
                table[first, second] += (mask & theirs[key]).sum() / (mask | theirs[key]).sum() / len(ours)
    return table


def _without(shapes: Shapes, others: Shapes) -> list[Shape]:
    if not others:
        return list(shapes)
    shared = set(map(id, others))
    unsure = [shape for shape in shapes if is_tag(shape) or id(shape) not in shared]
    known = set(map(content, others if unsure else ()))
    return [shape for shape in unsure if is_tag(shape) or content(shape) not in known]


class _Changes:
    """The shapes that a solution removes from and adds to one item. Each goes into one step."""

    def __init__(self, place: Place, removed: list[Shape], added: list[Shape]) -> None:
        self.place = place
        self.removed, self.added = _by_outline(removed), _by_outline(added)

    def mending(self, flaws: list[Flaw]) -> Iterator[WorkStep]:
        flags = Shapes(() if self.removed else chain(*self.added.values()))
        tree = shapely.STRtree(shapely.centroid(flags.geometry))
        for flaw in flaws:
            wrong, right = _take(self.removed, flaw.wrong), _take(self.added, flaw.right)
            if wrong or right:
                yield WorkStep(self.place, wrong, right, flaw)
            elif flags:
                middle = shapely.Point(point_inside((flaw.wrong or flaw.right)[0].geometry))
                if flag := _take(self.added, flags.take(tree.query_nearest(middle)[:1])):
                    yield WorkStep(self.place, (), flag, flaw, flags=True)

    def relabelling(self) -> Iterator[WorkStep]:
        for outline in [outline for outline in self.added if outline in self.removed]:
            yield WorkStep(self.place, tuple(self.removed.pop(outline)), tuple(self.added.pop(outline)))

    def remaining(self) -> Iterator[WorkStep]:
        """An item's tags, which all have the same empty outline, make one step."""
        for shapes in self.added.values():
            if not shapes[0].locked:
                yield WorkStep(self.place, added=tuple(shapes))
        for shapes in self.removed.values():
            yield WorkStep(self.place, removed=tuple(shapes))


def _by_outline(shapes: Iterable[Shape]) -> dict[bytes, list[Shape]]:
    groups: dict[bytes, list[Shape]] = {}
    for shape in shapes:
        groups.setdefault(shape.geometry.wkb, []).append(shape)
    return groups


def _take(groups: dict[bytes, list[Shape]], wanted: Shapes) -> tuple[Shape, ...]:
    """Take out the shapes that lie exactly on the wanted ones."""
    return tuple(found for shape in wanted for found in groups.pop(shape.geometry.wkb, ()))


def _is_solvers(issue: Issue) -> bool:
    return bool(issue.comments) and issue.comments[0].author == SOLVER


def issues_of(project: Project) -> list[Issue]:
    return [issue for task in project.cvat.tasks for issue in task.issues] if project.cvat else []


def _left_by_solver(project: Project) -> dict[Place, Shapes]:
    current, raised = project.current(), list(filter(_is_solvers, issues_of(project)))
    touched = (
        current if raised else [annotation.item for annotation in project.annotations if annotation.by_solver]
    )
    left = {Place(project.name, item): single_points(current[item]) for item in touched}
    for issue in raised:
        x, y = issue.position[:2]
        pin = Shape.point(x, y, _ISSUE, attributes={"comment": issue.comments[0].text})
        left[Place(project.name, issue.item)] += [pin]
    return left


def _with_issues(project: Project, work: ShapesByPlace) -> Project:
    if not project.cvat or not any(map(_is_solvers, issues_of(project))):
        return project
    tasks = []
    for task in project.cvat.tasks:
        issues = [issue for issue in task.issues if not _is_solvers(issue)]
        for item in task.items:
            for pin in work.get(Place(project.name, item), NO_SHAPES).labelled(_ISSUE):
                comment = Comment(SOLVER, str(pin.attributes["comment"]))
                issues.append(Issue(item, tuple(pin.points[0].tolist()), (comment,)))
        tasks.append(task.but(issues=tuple(issues)))
    return project.but(cvat=project.cvat.but(tasks=tuple(tasks)))
