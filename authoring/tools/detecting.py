"""The tools that detect nuclei and review proposals."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import shapely

from goldseed.authoring import proposals, reshaping, review
from goldseed.authoring.nuclei import detector as nuclei
from goldseed.authoring.nuclei.detector import DetectionSettings, NucleusDetector
from goldseed.authoring.shape_index import ShapeIndex
from goldseed.authoring.tools.assisted import AssistedTool
from goldseed.authoring.tools.base import REACH, TREMOR, Draft, DrawingTool, Pointer
from goldseed.gold.errors import InputError
from goldseed.gold.geometry import Bounds, Geometry
from goldseed.gold.shapes import AREAS, Shape, Shapes
from goldseed.gold.source import Progress

_PREVIEW_SIDE = 1100
"""In the detector's pixels. A larger view is previewed in its middle only."""
_LEAST_REGION = 60.0
"""Pixels across. A click in a smaller shape means the region around it."""


class _Request(NamedTuple):
    name: str
    area: Geometry
    settings: DetectionSettings


class Detect(AssistedTool):
    title, key = "Detect nuclei", "D"
    hint = "Click in a field or region, or drag a box. The preview follows the settings; Enter proposes it."
    settings = DetectionSettings()

    def cancel(self) -> None:
        super().cancel()
        self.area: Geometry | None = None
        self.summary = ""
        self.preview = None
        self._detector: tuple[_Request, NucleusDetector] | None = None
        self._previewed: object = None
        self._finishing = False

    @property
    def busy(self) -> bool:
        return self.area is not None

    def begin(self) -> None:
        if regions := self.editor.selected.where(_is_region):
            self._choose(shapely.union_all([reshaping.region(shape) for shape in regions]))

    def leave(self) -> None:
        self.cancel()

    def clicked(self, pointer: Pointer) -> None:
        """Outside any region, a click means what is in view."""
        around = self.editor.shown(pointer.point).where(_is_region)
        region = min(around, key=lambda shape: shape.geometry.area, default=None)
        self._choose(reshaping.region(region) if region else shapely.box(*self.editor.in_view))

    def boxed(self, bounds: Bounds) -> None:
        self._choose(shapely.box(*bounds))

    def _choose(self, area: Geometry) -> None:
        self.cancel()
        self.area = area.intersection(self.editor.frame)

    def follow_view(self) -> None:
        if self.area is not None and not self._finishing:
            wanted = self._request(self.area), self.editor.in_view
            if wanted != self._previewed:
                self._previewed = wanted
                self.background.start(partial(self._preview, *wanted))

    def finish(self) -> None:
        if self.area is None:
            raise InputError("Click in a field or region first, or drag a box")
        self._finishing = True
        self.background.start(partial(self._detect, self._request(self.area)))

    def _request(self, area: Geometry) -> _Request:
        """Nuclei get the current class, unless that is a region's."""
        editor = self.editor
        rows = editor.index.rows
        regions = editor.index.shapes(np.flatnonzero(rows["area"] > _LEAST_REGION**2)).labelled(editor.label)
        of_region = shapely.intersects(regions.geometry, area).any()
        label = editor.label if editor.label and not of_region else self.settings.label
        return _Request(editor.name, area, self.settings.but(label=label))

    def _detector_for(self, request: _Request) -> NucleusDetector:
        known = self._detector
        if known is None or known[0] != request:
            image, mpp = self.editor.session.image(request.name), self.editor.document.items[request.name].mpp
            known = self._detector = request, NucleusDetector(image, mpp, request.settings, request.area)
        return known[1]

    def _preview(self, request: _Request, in_view: Bounds, progress: Progress) -> Callable[[], None]:
        detector = self._detector_for(request)
        part = request.area.intersection(shapely.box(*in_view))
        if not part.is_empty:
            part &= part.point_on_surface().buffer(_PREVIEW_SIDE * detector.step / 2, cap_style="square")
        found = detector.detect(part, progress)
        whole = part.area > 0.999 * request.area.area

        def show() -> None:
            new = found.take(~proposals.in_gold(self.editor.index, found, any_class=True))
            self.preview = ShapeIndex(new.identified("preview"))
            self.summary = f"{detector.staining.words}: {len(new):,} new" + (
                "" if whole else " in the part shown"
            )

        return show

    def _detect(self, request: _Request, progress: Progress) -> Callable[[], str]:
        detector = self._detector_for(request)
        found = detector.detect(progress=progress)

        def propose() -> str:
            earlier = self.editor.proposed.touching(request.area)
            earlier = earlier.take(shapely.intersects(request.area, shapely.centroid(earlier.geometry)))
            outdated = earlier.where(lambda shape: shape.proposed_by == nuclei.NAME)
            count = review.propose(self.editor, found, nuclei.NAME, outdated)
            self.cancel()
            self.editor.nucleus_at, self.then = detector.nucleus_at, ReviewTool
            return f"{count:,} nuclei are proposed. Click any that were missed. Shift+Y accepts all in view."

        return propose

    def arrive(self) -> str | None:
        self._finishing = False
        return super().arrive()

    def draft(self) -> Draft:
        draft = super().draft()
        return draft._replace(outlines=(*draft.outlines, *([] if self.area is None else [self.area])))


def _is_region(shape: Shape) -> bool:
    return shape.type in AREAS and shape.geometry.area > _LEAST_REGION**2


class ReviewTool(DrawingTool):
    title, key = "Review", "I"
    hint = "Click a proposal to accept it, and Alt-click to reject it. Shift-click makes it the current one."

    def cancel(self) -> None:
        self._missed: Pointer | None = None

    def _under(self, pointer: Pointer) -> Shape | None:
        return review.at(self.editor, pointer.point, REACH * pointer.step)

    def grabs(self, pointer: Pointer) -> bool:
        return self._under(pointer) is not None

    def press(self, pointer: Pointer) -> None:
        if shape := self._under(pointer):
            self.editor.proposal = shape.id
            if not pointer.shift:
                review.decide(self.editor, Shapes([shape]), accept=not pointer.alt)
        elif not (pointer.alt or pointer.shift) and pointer.xy == self.inside(pointer):
            self._missed = pointer

    def release(self, pointer: Pointer) -> None:
        """After a detection, a click on a nucleus that has no outline proposes one."""
        editor, missed, self._missed = self.editor, self._missed, None
        if missed and editor.nucleus_at and all(map(_is_region, editor.shown(missed.point))):
            nucleus = editor.nucleus_at(*missed.xy)
            if not (nucleus and review.propose(editor, Shapes([nucleus]), nuclei.NAME)):
                raise InputError("No new nucleus was found there", "Outline it with the wand or the lasso.")

    def double_click(self, pointer: Pointer) -> None:
        """A bounce of the button must not decide on the proposal beneath as well."""
        last = self.editor.document.index(self.editor.name, "reviewed").get(self.editor.proposal)
        if last is None or last.geometry.distance(pointer.point) > TREMOR * pointer.step:
            self.press(pointer)

    def draft(self) -> Draft:
        shape = self._under(self.pointer) if self.pointer else None
        if shape is None:
            return Draft()
        return Draft((shape.geometry,), caption=review.describe(shape), erasing=True)
