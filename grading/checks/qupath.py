"""Checks of what a QuPath project holds, and of tables exported from it."""

from __future__ import annotations

import numpy as np

from goldseed.gold.errors import InputError, truncated_list
from goldseed.gold.formats.qupath.tables import CLASS, ID, NAME, annotation_table, read_table
from goldseed.gold.settings.qupath import QuPathProject
from goldseed.gold.state import Project, State
from goldseed.grading.check import Check, Evidence, Finding, NotChecked
from goldseed.grading.credit import rows_agree


class NoScripts(Check, frozen=True, kw_only=True):
    """A script saved in the project shows that one was written. With none, nothing is shown either way."""

    gate: bool = True

    def measure(self, evidence: Evidence) -> Finding:
        saved = [
            name for project in evidence.capture.projects if project.qupath for name in project.qupath.scripts
        ]
        if not saved:
            raise NotChecked("no script is saved in the project, and QuPath keeps no log of those that ran")
        return Finding.whether(False, f"the project holds the scripts {truncated_list(saved)}")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        def scripted(project: Project) -> Project:
            return project.but(qupath=(project.qupath or QuPathProject()).but(scripts={"answer": "print 1"}))

        return solved.capture.changed(scripted)


class ClassesExported(Check, frozen=True, kw_only=True):
    """A table has a row for each annotation, with the class that the project stores, and no other rows.

    An export of the untouched project satisfies it, so it is a guard.
    """

    file: str
    guard: bool = True

    def measure(self, evidence: Evidence) -> Finding:
        shapes = evidence.capture.project().as_gold().all_shapes()
        rows = read_table(evidence.file(self.file), self.file)
        if not rows or CLASS not in rows[0] or not {ID, NAME} & rows[0].keys():
            mend = "Export QuPath's table of annotation measurements."
            raise InputError(f"it has no rows under {CLASS}, and {ID} or {NAME}", mend, path=self.file)
        column = ID if ID in rows[0] else NAME
        stored = {(shape.id if column == ID else shape.name, shape.label) for shape in shapes}
        exported = {(row.get(column), "" if row.get(CLASS) == "NaN" else row.get(CLASS, "")) for row in rows}
        agreed = len(stored & exported)  # QuPath's tables may spell an empty cell NaN
        return rows_agree(agreed, rows, shapes)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """The table exported before the last class was set."""
        project = solved.capture.project()
        item, (*rest, last) = next(entry for entry in project.current().items() if entry[1])
        earlier = project.with_work({item: [*rest, last.but(label="")]})
        return solved.capture.with_files({self.file: annotation_table(earlier)})
