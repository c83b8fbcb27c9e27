"""What a user says about annotation files that the files do not say themselves."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple, Self

from goldseed.gold.errors import InputError
from goldseed.gold.shapes import Record

ALL = "all"
"""As an annotator or a plane: read the shapes of all of them together."""


class ChoiceNeededError(InputError):
    """A file holds the shapes of several annotators or planes, and `option` must name one of `choices`."""

    option = ""
    choices: tuple[str, ...] = ()

    def among(self, option: str, choices: Iterable[object]) -> Self:
        self.option, self.choices = option, tuple(map(str, choices))
        return self


class Plane(NamedTuple):
    """One slice of a z-stack or time series. Both numbers count from 0."""

    z: int = 0
    t: int = 0

    @classmethod
    def parse(cls, text: str) -> Plane:
        """
        >>> Plane.parse("3"), Plane.parse("t=1, z=2")
        (Plane(z=3, t=0), Plane(z=2, t=1))
        """
        axes: dict[str, int] = {}
        for part in text.lower().replace(" ", "").split(","):
            found = re.fullmatch(r"(?:([zt])=)?([0-9]{1,9})", part)
            if found is None or (found[1] or "z") in axes:
                raise InputError(f"{text!r} is not a plane", "Write it as 3 or as z=3,t=1, counting from 0.")
            axes[found[1] or "z"] = int(found[2])
        return cls(**axes)

    def __str__(self) -> str:
        return f"z={self.z},t={self.t}" if self.t else f"z={self.z}"


class ReadOptions(Record, frozen=True, forbid_unknown_fields=True):
    """Each field is also a command-line option, and a key under `[reading]` in task.toml."""

    encoding: str = ""
    """Of text that is not Unicode, such as "gbk" or "cp1252"."""
    annotator: str = ""
    """Whose work to read, where an export holds several people's work on one image."""
    plane: str = ""
    """Which slice of a stack to read, as "3" or "z=3,t=1"."""
    masks: Literal["", "instances", "classes"] = ""
    """Whether a label image's values stand for objects or for classes."""
    skip_missing: bool = False
    """Leave out, with a warning, the annotations of images that are not there."""
    ids_from: str = ""
    """The path of the COCO file whose image and category ids a list of results uses."""

    @property
    def chosen_plane(self) -> Plane | None:
        return Plane.parse(self.plane) if self.plane not in ("", ALL) else None


DEFAULT_OPTIONS = ReadOptions()
