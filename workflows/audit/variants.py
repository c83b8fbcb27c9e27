"""A task as composed on one seed, and as many more plantings of its flaws as the statistics need."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, islice
from typing import NamedTuple

from goldseed.fixtures.task import Context, Exercise, Task
from goldseed.gold.errors import InputError, collect_warnings
from goldseed.gold.items import Item
from goldseed.gold.labels import Label
from goldseed.gold.shapes import NO_SHAPES, Shape
from goldseed.gold.source import Progress, Source, silent
from goldseed.gold.state import Annotation

ENOUGH = 200
"""Flawed shapes in a pool, and sound ones too."""
_FOR_EACH_SOURCE = 50
"""Flawed shapes. Generating a source costs far more than planting flaws in it."""
NEW_SOURCES = 8
"""So many of the first plantings each have a generated source of their own."""
_MOST_PLANTINGS, _MOST_LONG_SEEDS = 400, 50
_MOST_GENERATED_SHAPES, _MOST_OWN_SHAPES = 15_000, 5_000
"""Of gold, over all plantings. Planting in a curator's images is slower, since it reads their pixels."""
_SAMPLE_ITEMS, _SAMPLE_SHAPES = 24, 500
_MANY_ITEMS, _MANY_SHAPES = 200, 2000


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
            for annotation in (*project.annotations, *project.predictions):
                for shape in annotation.shapes:
                    if (flawed := verdict(annotation.item, shape)) is not None:
                        place, label = items[annotation.item], labels.get(shape.label)
                        found.append(Suspect(flawed, shape, next(positions), annotation, *place, label))
        return found

    @property
    def flawed(self) -> int:
        return sum(suspect.flawed for suspect in self.suspects)

    @property
    def sound(self) -> int:
        return len(self.suspects) - self.flawed

    @property
    def is_mixed(self) -> bool:
        return bool(self.flawed and self.sound)

    @cached_property
    def size(self) -> int:
        return sum(map(len, self.source.gold.shapes.values()))

    @property
    def is_large(self) -> bool:
        """Whether grading it is so slow that a proof leaves all but its main trials to a sample."""
        return len(self.source.gold.items) > _MANY_ITEMS or self.size > _MANY_SHAPES

    def has_every_trial_of(self, whole: Variant) -> bool:
        """Near misses need each check, the ladder needs flaws, and tells need flawed and sound shapes."""
        checks = {check.name for check in self.exercise.rubric.checks}
        return (
            checks >= {check.name for check in whole.exercise.rubric.checks}
            and bool(self.exercise.flaws or not whole.exercise.flaws)
            and (self.is_mixed or not whole.is_mixed)
        )


class Plantings:
    """The task on other long seeds, each planted when it is first asked for, and then kept.

    A generated source is renewed. A curator's is what it is, but of a large one only a sample is used.
    """

    def __init__(self, task: Task, actual: Variant, progress: Progress = silent) -> None:
        self.task, self.actual, self.progress = task, actual, progress
        self.generated = actual.context.built_in
        self._made: list[Variant] = []
        self._to_come, self._pooling = self._plant(), progress

    @cached_property
    def first(self) -> Variant:
        """The exercise itself or, on a large data set, the same recipe on some of its images."""
        return next(self.samples(), self.actual)

    def samples(self) -> Iterator[Variant]:
        """Ever larger ones, each of which calls for all the trials that the exercise does."""
        if self.generated:
            return
        context, source = self.actual.context, self.actual.source
        total = len(source.gold.items)
        order = context.rng("sample").permutation(total).tolist()
        wanted = min(_SAMPLE_ITEMS, max(1, _SAMPLE_SHAPES * total // max(1, self.actual.size)))
        while 2 * wanted <= total:
            sample = self._composed(_some_items(source, sorted(order[:wanted])), context)
            if sample and sample.has_every_trial_of(self.actual):
                yield sample
            wanted *= 2

    def __iter__(self) -> Iterator[Variant]:
        """The first, and then others until the budget is spent."""
        yield self.first
        for index in count():
            if index == len(self._made):
                if (variant := next(self._to_come, None)) is None:
                    return
                self._made.append(variant)
            yield self._made[index]

    def pool(self) -> list[Variant]:
        """Enough variants to judge by, or none if the task has no flawed shapes among sound ones."""
        taken: list[Variant] = []
        flawed = sound = 0
        progress, self._pooling = self._pooling, silent  # a second pool takes no time
        for variant in self if self.first.is_mixed else ():
            taken.append(variant)
            flawed, sound = flawed + variant.flawed, sound + variant.sound
            progress(f"Planting {self.task.id} on other seeds", min(flawed, sound, ENOUGH), ENOUGH)
            if min(flawed, sound) >= ENOUGH:
                break
        return taken

    def with_long_seed(self) -> Variant | None:
        """The recipe on the same source, which is cheaper than a new one. None if it refuses every seed."""
        contexts = islice(self._contexts(), _MOST_LONG_SEEDS)
        return next(filter(None, (self._composed(self.first.source, context) for context in contexts)), None)

    def _contexts(self) -> Iterator[Context]:
        context = self.actual.context
        for seed in context.rng("audit").integers(1 << 61, 1 << 62, _MOST_PLANTINGS).tolist():
            yield replace(context, seed=seed)

    def _plant(self) -> Iterator[Variant]:
        budget = _MOST_GENERATED_SHAPES if self.generated else _MOST_OWN_SHAPES
        source, flawed_in_source, spent = self.first.source, 0, self.first.size
        for context in self._contexts():
            if spent >= budget and not (self.generated and len(self._made) < NEW_SOURCES):
                return
            spent += self.first.size
            if self.generated and (len(self._made) < NEW_SOURCES or flawed_in_source >= _FOR_EACH_SOURCE):
                with collect_warnings(), suppress(InputError):
                    source, flawed_in_source = self.task.source(context), 0
            if variant := self._composed(source, context):
                flawed_in_source += variant.flawed
                yield variant

    def _composed(self, source: Source, context: Context) -> Variant | None:
        try:
            with collect_warnings():  # they were given for the exercise itself
                self.task.require_needs(source.gold)
                return Variant(context, source, self.task.recipe(source, context))
        except InputError:
            return None  # gold that has barely room for its flaws is refused on some seeds


def _some_items(source: Source, indices: list[int]) -> Source:
    items = tuple(source.gold.items[index] for index in indices)
    shapes = {item.name: source.gold.shapes.get(item.name, NO_SHAPES) for item in items}
    return replace(source, gold=source.gold.but(items=items, shapes=shapes))
