"""One sitting at some images: their document, with its journal, its files and its checks."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import shapely

from goldseed.authoring import palette, reshaping
from goldseed.authoring.checks import Checker, ProblemKind, Rules
from goldseed.authoring.colors import with_own_colors
from goldseed.authoring.document import GoldDocument
from goldseed.authoring.edits import Edit, ShapeChange
from goldseed.authoring.journal import Journal
from goldseed.authoring.proposals import ProposalFile
from goldseed.authoring.signing import SignOffs
from goldseed.authoring.storage import GoldFiles, places
from goldseed.gold import formats
from goldseed.gold.errors import InputError, warn
from goldseed.gold.images import ImageFile, image_paths, is_zarr, open_image
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import scheme
from goldseed.gold.read_options import DEFAULT_OPTIONS, ReadOptions
from goldseed.gold.shapes import AREAS, NO_SHAPES, Shapes
from goldseed.workflows.curating import Curation


class EditingSession:
    """`start` gives the images, and the gold of those for which nothing is saved at `target` yet."""

    def __init__(
        self,
        images: Mapping[str, Path],
        start: Gold,
        target: Path,
        curation: Curation | None = None,
        reading: ReadOptions = DEFAULT_OPTIONS,
    ) -> None:
        self.images, self.curation, self.reading = dict(images), curation, reading
        self.files = GoldFiles(target, start.items)
        self.model = ""
        """The Segment Anything model's name or folder, if it is not the default one."""
        self._proposals = ProposalFile(target, self.files.is_folder)
        self.also_saved: list[Callable[[], None]] = []
        """Each is called once the gold is written, and saves what belongs with it."""
        self.source: Path | None = None
        """Another tool's file that the gold was read from."""
        self.journal_error: InputError | None = None
        """Why the last edit could not be journalled, if it could not."""
        self._journal = Journal(target)
        try:
            self._load(start)
        except BaseException:
            self.close()
            raise

    @classmethod
    def open(
        cls,
        paths: Sequence[Path],
        gold: Path | None = None,
        mpp: float | None = None,
        reading: ReadOptions = DEFAULT_OPTIONS,
    ) -> EditingSession:
        """Images and folders of them, with gold in any format. By default it lies beside them.

        `mpp` is for the images that do not say how many microns a pixel has. It is saved with the gold.
        """
        if mpp is not None and not 0 < mpp < math.inf:
            raise InputError(f"a pixel cannot be {mpp} microns", "Give a number above 0.")
        images = image_paths(paths)
        items = [item.but(mpp=item.mpp or mpp) for item in _readable(images, reading)]
        several = len(images) > 1 or _is_folder(paths[0])
        source, target = places(gold or _beside(paths, several), len(items) > 1)
        found = formats.read(source, items, reading) if source else Gold()
        if source:
            state = "holds later work, and is opened" if target.exists() else "is where edits are saved"
            warn(f"{source.name} is left as it is. {target} {state}.")
        bound = {item.name: item for item in found.items}
        pairs = [(bound.get(item.name, item), found.shapes.get(item.name, NO_SHAPES)) for item in items]
        start = Gold.of(pairs, found.labels, found.author)
        session = cls({item.name: images[item.name] for item in items}, start, target, reading=reading)
        session.source = source
        return session

    def _load(self, start: Gold) -> None:
        saved = [gold for item in start.items if (gold := self.files.read(item.name))]
        shapes = start.shapes | {name: some for gold in saved for name, some in gold.shapes.items()}
        declared = [label for gold in saved for label in gold.labels] if saved else start.labels
        labels = with_own_colors(scheme(declared, (shape for some in shapes.values() for shape in some)))
        labels = labels if any(label.hotkey for label in labels) else palette.with_hotkeys(labels)
        author = saved[0].author if saved else start.author
        items = {item.name: item for gold in (start, *saved) for item in gold.items}
        self.document = GoldDocument(
            Gold(labels, tuple(items.values()), shapes, author), self._proposals.read()
        )
        self._checkers: dict[str, Checker] = {}
        self._mark_saved()
        target = self.files.target
        signed = target / "sign-off.toml" if self.files.is_folder else target.with_suffix(".sign-off.toml")
        self.sign_offs = SignOffs(signed, self.document)
        self.document.listeners.append(self._track)
        self._recover()
        self.document.listeners.insert(0, self._record)

    def _recover(self) -> None:
        edits = self._journal.recover()
        named = {change.item for edit in edits for change in edit.changes}
        if strangers := sorted(named - set(self.document.items)):
            problem = f"it has unsaved edits of {strangers[0]}, which is not among these images"
            raise InputError(
                problem, "Open all its images, and save or discard them.", path=self.files.target
            )
        for edit in edits:
            self.document.do(edit)
        if edits:
            warn(f"Unsaved work was recovered: {len(edits):,} edit{'s' * (len(edits) > 1)}.")

    def _record(self, edit: Edit, inverse: Edit) -> None:
        try:
            self._journal.append(edit)
            self.journal_error = None
        except InputError as error:  # the edit stands, and the curator must still be able to save it
            self.journal_error = error

    def _track(self, edit: Edit, inverse: Edit) -> None:
        self.unsaved = True
        if edit.labels is not None:
            rules = Rules.of(edit.labels)
            self._checkers = {name: old for name, old in self._checkers.items() if old.rules == rules}
        for change in edit.changes:
            (self._edited if change.layer == "gold" else self._reviewed).add(change.item)
            if change.layer == "gold" and change.item in self._checkers:
                self._checkers[change.item].touched(change.ids)

    def _mark_saved(self) -> None:
        self._saved = self.document.gold()
        self._edited: set[str] = set()
        self._reviewed: set[str] = set()
        """The images whose proposals have changed."""
        self.unsaved = False

    def image(self, name: str) -> ImageFile:
        return open_image(self.images[name], self.reading.chosen_plane)

    def checker(self, name: str) -> Checker:
        if name not in self._checkers:
            document = self.document
            self._checkers[name] = Checker(document.items[name], document.index(name), document.labels)
        return self._checkers[name]

    def _to_write(self) -> list[str]:
        """Each file holds the palette. An image that has shapes but no file came from another tool."""
        document, has = self.document, self.files.has
        repainted = document.labels != self._saved.labels
        names = [
            name
            for name in document.items
            if name in self._edited or (repainted if has(name) else document.count(name))
        ]
        first = next(iter(document.items))
        return names or ([] if any(map(has, document.items)) else [first])

    def save(self, *, overwrite: bool = False) -> None:
        """Write what has changed. Gold may not cross itself, so that is repaired first, as an edit."""
        self._repair()
        if self.curation:
            self.curation.prepare_saving()
        self.files.write(self.document.gold(), self._to_write(), overwrite=overwrite)
        for save in self.also_saved:
            save()
        self._proposals.write(self.document, self._reviewed)
        self._journal.clear()
        self.journal_error = None
        self._mark_saved()

    def _repair(self) -> None:
        changes = []
        for name in sorted(self._edited):
            areas = self.document.shapes(name).where(lambda shape: shape.type in AREAS)
            crossed = areas.take(~shapely.is_valid(areas.geometry))
            mended = Shapes(reshaping.with_outline(shape, reshaping.region(shape)) for shape in crossed)
            if crossed:
                changes.append(
                    ShapeChange.between(name, crossed, mended.where(lambda s: not s.geometry.is_empty))
                )
                warn(f"Outlines that crossed themselves were repaired: {len(crossed):,} in {name}.")
        if changes:
            self.document.do(Edit("Repair outlines", tuple(changes)))

    def export_path(self, path: Path, format: str) -> Path:
        """Where an export to `path` would go. It never takes the place of the gold or of its source."""
        target = formats.FORMATS[format]
        if target.one_image and len(self.document.items) > 1:
            path = path.with_name(path.name.removesuffix(target.ending))  # it becomes a folder
        elif not path.suffix:
            path = path.with_name(path.name + target.ending)
        if path.suffix.lower() not in ("", ".zip", target.ending):
            raise InputError(f"{target.title} goes in a {target.ending} file", "Change the name.", path=path)
        for own in filter(None, (self.files.target, self.source)):
            if path.resolve().is_relative_to(own.resolve()):
                raise InputError("the gold that is open comes from it", "Export under a new name.", path=path)
        return path

    def export(self, path: Path, format: str, *, replace: bool = False) -> list[Path]:
        """Write a copy in any format."""
        path = self.export_path(path, format)
        if path.exists() and not replace:
            raise InputError("it exists already", "Export under a new name.", path=path)
        self._repair()
        return formats.write(self.document.gold(), path, format)

    def merge(self) -> None:
        """Take in what was saved elsewhere meanwhile. Where both changed a shape, the change here stands."""
        document, changes = self.document, []
        labels = list(document.labels)
        for name in self.files.changed(document.items):
            if theirs := self.files.read(name):
                base = self._saved.shapes[name]
                mine = set(ShapeChange.between(name, base, document.shapes(name)).ids)
                other = ShapeChange.between(name, base, theirs.shapes[name])
                put = Shapes(shape for shape in other.put if shape.id not in mine)
                changes.append(ShapeChange(name, put, tuple(id for id in other.removed if id not in mine)))
                labels += theirs.labels
                self._saved = self._saved.but(shapes=self._saved.shapes | theirs.shapes)
        if changes:
            document.do(Edit("Merge with the file", tuple(changes), scheme(labels)))

    def sign_off(self, curator: str, images: Iterable[str]) -> None:
        """Save, and record who vouches for these images as they now are."""
        images = list(images)
        if not curator.strip():
            raise InputError("signing off needs a name")
        for name in images:
            if any(problem.kind is ProblemKind.UNSETTLED for problem in self.checker(name).work().problems):
                raise InputError(f"{name} has disagreements that are not settled", "Settle them first.")
        self._edited |= set(images)
        self.document.author = self.document.author or curator.strip()
        self.save()
        self.sign_offs.sign(curator.strip(), images)

    def close(self, *, discard: bool = False) -> None:
        """Unless they are discarded, unsaved edits come back when this gold is next opened."""
        if discard:
            self._journal.clear()
        self._journal.close()


def _readable(images: Mapping[str, Path], reading: ReadOptions) -> list[Item]:
    items, errors = [], []
    for name, path in images.items():
        try:
            items.append(open_image(path, reading.chosen_plane).item(name))
        except InputError as error:
            errors.append(error)
    if not items:
        raise errors[0]
    for problem in errors:
        warn(f"{problem.path} is left out: {problem.problem}")
    return items


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not is_zarr(path)


def _beside(paths: Sequence[Path], several: bool) -> Path:
    if not several:
        return paths[0].with_name(f"{Item(paths[0].name).stem}.geojson")
    folders = [path.resolve() if _is_folder(path) else path.resolve().parent for path in paths]
    return Path(os.path.commonpath(folders)) / "gold"
