"""What a state comes to in Labelbox, worked out with no server: for pushes, dry runs and rehearsals."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from goldseed.gold import store
from goldseed.gold.errors import truncated_list
from goldseed.gold.files import file_digest, inside
from goldseed.gold.settings.labelbox import Batch, Dataset, LabelboxCatalog, LabelboxProject, routing
from goldseed.gold.state import SOLVER, Annotation, Project, State
from goldseed.seeders.labelbox import ontologies, wire
from goldseed.seeders.remote import Json

KEY_PREFIX = "goldseed/"


def catalog_of(state: State) -> LabelboxCatalog:
    return state.labelbox or LabelboxCatalog(
        tuple(Dataset(project.name, project.items) for project in state.projects)
    )


def settings_of(project: Project) -> LabelboxProject:
    """A review queue's own settings hold only what the solver has decided."""
    if project.labelbox and (project.labelbox.ontology or not project.review_reasons):
        return project.labelbox
    given = tuple(work for work in project.annotations if work.author != SOLVER)
    return (project.labelbox or LabelboxProject()).but(
        ontology=ontologies.derived(project.but(annotations=given)),
        batches=(Batch("all", tuple(item.name for item in project.items)),),
        in_review=tuple(sorted({work.item for work in given})),
    )


def identity(dataset: Dataset, public: Path) -> str:
    """A digest of a dataset's names and files. Tasks with the same pictures share its rows."""
    files = [(item.name, file_digest(inside(public, item.path))) for item in dataset.items]
    return store.digest((dataset.name, files))[:24]


def rows_of(dataset: Dataset, identity: str, public: Path) -> list[Json]:
    """A global key is unique in the organisation, blind to case and limited to ASCII, so it is a digest."""
    return [
        {
            "row_data": str(inside(public, item.path)),
            "global_key": f"{KEY_PREFIX}{identity}/{hashlib.sha256(item.name.encode()).hexdigest()[:16]}",
            "external_id": item.name,
        }
        for item in dataset.items
    ]


def keys_of(rows: Iterable[Json]) -> dict[str, str]:
    return {row["external_id"]: row["global_key"] for row in rows}


def drafted(start: State, state: State, public: Path) -> Iterator[tuple[str, str]]:
    """The names and texts of files that show what a push of `state` would send."""
    rows = []
    for dataset in catalog_of(start).datasets:
        rows += rows_of(dataset, identity(dataset, public), public)
    yield "rows.ndjson", wire.ndjson(rows)
    for number, project in enumerate(state.projects, 1):
        ending = f"-{number}" if number > 1 else ""
        if ontology := settings_of(project).ontology:
            yield f"ontology{ending}.json", json.dumps(ontologies.to_wire(ontology), indent=2) + "\n"
        for name, work in (("labels", project.annotations), ("predictions", project.predictions)):
            if lines := wire.lines_of(work, project.labels, keys_of(rows)):
                yield f"{name}{ending}.ndjson", wire.ndjson(lines)


def rehearsed(project: Project) -> Project:
    """The project after its ontology and shapes have been through Labelbox's JSON."""

    def sent(work: Annotation) -> Annotation:
        text = json.dumps(wire.lines_of([work], project.labels, {work.item: work.item}))
        shapes = wire.shapes_of(json.loads(text), project.labels)
        return Annotation(work.item, shapes, work.author, work.edited_by)

    settings = settings_of(project)
    ontology = settings.ontology
    return project.but(
        annotations=tuple(map(sent, project.annotations)),
        predictions=tuple(map(sent, project.predictions)),
        labelbox=settings.but(
            ontology=ontology and ontologies.from_wire(ontology.name, ontologies.to_wire(ontology)), owed={}
        ),
    )


def setting_differences(wanted: Project, found: Project) -> Iterator[str]:
    """How a pulled project's settings fall short of those that were pushed."""
    asked, kept = settings_of(wanted), settings_of(found)
    sent, back = (_comparable(settings) for settings in (asked, kept))
    if changed := [name for name in sent if sent[name] != back[name]]:
        yield f"{wanted.name} differs in its {truncated_list(changed)}"
    waiting = set(asked.in_review) - {
        annotation.item for annotation in wanted.annotations if annotation.by_solver
    }
    if astray := waiting - set(kept.in_review):
        yield f"{truncated_list(sorted(astray))} did not reach the review queue"


def _comparable(settings: LabelboxProject) -> dict[str, object]:
    return {
        "ontology": settings.ontology.features() if settings.ontology else set(),
        "batches": {batch.name: batch.but(items=tuple(sorted(batch.items))) for batch in settings.batches},
        "quality mode": settings.consensus,
        "workflow": (routing(settings.workflow), sorted(step.reviewers for step in settings.workflow)),
        "benchmarks": settings.benchmarks,
    }
