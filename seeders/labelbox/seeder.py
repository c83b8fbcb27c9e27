"""The Labelbox seeder.

Accounts cannot be made, so ownership is written down: in a project's description, and in an ontology's
name. The mark of a finished push is the description of an empty dataset, which costs nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from importlib.metadata import version
from operator import attrgetter
from pathlib import Path
from typing import Any

from goldseed.gold.environment import setting
from goldseed.gold.errors import InputError
from goldseed.gold.files import atomic_folder, write_atomic
from goldseed.gold.platforms import PLATFORMS
from goldseed.gold.settings.labelbox import LabelboxProject
from goldseed.gold.state import SOLVER, Project, State
from goldseed.seeders.base import Access, ExportNeeds, Health, Mark, Seeder
from goldseed.seeders.labelbox import plans, pushing, quality, wire
from goldseed.seeders.labelbox.download import download
from goldseed.seeders.labelbox.members import SOLVER_VARIABLE, Members, labelers_of, role_of
from goldseed.seeders.labelbox.plans import catalog_of, settings_of
from goldseed.seeders.labelbox.pulling import ProjectReader, ontology_of
from goldseed.seeders.labelbox.session import (
    KEY,
    SANDBOX,
    LabelboxClient,
    app_url,
    key_variable,
    translated,
    until,
)
from goldseed.seeders.labelbox.trial import experiments
from goldseed.seeders.remote import page_on
from goldseed.seeders.trial import run_trial

_BILLING = "Labelbox bills each row every month, and each row that is labelled. `seed clean` keeps the rows."
_BY_AGE = attrgetter("created_at", "uid")


class LabelboxSeeder(Seeder):
    platform = PLATFORMS["labelbox"]
    credentials = (f"{KEY}*",)

    admin: LabelboxClient
    _members: Members

    @property
    def _tag(self) -> str:
        return f"(goldseed {self.target.task})"

    @translated()
    def connect(self) -> str:
        if self.target.options.url is not None:
            mend = "For a private one, set LABELBOX_ENDPOINT and LABELBOX_REST_ENDPOINT."
            raise InputError("Labelbox has two addresses, so --url cannot name it", mend)
        self.admin = LabelboxClient()
        self._members = Members(self.admin)
        return app_url()

    @translated()
    def doctor(self) -> Health:
        if setting(KEY) is None:
            return Health("labelbox", "not set up", note=f"With no {KEY}, only --dry-run works.")
        self.connect()
        self._require_admin()
        solver = self._members.solver
        rights = (
            f"Admin of {self.admin.organisation.name}; the solver is {role_of(solver) or 'project-based'}"
        )
        address, sdk = self.admin.client.endpoint, f"SDK {version('labelbox')}"
        return Health("labelbox", "ready", address, sdk, rights=rights, note=_BILLING)

    @translated()
    def download(self, address: str, folder: Path) -> Path | None:
        page = page_on(app_url(), address)
        return None if page is None else download(page, folder)

    def trial(self) -> dict[str, str]:
        return run_trial(self, experiments())

    def _require_admin(self) -> None:
        if (role := role_of(self.admin.user)).upper() != "ADMIN":
            problem = f"{KEY} is the key of a {role or 'project-based'} member, who cannot set up projects"
            raise InputError(problem, "Use an admin's key.")

    @translated()
    def require_pushable(self, start: State) -> None:
        self._require_admin()
        catalog, solver = catalog_of(start), self._members.solver
        if catalog.awaited and not role_of(solver):
            problem = f"the solver must create a project, and {solver.email} is project-based"
            raise InputError(problem, "Give that member a role in the whole workspace.")
        if catalog.group_size:
            self.admin.group_of(catalog.group_size)

    @classmethod
    def export_needs(cls, start: State, solved: State, profile: str) -> ExportNeeds:
        keys = sorted({key_variable(name) for project in start.projects for name in labelers_of(project)})
        addresses = ("LABELBOX_ENDPOINT", "LABELBOX_REST_ENDPOINT", "LABELBOX_APP_URL")
        return ExportNeeds(
            (KEY, SANDBOX, SOLVER_VARIABLE, *addresses, *keys),
            attended=cls.needs_act(start),
        )

    def _marks(self) -> list[Any]:
        namesakes = pushing.datasets_named(self.admin, self._tag)
        return [dataset for dataset in namesakes if Mark.parse(dataset.description or "")]

    @translated()
    def mark(self) -> Mark | None:
        return next((Mark.parse(dataset.description) for dataset in self._marks()), None)

    @translated()
    def seal(self, mark: Mark) -> None:
        self.admin.client.create_dataset(name=self._tag, description=str(mark), iam_integration=None)

    def _made_by_solver(self, things: Iterable[Any]) -> list[Any]:
        def is_solvers(thing: Any) -> bool:
            maker = thing.created_by()
            return bool(maker) and maker.email.lower() == self._members.solver_email

        return sorted(filter(is_solvers, things), key=_BY_AGE)

    def _awaited(self, start: State, things: Iterable[Any]) -> list[Any]:
        """One member may solve many tasks, so of what they made only that with this task's names counts."""
        names = {name.casefold() for name in catalog_of(start).awaited}
        return self._made_by_solver(thing for thing in things if thing.name.strip().casefold() in names)

    def _located(self, start: State) -> list[tuple[Any, Project]]:
        """The task's projects, each with the one that it was pushed as, even if it was renamed since."""
        every, known = sorted(self.admin.client.get_projects(), key=_BY_AGE), iter(start.projects)
        pushed = [project for project in every if self._tag in (project.description or "")]
        located = [(project, next(known, Project(project.name))) for project in pushed]
        for project in self._awaited(start, every):
            located.append((project, Project(project.name.strip(), owner=SOLVER)))
        return located

    def _solvers_ontologies(self, start: State) -> list[Any]:
        found: dict[str, Any] = {}
        for name in catalog_of(start).awaited:
            found |= {ontology.uid: ontology for ontology in self.admin.client.get_ontologies(name)}
        return self._awaited(start, found.values())

    @translated()
    def remove(self) -> int:
        """Datasets stay, so that their rows are not uploaded and billed a second time."""
        start, client = self.target.start(), self.admin.client
        _ = self._members.solver  # a wrong one is refused before anything is deleted
        for mark in self._marks():
            mark.delete()
        theirs = self._solvers_ontologies(start)
        misnamed = self._made_by_solver(project for ontology in theirs for project in ontology.projects())
        located = [found for found, _ in self._located(start)]
        projects = {project.uid: project for project in (*located, *misnamed)}
        for project in projects.values():
            project.delete()
        tagged = client.get_ontologies(self._tag)
        ontologies = theirs + [ontology for ontology in tagged if ontology.name.endswith(self._tag)]
        for ontology in ontologies:
            client.delete_unused_ontology(ontology.uid)
        return len(projects) + len(ontologies)

    def _upload(self, start: State) -> dict[str, str]:
        self.target.progress("Uploading images", 0, 0)
        keys: dict[str, str] = {}
        for dataset in catalog_of(start).datasets:
            keys |= pushing.upload_dataset(self.admin, dataset, self.target.public)
        return keys

    @translated()
    def push(self, state: State) -> None:
        keys = self._upload(state)
        for project in state.projects:
            self.target.progress(f"Making {project.name}", 0, 0)
            self._create(self.admin, project, keys, self._tag)

    def _create(self, maker: LabelboxClient, project: Project, keys: dict[str, str], tag: str) -> None:
        settings = settings_of(project)
        made = pushing.create_project(maker, project.name, tag, settings.consensus)
        if maker is self.admin:
            self._members.assign(made, project)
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
        for batch in (batch for batch in after.batches if batch not in before.batches):
            pushing.add_batch(found, batch, keys)
        added = [annotation for annotation in new.annotations if annotation not in old.annotations]
        for author in dict.fromkeys(annotation.author for annotation in added):
            own = [annotation for annotation in added if annotation.author == author]
            pushing.import_labels(self._members.author(author), found, own, new.labels, keys)
        if waiting := [keys[item] for item in after.in_review if item not in before.in_review]:
            pushing.send_to_review(found, waiting)
        if unmarked := after.benchmarks.items() - before.benchmarks.items():
            quality.mark_benchmarks(found, self._reader(found), unmarked)

    @translated()
    def solve(self, start: State, solved: State) -> None:
        if any(project.review_reasons for project in solved.projects):
            raise InputError("Labelbox's API cannot approve or reject a row", "Push the start state instead.")
        solver, keys = self._members.client(SOLVER), self._upload(start)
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
        reader = self._reader(found)
        until("score the labelers", lambda: sum(map(bool, reader.agreement().values())) >= labelers)

    @classmethod
    def needs_act(cls, start: State) -> bool:
        return any(settings_of(project).owed for project in start.projects)

    @translated()
    def act(self) -> list[str]:
        located = self._located(self.target.start())
        return [line for found, known in located for line in self._label_for_consensus(found, known)]

    def _label_for_consensus(self, found: Any, known: Project) -> list[str]:
        return quality.label_shared_rows(found, known, self._reader(found), self._members)

    @translated()
    def acted(self, done: list[str]) -> bool:
        """The solver may add rows in several batches, so the labelers are done only when all are in."""
        start = self.target.start()
        rows = sum(len(dataset.items) for dataset in catalog_of(start).datasets)
        queued = sum(batch.size for found, _ in self._located(start) for batch in found.batches())
        # A batch may have been added since the last `act`.
        return bool(done) and queued >= rows and set(self.act()) <= set(done)

    def _reader(self, found: Any) -> ProjectReader:
        return ProjectReader(
            self.admin, found, {self.admin.user.email.lower(): "", self._members.solver_email: SOLVER}
        )

    @translated()
    def pull(self, start: State) -> State:
        items = {item.name: item for dataset in catalog_of(start).datasets for item in dataset.items}
        projects = tuple(self._reader(found).project(known, items) for found, known in self._located(start))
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
        pages = {known.name: f"{app_url()}/projects/{found.uid}" for found, known in self._located(start)}
        notes = [f"Project {name}: {page}" for name, page in pages.items()]
        notes.append(
            f"Log in to the workspace {self.admin.organisation.name} with that member's own password."
        )
        if any(settings_of(project).in_review and not project.review_reasons for project in start.projects):
            notes.append(
                "Labelled rows wait in the review step. Edit the label there, save it, and approve it."
            )
        first = next(iter(pages.values()), f"{app_url()}/projects")
        return Access(first, self._members.solver_email, notes=tuple(notes))

    @classmethod
    def draft(cls, start: State, solved: Callable[[], State], public: Path, folder: Path) -> list[str]:
        with atomic_folder(folder) as new:
            for name, state in (("start", start), ("solved", solved())):
                for file, text in plans.drafted(start, state, public):
                    write_atomic(new / name / file, text)
        rows = sum(len(dataset.items) for dataset in catalog_of(start).datasets)
        return [
            f"The ontology and NDJSON that would be sent are in {folder}.",
            f"It has {rows:,} rows. {_BILLING}",
        ]


def _without_labelers(project: Project) -> Project:
    kept = (work for work in project.annotations if work.author in ("", SOLVER))
    return project.but(annotations=tuple(kept))
