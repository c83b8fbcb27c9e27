"""What a TIFF's tags, and the notes of OME, ImageJ and Akoya in them, say of its colours and its scale."""

from __future__ import annotations

from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, PLANARCONFIG, RESUNIT

from goldseed.gold.images.colours import SAMPLES, Channel, Color, ColourModel, Space
from goldseed.gold.images.endings import not_read
from goldseed.gold.images.scale import PixelSize, microns, pixel_size, unless_for_print
from goldseed.gold.source import Rgb

_SPACES: dict[int, Space] = {
    PHOTOMETRIC.MINISWHITE: "inverted grey",
    PHOTOMETRIC.MINISBLACK: "grey",
    PHOTOMETRIC.RGB: "RGB",
    PHOTOMETRIC.PALETTE: "palette",
    PHOTOMETRIC.MASK: "grey",
    PHOTOMETRIC.SEPARATED: "CMYK",
    PHOTOMETRIC.YCBCR: "YCbCr",
    PHOTOMETRIC.CIELAB: "CIELab",
    PHOTOMETRIC.ICCLAB: "ICCLab",
    PHOTOMETRIC.ITULAB: "ITULab",
    PHOTOMETRIC.LINEAR_RAW: "RGB",
    PHOTOMETRIC.DEPTH_MAP: "grey",
    PHOTOMETRIC.SEMANTIC_MASK: "grey",
}
_JPEG = frozenset({COMPRESSION.JPEG, COMPRESSION.ALT_JPEG, COMPRESSION.JPEG_LOSSY})
COMMON_COMPRESSIONS = frozenset({
    COMPRESSION.NONE, COMPRESSION.LZW, COMPRESSION.PACKBITS, COMPRESSION.JPEG, COMPRESSION.DEFLATE,
    COMPRESSION.ADOBE_DEFLATE,
})  # fmt: skip
"""Those that every program reads."""
_UNITS = {RESUNIT.INCH: "inch", RESUNIT.CENTIMETER: "cm", RESUNIT.MILLIMETER: "mm", RESUNIT.MICROMETER: "um"}


def decodes_to_rgb(page: Any) -> bool:
    """Whether it is YCbCr that JPEG's decoder turns into RGB."""
    interleaved = page.planarconfig == PLANARCONFIG.CONTIG
    return bool(page.photometric == PHOTOMETRIC.YCBCR and page.compression in _JPEG and interleaved)


def needs_libtiff(page: Any) -> bool:
    """Whether its coding is one of the rare ones that libtiff turns into colours and tifffile does not."""
    if page.photometric == PHOTOMETRIC.YCBCR and page.bitspersample == 8 and not decodes_to_rgb(page):
        subsampled = page.tags.valueof("YCbCrSubSampling", (2, 2)) != (1, 1)
        return subsampled and page.compression in COMMON_COMPRESSIONS | {COMPRESSION.OJPEG}
    return page.photometric in (PHOTOMETRIC.LOGL, PHOTOMETRIC.LOGLUV)


def colour_model(tiff: Any, count: int, path: Path) -> ColourModel:
    """Of the first series, which stores `count` numbers for each pixel."""
    page = tiff.series[0].keyframe
    if needs_libtiff(page) or decodes_to_rgb(page):
        return ColourModel("RGB", 8 if needs_libtiff(page) else page.bitspersample)
    space = _SPACES.get(page.photometric)
    if space is None or count < SAMPLES[space] or page.tags.valueof("InkSet", 1) != 1:
        name = getattr(page.photometric, "name", page.photometric)
        what = f"a TIFF of a sensor's raw data or of special inks (photometric interpretation {name})"
        raise not_read(what, "Export it in RGB.", path)
    bits = page.bitspersample if isinstance(page.bitspersample, int) else 8  # tifffile widens 5-6-5 bits
    extras = [EXTRASAMPLE.UNSPECIFIED] * SAMPLES[space] + list(page.extrasamples)
    alpha = next((index for index, extra in enumerate(extras[:count]) if extra), None)
    if space == "grey" and bits == 8 and page.samplesperpixel in (3, 4) and not tiff.is_ome and alpha != 1:
        space = "RGB"  # as GDAL writes colour, unless it is told otherwise
    several = count > page.samplesperpixel
    if (space == "grey" and alpha is None) or (several and SAMPLES[space] == 1):
        return ColourModel("channels", bits, _channels(tiff, count))
    palette = _palette(page.colormap) if space == "palette" else None
    premultiplied = alpha is not None and extras[alpha] == EXTRASAMPLE.ASSOCALPHA
    return ColourModel(space, bits, palette=palette, alpha=alpha, premultiplied=premultiplied)


def _palette(colormap: Any) -> Rgb:
    """TIFF's colours have 16 bits, but some programs write 8."""
    return np.asarray(colormap.T >> 8 if colormap.max() > 255 else colormap.T, np.uint8)


def _channels(tiff: Any, count: int) -> tuple[Channel, ...]:
    stated: list[Channel] = []
    if tiff.is_ome:
        elements = _ome_pixels(tiff).iterfind("{*}Channel")
        stated = [Channel(element.get("Name", ""), _ome_color(element.get("Color"))) for element in elements]
    elif tiff.is_imagej:
        tables = tiff.imagej_metadata.get("LUTs", [])
        stated = [Channel("", tuple(table[:, -1].tolist())) for table in np.reshape(tables, (-1, 3, 256))]
    elif tiff.is_qpi:
        stated = [_akoya_channel(page.aspage().description) for page in tiff.series[0].pages]
    channels = [Channel.numbered(index) for index in range(count)]
    for index, channel in enumerate(stated[:count]):
        channels[index] = channel._replace(name=channel.name or channels[index].name)
    return tuple(channels)


def _ome_pixels(tiff: Any) -> ElementTree.Element:
    pixels = ElementTree.fromstring(tiff.ome_metadata).find(".//{*}Pixels")
    return ElementTree.Element("Pixels") if pixels is None else pixels


def _ome_color(text: str | None) -> Color | None:
    """From a signed number whose bytes are red, green, blue and alpha. White is OME's word for none."""
    red, green, blue, _ = (int(text or -1) % 2**32).to_bytes(4)
    return None if red == green == blue else (red, green, blue)


def _akoya_channel(description: str) -> Channel:
    notes = ElementTree.fromstring(description)
    red, green, blue = map(int, notes.findtext("Color", "255,255,255").split(","))
    return Channel(notes.findtext("Biomarker") or notes.findtext("Name", ""), (red, green, blue))


def stated_pixel_size(tiff: Any) -> PixelSize | None:
    if tiff.is_ome:
        stated = _ome_pixels(tiff).attrib
        width, height = (
            microns(float(stated.get(side, 0)), stated.get(f"{side}Unit", "µm"))
            for side in ("PhysicalSizeX", "PhysicalSizeY")
        )
        return pixel_size(width, height)
    page, imagej = tiff.series[0].keyframe, tiff.imagej_metadata or {}
    if "XResolution" not in page.tags or not all(page.resolution):
        return None
    unit = str(imagej.get("unit", _UNITS.get(page.resolutionunit, "")))
    across, down = page.resolution if "YResolution" in page.tags else page.resolution[:1] * 2
    size = pixel_size(microns(1 / across, unit), microns(1 / down, str(imagej.get("yunit", unit))))
    # Somebody set a unit of millimetres or less. Inches and centimetres are what every program writes.
    return size if microns(1, unit) <= 1000 else unless_for_print(size)
