"""`seed doctor --trial`: small real pushes, for what a server shows only when it is written to."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from PIL import Image

from goldseed.gold.errors import GoldseedError
from goldseed.gold.items import Item
from goldseed.gold.labels import Attribute, Label
from goldseed.gold.shapes import Shape, Shapes, ShapeType
from goldseed.gold.state import Annotation, Project, State
from goldseed.seeders.base import Seeder

ITEM = Item("trial.png", 64, 64, path="trial.png")
BOX = Shapes([Shape.box((8.5, 8, 40, 40.25), "box", attributes={"size": "Very small"})]).identified("trial")
_LABEL = Label("box", type=ShapeType.BOX, attributes=(Attribute("size", "radio", ("Very small", "Large")),))
PROJECT = Project("goldseed-trial", (_LABEL,), (ITEM,))
LABELLED = State((PROJECT.but(annotations=(Annotation(ITEM.name, BOX),)),))


class Experiment(NamedTuple):
    question: str
    start: State
    solved: State | None = None


_PUSH = Experiment(
    "Can a small project be pushed, solved and read back?",
    LABELLED,
    LABELLED.with_work({ITEM.name: BOX.shifted(2, 2)}),
)


def run_trial(seeder: Seeder, experiments: Iterable[Experiment] = (_PUSH,)) -> dict[str, str]:
    """Each question, with "yes" or with why not. What the trial pushes is removed again."""
    seeder.connect()
    Image.new("RGB", (ITEM.width, ITEM.height), "grey").save(seeder.target.public / ITEM.path)
    answers = {}
    try:
        for experiment in experiments:
            seeder.target.progress(experiment.question, 0, 0)
            answers[experiment.question] = _answer(seeder, experiment.start, experiment.solved)
    finally:
        seeder.remove()
        seeder.close()
    return answers


def _answer(seeder: Seeder, start: State, solved: State | None) -> str:
    try:
        seeder.remove()
        seeder.push(start)
        if solved:
            seeder.solve(start, solved)
        differences = seeder.differences(solved or start, seeder.pull(start))
    except GoldseedError as error:
        return f"not shown: {error}"
    return f"no: {'; '.join(differences)}" if differences else "yes"
