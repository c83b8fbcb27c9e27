"""Applications that keep one annotation file for each image: ASAP, ImageScope, labelme, and plain files."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Collection, Iterator

from goldseed.gold import formats
from goldseed.gold.errors import collect_warnings
from goldseed.gold.files import files_under, inside, read_bytes, write_atomic
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import scheme
from goldseed.gold.platforms import PLATFORMS
from goldseed.gold.settings.desktop import DesktopProject
from goldseed.gold.shapes import Shape, Shapes
from goldseed.gold.state import Project, State
from goldseed.seeders.base import Access, Launch
from goldseed.seeders.desktop.answers import ENDINGS, AnswerReader
from goldseed.seeders.folder import FolderSeeder

_Reader = Callable[[str], bytes | None]
"""The content of the file at a path in the solver's folder, if there is one."""


class DesktopSeeder(FolderSeeder):
    """A project with no `desktop` block has no annotation files: its answer is an output file."""

    def push(self, state: State) -> None:
        self._write(dict(self._given(state)))
        (self.target.work / "output").mkdir(exist_ok=True)

    def solve(self, start: State, solved: State) -> None:
        self._write(dict(self._saved(solved)))

    def pull(self, start: State) -> State:
        return self._captured(start, self._read, self._added())

    def rehearse(self, start: State, state: State) -> State:
        saved = dict(self._saved(state))
        files = dict(self._given(start)) | saved
        with collect_warnings():  # no solver wrote these files
            return self._captured(start, files.get).with_files(saved)

    def access(self, start: State) -> Access:
        places = [(item, block) for project, block in _with_files(start) for item in project.items]
        notes = [
            f"Open {item.path} in {self.platform.title} with {block.given.format(stem=item.stem)}, "
            f"and save as {block.saved.format(stem=item.stem)}."
            for item, block in places[:3]
        ]
        return Access(notes=(*notes, *([f"Likewise for {len(places) - 3} more."] if places[3:] else [])))

    def _write(self, files: dict[str, bytes]) -> None:
        for done, (place, content) in enumerate(files.items()):
            self.target.progress("Writing annotations", done, len(files))
            write_atomic(inside(self.target.work, place), content)

    def _read(self, place: str) -> bytes | None:
        path = inside(self.target.work, place)
        return read_bytes(path) if path.is_file() else None

    def _added(self) -> list[str]:
        """The files that may hold annotations, but for those that the task itself ships."""
        work, public = self.target.work, self.target.public
        paths = [path.relative_to(work) for path in files_under(work) if path.suffix.lower() in ENDINGS]
        return [path.as_posix() for path in paths if not (public / path).exists()]

    def _given(self, state: State) -> Iterator[tuple[str, bytes]]:
        for project, block in _with_files(state):
            shapes = project.current()
            yield from (self._file(project, item, shapes[item.name], block.given) for item in project.items)

    def _saved(self, state: State) -> Iterator[tuple[str, bytes]]:
        for project, block in _with_files(state):
            worked = {work.item: work.shapes for work in project.annotations if work.by_solver}
            items = (item for item in project.items if item.name in worked)
            yield from (self._file(project, item, worked[item.name], block.saved) for item in items)

    def _file(self, project: Project, item: Item, shapes: Shapes, pattern: str) -> tuple[str, bytes]:
        place = pattern.format(stem=item.stem)
        # labelme finds the image by its path from the annotation file.
        image = item.but(name=posixpath.relpath(item.path, posixpath.dirname(place) or "."), path="")
        shown = shapes if self.platform.attributes else Shapes(map(_score_in_name, shapes))
        with collect_warnings():  # the read-back shows whether anything that matters was lost
            content = formats.dumps(Gold(project.labels, (image,), {image.name: shown}), self.platform.format)
        return place, content

    def _captured(self, start: State, read: _Reader, added: Collection[str] = ()) -> State:
        return State(tuple(self._project(project, read, added) for project in start.projects), start.accounts)

    def _project(self, project: Project, read: _Reader, added: Collection[str]) -> Project:
        if not project.desktop:
            return project
        annotations = AnswerReader(project, project.desktop, self.platform, read, added).annotations()
        labels = scheme(project.labels, (shape for annotation in annotations for shape in annotation.shapes))
        return project.but(labels=labels, annotations=annotations, predictions=())


def _with_files(state: State) -> Iterator[tuple[Project, DesktopProject]]:
    return ((project, project.desktop) for project in state.projects if project.desktop)


def _images(state: State) -> list[str]:
    """Their paths, written so that none can be taken for a program's option."""
    return [f"./{item.path}" for project in state.projects for item in project.items]


def _score_in_name(shape: Shape) -> Shape:
    """These applications have no field for a score, but show a name."""
    return shape if shape.score is None else shape.but(name=f"{shape.name} score {shape.score:.2f}".strip())


class AsapSeeder(DesktopSeeder):
    platform = PLATFORMS["asap"]

    def launch(self, start: State) -> Launch:
        releases = "https://github.com/computationalpathologygroup/ASAP/releases"
        return Launch("ASAP", tuple(_images(start)[:1]), releases)


class ImageScopeSeeder(DesktopSeeder):
    platform = PLATFORMS["imagescope"]

    def launch(self, start: State) -> Launch:
        makers = "https://www.leicabiosystems.com (Aperio ImageScope, for Windows only)"
        return Launch("ImageScope", tuple(_images(start)[:1]), makers)


class LabelmeSeeder(DesktopSeeder):
    platform = PLATFORMS["labelme"]

    def launch(self, start: State) -> Launch:
        images = _images(start)
        arguments = [posixpath.dirname(images[0])] if images[1:] else images
        names = dict.fromkeys(label.name for project in start.projects for label in project.labels)
        if names and not any("," in name for name in names):  # labelme splits the list at commas
            arguments.append(f"--labels={','.join(names)}")
        return Launch("labelme", tuple(arguments), "https://github.com/wkentaro/labelme")


class FilesSeeder(DesktopSeeder):
    platform = PLATFORMS["files"]
