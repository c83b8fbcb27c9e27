"""A small random forest. Its targets are rows of numbers, so it serves for classes and for offsets."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goldseed.gold.geometry import Floats

_TREES, _DEPTH, _LEAF = 12, 6, 3
_QUANTILES = np.linspace(0, 1, 17)[1:-1]
_MOST_ROWS = 1000
"""For one tree."""


class _Split(NamedTuple):
    question: int
    yes: _Split | Floats
    no: _Split | Floats


class Forest:
    """Each question asks whether a feature is at most one of its quantiles."""

    def __init__(self, features: Floats, targets: Floats, rng: np.random.Generator) -> None:
        self._rng, self._targets, self._width = rng, targets.astype(np.float32), targets.shape[1]
        cuts = np.quantile(features, _QUANTILES, axis=0, method="lower")
        questions = sorted({(column, cut) for row in cuts.tolist() for column, cut in enumerate(row)})
        self._columns = np.array([column for column, _ in questions])
        self._cuts = np.array([cut for _, cut in questions])
        self._answers = self._answered(features)
        self.importance = np.zeros(features.shape[1])
        """How much of the targets' variance each feature explained."""
        size = min(len(features), _MOST_ROWS)
        self._trees = [self._grown(rng.integers(len(features), size=size), _DEPTH) for _ in range(_TREES)]

    def _answered(self, features: Floats) -> NDArray[np.bool_]:
        return features[:, self._columns] <= self._cuts

    def _grown(self, rows: NDArray[np.intp], depth: int) -> _Split | Floats:
        targets = self._targets[rows]
        mean: Floats = targets.mean(axis=0, dtype=float)
        if not depth or len(rows) < 2 * _LEAF or (targets == targets[0]).all():
            return mean
        answers = self._answers[rows]
        yes = answers.sum(axis=0)
        no = len(rows) - yes
        excess = answers.T.astype(np.float32) @ targets - np.outer(yes, mean)
        gains = (excess**2).sum(axis=1) * len(rows) / np.maximum(yes * no, 1)
        considered = (self._rng.random(len(self.importance)) < 0.6)[self._columns]
        gains = np.round(gains * considered * (np.minimum(yes, no) >= _LEAF), 4)
        best = int(gains.argmax())
        if not gains[best]:
            return mean
        self.importance[self._columns[best]] += gains[best]
        side = answers[:, best]
        return _Split(best, self._grown(rows[side], depth - 1), self._grown(rows[~side], depth - 1))

    def predict(self, features: Floats) -> Floats:
        answers, total = self._answered(features), np.zeros((len(features), self._width))
        pending = [(tree, np.arange(len(features))) for tree in self._trees]
        while pending:
            node, rows = pending.pop()
            if isinstance(node, _Split):
                side = answers[rows, node.question]
                pending += [(node.yes, rows[side]), (node.no, rows[~side])]
            else:
                total[rows] += node
        return total / _TREES


def held_out(
    features: Floats,
    targets: Floats,
    folds: NDArray[np.intp],
    usable: NDArray[np.bool_],
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """Each row's prediction by a forest that saw only usable rows of other folds, and the importances."""
    predicted, importance = np.zeros(targets.shape), np.zeros(features.shape[1])
    for fold in np.unique(folds):
        training = rng.permutation(np.flatnonzero(usable & (folds != fold)))[: 4 * _MOST_ROWS]
        if len(training):
            forest = Forest(features[training], targets[training], rng)
            predicted[folds == fold] = forest.predict(features[folds == fold])
            importance += forest.importance
    return predicted, importance
