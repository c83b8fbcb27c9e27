"""Formats that are known but not read. Each is refused by its name, with a way that does work."""

from __future__ import annotations

import re
from typing import NamedTuple

_HEAD_BYTES = 1 << 16
_VIA_QUPATH = "Bring the annotations into QuPath, and export them as GeoJSON."
_AS_LABEL_IMAGE = "Save each slice as a PNG or TIFF label image."
_AS_COCO = "Export or convert it to COCO JSON."


class Unsupported(NamedTuple):
    title: str
    fix: str
    ending: str = ""
    """A pattern for the end of its name, which tells it unread."""
    content: bytes = b""
    """A pattern that its first bytes match."""


_UNSUPPORTED = (
    Unsupported("Hamamatsu's NDPA", _VIA_QUPATH, r"\.ndpa", rb".*<ndpviewstate"),
    Unsupported("Sedeen's session XML", _VIA_QUPATH, r"\.session\.xml", rb".*<session[^>]*Sedeen"),
    Unsupported(
        "Digital Slide Archive (DSA) JSON",
        "Export the annotations as GeoJSON.",
        content=rb'\s*[\[{](?=.*"elements"\s*:)(?=.*"(center|points|lineColor)"\s*:)',
    ),
    Unsupported(
        "DICOM (an image, or annotations as SEG, SR, ANN or RTSTRUCT)",
        "Give a DICOM slide as the image, and convert annotations to GeoJSON or label images.",
        r"\.dcm",
        rb".{128}DICM",
    ),
    Unsupported("a NIfTI volume", _AS_LABEL_IMAGE, r"\.nii(\.gz)?", rb".{344}n[+i]1\0|.{4}n[+i]2\0"),
    Unsupported("an NRRD volume", _AS_LABEL_IMAGE, r"\.nrrd", rb"NRRD000"),
    Unsupported("a MetaImage volume", _AS_LABEL_IMAGE, r"\.mh[ad]", rb"ObjectType = Image"),
    Unsupported("3D Slicer's markups", "Save the points as CSV, in pixels.", r"\.(mrk\.json|fcsv)"),
    Unsupported(
        "a NumPy file, such as Cellpose's _seg.npy", "Save the masks as PNG or TIFF.", r"\.npy", rb"\x93NUMPY"
    ),
    Unsupported("a MATLAB file", "Save the masks as PNG or TIFF.", r"\.mat", rb"MATLAB \d"),
    Unsupported("the LabelMe web tool's XML", _AS_COCO, content=rb".*<annotation>.*<pt>"),
    Unsupported("KITTI's labels", _AS_COCO, content=rb"[A-Za-z_]+( -?[\d.]+){14,15}\s"),
    Unsupported("Supervisely JSON", _AS_COCO, content=rb'\s*\{.*"classTitle"'),
    Unsupported("V7's Darwin JSON", _AS_COCO, content=rb"\s*\{.*darwin[-_]json"),
    Unsupported("Create ML JSON", _AS_COCO, content=rb'\s*\[(?=.*"image(filename)?"\s*:).*"coordinates"'),
    Unsupported("Datumaro JSON", _AS_COCO, content=rb'\s*\{(?=.*"categories"\s*:\s*\{).*"items"'),
    Unsupported("VIA 3's project", "Export it from VIA 2.", content=rb'\s*\{.*"vid_list"'),
    Unsupported("Labelbox's old export", "Export the project as NDJSON.", content=rb'.*"Labeled Data"'),
    Unsupported(
        "Label Studio's CSV export", "Export the project as JSON.", content=rb"[^\n]*\bannotation_id\b"
    ),
    Unsupported("DeepLabCut's table", _AS_COCO, content=rb"scorer[,;].*\nbodyparts"),
)


def by_name(name: str) -> Unsupported | None:
    for format in _UNSUPPORTED:
        if format.ending and re.search(format.ending + "$", name, re.IGNORECASE):
            return format
    return None


def by_content(data: bytes) -> Unsupported | None:
    for format in _UNSUPPORTED:
        if format.content and re.match(format.content, data[:_HEAD_BYTES], re.DOTALL):
            return format
    return None
