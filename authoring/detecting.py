"""`seed detect`: from images to a file of nuclei, with no screen."""

from __future__ import annotations

import math
from collections import Counter
from pathlib import Path

from goldseed.authoring.nuclei.contours import RADIUS
from goldseed.authoring.nuclei.detector import NAME, DetectionSettings, NucleusDetector
from goldseed.fixtures.material import open_images
from goldseed.gold import formats
from goldseed.gold.errors import InputError, warn
from goldseed.gold.formats.registry import format_named
from goldseed.gold.geometry import Geometry
from goldseed.gold.items import Gold, Item
from goldseed.gold.read_options import DEFAULT_OPTIONS, ReadOptions
from goldseed.gold.shapes import AREAS, NO_SHAPES, Record
from goldseed.gold.source import Progress, silent


class DetectionResult(Record, frozen=True):
    out: str
    nuclei: int
    classes: dict[str, int]
    stainings: dict[str, str]
    """By image: what was given, or else what it was taken for."""


def detect(
    image: Path,
    out: Path,
    settings: DetectionSettings = DetectionSettings(),
    *,
    mpp: float | None = None,
    within: Path | None = None,
    format: str = "geojson",
    force: bool = False,
    reading: ReadOptions = DEFAULT_OPTIONS,
    progress: Progress = silent,
) -> DetectionResult:
    """Detect the nuclei of an image or a folder of images, or just those in the regions of `within`."""
    _check(settings, mpp)
    _check_output(out, format, force)
    images = open_images([image], mpp, reading.chosen_plane)
    items = [opened.item(name) for name, opened in images.items()]
    areas = _areas(within, items, reading) if within else dict.fromkeys(images)
    found, stainings = [], {}
    for item in items:
        nuclei = NO_SHAPES
        if item.name in areas:
            detector = NucleusDetector(images[item.name], item.mpp, settings, areas[item.name])
            if not (item.mpp or settings.diameter):
                width = 2 * RADIUS * detector.step
                warn(
                    f"{item.name} has no pixel size, so nuclei are taken for {width:.0f} pixels. Give --mpp."
                )
            nuclei, stainings[item.name] = detector.detect(progress=progress), detector.staining.words
        found.append((item, nuclei))
    gold = Gold.of(found, author=NAME)
    formats.write(gold, out, format)
    classes = Counter(shape.label for shape in gold.all_shapes())
    return DetectionResult(str(out), classes.total(), dict(sorted(classes.items())), stainings)


def _check(settings: DetectionSettings, mpp: float | None) -> None:
    for option, value in (
        ("--mpp", mpp),
        ("--diameter", settings.diameter),
        ("--positive", settings.positive),
    ):
        if value is not None and not 0 < value < math.inf:
            raise InputError(f"{option} cannot be {value}", "Give a number above 0.")
    if not 0 <= settings.min_score <= 1:
        raise InputError(f"--min-score cannot be {settings.min_score}", "Give a number from 0 to 1.")


def _check_output(out: Path, format: str, force: bool) -> None:
    """A slide takes minutes, so what would stop the writing is looked for first."""
    target = format_named(format)
    if out.suffix.lower() not in ("", ".zip", target.ending):
        mend = f"End its name in {target.ending}, or choose another format with --to."
        raise InputError(f"{target.title} does not go in a {out.suffix} file", mend, path=out)
    if not force and (out.is_file() or (out.is_dir() and any(out.iterdir()))):
        raise InputError("it exists already", "Choose another name, or give --force.", path=out)


def _areas(path: Path, items: list[Item], reading: ReadOptions) -> dict[str, Geometry | None]:
    areas: dict[str, Geometry | None] = {}
    for item, shapes in formats.read(path, items, reading).sheets():
        if regions := shapes.where(lambda shape: shape.type in AREAS):
            areas[item.name] = regions.union()
    if not areas:
        raise InputError("it has no regions", "Give a file with outlines or fields.", path=path)
    return areas
