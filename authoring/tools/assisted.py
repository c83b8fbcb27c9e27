"""Tools in which a model does the drawing, and the one that reviews what it drew."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import shapely

from goldseed.authoring import proposals, reshaping, review
from goldseed.authoring.background import Background
from goldseed.authoring.editor import Editor
from goldseed.authoring.nuclei import detector as nuclei
from goldseed.authoring.nuclei.detector import DetectionSettings, NucleusDetector
from goldseed.authoring.segmenting import DEFAULT_MODEL, Prompt, SamModel, Segmenter
from goldseed.authoring.shape_index import ShapeIndex
from goldseed.authoring.tools.base import REACH, TREMOR, Draft, Pointer, Tool
from goldseed.gold.errors import InputError
from goldseed.gold.geometry import Bounds, Geometry
from goldseed.gold.shapes import AREAS, Shape, Shapes
from goldseed.gold.source import Progress

_PREVIEW_SIDE = 1100
"""In the detector's pixels. A larger view is previewed in its middle only."""
_LEAST_REGION = 60.0
"""Pixels across. A click in a smaller shape means the region around it."""


class AssistedTool(Tool):
    """It takes clicks and boxes, and works on another thread. A job returns what to do when it is done."""

    def __init__(self, editor: Editor) -> None:
        self.background: Background[Callable[[], str | None]] = Background()
        super().__init__(editor)

    def cancel(self) -> None:
        self._start: Pointer | None = None
        self.background.cancel()

    def follow_view(self) -> None:
        """The view, the settings or the gold may have changed."""

    def arrive(self) -> str | None:
        """Take in the result of the job, and say what came of it."""
        return self.background.take()()

    def press(self, pointer: Pointer) -> None:
        self._start = pointer

    def release(self, pointer: Pointer) -> None:
        start, box, self._start = self._start, self._box(pointer), None
        if box:
            self.boxed(box)
        elif start and pointer.xy == self.inside(pointer):
            self.clicked(pointer)

    def clicked(self, pointer: Pointer) -> None:
        raise NotImplementedError

    def boxed(self, bounds: Bounds) -> None:
        raise NotImplementedError

    def _box(self, pointer: Pointer | None) -> Bounds | None:
        """That of the drag in progress."""
        if self._start is None or pointer is None:
            return None
        (left, top), (right, bottom) = np.sort(
            [self.inside(self._start), self.inside(pointer)], axis=0
        ).tolist()
        return (left, top, right, bottom) if min(right - left, bottom - top) > TREMOR * pointer.step else None

    def draft(self) -> Draft:
        box = self._box(self.pointer)
        return Draft(
            (shapely.box(*box),) if box else (), caption=self.background.status * self.background.running
        )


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
        of_region = any(shape.label == editor.label for shape in editor.shown(area).where(_is_region))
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
            new = found.take(~proposals.in_gold(self.editor.sheet, found, any_class=True))
            self.preview = ShapeIndex(new.identified("preview"))
            self.summary = f"{detector.staining.words}: {len(new):,} new" + (
                "" if whole else " in the part shown"
            )

        return show

    def _detect(self, request: _Request, progress: Progress) -> Callable[[], str]:
        found = self._detector_for(request).detect(progress=progress)

        def propose() -> str:
            earlier = self.editor.proposed.touching(request.area)
            earlier = earlier.take(shapely.intersects(request.area, shapely.centroid(earlier.geometry)))
            outdated = earlier.where(lambda shape: shape.proposed_by == nuclei.NAME)
            count = review.propose(self.editor, found, nuclei.NAME, outdated)
            self.cancel()
            self.then = Review
            return f"{count:,} nuclei are proposed. Shift+Y accepts all in view."

        return propose

    def arrive(self) -> str | None:
        self._finishing = False
        return super().arrive()

    def draft(self) -> Draft:
        draft = super().draft()
        return draft._replace(outlines=(*draft.outlines, *([] if self.area is None else [self.area])))


def _is_region(shape: Shape) -> bool:
    return shape.type in AREAS and shape.geometry.area > _LEAST_REGION**2


class Segment(AssistedTool):
    title, key = "Segment", "S"
    hint = "Click or box an object. Click to add to it, and Alt-click to take away. Enter accepts it."

    def __init__(self, editor: Editor) -> None:
        self.segmenter = Segmenter(SamModel(editor.session.model or DEFAULT_MODEL))
        super().__init__(editor)

    def cancel(self) -> None:
        super().cancel()
        self._prompt = Prompt()
        self._shape: Shape | None = None
        self._accept_on_arrival = False

    @property
    def busy(self) -> bool:
        return self._prompt != Prompt()

    def begin(self) -> None:
        """The model reads the view while the curator looks at it."""
        self.segmenter.model.require()
        image, in_view = self.editor.image, self.editor.in_view
        needed = shapely.box(*in_view).intersection(self.editor.frame)

        def prepare(progress: Progress) -> Callable[[], None]:
            self.segmenter.prepare(image, in_view, needed, progress)
            return lambda: None

        self.background.start(prepare)

    def clicked(self, pointer: Pointer) -> None:
        if pointer.alt and not self.busy:
            raise InputError("Click on the object first")
        self._ask(self._prompt._replace(clicks=(*self._prompt.clicks, (*pointer.xy, not pointer.alt))))

    def boxed(self, bounds: Bounds) -> None:
        self.leave()
        self._ask(Prompt(bounds))

    def back(self) -> None:
        prompt = self._prompt._replace(clicks=self._prompt.clicks[:-1])
        if prompt in (Prompt(), self._prompt):
            self.cancel()
        else:
            self._ask(prompt)

    def _ask(self, prompt: Prompt) -> None:
        self.segmenter.model.require()
        self._prompt = prompt
        image, in_view = self.editor.image, self.editor.in_view

        def segment(progress: Progress) -> Callable[[], str | None]:
            return partial(self._show, self.segmenter.segment(image, in_view, prompt, progress))

        self.background.start(segment)

    def _show(self, shape: Shape) -> str | None:
        self._shape = shape if shape.geometry.area else None
        if self._accept_on_arrival:
            self.finish()
        return None if shape.geometry.area else "The model sees no object there."

    def finish(self) -> None:
        shape = self._shape
        if self.busy and self.background.running:
            self._accept_on_arrival = True
            return
        self.cancel()
        if shape:
            self.editor.add(shape.but(score=None))

    def leave(self) -> None:
        """An outline that was not accepted stays as a proposal."""
        shape = self._shape
        self.cancel()
        if shape:
            review.propose(self.editor, Shapes([shape.but(label=self.editor.label)]), shape.proposed_by)

    def draft(self) -> Draft:
        draft, prompt = super().draft(), self._prompt
        outlines: list[Any] = [self._shape.geometry] if self._shape else []
        if prompt.box and self.background.running:
            outlines.append(shapely.box(*prompt.box))
        step = self.pointer.step if self.pointer else 1.0
        for x, y, inside in prompt.clicks:
            arms = [(REACH, 0), (0, REACH)] if inside else [(REACH, 0)]  # a plus or a minus
            outlines += [shapely.LineString(np.outer((-step, step), arm) + np.array((x, y))) for arm in arms]
        return draft._replace(outlines=(*draft.outlines, *outlines))


class Review(Tool):
    title, key = "Review", "I"
    hint = "Click a proposal to accept it, and Alt-click to reject it. Shift-click makes it the current one."

    def _under(self, pointer: Pointer) -> Shape | None:
        return review.at(self.editor, pointer.point, REACH * pointer.step)

    def grabs(self, pointer: Pointer) -> bool:
        return self._under(pointer) is not None

    def press(self, pointer: Pointer) -> None:
        if shape := self._under(pointer):
            self.editor.proposal = shape.id
            if not pointer.shift:
                review.decide(self.editor, Shapes([shape]), accept=not pointer.alt)

    def double_click(self, pointer: Pointer) -> None:
        """A bounce of the button must not decide on the proposal beneath as well."""
        last = self.editor.document.sheet(self.editor.name, "reviewed").get(self.editor.proposal)
        if last is None or last.geometry.distance(pointer.point) > TREMOR * pointer.step:
            self.press(pointer)

    def draft(self) -> Draft:
        shape = self._under(self.pointer) if self.pointer else None
        if shape is None:
            return Draft()
        return Draft((shape.geometry,), caption=review.describe(shape), erasing=True)
