"""The file endings of the images that goldseed reads, and the names of those that it does not."""

from __future__ import annotations

from pathlib import Path

from goldseed.gold.errors import InputError

PHOTO_ENDINGS = frozenset({".png", ".jpg", ".jpeg", ".bmp", ".webp"})
TIFF_ENDINGS = frozenset({".tif", ".tiff", ".btf", ".qptiff"})
SLIDE_ENDINGS = frozenset({".svs", ".ndpi", ".scn", ".mrxs", ".vms", ".vmu", ".bif", ".svslide", ".dcm"})
IMAGE_ENDINGS = PHOTO_ENDINGS | TIFF_ENDINGS | SLIDE_ENDINGS | {".zarr"}

FOR_RADIOLOGY = "Export the slices that you need as PNG or TIFF, with the window that they are read in."
_FOR_MICROSCOPY = "Convert it to OME-TIFF or OME-Zarr, for example with Bio-Formats."
_FOR_PHOTOS = "Export it as PNG, JPEG or TIFF."
_NOT_READ = (
    ((".nii", ".nii.gz"), "a NIfTI volume (radiology)", FOR_RADIOLOGY),
    ((".nrrd", ".nhdr"), "an NRRD volume (radiology)", FOR_RADIOLOGY),
    ((".mha", ".mhd"), "a MetaImage volume (radiology)", FOR_RADIOLOGY),
    ((".mgz", ".mgh"), "a FreeSurfer volume (radiology)", FOR_RADIOLOGY),
    ((".mnc",), "a MINC volume (radiology)", FOR_RADIOLOGY),
    ((".czi",), "a Zeiss CZI image", _FOR_MICROSCOPY),
    ((".nd2",), "a Nikon ND2 image", _FOR_MICROSCOPY),
    ((".lif",), "a Leica LIF image", _FOR_MICROSCOPY),
    ((".vsi", ".oib", ".oif", ".oir"), "an Olympus VSI, OIB or OIR image", _FOR_MICROSCOPY),
    ((".ims",), "an Imaris image", _FOR_MICROSCOPY),
    ((".mrc", ".dm3", ".dm4"), "an MRC or Gatan electron micrograph", _FOR_MICROSCOPY),
    ((".isyntax", ".i2syntax"), "a Philips iSyntax slide", "Export it as TIFF with Philips's software."),
    ((".kfb",), "a KFBIO slide", "Export it as SVS with KFBIO's software."),
    ((".ndpis",), "a Hamamatsu NDPIS set", "Give one of its .ndpi files, or convert it to OME-TIFF."),
    ((".zarr.zip", ".ozx"), "a zipped OME-Zarr image", "Unpack it, and give the folder."),
    ((".heic", ".heif"), "a HEIC photograph", _FOR_PHOTOS),
    ((".dng", ".cr2", ".cr3", ".nef", ".arw"), "a camera's raw file", _FOR_PHOTOS),
    ((".exr",), "an OpenEXR image", _FOR_PHOTOS),
    ((".svg",), "an SVG drawing", _FOR_PHOTOS),
    ((".pdf",), "a PDF document", "Export its pages as PNG."),
)


def not_read(what: str, mend: str, path: Path) -> InputError:
    return InputError(f"it is {what}, which goldseed does not read", mend, path=path)


def refuse_by_ending(path: Path) -> None:
    """Raise an error that names the file's format, if it is one of those that are known and not read."""
    for endings, what, mend in _NOT_READ:
        if path.name.lower().endswith(endings):
            raise not_read(what, mend, path)
