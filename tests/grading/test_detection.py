import contextlib
import io

import numpy as np
import pytest
import shapely
from pycocotools import mask as rle
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from goldseed.gold import Shape, Shapes, ShapeType
from goldseed.gold import geometry as geo
from goldseed.gold.masks import trace
from goldseed.grading.detection import _distances, angle_error, average_precision, contour_distance, hausdorff

SIDE = 48
ROWS, COLUMNS = np.mgrid[:SIDE, :SIDE]


def disc(x, y, radius):
    return np.hypot(COLUMNS - x, ROWS - y) < radius


def coco_of(records):
    coco = COCO()
    images = [{"id": id, "width": SIDE, "height": SIDE} for id in range(3)]
    annotations = [
        {"id": id, "image_id": image, "category_id": 1, "iscrowd": 0, "area": mask.sum(), "score": score}
        | {"segmentation": rle.encode(np.asfortranarray(mask.astype(np.uint8)))}
        for id, (image, mask, score) in enumerate(records, 1)
    ]
    coco.dataset = {"images": images, "categories": [{"id": 1}], "annotations": annotations}
    coco.createIndex()
    return coco


def sheets_of(records):
    return {
        str(id): Shapes(
            Shape(ShapeType.MASK, trace(mask), score=score) for image, mask, score in records if image == id
        )
        for id in range(3)
    }


@pytest.mark.parametrize("seed", range(12))
def test_mask_ap_equals_pycocotools(seed):
    rng = np.random.default_rng(seed)
    objects = [(int(rng.integers(3)), rng.uniform([10, 10, 5], [38, 38, 10])) for _ in range(14)]
    gold = [(image, disc(*where), None) for image, where in objects]
    guesses = (objects[index] for index in rng.integers(len(objects), size=22))
    found = [(image, disc(*where + rng.normal(0, [2, 2, 0.7])), rng.random()) for image, where in guesses]
    with contextlib.redirect_stdout(io.StringIO()):
        judge = COCOeval(coco_of(gold), coco_of(found), "segm")
        judge.evaluate()
        judge.accumulate()
    for index, iou in ((0, 0.5), (5, 0.75)):
        theirs = judge.eval["precision"][index, :, 0, 0, -1].mean()
        assert average_precision(sheets_of(found), sheets_of(gold), iou) == pytest.approx(theirs, abs=1e-6)


def test_unscored_shapes_have_one_ap_in_any_order():
    gold = Shapes(Shape.box((x, 0, x + 9, 9)) for x in (0, 20))
    found = gold + Shapes([Shape.box((50, 0, 59, 9))])
    for order in ([0, 1, 2], [2, 0, 1]):
        assert average_precision({"a": found.take(order)}, {"a": gold}) == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("bounds", "angle", "error"), [((0, 0, 40, 8), 350, 15), ((0, 0, 8, 40), 97, 2), ((0, 0, 40, 8), 185, 0)]
)
def test_angles_go_by_the_long_axis(bounds, angle, error):
    assert angle_error(geo.box(bounds, angle), geo.box((0, 0, 40, 8), 5)) == pytest.approx(error, abs=1e-6)


def test_distances_between_outlines():
    inner, outer = shapely.Point(0, 0).buffer(50, 64), shapely.Point(0, 0).buffer(54, 64)
    assert (contour_distance(inner, outer), hausdorff(inner, outer)) == pytest.approx((4, 4), abs=0.02)
    spiked = inner.union(shapely.box(0, -0.5, 70, 0.5))
    assert hausdorff(inner, spiked) == pytest.approx(20, abs=0.02)
    assert contour_distance(inner, spiked) < 1


@pytest.mark.parametrize("seed", range(5))
def test_the_hausdorff_distance_is_that_of_comparing_every_point(seed):
    rng = np.random.default_rng(seed)
    first, second = (shapely.MultiPoint(rng.uniform(0, 200, (6, 2))).buffer(30) for _ in range(2))
    every = max(_distances(first, second).max(), _distances(second, first).max())
    assert hausdorff(first, second) == every
