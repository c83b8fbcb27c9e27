"""The steps that write to Labelbox. A `project` is the SDK's object."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from goldseed.gold import store
from goldseed.gold.errors import GoldseedError, truncated_list, warn
from goldseed.gold.labels import Label
from goldseed.gold.settings.labelbox import LABELING, RELABELING, Batch, Dataset, Node, Ontology
from goldseed.gold.state import Annotation
from goldseed.seeders.labelbox import ontologies, plans, session, wire
from goldseed.seeders.labelbox.session import LabelboxClient
from goldseed.seeders.remote import Json

_ROWS = "goldseed:rows:"


def datasets_named(admin: LabelboxClient, name: str) -> list[Any]:
    from labelbox import Dataset as Remote

    return list(admin.client.get_datasets(where=Remote.name == name))


def upload_dataset(admin: LabelboxClient, dataset: Dataset, public: Path) -> dict[str, str]:
    """Make the dataset if need be, and upload the rows that it lacks. Returns each item's global key."""
    identity = plans.identity(dataset, public)
    rows, tag = plans.rows_of(dataset, identity, public), _ROWS + identity
    keys, namesakes = plans.keys_of(rows), datasets_named(admin, dataset.name)
    own = next((dataset for dataset in namesakes if dataset.description == tag), None)
    if any(dataset is not own for dataset in namesakes):
        warn(f"Labelbox has another dataset named {dataset.name}, which a solver may take for this one")
    own = own or admin.client.create_dataset(name=dataset.name, description=tag, iam_integration=None)
    if lacking := _lacking(admin, keys.values()):
        task = own.create_data_rows([row for row in rows if row["global_key"] in lacking])
        session.finish("take in the images", task)
        lacking = _lacking(admin, lacking)  # a task is complete even if all its rows failed
    if lacking:
        names = truncated_list(name for name, key in keys.items() if key in lacking)
        raise GoldseedError(f"Labelbox did not take {names}", "Its notifications page says why.")
    return keys


def _lacking(admin: LabelboxClient, keys: Iterable[str]) -> set[str]:
    failures = admin.client.get_data_row_ids_for_global_keys(list(keys))["errors"]
    return {failure["global_key"] for failure in failures}


def create_project(maker: LabelboxClient, name: str, description: str, consensus: bool) -> Any:
    from labelbox import MediaType
    from labelbox.schema.quality_mode import QualityMode

    modes = {QualityMode.Benchmark, QualityMode.Consensus} if consensus else {QualityMode.Benchmark}
    return maker.client.create_project(name, MediaType.Image, description, quality_modes=modes)


def attach(maker: LabelboxClient, project: Any, ontology: Ontology) -> None:
    made = maker.client.create_ontology(ontology.name, ontologies.to_wire(ontology), project.media_type)
    project.connect_ontology(made)


def add_batch(project: Any, batch: Batch, keys: Mapping[str, str]) -> None:
    asked = batch.consensus
    consensus = asked and {"number_of_labels": asked.labelers, "coverage_percentage": asked.coverage}
    rows = [keys[item] for item in batch.items]
    project.create_batch(batch.name, global_keys=rows, priority=batch.priority, consensus_settings=consensus)


def import_lines(
    author: LabelboxClient, project: Any, name: str, lines: list[Json], *, predicted: bool = False
) -> bool:
    """Import labels or pre-labels, and wait for them. False if the project had an import of that name."""
    from labelbox import LabelImport, MALPredictionImport
    from lbox.exceptions import ResourceNotFoundError

    kind = MALPredictionImport if predicted else LabelImport
    try:
        job, new = kind.from_name(author.client, project.uid, name), False
    except ResourceNotFoundError:
        job, new = kind.create_from_objects(author.client, project.uid, name, lines), True

    def ended() -> bool:
        job.refresh()
        return bool(job.state.value != "RUNNING")

    session.until("import labels", ended)
    faults = [str(failure.get("errors")) for failure in session.download(job.error_file_url)]
    if faults or job.state.value != "FINISHED":
        raise GoldseedError(f"Labelbox refused the import {name}: {truncated_list(faults, 2) or 'it failed'}")
    return new


def import_labels(
    author: LabelboxClient,
    project: Any,
    work: list[Annotation],
    labels: Iterable[Label],
    keys: Mapping[str, str],
) -> None:
    """One author's work. The import is named after its rows, so that a repeat finds it and no other does."""

    def count() -> int:
        return len(list(project.labels(created_by=author.user.uid)))

    rows = store.digest(sorted(labelled.item for labelled in work))[:8]
    name, expected = f"goldseed-labels-{work[0].author}-{rows}", count() + len(work)
    if import_lines(author, project, name, wire.lines_of(work, labels, keys)):
        session.until("show the imported labels", lambda: count() >= expected)  # they lag behind the import


def send_to_review(project: Any, keys: list[str]) -> None:
    from labelbox import GlobalKeys

    def review_queue() -> Any:
        for queue in project.task_queues():
            if queue.queue_type == "MANUAL_REVIEW_QUEUE":
                return queue
        raise GoldseedError(f"Labelbox gave the project {project.name} no review queue")

    project.move_data_rows_to_task_queue(GlobalKeys(keys), review_queue().uid)
    # The rows arrive some time after the move is reported complete.
    session.until("move rows to the review queue", lambda: review_queue().data_row_count >= len(keys))


def set_workflow(admin: LabelboxClient, project: Any, steps: tuple[Node, ...]) -> None:
    from labelbox.schema.workflow import NodeOutput, NodeType

    workflow = project.get_workflow()
    first = workflow.reset_to_initial_nodes()
    initial = {LABELING: first.labeling, RELABELING: first.rework}

    def node(step: Node) -> Any:
        group = {"group_assignment": admin.group_of(step.reviewers)} if step.reviewers else {}
        return initial.get(step.kind) or workflow.add_node(type=NodeType(step.kind), **group)

    nodes = [node(step) for step in steps]
    for step, source in zip(steps, nodes, strict=True):
        for handle, to in step.routes.items():
            workflow.add_edge(source, nodes[to], NodeOutput(handle))
    workflow.update_config()
