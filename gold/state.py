"""State: what an application holds, as plain data. Recipes make it, seeders push and pull it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Literal

from goldseed.gold.errors import InputError
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Label
from goldseed.gold.settings.cvat import CvatProject
from goldseed.gold.settings.desktop import DesktopProject
from goldseed.gold.settings.label_studio import LabelStudioProject
from goldseed.gold.settings.labelbox import LabelboxCatalog, LabelboxProject
from goldseed.gold.settings.qupath import QuPathProject
from goldseed.gold.shapes import NO_SHAPES, Record, Shape, Shapes
from goldseed.gold.traffic import Period, Requests

SOLVER = "solver"
"""Stands for the task's own solver account wherever a state names an account."""


class Organisation(Record, frozen=True):
    slug: str
    name: str = ""
    owner: str = ""
    """Empty when goldseed keeps it."""
    members: dict[str, Literal["worker", "supervisor", "maintainer"]] = {}


class Annotation(Record, frozen=True):
    """One author's shapes on one item. A prediction's author is its model."""

    item: str
    shapes: Shapes = NO_SHAPES
    author: str = ""
    """Empty where the application keeps no authors."""
    edited_by: str = ""
    id: str = ""
    """The application's own id, in a pulled state."""
    lead_time: float | None = None
    score: float | None = None
    fault: str = ""
    """In a capture: why what the solver saved could not be read."""

    @property
    def by_solver(self) -> bool:
        return SOLVER in (self.author, self.edited_by)


class Project(Record, frozen=True):
    name: str
    labels: tuple[Label, ...] = ()
    items: tuple[Item, ...] = ()
    annotations: tuple[Annotation, ...] = ()
    """Oldest first."""
    predictions: tuple[Annotation, ...] = ()
    guide: str = ""
    """Markdown."""
    organisation: str = ""
    owner: str = ""
    """Empty when goldseed keeps it."""
    cvat: CvatProject | None = None
    desktop: DesktopProject | None = None
    label_studio: LabelStudioProject | None = None
    qupath: QuPathProject | None = None
    labelbox: LabelboxProject | None = None
    review_reasons: tuple[str, ...] = ()
    """If there are any, the solver is to accept each annotation, or reject it for one of these."""

    def current(self) -> dict[str, Shapes]:
        """What now stands on each item: the solver's latest work, else everyone's, else the predictions."""
        shapes = dict.fromkeys((item.name for item in self.items), NO_SHAPES)
        annotated = {annotation.item for annotation in self.annotations}
        for annotation in (*self.annotations, *(p for p in self.predictions if p.item not in annotated)):
            shapes[annotation.item] = shapes.get(annotation.item, NO_SHAPES) + annotation.shapes
        return shapes | {work.item: work.shapes for work in self.annotations if work.by_solver}

    def as_gold(self) -> Gold:
        """What now stands, in the form that file writers take."""
        return Gold(self.labels, self.items, self.current())

    def with_work(self, work: Mapping[str, Iterable[Shape]]) -> Project:
        """The project after the solver has left exactly these shapes on these items."""
        kept = [earlier for earlier in self.annotations if not (earlier.by_solver and earlier.item in work)]
        made = [Annotation(item, Shapes(shapes), SOLVER) for item, shapes in work.items()]
        return self.but(annotations=(*kept, *made))


class State(Record, frozen=True):
    projects: tuple[Project, ...] = ()
    accounts: tuple[str, ...] = ()
    """The simulated people who must exist, besides the solver."""
    organisations: tuple[Organisation, ...] = ()
    files: dict[str, bytes] = {}
    """What the solver saved, by path in the solver's folder."""
    unavailable: tuple[str, ...] = ()
    """In a capture, the evidence that its origin cannot supply, such as "issues" in a CVAT backup."""
    labelbox: LabelboxCatalog | None = None
    period: Period | None = None
    """In a capture that was pulled for a grade, the time in which the solver worked."""
    traffic: tuple[Requests, ...] | None = None
    """In a capture, what the gateway logged in that time. None if no log was given."""

    def project(self, name: str = "") -> Project:
        """The latest project of that name, or with no name the first."""
        found = [project for project in self.projects if project.name == name] if name else self.projects[:1]
        if not found:
            raise InputError(f"there is no project {name!r}" if name else "there is no project")
        return found[-1]

    def changed(self, change: Callable[[Project], Project], name: str = "") -> State:
        """The state with one project, chosen as by `project`, passed through `change`."""
        chosen = self.project(name)
        projects = (change(project) if project is chosen else project for project in self.projects)
        return self.but(projects=tuple(projects))

    def with_work(self, work: Mapping[str, Iterable[Shape]], name: str = "") -> State:
        return self.changed(lambda project: project.with_work(work), name)

    def with_files(self, files: Mapping[str, bytes]) -> State:
        return self.but(files={**self.files, **files})
