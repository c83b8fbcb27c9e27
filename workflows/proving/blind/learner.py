"""A solver who learns, from other plantings, what to do to each given shape without seeing the picture.

No shape is judged by a model that saw its own object: the images are dealt into folds or, where there are
few, strips of them are. So it learns how flaws are planted, and cannot learn the gold by heart.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray

from goldseed.gold.shapes import NO_SHAPES, Shape, Shapes
from goldseed.workflows.audit import Variant
from goldseed.workflows.proving.blind.actions import DELETE, KEEP, RESHAPE, Action, Example
from goldseed.workflows.proving.blind.features import Columns, Indices, relative_to_class, word_columns
from goldseed.workflows.proving.blind.forest import held_out
from goldseed.workflows.proving.work import Place, is_tag

STYLES = ("likeliest", "as often as in training", "only when sure")
"""When it departs from the usual action."""
FOLDS = 3
_MOST_ACTIONS, _SURE = 12, 0.8


class Learner:
    """`actions` are what it is to learn: one for each shape of the examples, in their order."""

    def __init__(
        self, examples: Sequence[Example], actions: Sequence[Action], rng: np.random.Generator
    ) -> None:
        self._examples = examples
        self._starts = np.cumsum([0, *(len(example.shapes) for example in examples)])
        self._actions = [action for action, _ in Counter(actions).most_common(_MOST_ACTIONS)]
        """The usual one comes first."""
        taken = np.array([[action == known for known in self._actions] for action in actions], dtype=float)
        columns, folds = _columns(examples), _folds(examples)
        features = np.column_stack(list(columns.values()))
        self._chances, importance = held_out(features, taken, folds, taken.sum(axis=1) > 0, rng)
        self.clues = [list(columns)[index] for index in np.argsort(-importance, kind="stable")[:3]]
        """The features that told it most."""
        reshaped = np.array([action == RESHAPE for action in actions])
        offsets = np.concatenate([example.offsets for example in examples]).clip(-2, 2)
        self._offsets = held_out(features, offsets, folds, reshaped, rng)[0]
        self._same_object = self._learn_pairs(folds, rng)
        self._doubts = self._chances[:, 1:].sum(axis=1)
        unusual = float(np.quantile(self._doubts, taken[:, 0].mean()))
        self._doubt_needed = dict(zip(STYLES, (0.0, unusual, _SURE), strict=True))

    def _learn_pairs(self, folds: Indices, rng: np.random.Generator) -> list[NDArray[np.bool_]]:
        """For each example, which of its touching pairs are taken for two versions of one object."""
        same = [example.same_object() for example in self._examples]
        targets = np.concatenate(same)[:, None]
        if targets.any():
            layouts = [example.layout for example in self._examples]
            features = np.column_stack(list(_joined([layout.of_pairs() for layout in layouts]).values()))
            rows = np.concatenate(
                [start + layout.first for start, layout in zip(self._starts, layouts, strict=False)]
            )
            targets = held_out(features, targets, folds[rows], np.ones(len(rows), dtype=bool), rng)[0]
        return np.split(targets[:, 0] > 0.5, np.cumsum([len(pairs) for pairs in same])[:-1])

    def answer(self, variant: Variant, style: str) -> dict[Place, Shapes]:
        return {
            example.place: self._answer(number, style)
            for number, example in enumerate(self._examples)
            if example.variant is variant
        }

    def _answer(self, number: int, style: str) -> Shapes:
        example, start = self._examples[number], self._starts[number]
        shapes: list[Shape] = []
        for index, has_rivals in self._chosen(number):
            action = self._action(start + index, style)
            if has_rivals and action == DELETE:
                action = KEEP
            shapes += action.done_to(example.shapes[index], self._offsets[start + index])
        most_doubtful = start + self._doubts[start : start + len(example.shapes)].argmax()
        return Shapes([*shapes, *filter(is_tag, self._action(most_doubtful, style).marks)])

    def _action(self, row: int, style: str) -> Action:
        chances = self._chances[row]
        if style == STYLES[0]:
            return self._actions[int(chances.argmax())]
        if self._doubts[row] > 0 and self._doubts[row] >= self._doubt_needed[style]:
            return self._actions[1 + int(chances[1:].argmax())]
        return self._actions[0]

    def _chosen(self, number: int) -> list[tuple[int, bool]]:
        """Of each object's versions, the likeliest to be right, and whether there were others."""
        layout, same = self._examples[number].layout, self._same_object[number]
        rivals = defaultdict(set)
        for first, second in zip(layout.first[same].tolist(), layout.second[same].tolist(), strict=True):
            rivals[first].add(second)
            rivals[second].add(first)
        chances = self._chances[self._starts[number] : self._starts[number + 1]]
        right = chances[:, self._actions.index(KEEP) if KEEP in self._actions else 0]
        chosen, beaten = [], set()
        for index in np.argsort(-right, kind="stable").tolist():
            if index not in beaten:
                chosen.append((index, bool(rivals[index])))
                beaten |= rivals[index]
        return chosen


def _joined(parts: Sequence[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _columns(examples: Sequence[Example]) -> Columns:
    columns = _joined([example.layout.of_shapes() for example in examples])
    labels = np.concatenate([example.shapes.labels for example in examples])
    words = [words for example in examples for words in example.words]
    return columns | relative_to_class(columns, labels) | word_columns(words)


def _folds(examples: Sequence[Example]) -> Indices:
    images = [(id(example.variant.source), example.place) for example in examples]
    numbers = {image: number for number, image in enumerate(dict.fromkeys(images))}
    if len(numbers) >= FOLDS:
        return np.repeat(
            [numbers[image] % FOLDS for image in images], [len(example.shapes) for example in examples]
        )
    return np.concatenate([_strips(example) for example in examples])


def _strips(example: Example) -> Indices:
    """Each shape goes with the nearest object of the gold, so that no edge of a strip parts its versions."""
    gold = example.variant.source.gold.shapes.get(example.place.item, NO_SHAPES)
    centres = shapely.get_coordinates(shapely.centroid(gold.geometry))
    strips = np.zeros(len(example.shapes), dtype=np.intp)
    if len(centres):
        tree = shapely.STRtree(np.asarray(shapely.points(centres[centres[:, 0].argsort(kind="stable")])))
        rows, ranks = tree.query_nearest(
            np.asarray(shapely.points(example.layout.centres)), all_matches=False
        )
        strips[rows] = ranks * FOLDS // len(centres)
    return strips
