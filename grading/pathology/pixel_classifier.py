"""A pixel classifier that QuPath saved, applied to a slide with numpy.

The features follow QuPath's description of them, and have not been held against its output.
"""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from goldseed.gold.errors import InputError
from goldseed.gold.geometry import Bounds, Floats
from goldseed.gold.source import Pixels
from goldseed.grading.pathology.features import FEATURES, GaussianScale, reach
from goldseed.grading.pathology.models import ModelJson, predict, unsupported
from goldseed.grading.pathology.stains import optical_density

COLOURS = ("Red", "Green", "Blue")
_COMBINATIONS: dict[str, Callable[..., Floats]] = {"MEAN": np.mean, "MINIMUM": np.min, "MAXIMUM": np.max}
_MODEL = "op.ml.opencv-statmodel"
_MOST_PIXELS = 16_000_000
"""In one window, with its margin."""


class PixelClassifier:
    def __init__(self, text: str, name: str) -> None:
        self.name = name
        with self._reading():
            self._saved: ModelJson = json.loads(text)
            labels = self._saved["metadata"]["classificationLabels"]
            self.classes = {int(index): _class_name(label) for index, label in labels.items()}

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError) as error:
            problem = f"it is not a pixel classifier as QuPath saves them ({error!r})"
            raise InputError(problem, "Save it again.", path=self.name) from error

    def downsample(self, mpp: float) -> float:
        """How many of a slide's pixels one of its own spans."""
        with self._reading():
            size = self._saved["metadata"]["inputResolution"]["pixelWidth"]
            return float(size["value"]) / (mpp if size["unit"] == "µm" else 1.0)

    def planes(self, pixels: Pixels, window: Bounds, mpp: float) -> Floats:
        """What its operations make of a window, as rows, columns and channels, at its own resolution."""
        with self._reading():
            if (kind := self._saved["pixel_classifier_type"]) != "OpenCVPixelClassifier":
                raise unsupported(f"a classifier of the type {kind}")
            source, downsample = self._saved["op"], self.downsample(mpp)
            margin = _margin(source["op"])
            width, height = (
                math.ceil(side / downsample) for side in (window[2] - window[0], window[3] - window[1])
            )
            size = width + 2 * margin, height + 2 * margin
            if size[0] * size[1] > _MOST_PIXELS:
                raise unsupported(f"a classifier that reads {size[0]} by {size[1]} pixels at once")
            left, top = (round(edge - margin * downsample) for edge in window[:2])
            picture = pixels.saved_region(left, top, *size, downsample).astype(float)
            transforms = source.get("colorTransforms") or [{"channelName": name} for name in COLOURS]
            result = _applied(
                source["op"], np.dstack([_channel(transform, picture) for transform in transforms])
            )
            return result[margin : margin + height, margin : margin + width]

    def mask(self, label: str, pixels: Pixels, window: Bounds, mpp: float) -> NDArray[np.bool_]:
        """Where in a window it gives the class `label`, at its own resolution."""
        wanted = [index for index, name in self.classes.items() if name == label]
        return np.isin(self.planes(pixels, window, mpp)[..., 0], wanted)


def _class_name(saved: ModelJson | str) -> str:
    return saved if isinstance(saved, str) else saved.get("name") or ": ".join(saved["names"])


def _margin(op: ModelJson) -> int:
    if op["type"] == "op.filters.multiscale":
        return reach(max(op["sigmaX"], op["sigmaY"]))
    inner = [_margin(step) for step in op.get("ops", ())]
    return sum(inner) if op["type"] == "op.core.sequential" else max(inner, default=0)


def _channel(transform: ModelJson, picture: Floats) -> Floats:
    match transform:
        case {"channelName": name} if name in COLOURS:
            return picture[..., COLOURS.index(name)]
        case {"channel": index}:
            return np.asarray(picture[..., index])
        case {"combineType": how}:
            return np.asarray(_COMBINATIONS[how](picture, axis=2))
        case {"stains": stains, "stainNumber": number}:
            vectors = [[stains[f"stain{n}"][colour] for colour in "rgb"] for n in (1, 2, 3)]
            density = optical_density(picture, (stains["maxRed"], stains["maxGreen"], stains["maxBlue"]))
            return np.asarray(density @ np.linalg.inv(vectors)[:, number - 1])
    raise unsupported(f"the channel {json.dumps(transform)[:80]}")


def _applied(op: ModelJson, planes: Floats) -> Floats:
    match op["type"]:
        case "op.core.sequential":
            for step in op["ops"]:
                planes = _applied(step, planes)
                if step["type"] == _MODEL:
                    break  # what follows only scales its result for storage
            return planes
        case "op.core.split-merge":
            return np.dstack([_applied(branch, planes) for branch in op["ops"]])
        case "op.filters.multiscale":
            return _multiscale(op, planes)
        case "op.ml.feature-preprocessor":
            return _normalised(op["preprocessor"], planes)
        case kind if kind == _MODEL:
            classes = predict(op["model"]["statmodel"], planes.reshape(-1, planes.shape[2]))
            return classes.reshape(*planes.shape[:2], 1).astype(float)
        case "op.core.convert" if op["pixelType"] in ("FLOAT32", "FLOAT64"):
            return planes
    raise unsupported(f"the operation {op['type']}")


def _multiscale(op: ModelJson, planes: Floats) -> Floats:
    if unknown := [name for name in op["features"] if name not in FEATURES]:
        raise unsupported(f"the feature {unknown[0]}")
    scales = (GaussianScale(channel, op["sigmaX"], op["sigmaY"]) for channel in np.moveaxis(planes, 2, 0))
    return np.dstack([FEATURES[name](scale) for scale in scales for name in op["features"]])


def _normalised(preprocessor: ModelJson, planes: Floats) -> Floats:
    if preprocessor.get("pca"):
        raise unsupported("principal components")
    if not (normaliser := preprocessor.get("normalizer")):
        return planes
    scaled = (planes + normaliser["offsets"]) * normaliser["scales"]
    return np.where(np.isfinite(scaled), scaled, float(normaliser.get("missingValue", 0)))
