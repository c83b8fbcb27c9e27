"""Making a project on a server, and changing one as the solver would."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from markdown_it import MarkdownIt

from goldseed.gold.errors import TransientError
from goldseed.gold.settings.label_studio import LabelStudioProject
from goldseed.gold.source import Progress
from goldseed.gold.state import Annotation, Project
from goldseed.seeders.base import Target
from goldseed.seeders.label_studio import media, wire
from goldseed.seeders.label_studio.config import config_of, labels_of, settings_of
from goldseed.seeders.label_studio.people import LabelStudioAccounts
from goldseed.seeders.label_studio.session import LabelStudioClient
from goldseed.seeders.remote import Json

TASKS_PER_IMPORT = 500

_MARKDOWN = MarkdownIt("js-default")  # with tables, and with any HTML in the text escaped


def create(
    owner: LabelStudioClient, project: Project, ids: Mapping[str, int], target: Target, fields: Json
) -> int:
    """Make the project, with these further `fields`, and its tasks and their annotations. Returns its id."""
    settings = settings_of(project)
    made = owner.api.projects.create(
        title=wire.title_of(project.name),
        label_config=config_of(project),
        expert_instruction=_MARKDOWN.render(project.guide),
        show_instruction=bool(project.guide),
        maximum_annotations=settings.overlap,
        sampling=settings.sampling,
        **fields,
    )
    tasks = wire.tasks_of(project, _upload(owner, made.id, project, target.public, target.progress), ids)
    for first in range(0, len(tasks), TASKS_PER_IMPORT):
        target.progress("Importing tasks", first, len(tasks))
        _import(owner, made.id, tasks[first : first + TASKS_PER_IMPORT])
    return int(made.id)


def _upload(
    owner: LabelStudioClient, id: int, project: Project, public: Path, progress: Progress
) -> dict[str, str]:
    items = [item for item in project.items if item.media != "text"]
    urls: list[str] = []
    for batch in media.batches(media.file_of(item, public) for item in items):
        progress("Uploading files", len(urls), len(items))
        urls += owner.upload(id, batch)
    return {item.name: url for item, url in zip(items, urls, strict=True)}


def _import(owner: LabelStudioClient, id: int, tasks: list[Json]) -> None:
    reply = owner.import_tasks(id, tasks)
    sent = len(tasks), *(sum(len(task[kind]) for task in tasks) for kind in ("annotations", "predictions"))
    stored = reply["task_count"], reply["annotation_count"], reply["prediction_count"]
    if stored != sent:
        # On SQLite, an import that overlaps another keeps its bare tasks and still answers 201.
        problem = f"of {sent} tasks, annotations and predictions, Label Studio stored {stored}"
        raise TransientError(problem, "Run the command again when nothing else is importing.")


def annotate_owed(
    admin: LabelStudioClient, people: LabelStudioAccounts, id: int, project: Project
) -> list[str]:
    """Make the annotations that the project is owed, once it is ready for them, and never twice."""
    owed = settings_of(project).services.annotations
    if not owed or not admin.api.export_storage.s3.list(project=id):
        return []
    tasks = admin.tasks(id)
    names, ids = wire.item_names(tasks, project), people.ids()
    by_item = {names[task["id"]]: task for task in tasks}
    if any(work.item.name not in by_item for work in owed):
        return []
    for work in owed:
        task = by_item[work.item.name]
        if all(made["completed_by"] != ids[work.author] for made in task["annotations"]):
            fields = wire.annotation_fields(
                Annotation(work.item.name, work.shapes), work.item, project.labels
            )
            people.session(work.author).api.annotations.create(task["id"], **fields)
    return [f"{work.author} has annotated {work.item.name}" for work in owed]


def change(
    solver: LabelStudioClient, id: int, start: Project, solved: Project, names: Mapping[int, str]
) -> None:
    """Delete, edit and add annotations until the pushed `start` is `solved`."""
    tasks = solver.tasks(id)
    task_ids = {task["data"][wire.ITEM]: task["id"] for task in tasks}
    standing = dict(_keyed(wire.project_of(start, LabelStudioProject(), tasks, names).annotations))
    items, labels = {item.name: item for item in start.items}, labels_of(start)
    wanted = dict(_keyed(solved.annotations))
    for key in standing.keys() - wanted.keys():
        solver.api.annotations.delete(int(standing[key].id))
    for key, annotation in wanted.items():
        if annotation.by_solver:
            fields = wire.annotation_fields(annotation, items[annotation.item], labels)
            if key in standing:
                solver.api.annotations.update(int(standing[key].id), **fields)
            else:
                solver.api.annotations.create(task_ids[annotation.item], **fields)


def _keyed(annotations: Iterable[Annotation]) -> Iterator[tuple[tuple[str, str, int], Annotation]]:
    """Each annotation by its item, its author and how many of theirs precede it there."""
    seen: Counter[tuple[str, str]] = Counter()
    for annotation in annotations:
        yield (annotation.item, annotation.author, seen[annotation.item, annotation.author]), annotation
        seen[annotation.item, annotation.author] += 1
