"""Looking into annotation files, and converting them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from goldseed.fixtures.material import open_images
from goldseed.gold import formats
from goldseed.gold.errors import InputError, collect_warnings, warn
from goldseed.gold.files import read_bytes
from goldseed.gold.geometry import Bounds
from goldseed.gold.items import Gold, Item
from goldseed.gold.read_options import ALL, DEFAULT_OPTIONS, ChoiceNeededError, ReadOptions
from goldseed.gold.shapes import Record, Shapes, ShapeType
from goldseed.workflows.arguments import checked_arguments
from goldseed.workflows.downloading import local_file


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


def _items(images: Sequence[Path]) -> list[Item]:
    return [image.item(name) for name, image in open_images(images).items()]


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


@checked_arguments
def inspect(
    path: Path | str, images: Sequence[Path] = (), *, reading: ReadOptions = DEFAULT_OPTIONS
) -> Summary:
    """What a file, folder or archive of annotations holds. `images` supply sizes that it lacks.

    Where other commands ask for an annotator or a plane, this one counts all of them, and says so.
    """
    items = _items(images)
    with collect_warnings() as warnings, local_file(path) as file:
        while True:
            try:
                gold = formats.read(file, items, reading)
                break
            except ChoiceNeededError as choice:
                warn(f"{choice} All are counted here.")
                is_plane = choice.option == "plane"
                reading = reading.but(plane=ALL) if is_plane else reading.but(annotator=ALL)
        format = formats.detect(file)
    return _summary(format, gold, warnings)


@checked_arguments
def convert(
    source: Path | str,
    target: Path,
    format: str,
    images: Sequence[Path] = (),
    *,
    cut_out: str = "",
    strict: bool = False,
    force: bool = False,
    reading: ReadOptions = DEFAULT_OPTIONS,
) -> Summary:
    """Write annotations in another format. Any loss, in reading too, is a warning or, if `strict`, an error.

    Without `force`, no file is replaced by a different one, and nothing is added to a task's gold.
    """
    if target.exists() and Path(source).exists() and target.samefile(source):
        raise InputError("the output would overwrite the input", "Give it another place.", path=target)
    with collect_warnings() as warnings, local_file(source) as file:
        gold = formats.read(file, _items(images), reading, strict=strict)
        gold = formats.cut_out(gold, cut_out) if cut_out else gold
        check = None if force else require_free
        formats.write(gold, target, format, strict=strict, source=file, check=check)
    return _summary(format, gold, warnings)


def require_free(files: dict[Path, bytes]) -> None:
    fix = "Nothing was written. Choose another place, or give --force."
    for path, content in files.items():
        if path.is_file():
            if read_bytes(path) != content:
                raise InputError("a different file is already there", fix, path=path)
        elif any(_is_task_gold(folder) for folder in path.absolute().parents):
            raise InputError("it would be added to a task's gold", fix, path=path)


def _is_task_gold(folder: Path) -> bool:
    return folder.name == "gold" and (folder.parent / "task.toml").is_file()
