"""Checks of a video's tracks within a window of frames, and of its boxes outside it."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import numpy as np

from goldseed.gold.shapes import NO_SHAPES, Shape, Shapes
from goldseed.gold.state import State
from goldseed.gold.tracks import frame_of, interpolate
from goldseed.grading.check import TWICE, Evidence, Finding, progress, reaches
from goldseed.grading.checks.cvat.base import CvatProjectCheck, verdict
from goldseed.grading.checks.cvat.ledger import Ledger, changes, ledger
from goldseed.grading.tracking import Tracking, track_scores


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

    def scores(self, state: State) -> Tracking:
        return track_scores(self.shown(state).where(self.inside), self.gold)


class IdentitiesKept(TrackCheck, frozen=True, kw_only=True):
    """No identity switch is left, and IDF1 reaches `mark`.

    Deleting tracks also does away with switches, so credit is the lesser progress of the two measures.
    """

    mark: float
    switches_at_start: int
    idf1_at_start: float

    def measure(self, evidence: Evidence) -> Finding:
        scores = self.scores(evidence.capture)
        switches = len(scores.switches)
        credit = min(
            progress(switches, self.switches_at_start, 0),
            progress(scores.idf1, self.idf1_at_start, self.mark),
        )
        reason = f"{switches} identity switches, of {self.switches_at_start} at the start"
        reason += f" (the first at frame {scores.switches[0]})" if switches else ""
        reason += f"; IDF1 {scores.idf1:.3f}, and a pass needs {self.mark:g}"
        return Finding(credit, not switches and reaches(scores.idf1, self.mark), reason)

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
        mean = self.scores(evidence.capture).mean_iou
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
