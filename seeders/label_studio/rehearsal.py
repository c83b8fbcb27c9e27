"""What a server would give back for a project, worked out without one."""

from __future__ import annotations

import json
from itertools import count

from goldseed.gold.settings.label_studio import LabelStudioProject, Services
from goldseed.gold.state import Project
from goldseed.seeders.label_studio import tabs, wire
from goldseed.seeders.label_studio.config import config_of, settings_of
from goldseed.seeders.label_studio.media import require_showable
from goldseed.seeders.remote import Json


def rehearsed(pushed: Project, project: Project) -> Project:
    """The pull of a project that was made as `pushed` and has become `project`."""
    wanted = settings_of(project)
    people = sorted(
        {name for annotation in project.annotations for name in (annotation.author, annotation.edited_by)}
    )
    tasks = _stored(project, {name: id for id, name in enumerate(people, 1)})
    settings = wire.configured(wanted, wanted.config or config_of(pushed)).but(
        tabs=tuple(tabs.rehearsed(tab, tasks, pushed) for tab in wanted.tabs),
        services=_exported(wanted, tasks),
    )
    return wire.project_of(pushed, settings, tasks, dict(enumerate(people, 1)))


def _exported(settings: LabelStudioProject, tasks: list[Json]) -> Services:
    """The services, with every annotation in each bucket that is a target."""
    targets = {storage.bucket for storage in settings.storages if storage.target}
    ids = tuple(sorted(str(saved["id"]) for task in tasks for saved in task["annotations"]))
    buckets = (
        bucket.but(annotations=ids) if bucket.name in targets else bucket
        for bucket in settings.services.buckets
    )
    return settings.services.but(buckets=tuple(buckets))


def _stored(project: Project, ids: dict[str, int]) -> list[Json]:
    for item in project.items:
        require_showable(item)
    urls = {item.name: f"/data/upload/1/{item.name}" for item in project.items if item.media != "text"}
    tasks: list[Json] = json.loads(json.dumps(wire.tasks_of(project, urls, ids)))
    waiting = {task["data"][wire.ITEM]: iter(task["annotations"]) for task in tasks}
    for id, annotation in zip(count(1), project.annotations):
        editor = ids[annotation.edited_by] if annotation.edited_by else None
        next(waiting[annotation.item]).update(
            id=id, updated_by=editor, updated_at="2000-01-01", was_cancelled=False
        )
    return [task | {"id": id} for id, task in enumerate(tasks, 1)]
