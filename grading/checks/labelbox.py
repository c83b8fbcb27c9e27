"""Checks of how a Labelbox project is set up, and of the scores that were copied from it."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np

from goldseed.gold.errors import InputError
from goldseed.gold.formats.answers import read_table, write_table
from goldseed.gold.settings.labelbox import (
    REVIEW,
    Consensus,
    LabelboxCatalog,
    LabelboxProject,
    Ontology,
    review_workflow,
    routing,
)
from goldseed.gold.state import Project, State
from goldseed.grading.check import Check, Evidence, Finding
from goldseed.grading.checks.base import ProjectCheck
from goldseed.grading.credit import all_settings, counted, each_setting, exactly, reaches
from goldseed.grading.misses import Setting

_COLUMNS = ("labeler", "agreement")
_HEADINGS = {"labeler": ("email", "member"), "agreement": ("consensus", "consensus agreement", "score")}


def _same_name(given: str, wanted: str) -> bool:
    return given.strip().casefold() == wanted.casefold()


class OntologyBuilt(Check, frozen=True, kw_only=True):
    """Each tool or global classification counts if all that it nests is right. Each extra cancels one."""

    ontology: Ontology

    def measure(self, evidence: Evidence) -> Finding:
        made = (evidence.capture.labelbox or LabelboxCatalog()).ontologies
        named = [ontology for ontology in made if _same_name(ontology.name, self.ontology.name)]
        if not named:
            raise InputError(f"the solver has made no ontology {self.ontology.name!r}")
        return exactly("features are right", named[-1].features(), self.ontology.features(), lenient=True)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """The nested classifications made global."""
        nested = tuple(question for tool in self.ontology.tools for question in tool.questions)
        tools = tuple(tool.but(questions=()) for tool in self.ontology.tools)
        flat = self.ontology.but(tools=tools, questions=self.ontology.questions + nested)
        catalog = solved.capture.labelbox or LabelboxCatalog()
        return solved.capture.but(labelbox=catalog.but(ontologies=(flat,)))


class LabelboxCheck(ProjectCheck, frozen=True, kw_only=True):
    def project_in(self, state: State) -> Project:
        named = [project for project in state.projects if _same_name(project.name, self.project)]
        if not named:
            raise InputError(f"there is no project {self.project!r}")
        return named[-1]

    def settings(self, state: State) -> LabelboxProject:
        return self.project_in(state).labelbox or LabelboxProject()

    def with_settings(self, state: State, **changes: Any) -> State:
        return self.with_project(state, labelbox=self.settings(state).but(**changes))


class RowsBatched(LabelboxCheck, frozen=True, kw_only=True):
    """A third each for the ontology attached, one batch of all the rows, and that batch's priority."""

    ontology: str
    items: tuple[str, ...]
    priority: int

    def measure(self, evidence: Evidence) -> Finding:
        settings = self.settings(evidence.capture)
        attached = settings.ontology.name if settings.ontology else ""
        whole = [sorted(batch.items) for batch in settings.batches] == [sorted(self.items)]
        sizes = " and ".join(f"{len(batch.items)} rows" for batch in settings.batches) or None
        return each_setting(
            "settings of the project are right",
            Setting("the ontology", attached or None, self.ontology, _same_name(attached, self.ontology)),
            Setting("the batch", sizes, f"all {len(self.items)} rows of the dataset, at once", whole),
            Setting("that batch's priority", settings.batches[0].priority if whole else None, self.priority),
        )

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """The last row left out."""
        (batch,) = self.settings(solved.capture).batches
        return self.with_settings(solved.capture, batches=(batch.but(items=batch.items[:-1]),))


class ReviewRouted(LabelboxCheck, frozen=True, kw_only=True):
    """All or nothing, since a new project has the steps already."""

    reviewers: int

    def measure(self, evidence: Evidence) -> Finding:
        workflow = self.settings(evidence.capture).workflow
        if routing(workflow) != routing(review_workflow()):
            return Finding.whether(False, "it is not one review that leads to Done, or else to Rework")
        found = next(step.reviewers for step in workflow if step.kind == REVIEW)
        return all_settings(
            "the review is as asked", Setting("the number of reviewers", found, self.reviewers)
        )

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        return self.with_settings(solved.capture, workflow=review_workflow(self.reviewers + 1))

    def tricks(self, solved: Evidence) -> dict[str, State]:
        bare = Project(self.project, labelbox=LabelboxProject())
        return {"a new project, left as it comes": solved.start.but(projects=(bare,))}


class ConsensusSet(LabelboxCheck, frozen=True, kw_only=True):
    """The rows that were not yet in the project are in batches with this consensus."""

    items: tuple[str, ...]
    consensus: Consensus

    def _right(self, found: Consensus | None) -> bool:
        return found is not None and found.but(coverage=round(found.coverage, 4)) == self.consensus

    def measure(self, evidence: Evidence) -> Finding:
        settings, wanted = self.settings(evidence.capture), set(self.items)
        if not settings.consensus:
            return Finding.whether(False, "consensus is not enabled")
        covered = {item for batch in settings.batches if self._right(batch.consensus) for item in batch.items}
        asked = f"{self.consensus.labelers} labelers on {self.consensus.coverage:.0%}"
        reason = f"{len(wanted & covered)} of {len(wanted)} rows are in batches with {asked}"
        return counted(len(wanted & covered), len(wanted), reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One labeler too few."""
        fewer = self.consensus.but(labelers=self.consensus.labelers - 1)
        batches = (
            batch.but(consensus=batch.consensus and fewer) for batch in self.settings(solved.capture).batches
        )
        return self.with_settings(solved.capture, batches=tuple(batches))


class BenchmarksMarked(LabelboxCheck, frozen=True, kw_only=True):
    """These rows are benchmarks, by the labels that they came with. Each other benchmark cancels one."""

    items: tuple[str, ...]

    def measure(self, evidence: Evidence) -> Finding:
        marked = self.settings(evidence.capture).benchmarks
        found = [f"{author}'s label on {item}" if author else item for item, author in marked.items()]
        return exactly("reference labels are benchmarks", found, self.items)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        return self.with_settings(solved.capture, benchmarks=dict.fromkeys(self.items[1:], ""))


class AgreementCopied(LabelboxCheck, frozen=True, kw_only=True):
    """A table gives each labeler's score as Labelbox computed it. Rows for other members are ignored."""

    file: str
    tolerance: float

    def table(self, capture: State, error: float = 0.0) -> dict[str, bytes]:
        scores = self.settings(capture).agreement
        rows = ((email, f"{abs(score - error):.3f}") for email, score in scores.items())
        return {self.file: write_table(_COLUMNS, rows)}

    def measure(self, evidence: Evidence) -> Finding:
        if not (scores := self.settings(evidence.capture).agreement):
            return Finding.whether(False, "Labelbox has no consensus scores: nobody has labelled shared rows")
        given = defaultdict(list)
        for row in read_table(evidence.file(self.file), self.file, _COLUMNS, _HEADINGS):
            if (email := row["labeler"].lower()) in scores:
                number = row.number("agreement")
                given[email].append(number / 100 if number > 1 or "%" in row["agreement"] else number)
        right = sum(
            all(reaches(self.tolerance, abs(number - scores[email])) for number in numbers)
            for email, numbers in given.items()
        )
        reason = f"{right} of {len(scores)} labelers' scores are within {self.tolerance:g}"
        return counted(right, len(scores), reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        return solved.capture.with_files(self.table(solved.capture, error=2 * self.tolerance))
