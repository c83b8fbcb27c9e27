"""A small live trial of what Labelbox's documentation leaves open. It costs one data row, once."""

from __future__ import annotations

from collections.abc import Iterator

from PIL import Image

from goldseed.gold.errors import GoldseedError
from goldseed.gold.items import Item
from goldseed.gold.labels import Attribute, Label
from goldseed.gold.settings.labelbox import Batch, Consensus, Dataset, LabelboxCatalog, LabelboxProject
from goldseed.gold.shapes import Shape, Shapes, ShapeType
from goldseed.gold.state import Annotation, Project, State
from goldseed.seeders.base import Seeder
from goldseed.seeders.labelbox import ontologies

_NAME = "goldseed-trial"
_ITEM = Item("trial.png", 64, 64, path="trial.png")
_LABEL = Label("box", type=ShapeType.BOX, attributes=(Attribute("size", "radio", ("Very small", "Large")),))
_BOX = Shapes([Shape.box((8.5, 8, 40, 40.25), "box", attributes={"size": "Very small"})])


def run_trial(seeder: Seeder) -> dict[str, str]:
    """Each question, with "yes" or with why not. All that the trial makes is removed, but for its row."""
    seeder.connect()
    Image.new("RGB", (_ITEM.width, _ITEM.height), "grey").save(seeder.target.public / _ITEM.path)
    answers = {}
    try:
        for question, start, solved in _experiments():
            seeder.target.progress(question, 0, 0)
            answers[question] = _answer(seeder, start, solved)
    finally:
        seeder.remove()
    return answers


def _experiments() -> Iterator[tuple[str, State, State | None]]:
    project = Project(_NAME, (_LABEL,), (_ITEM,))
    labelled = State((project.but(annotations=(Annotation(_ITEM.name, _BOX),)),))
    yield "Do imported labels read back, and go to review?", labelled, None
    yield "Can a member add a label to a labelled row?", labelled, labelled.with_work({_ITEM.name: _BOX})
    predicted = project.but(predictions=(Annotation(_ITEM.name, _BOX, "model"),))
    yield "Do pre-labels read back?", State((predicted,)), None

    owed = {"ana": {_ITEM.name: _BOX}, "ben": {_ITEM.name: _BOX.shifted(2, 2)}}
    bare = LabelboxProject(ontologies.derived(project), owed=owed)
    catalog = LabelboxCatalog((Dataset(_NAME, (_ITEM,)),))
    start = State((project.but(items=(), labelbox=bare),), labelbox=catalog)
    shared = bare.but(consensus=True, batches=(Batch("all", (_ITEM.name,), 2, Consensus(2, 1.0)),))
    later = start.but(projects=(project.but(labelbox=shared.but(owed={})),))
    alone = start.changed(lambda one: one.but(labelbox=bare.but(owed={})))
    yield "Can consensus be enabled after a project is made?", alone, later
    yield (
        "Do imported labels get consensus scores?",
        start,
        start.but(projects=(project.but(labelbox=shared),)),
    )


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
