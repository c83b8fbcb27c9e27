"""Traits that pick out the flawed shapes, and the statistics that judge them."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
from sklearn.metrics import roc_auc_score

from goldseed import workflows
from goldseed.gold import Shape, Shapes
from goldseed.gold.shapes import stable_id
from goldseed.workflows.audit import Variant
from goldseed.workflows.audit.tells import TRAITS, Trait, measure, tells
from tests.material import write_material
from tests.workflows.audit.leaky import in_project, task_with, unchanged, variant_of


def flawed_last(exercise, context):
    wrong, given = exercise.verdicts(), exercise.start.project().annotations
    ordered = (
        one.but(shapes=one.shapes.take(np.argsort([wrong(one.item, s) for s in one.shapes]))) for one in given
    )
    return in_project(exercise, annotations=tuple(ordered))


def marking(change):
    """A leak that passes each shape, and whether it is flawed, through `change`."""

    def leak(exercise, context):
        wrong, given, flawed = exercise.verdicts(), [], set()
        for one in exercise.start.project().annotations:
            shapes = Shapes(change(shape, wrong(one.item, shape)) for shape in one.shapes)
            flawed |= {new.id for old, new in zip(one.shapes, shapes, strict=True) if wrong(one.item, old)}
            given.append(one.but(shapes=shapes))
        marked = in_project(exercise, annotations=tuple(given))
        return replace(marked, suspects=lambda item, shape: shape.id in flawed)

    return leak


def whole(shape):
    return shape.but(geometry=Shape.box(np.round(shape.bounds)).geometry)


def outlined(shape, step):
    return Shape.polygon(shapely.segmentize(shape.geometry, step), shape.label, id=shape.id)


def scored(lead):
    """Scores whose AUC is 1 - (1 - lead)² / 2."""
    return marking(lambda shape, flawed: shape.but(score=int(shape.id[:4], 16) / 65536 + lead * (not flawed)))


def test_flawed_boxes_last_fail_the_proof(proof):
    result = proof(flawed_last)
    assert not result.ok
    assert [(one.name, one.outcome, one.score) for one in result.trials if not one.ok] == [
        ("tell: order", "fail", 1)
    ]


@pytest.mark.parametrize(
    ("family", "change"),
    [
        ("id", lambda shape, flawed: shape.but(id=stable_id(shape.id)) if flawed else shape),
        ("id", lambda shape, flawed: shape.but(id=f"{int(shape.id[:6], 16) + flawed * 10**7}")),
        ("name", lambda shape, flawed: shape.but(name="box " if flawed else "box")),
        ("precision", lambda shape, flawed: whole(shape) if flawed else shape),
        ("vertex count", lambda shape, flawed: outlined(shape, 8 if flawed else 11)),
        ("metadata", lambda shape, flawed: shape.but(locked=not flawed)),
        ("metadata", lambda shape, flawed: shape if flawed else shape.but(score=1.0)),
    ],
)
def test_a_habit_of_the_flawed_shapes_fails_its_own_trial(failures, family, change):
    assert list(failures(marking(change))) == [f"tell: {family}"]


def test_scores_may_be_a_poor_guide_but_not_a_good_one(failures):
    assert (list(failures(scored(0.2))), list(failures(scored(0.5)))) == ([], ["tell: score"])


def test_flaws_in_the_last_images_show_once_the_images_are_renewed(folders):
    first = variant_of(task_with(unchanged))
    late = replace(first.exercise, suspects=lambda item, shape: item >= "14.jpg")

    def giveaways(sources):
        found = tells([Variant(first.context, source, late) for source in sources])
        return [tell.family for tell in found if tell.giveaways]

    # Twenty images in the one order that their curator gave them could lie that way by chance.
    assert giveaways([first.source] * 4) == []
    assert giveaways([replace(first.source) for _ in range(4)]) == ["order", "name"]


def test_the_auc_is_scikit_learns():
    variant = variant_of(task_with(unchanged))
    trait = Trait("size", "their widths", lambda one: round(one.shape.bounds[2] - one.shape.bounds[0], -1))
    flags, values = zip(*((one.flawed, trait.value(one)) for one in variant.suspects), strict=True)
    assert measure(trait, [variant]).auc == pytest.approx(roc_auc_score(flags, values))


def test_the_standard_error_is_the_spread_that_chance_gives():
    variant, rng = variant_of(task_with(unchanged)), np.random.default_rng(0)
    order = next(trait for trait in TRAITS if trait.family == "order")
    found = [measure(replace(order, value=lambda one: rng.random()), [variant]) for _ in range(200)]
    assert np.std([one.auc for one in found]) == pytest.approx(found[0].error, rel=0.15)


@pytest.mark.parametrize(
    ("kind", "type", "platform"),
    [("fix", "polygon", "qupath"), ("triage", "box", "cvat"), ("adjudicate", "point", "label-studio")],
)
def test_a_curators_task_passes_on_a_full_pool(kind, type, platform, folders, tmp_path):
    images, gold = write_material(tmp_path, type, attributes=True)
    workflows.new_task("mine", [images], gold, folders, kind=kind, platform=platform)
    trials = workflows.prove("mine", folders).trials
    assert [trial for trial in trials if not trial.ok] == []
    pooled = {int(trial.expected.split()[-2]) for trial in trials if trial.name.startswith("tell: ")}
    assert min(pooled) >= 200
