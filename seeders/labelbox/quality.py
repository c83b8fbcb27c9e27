"""Benchmarks and consensus. A `found` project is the SDK's object."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from goldseed.gold.state import Annotation, Project
from goldseed.seeders.labelbox import pushing
from goldseed.seeders.labelbox.members import Members
from goldseed.seeders.labelbox.plans import settings_of
from goldseed.seeders.labelbox.pulling import ProjectReader


def mark_benchmarks(found: Any, reader: ProjectReader, wanted: Collection[tuple[str, str]]) -> None:
    """`wanted` names each label by its item and author."""
    ids = set()
    for row in reader.rows:
        ids |= {label["id"] for label in row.labels if (row.item, reader.author(label)) in wanted}
    for label in found.labels():
        if label.uid in ids:
            label.create_benchmark()


def label_shared_rows(found: Any, known: Project, reader: ProjectReader, members: Members) -> list[str]:
    """Once consensus and benchmarks are set, have each labeler label those rows, and never twice."""
    if not (owed := settings_of(known).owed):
        return []
    shared = [row for row in reader.rows if (row.details.get("consensus_expected_label_count") or 1) > 1]
    if not shared or len(benchmarks := reader.benchmarks()) < len(known.annotations):
        return []
    keys = {row.item: row.key for row in reader.rows if row in shared or row.item in benchmarks}
    done = []
    for name, member in members.labelers(list(owed)).items():
        email = member.user.email.lower()
        labelled = {row.item for row in reader.rows if email in map(reader.author, row.labels)}
        due = [item for item in keys if item in owed[name]]
        if work := [Annotation(item, owed[name][item], name) for item in due if item not in labelled]:
            pushing.import_labels(member, found, work, known.labels, keys)
        if due:
            done.append(f"{name} ({member.user.email}) has labelled {len(due)} rows")
    return done
