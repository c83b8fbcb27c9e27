"""A small task of boxes, into which a test plants a leak."""

import dataclasses
from functools import cache

import numpy as np

from goldseed.fixtures.contexts import context_for
from goldseed.fixtures.kinds import Settings, recipe_of
from goldseed.fixtures.task import Task
from goldseed.gold import Gold, Item
from goldseed.gold.source import Source
from goldseed.workflows.audit import Variant
from tests.material import SIZE, shapes_of

FLAWS = Settings(flaws={"shifted": 50, "wrong-class": 50})
"""So many that two plantings fill the pool."""
_RNG = np.random.default_rng(0)
SOURCE = Source(Gold.of((Item(f"{n:02}.jpg", *SIZE), shapes_of("box", _RNG, 10)) for n in range(20)))


@cache
def _composed(kind, context):
    return recipe_of(kind, FLAWS)(SOURCE, context)


def task_with(leak, kind="fix"):
    """`leak` is given the exercise and its context, and returns the exercise."""

    def recipe(source, context):
        return leak(_composed(kind, context), context)

    return Task("leaky", "Leaky", ("cvat",), lambda context: SOURCE, recipe, built_in=False)


def variant_of(task, seed=None):
    context = context_for(task, None, seed)
    return Variant(context, *task.compose(context))


def unchanged(exercise, context):
    return exercise


def in_project(exercise, **changes):
    return dataclasses.replace(exercise, start=exercise.start.changed(lambda one: one.but(**changes)))
