"""Looking into annotation files, and converting them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from goldseed.fixtures.material import open_images
from goldseed.gold import formats
from goldseed.gold.errors import InputError, collect_warnings, warn
from goldseed.gold.geometry import Bounds
from goldseed.gold.items import Gold
from goldseed.gold.shapes import Record, Shapes, ShapeType


class Amount(Record, frozen=True):
    count: int
    area: float
    """Square pixels, summed shape by shape."""


class Summary(Record, frozen=True):
    format: str
    images: int
    shapes: int
    bounds: Bounds | None
    labels: dict[str, Amount]
    tags: dict[str, int]
    warnings: tuple[str, ...]


def _read(path: Path, images: Sequence[Path]) -> Gold:
    return formats.read(path, [image.item(name) for name, image in open_images(images).items()])


def _summary(format: str, gold: Gold, warnings: list[str]) -> Summary:
    every = gold.all_shapes()
    shapes = every.where(lambda shape: shape.type is not ShapeType.TAG and not shape.outside)
    tags = every.where(lambda shape: shape.type is ShapeType.TAG)
    for message in warnings:
        warn(message)
    return Summary(
        format, len(gold.items), len(shapes), shapes.bounds, _amounts(shapes),
        {label: amount.count for label, amount in _amounts(tags).items()}, tuple(warnings),
    )  # fmt: skip


def _amounts(shapes: Shapes) -> dict[str, Amount]:
    chosen = {label: shapes.labels == label for label in dict.fromkeys(shapes.labels)}
    return {label: Amount(int(own.sum()), float(shapes.areas[own].sum())) for label, own in chosen.items()}


def inspect(path: Path, images: Sequence[Path] = ()) -> Summary:
    """What a file, folder or archive of annotations holds. `images` supply sizes that it lacks."""
    with collect_warnings() as warnings:
        gold = _read(path, images)
    return _summary(formats.detect(path), gold, warnings)


def convert(
    source: Path,
    target: Path,
    format: str,
    images: Sequence[Path] = (),
    *,
    cut_out: str = "",
    strict: bool = False,
) -> Summary:
    """Write annotations in another format. What it cannot hold is a warning or, if `strict`, an error."""
    if target.exists() and source.exists() and target.samefile(source):
        raise InputError("the output would overwrite the input", "Give it another place.", path=target)
    with collect_warnings() as warnings:
        gold = _read(source, images)
        gold = formats.cut_out(gold, cut_out) if cut_out else gold
        formats.write(gold, target, format, strict=strict, source=source)
    return _summary(format, gold, warnings)
