"""Label Studio's brush masks: a bit-packed run code over the red, green, blue and alpha of every pixel."""

from __future__ import annotations

import numpy as np

from goldseed.gold.formats.core import limits, runs
from goldseed.gold.geometry import Geometry

_LENGTH_BITS = (3, 4, 8, 16)
"""The four widths in which we write a run's length. A file names its own."""
_LONGEST = 1 << _LENGTH_BITS[-1]


class _Bits:
    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    def take(self, count: int) -> int:
        start, self._at = self._at, self._at + count
        if self._at > 8 * len(self._data):
            raise ValueError("its brush mask is cut short")
        chunk = int.from_bytes(self._data[start >> 3 : (self._at + 7) >> 3])
        return chunk >> (-self._at % 8) & ((1 << count) - 1)


def decode(rle: list[int], width: int, height: int) -> Geometry:
    """The outline of every pixel that is painted at all, however faintly."""
    limits.check(len(rle), 2 * limits.VERTICES, "bytes in a brush mask")
    bits = _Bits(bytes(rle))
    total, word = bits.take(32), bits.take(5) + 1
    if total != 4 * width * height:
        raise ValueError(f"its brush mask is not of {width} × {height} pixels")
    widths = [bits.take(4) + 1 for _ in range(4)]
    painted, at = [], 0
    while at < total:
        repeated, length = bits.take(1), bits.take(widths[bits.take(2)]) + 1
        for size in [length] if repeated else [1] * length:
            if bits.take(word):
                painted.append((at, min(at + size, total)))
            at += size
    # Alpha is each pixel's fourth value, so the values from a to b hold that of pixels a//4 to b//4.
    edges = np.array(painted, dtype=np.int64).reshape(-1, 2) // 4
    return runs.from_stretches(edges[:, 0], edges[:, 1], width)


def encode(geometry: Geometry, width: int, height: int) -> list[int]:
    codes = [f"{4 * width * height:032b}{7:05b}", *(f"{bits - 1:04b}" for bits in _LENGTH_BITS)]
    for index, run in enumerate(runs.to_runs(geometry, 0, 0, width, height)):
        for done in range(0, 4 * run, _LONGEST):
            length = min(4 * run - done, _LONGEST)
            choice = next(n for n, bits in enumerate(_LENGTH_BITS) if length <= 1 << bits)
            codes.append(f"1{choice:02b}{length - 1:0{_LENGTH_BITS[choice]}b}{255 * (index % 2):08b}")
    text = "".join(codes)
    text += "0" * (-len(text) % 8)
    return list(int(text, 2).to_bytes(len(text) // 8))
