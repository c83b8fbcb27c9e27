"""Checks of a snapshot of a slide: its size, where it was taken, and how like the slide it is."""

from __future__ import annotations

import io
import math
from collections.abc import Iterator

import numpy as np
from PIL import Image

from goldseed.gold.shapes import NO_SHAPES, Shape, Shapes
from goldseed.gold.source import Rgb
from goldseed.gold.state import State
from goldseed.grading.check import Check, Evidence, Finding
from goldseed.grading.credit import Scale
from goldseed.grading.misses import LazyMisses, Miss
from goldseed.grading.snapshots import Grey, SnapshotView, grey, locate, middle, png, read_snapshot, ssim

REACH = 100.0
"""How far from the right place, in microns each way, a snapshot is looked for."""

_LOST = Finding(0.0, False, f"it shows nothing within {REACH:g} µm of the point at this magnification")
_THUMBNAIL = 480


class SnapshotCheck(Check, frozen=True, kw_only=True):
    file: str
    item: str
    view: SnapshotView
    mpp: float

    def judge(self, snapshot: Grey, evidence: Evidence) -> Finding:
        raise NotImplementedError

    def measure(self, evidence: Evidence) -> Finding:
        snapshot = read_snapshot(evidence.file(self.file), self.file)
        finding = self.judge(snapshot, evidence)
        misses = () if finding.met else LazyMisses(self._misses(snapshot, evidence, finding.reason))
        return finding.but(misses=misses, gold={self.item: _frame(self.view)})

    def _misses(self, snapshot: Grey, evidence: Evidence, reason: str) -> Iterator[Miss]:
        with Image.open(io.BytesIO(evidence.file(self.file))) as saved:
            picture = saved.convert("RGB")
        picture.thumbnail((_THUMBNAIL, _THUMBNAIL))
        frames = _frame(self.view), _frame(self.located(snapshot, evidence))
        why = f"In your snapshot: {reason}."
        yield Miss("wrong snapshot", why, self.item, *frames, picture=np.asarray(picture))

    def located(self, snapshot: Grey, evidence: Evidence) -> SnapshotView | None:
        return locate(snapshot, evidence.pixels(self.item), self.view, REACH / self.mpp)

    def taken(self, solved: Evidence, view: SnapshotView) -> Rgb:
        return view.shown(solved.pixels(self.item))

    def saved(self, solved: Evidence, picture: Rgb) -> State:
        return solved.capture.with_files({self.file: png(picture)})


def _frame(view: SnapshotView | None) -> Shapes:
    if view is None:
        return NO_SHAPES
    half = view.size * view.downsample / 2
    return Shapes([Shape.box((view.x - half, view.y - half, view.x + half, view.y + half), "view")])


class SnapshotSize(SnapshotCheck, frozen=True, kw_only=True):
    def judge(self, snapshot: Grey, evidence: Evidence) -> Finding:
        height, width = snapshot.shape
        return Finding.whether(width == height == self.view.size, f"it is {width} by {height} pixels")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        return self.saved(solved, self.taken(solved, self.view.but(size=self.view.size + 24)))

    def tricks(self, solved: Evidence) -> dict[str, State]:
        blank = np.full((self.view.size, self.view.size, 3), 240, dtype=np.uint8)
        return {"a blank picture": self.saved(solved, blank)}


class SnapshotPlace(SnapshotCheck, frozen=True, kw_only=True):
    """Its centre, found by template matching, lies less than `tolerance` microns from the view's."""

    tolerance: float
    graded: bool = False
    """Whether credit falls from there to nothing at `REACH`, and not at once."""

    def judge(self, snapshot: Grey, evidence: Evidence) -> Finding:
        if not (found := self.located(snapshot, evidence)):
            return _LOST
        off = math.hypot(found.x - self.view.x, found.y - self.view.y) * self.mpp
        scale = Scale(self.tolerance, baseline=REACH, all_or_nothing=not self.graded, bound="under")
        return scale.judge(off, f"its centre is {off:.1f} µm from the point")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        aside = self.view.but(x=self.view.x + 1.25 * self.tolerance / self.mpp)
        return self.saved(solved, self.taken(solved, aside))

    def tricks(self, solved: Evidence) -> dict[str, State]:
        closer = self.view.but(downsample=self.view.downsample / 2)
        return {"the wrong magnification": self.saved(solved, self.taken(solved, closer))}


class SnapshotLikeness(SnapshotCheck, frozen=True, kw_only=True):
    """SSIM with the slide at the place where the snapshot was taken. A shift of one pixel would ruin it."""

    scale: Scale

    def judge(self, snapshot: Grey, evidence: Evidence) -> Finding:
        if not (found := self.located(snapshot, evidence)):
            return _LOST
        likeness = ssim(middle(snapshot, found.size), grey(self.taken(evidence, found)))
        return self.scale.finding(likeness, "SSIM")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Taken at a quarter of the magnification, and enlarged."""
        coarse = Image.fromarray(self.taken(solved, self.view)).reduce(4)
        return self.saved(solved, np.asarray(coarse.resize((self.view.size, self.view.size))))
