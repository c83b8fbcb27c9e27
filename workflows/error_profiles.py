"""The error profile of a junior's or a model's file: its types of error, their sizes, and its confusions."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from goldseed.fixtures import material
from goldseed.fixtures.flaws.diagnosis import diagnose, profile_of
from goldseed.fixtures.flaws.profile import ErrorProfile
from goldseed.fixtures.flaws.site import sites_of
from goldseed.fixtures.given import read_work
from goldseed.fixtures.kinds.builder import ExerciseBuilder
from goldseed.fixtures.kinds.settings import GivenWork, Settings
from goldseed.fixtures.task import Context
from goldseed.gold import formats
from goldseed.gold.errors import InputError
from goldseed.gold.items import Gold
from goldseed.gold.platforms import PLATFORMS
from goldseed.gold.read_options import DEFAULT_OPTIONS, ReadOptions
from goldseed.gold.source import Source
from goldseed.workflows.arguments import checked_arguments


@checked_arguments
def error_profile(
    work: Path, gold: Path, images: Sequence[Path] = (), *, reading: ReadOptions = DEFAULT_OPTIONS
) -> ErrorProfile:
    """Match a file to the gold, and count its errors. `images` supply sizes that the gold lacks."""
    if images:
        opened = material.open_images(images, plane=reading.chosen_plane)
        items = [image.item(name) for name, image in opened.items()]
        right = material.read_gold(gold, items, reading.but(skip_missing=True))
    else:
        right = formats.read(gold, (), reading)
    if not all(item.width for item in right.items):
        raise InputError("it does not say how large its images are", "Give them with --images.", path=gold)
    return profile_against(right, read_work(work, right.items, with_ids_of(gold, reading)), Settings())


def with_ids_of(gold: Path, reading: ReadOptions) -> ReadOptions:
    """A list of COCO results uses the ids of the gold, if that is a COCO file too."""
    is_json = gold.is_file() and gold.suffix.lower() == ".json"
    return reading.but(ids_from=reading.ids_from or (str(gold) if is_json else ""))


def profile_against(gold: Gold, work: Gold, settings: Settings) -> ErrorProfile:
    context = Context("", 0, PLATFORMS["files"], built_in=False)
    builder = ExerciseBuilder("fix", Source(gold), context, settings, GivenWork((work,)))
    sites = sites_of(builder.source, builder.thresholds)
    return profile_of(sites, diagnose(sites, builder.real[0]))
