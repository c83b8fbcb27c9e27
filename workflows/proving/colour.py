"""A solver with one colour threshold for each class, set as well as it can be, on a coarse view.

It does look at the picture, so it may earn marks. It must not pass a task whose point is judgement.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely

from goldseed.gold import geometry as geo
from goldseed.gold.geometry import Floats
from goldseed.gold.masks import Mask, rasterise, trace
from goldseed.gold.shapes import AREAS, Shape, Shapes, ShapeType
from goldseed.gold.source import Pixels
from goldseed.workflows.proving.blind.actions import Example, examples_of
from goldseed.workflows.proving.offline import OfflineRun
from goldseed.workflows.proving.results import Trial, baseline_trial, failing_trial
from goldseed.workflows.proving.work import ExerciseWork, Place

_CHANNELS = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1], [1, -1, 0], [1, 0, -1], [0, -1, 1]]).T
"""Red, green, blue, brightness, and the three differences."""
_OVERVIEW, _PATCH, _BLUR, _LEVELS = 768, 24, 3, 64
_SPECK = 0.5
"""Regions that are smaller than this share of the smallest true one are cleaned away."""


class _Band(NamedTuple):
    channel: int
    low: float
    high: float

    def holds(self, colours: Floats) -> Mask:
        return (self.low <= colours[..., self.channel]) & (colours[..., self.channel] <= self.high)


def colour_trials(run: OfflineRun) -> Iterator[Trial]:
    work = ExerciseWork(run.exercise)
    if any(shape.type in AREAS for step in work.steps for shape in step.drawn):
        answer = {
            place: work.given[place] + _segmented(run.source.pixels(place.item), work.added(place))
            for place in work.done
        }
    elif examples := list(examples_of(run.variant, work)):
        answer = work.given | _sorted_by_colour(run, examples)
    else:
        return
    name, result = "one colour threshold", run.attempt(work.state(answer))
    yield failing_trial(name, result) if run.context.built_in else baseline_trial(name, result)


def _best_band(colours: Floats, wanted: Mask, *, open_ended: bool = False) -> _Band:
    """The range of one channel that picks the wanted rows with the highest Dice."""
    best, best_dice = _Band(0, 0, 0), -1.0
    for channel, values in enumerate(colours.T):
        edges = np.unique(np.quantile(values[wanted], np.linspace(0, 1, _LEVELS), method="nearest"))
        lows, highs = np.append(-np.inf, edges), np.append(edges, np.inf)
        hits, picked = (_within(np.sort(part), lows, highs) for part in (values[wanted], values))
        dice = 2 * hits / (picked + wanted.sum())
        if open_ended:
            dice[1:, :-1] = 0
        low, high = np.unravel_index(dice.argmax(), dice.shape)
        if dice[low, high] > best_dice:
            best, best_dice = _Band(channel, lows[low], highs[high]), dice[low, high]
    return best


def _within(ordered: Floats, lows: Floats, highs: Floats) -> Floats:
    """How many values lie between each low, by row, and each high, by column."""
    counts = np.searchsorted(ordered, highs, "right") - np.searchsorted(ordered, lows)[:, None]
    return np.asarray(counts.clip(0), dtype=float)


def _sorted_by_colour(run: OfflineRun, examples: list[Example]) -> dict[Place, Shapes]:
    """Each given shape treated as its mean colour suggests."""
    colours = np.array(
        [
            _mean_colour(run.source.pixels(example.place.item), shape)
            for example in examples
            for shape in example.shapes
        ]
    )
    right = [action for example in examples for action in example.actions]
    usual, *others = (action for action, _ in Counter(right).most_common())
    chosen = [usual] * len(right)
    for action in others:
        # Between two answers, a band with two ends would fit a few dozen shapes by chance.
        band = _best_band(
            colours, np.array([taken == action for taken in right]), open_ended=len(others) == 1
        )
        for index in np.flatnonzero(band.holds(colours)):
            chosen[index] = action
    actions = iter(chosen)
    return {
        example.place: Shapes(
            left for shape in example.shapes for left in next(actions).done_to(shape, np.zeros(4))
        )
        for example in examples
    }


def _mean_colour(pixels: Pixels, shape: Shape) -> Floats:
    left, top, right, bottom = map(int, shape.geometry.bounds)
    downsample = max(1.0, max(right - left, bottom - top) / _PATCH)
    patch = pixels.region(left, top, _PATCH, _PATCH, downsample)
    inside = rasterise(shape.geometry, left, top, _PATCH, _PATCH, downsample)
    colour: Floats = (patch[inside] if inside.any() else patch[0, :1]).mean(axis=0) @ _CHANNELS
    return colour


def _segmented(pixels: Pixels, right: list[Shape]) -> Iterator[Shape]:
    """For each class, the regions of the blurred overview that its best threshold gives."""
    overview = np.pad(pixels.overview(_OVERVIEW), [(_BLUR // 2,) * 2] * 2 + [(0, 0)], mode="edge")
    windows = np.lib.stride_tricks.sliding_window_view(overview, (_BLUR, _BLUR, 1))
    colours = windows.mean(axis=(-3, -2, -1)) @ _CHANNELS
    height, width = colours.shape[:2]
    downsample = pixels.width / width
    free = np.ones((height, width), dtype=bool)
    regions = Shapes(shape for shape in right if shape.type in AREAS)
    for label in sorted(set(regions.labels)):
        own = regions.labelled(label)
        wanted = rasterise(own.union(), 0, 0, width, height, downsample) & free
        if not wanted.any():
            continue
        picked = _best_band(colours[free], wanted[free]).holds(colours) & free
        free &= ~picked
        for part in geo.polygons_of(shapely.transform(trace(picked), lambda xy: xy * downsample)):
            if part.area >= _SPECK * own.areas.min():
                yield Shape(ShapeType.POLYGON, geo.filled(part), label)
