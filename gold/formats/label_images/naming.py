"""What the name of a label image says: that it is one, of which image, and of which kind."""

from __future__ import annotations

import posixpath
import re

_ENDING = re.compile(r"\.(png|tiff?)$", re.IGNORECASE)
_WORDS = r"(cp_)?masks?|labels?|lbl|seg|segmentations?|gt|instances?|classes"
_SUFFIX = re.compile(rf"[_.-]({_WORDS})$", re.IGNORECASE)
_FOLDER = re.compile(rf"(^|[/_ -])({_WORDS}|segmentation(class|object)|annotations|ground.?truth)/", re.I)
_INSTANCES = re.compile(r"_cp_masks$|instance|segmentationobject", re.IGNORECASE)
_CLASSES = re.compile(r"class(es)?$|semantic", re.IGNORECASE)


def _stem(name: str) -> str:
    return _ENDING.sub("", name).removesuffix(".ome")


def image_stem(name: str) -> str:
    """
    >>> image_stem("day1/a_cp_masks.tif"), image_stem("masks/a.png")
    ('day1/a', 'masks/a')
    """
    return _SUFFIX.sub("", _stem(name))


def is_named_as_mask(name: str) -> bool:
    stem = _stem(name)
    return bool(_SUFFIX.search("_" + posixpath.basename(stem)) or _FOLDER.search(name))


def named_kind(name: str, *, is_8_bit: bool) -> str:
    """Either "instances" or "classes", if the file's name or else its folder's says which."""
    *folders, stem = _stem(name).split("/")
    # Cellpose saves a_masks.png with 16 bits. With 8, that name is used for any kind of mask.
    if stem.lower().endswith("_masks") and not is_8_bit:
        return "instances"
    for part in (stem, *folders[-1:]):
        if _INSTANCES.search(part):
            return "instances"
        if _CLASSES.search(part):
            return "classes"
    return ""


def masks_among(names: list[str]) -> list[str]:
    """Those that are named as label images. If none is, all that might be."""
    images = [name for name in names if _ENDING.search(name)]
    return [name for name in images if is_named_as_mask(name)] or images
