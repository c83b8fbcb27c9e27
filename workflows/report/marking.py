"""A graded attempt with all that bears on it, and its misses gathered from the checks' accounts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import shapely

from goldseed.fixtures.build import INSTRUCTION, Build
from goldseed.fixtures.folders import Folders
from goldseed.gold import formats
from goldseed.gold.errors import CannotGradeError, InputError, collect_warnings
from goldseed.gold.files import read_bytes
from goldseed.gold.images import open_image
from goldseed.gold.items import Gold, Item
from goldseed.gold.shapes import NO_SHAPES, Shape, Shapes
from goldseed.gold.state import Project, State
from goldseed.grading.check import Check, Evidence
from goldseed.grading.key import Key
from goldseed.grading.matching import Criterion, match
from goldseed.grading.metrics import ShapesByItem
from goldseed.grading.rubric import CheckResult, Grade
from goldseed.seeders.base import Options
from goldseed.workflows.batch_grading import saved_attempts
from goldseed.workflows.deployment import Deployment
from goldseed.workflows.report import explaining  # noqa: F401  (it registers the accounts)
from goldseed.workflows.report.accounts import Explanation, Miss, explain
from goldseed.workflows.scoring import Graded, read_capture, score

_UNREAD = Explanation()
_SAME_PLACE = Criterion(iou=0.8, radius=0.5, labels=False)


@dataclass
class Note:
    """One place where the work is wrong, with what each check has to say of it."""

    miss: Miss
    said: list[str] = field(default_factory=list)
    lines: list[CheckResult] = field(default_factory=list)

    @property
    def allowed(self) -> bool:
        """Whether every check that noticed it is met all the same."""
        return all(line.met for line in self.lines)

    def add(self, miss: Miss, line: CheckResult) -> None:
        self.said += [words for words in (miss.why, miss.mark) if words and words not in self.said]
        self.lines += [line] * (line not in self.lines)


@dataclass(frozen=True)
class GradedAttempt:
    grade: Grade
    key: Key
    evidence: Evidence
    instruction: str = ""
    solved: State | None = None
    """As the application would hold it. Like what follows, it is lacking once the task is built otherwise."""
    media: Mapping[str, Path] = field(default_factory=dict)
    source: Callable[[], Gold] = Gold
    """All the gold, with its look-alikes."""

    @cached_property
    def projects(self) -> tuple[Project, ...]:
        states = (self.evidence.capture, self.solved or State(), self.key.start)
        return tuple(project for state in states for project in state.projects)

    @cached_property
    def items(self) -> dict[str, Item]:
        return {item.name: item for project in self.projects for item in project.items}

    @property
    def graded_checks(self) -> list[Check]:
        graded = {line.name for line in self.grade.checks if line.credit is not None}
        return [check for check in self.key.rubric.checks if check.name in graded]

    @cached_property
    def accounts(self) -> dict[str, Explanation | None]:
        """For each check that was graded. One whose answer cannot be read has said so in its reason."""
        accounts: dict[str, Explanation | None] = {}
        for check in self.graded_checks:
            try:
                accounts[check.name] = explain(check, self.evidence)
            except InputError:
                accounts[check.name] = _UNREAD
        return accounts

    @cached_property
    def notes(self) -> list[Note]:
        """Those of unmet checks first."""
        notes: dict[tuple[str, int | None], list[Note]] = defaultdict(list)
        for line in sorted(self.grade.checks, key=lambda line: line.met):
            told = defaultdict(list)
            for miss in (self.accounts.get(line.name) or Explanation()).misses:
                if not (miss.slight and line.met):
                    told[miss.item, miss.frame].append(miss)
            for place, misses in told.items():
                _gather(notes[place], misses, line)
        return sorted((note for some in notes.values() for note in some), key=lambda note: note.allowed)

    @cached_property
    def layers(self) -> tuple[ShapesByItem, ShapesByItem]:
        """The gold and the work, as the checks saw them.

        Where an answer cannot be read, or no check speaks of shapes, a right solution stands in.
        """
        accounts = [one for one in self.accounts.values() if one]
        unread = any(self.accounts[line.name] is _UNREAD for line in self.unmet)
        if self.solved and (unread or (self.unmet and not any(one.gold or one.work for one in accounts))):
            accounts.append(_projects(self.key.start, self.solved, self.evidence.capture))
        return _pooled(one.gold for one in accounts), _pooled(one.work for one in accounts)

    @property
    def unmet(self) -> list[CheckResult]:
        """But for gates, which say nothing of the work."""
        gates = {check.name for check in self.key.rubric.checks if check.gate and not check.weight}
        graded = (line for line in self.grade.checks if line.credit is not None)
        return [line for line in graded if not line.met and line.name not in gates]


def _projects(start: State, solved: State, capture: State) -> Explanation:
    """The items on which a solution draws, with its shapes and the solver's."""
    given, right, found = (
        _pooled(project.current() for project in state.projects) for state in (start, solved, capture)
    )
    gold = {
        item: own
        for item, own in right.items()
        if own.bounds and sorted(own.labels) != sorted(given.get(item, NO_SHAPES).labels)
    }
    return Explanation(gold=gold, work={item: found.get(item, NO_SHAPES) for item in gold})


def _gather(notes: list[Note], misses: list[Miss], line: CheckResult) -> None:
    """Add one check's misses on one picture, each to the note of its place if there is one."""
    subjects = Shapes(miss.subject for miss in misses), Shapes(note.miss.subject for note in notes)
    pairs = match(*subjects, _SAME_PLACE).pairs
    known = dict(zip(pairs.found.tolist(), (notes[index] for index in pairs.gold), strict=True))
    own = {note.miss.subject.geometry.wkb: note for note in notes if note.miss.subject.geometry.is_empty}
    for index, miss in enumerate(misses):
        place = miss.subject.geometry.wkb if miss.right or not miss.yours else None
        if not (note := known.get(index) or own.get(place or b"")):
            notes.append(note := Note(miss))
        if place:
            own[place] = note
        note.add(miss, line)


def _pooled(sheets: Iterable[ShapesByItem]) -> dict[str, Shapes]:
    """Several checks' shapes, without the repeats. Twins within one sheet stay."""
    pooled: dict[str, Shapes] = {}
    for item, shapes in (sheet for some in sheets for sheet in some.items()):
        held = pooled.get(item, NO_SHAPES)
        seen = set(map(_identity, held))
        pooled[item] = held + (shape for shape in shapes if _identity(shape) not in seen)
    return pooled


def _identity(shape: Shape) -> tuple[str, int | None, bytes]:
    return shape.label, shape.frame, shapely.to_wkb(shape.geometry)


def marking_of(graded: Graded, folders: Folders) -> GradedAttempt:
    """Read a grade's capture again, and refuse it if it no longer gives that grade."""
    if not graded.capture or not graded.checks:
        raise InputError(f"{graded.task} has no grade to explain", "Grade it first.", path=graded.capture)
    path = Path(graded.capture)
    (attempt,) = saved_attempts([path], folders, [graded.task])
    if not (built := Build.find(graded.task, attempt.folders)):
        raise CannotGradeError(f"{graded.task} is not built here", "Give the folders that it was graded in.")
    place = Deployment.as_pushed(
        graded.task, attempt.platform or built.manifest.platform, attempt.folders, Options()
    )
    with collect_warnings():  # grading has given them
        key, capture = read_capture(path, place, built)
        if score(key, capture, built.public).checks != graded.checks:
            raise CannotGradeError("it no longer gives this grade", "Grade it again.", path=path)
        solved = built.solved() if capture.start == built.manifest.start else None
        held = solved and place.seeder.rehearse(key.start, solved.but(files={}))
    media = _media(built, key.start, solved or State())
    evidence = Evidence(capture.state, key.start, lambda item: open_image(media[item]))
    if not solved:
        return GradedAttempt(graded, key, evidence)
    instruction = read_bytes(built.public / INSTRUCTION).decode(errors="replace")
    return GradedAttempt(graded, key, evidence, instruction, held, media, lambda: _source(built))


def _media(built: Build, *states: State) -> dict[str, Path]:
    items = (item for state in states for project in state.projects for item in project.items)
    return {item.name: built.public / item.path for item in items if item.path}


def _source(built: Build) -> Gold:
    with collect_warnings():
        return formats.read(built.private / "gold")
