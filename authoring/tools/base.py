"""What a tool is: a state machine that is fed pointer events, and edits the document when it finishes."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import shapely

from goldseed.authoring.editor import Editor
from goldseed.authoring.shape_index import ShapeIndex
from goldseed.gold.geometry import Floats, Geometry

REACH = 7.0
"""Screen pixels within which the pointer takes hold of something."""
TREMOR = 3.0
"""Screen pixels that a hand may move during a click."""


class Pointer(NamedTuple):
    x: float
    y: float
    """In image pixels."""
    step: float = 1.0
    """Image pixels to a screen pixel, so that tools feel the same at every zoom."""
    shift: bool = False
    alt: bool = False

    @property
    def xy(self) -> tuple[float, float]:
        return self.x, self.y

    @property
    def point(self) -> Geometry:
        return shapely.Point(self.x, self.y)

    def screen_distance(self, xy: tuple[float, float] | Floats) -> float:
        return float(np.hypot(self.x - xy[0], self.y - xy[1])) / self.step


class Draft(NamedTuple):
    """What a tool shows of work that is not finished."""

    outlines: tuple[Geometry, ...] = ()
    handles: Floats = np.empty((0, 2))
    caption: str = ""
    erasing: bool = False


class DrawingTool:
    """Subclasses say what each event does. By default it does nothing."""

    title = ""
    key = ""
    hint = ""
    preview: ShapeIndex | None = None
    """Shapes that it would propose."""
    then: type[DrawingTool] | None = None
    """The tool that should take over, now that this one is done."""

    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self.pointer: Pointer | None = None
        """Where the pointer was last seen."""
        self.cancel()

    @property
    def busy(self) -> bool:
        """Whether it holds work that is not in the document yet."""
        return False

    def grabs(self, pointer: Pointer) -> bool:
        """Whether a drag from here is the tool's. If it is not, it pans the view."""
        return True

    def begin(self) -> None:
        """The curator has taken it in hand."""

    def leave(self) -> None:
        """The curator is turning to another tool or image, by which no stroke may be lost."""
        if self.busy:
            self.finish()
        if self.busy:
            self.cancel()

    def press(self, pointer: Pointer) -> None: ...

    def drag(self, pointer: Pointer) -> None: ...

    def release(self, pointer: Pointer) -> None: ...

    def double_click(self, pointer: Pointer) -> None:
        """It comes in the place of the second press."""
        self.press(pointer)

    def finish(self) -> None:
        """Enter was pressed."""

    def back(self) -> None:
        """Take back the last step of unfinished work."""
        self.cancel()

    def cancel(self) -> None:
        """Drop unfinished work."""

    def draft(self) -> Draft:
        return Draft()

    def inside(self, pointer: Pointer) -> tuple[float, float]:
        """The nearest place in the image."""
        item = self.editor.item
        return min(max(pointer.x, 0.0), item.width), min(max(pointer.y, 0.0), item.height)
