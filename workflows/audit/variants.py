"""A task as composed on one seed, and as many more plantings of its flaws as the statistics need."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count
from typing import NamedTuple

from goldseed.fixtures.task import Context, Exercise, Task
from goldseed.gold.errors import InputError, collect_warnings
from goldseed.gold.items import Item
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Shape
from goldseed.gold.source import Source
from goldseed.gold.state import Annotation

ENOUGH = 200
"""Flawed shapes in a pool, and sound ones too."""
_FOR_EACH_SOURCE = 50
"""Flawed shapes. Generating a source costs far more than planting flaws in it."""
_MOST_PLANTINGS, _MOST_SHAPES = 400, 50_000
"""Bounds on the work, for a few flaws among very many shapes."""


class Suspect(NamedTuple):
    """A shape of the start state that might be flawed, for all that the task tells the solver."""

    flawed: bool
    shape: Shape
    position: int
    """Among all the shapes of the state."""
    annotation: Annotation
    item: Item
    frame: int
    """Its item's position in the project."""
    label: Label | None


@dataclass(frozen=True, eq=False)
class Variant:
    context: Context
    source: Source
    exercise: Exercise

    @cached_property
    def suspects(self) -> list[Suspect]:
        verdict, found, positions = self.exercise.verdicts(), [], count()
        for project in self.exercise.start.projects:
            items = {item.name: (item, frame) for frame, item in enumerate(project.items)}
            labels = {label.name: label for label in project.labels}
            found += [
                Suspect(flawed, shape, next(positions), one, *items[one.item], labels.get(shape.label))
                for one in (*project.annotations, *project.predictions)
                for shape in one.shapes
                if (flawed := verdict(one.item, shape)) is not None
            ]
        return found

    @property
    def flawed(self) -> int:
        return sum(one.flawed for one in self.suspects)

    @property
    def sound(self) -> int:
        return len(self.suspects) - self.flawed


def replanted(task: Task, first: Variant) -> Iterator[Variant]:
    """The task on other long seeds. A generated source is renewed now and then; a curator's is what it is."""
    seeds = first.context.rng("audit").integers(1 << 61, 1 << 62, _MOST_PLANTINGS).tolist()
    source, planted = first.source, first.flawed
    for context in (replace(first.context, seed=seed) for seed in seeds):
        try:
            with collect_warnings():  # they were given for the first
                if context.built_in and planted >= _FOR_EACH_SOURCE and first.sound:
                    source, planted = task.source(context), 0
                variant = Variant(context, source, task.recipe(source, context))
        except InputError:
            continue  # gold that has barely room for its flaws is refused on some seeds
        planted += variant.flawed
        yield variant


def pool(first: Variant, others: Iterable[Variant]) -> list[Variant]:
    """Enough variants to judge by, or none if the task has no flawed shapes among sound ones."""
    taken: list[Variant] = []
    flawed = sound = work = 0
    for variant in chain([first], others) if first.flawed and first.sound else ():
        taken.append(variant)
        flawed, sound = flawed + variant.flawed, sound + variant.sound
        work += sum(map(len, variant.source.gold.shapes.values()))
        if min(flawed, sound) >= ENOUGH or work >= _MOST_SHAPES:
            break
    return taken
