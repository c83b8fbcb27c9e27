import numpy as np
import pytest
from pycocotools.cocoeval import COCOeval

from goldseed.gold.errors import InputError
from goldseed.gold.shapes import Keypoint, Shape, Shapes
from goldseed.grading.keypoints import SIGMAS, oks
from goldseed.grading.matching import match_poses


def pose(xy, visibility=(2,) * 17):
    return Shape.skeleton(
        [Keypoint(name, *at, int(v)) for name, at, v in zip(SIGMAS, xy, visibility, strict=True)]
    )


def cocos_oks(found, gold, area):
    def annotation(shape):
        numbers = [n for joint in shape.keypoints for n in (joint.x, joint.y, joint.visibility)]
        return {"keypoints": numbers, "bbox": [0, 0, 1, 1], "area": area, "score": 1}

    evaluation = COCOeval(iouType="keypoints")
    evaluation._gts, evaluation._dts = {(1, 1): [annotation(gold)]}, {(1, 1): [annotation(found)]}
    return evaluation.computeOks(1, 1)[0, 0]


@pytest.mark.parametrize("seed", range(25))
def test_oks_agrees_with_pycocotools(seed):
    rng = np.random.default_rng(seed)
    xy = rng.uniform(100, 400, (17, 2))
    gold, found = pose(xy, rng.choice(3, 17)), pose(xy + rng.normal(0, rng.uniform(1, 30), (17, 2)))
    area = rng.uniform(5e3, 6e4)
    assert oks(found, gold, area) == pytest.approx(cocos_oks(found, gold, area), abs=1e-12)
    estimate = 0.53 * gold.geometry.envelope.area
    assert oks(found, gold) == pytest.approx(cocos_oks(found, gold, estimate), abs=1e-12)


XY = np.random.default_rng(0).uniform(0, 200, (17, 2))


def test_keypoints_pair_by_name_and_an_unplaced_one_counts_as_nothing():
    gold = pose(XY)
    assert oks(Shape.skeleton(gold.keypoints[::-1]), gold) == 1
    assert oks(pose(XY, (0,) + (1,) * 16), gold) == pytest.approx(16 / 17)
    assert oks(gold, pose(XY, (0,) * 17)) == 0


def test_keypoints_that_coco_lacks_are_refused():
    tail = Shape.skeleton([Keypoint("tail", 1, 1)])
    with pytest.raises(InputError, match="not defined for the keypoints tail"):
        oks(tail, tail)


def test_poses_pair_one_to_one():
    gold = Shapes([pose(XY), pose(XY + 500)])
    pairs = match_poses(Shapes([pose(XY + 501), pose(XY + 505), pose(XY)]), gold, 0.75)
    assert dict(zip(pairs.gold.tolist(), pairs.found.tolist(), strict=True)) == {0: 2, 1: 0}
    assert not len(match_poses(Shapes(), gold).gold)
