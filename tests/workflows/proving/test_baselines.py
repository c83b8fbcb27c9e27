"""Baselines, and the bounds on a proof's work."""

import numpy as np
import pytest

from goldseed import workflows
from goldseed.fixtures import baselines, lock
from goldseed.fixtures.contexts import context_for
from goldseed.fixtures.kinds import Settings, recipe_of
from goldseed.fixtures.task import Task
from goldseed.gold import Gold, Item
from goldseed.gold.source import Source
from goldseed.workflows import describing, proving
from goldseed.workflows.audit import Plantings, Variant
from tests.material import SIZE, shapes_of


def own_task(kind, images, **settings):
    rng = np.random.default_rng(0)
    source = Source(Gold.of((Item(f"{n:03}.jpg", *SIZE), shapes_of("box", rng, 6)) for n in range(images)))
    recipe = recipe_of(kind, Settings(**settings))
    return Task("own", "Own", ("files",), lambda context: source, recipe, built_in=False)


@pytest.fixture
def folders(tmp_path):
    return workflows.Folders(tmp_path / "tasks", tmp_path / "out")


def test_the_shipped_baselines_are_those_of_the_locked_revisions():
    measured = {task: entry.of for task, entry in baselines.shipped().items()}
    locked = {task: str(entry.revision) for task, entry in lock.read(lock.SHIPPED).items()}
    assert measured == locked, "Run benchmarks/baselines.py."


def test_show_gives_what_a_proof_measures(folders):
    assert workflows.describe("qa-T04", folders).baselines == workflows.prove("qa-T04", folders).baselines


def test_a_curators_baselines_are_measured_once(folders, monkeypatch):
    task = own_task("draw", 3)
    monkeypatch.setattr(describing, "find_task", lambda *names: task)
    first = workflows.describe("own", folders).baselines
    assert first.idle == 0 and max(first.blind, first.rough) < first.careful
    monkeypatch.delattr(proving, "measure_baselines")
    assert workflows.describe("own", folders).baselines == first


@pytest.mark.parametrize(("flaws", "images"), [(10, 24), (200, 48)])
def test_a_large_data_set_is_replanted_on_a_sample_with_room_for_its_flaws(flaws, images):
    task = own_task("fix", 100, flaws={"missed": flaws})
    context = context_for(task)
    assert len(Plantings(task, Variant(context, *task.compose(context))).first.source.gold.items) == images
