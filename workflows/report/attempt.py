"""A graded attempt with all that bears on it, and its misses gathered from the checks' findings."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import shapely

from goldseed.fixtures.build import INSTRUCTION, Build
from goldseed.fixtures.folders import Folders
from goldseed.fixtures.own import find_task
from goldseed.gold import formats
from goldseed.gold.errors import CannotGradeError, InputError, collect_warnings
from goldseed.gold.files import read_bytes
from goldseed.gold.images import open_image
from goldseed.gold.items import Gold, Item
from goldseed.gold.shapes import NO_SHAPES, Shape, Shapes
from goldseed.gold.state import Project, State
from goldseed.grading.areas import areas_of, mostly_on
from goldseed.grading.check import Check, Evidence, Finding
from goldseed.grading.key import Key
from goldseed.grading.metrics import ShapesByItem
from goldseed.grading.misses import Miss
from goldseed.grading.rubric import CheckResult, Grade
from goldseed.seeders.base import Options
from goldseed.workflows.batch_grading import saved_attempts
from goldseed.workflows.deployment import Deployment
from goldseed.workflows.report.accounts import explain
from goldseed.workflows.scoring import Graded, last_build, read_capture, score

_UNREAD = Finding(0.0, False, "the answer cannot be read")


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
        self.said += [words for words in (miss.why, miss.needed) if words and words not in self.said]
        self.noticed_by([line])

    def noticed_by(self, lines: Iterable[CheckResult]) -> None:
        self.lines += [line for line in lines if line not in self.lines]

    def explains(self, piece: Miss) -> bool:
        """Whether a piece of area that was left out or taken in is mostly this same mistake."""
        if (self.miss.item, self.miss.frame) != (piece.item, piece.frame):
            return False
        region = areas_of(self.miss.right + self.miss.yours).union()
        return bool(mostly_on(Shapes([piece.subject]), region).all())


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
    def findings(self) -> dict[str, Finding]:
        """For each check that was graded. One whose answer cannot be read has said so in its reason."""
        findings = {}
        for check in self.graded_checks:
            try:
                finding = check.measure(self.evidence)
                if account := explain(check, self.evidence):
                    finding = finding.but(misses=list(account.misses), gold=account.gold, work=account.work)
            except InputError:
                finding = _UNREAD
            findings[check.name] = finding
        return findings

    @cached_property
    def notes(self) -> list[Note]:
        """One for each shape or item that any check finds fault with. Those of unmet checks come first."""
        notes: dict[object, Note] = {}
        for line in sorted(self.grade.checks, key=lambda line: line.met):
            copies = Counter[object]()
            for miss in self.findings.get(line.name, _UNREAD).misses:
                if miss.slight and line.met:
                    continue
                place = miss.item, miss.frame, miss.subject.geometry.normalize().wkb
                copies[place] += bool(miss.yours and not miss.right)  # each copy of an extra shape counts
                notes.setdefault((place, max(copies[place], 1)), Note(miss)).add(miss, line)
        distinct = _without_repeats(_with_places_preferred(list(notes.values())))
        return sorted(distinct, key=lambda note: note.allowed)

    @cached_property
    def layers(self) -> tuple[ShapesByItem, ShapesByItem]:
        """The gold and the work, as the checks saw them.

        Where an answer cannot be read, or no check speaks of shapes, a right solution stands in.
        """
        gold = [finding.gold for finding in self.findings.values()]
        work = [finding.work for finding in self.findings.values()]
        unread = any(self.findings[line.name] is _UNREAD for line in self.unmet)
        if self.solved and (unread or (self.unmet and not any(gold + work))):
            drawn = _drawn_in(self.solved, self.key.start)
            found = _shapes_in(self.evidence.capture)
            gold.append(drawn)
            work.append({item: found.get(item, NO_SHAPES) for item in drawn})
        return _pooled(gold), _pooled(work)

    @property
    def unmet(self) -> list[CheckResult]:
        """But for gates, which say nothing of the work."""
        gates = {check.name for check in self.key.rubric.checks if check.gate and not check.weight}
        graded = (line for line in self.grade.checks if line.credit is not None)
        return [line for line in graded if not line.met and line.name not in gates]


def _with_places_preferred(notes: list[Note]) -> list[Note]:
    """One check may name only the item where another shows the place. Its note then joins the other's."""
    placed = {(note.miss.item, note.miss.what): note for note in notes if note.miss.right or note.miss.yours}
    kept = []
    for note in notes:
        same = placed.get((note.miss.item, note.miss.what))
        if same and not (note.miss.right or note.miss.yours):
            same.said += [words for words in note.said if words not in same.said]
            same.noticed_by(note.lines)
        else:
            kept.append(note)
    return kept


def _without_repeats(notes: list[Note]) -> list[Note]:
    """A check of area sees again what a check of shapes sees. Its piece then joins that shape's note."""
    kept = [note for note in notes if not note.miss.shaded]
    for piece in (note for note in notes if note.miss.shaded):
        if same := next((note for note in kept if note.explains(piece.miss)), None):
            same.noticed_by(piece.lines)
        else:
            kept.append(piece)
    return kept


def _shapes_in(state: State) -> ShapesByItem:
    return _pooled(project.current() for project in state.projects)


def _drawn_in(solved: State, start: State) -> ShapesByItem:
    """The solution's shapes, on the items where it draws."""
    given = _shapes_in(start)
    return {
        item: shapes
        for item, shapes in _shapes_in(solved).items()
        if shapes.bounds and sorted(shapes.labels) != sorted(given.get(item, NO_SHAPES).labels)
    }


def _pooled(layers: Iterable[ShapesByItem]) -> dict[str, Shapes]:
    """Several checks' shapes, without the repeats. Twins within one layer stay."""
    pooled: dict[str, Shapes] = {}
    for item, shapes in (entry for layer in layers for entry in layer.items()):
        held = pooled.get(item, NO_SHAPES)
        seen = set(map(_identity, held))
        pooled[item] = held + (shape for shape in shapes if _identity(shape) not in seen)
    return pooled


def _identity(shape: Shape) -> tuple[str, int | None, bytes]:
    return shape.label, shape.frame, shapely.to_wkb(shape.geometry)


def attempt_of(graded: Graded, folders: Folders) -> GradedAttempt:
    """Read a grade's capture again, and refuse it if it no longer gives that grade."""
    if not graded.capture or not graded.checks:
        raise InputError(f"{graded.task} has no grade to explain", "Grade it first.", path=graded.capture)
    path = Path(graded.capture)
    (attempt,) = saved_attempts([path], folders, [graded.task])
    built = Build.find(graded.task, attempt.folders)
    if built is None:  # a saved capture is graded without one
        built = last_build(find_task(graded.task, folders.tasks), attempt.platform, attempt.folders)
    place = Deployment.as_pushed(
        graded.task, attempt.platform or built.manifest.platform, attempt.folders, Options()
    )
    with collect_warnings():  # grading has given them
        key, capture = read_capture(path, place, built)
        built = built.kept(capture.start) or built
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
