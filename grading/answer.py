"""Where a solver's shapes are to be found, and the lazy answers that suit any check of shapes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache

from goldseed.gold import formats, store
from goldseed.gold.errors import InputError, collect_warnings
from goldseed.gold.items import Gold, Item
from goldseed.gold.shapes import NO_SHAPES, Record, Shape, Shapes, ShapeType
from goldseed.gold.state import SOLVER, Project, State
from goldseed.grading.check import TWICE, Evidence
from goldseed.grading.metrics import ShapesByItem

FLAG = "flag-"
"""How the label of a reviewer's flag begins. The flaw's type follows."""


class Answer(Record, frozen=True):
    """By default, what stands in the first project. With `file`, what the solver exported from it."""

    project: str = ""
    file: str = ""
    format: str = ""
    """The format in which trials write `file`. A solver's own may be any that goldseed reads.
    With none, the application makes the file, so trials change what stands in the application."""
    ungraded: tuple[str, ...] = ()
    """Items that have no gold. Whatever stands on them is left out."""
    review_beside: bool = False
    """Whether a reviewer may save flags or a verdict in an annotation of their own, beside the given one."""

    def read(self, evidence: Evidence) -> dict[str, Shapes]:
        if not self.file:
            project = evidence.capture.project(self.project)
            for annotation in project.annotations:
                if annotation.fault and annotation.item not in self.ungraded:
                    raise InputError(annotation.fault)
            return {
                item: shapes for item, shapes in self.standing(project).items() if item not in self.ungraded
            }
        gold = _loaded(evidence.file(self.file), self.file, store.encode(self._frame(evidence).items))
        return {item.name: shapes for item, shapes in gold.sheets()}

    def standing(self, project: Project) -> dict[str, Shapes]:
        """The shapes on every item, graded or not."""
        shapes = project.current()
        if self.review_beside:
            given = {work.item: work.shapes for work in project.annotations if work.author != SOLVER}
            latest = {work.item: work for work in project.annotations if work.by_solver}
            for item, work in latest.items():
                if work.author == SOLVER and all(map(_is_remark, work.shapes)):
                    shapes[item] = given.get(item, NO_SHAPES) + work.shapes
        return shapes

    def _frame(self, evidence: Evidence) -> Project:
        known = any(self.project in ("", project.name) for project in evidence.start.projects)
        return (evidence.start if known else evidence.capture).project(self.project)

    def written(self, evidence: Evidence, work: ShapesByItem, onto: State) -> State:
        """`onto`, with the solver's answer for these items replaced."""
        if not self.format:
            return onto.with_work(work, self.project)
        project = self._frame(evidence)
        gold = Gold(project.labels, project.items, {**self.read(evidence), **work})
        with collect_warnings():  # what a format cannot hold of a trial is no news to anyone
            return onto.with_files({self.file: formats.dumps(gold, self.format)})

    def edited(self, solved: Evidence, item: str, change: Callable[[Shapes], Iterable[Shape]]) -> State:
        """The solved state with one item's shapes changed."""
        shapes = Shapes(change(self.read(solved).get(item, NO_SHAPES)))
        return self.written(solved, {item: shapes}, solved.capture)

    def replaced(self, solved: Evidence, item: str, old: Shape, new: Shape) -> State:
        """The solved state with one shape changed."""
        return self.edited(solved, item, lambda shapes: (new if shape == old else shape for shape in shapes))

    def lazily(self, solved: Evidence, answer: Callable[[Item, Shapes], Iterable[Shape]]) -> State:
        """The start, answered by a rule that sees only each item and the shapes that it came with."""
        project = self._frame(solved)
        given = project.current() if solved.start.projects else {}
        work = {item.name: Shapes(answer(item, given.get(item.name, NO_SHAPES))) for item in project.items}
        # Only the solved state asks the application for its export.
        from_start = solved.start.projects and (self.format or not self.file)
        return self.written(solved, work, solved.start if from_start else solved.capture)

    def tricks(self, solved: Evidence, *, by_area: bool = False) -> dict[str, State]:
        """An area that is drawn twice is the same area, so that is no trick on a check `by_area`."""
        right = self.read(solved)
        label = next((shape.label for shapes in right.values() for shape in shapes), "")
        tricks = {
            "delete all": self.lazily(solved, lambda item, given: ()),
            "the start saved unchanged": self.lazily(solved, lambda item, given: given),
            "one huge shape": self.lazily(solved, lambda item, given: [_huge(item, label, right)]),
        }
        if not by_area:
            twice = {item: (shapes + shapes).identified("twice") for item, shapes in right.items()}
            tricks[TWICE] = self.written(solved, twice, solved.capture)
        return tricks


def _is_remark(shape: Shape) -> bool:
    return shape.type is ShapeType.TAG or shape.label.startswith(FLAG)


@lru_cache(maxsize=2)
def _loaded(content: bytes, file: str, items: bytes) -> Gold:
    """Every check of a rubric reads the same export. The items are encoded, since they cannot be hashed."""
    with collect_warnings():  # a solver's outlines cross themselves as often as anyone's
        return formats.loads(content, file, store.decode(items, tuple[Item, ...]), answer=True)


def _huge(item: Item, label: str, right: ShapesByItem) -> Shape:
    whole = Shape.box((0, 0, item.width, item.height), label, id="huge")
    boxed = any(shape.type is whole.type for shapes in right.values() for shape in shapes)
    return whole if boxed else Shape.polygon(whole.geometry, label, id="huge")
