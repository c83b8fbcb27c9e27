"""What a solution did to each given shape, as an action that could be done to any other."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import shapely

from goldseed.fixtures.task import wrong_in
from goldseed.gold import geometry as geo
from goldseed.gold.geometry import Floats
from goldseed.gold.shapes import Shape, Shapes, Value
from goldseed.workflows.audit import Variant
from goldseed.workflows.proving import distortions
from goldseed.workflows.proving.blind.features import Layout, best_of, footprints, overlaps, words_of
from goldseed.workflows.proving.work import ExerciseWork, Place, content, is_tag, issues_of

_SAME_OBJECT, _SAME_OUTLINE = 0.05, 0.75


@dataclass(frozen=True)
class Action:
    verb: Literal["keep", "delete", "relabel", "reshape", "mark"]
    label: str | None = None
    attributes: tuple[tuple[str, Value], ...] = ()
    marks: tuple[Shape, ...] = field(default=(), compare=False)
    """Examples of the flags or tags to add. `label` tells them apart."""

    def done_to(self, shape: Shape, offsets: Floats) -> list[Shape]:
        """`offsets` are how far the edges move, if they do."""
        if self.verb == "relabel":
            label = shape.label if self.label is None else self.label
            return [shape.but(label=label, attributes=shape.attributes | dict(self.attributes))]
        if self.verb == "reshape":
            return [distortions.with_edges_moved(shape, offsets)]
        if self.verb == "delete":
            return []
        return [shape, *(_moved_onto(mark, shape) for mark in self.marks if not is_tag(mark))]


KEEP, DELETE, RESHAPE = Action("keep"), Action("delete"), Action("reshape")


def _moved_onto(mark: Shape, shape: Shape) -> Shape:
    dx, dy = np.subtract(geo.point_inside(shape.geometry), geo.point_inside(mark.geometry))
    return mark.shifted(dx, dy)


def _marking(marks: list[Shape]) -> Action:
    return Action("mark", str([(mark.label, mark.attributes) for mark in marks]), marks=tuple(marks))


def _relabelling(given: Shape, right: Shape) -> Action:
    changed = [pair for pair in right.attributes.items() if given.attributes.get(pair[0]) != pair[1]]
    if given.label == right.label and not changed:
        return KEEP
    return Action("relabel", None if given.label == right.label else right.label, tuple(sorted(changed)))


class Example:
    """The given shapes of one item on one planting, with what the solution did to each."""

    def __init__(
        self, variant: Variant, work: ExerciseWork, place: Place, wrong: list[bool | None], authors: list[str]
    ) -> None:
        self.variant, self.place, self.wrong = variant, place, wrong
        self.shapes, self._done = work.given[place], work.done[place]
        self._steps = work.steps_by_place[place]
        self.layout = Layout(self.shapes, authors, work.items[place])
        self.words = [
            words_of(shape, author, self.layout.item)
            for shape, author in zip(self.shapes, authors, strict=True)
        ]
        self.offsets = np.zeros((len(self.shapes), 4))
        self.objects = self._objects()
        """For each given shape, the index of the solution's shape on the same object, or -1."""
        self.actions = list(self._actions())

    def _objects(self) -> list[int]:
        i, j, iou = overlaps(self.layout.areas, footprints(self._done, self.layout.reach))
        outlines = {shape.geometry.wkb for shape in self.shapes if not is_tag(shape)}
        taken = np.array([shape.geometry.wkb in outlines for shape in self._done], dtype=bool)
        # A given shape that stays where it is accounts for its object, and any other there is surplus.
        possible = (iou >= _SAME_OBJECT) & (~taken[j] | (iou > 0.9999))
        best = best_of(i[possible], iou[possible], len(self.shapes))
        self._iou = np.append(iou[possible], 0)[best]
        objects: list[int] = np.append(j[possible], -1)[best].tolist()
        return objects

    def _actions(self) -> Iterator[Action]:
        tags = [] if any(map(is_tag, self.shapes)) else list(filter(is_tag, self._done))
        flags = [step for step in self._steps if step.flags]
        flagged = {content(shape): step.added for step in flags if step.flaw for shape in step.flaw.wrong}
        for index, shape in enumerate(self.shapes):
            if marks := tags or list(flagged.get(content(shape), ())):
                yield _marking(marks)
            elif self.objects[index] < 0:
                yield DELETE
            elif self.wrong[index] and self._iou[index] < _SAME_OUTLINE:
                right = np.array(self._done[self.objects[index]].geometry.bounds)
                self.offsets[index] = (right - self.layout.bounds[index]) / np.tile(
                    self.layout.sides[index], 2
                )
                yield RESHAPE
            else:
                yield _relabelling(shape, self._done[self.objects[index]])

    def misnamed(self) -> set[int]:
        """The shapes that are wrong in their class or attributes, and perhaps in nothing else."""
        outlines = set()
        for flaw in (step.flaw for step in self._steps if step.flaw and step.flaw.right):
            outlines |= {
                shape.geometry.wkb for shape in flaw.wrong if _relabelling(shape, flaw.right[0]) != KEEP
            }
        return {
            index
            for index, shape in enumerate(self.shapes)
            if self.actions[index].verb == "relabel" or shape.geometry.wkb in outlines
        }

    def same_object(self) -> Floats:
        """For each pair that touches, 1 if both are versions of one object."""
        objects = np.array(self.objects)
        first, second = objects[self.layout.first], objects[self.layout.second]
        return np.asarray((first == second) & (first >= 0), dtype=float)


def examples_of(variant: Variant, work: ExerciseWork) -> Iterator[Example]:
    """One for each item on which the task tells the solver to look for work."""
    exercise = variant.exercise
    verdict = wrong_in(exercise.flaws) if exercise.real_errors else exercise.verdicts()
    authors: dict[int, str] = {}
    notes: dict[str, list[shapely.Point]] = {}
    for project in variant.exercise.start.projects:
        for annotation in (*project.annotations, *project.predictions):
            authors |= {id(shape): annotation.author for shape in annotation.shapes}
        for issue in issues_of(project):
            spot = shapely.MultiPoint(np.reshape(issue.position, (-1, 2))).centroid
            notes.setdefault(issue.item, []).append(spot)
    for place, shapes in work.given.items():
        wrong = [verdict(place.item, shape) for shape in shapes]
        if any(found is not None for found in wrong):
            example = Example(variant, work, place, wrong, [authors.get(id(shape), "") for shape in shapes])
            for index in _noted(shapes, notes.get(place.item, [])):
                example.words[index].append("having an issue on it")
            yield example


def _noted(shapes: Shapes, spots: list[shapely.Point]) -> list[int]:
    return [index for index, shape in enumerate(shapes) if any(map(shape.geometry.intersects, spots))]
