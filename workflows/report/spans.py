"""Showing spans: marked in their text, or laid along their recording."""

from __future__ import annotations

from itertools import pairwise
from pathlib import Path

import numpy as np

from goldseed.gold.display import Html, joined, tag
from goldseed.gold.display.figures import Backdrop, Figure, Layers, Painter
from goldseed.gold.geometry import Floats
from goldseed.gold.items import Item
from goldseed.gold.shapes import SPANS, Shape, Shapes

_CONTEXT = 300
"""Characters shown on either side of a span."""
_MOST_CHARACTERS = 2000
_WIDTH, _HEIGHT = 1200, 220
_LANES = {"gold": (36, 100), "right": (36, 100), "yours": (140, 204), "wrong": (140, 204)}


def marked_text(item: Item, right: Shapes, yours: Shapes) -> Html:
    """An item's text, with the gold's spans in <mark> and the solver's in <u>."""
    text = str(item.data.get("text", ""))
    ranges = {
        name: [_ends(shape, text) for shape in side if shape.type in SPANS]
        for name, side in (("mark", right), ("u", yours))
    }
    cuts = {end for spans in ranges.values() for span in spans for end in span}
    first = max(min(cuts, default=0) - _CONTEXT, 0)
    last = min(max(cuts) + _CONTEXT if cuts else _MOST_CHARACTERS, len(text))
    pieces = []
    for start, stop in pairwise(sorted({first, *cuts, last})):
        piece = joined(text[start:stop])
        for name, spans in ranges.items():
            piece = tag(name, piece) if any(a <= start and stop <= b for a, b in spans) else piece
        pieces.append(piece)
    return joined("…" * (first > 0), *pieces, "…" * (last < len(text)))


def _ends(span: Shape, text: str) -> tuple[int, int]:
    start, stop = (min(max(int(end), 0), len(text)) for end in span.bounds[::2])
    return start, stop


def timeline(painter: Painter, caption: str, recording: Path | None, layers: Layers) -> Figure:
    """The waveform, with the gold's regions in a lane above and the solver's in one below."""
    spans = {name: shapes.where(lambda shape: shape.type in SPANS) for name, shapes in layers.items()}
    loudness, seconds = _loudness(recording) if recording and recording.is_file() else (np.zeros(_WIDTH), 0)
    seconds = (
        seconds or max((shape.bounds[2] for shapes in spans.values() for shape in shapes), default=0) or 1
    )
    picture = Backdrop(_WIDTH, _HEIGHT).region(0, 0, _WIDTH, _HEIGHT)
    picture[np.abs(np.linspace(-1, 1, _HEIGHT))[:, None] < 0.9 * loudness] = (125, 133, 144)

    def boxed(span: Shape, layer: str) -> Shape:
        (top, bottom), scale = _LANES.get(layer, (24, 30)), _WIDTH / seconds
        edges = span.bounds[0] * scale, top, span.bounds[2] * scale, bottom
        return Shape.box(edges, span.label, name=span.name if layer == "number" else "")

    boxes = {name: Shapes(boxed(shape, name) for shape in shapes) for name, shapes in spans.items()}
    return painter.over(f"{caption}, 0 to {seconds:.0f} s: the gold above, yours below", picture, boxes)


def _loudness(path: Path) -> tuple[Floats, float]:
    """The peak under each column of pixels, from 0 to 1, and the length in seconds."""
    import av

    with av.open(str(path)) as recording:
        mono = av.AudioResampler("flt", "mono", 8000)
        parts = [part.to_ndarray()[0] for frame in recording.decode(audio=0) for part in mono.resample(frame)]
    samples = np.abs(np.concatenate([*parts, np.zeros(1)]))
    peaks = np.array([column.max(initial=0) for column in np.array_split(samples, _WIDTH)])
    return peaks / max(peaks.max(), 1e-9), len(samples) / 8000
