"""OpenCV's random trees and neural network, applied from the JSON in which OpenCV saves them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np

from goldseed.gold.errors import CannotGradeError
from goldseed.gold.geometry import Floats
from goldseed.grading.matching import Indices

ModelJson: TypeAlias = Mapping[str, Any]


def unsupported(what: str) -> CannotGradeError:
    return CannotGradeError(f"goldseed cannot apply {what}", "Judge this classifier in QuPath.")


def predict(saved: ModelJson, samples: Floats) -> Indices:
    """The class of each row of features."""
    ((kind, model),) = saved.items()
    if kind not in _MODELS:
        raise unsupported(f"a model of the kind {kind}")
    return _MODELS[kind](model, samples)


def _forest(model: ModelJson, samples: Floats) -> Indices:
    labels, rows = np.array(model["class_labels"]), samples.astype(np.float32)
    votes = np.zeros((len(rows), len(labels)), dtype=int)
    for tree in model["trees"]:
        for reached, leaf in _leaves(tree["nodes"], rows):
            votes[reached, leaf["norm_class_idx"]] += 1
    return np.asarray(labels[votes.argmax(axis=1)])


def _leaves(
    nodes: list[ModelJson], rows: np.typing.NDArray[np.float32]
) -> Iterator[tuple[Indices, ModelJson]]:
    """Each leaf, with the rows that reach it. Nodes are listed depth first."""
    waiting = [np.arange(len(rows))]
    for node in nodes:
        reached = waiting.pop()
        if not node.get("splits"):
            yield reached, node
            continue
        split = node["splits"][0]
        values = rows[reached, split["var"]]
        first = values <= np.float32(split["le"]) if "le" in split else values > np.float32(split["gt"])
        waiting += [reached[~first], reached[first]]


def _network(model: ModelJson, samples: Floats) -> Indices:
    if (function := model["activation_function"]) != "SIGMOID_SYM":
        raise unsupported(f"a network with the activation {function}")
    signal = _scaled(samples, model["input_scale"])
    for layer in model["weights"]:
        weights = np.reshape(layer, (signal.shape[1] + 1, -1))
        signal = model["f_param2"] * np.tanh(model["f_param1"] * (signal @ weights[:-1] + weights[-1]) / 2)
    return np.asarray(_scaled(signal, model["output_scale"]).argmax(axis=1))


def _scaled(values: Floats, pairs: list[float]) -> Floats:
    factors, offsets = np.reshape(pairs, (-1, 2)).T
    return np.asarray(values * factors + offsets)


_MODELS: dict[str, Callable[[ModelJson, Floats], Indices]] = {
    "opencv_ml_rtrees": _forest,
    "opencv_ml_ann_mlp": _network,
}
