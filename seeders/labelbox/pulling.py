"""Reading a project back: its export, settings, and what Labelbox computed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from functools import cached_property
from operator import itemgetter
from typing import Any, NamedTuple

from goldseed.gold.errors import UnreachableError, truncated_list, warn
from goldseed.gold.items import Item
from goldseed.gold.settings.labelbox import Batch, Consensus, LabelboxProject, Node, Ontology, Verdict
from goldseed.gold.state import SOLVER, Annotation, Project
from goldseed.seeders.labelbox import ontologies, plans, session, wire
from goldseed.seeders.labelbox.session import LabelboxClient
from goldseed.seeders.remote import Json

_DETAILS = {"project_details": True, "label_details": True, "performance_details": True}
_VERDICTS: dict[str, Verdict] = {"Approve": "approve", "Reject": "reject"}


class ExportedRow(NamedTuple):
    item: str
    """For a row that is not goldseed's, its id."""
    key: str
    details: Json
    labels: list[Json]
    """Oldest first, without skips."""
    skipped: bool
    id: str


def exported_lines(project: Any) -> list[Json]:
    export = project.export(params=_DETAILS)
    session.finish("export the project", export)
    if export.has_errors():
        raise UnreachableError(f"Labelbox left rows out of the export of {project.name}")
    return [line.json for line in export.get_buffered_stream()] if export.has_result() else []


def _is_skip(label: Json) -> bool:
    """Labelbox stores a skip as a label with no shapes, which must not be read as "nothing here"."""
    return bool((label.get("performance_details") or {}).get("skipped"))


def ontology_of(found: Any) -> Ontology:
    return ontologies.from_wire(found.name, found.normalized or {})


class ProjectReader:
    """One look at a project. `authors` gives the names that a state has for some e-mail addresses."""

    def __init__(self, admin: LabelboxClient, project: Any, authors: Mapping[str, str]) -> None:
        self._admin, self._project, self._authors = admin, project, authors

    @cached_property
    def _batches(self) -> list[Any]:
        return sorted(self._project.batches(), key=lambda batch: batch.name)

    @cached_property
    def rows(self) -> list[ExportedRow]:
        if not self._batches:
            return []
        return sorted(map(self._row, exported_lines(self._project)), key=lambda row: row.item)

    def _row(self, line: Json) -> ExportedRow:
        row, here = line["data_row"], line["projects"][self._project.uid]
        key = row.get("global_key") or ""
        item = row.get("external_id") if key.startswith(plans.KEY_PREFIX) else None
        labels = [label for label in here["labels"] if not _is_skip(label)]
        labels.sort(key=lambda label: (label["label_details"]["created_at"], label["id"]))
        skipped = len(labels) < len(here["labels"])
        return ExportedRow(item or row["id"], key, here["project_details"], labels, skipped, row["id"])

    def author(self, label: Json) -> str:
        return self._name(label["label_details"]["created_by"])

    def _name(self, email: str) -> str:
        return self._authors.get(email.lower(), email.lower())

    def project(self, known: Project, items: Mapping[str, Item]) -> Project:
        """`known` is the project as it was pushed, and `items` those of the task's datasets."""
        ontology, batches = self._project.ontology(), self.batches()
        if skipped := [row.item for row in self.rows if row.skipped]:
            warn(f"a skip counts as no work: {truncated_list(skipped, 3)}")
        settings = LabelboxProject(
            ontology=ontology and ontology_of(ontology),
            batches=batches,
            consensus=bool(self._project.is_consensus_enabled) or any(batch.consensus for batch in batches),
            workflow=self._workflow(),
            in_review=tuple(row.item for row in self.rows if row.details["workflow_status"] == "IN_REVIEW"),
            benchmarks=self.benchmarks(),
            agreement=self.agreement(),
            verdicts=self._verdicts(),
            issues=self._issues() if known.review_reasons else {},
        )
        return known.but(
            items=tuple(items.get(row.item) or Item(row.item) for row in self.rows),
            annotations=tuple(self._annotations(known)),
            predictions=tuple(self._predictions(known)) if known.predictions else (),
            labelbox=settings,
        )

    def _verdicts(self) -> dict[str, Verdict]:
        verdicts = {}
        for row in self.rows:
            history = reversed(row.details.get("workflow_history") or ())  # it is listed newest first
            for step in sorted(history, key=itemgetter("created_at")):
                if step["action"] in _VERDICTS and self._name(step.get("created_by") or "") == SOLVER:
                    verdicts[row.item] = _VERDICTS[step["action"]]
        return verdicts

    def _issues(self) -> dict[str, tuple[str, ...]]:
        from labelbox.schema.issue import IssueStatus

        items, issues = {row.id: row.item for row in self.rows}, dict[str, tuple[str, ...]]()
        for issue in sorted(self._project.get_issues(status=IssueStatus.OPEN), key=lambda issue: issue.id):
            item = items.get(issue.data_row_id)
            if item and issue.created_by and self._name(issue.created_by.email) == SOLVER:
                issues[item] = (*issues.get(item, ()), issue.content)
        return issues

    def _annotations(self, known: Project) -> Iterator[Annotation]:
        for row in self.rows:
            for label in row.labels:
                features = (*label["annotations"]["objects"], *label["annotations"]["classifications"])
                shapes = wire.shapes_of(
                    sorted(features, key=lambda feature: feature["feature_id"]), known.labels
                )
                yield Annotation(row.item, shapes, self.author(label), id=label["id"])

    def _predictions(self, known: Project) -> Iterator[Annotation]:
        """No export holds pre-labels, so they are read from the imports that Labelbox keeps."""
        lines = defaultdict(list)
        for job in self._project.get_mal_prediction_imports():
            for line in session.download(job.input_file_url):
                lines[line["dataRow"].get("globalKey")].append(line)
        for row in (row for row in self.rows if row.key in lines):
            shapes = wire.shapes_of(lines[row.key], known.labels)
            yield Annotation(row.item, shapes, known.predictions[0].author)

    def batches(self) -> tuple[Batch, ...]:
        return tuple(map(self._batch, self._batches))

    def _batch(self, found: Any) -> Batch:
        rows = [row for row in self.rows if row.details["batch_id"] == found.uid]
        priorities = {row.details["priority"] for row in rows}
        # Its `consensus_settings` is the field's definition, which compares equal to anything.
        asked = found.consensus_settings_json or {}
        labelers, coverage = asked.get("numberOfLabels") or 1, asked.get("coveragePercentage") or 0
        return Batch(
            found.name,
            tuple(row.item for row in rows),
            priorities.pop() if len(priorities) == 1 else None,
            Consensus(labelers, float(coverage)) if labelers > 1 and coverage else None,
        )

    def _workflow(self) -> tuple[Node, ...]:
        config = self._project.get_workflow().config
        nodes = sorted(config["nodes"], key=lambda node: (node["definitionId"], node["id"]))
        positions = {node["id"]: index for index, node in enumerate(nodes)}
        routes: dict[str, dict[Any, int]] = defaultdict(dict)
        for edge in sorted(config["edges"], key=lambda edge: str(edge["sourceHandle"])):
            handle = "else" if edge["sourceHandle"] == "else" else "if"
            routes[edge["source"]][handle] = positions[edge["target"]]
        return tuple(Node(node["definitionId"], routes[node["id"]], self._reviewers(node)) for node in nodes)

    def _reviewers(self, node: Json) -> int:
        entries = (entry for entry in node.get("config") or () if entry.get("field") == "groupAssignment")
        groups = [group for entry in entries for group in entry["value"] or ()]
        return len({member for group in groups for member in self._admin.groups.get(group, ())})

    def benchmarks(self) -> dict[str, str]:
        marked = {label.uid for label in self._project.labels() if label.is_benchmark_reference}
        return {
            row.item: self.author(label) for row in self.rows for label in row.labels if label["id"] in marked
        }

    def agreement(self) -> dict[str, float]:
        """From the Performance page's table, for those who have labelled, goldseed and the solver aside."""
        labelers = {self.author(label) for row in self.rows for label in row.labels} - {"", SOLVER}
        if not labelers or not any(batch.consensus for batch in self.batches()):
            return {}
        last = datetime.now(UTC).date() + timedelta(days=1)
        first = max(self._project.created_at.date() - timedelta(days=1), last - timedelta(days=365))
        table = self._project.get_labeler_performance(first, last, use_cache=False, deleted_labels="exclude")
        # The table may mask addresses.
        users = self._admin.users
        scores = {
            users[row.user_id].email.lower(): row.avg_consensus_agreement
            for row in table
            if row.user_id in users
        }
        return {email: scores[email] for email in sorted(labelers) if email in scores}
