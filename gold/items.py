"""Items, the things that get annotated, and gold: the right shapes for each."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePosixPath
from typing import Literal

from goldseed.gold import notebook
from goldseed.gold.errors import unknown
from goldseed.gold.labels import Label, Role, role_of, scheme
from goldseed.gold.shapes import NO_SHAPES, Record, Shape, Shapes, Value


class Item(Record, frozen=True):
    """An image, slide, video, recording or text. A size of 0 means that it is not known."""

    name: str
    """Unique among its fellows: a file name, with forward slashes if it has folders. May be empty
    in gold from a format that does not name its image."""
    width: int = 0
    height: int = 0
    media: Literal["image", "slide", "video", "audio", "text"] = "image"
    mpp: float | None = None
    """Microns per pixel."""
    origin: tuple[int, int] = (0, 0)
    """The corner of the scanned area, on a slide that declares one. QuPath counts from there."""
    frames: int = 0
    path: str = ""
    """In a state: where its file lies, relative to the task's public folder."""
    digest: str = ""
    """In gold: the `ImageFile.identity` of the image that it was drawn on."""
    data: dict[str, Value] = {}
    """Fields that are shown with it. A text's words are under "text"."""

    @property
    def stem(self) -> str:
        """The name without its ending; `.ome.tif` counts as one."""
        return self.name.removesuffix(PurePosixPath(self.name).suffix).removesuffix(".ome")


class Gold(Record, frozen=True):
    """Items with their shapes. It is also what any annotation file reads as, right or not."""

    labels: tuple[Label, ...] = ()
    items: tuple[Item, ...] = ()
    shapes: dict[str, Shapes] = {}
    """By item name."""
    author: str = ""
    unfinished: tuple[str, ...] = ()
    """In an export: the images that nobody finished. They are left out of the items."""

    @classmethod
    def of(
        cls, sheets: Iterable[tuple[Item, Iterable[Shape]]], labels: Iterable[Label] = (), author: str = ""
    ) -> Gold:
        """Gold from (item, shapes) pairs. Missing ids, labels and colours are filled in."""
        pairs = [(item, Shapes(shapes).identified(item.name)) for item, shapes in sheets]
        every = (shape for _, shapes in pairs for shape in shapes)
        items = tuple(item for item, _ in pairs)
        return cls(scheme(labels, every), items, {item.name: shapes for item, shapes in pairs}, author)

    def sheets(self) -> Iterator[tuple[Item, Shapes]]:
        return ((item, self.shapes.get(item.name, NO_SHAPES)) for item in self.items)

    def all_shapes(self) -> Shapes:
        return Shapes(shape for _, shapes in self.sheets() for shape in shapes)

    def item(self, name: str) -> Item:
        for item in self.items:
            if item.name == name:
                return item
        raise unknown("image", name, (item.name for item in self.items))

    def mapped(self, change: Callable[[Shapes], Iterable[Shape]]) -> Gold:
        """The same gold, with each item's shapes passed through `change`."""
        return self.but(shapes={item.name: Shapes(change(shapes)) for item, shapes in self.sheets()})

    def with_role(self, role: Role) -> Gold:
        """Just the labels of one role and their shapes. See `role_of`."""
        roles = {label.name: label.role for label in self.labels}
        kept = self.mapped(lambda shapes: shapes.where(lambda shape: role_of(shape, roles) == role))
        return kept.but(labels=tuple(label for label in self.labels if label.role == role))

    def _repr_html_(self) -> str | None:
        return notebook.html(self)
