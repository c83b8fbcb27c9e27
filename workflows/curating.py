"""What a drawing tool needs in order to edit a task's gold."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from pathlib import Path

from goldseed.fixtures.build import context_as_built, image_for_drawing
from goldseed.fixtures.catalogue import TASK_FILE
from goldseed.fixtures.folders import Folders
from goldseed.fixtures.material import shaped
from goldseed.fixtures.own import GOLD_FOLDER, drawn_source, find_task
from goldseed.fixtures.solver_images import for_solver
from goldseed.fixtures.task import Context, Exercise, Need, Task
from goldseed.fixtures.taskfile import VERSION, TaskFile, add_salt
from goldseed.gold import formats
from goldseed.gold.display import show
from goldseed.gold.errors import InputError, collect_warnings
from goldseed.gold.files import explained, write_atomic
from goldseed.gold.items import Gold
from goldseed.gold.source import Pixels, Progress, Source, silent
from goldseed.grading.key import Flaw
from goldseed.workflows.flaw_editing import FlawEditor


@dataclass(frozen=True)
class Curation:
    task: Task
    context: Context
    source: Source
    images: dict[str, Path]
    """By item name."""
    folder: Path
    """Where an edit is saved, a GeoJSON file for each image. Call `prepare_saving` first."""
    spec: TaskFile
    """For a built-in task that was never edited, what its task.toml will say."""
    folders: Folders = Folders()

    @property
    def gold(self) -> Gold:
        return self.source.gold

    def _repr_html_(self) -> str:
        return show(self.gold, self.images)

    def save(self, gold: Gold) -> None:
        """Make this the task's gold, if it has all that the task needs."""
        self.task.require_needs(gold)
        self.prepare_saving()
        formats.write(gold, self.folder, "geojson")

    def prepare_saving(self) -> None:
        """Make the folder, and fix the salt, so that the flaws on shapes that were not edited stay.

        An edit of a built-in task is also pinned to the seed whose images it was drawn on.
        """
        with explained(self.folder, "write"):
            self.folder.mkdir(0o700, parents=True, exist_ok=True)  # gold is the answer to the task
        path = self.folder.parent / TASK_FILE
        if not path.exists():
            write_atomic(path, self.spec.text())
        if not self.spec.salt:
            add_salt(path, self.context.keyed_on(self._solvers_source(self.gold).gold).gold_digest)

    def needs(self, gold: Gold) -> list[tuple[str, bool]]:
        """Each thing that the task needs, as in "6 of 8 regions labelled tumor", and whether it is there."""
        counted = ((need, need.held(gold)) for need in self.task.needs if need.count)
        return [(_standing(need, held), held >= need.count) for need, held in counted]

    def preview(self, gold: Gold) -> Gold:
        """What the solver would be given if this were the gold: the junior's version, or the candidates."""
        exercise, names = self._exercise(gold)
        given = exercise.start.project().as_gold() if exercise.start.projects else Gold()
        shapes = {names.get(name, name): shapes for name, shapes in given.shapes.items()}
        return Gold(given.labels or gold.labels, gold.items, shapes)

    def flaws(self, gold: Gold) -> list[Flaw]:
        """Those that the task would have if this were the gold."""
        exercise, names = self._exercise(gold)
        return [flaw.but(item=names.get(flaw.item, flaw.item)) for flaw in exercise.flaws]

    def flaw_editor(self) -> FlawEditor:
        """An InputError says why, if this task's flaws cannot be chosen by hand."""
        return FlawEditor.open(self.task.id, self.folders)

    def _exercise(self, gold: Gold) -> tuple[Exercise, dict[str, str]]:
        """With the curator's name for each image, which the solver's copy may not have."""
        self.task.require_needs(gold)
        source = self._solvers_source(gold)
        names = {solvers.name: own.name for solvers, own in zip(source.gold.items, gold.items, strict=True)}
        with collect_warnings():
            return self.task.recipe(source, dataclasses.replace(self.context, built_in=False)), names

    def _solvers_source(self, gold: Gold) -> Source:
        source = dataclasses.replace(self.source, gold=shaped(gold, self.spec.shape))
        if not self.spec.images:
            return source
        with collect_warnings():
            return for_solver(source, self.context.platform, measured=bool(self.spec.like))


def _standing(need: Need, held: int) -> str:
    return f"{held:,} of {need}" if held <= need.count else f"{need} (there are {held:,})"


def curate(name: str, folders: Folders = Folders(), progress: Progress = silent) -> Curation:
    """Open a task for editing. A built-in task's images are generated if they are not there yet."""
    task = find_task(name, folders.tasks)
    context, folder = context_as_built(task, folders, for_solver=True), folders.tasks / task.id
    unedited = TaskFile(VERSION, like=task.id, seed=context.seed)
    spec = TaskFile.read(folder / TASK_FILE) if (folder / TASK_FILE).exists() else unedited
    source = drawn_source(spec, folder, task.needs) if spec.images else task.source(context)
    pictures = [name for name, media in source.media.items() if isinstance(media, Pixels)]
    if not pictures:
        raise InputError(f"{task.id} has no images to draw on", "Choose an image or slide task.")
    images = {}
    for done, name in enumerate(pictures):
        progress("Writing images", done, len(pictures))
        images[name] = image_for_drawing(task, context, source, name, folders, progress)
    return Curation(task, context, source, images, folder / GOLD_FOLDER, spec, folders)
