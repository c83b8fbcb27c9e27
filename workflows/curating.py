"""What a drawing tool needs in order to edit a task's gold."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from pathlib import Path

from goldseed.fixtures.build import context_as_built, image_for_drawing
from goldseed.fixtures.catalogue import TASK_FILE
from goldseed.fixtures.folders import Folders
from goldseed.fixtures.material import boxed
from goldseed.fixtures.own import GOLD_FOLDER, drawn_source, find_task
from goldseed.fixtures.task import Context, Need, Task
from goldseed.fixtures.taskfile import VERSION, TaskFile
from goldseed.gold import formats
from goldseed.gold.display import show
from goldseed.gold.errors import InputError, collect_warnings
from goldseed.gold.files import explained, write_atomic
from goldseed.gold.items import Gold
from goldseed.gold.read_options import DEFAULT_OPTIONS, ReadOptions
from goldseed.gold.source import Pixels, Progress, Source, silent


@dataclass(frozen=True)
class Curation:
    task: Task
    context: Context
    source: Source
    images: dict[str, Path]
    """By item name."""
    folder: Path
    """Where an edit is saved, a GeoJSON file for each image. Call `saved` afterwards."""
    boxes: bool = False
    reading: ReadOptions = DEFAULT_OPTIONS

    @property
    def gold(self) -> Gold:
        return self.source.gold

    def _repr_html_(self) -> str:
        return show(self.gold, self.images)

    def save(self, gold: Gold) -> None:
        """Make this the task's gold, if it has all that the task needs."""
        self.task.require_needs(gold)
        self.make_folder()
        formats.write(gold, self.folder, "geojson")
        self.saved()

    def make_folder(self) -> None:
        """Gold is the answer to the task, so only its owner can read it."""
        with explained(self.folder, "write"):
            self.folder.mkdir(0o700, parents=True, exist_ok=True)

    def saved(self) -> None:
        """Pin an edit of a built-in task to the seed whose images it was drawn on."""
        if not (path := self.folder.parent / TASK_FILE).exists():
            write_atomic(path, TaskFile(VERSION, like=self.task.id, seed=self.context.seed).text())

    def needs(self, gold: Gold) -> list[tuple[str, bool]]:
        """Each thing that the task needs, as in "6 of 8 regions labelled tumor", and whether it is there."""
        counted = ((need, need.held(gold)) for need in self.task.needs if need.count)
        return [(_standing(need, held), held >= need.count) for need, held in counted]

    def preview(self, gold: Gold) -> Gold:
        """What the solver would be given if this were the gold: the junior's version, or the candidates."""
        self.task.require_needs(gold)
        source = dataclasses.replace(self.source, gold=boxed(gold) if self.boxes else gold)
        with collect_warnings():
            start = self.task.recipe(source, dataclasses.replace(self.context, built_in=False)).start
        return start.project().as_gold() if start.projects else Gold(gold.labels, gold.items)


def _standing(need: Need, held: int) -> str:
    return f"{held:,} of {need}" if held <= need.count else f"{need} (there are {held:,})"


def curate(name: str, folders: Folders = Folders(), progress: Progress = silent) -> Curation:
    """Open a task for editing. A built-in task's images are generated if they are not there yet."""
    task = find_task(name, folders.tasks)
    context, folder = context_as_built(task, folders, for_solver=True), folders.tasks / task.id
    spec = TaskFile.read(folder / TASK_FILE) if (folder / TASK_FILE).exists() else None
    source = drawn_source(spec, folder, task.needs) if spec and spec.images else task.source(context)
    pictures = [name for name, media in source.media.items() if isinstance(media, Pixels)]
    if not pictures:
        raise InputError(f"{task.id} has no images to draw on", "Choose an image or slide task.")
    images = {}
    for done, name in enumerate(pictures):
        progress("Writing images", done, len(pictures))
        images[name] = image_for_drawing(task, context, source, name, folders, progress)
    reading = spec.reading if spec else DEFAULT_OPTIONS
    return Curation(task, context, source, images, folder / GOLD_FOLDER, bool(spec and spec.shape), reading)
