"""Frames of a video, as pictures."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

from goldseed.gold.source import Rgb


def frames_of(path: Path, numbers: Collection[int]) -> Iterator[tuple[int, Rgb]]:
    import av

    with av.open(str(path)) as video:
        for number, frame in enumerate(islice(video.decode(video=0), max(numbers, default=-1) + 1)):
            if number in numbers:
                yield number, frame.to_ndarray(format="rgb24").astype("uint8")
