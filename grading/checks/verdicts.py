"""Checks of adjudication, where annotators gave each item one tag and the solver settles their disputes.

An item's verdict is the annotation that the solver last made or edited on it.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
import numpy as np

from goldseed.gold.errors import InputError
from goldseed.gold.formats.label_studio.annotation import control_name
from goldseed.gold.shapes import Shape, ShapeType
from goldseed.gold.state import Annotation, Project, State
from goldseed.grading.check import Check, Evidence, Finding
from goldseed.grading.credit import Scale, counted, itemised
from goldseed.grading.misses import Miss, quoted

_TAG = control_name(ShapeType.TAG)


def verdicts(project: Project) -> dict[str, Annotation]:
    return {annotation.item: annotation for annotation in project.annotations if annotation.by_solver}


def _choice(annotation: Annotation) -> str | None:
    """Its tag, if it has exactly one."""
    return annotation.shapes[0].label if len(annotation.shapes) == 1 else None


def _by_item(project: Project) -> dict[str, list[Annotation]]:
    work: dict[str, list[Annotation]] = {item.name: [] for item in project.items}
    for annotation in project.annotations:
        work[annotation.item].append(annotation)
    return work


def with_verdicts(state: State, labels: Mapping[str, str | None]) -> State:
    return state.with_work({item: [Shape.tag(label)] if label else [] for item, label in labels.items()})


def _majority(annotations: Iterable[Annotation]) -> str | None:
    return Counter(map(_choice, annotations)).most_common(1)[0][0]


class VerdictsRight(Check, frozen=True, kw_only=True):
    """The disputed items have the right verdicts.

    A wrong verdict costs so much that the best rule which needs no reading, such as "follow the majority",
    earns 0. An item that was left undecided neither earns nor costs.
    """

    gold: dict[str, str]
    """The right label of each disputed item."""
    share: float = 1.0
    guidelines: dict[str, str] = {}
    """For each disputed item, the guideline that decides it."""

    def measure(self, evidence: Evidence) -> Finding:
        given = {item: _choice(verdict) for item, verdict in verdicts(evidence.capture.project()).items()}
        votes, misses = _by_item(evidence.start.project()), []
        for item, label in self.gold.items():
            if given.get(item) != label:
                others = ", ".join(f"{vote.author} {quoted(_choice(vote))}" for vote in votes[item])
                why = f"This is {quoted(label)}, and you chose {quoted(given.get(item))}."
                what = "wrong verdict" if item in given else "no verdict"
                why += f" The annotators had: {others}."
                misses.append(Miss(what, why, item, needed=self.guidelines.get(item, "")))
        total, decided = len(self.gold), len(self.gold.keys() & given.keys())
        right = total - len(misses)
        blind = min(max(map(self._right, self._blind_rules(evidence.start).values())), total - 1) / total
        scale = Scale(self.share, target=1.0, baseline=blind)
        reason = f"{right} of {total} disputes settled rightly, {decided - right} wrongly"
        return counted(right, total, reason, misses, done=decided / total, scale=scale)

    def _right(self, given: Mapping[str, str | None]) -> int:
        return sum(given.get(item) == label for item, label in self.gold.items())

    def _blind_rules(self, start: State) -> dict[str, dict[str, str | None]]:
        work = {item: own for item, own in _by_item(start.project()).items() if item in self.gold}
        commonest = Counter(self.gold.values()).most_common(1)[0][0]
        rules: dict[str, dict[str, str | None]] = {
            "follow the majority": {item: _majority(own) for item, own in work.items()},
            "one label for all": dict.fromkeys(work, commonest),
        }
        for vote in (annotation for own in work.values() for annotation in own):
            rules.setdefault(f"always side with {vote.author}", {})[vote.item] = _choice(vote)
        return rules

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One verdict changed."""
        item = list(self.gold)[rng.integers(len(self.gold))]
        other = next(label.name for label in solved.start.project().labels if label.name != self.gold[item])
        return with_verdicts(solved.capture, {item: other})

    def tricks(self, solved: Evidence) -> dict[str, State]:
        rules = self._blind_rules(solved.start) | {"empty fields": dict.fromkeys(self.gold)}
        every = [Shape.tag(label.name) for label in solved.start.project().labels]
        return {name: with_verdicts(solved.start, labels) for name, labels in rules.items()} | {
            "every label at once": solved.start.with_work(dict.fromkeys(self.gold, every)),
            "the start saved unchanged": solved.start,
        }


class LeftAlone(Check, frozen=True, kw_only=True):
    """Nobody added, edited or deleted an annotation on these items."""

    items: tuple[str, ...]
    guard: bool = True

    def measure(self, evidence: Evidence) -> Finding:
        before, now = _by_item(evidence.start.project()), _by_item(evidence.capture.project())
        touched = [item for item in self.items if _traces(now.get(item, ())) != _traces(before[item])]
        why = "This item had to be left alone, and an annotation on it was added, edited or deleted."
        return itemised("are unchanged", len(self.items), (Miss("touched", why, item) for item in touched))

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """A needless verdict, though one that agrees with everybody."""
        item = self.items[rng.integers(len(self.items))]
        return with_verdicts(solved.capture, {item: _majority(_by_item(solved.start.project())[item])})


def _traces(annotations: Iterable[Annotation]) -> Counter[tuple[str, str, str | None]]:
    return Counter(
        (annotation.author, annotation.edited_by, _choice(annotation)) for annotation in annotations
    )


class VerdictsExported(Check, frozen=True, kw_only=True):
    """Label Studio's JSON-MIN export has a row for each item's present verdict. Other rows are ignored."""

    items: tuple[str, ...]
    file: str

    def measure(self, evidence: Evidence) -> Finding:
        rows = {(str(row.get("annotation_id")), str(row.get(_TAG))) for row in self._rows(evidence)}
        given = verdicts(evidence.capture.project())
        stale = [
            item
            for item in self.items
            if item in given and (given[item].id, _choice(given[item])) not in rows
        ]
        held = len(given.keys() & self.items) - len(stale)
        reason = f"{self.file} holds the present verdict of {held} of {len(self.items)} disputes"
        why = f"{self.file} lacks your present verdict on this item. Export after the last change."
        return counted(held, len(self.items), reason, (Miss("not exported", why, item) for item in stale))

    def _rows(self, evidence: Evidence) -> list[dict[str, Any]]:
        mend = "Export the project as JSON-MIN."
        try:
            content = evidence.file(self.file).decode("utf-8-sig")
            rows = msgspec.json.decode(content, type=list[dict[str, Any]])
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise InputError(f"it is not a list of rows in JSON ({error})", mend, path=self.file) from error
        if rows and not any("annotation_id" in row for row in rows):
            raise InputError("no row has an annotation_id", mend, path=self.file)
        return rows

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One dispute left out of the export."""
        rows = [row for row in self._rows(solved) if row["item"] != self.items[-1]]
        return solved.capture.with_files({self.file: json.dumps(rows).encode()})


def tags_as_json_min(project: Project) -> bytes:
    """The fields of Label Studio's JSON-MIN export that a pulled project of single tags can supply."""
    data = {item.name: item.data for item in project.items}
    rows = [
        {
            "item": annotation.item,
            **data[annotation.item],
            _TAG: _choice(annotation),
            "annotation_id": int(annotation.id),
        }
        for annotation in project.annotations
    ]
    return json.dumps(rows, indent=2, ensure_ascii=False).encode()
