"""Making a task of a curator's own images and gold."""

from __future__ import annotations

import dataclasses
import os
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from statistics import median

from goldseed.fixtures import catalogue, material, sampling, swapped
from goldseed.fixtures.contexts import context_for, default_seed
from goldseed.fixtures.flaws.diagnosis import MANY_GAPS
from goldseed.fixtures.folders import Folders
from goldseed.fixtures.given import read_work
from goldseed.fixtures.kinds.effort import minutes_to_solve
from goldseed.fixtures.kinds.hidden_gold import with_ungraded
from goldseed.fixtures.kinds.settings import Difficulty, GivenWork, Thresholds
from goldseed.fixtures.material import ShapeChoice
from goldseed.fixtures.own import GOLD_FOLDER, task_of
from goldseed.fixtures.solver_images import for_solver, require_plane
from goldseed.fixtures.taskfile import VERSION, TaskFile
from goldseed.fixtures.unmarked import unmarked_objects
from goldseed.gold import formats
from goldseed.gold.errors import InputError, truncated_list, warn
from goldseed.gold.files import atomic_folder, inside, read_bytes, write_atomic, write_together
from goldseed.gold.items import Gold
from goldseed.gold.read_options import DEFAULT_OPTIONS, ReadOptions
from goldseed.gold.shapes import Record
from goldseed.gold.source import Progress, Source, silent
from goldseed.workflows.arguments import checked_arguments
from goldseed.workflows.downloading import local_file
from goldseed.workflows.error_profiles import profile_against, with_ids_of
from goldseed.workflows.gaps import likely_gaps, write_gaps
from goldseed.workflows.garbage import collected_rarely
from goldseed.workflows.hidden_gold import Unlabelled, to_mix_in, warn_if_told_apart

_PREDICTIONS = "predictions"
_WRITING, _FILES_AT_ONCE = "Writing the task", 100
_IMAGES_SEARCHED = 12
"""For objects that the gold lacks."""


class Created(Record, frozen=True, omit_defaults=False):
    task: str
    platform: str
    folder: str
    images: int
    shapes: int
    flaws: int
    minutes: int | None = None
    """A rough guess at a person's time. None for a task that is `like` a built-in one."""
    incomplete: bool = False
    gaps: int = 0
    """How many likely gaps in the gold are listed in the task's folder `gaps`."""
    ungraded: int = 0
    """How many further images, which have no gold, are mixed in."""


@collected_rarely()
@checked_arguments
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
    shape: ShapeChoice = None,
    mpp: float | None = None,
    reading: ReadOptions = DEFAULT_OPTIONS,
    juniors: Sequence[Path] = (),
    predictions: Path | None = None,
    follow: Path | None = None,
    difficulty: Difficulty = "medium",
    flaws: int | dict[str, int] | None = None,
    sample: int | None = None,
    incomplete: bool | None = None,
    unlabelled: Unlabelled | None = None,
    progress: Progress = silent,
) -> Created:
    """Write `tasks/NAME/`: a task of one kind on one platform, or one that is `like` a built-in task.

    The gold, from a path or a live project's address, is copied in with `labels` renamed, and so is real
    work. The images stay where they are. Simulated work can `follow` the errors of a real file. Unless
    `incomplete` says so or not, the images are searched for objects that the gold lacks.
    Images that the gold does not mention are mixed in ungraded, unless `unlabelled` says otherwise.
    The recipe is tried first, so gold that cannot support it leaves nothing behind.
    """
    folder = folders.tasks / name
    _require_new(name, folders.tasks)
    if bool(like) == bool(kind) or (kind and not platform):
        raise InputError("a task needs a recipe", "Give --kind with --platform, or else --like TASK.")
    if like and (
        juniors or predictions or follow or incomplete or flaws is not None or difficulty != "medium"
    ):
        raise InputError("--like keeps the built-in task's own flaws and thresholds", "Use --kind instead.")
    if flaws is not None and kind in ("draw", "classify"):
        raise InputError(f"{kind} has no flaws", "Leave out --flaws. --sample makes a task shorter.")
    documents = {f"guide{guide.suffix.lower()}": read_bytes(guide)} if guide else {}

    progress("Reading the images and the gold", 0, 0)
    opened = material.open_images(images, mpp, reading.chosen_plane)
    require_plane(opened.values(), reading.chosen_plane)
    items = [image.item(item) for item, image in opened.items()]
    with local_file(gold) as file:
        as_empty = unlabelled == "empty" or bool(like and not unlabelled)
        drawn = material.read_gold(file, items, reading.but(skip_missing=True), all_items=as_empty)

        def real(path: Path) -> Gold:
            return read_work(path, items, with_ids_of(file, reading), labels or {})

        given = GivenWork(tuple(map(real, juniors)), real(predictions) if predictions else None)
        followed = real(follow) if follow else None
    drawn = material.relabelled(formats.cut_out(drawn, cut_out) if cut_out else drawn, labels or {})

    spec = TaskFile(
        VERSION, kind, "" if like else platform, like and catalogue.built_in_id(like, platform or None),
        images=tuple(_from(folder, place) for place in images), guide=next(iter(documents), ""), mpp=mpp,
        shape=shape, flaws=flaws, difficulty=difficulty, predictions=_PREDICTIONS if predictions else "",
        juniors=tuple(f"juniors/{number + 1}" for number in range(len(juniors))),
        thresholds=Thresholds(point_radius=_point_radius(drawn) if kind and shape == "point" else None),
        reading=ReadOptions(encoding=reading.encoding, plane=reading.plane),
    )  # fmt: skip
    if followed:
        spec = spec.but(profile=profile_against(material.shaped(drawn, shape), followed, spec.settings))
    bare = [] if as_empty else [item for item in items if item.name not in drawn.shapes]
    ungraded = to_mix_in(bare, kind, given, unlabelled or ("omit" if sample else None))
    drawn = _on_items(drawn, _chosen_items(drawn, given.juniors, sample))
    if len(drawn.items) < len(items):
        spec = spec.but(only=tuple(drawn.shapes), ungraded=tuple(item.name for item in ungraded))
    warn_if_told_apart(drawn.items, ungraded)
    gaps, sign = _search_for_gaps(Source(drawn, opened), given, with_pixels=incomplete is None)
    if sign and incomplete is None:
        if like:
            warn(f"the gold may be incomplete: {sign}. {like} charges for marking those; a --kind need not")
        else:
            warn(f"the gold is taken to be incomplete: {sign}. If it is complete, give --complete")
    spec = spec.but(incomplete=bool(kind and sign) if incomplete is None else incomplete)

    progress(f"Composing {name}", 0, 0)
    task = task_of(name, spec, folder)
    task.require_needs(drawn, file.name)
    context = context_for(task, platform or None, default_seed(task))
    spec = spec.but(salt=context.keyed_on(drawn).gold_digest)
    source = dataclasses.replace(material.source_of(opened, drawn, task.needs, shape), documents=documents)
    source = for_solver(source, context.platform, measured=bool(like))
    source = with_ungraded(source, {name: opened[name] for name in spec.ungraded}, context.platform)
    context = dataclasses.replace(context, folders=folders, progress=progress, counts_only=True)
    exercise = task_of(name, spec, folder, given).recipe(source, context)
    counts = len(drawn.items), len(drawn.all_shapes()), len(exercise.flaws)
    if given.real and flaws is None and 10 * len(exercise.flaws) < len(drawn.all_shapes()):
        warn(f"only {len(exercise.flaws)} of the real errors are beyond doubt; --flaws N adds planted ones")

    with atomic_folder(folder, replace=False) as fresh:
        fresh.chmod(0o700)
        progress(_WRITING, 0, 0)
        _write_shapes(swapped.with_original_digests(drawn, file), fresh / GOLD_FOLDER, progress)
        for place, work in zip((*spec.juniors, _PREDICTIONS), given.real, strict=False):
            _write_shapes(_on_items(work, {*drawn.shapes, *spec.ungraded}), fresh / place, progress)
        for document, content in documents.items():
            write_atomic(fresh / document, content)
        write_gaps(gaps, fresh)
        write_atomic(fresh / catalogue.TASK_FILE, spec.text())
    return Created(
        name, context.platform.name, str(folder), *counts,
        minutes_to_solve(exercise, len(ungraded)) if kind else None, bool(spec.incomplete),
        len(gaps.all_shapes()), len(ungraded),
    )  # fmt: skip


def _chosen_items(gold: Gold, juniors: Sequence[Gold], sample: int | None) -> Collection[str]:
    """The images that every junior worked on, or a sample of them."""
    done = {name for name in gold.shapes if all(name in work.shapes for work in juniors)}
    if not done:
        raise InputError(
            "the gold and the juniors have no image in common", "Check that they name the same images."
        )
    if len(done) < len(gold.items):
        undone = truncated_list(sorted(set(gold.shapes) - done))
        warn(f"not every junior worked on {undone}, which are left out")
    if sample is not None and sample < 1:
        raise InputError("--sample must be 1 or more")
    return sampling.covering(_on_items(gold, done), sample) if sample else done


def _on_items(gold: Gold, names: Collection[str]) -> Gold:
    items = tuple(item for item in gold.items if item.name in names)
    return gold.but(items=items, shapes={item.name: gold.shapes[item.name] for item in items})


def _point_radius(gold: Gold) -> float | None:
    """Outlines say how large the objects are, which their points no longer do."""
    areas = [area for area in gold.with_role("class").all_shapes().areas.tolist() if area]
    return max(3.0, round(0.35 * median(areas) ** 0.5, 1)) if areas else None


def _search_for_gaps(source: Source, given: GivenWork, *, with_pixels: bool) -> tuple[Gold, str]:
    """The likely gaps in the gold and, if they are many, what shows that."""
    opinions = [work.shapes for work in given.real]
    if with_pixels and (unmarked := unmarked_objects(source, _IMAGES_SEARCHED)).is_noticeable:
        sign = f"{unmarked.total} places with no shape look like the {unmarked.marked:,} objects near them"
        return likely_gaps(source.gold, opinions, unmarked.shapes), sign
    gaps = likely_gaps(source.gold, opinions, {})
    if (count := len(gaps.all_shapes())) >= max(3, MANY_GAPS * len(source.gold.all_shapes())):
        return gaps, f"the real work is sure of {count:,} objects that it lacks"
    return gaps, ""


def _write_shapes(gold: Gold, folder: Path, progress: Progress) -> None:
    folder.mkdir(mode=0o700, parents=True)
    names = formats.file_names(gold.items, "geojson")
    for done in range(0, len(gold.items), _FILES_AT_ONCE):
        progress(_WRITING, done, len(gold.items))
        files = {}
        for item in gold.items[done : done + _FILES_AT_ONCE]:
            files[inside(folder, names[item.name])] = formats.dumps(gold.but(items=(item,)), "geojson")
        write_together(folder, files)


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
