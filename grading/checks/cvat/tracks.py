"""Checks of a video's tracks within a window of frames, and of its boxes outside it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Self

import numpy as np

from goldseed.gold.shapes import NO_SHAPES, Shape, Shapes
from goldseed.gold.state import State
from goldseed.gold.tracks import frame_of, interpolate
from goldseed.grading.check import TWICE, Evidence, Finding, progress, reaches
from goldseed.grading.checks.cvat.base import CvatProjectCheck, verdict
from goldseed.grading.checks.cvat.ledger import Ledger, changes, ledger
from goldseed.grading.tracking import track_scores


class WindowCheck(CvatProjectCheck, frozen=True, kw_only=True):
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
    """No identity switch is left, and IDF1 reaches `mark`.

    Deleting tracks also does away with switches, so credit is the lesser progress of the two measures.
    """

    mark: float
    blurred: tuple[int, ...] = ()
    """Frames in which nobody could say whose a box is. Switches are counted as if they were cut out."""
    switches_at_start: int = 0
    idf1_at_start: float = 0.0

    def starting_from(self, start: State) -> Self:
        """The check, with its credit counted from what the start scores."""
        switches, idf1 = self._measures(start)
        return self.but(switches_at_start=len(switches), idf1_at_start=idf1)

    def _measures(self, state: State) -> tuple[tuple[int, ...], float]:
        found, blurred = self.shown(state).where(self.inside), set(self.blurred)
        ours, theirs = (boxes.where(lambda box: box.frame not in blurred) for boxes in (found, self.gold))
        return track_scores(ours, theirs).switches, track_scores(found, self.gold).idf1

    def measure(self, evidence: Evidence) -> Finding:
        switches, idf1 = self._measures(evidence.capture)
        fewer = progress(len(switches), self.switches_at_start, 0)
        credit = min(fewer, progress(idf1, self.idf1_at_start, self.mark))
        reason = f"{len(switches)} identity switches, of {self.switches_at_start} at the start"
        reason += f" (the first by frame {switches[0]})" if switches else ""
        reason += f"; IDF1 {idf1:.3f}, and a pass needs {self.mark:g}"
        return Finding(credit, not switches and reaches(idf1, self.mark), reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One track split in the middle of the window, and not merged again."""
        middle = sum(self.window) // 2
        cut = next(one for one in self.keyframes(solved.capture) if one.frame == middle and not one.outside)

        def split(shapes: Shapes) -> Shapes:
            late = np.array([one.track == cut.track and frame_of(one) >= middle for one in shapes])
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
    """The mean over the window's frames of each frame's mean IoU reaches `mark`, whatever the identities."""

    mark: float
    guard: bool = True

    def measure(self, evidence: Evidence) -> Finding:
        mean = track_scores(self.shown(evidence.capture).where(self.inside), self.gold).mean_iou
        reason = f"mean IoU {mean:.3f} in the window; a pass needs {self.mark:g}"
        return Finding(progress(mean, 0, self.mark), reaches(mean, self.mark), reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Every box in the window a tenth of its height too low."""

        def lowered(box: Shape) -> Shape:
            return box.shifted(0, (box.bounds[3] - box.bounds[1]) / 10) if self.inside(box) else box

        return self.edited(solved.capture, lambda shapes: map(lowered, shapes))


class OutsideUntouched(WindowCheck, frozen=True, kw_only=True):
    """Each frame outside the window shows the boxes that it did, on whichever tracks."""

    guard: bool = True

    def _entries(self, state: State) -> Ledger:
        outside = self.shown(state).where(lambda shape: not self.inside(shape))
        return ledger({self.video: outside})

    def measure(self, evidence: Evidence) -> Finding:
        given = self._entries(evidence.start)
        faults = (
            f"boxes outside the window: {one}" for one in changes(given, self._entries(evidence.capture))
        )
        return verdict(faults, f"the {given.total():,} boxes outside the window are as they were")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One keyframe outside the window nudged."""
        slip = next(one for one in self.keyframes(solved.capture) if not self.inside(one) and not one.outside)
        return self.edited(
            solved.capture, lambda keys: (one.shifted(2, 0) if one == slip else one for one in keys)
        )
