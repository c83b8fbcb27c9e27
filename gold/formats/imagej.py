"""ImageJ's .roi files, and the zips of them that its ROI Manager saves. They name no image and no class."""

from __future__ import annotations

import io
import posixpath
import re
import struct
from typing import TYPE_CHECKING, Any

import shapely

from goldseed.gold import geometry as geo
from goldseed.gold.formats.core import limits
from goldseed.gold.formats.core.collector import ShapeCollector
from goldseed.gold.formats.core.documents import Document
from goldseed.gold.formats.core.folders import ZipFolder
from goldseed.gold.formats.core.format import Format
from goldseed.gold.geometry import Bounds
from goldseed.gold.items import Item
from goldseed.gold.read_options import Plane
from goldseed.gold.shapes import Shape

if TYPE_CHECKING:
    from roifile import ImagejRoi

_SIGNATURE = b"Iout"
_SET_SUFFIX = re.compile(r"[_ .-]+(roi_?set|rois?)$", re.IGNORECASE)
_AUTOMATIC_NAME = re.compile(r"[\d-]+")
"""ImageJ names an outline after its place, as in 0045-0050."""


def is_roi_set(content: bytes) -> bool:
    """Whether some bytes begin a zip of ROIs."""
    return re.match(rb"(?is)PK\x03\x04.{26,4000}?\.roi", content) is not None


def _recognises(document: Document) -> bool:
    return document.raw.startswith(_SIGNATURE) or is_roi_set(document.raw)


def _read(document: Document, collector: ShapeCollector) -> None:
    if is_roi_set(document.raw):
        archive = ZipFolder(io.BytesIO(document.raw), document.where)
        files = {name: archive.read(name) for name in archive.names() if name.lower().endswith(".roi")}
    else:
        files = {document.name: document.raw}
    collector.stem = _image_stem(document, collector)
    collector.start(Item(""))
    for collector.place, content in files.items():
        _read_roi(_parsed(content), collector)


def _image_stem(document: Document, collector: ShapeCollector) -> str:
    """A set is named after its image, as in a_RoiSet.zip, or lies in a folder that is."""
    if is_roi_set(document.raw):
        own = _SET_SUFFIX.sub("", document.stem)
        is_unnamed = posixpath.basename(own).lower() == "roiset"
        return posixpath.dirname(own) or own if is_unnamed else own
    if collector.real(document.stem):
        return document.stem
    container = posixpath.dirname(document.name) or posixpath.basename(document.folder.title)
    return _SET_SUFFIX.sub("", container.removesuffix(".zip")) or document.stem


def _parsed(content: bytes) -> ImagejRoi:
    from roifile import ImagejRoi

    limits.check(len(content) // 24, limits.VERTICES, "vertices in a shape")
    try:
        return ImagejRoi.frombytes(content)
    except (struct.error, TypeError) as error:
        raise ValueError(f"the ROI is cut short or damaged ({error})") from error


def _plane(roi: ImagejRoi) -> Plane | None:
    """ImageJ counts from 1. With 0, the outline shows on every plane."""
    z, t = roi.z_position or (0 if roi.t_position else roi.position), roi.t_position
    return Plane(max(z - 1, 0), max(t - 1, 0)) if z or t else None


def _read_roi(roi: ImagejRoi, collector: ShapeCollector) -> None:
    from roifile import ROI_SUBTYPE, ROI_TYPE

    if not collector.takes_plane(_plane(roi)):
        return
    fields: dict[str, Any] = {"name": "" if _AUTOMATIC_NAME.fullmatch(roi.name) else roi.name}
    label = f"group {roi.group}" if roi.group else ""
    if roi.subtype in (ROI_SUBTYPE.TEXT, ROI_SUBTYPE.IMAGE):
        collector.note("text and image overlays were left out")
    elif roi.multi_coordinates is not None:
        _read_composite(roi, label, fields, collector)
    elif roi.roitype == ROI_TYPE.RECT:
        if roi.rounded_rect_arc_size:
            collector.note("rounded rectangles were read with square corners")
        collector.box(_bounds(roi), label, **fields)
    elif roi.roitype == ROI_TYPE.OVAL:
        collector.ellipse(_bounds(roi), label, **fields)
    elif roi.roitype == ROI_TYPE.POINT:
        # Each point of the multi-point tool is an object that was counted.
        for point in _vertices(roi).tolist():
            collector.points(point, label, **fields)
    elif roi.roitype in (ROI_TYPE.LINE, ROI_TYPE.POLYLINE, ROI_TYPE.FREELINE, ROI_TYPE.ANGLE):
        collector.line(_vertices(roi).ravel().tolist(), label, **fields)
    elif roi.subtype == ROI_SUBTYPE.ROTATED_RECT:
        collector.box_or_corners(_vertices(roi).ravel().tolist(), label, **fields)
    else:
        collector.outline(_vertices(roi).ravel().tolist(), label, **fields)


def _vertices(roi: ImagejRoi) -> geo.Floats:
    vertices: Any = roi.coordinates()
    floats: geo.Floats = vertices.astype(float)
    return floats


def _bounds(roi: ImagejRoi) -> Bounds:
    if roi.subpixelrect:
        return roi.xd, roi.yd, roi.xd + roi.widthd, roi.yd + roi.heightd
    return roi.left, roi.top, roi.right, roi.bottom


def _read_composite(roi: ImagejRoi, label: str, fields: dict[str, Any], collector: ShapeCollector) -> None:
    """Several rings, of which one inside another is a hole."""
    try:
        rings = roi.coordinates(multi=True)
    except NotImplementedError:
        collector.note("composite outlines with curves were left out")
        return
    except (RuntimeError, IndexError, OverflowError) as error:
        raise ValueError(f"its outline is damaged ({error})") from error
    filled: geo.Geometry = shapely.Polygon()
    for ring in rings:
        if region := collector.region([[ring.ravel().tolist()]]):
            filled = geo.areal(filled.symmetric_difference(region))
    if not filled.is_empty:
        collector.add(Shape.polygon(filled, label, **fields))


FORMAT = Format("imagej", "ImageJ ROI", ".roi", _recognises, _read, partial=True)
