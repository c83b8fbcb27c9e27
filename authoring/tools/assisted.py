"""Tools in which a model does the drawing, on another thread: what they share, and Segment."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import shapely

from goldseed.authoring import review
from goldseed.authoring.background import BackgroundJob
from goldseed.authoring.editor import Editor
from goldseed.authoring.segmenting import DEFAULT_MODEL, Prompt, SamModel, Segmenter
from goldseed.authoring.tools.base import REACH, TREMOR, Draft, DrawingTool, Pointer
from goldseed.gold.errors import InputError
from goldseed.gold.geometry import Bounds
from goldseed.gold.shapes import Shape, Shapes
from goldseed.gold.source import Progress


class AssistedTool(DrawingTool):
    """It takes clicks and boxes, and works on another thread. A job returns what to do when it is done."""

    def __init__(self, editor: Editor) -> None:
        self.background: BackgroundJob[Callable[[], str | None]] = BackgroundJob()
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
