"""Small tasks with a grader whose strictness a test chooses, and recipes into which it builds a fault."""

import dataclasses

import numpy as np
import shapely

from goldseed.fixtures.contexts import context_for
from goldseed.fixtures.flaws.jitter import overlap
from goldseed.fixtures.task import Exercise, Task
from goldseed.gold import Gold, Item, Label, Shape, Shapes
from goldseed.gold.settings.desktop import DesktopProject
from goldseed.gold.source import Source
from goldseed.gold.state import Annotation, Project, State
from goldseed.grading.check import Check, Finding
from goldseed.grading.key import Flaw
from goldseed.grading.rubric import Rubric
from goldseed.workflows.audit import Plantings
from goldseed.workflows.proving import OfflineRun

ITEM = Item("field.png", 1000, 1000, path="input/field.png")
LABELS = (Label("cell"), Label("debris"), Label("mimic", role="lookalike"))
COUNT = "output/count.txt"


def left_on(state):
    return state.project().current()[ITEM.name]


class Matched(Check, frozen=True, kw_only=True):
    """Credit is the net share of right shapes, above that of the start."""

    gold: Shapes
    iou: float = 0.8
    share: float = 0.95

    def _net(self, shapes):
        found = sum(any(self._same(shape, right) for shape in shapes) for right in self.gold)
        return (2 * found - len(shapes)) / len(self.gold)

    def _same(self, shape, right):
        if shape.label != right.label or not shape.geometry.dwithin(right.geometry, 1):
            return False
        return not right.geometry.area or overlap(shape.geometry, right.geometry) >= self.iou

    def measure(self, evidence):
        now, start = self._net(left_on(evidence.capture)), self._net(left_on(evidence.start))
        return Finding((now - start) / (1 - start), now >= self.share, "")


class Typed(Check, frozen=True, kw_only=True):
    value: int
    as_drawn: bool = False

    def measure(self, evidence):
        typed = int(evidence.file(COUNT))
        drawn = len(left_on(evidence.capture)) if self.as_drawn else typed
        return Finding.whether(typed == self.value == drawn, "")


def places(rng, count):
    cells = rng.permutation(64)[:count]
    return np.c_[cells % 8, cells // 8] * 120 + rng.uniform(60, 100, (count, 2))


def square(centre, radius, label="cell"):
    return Shape.box(tuple(np.r_[centre - radius, centre + radius].round(2)), label)


def star(centre, label="cell"):
    angles = np.linspace(0, 2 * np.pi, 10, endpoint=False)
    points = centre + np.tile([35, 16], 5)[:, None] * np.c_[np.cos(angles), np.sin(angles)]
    return Shape.polygon(shapely.Polygon(points.round(2)), label)


def exercise_of(right, given=(), flaws=(), checks=(), answers=None, **strictness):
    junior = (Annotation(ITEM.name, Shapes(given).identified("given")),) if given else ()
    files = DesktopProject("input/{stem}.geojson", "output/{stem}.geojson")
    start = State((Project("faulty", LABELS[:2], (ITEM,), junior, desktop=files),))
    rubric = Rubric(Matched(name="shapes", weight=1, gold=Shapes(right), **strictness), *checks)
    solved = start.with_work({ITEM.name: Shapes(right).identified("solved")})
    exercise = Exercise("Do it.", start, solved, rubric, tuple(flaws))
    return dataclasses.replace(exercise, answers=answers) if answers else exercise


def flaw(type, right=(), wrong=()):
    return Flaw(type, ITEM.name, Shapes(right), Shapes(wrong), 0.2)


def counted(capture):
    return {COUNT: b"%d" % len(left_on(capture))}


def run_of(recipe, *, built_in=True, gold=(), media=None):
    """`recipe` is given a random generator. Returns the run on seed 0, and its other plantings."""
    source = Source(Gold.of([(ITEM, gold)], LABELS), media or {})
    task = Task(
        "faulty", "Faulty", ("files",), lambda context: dataclasses.replace(source),
        lambda source, context: recipe(context.rng("recipe")), built_in=built_in,
    )  # fmt: skip
    run = OfflineRun(task, context_for(task))
    return run, Plantings(task, run.variant)


def failed(trials):
    return {trial.name for trial in trials if not trial.ok}
