"""What each application can hold. Recipes ask here, so that none of them knows a seeder."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from goldseed.gold import extensions
from goldseed.gold.errors import unknown
from goldseed.gold.shapes import ShapeType

_BASIC = frozenset({ShapeType.BOX, ShapeType.POLYGON, ShapeType.POINT})


@dataclass(frozen=True)
class Platform:
    name: str
    title: str
    shapes: frozenset[ShapeType]
    media: frozenset[str]
    format: str = ""
    """For an application that keeps a file for each image: the format of those files."""
    ending: str = ""
    parts: bool = False
    """Whether one polygon can have several parts."""
    rotation: bool = False
    attributes: bool = False
    annotators: Literal["apart", "overlaid"] | None = None
    """How several annotators' work on one item is shown, if it can be."""
    gated: bool = False
    """Whether `seed gateway` can stand in front of it, with its seeder's `gateway_rules`."""
    channels: bool = False
    """Whether it shows an image's channels and deep greys itself. Others get 8-bit colour."""
    tiff: bool = True
    """Whether its seeder takes TIFF files."""


_PICTURES, _SLIDES = frozenset({"image"}), frozenset({"image", "slide"})

PLATFORMS = {
    platform.name: platform
    for platform in (
        Platform(
            "qupath", "QuPath", _BASIC | {ShapeType.ELLIPSE, ShapeType.LINE}, _SLIDES,
            parts=True, annotators="overlaid", channels=True,
        ),
        Platform("asap", "ASAP", _BASIC, _SLIDES, "asap", ".xml"),
        Platform(
            "imagescope", "ImageScope",
            frozenset({ShapeType.BOX, ShapeType.POLYGON, ShapeType.ELLIPSE, ShapeType.LINE}), _SLIDES,
            "aperio", ".xml",
        ),
        Platform(
            "labelme", "labelme", _BASIC | {ShapeType.LINE, ShapeType.MASK}, _PICTURES, "labelme", ".json",
        ),
        Platform(
            "files", "plain files", frozenset(ShapeType), _SLIDES, "geojson", ".geojson",
            parts=True, rotation=True, attributes=True, annotators="overlaid", channels=True,
        ),
        Platform(
            "cvat", "CVAT", frozenset(ShapeType) - {ShapeType.TEXT_SPAN, ShapeType.AUDIO_SPAN},
            _PICTURES | {"video"}, rotation=True, attributes=True, annotators="overlaid", gated=True,
        ),
        Platform(
            "label-studio", "Label Studio", frozenset(ShapeType) - {ShapeType.LINE, ShapeType.SKELETON},
            _PICTURES | {"text", "audio"}, rotation=True, attributes=True, annotators="apart", gated=True,
        ),
        Platform(
            "labelbox", "Labelbox", _BASIC, _PICTURES, attributes=True, annotators="overlaid", tiff=False,
        ),
    )
}  # fmt: skip


def platform_names() -> list[str]:
    """The built-in platforms, then those that other packages add."""
    return list(dict.fromkeys([*PLATFORMS, *extensions.names("platforms")]))


def platform_named(name: str) -> Platform:
    """A built-in platform, or one that another package adds: the `platform` of its seeder."""
    if name in PLATFORMS:
        return PLATFORMS[name]
    if name not in extensions.names("platforms"):
        raise unknown("platform", name, platform_names())
    platform = getattr(extensions.load("platforms", name, type), "platform", None)
    if not isinstance(platform, Platform) or platform.name != name:
        raise extensions.refusal("platforms", name, f"its `platform` must be a Platform named {name!r}")
    return platform
