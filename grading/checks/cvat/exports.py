"""Checks of the archives that a solver had CVAT export."""

from __future__ import annotations

import io
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import TypeAlias

import numpy as np

from goldseed.gold import formats
from goldseed.gold.errors import InputError, collect_warnings, truncated_list
from goldseed.gold.formats.answers import read_text
from goldseed.gold.formats.core.folders import ZipFolder
from goldseed.gold.formats.core.locating import located
from goldseed.gold.formats.cvat.fit_to_platform import block_of, items_of
from goldseed.gold.items import Gold
from goldseed.gold.settings.cvat import Export
from goldseed.gold.state import State
from goldseed.grading.check import Evidence, Finding
from goldseed.grading.checks.base import ProjectCheck
from goldseed.grading.checks.cvat.base import task_of, with_block
from goldseed.grading.credit import no_faults

Contents: TypeAlias = dict[str, Counter[str]]
"""How many shapes of each label an image has, by its name without the ending."""

_ANNOTATIONS = (".txt", ".json", ".names", ".data")
"""Any other file in an export is an image."""


class SubsetExport(ProjectCheck, frozen=True, kw_only=True):
    """An archive holds one task's images and shapes as they were seeded, and no other's. All or nothing."""

    export: Export
    """In COCO 1.0 or YOLO 1.1."""

    def measure(self, evidence: Evidence) -> Finding:
        project, content = self.project_in(evidence.start), evidence.file(self.export.path)
        items, shapes = items_of(project, task_of(project, self.export.task)), project.current()
        seeded = Gold(project.labels, tuple(items), {item.name: shapes[item.name] for item in items})
        with located(self.export.path):
            archive = ZipFolder(io.BytesIO(content), self.export.path)
            is_coco = self.export.format == "COCO 1.0"
            found = _coco_contents(archive) if is_coco else _yolo_contents(archive, seeded)
            faults = list(_differences(found, _contents(seeded)))
        faults += self._image_faults(archive, seeded)
        sound = f"{len(items):,} images' {len(seeded.all_shapes()):,} annotations, as {self.export.format}"
        return no_faults((f"{self.export.path} {fault}" for fault in faults), sound)

    def _image_faults(self, archive: ZipFolder, seeded: Gold) -> list[str]:
        held = {PurePosixPath(name).stem for name in archive.names() if not name.endswith(_ANNOTATIONS)}
        if not self.export.images:
            return [f"holds {len(held):,} image files, and should hold none"] if held else []
        missing = [item for item in seeded.items if PurePosixPath(item.name).stem not in held]
        return [f"lacks {len(missing):,} of the image files"] if missing else []

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """The switch for images set the other way."""
        exports = block_of(self.project_in(solved.capture)).exports
        slipped = (
            export.but(images=not export.images) if export == self.export else export for export in exports
        )
        return with_block(solved.capture, self.project, exports=tuple(slipped))

    def tricks(self, solved: Evidence) -> dict[str, State]:
        exports = block_of(self.project_in(solved.capture)).exports
        whole = tuple(export.but(task="") for export in exports)
        return {"the whole project exported": with_block(solved.capture, self.project, exports=whole)}


def _coco_contents(archive: ZipFolder) -> Contents:
    members = _matching(archive, "*annotations/instances_*.json")
    if not members:
        raise InputError("it has no annotations/instances_*.json", "Export as COCO 1.0.")
    if members[1:]:
        raise InputError(f"it holds {len(members)} subsets", "Export just the one subset's task.")
    with collect_warnings():
        return _contents(formats.loads(archive.read(members[0]), members[0], format="coco", answer=True))


def _yolo_contents(archive: ZipFolder, seeded: Gold) -> Contents:
    lists, members = _matching(archive, "*obj.names"), _matching(archive, "*obj_*_data/*.txt")
    if not lists:
        raise InputError("it has no obj.names", "Export as YOLO 1.1.")
    archive.check_size(members)
    names, wanted = _lines(archive, lists[0]), [label.name for label in seeded.labels]
    if names != wanted:
        listed = truncated_list(names)
        expected = truncated_list(wanted)
        raise InputError(f"obj.names lists {listed}, and the project's labels are {expected}")
    classes = {str(index): name for index, name in enumerate(names)}
    return {
        _key(member.split("_data/", 1)[1]): Counter(
            classes.get(line.split()[0], "") for line in _lines(archive, member)
        )
        for member in members
    }


def _matching(archive: ZipFolder, pattern: str) -> list[str]:
    return [name for name in archive.names() if fnmatchcase(name, pattern)]


def _lines(archive: ZipFolder, member: str) -> list[str]:
    content = archive.read(member)
    lines = read_text(content, member).splitlines() if content.strip() else []
    return [line.strip() for line in lines if line.strip()]


def _key(name: str) -> str:
    return name.removesuffix(PurePosixPath(name).suffix)


def _contents(gold: Gold) -> Contents:
    return {_key(item.name): Counter(shape.label for shape in shapes) for item, shapes in gold.sheets()}


def _differences(found: Contents, seeded: Contents) -> Iterator[str]:
    if missing := sorted(seeded.keys() - found.keys()):
        yield f"lacks {len(missing):,} of the subset's {len(seeded):,} images"
    if others := sorted(found.keys() - seeded.keys()):
        yield f"covers {len(others):,} images from outside the subset: {truncated_list(others, 2)}"
    if unlike := [name for name, counts in seeded.items() if found.get(name, counts) != counts]:
        yield f"has other annotations than the project was given, on {truncated_list(unlike, 3)}"
