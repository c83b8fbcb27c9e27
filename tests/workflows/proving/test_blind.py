"""Each blind solver finds a fault that it was not told of, and none fails a fair task."""

import numpy as np
import pytest

from goldseed.fixtures.flaws.jitter import heading
from goldseed.gold import Shape
from goldseed.gold.masks import rasterise
from goldseed.gold.source import Pixels, silent
from goldseed.workflows.proving import figures
from goldseed.workflows.proving.blind import blind_trials
from goldseed.workflows.proving.colour import colour_trials
from tests.workflows.proving.faulty import (
    ITEM,
    Typed,
    counted,
    exercise_of,
    failed,
    flaw,
    places,
    run_of,
    square,
    star,
)  # fmt: skip

LEARNT = "blind: learnt from other seeds"


def trials_of(recipe, **more):
    return {trial.name: trial for trial in blind_trials(*run_of(recipe, **more), silent)}


def candidates(false_like=lambda shape, centre: shape, count=24):
    def recipe(rng):
        centres = places(rng, count)
        shapes = [square(centre, rng.uniform(20, 35)) for centre in centres]
        true, false = shapes[: count // 2], list(map(false_like, shapes[count // 2 :], centres[count // 2 :]))
        return exercise_of(true, true + false, [flaw("spurious", wrong=[shape]) for shape in false])

    return recipe


@pytest.mark.parametrize(
    ("false_like", "clue"),
    [
        (lambda shape, centre: square(centre, 12), "size"),
        (lambda shape, centre: shape.but(score=0.4), "score"),
        (lambda shape, centre: shape.but(name="maybe"), "name being"),
    ],
)
def test_it_learns_what_gives_false_candidates_away(false_like, clue):
    trial = trials_of(candidates(false_like))[LEARNT]
    assert not trial.ok and trial.score > 0.9 and clue in trial.reasons[0]


@pytest.mark.parametrize(("count", "built_in"), [(24, True), (4, False)])
def test_luck_does_not_fail_a_fair_task(count, built_in):
    gold = [square(centre, 25) for centre in places(np.random.default_rng(0), 3)]
    assert trials_of(candidates(count=count), built_in=built_in, gold=gold)[LEARNT].ok


def test_a_proof_is_repeatable():
    assert trials_of(candidates(count=8)) == trials_of(candidates(count=8))


def spoilt(spoil):
    def recipe(rng):
        pairs = [(square(centre, 25), spoil(centre, rng)) for centre in places(rng, 20)]
        flaws = [flaw("misplaced", [right], [wrong]) for right, wrong in pairs]
        return exercise_of([right for right, _ in pairs], [wrong for _, wrong in pairs], flaws)

    return recipe


@pytest.mark.parametrize(
    ("spoil", "expected"),
    [
        (lambda centre, rng: square(centre, 36), {LEARNT, "blind: everything scaled"}),
        (lambda centre, rng: square(centre + 12, 25), {LEARNT, "blind: everything shifted"}),
        (lambda centre, rng: square(centre + 16 * heading(rng), 25), set()),
    ],
)
def test_one_move_must_not_mend_every_flaw(spoil, expected):
    assert failed(trials_of(spoilt(spoil)).values()) == expected


def test_it_learns_to_choose_among_versions():
    def recipe(rng):
        right, given, flaws = [], [], []
        for centre in places(rng, 20):
            radius = rng.uniform(15, 30)
            versions = [square(centre, radius), square(centre, 1.5 * radius)]
            right.append(square(centre + 0.1, radius))
            given += versions
            flaws.append(flaw("loose", right[-1:], versions[1:]))
        return exercise_of(right, given, flaws)

    assert trials_of(recipe)[LEARNT].score > 0.9


def test_a_curators_gold_is_not_learnt_by_heart():
    """The true shapes are the same on every planting."""
    centres = places(np.random.default_rng(1), 64)
    true = [square(centre, 25) for centre in centres[:12]]

    def recipe(rng):
        false = [square(centre, 25) for centre in rng.permutation(centres[12:])[:12]]
        return exercise_of(true, true + false, [flaw("spurious", wrong=[shape]) for shape in false])

    assert trials_of(recipe, built_in=False, gold=true)[LEARNT].ok
    assert not failed(trials_of(recipe, built_in=False, gold=true[:1]).values())


@pytest.mark.parametrize("built_in", [True, False])
def test_that_a_class_is_small_refuses_only_generated_gold(built_in):
    def recipe(rng):
        sizes = [(30, "cell"), (12, "debris")] * 15
        right = [square(centre, *size) for centre, size in zip(places(rng, 30), sizes, strict=True)]
        return exercise_of(right, [shape.but(label="cell") for shape in right])

    gold = recipe(np.random.default_rng(0)).rubric.checks[0].gold
    (trial,) = trials_of(recipe, built_in=built_in, gold=gold).values()
    assert trial.score > 0.9 and trial.ok != built_in


def test_another_seeds_answer_must_not_fit():
    fixed = [star(centre) for centre in places(np.random.default_rng(0), 4)]
    assert failed(trials_of(lambda rng: exercise_of(fixed)).values()) == {"blind: another seed's answer"}
    assert not failed(trials_of(lambda rng: exercise_of(list(map(star, places(rng, 4))))).values())


@pytest.mark.parametrize("within", ["", "shapes"])
def test_a_figure_earns_nothing_without_its_drawing(within):
    def recipe(rng):
        typed = Typed(name="count", weight=1, value=5, within=within)
        return exercise_of(
            [Shape.point(*at, "cell") for at in places(rng, 5)], checks=[typed], answers=counted
        )

    names = {"another seed's answer", "the commonest figures", "a lucky guess, drawn anywhere"}
    assert failed(trials_of(recipe).values()) == (set() if within else {f"blind: {name}" for name in names})


def test_the_commonest_figures_are_taken_number_by_number():
    texts = [b'{"mm": 0.4, "grade": "Bd3"}', b'{"mm": 2.5, "grade": "Bd1"}', b'{"mm": 1.25, "grade": "Bd3"}']
    assert figures.commonest([{"a": text} for text in texts]) == {"a": b'{"mm": 1.25, "grade": "Bd3"}'}


class Painted(Pixels):
    width, height = ITEM.width, ITEM.height

    def __init__(self, dark):
        self.dark = dark

    def region(self, left, top, width, height, downsample=1.0):
        window = np.full((height, width, 3), 220, dtype=np.uint8)
        for shape in self.dark:
            window[rasterise(shape.geometry, left, top, width, height, downsample)] = 90
        return window

    def save(self, path, progress=silent):
        raise NotImplementedError


@pytest.mark.parametrize("mimics_are_dark", [False, True])
@pytest.mark.parametrize("given", [False, True])
def test_one_colour_threshold_must_not_pass(given, mimics_are_dark):
    shapes = [star(centre) for centre in places(np.random.default_rng(0), 12)]
    exercise = exercise_of(shapes[:6], shapes if given else ())
    run, _ = run_of(
        lambda rng: exercise, media={ITEM.name: Painted(shapes if mimics_are_dark else shapes[:6])}
    )
    (trial,) = colour_trials(run)
    assert trial.ok == mimics_are_dark
