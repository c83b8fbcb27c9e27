"""Slide files: Aperio .svs, the tiled .tif that ASAP reads, and multi-channel OME-TIFF."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from goldseed.gold.errors import InputError
from goldseed.gold.shapes import stable_id
from goldseed.synth.slides.pyramid import TILE, Address, Encoder, Picture, TileStore
from goldseed.synth.slides.stains import HaematoxylinDab, Stain

QUALITY = 80
NOTICE = "Synthetic slide, not for diagnosis"
_APERIO = "Aperio Image Library v12.0.15 \r\n"
_REDUCED, _MACRO = 1, 9
"""Values of the NewSubfileType tag."""


@dataclass(frozen=True)
class Scan:
    """All that goes into a slide file."""

    title: str
    width: int
    height: int
    mpp: float
    downsamples: tuple[int, ...]
    stain: Stain
    pyramid: TileStore
    share_glass: bool

    def size(self, downsample: int) -> tuple[int, int]:
        return self.width // downsample, self.height // downsample

    def filled(self, downsample: int) -> NDArray[np.bool_]:
        """Which of a level's tiles are not bare glass, by row and column."""
        width, height = self.size(downsample)
        grid = np.zeros((math.ceil(height / TILE), math.ceil(width / TILE)), bool)
        for address in self.pyramid.addresses(downsample):
            grid[address.row : address.row + 1, address.column : address.column + 1] = True
        return grid

    def tiles(self, downsample: int) -> Iterator[bytes]:
        """A level's tiles in the file's order. Shared glass is given once a plane, then left empty."""
        grid = self.filled(downsample).tolist()
        for plane, glass in enumerate(self.pyramid.glass):
            for row, line in enumerate(grid):
                for column, filled in enumerate(line):
                    yield self.pyramid.tile(Address(downsample, column, row), plane) if filled else glass
                    if self.share_glass and not filled:
                        glass = b""

    def level(self, downsample: int) -> dict[str, Any]:
        """What tifffile needs to write a level."""
        width, height = self.size(downsample)
        channels = len(self.stain.background)
        return {
            "data": self.tiles(downsample),
            "shape": (channels, height, width) if self.stain.channels else (height, width, channels),
            "dtype": self.stain.background.dtype,
            "tile": (TILE, TILE),
            "resolution": (1e4 / self.mpp / downsample,) * 2,
            "resolutionunit": "centimeter",
        }

    def jpeg_level(self, downsample: int) -> dict[str, Any]:
        codec = {"compression": "jpeg", "subsampling": Jpeg.suiting(self.stain).subsampling}
        return {**self.level(downsample), **codec, "photometric": "ycbcr", "metadata": None}

    def thumbnail(self) -> Image.Image:
        """The last level, made smaller still: Bio-Formats mistakes a thumbnail that is larger for a level."""
        import imagecodecs

        picture = Image.new("RGB", self.size(self.downsamples[-1]), tuple(self.stain.background.tolist()))
        for address in self.pyramid.addresses(self.downsamples[-1]):
            tile = imagecodecs.jpeg8_decode(self.pyramid.tile(address, 0))
            picture.paste(Image.fromarray(tile), (address.column * TILE, address.row * TILE))
        picture.thumbnail((min(1024, max(picture.size) * 3 // 4),) * 2)
        return picture


class Jpeg(NamedTuple):
    quality: int
    subsampling: tuple[int, int]
    """How many pixels, across and down, share one sample of colour."""

    @classmethod
    def suiting(cls, stain: Stain) -> Jpeg:
        # DAB is measured by its colour, which subsampling smears off anything as thin as a membrane.
        return cls(95, (1, 1)) if isinstance(stain, HaematoxylinDab) else cls(QUALITY, (2, 2))

    def encode(self, tile: Picture) -> list[bytes]:
        import imagecodecs

        return [bytes(imagecodecs.jpeg8_encode(tile, level=self.quality, subsampling=self.subsampling))]


def through_jpeg(picture: Picture, stain: Stain) -> Picture:
    """A picture as it reads back from a bright-field slide's file."""
    import imagecodecs

    return np.asarray(imagecodecs.jpeg8_decode(Jpeg.suiting(stain).encode(picture)[0]))


def _deflate(tile: Picture) -> list[bytes]:
    import imagecodecs

    planes = np.ascontiguousarray(np.moveaxis(tile, -1, 0))
    return [bytes(imagecodecs.deflate_encode(plane, level=1)) for plane in planes]


def _write_svs(tiff: Any, scan: Scan) -> None:
    size, tiling = f"{scan.width}x{scan.height}", f"({TILE}x{TILE})"
    codec = f"JPEG/RGB Q={Jpeg.suiting(scan.stain).quality}"
    facts = f"|AppMag = {10 / scan.mpp:.0f}|MPP = {scan.mpp:.4f}|Title = {NOTICE}"
    thumbnail, label = scan.thumbnail(), _label(scan)

    def write_picture(picture: Image.Image, description: str, **options: Any) -> None:
        text = _APERIO + description.format(f"{picture.width}x{picture.height}")
        tiff.write(np.asarray(picture), description=text, metadata=None, rowsperstrip=16, **options)

    tiff.write(**scan.jpeg_level(1), description=f"{_APERIO}{size} [0,0 {size}] {tiling} {codec}{facts}")
    write_picture(thumbnail, f"{size} -> {{}} - {facts}", compression="jpeg")
    for downsample in scan.downsamples[1:]:
        width, height = scan.size(downsample)
        description = f"{_APERIO}{size} [0,0 {size}] {tiling} -> {width}x{height} {codec}"
        tiff.write(**scan.jpeg_level(downsample), description=description)
    write_picture(label, "label {}", compression="lzw", predictor=True, subfiletype=_REDUCED)
    write_picture(_macro(scan, thumbnail, label), "macro {}", compression="jpeg", subfiletype=_MACRO)


def _label(scan: Scan) -> Image.Image:
    label = Image.new("RGB", (400, 400), (250, 249, 244))
    draw = ImageDraw.Draw(label)
    lines = [(scan.title, 52, "black"), (scan.stain.name, 40, "black")]
    lines += [("SYNTHETIC", 52, "firebrick"), ("NOT FOR DIAGNOSIS", 34, "firebrick")]
    for number, (text, size, colour) in enumerate(lines):
        font = ImageFont.load_default(min(size, max(8, 620 // max(len(text), 1))))
        draw.text((200, 75 + 85 * number), text, fill=colour, font=font, anchor="mm")
    return label


def _macro(scan: Scan, thumbnail: Image.Image, label: Image.Image) -> Image.Image:
    """The whole glass slide, 75 by 25 mm, with the scanned area outlined."""
    per_mm = 16
    macro = Image.new("RGB", (75 * per_mm, 25 * per_mm), tuple(scan.stain.background.tolist()))
    macro.paste(label.resize((22 * per_mm,) * 2), (per_mm, 3 * per_mm // 2))
    width, height = (max(1, round(side * scan.mpp / 1000 * per_mm)) for side in (scan.width, scan.height))
    left, top = 49 * per_mm - width // 2, (macro.height - height) // 2
    macro.paste(thumbnail.resize((width, height)), (left, top))
    ImageDraw.Draw(macro).rectangle((left, top, left + width, top + height), outline="limegreen", width=2)
    return macro


def _write_tif(tiff: Any, scan: Scan) -> None:
    # ASAP takes each page for a level, so there is no thumbnail.
    for downsample in scan.downsamples:
        tiff.write(**scan.jpeg_level(downsample), description=NOTICE, subfiletype=_REDUCED * (downsample > 1))


def _write_ome(tiff: Any, scan: Scan) -> None:
    metadata = {
        "axes": "CYX",
        "Name": scan.title,
        "Description": NOTICE,
        "UUID": stable_id("slide", scan.title),
        "PhysicalSizeX": scan.mpp,
        "PhysicalSizeY": scan.mpp,
        "Channel": {"Name": list(scan.stain.channels)},
    }
    options = {"compression": "zlib", "photometric": "minisblack"}
    tiff.write(**scan.level(1), **options, metadata=metadata, subifds=len(scan.downsamples) - 1)
    for downsample in scan.downsamples[1:]:
        tiff.write(**scan.level(downsample), **options, metadata=None, subfiletype=_REDUCED)


def _point_at_glass(path: Path, scan: Scan) -> None:
    """Give each empty tile the offset of its page's one tile of glass."""
    import tifffile

    with tifffile.TiffFile(path, mode="r+b", is_ome=False) as tiff:
        pages = [page for main in tiff.pages for page in (main, *(main.pages or ())) if page.is_tiled]
        for page in pages:
            offsets, counts = np.array(page.dataoffsets), np.array(page.databytecounts)
            glass = np.flatnonzero(~scan.filled(scan.width // page.imagewidth))
            offsets[glass], counts[glass] = offsets[glass[:1]], counts[glass[:1]]
            page.tags["TileOffsets"].overwrite(offsets.tolist())
            page.tags["TileByteCounts"].overwrite(counts.tolist())


def encoder(stain: Stain) -> Encoder:
    return _deflate if stain.channels else Jpeg.suiting(stain).encode


class SlideFormat(NamedTuple):
    write_pages: Callable[[Any, Scan], None]

    def write(self, path: Path, scan: Scan) -> None:
        import tifffile

        # Classic TIFF, which every reader takes, ends at 4 GB.
        glass = scan.width * scan.height / TILE**2 * 2 * sum(map(len, scan.pyramid.glass))
        big = scan.pyramid.size + glass > 3.5e9
        with tifffile.TiffWriter(path, bigtiff=big, ome=self is _OME) as tiff:
            self.write_pages(tiff, scan)
        if scan.share_glass:
            _point_at_glass(path, scan)


_SVS, _TIF, _OME = SlideFormat(_write_svs), SlideFormat(_write_tif), SlideFormat(_write_ome)
_ENDINGS = {".ome.tif": _OME, ".ome.tiff": _OME, ".svs": _SVS, ".tif": _TIF, ".tiff": _TIF}


def format_of(name: str, stain: Stain) -> SlideFormat:
    """The format that a file's ending asks for, if it can hold the stain."""
    suitable = [ending for ending, format in _ENDINGS.items() if (format is _OME) == bool(stain.channels)]
    ending = next((ending for ending in _ENDINGS if name.lower().endswith(ending)), None)
    if ending not in suitable:
        mend = f"End its name with {' or '.join(suitable)}."
        raise InputError(f"a slide stained {stain.name} cannot be written under this name", mend, path=name)
    return _ENDINGS[ending]
