"""DICOM files: which make up one slide, and what those are that are no slide."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from goldseed.gold.images.endings import FOR_RADIOLOGY, not_read

_SLIDE_CLASS = "1.2.840.10008.5.1.4.1.1.77.1.6"
_ANNOTATION_MODALITIES = frozenset({"ANN", "KO", "PR", "RTSTRUCT", "SEG", "SR"})


class DicomHeader(NamedTuple):
    series: str
    modality: str
    is_slide: bool

    @property
    def is_annotation(self) -> bool:
        return self.modality in _ANNOTATION_MODALITIES


def header_of(path: Path) -> DicomHeader | None:
    """None for a file that is not DICOM, or cannot be read."""
    try:
        return _read_header(path, path.stat().st_mtime_ns)
    except Exception:  # pydicom has many errors for a broken file, which whoever opens it will report
        return None


@lru_cache(maxsize=1 << 14)
def _read_header(path: Path, modified: int) -> DicomHeader | None:
    with path.open("rb") as stream:
        if stream.read(132)[128:] != b"DICM":
            return None
    import pydicom

    tags = ["SeriesInstanceUID", "Modality", "SOPClassUID"]
    data = pydicom.dcmread(path, stop_before_pixels=True, specific_tags=tags)
    series, modality, sop_class = (str(data.get(tag) or "") for tag in tags)
    return DicomHeader(series or str(path), modality, sop_class == _SLIDE_CLASS)


def series_of(path: Path) -> list[Path]:
    """The files in its folder that are of the same series: a slide's levels, label and overview."""
    header = header_of(path)
    if header is None:
        return []
    headers = {file: header_of(file) for file in sorted(path.parent.iterdir()) if file.is_file()}
    return [file for file, other in headers.items() if other and other.series == header.series]


def refuse_unless_slide(path: Path) -> None:
    """Raise an error that names the kind of a DICOM file, unless it is a slide. Other files pass."""
    header = header_of(path)
    if header is None or header.is_slide:
        return
    if header.is_annotation:
        what = f"a DICOM annotation ({header.modality}) and no image"
        raise not_read(what, "Give the DICOM slide that it belongs to.", path)
    what = f"a DICOM image of radiology or the like (modality {header.modality or 'not stated'}) and no slide"
    raise not_read(what, FOR_RADIOLOGY, path)
