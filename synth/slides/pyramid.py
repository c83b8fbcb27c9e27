"""From rendered blocks to the encoded tiles of every level, on all cores and in bounded memory."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import product
from typing import IO, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

TILE = 256
BLOCK = 512
"""The side of what is rendered at once, in pixels."""

Picture: TypeAlias = NDArray[np.uint8]
"""Rows, columns and channels."""
Encoder: TypeAlias = Callable[[Picture], list[bytes]]
"""Compresses a tile, as one string for each plane of the file."""
_In = TypeVar("_In")
_Out = TypeVar("_Out")


class Address(NamedTuple):
    """A tile's place in the pyramid."""

    downsample: int
    column: int
    row: int

    @property
    def parent(self) -> Address:
        return Address(2 * self.downsample, self.column // 2, self.row // 2)


def halved(picture: Picture) -> Picture:
    """The mean of each two by two pixels."""
    import cv2

    return np.asarray(cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))


@contextmanager
def _opencv_on_one_thread() -> Iterator[None]:
    # Its own threads would only spin, and take the cores from ours.
    import cv2

    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        cv2.setNumThreads(before)


def in_order(work: Callable[[_In], _Out], inputs: Iterable[_In], workers: int) -> Iterator[_Out]:
    """Like `map` on several threads, never more than a few results ahead of the reader."""
    with _opencv_on_one_thread(), ThreadPoolExecutor(workers) as pool:
        ahead: deque[Future[_Out]] = deque()
        for argument in inputs:
            ahead.append(pool.submit(work, argument))
            if len(ahead) > 4 * workers:
                yield ahead.popleft().result()
        for future in ahead:
            yield future.result()


class TileStore:
    """Encoded tiles, held in a scratch file. Those of bare glass are not held at all."""

    def __init__(
        self, scratch: IO[bytes], downsamples: Sequence[int], background: Picture, encode: Encoder
    ) -> None:
        self._scratch, self._downsamples, self._encode = scratch, downsamples, encode
        self._blank = np.tile(background, (TILE, TILE, 1))
        self.glass = encode(self._blank)
        self.size = 0
        """Bytes held."""
        self._places: dict[Address, list[tuple[int, int]]] = {}
        self._unfinished: dict[Address, Picture] = {}
        self._awaited: Counter[Address] = Counter()

    def fill(
        self, render: Callable[[int, int], Picture], blocks: Sequence[tuple[int, int]], workers: int
    ) -> Iterator[int]:
        """Render the blocks at some columns and rows, yielding how many are done.

        Each lower level is averaged from the one above.
        """

        def work(address: Address) -> tuple[dict[Address, list[bytes]], Picture]:
            return self._cut(render(address.column, address.row), address)

        addresses = level = [Address(BLOCK // TILE, *block) for block in blocks]
        while level and level[0].downsample < self._downsamples[-1]:
            parents = Counter(address.parent for address in level)
            self._awaited.update(parents)
            level = list(parents)
        for done, (tiles, small) in enumerate(in_order(work, addresses, workers)):
            self._keep(tiles)
            self._hand_down(addresses[done], small)
            yield done + 1

    def addresses(self, downsample: int) -> list[Address]:
        """Those of a level's tiles that are not bare glass."""
        return [address for address in self._places if address.downsample == downsample]

    def tile(self, address: Address, plane: int) -> bytes:
        offset, length = self._places[address][plane]
        self._scratch.seek(offset)
        return self._scratch.read(length)

    def _cut(self, picture: Picture, address: Address) -> tuple[dict[Address, list[bytes]], Picture]:
        """A block's tiles, down to the level where it is the one tile at `address`; and that tile halved."""
        tiles: dict[Address, list[bytes]] = {}
        while (count := len(picture) // TILE) >= 1:
            for row, column in product(range(count), repeat=2):
                place = Address(
                    address.downsample // count, address.column * count + column, address.row * count + row
                )
                tiles |= self._encoded(place, picture[row * TILE :, column * TILE :][:TILE, :TILE])
            picture = halved(picture)
        return tiles, picture

    def _encoded(self, address: Address, tile: Picture) -> dict[Address, list[bytes]]:
        if address.downsample not in self._downsamples or self._is_glass(tile):
            return {}
        planes = self._encode(tile)
        return {} if planes == self.glass else {address: planes}

    def _is_glass(self, tile: Picture) -> bool:
        # One row nearly always settles it.
        return tile[0].tobytes() == self._blank[0].tobytes() and np.array_equal(tile, self._blank)

    def _keep(self, tiles: dict[Address, list[bytes]]) -> None:
        for address, planes in tiles.items():
            for plane in planes:
                self._places.setdefault(address, []).append((self.size, len(plane)))
                self.size += self._scratch.write(plane)

    def _hand_down(self, address: Address, small: Picture) -> None:
        """Put a halved tile into its parent, and finish the parent if it awaits no other."""
        parent, half = address.parent, TILE // 2
        if parent not in self._awaited:
            return
        if parent not in self._unfinished:
            self._unfinished[parent] = self._blank.copy()
        self._unfinished[parent][address.row % 2 * half :, address.column % 2 * half :][:half, :half] = small
        self._awaited[parent] -= 1
        if not self._awaited[parent]:
            tile = self._unfinished.pop(parent)
            self._keep(self._encoded(parent, tile))
            self._hand_down(parent, halved(tile))
