import tracemalloc
from itertools import permutations

import numpy as np
import pytest
import shapely

from goldseed.gold import Shape, Shapes, ShapeType
from goldseed.grading import matching
from goldseed.grading.matching import Criterion, match
from goldseed.grading.metrics import dice, tally


def crowd(rng, count):
    def one():
        x, y = rng.uniform(0, 8, 2)
        bounds = (x, y, x + rng.uniform(6, 10), y + rng.uniform(6, 10))
        return Shape.box(bounds) if rng.random() < 0.5 else Shape.ellipse(bounds, angle=rng.uniform(0, 90))

    return Shapes(one() for _ in range(count))


@pytest.mark.parametrize("seed", range(25))
def test_matching_is_as_good_as_trying_every_order(seed):
    rng = np.random.default_rng(seed)
    found, gold = crowd(rng, 5), crowd(rng, 5)
    ious = np.array(
        [[a.intersection(b).area / a.union(b).area for b in gold.geometry] for a in found.geometry]
    )
    orders = (ious[range(5), order] for order in permutations(range(5)))
    count, quality = max(((row >= 0.35).sum(), row[row >= 0.35].sum()) for row in orders)
    pairs = match(found, gold, Criterion(iou=0.35)).pairs
    assert (len(pairs.gold), pairs.quality.sum()) == (count, pytest.approx(quality))


def test_point_f1_counts_each_point_of_a_set_once():
    gold = {"a": Shapes(Shape.point(x, 0) for x in (0, 10, 20, 30))}
    found = {
        "a": Shapes(
            [Shape(ShapeType.POINT, shapely.MultiPoint([(0, 4), (1, 0), (10, 4.01)])), Shape.point(20, 4)]
        )
    }
    result = tally(found, gold, Criterion(radius=4))
    assert (result.hits, result.extra, result.missed, result.f1) == (2, 2, 2, 0.5)


def test_labels_and_attributes_must_agree_where_asked():
    car = Shape.box((0, 0, 9, 9), "car", attributes={"wet": True})
    bus, dry = car.but(label="bus"), car.but(attributes={"wet": False})
    for found, criterion, hits in [
        (bus, Criterion(), 0),
        (bus, Criterion(labels=False), 1),
        (dry, Criterion(), 1),
        (dry, Criterion(attributes=("wet",)), 0),
    ]:
        assert len(match(Shapes([found]), Shapes([car]), criterion).pairs.gold) == hits


def test_spans_match_by_their_lengths():
    found, gold = (Shapes([Shape.span(ShapeType.AUDIO_SPAN, start, 4)]) for start in (1, 0))
    assert match(found, gold, Criterion()).pairs.quality.tolist() == [0.75]


def test_shapes_in_a_region_to_ignore_are_not_extra():
    found = {"a": Shapes([Shape.box((0, 0, 10, 10)), Shape.box((18, 0, 28, 10))])}
    assert tally(found, {}, Criterion(), {"a": Shapes([Shape.box((0, 0, 20, 20))])}).extra == 1


def test_dice_counts_overlapping_shapes_once():
    square = Shape.box((0, 0, 10, 10))
    assert dice(Shapes([square, square]), Shapes([square.shifted(5, 0)])) == 0.5
    assert dice(Shapes(), Shapes([square])) == 0


def test_a_heap_of_huge_shapes_is_never_paired_with_all_the_gold_at_once(monkeypatch):
    monkeypatch.setattr(matching, "_PAIRS_AT_ONCE", 10_000)
    gold = Shapes(Shape.box((x, 0, x + 1, 1)) for x in range(0, 2000, 2))
    found = Shapes([Shape.box((0, 0, 2000, 9))] * 1000) + gold
    tracemalloc.start()
    pairs = match(found, gold, Criterion()).pairs
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (pairs.found - pairs.gold).tolist() == [1000] * 1000
    assert peak < 8 * 1000**2
