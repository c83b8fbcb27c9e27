"""Likely gaps in a task's gold: objects that a model, several people, or the pixels say it lacks."""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

import numpy as np

from goldseed.fixtures.catalogue import TASK_FILE
from goldseed.fixtures.flaws import FlawThresholds
from goldseed.fixtures.folders import Folders
from goldseed.fixtures.given import given_work, read_work
from goldseed.fixtures.kinds.judged_gold import point_radius
from goldseed.fixtures.own import drawn_source, find_task
from goldseed.fixtures.taskfile import TaskFile
from goldseed.fixtures.unmarked import unmarked_objects
from goldseed.gold import formats, store
from goldseed.gold.errors import InputError
from goldseed.gold.files import atomic_folder
from goldseed.gold.items import Gold
from goldseed.gold.shapes import NO_SHAPES, Record, Shape, Shapes
from goldseed.grading.comparison import by_item, each_shape
from goldseed.grading.matching import Criterion, candidates
from goldseed.grading.metrics import ShapesByItem, mostly_in
from goldseed.grading.silence import ATTEMPT, best_agreements
from goldseed.seeders.base import Options
from goldseed.workflows.arguments import checked_arguments
from goldseed.workflows.deployment import Capture, Deployment

GAPS_FOLDER = "gaps"
_SAME_OBJECT = 0.5


class Gaps(Record, frozen=True, omit_defaults=False):
    task: str
    count: int
    path: str | None
    """A folder of GeoJSON, or None if there are no gaps."""


@checked_arguments
def find_gaps(name: str, folders: Folders = Folders(), *, work: Sequence[Path] = ()) -> Gaps:
    """List the likely gaps in `tasks/NAME/gaps/`, for the drawing tool to step through.

    It weighs the task's real work, each instance's last graded attempt, any further `work`, and the pixels.
    """
    task = find_task(name, folders.tasks)
    folder = folders.tasks / task.id
    spec = TaskFile.read(folder / TASK_FILE) if (folder / TASK_FILE).exists() else None
    if spec is None or not spec.images:
        raise InputError(
            f"{task.id} has generated images, whose gold is complete", "Name a task of your own."
        )
    source = drawn_source(spec, folder, task.needs)
    items = source.gold.items
    files = [
        *given_work(spec, folder, lambda: items)().real,
        *(read_work(path, items, spec.reading) for path in work),
    ]
    opinions = [*(gold.shapes for gold in files), *_solvers_shapes(name, folders, source.gold)]
    gaps = likely_gaps(source.gold, opinions, unmarked_objects(source).shapes)
    return Gaps(task.id, len(gaps.all_shapes()), write_gaps(gaps, folder))


def _solvers_shapes(name: str, folders: Folders, gold: Gold) -> Iterator[ShapesByItem]:
    """What each solver drew. Shapes that they were given and left alone are no opinion of theirs."""
    task = find_task(name, folders.tasks)
    names = {item.stem: item.name for item in gold.items}
    for instance in folders.instances(task.id):
        captures = sorted((instance.private(task.id) / "captures").glob("*.json"))
        if not captures:
            continue
        capture = store.load(captures[-1], "capture", Capture)
        key = Deployment(task.id, capture.platform, instance, Options()).kept_key(capture.start)
        if key is None or capture.caveats or not capture.state.projects:
            continue
        given, project = key.start.project().current(), capture.state.project()
        work, drawn = project.current(), {}
        for item in project.items:
            untouched = (
                best_agreements(work[item.name], given.get(item.name, NO_SHAPES), Criterion(0.7, 1)) > 0.95
            )
            drawn[names.get(item.stem, item.name)] = work[item.name].take(~untouched)
        yield drawn


def likely_gaps(gold: Gold, opinions: Sequence[ShapesByItem], by_pixels: ShapesByItem) -> Gold:
    """Shapes off the gold that two opinions share, or that score as high as most that match the gold."""
    criterion = FlawThresholds().criterion.but(radius=point_radius(gold))
    classes, ignored = gold.with_role("class"), gold.with_role("ignore").shapes
    known = {label.name for label in classes.labels} | {""}
    votes: list[tuple[str, Shape]] = []
    for number, opinion in enumerate(opinions):
        extras: list[tuple[str, Shape]] = []
        matching_scores: list[float] = []
        for item, right in classes.shapes.items():
            shapes = opinion.get(item, NO_SHAPES).labelled(*known)
            agreements = best_agreements(shapes, right + ignored[item], criterion)
            matching_scores += [
                shape.score for shape in shapes.take(agreements >= criterion.iou) if shape.score
            ]
            off = shapes.take((agreements < ATTEMPT) & ~mostly_in(shapes, ignored[item].union()))
            extras += ((item, shape) for shape in off)
        confident = median(matching_scores) if len(set(matching_scores)) > 1 else np.inf
        for item, shape in extras:
            reason = f"a model's score of {shape.score:.2f}" if (shape.score or 0) >= confident else ""
            votes.append((item, shape.but(group=number, name=reason)))
    votes += (
        (item, shape.but(group=-1, name="looks like the gold's objects"))
        for item, shape in each_shape(by_pixels)
    )
    found = by_item(votes)
    return Gold.of(
        ((item, _agreed(found[item.name], criterion)) for item in gold.items if item.name in found),
        gold.labels,
    )


def _agreed(votes: Shapes, criterion: Criterion) -> Iterator[Shape]:
    """One shape for each object that has a reason of its own, or the votes of two groups."""
    pairs = candidates(votes, votes, criterion.but(labels=False), _SAME_OBJECT)
    listed: set[int] = set()
    for index, shape in enumerate(votes):
        fellows = pairs.gold[pairs.found == index].tolist()
        groups = {votes[fellow].group for fellow in fellows}
        if index not in listed and (shape.name or len(groups) > 1):
            listed.update(fellows)
            name = shape.name or f"{len(groups)} opinions agree"
            yield shape.but(id="", group=None, name=name, score=shape.score or 1 - 0.5 ** len(groups))


def write_gaps(gaps: Gold, folder: Path) -> str | None:
    """Replace the list in a task's folder. Returns its path, unless it is empty."""
    path = folder / GAPS_FOLDER
    if not gaps.all_shapes():
        shutil.rmtree(path, ignore_errors=True)
        return None
    with atomic_folder(path) as fresh:
        formats.write(gaps, fresh, "geojson")
    return str(path)
