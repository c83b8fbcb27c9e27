"""The sizes of the instruction's window and the application's, side by side on one screen."""

from __future__ import annotations

import os
import sys
from dataclasses import dataclass

from goldseed.gold.errors import UnreachableError

_LARGEST = (1820, 1000)
"""The most that both windows take up together, in pixels."""
_INSTRUCTION_WIDTH = 420
_PROGRAM_WIDTH = 1020
_EDITOR_WIDTH = 1280
"""In a narrower page, CVAT's list of objects lies beyond the right edge."""
_FIND_A_SCREEN = "Run it on a desktop, or set DISPLAY."


@dataclass(frozen=True)
class Layout:
    instruction: int
    """The width of the instruction's window."""
    application: int
    """The width of the browser's."""
    height: int

    @classmethod
    def for_this_screen(cls) -> Layout:
        width, height = map(min, _screen_size(), _LARGEST)
        instruction = min(_INSTRUCTION_WIDTH, width // 4)
        return cls(instruction, width - instruction, height)

    @property
    def zoom(self) -> float:
        """At which the browser shows the whole of an editor."""
        return min(1.0, self.application / _EDITOR_WIDTH)

    @property
    def beside_a_program(self) -> int:
        """Where the instruction begins beside a desktop application, which opens at the left by itself."""
        return min(_PROGRAM_WIDTH, self.application)


def _screen_size() -> tuple[int, int]:
    """As Tk measures it. Some Pythons come without Tk; the screen is then taken to be large."""
    needs_x = sys.platform == "linux" and not os.environ.get("WAYLAND_DISPLAY")
    if needs_x and not os.environ.get("DISPLAY"):
        raise UnreachableError("there is no screen to open it on", _FIND_A_SCREEN)
    try:
        import tkinter
    except ImportError:
        return _LARGEST
    try:
        root = tkinter.Tk()
    except tkinter.TclError as error:  # also where Tk is only half installed
        if needs_x and "connect to display" in str(error):
            problem = f"no screen answers at DISPLAY={os.environ['DISPLAY']}"
            raise UnreachableError(problem, _FIND_A_SCREEN) from None
        return _LARGEST
    size = root.winfo_screenwidth(), root.winfo_screenheight()
    root.destroy()
    return size
