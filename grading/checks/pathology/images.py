"""Checks of how images are set up in QuPath: their types, stains, metadata and workflow."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from goldseed.gold.errors import InputError
from goldseed.gold.settings.qupath import ImageType, QuPathImage, QuPathProject, Stains
from goldseed.gold.state import Project, State
from goldseed.grading.check import Check, Evidence, Finding
from goldseed.grading.credit import counted, each_setting
from goldseed.grading.misses import Setting
from goldseed.grading.pathology.stains import DEFAULT_H_DAB, estimate_error, stain_distance

_ROUNDING = 0.002
"""QuPath's dialogs show a vector to three decimals."""


def settings_of(project: Project) -> QuPathProject:
    return project.qupath or QuPathProject()


def with_settings(project: Project, **changes: Any) -> Project:
    return project.but(qupath=settings_of(project).but(**changes))


def with_image(project: Project, item: str, **changes: Any) -> Project:
    """The project with some settings of one image changed."""
    settings = settings_of(project)
    return with_settings(project, images=settings.images | {item: settings.image(item).but(**changes)})


class ImageCheck(Check, frozen=True, kw_only=True):
    """A check of one image's saved data, in the first project."""

    item: str

    def image(self, evidence: Evidence) -> QuPathImage:
        return settings_of(evidence.capture.project()).image(self.item)

    def changed(self, state: State, **changes: Any) -> State:
        return state.changed(lambda project: with_image(project, self.item, **changes))


class StainsEstimated(ImageCheck, frozen=True, kw_only=True):
    """The image is H-DAB, for half the credit, and its stains are no longer QuPath's defaults."""

    def measure(self, evidence: Evidence) -> Finding:
        if (image := self.image(evidence)).type != "BRIGHTFIELD_H_DAB":
            return Finding.whether(False, f"the image's type is {image.type}")
        if stain_distance(image.stains or DEFAULT_H_DAB, DEFAULT_H_DAB) <= _ROUNDING:
            return Finding(0.5, False, "the image is H-DAB, but has the default stain vectors")
        return Finding.whether(True, "the image is H-DAB, with stain vectors of its own")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        return self.changed(solved.capture, stains=DEFAULT_H_DAB)


class PluginRun(ImageCheck, frozen=True, kw_only=True):
    """The image's workflow has a step of a plugin, with its settings."""

    plugin: str
    """Its Java class."""

    def measure(self, evidence: Evidence) -> Finding:
        runs = sum(
            step.plugin == self.plugin and bool(step.arguments) for step in self.image(evidence).workflow
        )
        return Finding.whether(runs > 0, f"the workflow has {runs} steps of {self.plugin.rpartition('.')[2]}")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        return self.changed(solved.capture, workflow=())


class NewProjectCheck(Check, frozen=True, kw_only=True):
    """Each slide earns its share by how it stands in a project that the solver made."""

    folder: str
    slides: tuple[str, ...]
    """File names. An entry is known by its file, since it can be renamed."""

    def project(self, evidence: Evidence) -> Project:
        for project in evidence.capture.projects:
            if settings_of(project).folder == self.folder:
                return project
        raise InputError("it holds no QuPath project", path=self.folder)

    def images(self, evidence: Evidence) -> dict[str, QuPathImage]:
        project = self.project(evidence)
        files = {PurePosixPath(item.path).name: item.name for item in reversed(project.items)}
        return {name: settings_of(project).image(files[name]) for name in self.slides if name in files}

    def each(self, evidence: Evidence, setting: Callable[[str, QuPathImage], Setting], what: str) -> Finding:
        """Credit for each slide that is in the project, and has one setting right."""
        images = self.images(evidence)
        settings = [
            setting(name, images[name]) if name in images else Setting(name, None, "there")
            for name in self.slides
        ]
        return each_setting(f"slides {what}", *settings)

    def last_changed(self, solved: Evidence, **changes: Any) -> State:
        return solved.capture.changed(lambda own: with_image(own, own.items[-1].name, **changes))


class SlidesListed(NewProjectCheck, frozen=True, kw_only=True):
    """Each other entry cancels one."""

    def measure(self, evidence: Evidence) -> Finding:
        listed, total = len(self.images(evidence)), len(self.slides)
        others = len(self.project(evidence).items) - listed
        reason = f"{listed} of {total} slides are in the project, with {others} other entries"
        return counted(listed, total, reason, against=others)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        return solved.capture.changed(lambda project: project.but(items=project.items[:-1]))

    def tricks(self, solved: Evidence) -> dict[str, State]:
        bare = QuPathProject(self.folder)
        return {"the slides only added": solved.capture.changed(lambda project: project.but(qupath=bare))}


class SlidesTyped(NewProjectCheck, frozen=True, kw_only=True):
    type: ImageType

    def measure(self, evidence: Evidence) -> Finding:
        return self.each(
            evidence, lambda name, image: Setting(name, image.type, self.type), "have their type"
        )

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        return self.last_changed(solved, type="BRIGHTFIELD_H_E")


class SlidesStained(NewProjectCheck, frozen=True, kw_only=True):
    """Each has the first slide's vectors, whose `estimate_error` is within `tolerance`."""

    reference: Stains
    tolerance: float

    def measure(self, evidence: Evidence) -> Finding:
        first = self.images(evidence).get(self.slides[0], QuPathImage()).stains
        if not first:
            return Finding.whether(False, f"{self.slides[0]} has no stain vectors")
        if (off := estimate_error(first, self.reference)) > self.tolerance:
            reason = f"the vectors of {self.slides[0]} are {off:.3f} from the reference"
            return Finding.whether(False, f"{reason}; a pass needs {self.tolerance:g} at most")

        def same(name: str, image: QuPathImage) -> Setting:
            close = image.stains is not None and stain_distance(image.stains, first) <= _ROUNDING
            return Setting(name, "set to other vectors", "set to the first slide's", close)

        return self.each(evidence, same, f"share vectors that are {off:.3f} from the reference")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        return self.last_changed(solved, stains=DEFAULT_H_DAB)


class SlidesDescribed(NewProjectCheck, frozen=True, kw_only=True):
    metadata: dict[str, dict[str, str]]
    """What each slide must have, among any other entries."""

    def measure(self, evidence: Evidence) -> Finding:
        def exact(name: str, image: QuPathImage) -> Setting:
            right = self.metadata[name]
            return Setting(
                f"the metadata of {name}", [image.metadata.get(key) for key in right], [*right.values()]
            )

        return self.each(evidence, exact, "have exactly the right metadata")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """The last slide's values typed in the wrong case."""
        right = self.metadata[self.slides[-1]]
        return self.last_changed(solved, metadata={key: value.swapcase() for key, value in right.items()})
