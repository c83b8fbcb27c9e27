"""The parts of a COCO file that are read."""

from __future__ import annotations

from typing import Any

import msgspec

Id = int | str


class CocoImage(msgspec.Struct):
    id: Id
    file_name: str = ""
    coco_url: str | None = None
    width: int | None = None
    height: int | None = None


class CocoCategory(msgspec.Struct):
    id: Id
    name: str | int
    supercategory: Any = None
    color: Any = None
    keypoints: list[str] | None = None
    skeleton: list[tuple[int, int]] | None = None


class RunLengths(msgspec.Struct):
    size: tuple[int, int]
    counts: list[int] | str


class CocoAnnotation(msgspec.Struct, gc=False):
    image_id: Id
    category_id: Id | None
    segmentation: msgspec.Raw = msgspec.Raw(b"null")
    """Parsed one annotation at a time, so that a large file's numbers are never all held as lists."""
    bbox: list[float] | None = None
    iscrowd: int | bool | None = None
    ignore: Any = None
    keypoints: list[float] | None = None
    score: float | None = None
    attributes: dict[str, Any] | None = None


class CocoResult(CocoAnnotation, gc=False):
    """A model's detection. Some frameworks add the names that COCO leaves to the data set's file."""

    file_name: str = ""
    category_name: str = ""


class CocoIndex(msgspec.Struct):
    """What gives ids their meaning."""

    images: list[CocoImage]
    categories: list[CocoCategory] = []


class CocoFile(CocoIndex):
    annotations: list[CocoAnnotation] = []
