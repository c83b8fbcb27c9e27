"""What Labelbox holds beyond labels, items and annotations."""

from __future__ import annotations

from typing import Literal, TypeAlias

from goldseed.gold.items import Item
from goldseed.gold.shapes import Record, Shapes

LABELING, RELABELING, REVIEW = "initial_labeling_task", "initial_rework_task", "review_task"
DONE, REWORK = "done", "send_to_rework"

Verdict: TypeAlias = Literal["approve", "reject"]


class Question(Record, frozen=True):
    """A classification, of a whole row or of one shape."""

    name: str
    type: str = "radio"
    options: tuple[str, ...] = ()
    questions: tuple[Question, ...] = ()
    """In a pulled state: any that are nested under its options."""


class Tool(Record, frozen=True):
    name: str
    kind: str
    """Labelbox's word: rectangle, polygon, point and so on."""
    questions: tuple[Question, ...] = ()
    color: str = ""


class Ontology(Record, frozen=True):
    name: str
    tools: tuple[Tool, ...] = ()
    questions: tuple[Question, ...] = ()

    def features(self) -> set[str]:
        """Each tool and global classification in words, with what it nests. Order, case and colour aside."""
        tools = {f"{tool.kind} {tool.name.strip().lower()}{_nested(tool.questions)}" for tool in self.tools}
        return tools | {f"global {_spelt(question)}" for question in self.questions}


def _spelt(question: Question) -> str:
    options = ", ".join(sorted(question.options))
    return f"{question.type} {question.name.strip()} ({options}){_nested(question.questions)}".lower()


def _nested(questions: tuple[Question, ...]) -> str:
    return "".join(sorted(f" with {_spelt(question)}" for question in questions))


class Consensus(Record, frozen=True):
    labelers: int
    coverage: float
    """The share of a batch's rows that several people label, from 0 to 1."""


class Batch(Record, frozen=True):
    name: str
    items: tuple[str, ...]
    priority: int | None = 5
    """From 1, the highest, to 5. None if its rows differ."""
    consensus: Consensus | None = None


class Node(Record, frozen=True):
    """A node of a workflow."""

    kind: str
    routes: dict[Literal["if", "else"], int] = {}
    """The position of the step that rows go to next. After a review, "if" is approval."""
    reviewers: int = 0
    """How many members the groups that it is assigned to have."""


def review_workflow(reviewers: int = 0) -> tuple[Node, ...]:
    """One review, from which a row is done or goes to rework. With no reviewers, it is a new project's."""
    review = Node(REVIEW, {"if": 3, "else": 4}, reviewers)
    return Node(LABELING, {"if": 2}), Node(RELABELING, {"if": 2}), review, Node(DONE), Node(REWORK)


def routing(workflow: tuple[Node, ...]) -> list[tuple[str, list[tuple[str, str]]]]:
    """Where each kind of step leads, in a form that is equal for equal workflows in any order."""
    return sorted(
        (step.kind, sorted((handle, workflow[to].kind) for handle, to in step.routes.items()))
        for step in workflow
    )


class LabelboxProject(Record, frozen=True):
    """A project without one gets an ontology from its labels and one batch, with its labels in review."""

    ontology: Ontology | None = None
    batches: tuple[Batch, ...] = ()
    consensus: bool = False
    """Whether it is enabled for the project, or set on any of its batches."""
    workflow: tuple[Node, ...] = review_workflow()
    in_review: tuple[str, ...] = ()
    """The items that wait in the review queue."""
    benchmarks: dict[str, str] = {}
    """For each benchmark item, the author of its reference label."""
    agreement: dict[str, float] = {}
    """In a pulled state: each labeler's average consensus agreement, from 0 to 1, by e-mail address."""
    owed: dict[str, dict[str, Shapes]] = {}
    """By labeler and item: what `seed act` draws on whichever rows Labelbox picks for consensus."""
    verdicts: dict[str, Verdict] = {}
    """In a pulled state: the solver's last decision on each item in a review step."""
    issues: dict[str, tuple[str, ...]] = {}
    """In a pulled review queue: the texts of the solver's open issues on each item."""


class Dataset(Record, frozen=True):
    name: str
    items: tuple[Item, ...]


class LabelboxCatalog(Record, frozen=True):
    """What lies outside projects. A state without one gets a dataset for each project."""

    datasets: tuple[Dataset, ...] = ()
    awaited: tuple[str, ...] = ()
    """The names of the projects and ontologies that the solver is to make."""
    ontologies: tuple[Ontology, ...] = ()
    """Those that the solver has made."""
    group_size: int = 0
    """If not 0, the organisation must have a user group of that many members."""
