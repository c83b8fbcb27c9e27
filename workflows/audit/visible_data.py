"""All that a solver can read, taken apart into words, shapes and files, each with the place that it is in."""

from __future__ import annotations

import mmap
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

import msgspec

from goldseed.fixtures.build import INSTRUCTION
from goldseed.fixtures.task import Exercise
from goldseed.gold.files import explained, files_under
from goldseed.gold.shapes import Shape, Shapes
from goldseed.gold.state import State

Place: TypeAlias = tuple[str, ...]
"""A public file's path alone, or the fields that lead to a part of a state."""

FILE_NAMES: Place = ("the names of the public files",)
_LONGEST_TEXT = 16 << 20


def named(place: Place) -> str:
    return ".".join(place)


def notes_of(shape: Shape) -> str:
    """A shape's metadata, without its label."""
    return " ".join([shape.id, shape.name, shape.track or "", _spelt(shape.attributes)]).strip()


def _spelt(values: Mapping[str, object]) -> str:
    return " ".join(f"{name}: {value}" for name, value in values.items())


def parts(value: object, place: Place = ()) -> Iterator[tuple[Place, str | Shapes]]:
    """The words and shapes in any record. Plain values that are listed together stay together."""
    if isinstance(value, Shapes):
        yield place, value
        yield from ((place, notes) for notes in map(notes_of, value) if notes)
    elif isinstance(value, msgspec.Struct):
        for name in value.__struct_fields__:
            yield from parts(getattr(value, name), (*place, name))
    elif isinstance(value, bytes):
        yield place, value.decode(errors="ignore")
    elif isinstance(value, dict):
        yield from [(place, _spelt(value))] if _plain(value.values()) else parts([*value.items()], place)
    elif isinstance(value, list | tuple):
        if _plain(value):
            yield place, " ".join(map(str, value))
        else:
            yield from (part for member in value for part in parts(member, place))
    elif value:
        yield place, str(value)


def _plain(values: Iterable[object]) -> bool:
    return all(isinstance(value, str | int | float) for value in values)


@dataclass(frozen=True)
class SolverVisibleData:
    texts: Mapping[Place, list[str]] = field(default_factory=dict)
    shapes: Mapping[Place, list[Shape]] = field(default_factory=dict)
    files: Mapping[Place, Path | bytes] = field(default_factory=dict)
    """Those that are not read as text."""
    state: State = field(default_factory=State)

    @classmethod
    def of_state(cls, state: State) -> SolverVisibleData:
        texts: dict[Place, list[str]] = defaultdict(list)
        shapes: dict[Place, list[Shape]] = defaultdict(list)
        for place, part in parts(state, ("start",)):
            if isinstance(part, Shapes):
                shapes[place] += part
            elif part:
                texts[place].append(part)
        return cls(texts, shapes, state=state)

    @classmethod
    def of(cls, exercise: Exercise) -> SolverVisibleData:
        """What the recipe gives out. Of the documents that take rendering there are only the names."""
        written: dict[Place, bytes] = {
            (path,): content for path, content in exercise.documents.items() if isinstance(content, bytes)
        }
        media = [item.path for project in exercise.solved.projects for item in project.items]
        words = {(INSTRUCTION,): [exercise.instruction], FILE_NAMES: [*exercise.documents, *media]}
        return cls.of_state(exercise.start)._with(words, {})._reading(written)

    def with_folder(self, public: Path) -> SolverVisibleData:
        """With the public files as they were built."""
        files = _listed(public)
        return self._with({FILE_NAMES: [*map(named, files)]}, {})._reading(files)

    def with_pushed(self, work: Path) -> SolverVisibleData:
        """With the solver's folder. The shapes in an application's own files are in the state already."""
        files = _listed(work)
        return self._with({("access.md",): [_as_text(work / "access.md") or ""]}, files)

    def _reading(self, files: Mapping[Place, Path | bytes]) -> SolverVisibleData:
        texts = {place: [text] for place, file in files.items() if (text := _as_text(file)) is not None}
        return self._with(texts, {place: file for place, file in files.items() if place not in texts})

    def _with(
        self, texts: Mapping[Place, list[str]], files: Mapping[Place, Path | bytes]
    ) -> SolverVisibleData:
        joined = {place: [*self.texts.get(place, ()), *more] for place, more in texts.items()}
        return replace(self, texts={**self.texts, **joined}, files={**self.files, **files})

    def without(self, disclosed: Collection[str]) -> SolverVisibleData:
        """Less the files of those paths, and the parts of the state under fields of those names."""
        hidden = set(disclosed).isdisjoint
        return replace(
            self,
            texts={place: texts for place, texts in self.texts.items() if hidden(place)},
            shapes={place: shapes for place, shapes in self.shapes.items() if hidden(place)},
        )

    def saying(self, words: str) -> list[Place]:
        return [place for place, texts in self.texts.items() if any(words in text for text in texts)]

    def holding(self, words: str) -> list[Place]:
        """As `saying`, but also in the bytes of pictures, slides and all other files."""
        needle = words.encode(errors="surrogateescape")
        found = [place for place, file in self.files.items() if _holds(file, needle)]
        return list(dict.fromkeys([*self.saying(words), *found]))


def _listed(folder: Path) -> dict[Place, Path]:
    return {(path.relative_to(folder).as_posix(),): path for path in files_under(folder) if path.is_file()}


@contextmanager
def _opened(file: Path | bytes) -> Iterator[bytes | mmap.mmap]:
    """A file's content. A slide may run to gigabytes, so it is mapped and not read."""
    if isinstance(file, bytes):
        yield file
        return
    with explained(file, "read"), file.open("rb") as stream:
        empty = not file.stat().st_size
        with nullcontext(b"") if empty else mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
            yield content


def _as_text(file: Path | bytes) -> str | None:
    """None for a PDF too, whose numbers are those of its typesetting."""
    with _opened(file) as content, suppress(UnicodeDecodeError):
        if len(content) <= _LONGEST_TEXT and b"\0" not in content[:1024] and content[:5] != b"%PDF-":
            return content[:].decode()
    return None


def _holds(file: Path | bytes, needle: bytes) -> bool:
    with _opened(file) as content:
        return content.find(needle) >= 0
