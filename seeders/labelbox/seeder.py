"""The Labelbox seeder.

Accounts cannot be made, so ownership is written down: in a project's description, and in an ontology's
name. The mark of a finished push is the description of an empty dataset, which costs nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from goldseed.gold.environment import setting
from goldseed.gold.errors import GoldseedError, InputError, warn
from goldseed.gold.files import atomic_folder, write_atomic
from goldseed.gold.platforms import PLATFORMS
from goldseed.gold.settings.labelbox import LabelboxProject
from goldseed.gold.state import SOLVER, Annotation, Project, State
from goldseed.seeders import accounts
from goldseed.seeders.base import Access, ExportNeeds, Health, Mark, Seeder
from goldseed.seeders.labelbox import plans, pushing, wire
from goldseed.seeders.labelbox.plans import catalog_of, settings_of
from goldseed.seeders.labelbox.pulling import Reading, ontology_of
from goldseed.seeders.labelbox.session import KEY, SANDBOX, LabelboxClient, key_variable, translated, until
from goldseed.seeders.labelbox.trial import run_trial

SOLVER_VARIABLE = "LABELBOX_SOLVER"


class LabelboxSeeder(Seeder):
    platform = PLATFORMS["labelbox"]
    credentials = (f"{KEY}*",)

    admin: LabelboxClient

    @property
    def _tag(self) -> str:
        return f"(goldseed {self.target.task})"

    @translated()
    def connect(self) -> str:
        if self.target.options.url is not None:
            mend = "For a private one, set LABELBOX_ENDPOINT and LABELBOX_REST_ENDPOINT."
            raise InputError("Labelbox has two addresses, so --url cannot name it", mend)
        self.admin = LabelboxClient()
        return self._app

    @translated()
    def doctor(self) -> Health:
        if setting(KEY) is None:
            return Health("labelbox", "not set up", note=f"With no {KEY}, only --dry-run works.")
        self.connect()
        role = self.admin.user.org_role()
        rights = f"{role.name if role else 'a member'} of {self.admin.organisation.name}"
        return Health(
            "labelbox", "ready", self.admin.client.endpoint, f"SDK {version('labelbox')}", rights=rights
        )

    def trial(self) -> dict[str, str]:
        return run_trial(self)

    @classmethod
    def export_needs(cls, start: State, solved: State, profile: str) -> ExportNeeds:
        labelers = {name for project in start.projects for name in settings_of(project).owed}
        authors = {work.author for project in start.projects for work in project.annotations}
        keys = map(key_variable, sorted((authors | labelers) - {"", SOLVER}))
        addresses = ("LABELBOX_ENDPOINT", "LABELBOX_REST_ENDPOINT", "LABELBOX_APP_URL")
        return ExportNeeds((KEY, SANDBOX, SOLVER_VARIABLE, *addresses, *keys), attended=bool(labelers))

    @property
    def _app(self) -> str:
        """The web application, for links only."""
        return accounts.server_address(None, "LABELBOX_APP_URL") or str(self.admin.client.app_url)

    @cached_property
    def solver(self) -> str:
        """The solver's e-mail address."""
        email = (setting(SOLVER_VARIABLE) or "").lower()
        if email not in self.admin.emails.values() or email == self.admin.user.email.lower():
            mend = "Set it to the e-mail address of a member other than the API key's own."
            raise InputError(f"{SOLVER_VARIABLE} names no solver in {self.admin.organisation.name}", mend)
        return email

    def _member(self, name: str) -> LabelboxClient:
        member = LabelboxClient(key_variable(name))
        if (name == SOLVER) != (member.user.email.lower() == self.solver):
            mend = f"Only {key_variable(SOLVER)} may be, and must be, a key of {self.solver}."
            raise InputError(f"{key_variable(name)} is a key of {member.user.email}", mend)
        return member

    def _marks(self) -> list[Any]:
        return [
            one for one in pushing.datasets_named(self.admin, self._tag) if Mark.parse(one.description or "")
        ]

    @translated()
    def mark(self) -> Mark | None:
        return next((Mark.parse(one.description) for one in self._marks()), None)

    @translated()
    def seal(self, mark: Mark) -> None:
        self.admin.client.create_dataset(name=self._tag, description=str(mark), iam_integration=None)

    def _solvers(self, things: Iterable[Any]) -> list[Any]:
        made = (one for one in things if (maker := one.created_by()) and maker.email.lower() == self.solver)
        return sorted(made, key=lambda one: (one.created_at, one.uid))

    def _awaited(self, start: State, things: Iterable[Any]) -> list[Any]:
        """One member may solve many tasks, so of what they made only that with this task's names counts."""
        names = {name.casefold() for name in catalog_of(start).awaited}
        return self._solvers(one for one in things if one.name.strip().casefold() in names)

    def _located(self, start: State) -> list[tuple[Any, Project]]:
        """The task's projects, each with the one that it was pushed as, even if it was renamed since."""
        every = sorted(self.admin.client.get_projects(), key=lambda one: (one.created_at, one.uid))
        pushed, known = [one for one in every if self._tag in (one.description or "")], iter(start.projects)
        return [
            *((one, next(known, Project(one.name))) for one in pushed),
            *((one, Project(one.name.strip(), owner=SOLVER)) for one in self._awaited(start, every)),
        ]

    def _solvers_ontologies(self, start: State) -> list[Any]:
        found = (one for name in catalog_of(start).awaited for one in self.admin.client.get_ontologies(name))
        return self._awaited(start, {one.uid: one for one in found}.values())

    @translated()
    def remove(self) -> int:
        """Datasets stay, since Labelbox bills their rows."""
        start, client = self.target.start(), self.admin.client
        _ = self.solver  # a wrong one is refused before anything is deleted
        for mark in self._marks():
            mark.delete()
        theirs = self._solvers_ontologies(start)
        misnamed = self._solvers(project for ontology in theirs for project in ontology.projects())
        projects = {one.uid: one for one in (*(found for found, _ in self._located(start)), *misnamed)}
        for project in projects.values():
            project.delete()
        ontologies = [
            *theirs,
            *(one for one in client.get_ontologies(self._tag) if one.name.endswith(self._tag)),
        ]
        for ontology in ontologies:
            client.delete_unused_ontology(ontology.uid)
        return len(projects) + len(ontologies)

    def _stock(self, start: State) -> dict[str, str]:
        self.target.progress("Uploading images", 0, 0)
        stocked = (pushing.stock(self.admin, one, self.target.public) for one in catalog_of(start).datasets)
        return {item: key for keys in stocked for item, key in keys.items()}

    @translated()
    def push(self, state: State) -> None:
        if size := catalog_of(state).group_size:
            self.admin.group_of(size)
        keys = self._stock(state)
        for project in state.projects:
            self.target.progress(f"Making {project.name}", 0, 0)
            self._create(self.admin, project, keys, self._tag)

    def _create(self, maker: LabelboxClient, project: Project, keys: dict[str, str], tag: str) -> None:
        settings = settings_of(project)
        made = pushing.create_project(maker, project.name, tag, settings.consensus)
        if ontology := settings.ontology:
            pushing.attach(maker, made, ontology.but(name=f"{ontology.name} {tag}".strip()))
        bare = Project(project.name, labelbox=LabelboxProject(consensus=settings.consensus))
        self._change(made, bare, project, keys)
        if lines := wire.lines_of(project.predictions, project.labels, keys):
            pushing.import_lines(maker, made, "goldseed-predictions", lines, predicted=True)

    def _change(self, found: Any, old: Project, new: Project, keys: dict[str, str]) -> None:
        """Add what `new` has and `old` lacks, as the member whose client `found` came from."""
        before, after = settings_of(old), settings_of(new)
        if after.consensus != before.consensus:
            found.update(is_consensus_enabled=after.consensus)
        if after.workflow != before.workflow:
            pushing.set_workflow(self.admin, found, after.workflow)
        for batch in (one for one in after.batches if one not in before.batches):
            pushing.add_batch(found, batch, keys)
        added = [one for one in new.annotations if one not in old.annotations]
        for author in dict.fromkeys(one.author for one in added):
            own = [one for one in added if one.author == author]
            self._label(self._author(author), found, new, own, keys)
        if waiting := [keys[item] for item in after.in_review if item not in before.in_review]:
            pushing.send_to_review(found, waiting)
        if unmarked := after.benchmarks.items() - before.benchmarks.items():
            self._mark_benchmarks(found, unmarked)

    def _author(self, name: str) -> LabelboxClient:
        """An import cannot name its author, who is always the key's member."""
        if name == SOLVER or (name and setting(key_variable(name))):
            return self._member(name)
        if name:
            warn(f"{name}'s labels go under the API key's own member, since {key_variable(name)} is not set")
        return self.admin

    def _label(
        self,
        author: LabelboxClient,
        found: Any,
        project: Project,
        work: list[Annotation],
        keys: dict[str, str],
    ) -> None:
        lines = wire.lines_of(work, project.labels, keys)
        pushing.import_lines(author, found, f"goldseed-labels-{work[0].author}".rstrip("-"), lines)

        def shown() -> bool:  # labels lag behind their finished import
            return len(list(found.labels(created_by=author.user.uid))) >= len(work)

        until("show the imported labels", shown)

    def _mark_benchmarks(self, found: Any, wanted: set[tuple[str, str]]) -> None:
        look = self._reading(found)
        ids = {one["id"] for row in look.rows for one in row.labels if (row.item, look.author(one)) in wanted}
        for label in (one for one in found.labels() if one.uid in ids):
            label.create_benchmark()

    @translated()
    def solve(self, start: State, solved: State) -> None:
        solver, keys = self._member(SOLVER), self._stock(start)
        pushed = {known.name: (found, known) for found, known in self._located(start)}
        for project in solved.projects:
            if project.name not in pushed:
                self._create(solver, project, keys, "")
                continue
            found, known = pushed[project.name]
            self._change(solver.client.get_project(found.uid), known, project, keys)
            if labelers := len(self._label_for_consensus(solver.client.get_project(found.uid), known)):
                self._await_scores(found, labelers)

    def _await_scores(self, found: Any, labelers: int) -> None:
        reading = self._reading(found)
        until("score the labelers", lambda: sum(map(bool, reading.agreement().values())) >= labelers)

    @translated()
    def act(self) -> list[str]:
        located = self._located(self.target.start())
        return [line for found, known in located for line in self._label_for_consensus(found, known)]

    def _label_for_consensus(self, found: Any, known: Project) -> list[str]:
        """Once consensus and benchmarks are set, have each labeler label those rows, and never twice."""
        if not (owed := settings_of(known).owed):
            return []
        reading = self._reading(found)
        shared = [row for row in reading.rows if (row.details.get("consensus_expected_label_count") or 1) > 1]
        if not shared or len(benchmarks := reading.benchmarks()) < len(known.annotations):
            return []
        keys = {row.item: row.key for row in reading.rows if row in shared or row.item in benchmarks}
        members = {name: self._member(name) for name in owed}
        if len({one.user.uid for one in (self.admin, *members.values())}) <= len(members):
            variables = ", ".join(map(key_variable, owed))
            raise GoldseedError(
                "two of the keys are one member's", f"{variables} each need a member of their own."
            )
        done = []
        for name, sheets in owed.items():
            if work := [Annotation(item, sheets[item], name) for item in keys if item in sheets]:
                self._label(members[name], found, known, work, keys)
                done.append(f"{name} ({members[name].user.email}) has labelled {len(work)} rows")
        return done

    def _reading(self, found: Any) -> Reading:
        return Reading(self.admin, found, {self.admin.user.email.lower(): "", self.solver: SOLVER})

    @translated()
    def pull(self, start: State) -> State:
        items = {item.name: item for dataset in catalog_of(start).datasets for item in dataset.items}
        projects = tuple(self._reading(found).project(known, items) for found, known in self._located(start))
        made = tuple(map(ontology_of, self._solvers_ontologies(start)))
        return State(
            projects, start.accounts, labelbox=start.labelbox and start.labelbox.but(ontologies=made)
        )

    def rehearse(self, start: State, state: State) -> State:
        return state.but(projects=tuple(map(plans.rehearsed, state.projects)))

    def differences(self, wanted: State, found: State) -> list[str]:
        if any(settings_of(project).owed for project in wanted.projects):  # Labelbox chose the labelers' rows
            found = found.but(projects=tuple(map(_without_labelers, found.projects)))
        return super().differences(wanted, found) or [
            difference
            for project in wanted.projects
            for difference in plans.setting_differences(project, found.project(project.name))
        ]

    @translated()
    def access(self, start: State) -> Access:
        pages = {known.name: f"{self._app}/projects/{found.uid}" for found, known in self._located(start)}
        notes = [f"Project {name}: {page}" for name, page in pages.items()]
        notes.append(
            f"Log in to the workspace {self.admin.organisation.name} with that member's own password."
        )
        if any(settings_of(project).in_review for project in start.projects):
            notes.append(
                "Labelled rows wait in the review step. Edit the label there, save it, and approve it."
            )
        return Access(next(iter(pages.values()), f"{self._app}/projects"), self.solver, notes=tuple(notes))

    @classmethod
    def draft(cls, start: State, solved: Callable[[], State], public: Path, folder: Path) -> list[str]:
        with atomic_folder(folder) as new:
            for name, state in (("start", start), ("solved", solved())):
                for file, text in plans.drafted(start, state, public):
                    write_atomic(new / name / file, text)
        return [f"The ontology and NDJSON that would be sent are in {folder}."]


def _without_labelers(project: Project) -> Project:
    return project.but(annotations=tuple(one for one in project.annotations if one.author in ("", SOLVER)))
