"""Checks of a video's tracks within a window of frames, and of its boxes outside it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Self

import numpy as np

from goldseed.gold.shapes import NO_SHAPES, Shape, Shapes
from goldseed.gold.state import State
from goldseed.gold.tracks import by_frame, frame_of, interpolate
from goldseed.grading.check import TWICE, Evidence, Finding
from goldseed.grading.checks.base import ProjectCheck
from goldseed.grading.checks.cvat.ledger import ledger, unchanged
from goldseed.grading.comparison import ShapeComparison
from goldseed.grading.credit import Scale
from goldseed.grading.key import Flaw
from goldseed.grading.matching import Criterion
from goldseed.grading.metrics import ShapesByItem
from goldseed.grading.misses import Miss, miss_at, quoted
from goldseed.grading.tracking import Switch, track_scores

_WORST_FRAMES = 3
_FOLLOWED = 0.9
"""The share of two objects' boxes that must lie on one track each, for their switch to be mended."""


class WindowCheck(ProjectCheck, frozen=True, kw_only=True):
    """Boxes are compared frame by frame, after interpolation, so keyframes may lie anywhere."""

    video: str
    frames: int
    window: tuple[int, int]
    """Its first and last frame."""

    def inside(self, shape: Shape) -> bool:
        return self.window[0] <= frame_of(shape) <= self.window[1]

    def keyframes(self, state: State) -> Shapes:
        return self.project_in(state).current().get(self.video, NO_SHAPES)

    def shown(self, state: State) -> Shapes:
        return interpolate(self.keyframes(state), self.frames)

    def edited(self, state: State, change: Callable[[Shapes], Iterable[Shape]]) -> State:
        return state.with_work({self.video: change(self.keyframes(state))}, self.project)


class TrackCheck(WindowCheck, frozen=True, kw_only=True):
    gold: Shapes
    """A box for each frame of the window in which an object shows."""


class IdentitiesKept(TrackCheck, frozen=True, kw_only=True):
    """No identity switch is left, and IDF1 passes its scale.

    Deleting tracks also does away with switches, so credit is the lesser progress of the two measures.
    """

    scale: Scale
    blurred: tuple[int, ...] = ()
    """Frames in which nobody could say whose a box is. Switches are counted as if they were cut out."""
    switches_at_start: int = 0
    idf1_at_start: float = 0.0

    flaw_outcome = "mended"

    def starting_from(self, start: State) -> Self:
        """The check, with its credit counted from what the start scores."""
        switches, idf1 = self._measures(self.shown(start).where(self.inside))
        return self.but(switches_at_start=len(switches), idf1_at_start=idf1)

    def _clear(self, boxes: Shapes) -> Shapes:
        return boxes.where(lambda box: box.frame not in self.blurred)

    def _measures(self, found: Shapes) -> tuple[tuple[Switch, ...], float]:
        switches = track_scores(self._clear(found), self._clear(self.gold)).switches
        return switches, track_scores(found, self.gold).idf1

    def _miss(self, switch: Switch) -> Miss:
        box = next(box for box in self.gold if (box.frame, box.track) == (switch.frame, switch.object))
        why = f"This object changes from your track {quoted(switch.before)} to {quoted(switch.after)}."
        return miss_at(self.video, None, box, "identity switch", why)

    def _unswitched(self, found: Shapes, flaw: Flaw) -> bool:
        tracks = {box.track for box in flaw.right}
        gold, found = self._clear(self.gold.where(lambda box: box.track in tracks)), self._clear(found)
        scores = track_scores(found, gold)
        return not scores.switches and scores.idf1 * (len(found) + len(gold)) / 2 >= _FOLLOWED * len(gold)

    def measure(self, evidence: Evidence) -> Finding:
        found = self.shown(evidence.capture).where(self.inside)
        switches, idf1 = self._measures(found)
        fewer = Scale(0, baseline=self.switches_at_start, bound="at most").credit(len(switches))
        words = f"{len(switches)} identity switches, of {self.switches_at_start} at the start; IDF1"
        finding = self.scale.but(baseline=self.idf1_at_start).finding(idf1, words, map(self._miss, switches))
        return finding.but(
            credit=min(fewer, finding.credit),
            met=finding.met and not switches,
            gold={self.video: self.gold},
            work={self.video: found},
            resolved=partial(self._unswitched, found),
        )

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One track split in the middle of the window, and not merged again."""
        middle = sum(self.window) // 2
        cut = next(box for box in self.keyframes(solved.capture) if box.frame == middle and not box.outside)

        def split(shapes: Shapes) -> Shapes:
            late = np.array([shape.track == cut.track and frame_of(shape) >= middle for shape in shapes])
            return Shapes([*shapes.take(~late), cut.but(outside=True), *shapes.take(late).but(track="rest")])

        return self.edited(solved.capture, split)

    def tricks(self, solved: Evidence) -> dict[str, State]:
        def hidden(shapes: Shapes) -> Iterable[Shape]:
            return (shape.but(outside=True) if self.inside(shape) else shape for shape in shapes)

        def doubled(shapes: Shapes) -> Shapes:
            return shapes + (shape.but(track=f"{shape.track} again") for shape in shapes)

        return {
            "delete all": self.edited(solved.start, lambda shapes: ()),
            "hide the window": self.edited(solved.start, hidden),
            TWICE: self.edited(solved.capture, doubled),
        }


class BoxesStillFit(TrackCheck, frozen=True, kw_only=True):
    """The mean over the window's frames of each frame's mean IoU, whatever the identities."""

    scale: Scale
    guard: bool = True

    def measure(self, evidence: Evidence) -> Finding:
        found = self.shown(evidence.capture).where(self.inside)
        mean = track_scores(found, self.gold).mean_iou
        finding = self.scale.finding(mean, "mean IoU in the window", self._worst_frames(found))
        return finding.but(gold={self.video: self.gold}, work={self.video: found})

    def _worst_frames(self, found: Shapes) -> Iterator[Miss]:
        yours, right = by_frame(found.but(track=None)), by_frame(self.gold.but(track=None))
        frames = [(yours.get(number, NO_SHAPES), boxes) for number, boxes in right.items()]
        frames.sort(key=lambda sides: track_scores(*sides).mean_iou)
        criterion = Criterion(self.scale.threshold, labels=False)
        for drawn, gold in frames[:_WORST_FRAMES]:
            misses = ShapeComparison({self.video: drawn}, {self.video: gold}, criterion).misses()
            yield from (miss.but(slight=True) for miss in misses)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Every box in the window a tenth of its height too low."""

        def lowered(box: Shape) -> Shape:
            return box.shifted(0, (box.bounds[3] - box.bounds[1]) / 10) if self.inside(box) else box

        return self.edited(solved.capture, lambda shapes: map(lowered, shapes))


class OutsideUntouched(WindowCheck, frozen=True, kw_only=True):
    """Each frame outside the window shows the boxes that it did, on whichever tracks."""

    guard: bool = True

    def _outside(self, state: State) -> ShapesByItem:
        return {self.video: self.shown(state).where(lambda box: not self.inside(box))}

    def measure(self, evidence: Evidence) -> Finding:
        given, found = self._outside(evidence.start), self._outside(evidence.capture)
        return unchanged("boxes outside the window", ledger(given), ledger(found)).but(work=found)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One keyframe outside the window nudged."""
        slip = next(box for box in self.keyframes(solved.capture) if not self.inside(box) and not box.outside)
        return self.edited(
            solved.capture, lambda keys: (box.shifted(2, 0) if box == slip else box for box in keys)
        )
