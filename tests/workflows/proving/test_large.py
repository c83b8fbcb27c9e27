"""Proofs of large data sets: a sample drops no trial, and neither cores nor batches change a result."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import shapely

from goldseed import workflows
from goldseed.fixtures.build import key_of
from goldseed.fixtures.contexts import context_for
from goldseed.fixtures.flaws import planting
from goldseed.fixtures.kinds import Settings, recipe_of
from goldseed.fixtures.task import Task
from goldseed.gold import Gold, Item, store
from goldseed.gold.errors import InputError, collect_warnings
from goldseed.gold.source import Source, silent
from goldseed.grading import matching, threads
from goldseed.grading.rubric import Rubric
from goldseed.workflows import batch, proving
from goldseed.workflows.audit import Plantings, Variant, audit_leaks, variants
from goldseed.workflows.proving import ladder
from tests.material import SIZE, shapes_of

IMAGES = 4


def task_of(shape="box", change=lambda exercise, source, context: exercise):
    rng = np.random.default_rng(0)
    source = Source(Gold.of((Item(f"{n}.jpg", *SIZE), shapes_of(shape, rng, 6)) for n in range(IMAGES)))
    fix = recipe_of("fix", Settings())

    def recipe(source, context):
        return change(fix(source, context), source, context)

    return Task("own", "Own", ("files",), lambda context: source, recipe, built_in=False)


def plantings_of(task):
    context = context_for(task, None, 0)
    return Plantings(task, Variant(context, *task.compose(context)))


def spoilt_up_to(images, spoil):
    """A task whose exercise is spoilt on samples of so many images or fewer."""
    return task_of(
        change=lambda exercise, source, _: spoil(exercise) if len(source.gold.items) <= images else exercise
    )


def unsolved(exercise):
    return replace(exercise, solved=exercise.start)


@pytest.fixture(autouse=True)
def samples_of_one_image_and_two(monkeypatch):
    monkeypatch.setattr(variants, "_MANY_ITEMS", IMAGES - 1)
    monkeypatch.setattr(variants, "_SAMPLE_ITEMS", 1)


@pytest.fixture
def folders(tmp_path):
    return workflows.Folders(tmp_path / "tasks", tmp_path / "out")


@pytest.fixture
def prove(folders, monkeypatch):
    def run(task, progress=silent):
        monkeypatch.setattr(proving, "find_task", lambda *names: task)
        return workflows.prove("own", folders, seed=0, audit=False, progress=progress)

    return run


@pytest.mark.parametrize("images", [1, 2])
def test_a_sample_whose_solution_fails_gives_way_to_more_images(prove, images):
    with collect_warnings() as warnings:
        proof = prove(spoilt_up_to(images, unsolved))
    assert proof.ok
    names = {trial.name for trial in proof.trials}
    assert {"near miss: flaws mended", "lazy: delete all", "partial: half done"} <= names
    assert any("fails on a sample" in warning for warning in warnings)


def test_flaws_that_are_too_many_to_leave_in_turn_earn_a_warning(prove, monkeypatch):
    monkeypatch.setattr(ladder, "_MANY_STEPS", 1)
    with collect_warnings() as warnings:
        assert not any(trial.name.startswith("flaw left") for trial in prove(task_of()).trials)
    assert any("no single flaw" in warning for warning in warnings)


def test_baselines_come_from_no_such_sample(folders, one_planting):
    task = spoilt_up_to(2, unsolved)
    assert proving.measure_baselines(task, context_for(task, None, 0), folders).careful >= 0.95


@pytest.mark.parametrize(
    "spoil",
    [
        lambda exercise: replace(exercise, rubric=Rubric(exercise.rubric.checks[0].but(weight=1))),
        lambda exercise: replace(exercise, flaws=(), suspects=exercise.verdicts()),
        lambda exercise: replace(exercise, suspects=lambda item, shape: False),
    ],
    ids=["a check", "flaws", "flawed shapes"],
)
def test_a_sample_must_not_lack(spoil):
    assert len(plantings_of(spoilt_up_to(1, spoil)).first.source.gold.items) == 2


@pytest.mark.parametrize(("refusals", "words"), [(2, "holds the seed"), (1000, "could not be searched for")])
def test_a_refused_long_seed_does_not_end_the_search_for_the_seed(folders, refusals, words):
    refused = []

    def leak(exercise, source, context):
        if context.seed and len(refused) < refusals:
            refused.append(context.seed)
            raise InputError("no room")
        return replace(exercise, instruction=f"Run {context.seed}.")

    results = {result.name: result for result in audit_leaks(plantings_of(task_of(change=leak)), folders)}
    assert words in results["leak: seed"].leaks[0]


def test_each_step_of_a_proof_is_counted_but_the_first(prove, monkeypatch):
    monkeypatch.setattr(planting, "_AT_ONCE", 5)
    totals = {}
    prove(task_of(), lambda step, done, total: totals.update({step: total}))
    assert {"Planting flaws", "Drawing the sound shapes", "Trying tricks on own"} < set(totals)
    assert [step for step, total in totals.items() if not total] == ["Composing own"]


def test_cores_and_batches_change_neither_the_key_nor_a_score(prove, monkeypatch):
    task, intersection, busy = task_of("polygon"), shapely.intersection, set()
    monkeypatch.setattr(
        shapely, "intersection", lambda *pair: busy.add(threading.get_ident()) or intersection(*pair)
    )

    def results(cores):
        with threads.limited_to(cores):
            key = key_of(task, plantings_of(task).actual.exercise)
            return store.encode((key.start, key.flaws, key.rubric.checks, prove(task)))

    whole = results(4)
    assert len(busy) == 1, "so small a task starts no thread"
    monkeypatch.setattr(matching, "_WORTH_THREADS", 2)
    monkeypatch.setattr(matching, "_INTERSECTIONS_AT_ONCE", 2)
    monkeypatch.setattr(planting, "_AT_ONCE", 5)
    assert results(1) == whole
    assert len(busy) == 1
    assert results(4) == whole
    assert len(busy) > 1


@pytest.mark.parametrize(("jobs", "each"), [(1, 4), (2, 2), (3, 1), (5, 1)])
def test_workers_share_the_cores(monkeypatch, jobs, each):
    monkeypatch.setattr(batch, "_pool", ThreadPoolExecutor)
    with threads.limited_to(4):
        given = batch.run_jobs([lambda progress: threads.cores()] * jobs, "Counting", None, None, silent)
        assert list(given) == [each] * jobs
