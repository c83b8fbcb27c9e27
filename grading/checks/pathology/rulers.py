"""Checks of a straight line with which the solver measured something."""

from __future__ import annotations

import numpy as np
import shapely

from goldseed.gold.errors import InputError
from goldseed.gold.formats.aperio.writing import ARROW
from goldseed.gold.geometry import Geometry
from goldseed.gold.shapes import NO_SHAPES, Shape, Shapes, ShapeType
from goldseed.gold.state import State
from goldseed.grading.answer import Answer
from goldseed.grading.check import Check, Evidence, Finding
from goldseed.grading.checks.reported import ValueReported
from goldseed.grading.credit import counted, reaches
from goldseed.grading.metrics import covered
from goldseed.grading.misses import Miss


class RulerCheck(Check, frozen=True, kw_only=True):
    item: str
    answer: Answer = Answer()

    def all_drawn(self, evidence: Evidence) -> Shapes:
        return self.answer.read(evidence).get(self.item, NO_SHAPES)

    def rulers(self, evidence: Evidence) -> Shapes:
        """The solver's straight lines. An arrow measures nothing, and a given line is not the solver's."""
        given = {shape.id for shape in evidence.start.project(self.answer.project).current()[self.item]}
        lines = self.all_drawn(evidence).where(
            lambda shape: shape.type is ShapeType.LINE and len(shape.points) == 2
        )
        return lines.where(lambda shape: shape.id not in given and not shape.attributes.get(ARROW))

    def ruler(self, evidence: Evidence) -> Shape:
        """With several, a solver could try every place at once."""
        if len(rulers := self.rulers(evidence)) != 1:
            raise InputError(f"there are {len(rulers)} measuring lines", "Leave exactly one.")
        return rulers[0]

    def replaced(self, solved: Evidence, line: Shape) -> State:
        return self.answer.replaced(solved, self.item, self.ruler(solved), line)

    def tricks(self, solved: Evidence) -> dict[str, State]:
        anywhere = self.answer.lazily(solved, lambda item, given: (*given, Shape.line([(1, 1), (99, 99)])))
        return {**self.answer.tricks(solved), "a line anywhere": anywhere}


class RulerSaved(RulerCheck, frozen=True, kw_only=True):
    def measure(self, evidence: Evidence) -> Finding:
        count = len(self.rulers(evidence))
        return Finding.whether(count > 0, f"rulers saved: {count}")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Drawn with the arrow tool."""
        return self.replaced(solved, self.ruler(solved).but(attributes={ARROW: True}))


class RulerPlaced(RulerCheck, frozen=True, kw_only=True):
    """The line joins two places, in either direction. Each end earns half."""

    ends: Shapes
    """The two places, each with a name."""
    tolerance: float
    """In microns."""
    mpp: float
    outline: str = ""
    """A label whose outline, as the solver drew it, will also do for the first place."""
    outline_within: float | None = None
    """If set, that outline will do only where it lies within so many microns of the place."""

    def _places(self, evidence: Evidence) -> list[Geometry]:
        first, second = self.ends.geometry
        own = covered(self.all_drawn(evidence).labelled(self.outline)) if self.outline else None
        if not own:
            return [first, second]
        edge = own.boundary
        if self.outline_within is not None:
            edge = edge.intersection(first.buffer(self.outline_within / self.mpp))
        return [first.union(edge), second]

    def measure(self, evidence: Evidence) -> Finding:
        ruler = self.ruler(evidence)
        points, places = shapely.get_parts(shapely.MultiPoint(ruler.points)), self._places(evidence)
        either = [shapely.distance(ends, places) * self.mpp for ends in (points, points[::-1])]
        gaps = min(either, key=lambda microns: (np.sum(microns > self.tolerance), microns.sum()))
        said = (f"{gap:.0f} µm from {end.name}" for gap, end in zip(gaps, self.ends, strict=True))
        reason = f"its ends lie {' and '.join(said)}; a pass needs {self.tolerance:g} µm at most"
        close = int(np.sum(gaps <= self.tolerance))
        miss = Miss("ruler misplaced", f"On your line, {reason}.", self.item, self.ends, Shapes([ruler]))
        finding = counted(close, 2, reason, [] if close == 2 else [miss])
        return finding.but(gold={self.item: self.ends}, work={self.item: self.all_drawn(evidence)})

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Stopped short."""
        ruler = self.ruler(solved)
        short = ruler.geometry.interpolate(max(ruler.geometry.length - 1.5 * self.tolerance / self.mpp, 1))
        return self.replaced(
            solved, ruler.but(geometry=shapely.LineString([ruler.points[0], short.coords[0]]))
        )


class LengthReported(ValueReported, frozen=True, kw_only=True):
    """A length in millimetres is right, and is also that of the solver's own line."""

    line: RulerPlaced
    rounding: float = 0.05
    """How far the figure may lie from the line's length."""

    def contradiction(self, given: float, evidence: Evidence) -> str:
        drawn = self.line.ruler(evidence).geometry.length * self.line.mpp / 1000
        return "" if reaches(self.rounding, abs(given - drawn)) else f"your line's length is {drawn:.2f} mm"
