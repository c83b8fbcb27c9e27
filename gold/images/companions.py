"""Images that are made of several files."""

from __future__ import annotations

import configparser
from pathlib import Path
from xml.etree import ElementTree

from goldseed.gold.errors import InputError, truncated_list
from goldseed.gold.files import files_under, inside, read_bytes
from goldseed.gold.images import dicom


def files_of(path: Path) -> list[Path]:
    """Every file of the image at `path`, whether it is there or not. Most images are just that file."""
    if path.is_dir():
        return sorted(file for file in path.rglob("*") if file.is_file())
    return list(dict.fromkeys([path, *_companions(path)]))


def require_whole(path: Path) -> None:
    """Refuse a slide that lacks some of its files. What is left would pass for a small picture."""
    folder = path.with_suffix("")
    if path.suffix.lower() == ".mrxs" and not (folder / "Slidedat.ini").is_file():
        lack = "has no Slidedat.ini" if folder.is_dir() else "is missing"
        problem = f"a MIRAX slide keeps its pixels in the folder {folder.name}/ beside it, which {lack}"
        raise InputError(problem, "Copy that whole folder too.", path=path)
    if missing := [file.name for file in _companions(path) if not file.is_file()]:
        problem = f"it is made of several files, and lacks {truncated_list(missing)}"
        raise InputError(problem, "Copy them into the same folder, under those names.", path=path)


def _companions(path: Path) -> list[Path]:
    name = path.name.lower()
    if name.endswith(".mrxs"):
        return files_under(path.with_suffix(""))
    if name.endswith((".vms", ".vmu")):
        return [inside(path.parent, file) for file in _named_by_hamamatsu(path)]
    if name.endswith((".ome.tif", ".ome.tiff")):
        return [inside(path.parent, file) for file in _named_by_ome(path)]
    return dicom.series_of(path) if name.endswith(".dcm") else []


def _named_by_hamamatsu(path: Path) -> list[str]:
    index = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        index.read_string(read_bytes(path).decode("utf-8-sig", "replace"))
    except configparser.Error:
        return []  # opening it will say what is wrong
    keys = "imagefile", "mapfile", "optimisationfile", "macroimage"
    entries = [entry for section in index.values() for entry in section.items()]
    return [file for key, file in entries if key.startswith(keys) and file]


def _named_by_ome(path: Path) -> list[str]:
    """The other files that hold planes of its first image. They know it by a UUID, as it may be renamed."""
    import tifffile

    try:
        with tifffile.TiffFile(path) as tiff:
            notes = ElementTree.fromstring(tiff.ome_metadata or "<OME/>")
    except (OSError, ValueError, ElementTree.ParseError):
        return []  # opening it will say what is wrong
    files = {uuid.text: uuid.get("FileName", "") for uuid in notes.iterfind("{*}Image[1]//{*}UUID")}
    if len(files) < 2:
        return []
    return [file for uuid, file in files.items() if file and uuid != notes.get("UUID")]
