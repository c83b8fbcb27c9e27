import motmetrics
import numpy as np
import pytest

from goldseed.gold.shapes import Shape, Shapes
from goldseed.grading.matching import iou
from goldseed.grading.tracking import track_scores

FRAMES = 40


def box(x, y, frame, track):
    return Shape.box((x, y, x + 20, y + 40), frame=frame, track=None if track is None else str(track))


def crowd(rng):
    """Five people who keep crossing, and a tracker that slips, loses them, swaps them and starts afresh."""
    starts, speeds = rng.uniform(0, [60, 10], (5, 2)), rng.uniform(-1.5, 1.5, 5)
    gold, found, tracks = [], [], list(range(5))
    for frame in range(FRAMES):
        if rng.random() < 0.1:
            rng.shuffle(tracks)
        if rng.random() < 0.1:
            tracks[rng.integers(5)] = 100 + frame
        for person, ((x, y), speed) in enumerate(zip(starts, speeds, strict=True)):
            if rng.random() < 0.93:
                gold.append(box(x + speed * frame, y, frame, person))
            if rng.random() < 0.9:
                found.append(box(x + speed * frame + rng.normal(0, 3), y, frame, tracks[person]))
    return Shapes(found), Shapes(gold)


def motmetrics_scores(found, gold):
    accumulator = motmetrics.MOTAccumulator()
    for frame in range(FRAMES):
        ours, theirs = (Shapes(one for one in side if one.frame == frame) for side in (found, gold))
        overlaps = iou(theirs.geometry[:, None], ours.geometry)
        ids = ([int(one.track) for one in side] for side in (theirs, ours))
        accumulator.update(*ids, np.where(overlaps >= 0.5, 1 - overlaps, np.nan), frame)
    return motmetrics.metrics.create().compute(accumulator, metrics=["idf1", "num_switches"]).iloc[0]


@pytest.mark.parametrize("seed", range(20))
def test_idf1_and_switches_agree_with_motmetrics(seed):
    found, gold = crowd(np.random.default_rng(seed))
    ours, theirs = track_scores(found, gold), motmetrics_scores(found, gold)
    assert ours.idf1 == pytest.approx(theirs.idf1, abs=1e-12)
    assert len(ours.switches) == theirs.num_switches > 0


PAIR = Shapes(box(100 * person, 0, frame, person) for person in (0, 1) for frame in range(10))


def test_one_swap_is_two_switches_and_leaves_the_boxes_right():
    swapped = Shapes(one.but(track=str(1 - int(one.track))) if one.frame >= 7 else one for one in PAIR)
    assert track_scores(swapped, PAIR) == (0.7, ((7, "0", "0", "1"), (7, "1", "1", "0")), 1)


def test_boxes_on_no_track_have_no_identity():
    scores = track_scores(PAIR.but(track=None), PAIR)
    assert (scores.idf1, len(scores.switches), scores.mean_iou) == (0.1, 18, 1)


def test_missing_and_extra_boxes_count_as_nothing():
    assert track_scores(Shapes(), PAIR) == (0, (), 0)
    assert track_scores(PAIR.where(lambda one: one.track == "0"), PAIR).mean_iou == 0.5
    assert track_scores(PAIR + PAIR.but(track=None), PAIR).mean_iou == 0.5
    assert track_scores(PAIR + Shapes([Shape.tag("night", frame=3)]), PAIR).mean_iou == pytest.approx(29 / 30)
