"""Images that have no gold: what `seed new` does with them, and exporting the work that was done on them."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Literal, TypeAlias

from goldseed.fixtures.folders import Folders
from goldseed.fixtures.kinds.hidden_gold import WITH_REAL_WORK
from goldseed.fixtures.kinds.settings import GivenWork
from goldseed.gold import formats
from goldseed.gold.errors import InputError, truncated_list, warn
from goldseed.gold.formats.answers import write_table
from goldseed.gold.items import Gold, Item
from goldseed.gold.settings.label_studio import ACCEPT, REJECT
from goldseed.grading.answer import Answer
from goldseed.grading.checks.review_queue import QueueCheck
from goldseed.grading.reviews import Review, reviews_in
from goldseed.workflows.converting import require_free
from goldseed.workflows.overwriting import write_output
from goldseed.workflows.report.attempt import attempt_of
from goldseed.workflows.scoring import Graded

Unlabelled: TypeAlias = Literal["mix", "empty", "omit"]

_TRAITS: dict[str, Callable[[Item], object]] = {
    "folders": lambda item: PurePosixPath(item.name).parent,
    "names": lambda item: re.sub(r"\d+", "", PurePosixPath(item.name).name),
    "sizes": lambda item: (item.width, item.height),
}


def to_mix_in(bare: Sequence[Item], kind: str, given: GivenWork, choice: Unlabelled | None) -> list[Item]:
    """Those of the images without gold that go in ungraded. By default, all that the kind can hide."""
    if choice == "omit" or not bare:
        return []
    mixed = list(bare) if kind == "draw" else []
    if kind in WITH_REAL_WORK and given.real:
        mixed = [item for item in bare if item.name in given.real[0].shapes]
    if choice == "mix" and not mixed:
        raise InputError(
            "images without gold would start empty, and so be told from the others",
            f"Use --kind draw, or else {truncated_list(WITH_REAL_WORK)} with a --junior or --predictions "
            "that covers them.",
        )
    names = {item.name for item in mixed}
    omitted = [item for item in bare if item.name not in names]
    for items, fate in ((mixed, "mixed in ungraded"), (omitted, "left out")):
        if items:
            advice = "" if choice else ". If they hold no objects, give --unlabelled empty"
            warn(f"there is no gold for {truncated_list(item.name for item in items)}: {fate}{advice}")
    return mixed


def warn_if_told_apart(graded: Sequence[Item], ungraded: Sequence[Item]) -> None:
    for what, trait in _TRAITS.items():
        ours, others = set(map(trait, graded)), set(map(trait, ungraded))
        if others and ours.isdisjoint(others) and 1 in (len(ours), len(others)) and len(graded) > 1:
            warn(f"a solver could tell the graded images from the others by their {what}")


def export_work(
    graded: Graded,
    path: str | PathLike[str],
    format: str = "coco",
    folders: Folders = Folders(),
    *,
    force: bool = False,
) -> list[Path]:
    """Write a grade's shapes on the images that were not graded or, if all were, on all of them.

    The work on a review queue is its verdicts, which go into a CSV file.
    """
    attempt = attempt_of(graded, folders)
    project = attempt.evidence.capture.project()
    answers = (getattr(check, "answer", None) for check in attempt.key.rubric.checks)
    answer = next((found for found in answers if isinstance(found, Answer)), Answer())
    items = [item for item in project.items if item.name in answer.ungraded or not answer.ungraded]
    if queue := next((check for check in attempt.key.rubric.checks if isinstance(check, QueueCheck)), None):
        table = Path(path).with_suffix(".csv")
        write_output(table, _verdict_table(items, reviews_in(project, queue.platform)), force=force)
        return [table]
    saved = {work.item for work in project.annotations if work.by_solver and not work.fault}
    # An application that keeps no authors cannot say which images were opened.
    if saved and (undone := [item.name for item in items if item.name not in saved]):
        warn(f"no work was saved on {truncated_list(undone)}, which are left out")
        items = [item for item in items if item.name in saved]
    shapes = answer.standing(project)
    work = Gold.of(((item.but(path=""), shapes[item.name]) for item in items), project.labels)
    return formats.write(work, path, format, check=None if force else require_free)


def _verdict_table(items: Sequence[Item], reviews: Mapping[str, Review]) -> bytes:
    rows = []
    for item in items:
        if review := reviews.get(item.name):
            rows.append((item.name, ACCEPT if review.accepted else REJECT, "; ".join(review.reasons)))
    return write_table(("image", "verdict", "reason"), rows)
