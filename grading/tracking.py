"""How well tracks of boxes follow their objects: IDF1, and identity switches as CLEAR MOT counts them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np
import shapely

from goldseed.gold.geometry import Floats
from goldseed.gold.shapes import Shapes
from goldseed.gold.tracks import frame_of
from goldseed.grading.metrics import share


class Switch(NamedTuple):
    """From this frame on, an object is followed by another track than before."""

    frame: int
    object: Hashable
    before: Hashable
    after: Hashable


class Tracking(NamedTuple):
    idf1: float
    switches: tuple[Switch, ...]
    """Two tracks that change places make two."""
    mean_iou: float
    """The mean over frames of each frame's mean IoU, whatever the identities. A box with no partner is 0."""


class _Frame(NamedTuple):
    number: int
    objects: list[Hashable]
    tracks: list[Hashable]
    overlaps: Floats
    """The IoU of each object's box with each track's."""


def track_scores(found: Shapes, gold: Shapes, *, iou: float = 0.5) -> Tracking:
    """Score a box for each frame in view, as `gold.tracks.interpolate` gives them, against the gold's.

    A box follows an object where they overlap by `iou`. One that is on no track is a track of its own.
    """
    frames = list(_frames(found, gold))
    idf1 = share(2 * _identity_hits(frames, iou), len(found) + len(gold))
    means = [_best(frame.overlaps).sum() / max(frame.overlaps.shape) for frame in frames]
    return Tracking(idf1, tuple(_switches(frames, iou)), float(share(sum(means), len(means))))


def box_overlaps(first: Floats, second: Floats) -> Floats:
    """The IoU of each of (n, 4) upright bounds with each of (m, 4), as (n, m).

    >>> box_overlaps(np.array([[0, 0, 2, 2]]), np.array([[0, 0, 2, 1], [5, 5, 6, 6]])).tolist()
    [[0.5, 0.0]]
    """
    sides = np.minimum(first[:, None, 2:], second[:, 2:]) - np.maximum(first[:, None, :2], second[:, :2])
    shared = sides.clip(0).prod(axis=2)
    areas = [(edges[:, 2:] - edges[:, :2]).prod(axis=1) for edges in (first, second)]
    return np.asarray(shared / np.maximum(areas[0][:, None] + areas[1] - shared, 1e-12), dtype=float)


def _frames(found: Shapes, gold: Shapes) -> Iterator[_Frame]:
    ours, theirs = _indices_by_frame(found), _indices_by_frame(gold)
    our_edges, their_edges = (np.nan_to_num(shapely.bounds(side.geometry)) for side in (found, gold))
    for number in sorted(ours.keys() | theirs.keys()):
        overlaps = box_overlaps(their_edges[theirs[number]], our_edges[ours[number]])
        yield _Frame(number, _identities(gold, theirs[number]), _identities(found, ours[number]), overlaps)


def _indices_by_frame(shapes: Shapes) -> dict[int, list[int]]:
    indices = defaultdict(list)
    for index, shape in enumerate(shapes):
        indices[frame_of(shape)].append(index)
    return indices


def _identities(shapes: Shapes, indices: list[int]) -> list[Hashable]:
    return [index if shapes[index].track is None else shapes[index].track for index in indices]


def _assigned(worth: Floats) -> list[tuple[int, int]]:
    """The rows and columns, each used once, of the greatest sum. Those worth nothing are left out."""
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(worth, maximize=True)
    return [(row, column) for row, column in zip(rows, columns, strict=True) if worth[row, column] > 0]


def _best(worth: Floats) -> Floats:
    return np.array([worth[pair] for pair in _assigned(worth)])


def _identity_hits(frames: list[_Frame], iou: float) -> float:
    """How many boxes are right once each object is given the one track that serves the whole best."""
    together = Counter(
        (frame.objects[row], frame.tracks[column])
        for frame in frames
        for row, column in np.argwhere(frame.overlaps >= iou)
    )
    objects, tracks = (list(dict.fromkeys(pair[side] for pair in together)) for side in (0, 1))
    table = np.array([[together[subject, track] for track in tracks] for subject in objects], dtype=float)
    return float(_best(table.reshape(len(objects), len(tracks))).sum())


def _switches(frames: list[_Frame], iou: float) -> Iterator[Switch]:
    """An object stays with its last track for as long as that still follows it. The rest pair afresh."""
    last: dict[Hashable, Hashable] = {}
    for number, objects, tracks, overlaps in frames:
        worth = np.where(overlaps >= iou, len(objects) + overlaps, 0)  # one more pair outweighs any IoU
        for row, subject in enumerate(objects):
            if last.get(subject) in tracks and worth[row, column := tracks.index(last[subject])]:
                worth[row, :] = worth[:, column] = 0
        for row, column in _assigned(worth):
            if last.get(objects[row], tracks[column]) != tracks[column]:
                yield Switch(number, objects[row], last[objects[row]], tracks[column])
            last[objects[row]] = tracks[column]
