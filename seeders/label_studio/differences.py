"""Comparing a read-back author by author, since Label Studio keeps their work apart."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from goldseed.gold.shapes import Shapes
from goldseed.gold.state import Annotation, Project, State
from goldseed.seeders.compare import shape_difference
from goldseed.seeders.label_studio.config import settings_of
from goldseed.seeders.label_studio.wire import MODEL


def differences_by_author(wanted: State, found: State, tolerance: float) -> Iterator[str]:
    if len(found.projects) > len(wanted.projects):
        yield f"{len(wanted.projects)} projects were sent and {len(found.projects)} came back"
    projects = {project.name: project for project in found.projects}
    for project in wanted.projects:
        if project.name in projects:
            yield from _project(project, projects[project.name], tolerance)


def _project(wanted: Project, found: Project, tolerance: float) -> Iterator[str]:
    sent, back = (settings_of(side).overlap for side in (wanted, found))
    if sent != back:
        yield f"{wanted.name} has an overlap of {back}, not {sent}"
    yield from _settings(wanted, found)
    yield from _work("annotations", wanted.annotations, found.annotations, tolerance)
    predictions = (prediction.but(author=prediction.author or MODEL) for prediction in wanted.predictions)
    yield from _work("predictions", predictions, found.predictions, tolerance)


def _settings(wanted: Project, found: Project) -> Iterator[str]:
    sent, back = (settings_of(side) for side in (wanted, found))
    for field in ("sampling", "backends", "storages"):
        if getattr(sent, field) != getattr(back, field):
            yield f"{wanted.name} has the {field} {getattr(back, field)}, not {getattr(sent, field)}"
    kept = [(tab.title, tab.filters, tab.ordering) for tab in back.tabs]
    for tab in sent.tabs:
        if (tab.title, tab.filters, tab.ordering) not in kept:
            yield f"{wanted.name} lacks the tab {tab.title}, or has changed it"


def _work(
    kind: str, wanted: Iterable[Annotation], found: Iterable[Annotation], tolerance: float
) -> Iterator[str]:
    sent, back = _by_author(wanted), _by_author(found)
    for key in sorted(sent.keys() | back.keys()):
        item, author, ours, theirs = key[0], key[1] or "the keeper", sent.get(key, []), back.get(key, [])
        if len(ours) != len(theirs):
            yield f"{item}: {len(ours)} {kind} by {author} were sent and {len(theirs)} came back"
        for pushed, pulled in zip(ours, theirs, strict=False):
            if difference := shape_difference(pushed, pulled, tolerance):
                yield f"{item}, by {author}: {difference}"


def _by_author(annotations: Iterable[Annotation]) -> dict[tuple[str, str, str], list[Shapes]]:
    work: dict[tuple[str, str, str], list[Shapes]] = {}
    for annotation in annotations:
        editor = "" if annotation.edited_by == annotation.author else annotation.edited_by
        work.setdefault((annotation.item, annotation.author, editor), []).append(annotation.shapes)
    return work
