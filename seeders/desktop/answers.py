"""Finding a solver's annotation files, and reading them as they were meant."""

from __future__ import annotations

import posixpath
import unicodedata
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

from goldseed.gold import formats
from goldseed.gold.errors import InputError, collect_warnings, truncated_list, warn
from goldseed.gold.items import Item
from goldseed.gold.platforms import Platform
from goldseed.gold.settings.desktop import DesktopProject
from goldseed.gold.shapes import NO_SHAPES, Shapes, ShapeType
from goldseed.gold.state import SOLVER, Annotation, Project
from goldseed.seeders.base import Seeder
from goldseed.seeders.compare import shape_difference

ENDINGS = (".json", ".geojson", ".xml")
"""Of the files that may be an answer under another name."""


@dataclass(frozen=True)
class AnswerReader:
    """Takes what is unambiguous, and warns of each file, label or tag that does not count."""

    project: Project
    """As it was pushed."""
    places: DesktopProject
    platform: Platform
    read: Callable[[str], bytes | None]
    """The content of the file at a path in the solver's folder, if there is one."""
    added: Collection[str] = ()
    """The files with one of the `ENDINGS` that the solver added to the folder."""

    def annotations(self) -> tuple[Annotation, ...]:
        annotations = tuple(self._annotation(item) for item in self.project.items)
        if self.places.saved == self.places.given or not all(found.by_solver for found in annotations):
            self._name_strays()
        return annotations

    def _annotation(self, item: Item) -> Annotation:
        """What the solver saved for an item or, failing that, what is in the file that it was given."""
        try:
            place, shapes = self._answer(item)
        except InputError as error:
            warn(str(error))
            return Annotation(item.name, NO_SHAPES, SOLVER, fault=str(error))
        if shapes is None:
            return Annotation(item.name, fault=f"{self._saved(item)}: the file is missing.")
        as_given = place == self._given(item) != self._saved(item)
        return Annotation(item.name, self._as_meant(shapes, place), "" if as_given else SOLVER)

    def _answer(self, item: Item) -> tuple[str, Shapes | None]:
        saved, given = self._saved(item), self._given(item)
        namesakes = self._namesakes.get(item.name, [])
        # Where the answer is to be saved over the given file, only a change shows that it was.
        shapes = self._edited_in_place(item) if namesakes and saved == given else self._shapes(saved, item)
        if shapes is not None:
            if namesakes:
                warn(f"{truncated_list(namesakes)} did not count, since {saved} is there")
            return saved, shapes
        found = self._readable(namesakes, item)
        if not found:
            return given, self._shapes(given, item)
        if in_output := {place: found[place] for place in found if place.startswith("output/")}:
            found = in_output
        elif (edited := self._edited_in_place(item)) is not None:
            found[given] = edited
        (place, shapes), *others = found.items()
        if any(shape_difference(shapes, other, Seeder.tolerance) for _, other in others):
            problem = f"{' and '.join(found)} differ, and each could be the answer for {item.name}"
            raise InputError(problem, f"Save the right one as {saved}.")
        warn(f"{place} was taken for {saved}")
        return place, shapes

    def _shapes(self, place: str, item: Item) -> Shapes | None:
        if (content := self.read(place)) is None:
            return None
        with collect_warnings():
            return formats.loads(content, place, [item], answer=True).all_shapes()

    def _readable(self, places: list[str], item: Item) -> dict[str, Shapes]:
        found = {}
        for place in places:
            try:
                if (shapes := self._shapes(place, item)) is not None:
                    found[place] = shapes
            except InputError as error:
                warn(f"{place} did not count: {error.problem}")
        return found

    def _edited_in_place(self, item: Item) -> Shapes | None:
        """What the given file holds, if the solver has changed that."""
        place = self._given(item)
        shapes = self._readable([place], item).get(place)
        changed = shapes is not None and shape_difference(self._pushed[item.name], shapes, Seeder.tolerance)
        return shapes if changed else None

    @cached_property
    def _pushed(self) -> dict[str, Shapes]:
        return self.project.current()

    def _saved(self, item: Item) -> str:
        return self.places.saved.format(stem=item.stem)

    def _given(self, item: Item) -> str:
        return self.places.given.format(stem=item.stem)

    @cached_property
    def _unexpected(self) -> list[str]:
        expected = {place for item in self.project.items for place in (self._saved(item), self._given(item))}
        return [place for place in self.added if place not in expected]

    @cached_property
    def _namesakes(self) -> dict[str, list[str]]:
        """By item, the added files that are named after it alone, as `a.jpg.json` and `A.xml` are."""
        owners: dict[str, set[str]] = {}
        for item in self.project.items:
            for name in (item.name, item.stem, posixpath.basename(item.name), posixpath.basename(item.stem)):
                owners.setdefault(_loosely(name), set()).add(item.name)
        namesakes: dict[str, list[str]] = {}
        for place in self._unexpected:
            parts = _loosely(posixpath.splitext(place)[0]).split("/")
            tails = ("/".join(parts[first:]) for first in range(len(parts)))
            items = next((owners[tail] for tail in tails if tail in owners), set())
            if len(items) == 1:
                namesakes.setdefault(min(items), []).append(place)
        return namesakes

    def _name_strays(self) -> None:
        known = {place for places in self._namesakes.values() for place in places}
        if strays := [place for place in self._unexpected if place not in known]:
            expected = self.places.saved.format(stem="NAME")
            warn(f"{truncated_list(strays)} did not count as an image's annotations: those go in {expected}")

    def _as_meant(self, shapes: Shapes, place: str) -> Shapes:
        """The shapes with their labels spelled as the task's are, and without tags that it has no use for."""
        spelled = {label: self._spelled(label) for label in set(shapes.labels)}
        if any(label != right for label, right in spelled.items()):
            shapes = Shapes(shape.but(label=spelled[shape.label]) for shape in shapes)
        tags = {shape.label for shape in shapes if shape.type is ShapeType.TAG}
        if unused := tags - self._tag_labels:
            warn(f"{place}: image flags are no part of this task, and were left out: {_quoted(unused)}")
            shapes = shapes.where(lambda shape: shape.type is not ShapeType.TAG or shape.label not in unused)
        if self._labels and (unknown := set(shapes.labels) - self._labels - {""}):
            warn(f"{place} has labels that are not among those given: {_quoted(unknown)}")
        return shapes

    @property
    def _labels(self) -> set[str]:
        return {label.name for label in self.project.labels} | set(self.places.new_labels)

    def _spelled(self, typed: str) -> str:
        """The one label that differs from what was typed only in capitals and spaces."""
        alike = [label for label in self._labels if _loosely(label) == _loosely(typed)]
        return alike[0] if len(alike) == 1 else typed

    @cached_property
    def _tag_labels(self) -> set[str]:
        types = (ShapeType.TAG, None) if ShapeType.TAG in self.platform.shapes else (ShapeType.TAG,)
        return {label.name for label in self.project.labels if label.type in types}


def _loosely(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _quoted(labels: set[str]) -> str:
    return truncated_list(map(repr, sorted(labels)))
