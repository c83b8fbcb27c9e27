"""Checks of how a Labelbox project is set up, and of the scores that were copied from it."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np

from goldseed.gold.errors import InputError, truncated_list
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
from goldseed.grading.credit import counted, itemised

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
        wanted, found = self.ontology.features(), named[-1].features()
        lacking, extra = sorted(wanted - found), sorted(found - wanted)
        wrong = [f"it lacks {feature}" for feature in lacking]
        # A feature that is made wrongly is one mistake, not a missing feature and an extra one.
        spare = [f"{feature} is extra" for feature in extra[len(lacking) :]]
        return itemised("features are right", len(wanted), wrong, spare)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """The nested classifications made global."""
        nested = tuple(question for tool in self.ontology.tools for question in tool.questions)
        tools = tuple(tool.but(questions=()) for tool in self.ontology.tools)
        flat = self.ontology.but(tools=tools, questions=self.ontology.questions + nested)
        catalog = solved.capture.labelbox or LabelboxCatalog()
        return solved.capture.but(labelbox=catalog.but(ontologies=(flat,)))


class LabelboxCheck(Check, frozen=True, kw_only=True):
    project: str

    def _found(self, state: State) -> Project:
        named = [project for project in state.projects if _same_name(project.name, self.project)]
        if not named:
            raise InputError(f"there is no project {self.project!r}")
        return named[-1]

    def settings(self, state: State) -> LabelboxProject:
        return self._found(state).labelbox or LabelboxProject()

    def altered(self, state: State, **changes: Any) -> State:
        settings = self.settings(state).but(**changes)
        return state.changed(lambda project: project.but(labelbox=settings), self._found(state).name)


class RowsBatched(LabelboxCheck, frozen=True, kw_only=True):
    """A third each for the ontology attached, one batch of all the rows, and that batch's priority."""

    ontology: str
    items: tuple[str, ...]
    priority: int

    def measure(self, evidence: Evidence) -> Finding:
        settings = self.settings(evidence.capture)
        attached = settings.ontology is not None and _same_name(settings.ontology.name, self.ontology)
        whole = [sorted(batch.items) for batch in settings.batches] == [sorted(self.items)]
        ranked = whole and settings.batches[0].priority == self.priority
        batches = truncated_list(
            f"{len(batch.items)} rows at priority {batch.priority}" for batch in settings.batches
        )
        reason = f"{self.ontology} is {'' if attached else 'not '}attached; batches: {batches or 'none'}"
        return counted(attached + whole + ranked, 3, reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """The last row left out."""
        (batch,) = self.settings(solved.capture).batches
        return self.altered(solved.capture, batches=(batch.but(items=batch.items[:-1]),))


class ReviewRouted(LabelboxCheck, frozen=True, kw_only=True):
    """All or nothing, since a new project has the steps already."""

    reviewers: int

    def measure(self, evidence: Evidence) -> Finding:
        workflow = self.settings(evidence.capture).workflow
        if routing(workflow) != routing(review_workflow()):
            return Finding.whether(False, "it is not one review that leads to Done, or else to Rework")
        found = next(step.reviewers for step in workflow if step.kind == REVIEW)
        reason = f"the review's groups have {found} members; a pass needs {self.reviewers}"
        return Finding.whether(found == self.reviewers, reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        return self.altered(solved.capture, workflow=review_workflow(self.reviewers + 1))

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
        return self.altered(solved.capture, batches=tuple(batches))


class BenchmarksMarked(LabelboxCheck, frozen=True, kw_only=True):
    """These rows are benchmarks, by the labels that they came with. Each other benchmark cancels one."""

    items: tuple[str, ...]

    def measure(self, evidence: Evidence) -> Finding:
        marked = self.settings(evidence.capture).benchmarks
        right = sum(marked.get(item) == "" for item in self.items)
        wrong = len(marked) - right
        reason = f"{right} of {len(self.items)} reference labels are benchmarks, and {wrong} other labels"
        return counted(right, len(self.items), reason, against=wrong)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        return self.altered(solved.capture, benchmarks=dict.fromkeys(self.items[1:], ""))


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
            all(abs(number - scores[email]) <= self.tolerance + 1e-9 for number in numbers)
            for email, numbers in given.items()
        )
        reason = f"{right} of {len(scores)} labelers' scores are within {self.tolerance:g}"
        return counted(right, len(scores), reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        return solved.capture.with_files(self.table(solved.capture, error=2 * self.tolerance))
