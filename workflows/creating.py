"""Making a task of a curator's own images and gold."""

from __future__ import annotations

import dataclasses
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from goldseed.fixtures import catalogue, material, swapped
from goldseed.fixtures.contexts import context_for
from goldseed.fixtures.folders import Folders
from goldseed.fixtures.own import GOLD_FOLDER, task_of
from goldseed.fixtures.solver_images import for_solver, require_plane
from goldseed.fixtures.taskfile import VERSION, TaskFile
from goldseed.gold import formats
from goldseed.gold.errors import InputError
from goldseed.gold.files import atomic_folder, read_bytes, write_atomic
from goldseed.gold.read_options import DEFAULT_OPTIONS, ReadOptions
from goldseed.gold.shapes import Record
from goldseed.workflows.downloading import local_file


class Created(Record, frozen=True):
    task: str
    platform: str
    folder: str
    images: int
    shapes: int
    flaws: int


def new_task(
    name: str,
    images: Sequence[Path],
    gold: Path | str,
    folders: Folders = Folders(),
    *,
    kind: str = "",
    platform: str = "",
    like: str = "",
    guide: Path | None = None,
    labels: Mapping[str, str] | None = None,
    cut_out: str = "",
    shape: Literal["box"] | None = None,
    mpp: float | None = None,
    reading: ReadOptions = DEFAULT_OPTIONS,
) -> Created:
    """Write `tasks/NAME/`: a task of one kind on one platform, or one that is `like` a built-in task.

    The gold, from a path or a live project's address, is copied in with `labels` renamed. The images stay
    where they are. The recipe is tried first, so gold that cannot support it leaves nothing behind.
    """
    folder = folders.tasks / name
    _require_new(name, folders.tasks)
    if bool(like) == bool(kind) or (kind and not platform):
        raise InputError("a task needs a recipe", "Give --kind with --platform, or else --like TASK.")
    like = like and catalogue.built_in_id(like, platform or None)
    guide_name = f"guide{guide.suffix.lower()}" if guide else ""
    guide_content = read_bytes(guide) if guide else b""
    places = tuple(_from(folder, place) for place in images)
    spec = TaskFile(VERSION, kind, "" if like else platform, like, images=places, mpp=mpp, shape=shape)
    spec = spec.but(reading=ReadOptions(encoding=reading.encoding, plane=reading.plane))

    opened = material.open_images(images, mpp, reading.chosen_plane)
    require_plane(opened.values(), reading.chosen_plane)
    with local_file(gold) as file:
        drawn = material.read_gold(file, [image.item(item) for item, image in opened.items()], reading)
    drawn = material.relabelled(formats.cut_out(drawn, cut_out) if cut_out else drawn, labels or {})
    task = task_of(name, spec, folder)
    task.require_needs(drawn, file.name)
    source = material.source_of(opened, drawn, task.needs, boxes=shape == "box")
    source = dataclasses.replace(source, documents={guide_name: guide_content} if guide else {})
    context = context_for(task, platform or None)
    exercise = task.recipe(for_solver(source, context.platform, measured=bool(like)), context)

    with atomic_folder(folder, replace=False) as fresh:
        fresh.chmod(0o700)
        (fresh / GOLD_FOLDER).mkdir(mode=0o700)
        formats.write(swapped.with_original_digests(drawn, file), fresh / GOLD_FOLDER, "geojson")
        if guide:
            write_atomic(fresh / guide_name, guide_content)
        write_atomic(fresh / catalogue.TASK_FILE, spec.but(guide=guide_name).text())
    return Created(
        name, context.platform.name, str(folder), len(opened), len(drawn.all_shapes()), len(exercise.flaws)
    )


def _require_new(name: str, tasks: Path) -> None:
    if not re.fullmatch(r"[^\W_][\w.-]{0,49}", name) or name.endswith("."):
        raise InputError(
            f"{name!r} cannot name a task", "Use up to 50 letters, digits, hyphens and underscores."
        )
    if catalogue.looks_built_in(name):
        raise InputError(f"{name} has the form of a built-in task's id", "Choose another name.")
    if taken := [path for path in tasks.glob("*") if path.name.casefold() == name.casefold()]:
        raise InputError("it exists already", "Choose another name, or edit its task.toml.", path=taken[0])


def _from(folder: Path, place: Path) -> str:
    """A path as task.toml holds it: relative if it lies in the user's folder, to move with it."""
    place, folder = place.resolve(), folder.resolve()
    near = place.is_relative_to(folder.parents[1])
    return Path(os.path.relpath(place, folder) if near else place).as_posix()
