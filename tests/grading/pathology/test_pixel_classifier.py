import json
import re

import cv2
import numpy as np
import pytest

from goldseed.gold.errors import CannotGradeError, InputError
from goldseed.gold.source import Pixels
from goldseed.grading.pathology.features import FEATURES, GaussianScale
from goldseed.grading.pathology.models import predict
from goldseed.grading.pathology.pixel_classifier import PixelClassifier

with_models = pytest.mark.skipif(not hasattr(cv2, "ml"), reason="OpenCV 5 has no models to compare with")


def samples():
    rows = np.random.default_rng(0).normal(3, 2, (600, 4)).astype(np.float32)
    return rows, (rows[:, 0] > 3).astype(np.int32) + (rows[:, 1] > rows[:, 2])


def as_saved(model, tmp_path):
    model.save(str(tmp_path / "model.json"))
    # OpenCV leaves out the 0 after a decimal point, which JSON needs.
    return json.loads(re.sub(r"(\d\.)(?!\d)", r"\g<1>0", (tmp_path / "model.json").read_text()))


@with_models
def test_random_trees_vote_as_opencv_does(tmp_path):
    (rows, classes), model = samples(), cv2.ml.RTrees_create()
    model.train(rows[:300], cv2.ml.ROW_SAMPLE, 2 * classes[:300])
    assert (predict(as_saved(model, tmp_path), rows) == model.predict(rows)[1].ravel()).all()


@with_models
@pytest.mark.parametrize("layers", [(4, 3), (4, 6, 3)])
def test_a_network_decides_as_opencv_does(tmp_path, layers):
    (rows, classes), model = samples(), cv2.ml.ANN_MLP_create()
    model.setLayerSizes(np.array(layers))
    model.setActivationFunction(cv2.ml.ANN_MLP_SIGMOID_SYM, 1, 1)
    model.setTermCriteria((cv2.TERM_CRITERIA_COUNT, 15, 0))
    model.train(rows[:300], cv2.ml.ROW_SAMPLE, 2 * np.eye(3, dtype=np.float32)[classes[:300]] - 1)
    assert (predict(as_saved(model, tmp_path), rows) == model.predict(rows)[1].argmax(axis=1)).all()


Y, X = np.mgrid[-30:31, -30:31].astype(float)
RAMP, BOWL = 3 * X + 4 * Y + 50, X**2 + 3 * Y**2


@pytest.mark.parametrize(
    ("feature", "plane", "value"),
    [
        ("GAUSSIAN", RAMP, 50),
        ("GRADIENT_MAGNITUDE", RAMP, 5),
        ("WEIGHTED_STD_DEV", RAMP, 10),
        ("STRUCTURE_TENSOR_EIGENVALUE_MAX", RAMP, 40**2),
        ("STRUCTURE_TENSOR_EIGENVALUE_MIN", RAMP, 0),
        ("STRUCTURE_TENSOR_COHERENCE", RAMP, 1),
        ("STRUCTURE_TENSOR_COHERENCE", 0 * RAMP, 0),
        ("LAPLACIAN", BOWL, 8),
        ("HESSIAN_DETERMINANT", BOWL, 12),
        ("HESSIAN_EIGENVALUE_MIN", BOWL, 2),
        ("HESSIAN_EIGENVALUE_MAX", BOWL, 6),
    ],
)
def test_each_feature_has_the_value_that_calculus_gives(feature, plane, value):
    assert FEATURES[feature](GaussianScale(plane, 2, 2))[30, 30] == pytest.approx(value, rel=0.01, abs=1e-6)


class Halves(Pixels):
    """Red left of x = 100, and blue from there."""

    def region(self, left, top, width, height, downsample=1.0):
        is_red = np.broadcast_to(left + (np.arange(width) + 0.5) * downsample < 100, (height, width))
        return np.where(is_red[..., None], (200, 20, 20), (20, 20, 200)).astype(np.uint8)

    save = None


def saved(*, feature="GAUSSIAN", model="opencv_ml_rtrees", before=(), channel=None, threshold=0):
    stump = [{"splits": [{"var": 0, "le": threshold}]}, {"norm_class_idx": 0}, {"norm_class_idx": 1}]
    ops = [
        *before,
        {
            "type": "op.core.split-merge",
            "ops": [{"type": "op.filters.multiscale", "features": [feature], "sigmaX": 1, "sigmaY": 1}],
        },
        {
            "type": "op.ml.feature-preprocessor",
            "preprocessor": {"normalizer": {"offsets": [-110], "scales": [0.1]}},
        },
        {
            "type": "op.ml.opencv-statmodel",
            "model": {"statmodel": {model: {"class_labels": [0, 1], "trees": [{"nodes": stump}]}}},
        },
        {"type": "op.core.multiply", "values": [255]},
    ]
    source = {
        "colorTransforms": [channel or {"channelName": "Red"}],
        "op": {"type": "op.core.sequential", "ops": ops},
    }
    metadata = {
        "inputResolution": {"pixelWidth": {"value": 2, "unit": "µm"}},
        "classificationLabels": {"0": {"name": "Stroma"}, "1": {"name": "Tumor"}},
    }
    return json.dumps({"pixel_classifier_type": "OpenCVPixelClassifier", "metadata": metadata, "op": source})


def tumour(text):
    return PixelClassifier(text, "c").mask("Tumor", Halves(), (80, 0, 140, 8), mpp=0.5).tolist()


def test_a_classifier_is_applied_at_its_own_resolution_and_in_its_place():
    assert tumour(saved()) == [[True] * 5 + [False] * 10] * 2
    assert tumour(saved(channel={"channel": 2})) == [[False] * 5 + [True] * 10] * 2


def test_a_stain_can_be_a_channel():
    axes = {f"stain{n}": dict(zip("rgb", row, strict=True)) for n, row in enumerate(np.eye(3).tolist(), 1)}
    channel = {"stains": axes | {"maxRed": 255, "maxGreen": 255, "maxBlue": 255}, "stainNumber": 3}
    assert tumour(saved(channel=channel, threshold=(0.6 - 110) / 10)) == [[True] * 5 + [False] * 10] * 2


@pytest.mark.parametrize(
    ("how", "named"),
    [
        ({"model": "opencv_ml_knn"}, "opencv_ml_knn"),
        ({"feature": "HESSIAN_EIGENVALUE_MIDDLE"}, "HESSIAN_EIGENVALUE_MIDDLE"),
        ({"before": [{"type": "op.normalize.local"}]}, "op.normalize.local"),
        ({"channel": {"channelName": "DAPI"}}, "DAPI"),
    ],
)
def test_what_cannot_be_applied_is_named_and_is_not_the_solvers_fault(how, named):
    with pytest.raises(CannotGradeError, match=named):
        tumour(saved(**how))


@pytest.mark.parametrize(
    "text",
    ["", "[]", "{}", saved().replace('"var": 0', '"var": 7'), saved().replace('"value": 2', '"value": 0')],
)
def test_a_damaged_classifier_fails_with_a_reason(text):
    with pytest.raises(InputError, match="not a pixel classifier"):
        tumour(text)
