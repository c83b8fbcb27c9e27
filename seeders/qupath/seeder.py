"""Writes QuPath projects into the solver's folder, and reads back what QuPath saved there."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath

from goldseed.gold.errors import InputError, warn
from goldseed.gold.files import files_under, inside, write_atomic
from goldseed.gold.formats.qupath.converting import as_stored
from goldseed.gold.formats.qupath.project import (
    PROJECT_FILE,
    Files,
    ImageServer,
    dump_project,
    known_item,
    load_project,
    read_files,
)
from goldseed.gold.images import open_image
from goldseed.gold.items import Item
from goldseed.gold.platforms import PLATFORMS
from goldseed.gold.settings.qupath import QuPathImage, QuPathProject
from goldseed.gold.shapes import Shape, Shapes
from goldseed.gold.state import SOLVER, Annotation, Project, State
from goldseed.seeders.base import Access, Launch
from goldseed.seeders.compare import changed_fields, shape_difference
from goldseed.seeders.folder import FolderSeeder


class QuPathSeeder(FolderSeeder):
    platform = PLATFORMS["qupath"]
    tolerance = 0.05  # vertices are 32-bit floats, which past 262,144 are 1/32 of a pixel apart

    def connect(self) -> None:
        self._root()  # so that a bad --root is refused before anything is removed

    def push(self, state: State) -> None:
        files: dict[Path, bytes] = {}
        for project in state.projects:
            self._check_images(project)
            folder = _settings(project).folder
            written = dump_project(_hosted(project), self._root())
            files |= {inside(self.target.work, f"{folder}/{name}"): data for name, data in written.items()}
        for path, data in files.items():
            write_atomic(path, data)
        (self.target.work / "output").mkdir(exist_ok=True)

    def solve(self, start: State, solved: State) -> None:
        self.push(solved)

    def pull(self, start: State) -> State:
        projects = []
        for folder, index in self._folders(start).items():
            try:
                files = read_files(inside(self.target.work, index))
                projects.append(_loaded(files, folder, start))
            except InputError as error:
                warn(f"the project in {folder} is left out: {error}")
        return State(tuple(projects))

    def rehearse(self, start: State, state: State) -> State:
        written = {
            _settings(project).folder: dump_project(_hosted(project), PurePosixPath("/"))
            for project in state.projects
        }
        return State(tuple(_loaded(files, folder, start) for folder, files in written.items()))

    def access(self, start: State) -> Access:
        paths = [self._root() / _settings(project).folder / PROJECT_FILE for project in start.projects]
        notes = [f"In QuPath, choose File > Project > Open project, and open `{path}`." for path in paths]
        moved = "If the folder has been moved and QuPath offers to update its URIs, apply the changes."
        return Access(notes=(*notes, moved) if notes else ())

    def launch(self, start: State) -> Launch:
        arguments = ["--quiet"]
        for project in start.projects[:1]:
            arguments.append(f"--project={self._root() / _settings(project).folder / PROJECT_FILE}")
            arguments += [f"--image={item.name}" for item in project.items[:1]]
        return Launch("QuPath", tuple(arguments), "https://qupath.github.io")

    def differences(self, wanted: State, found: State) -> list[str]:
        hosted = wanted.but(projects=tuple(map(_hosted, wanted.projects)))
        differences = super().differences(hosted, found)
        for project in hosted.projects:
            if back := [made for made in found.projects if made.name == project.name]:
                differences += self._settings_differences(project, _settings(back[-1]))
        return differences

    def _root(self) -> PurePath:
        """The solver's folder, as the machine that runs QuPath will know it."""
        given = self.target.options.root
        if given is None:
            return self.target.work.absolute()
        for root in (PurePosixPath(given), PureWindowsPath(given)):
            if root.is_absolute():
                return root
        mend = r"Give the whole path of the solver's folder, such as /home/me/task or C:\Users\me\task."
        raise InputError(f"--root {given} is not an absolute path", mend)

    def _check_images(self, project: Project) -> None:
        for item in project.items:
            image = open_image(self.target.work / (item.path or item.name))
            kind = _settings(project).image(item.name).type
            if kind.startswith("BRIGHTFIELD") and len(image.channels) not in (0, 3):
                problem = f"QuPath would open it empty: its {len(image.channels)} channels are not {kind}"
                raise InputError(problem, "Give this task a slide in plain colour.", path=image.path)

    def _folders(self, start: State) -> dict[str, str]:
        """The .qpproj file in each project's folder: those pushed, then those that the solver made."""
        indexes = [
            path for path in files_under(self.target.work) if path.suffix == ".qpproj" and path.is_file()
        ]
        indexes.sort(key=lambda path: path.name == PROJECT_FILE)  # where a folder has several, that one wins
        names = [path.relative_to(self.target.work).as_posix() for path in indexes]
        found = {posixpath.dirname(name) or ".": name for name in names}
        pushed = [_settings(project).folder for project in start.projects]
        return {folder: found[folder] for folder in (*pushed, *sorted(found)) if folder in found}

    def _settings_differences(self, project: Project, found: QuPathProject) -> Iterator[str]:
        wanted = _settings(project)
        fields = "metadata", "pixel_classifiers", "object_classifiers", "scripts"
        yield from (f"{project.name}: {difference}" for difference in changed_fields(wanted, found, *fields))
        for item in project.items:
            for difference in self._image_differences(wanted.image(item.name), found.image(item.name)):
                yield f"{item.name}: {difference}"

    def _image_differences(self, wanted: QuPathImage, found: QuPathImage) -> Iterator[str]:
        yield from changed_fields(wanted, found, "type", "stains", "metadata", "description", "workflow")
        if _cores(wanted) != _cores(found):
            yield "its TMA grid came back changed"
        for field in ("detections", "tiles", "cells", "nuclei"):
            sent = Shapes(map(_storable, getattr(wanted, field)))
            if difference := shape_difference(sent, getattr(found, field), self.tolerance):
                yield f"of its {field}, {difference}"


def _settings(project: Project) -> QuPathProject:
    return project.qupath or QuPathProject()


def _cores(image: QuPathImage) -> list[object]:
    cores = image.tma.cores if image.tma else ()
    return [
        (core.name, core.missing, core.case_id, [round(edge, 2) for edge in core.bounds]) for core in cores
    ]


def _hosted(project: Project) -> Project:
    """The project as QuPath can show it: one set of annotations on each image."""
    standing = (
        Annotation(item, Shapes(map(_storable, shapes))) for item, shapes in project.current().items()
    )
    return project.but(annotations=tuple(standing), predictions=())


def _storable(shape: Shape) -> Shape:
    name = shape.name or ("" if shape.score is None else f"score {shape.score:.2f}")
    return shape.but(name=name, attributes={key: as_stored(value) for key, value in shape.attributes.items()})


def _loaded(files: Files, folder: str, start: State) -> Project:
    """A project under the name it was pushed by. One that the solver made is named after its folder."""
    items = [item for project in start.projects for item in project.items]

    def identify(name: str, server: ImageServer, relative: str) -> Item:
        path = posixpath.normpath(f"{folder}/{relative}")
        return known_item(items, name, server) or server.item(name).but(path=path)

    project = load_project(files, folder, identify, forgiving=True)
    pushed = [project.name for project in start.projects if _settings(project).folder == folder]
    return project.but(name=pushed[0]) if pushed else project.but(owner=SOLVER)
