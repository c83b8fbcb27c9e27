"""The Label Studio seeder.

Each task has a keeper account, which makes its projects. Nobody can change a project's maker, so that
is what `remove` goes by. The mark of a finished push is on the keeper's user record.
"""

from __future__ import annotations

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from goldseed.gold.errors import InputError
from goldseed.gold.platforms import PLATFORMS
from goldseed.gold.settings.label_studio import SEQUENTIAL, LabelStudioProject
from goldseed.gold.state import SOLVER, Project, State
from goldseed.seeders import accounts
from goldseed.seeders.base import Access, ExportNeeds, Health, Mark, Seeder
from goldseed.seeders.label_studio import exposure, gateway, homes, projects, tabs, wire
from goldseed.seeders.label_studio.admin import enter_local, enter_own
from goldseed.seeders.label_studio.buckets import LocalMinio
from goldseed.seeders.label_studio.config import settings_of
from goldseed.seeders.label_studio.differences import differences_by_author
from goldseed.seeders.label_studio.download import download
from goldseed.seeders.label_studio.media import require_showable
from goldseed.seeders.label_studio.people import LabelStudioAccounts
from goldseed.seeders.label_studio.rehearsal import rehearsed
from goldseed.seeders.label_studio.server import ADMIN, VERSION, LocalLabelStudio, admin_token, require_memory
from goldseed.seeders.label_studio.services import TaskServices, services_of
from goldseed.seeders.label_studio.session import LabelStudioClient, MissingError
from goldseed.seeders.remote import KEEPER, Json, page_on
from goldseed.seeders.trial import run_trial

_SEATS = "Each task takes two seats, and each simulated person one."
_WORKING_ON_OTHERS_ANNOTATIONS = (
    "Open a task by clicking its row. Label All Tasks passes over those that are annotated already.",
    "Only Submit and Update save your work. Update is greyed out until you change something.",
)
_DRAWING_ON_TOP = (
    "To draw on top of another shape, hold Ctrl (Cmd on a Mac). A plain click selects that shape."
)


class LabelStudioSeeder(Seeder):
    platform = PLATFORMS["label-studio"]
    credentials = (
        "LABEL_STUDIO_API_KEY",
        "AWS_SECRET_ACCESS_KEY",
        "AWS_*TOKEN",
        "MINIO_*PASSWORD",
        "MINIO_*SECRET*",
    )
    gateway_rules = gateway.RULES

    _server: LocalLabelStudio | None
    """The local server that is connected to, if it is one."""
    _admin: LabelStudioClient
    _people: LabelStudioAccounts
    _services: TaskServices

    def _own_url(self) -> str | None:
        """The address of the user's own server, if one is set."""
        return accounts.server_address(self.target.options.url, "LABEL_STUDIO_URL")

    def shared(self, start: State, solved: Callable[[], State]) -> str:
        needs = [services_of(project) for project in start.projects]
        if any(needed.buckets or needed.model for needed in needs):
            return "all its instances would use the same ML backend or buckets"
        return ""

    def asleep(self) -> bool:
        return self._own_url() is None and homes.server_of(self.target).running() is None

    @classmethod
    def derived_secrets(cls) -> dict[str, str]:
        passwords = {f"the password of {name}": accounts.password(name) for name in (ADMIN, "minio")}
        return passwords | {"the admin's token": admin_token()}

    @classmethod
    def export_needs(cls, start: State, solved: State, profile: str) -> ExportNeeds:
        services = [services_of(project) for project in start.projects]
        minio = any(needed.buckets for needed in services)
        return ExportNeeds(
            programs=(LocalLabelStudio.name, LocalMinio.name) if minio else (LocalLabelStudio.name,),
            conda=minio,
            attended=minio or cls.needs_act(start) or any(needed.model for needed in services),
        )

    @classmethod
    def install(cls, program: str) -> None:
        (LocalMinio() if program == LocalMinio.name else LocalLabelStudio()).install()

    def download(self, address: str, folder: Path) -> Path | None:
        url = self._own_url()
        page = page_on(url, address)
        return download(enter_own(url), page, folder) if url and page is not None else None

    def doctor(self) -> Health:
        if self._own_url() is None:
            require_memory()
            if not LocalLabelStudio().program.exists():
                note = f"With no LABEL_STUDIO_URL, the first push installs {VERSION} here."
                return Health(self.platform.name, "not set up", note=note)
            note = "With no LABEL_STUDIO_URL, each push starts a local server of its own."
            return Health(self.platform.name, "ready", version=VERSION, edition="Community", note=note)
        url, about = self.connect(), self._admin.api.versions.get()
        self._people.require_able()
        rights = f"signed in as {self._admin.whoami().email}"
        note = _SEATS if self._people.enterprise else ""
        return Health(self.platform.name, "ready", url, about.release, about.edition, rights, note)

    def trial(self) -> dict[str, str]:
        return run_trial(self)

    def address(self) -> str | None:
        if url := self._own_url():
            return url
        last = homes.server_of(self.target).last()
        return last.url if last else None

    def storage_address(self) -> str | None:
        if not any(services_of(project).buckets for project in self.target.start().projects):
            return None
        last = LocalMinio().last()
        return last.url if last else None

    def connect(self) -> str:
        url = self._own_url()
        self._server = None if url else homes.server_of(self.target)
        self._use(enter_local(self._server) if self._server else enter_own(url or ""))
        return self._admin.http.url

    def _use(self, admin: LabelStudioClient) -> None:
        self._admin = admin
        self._people = LabelStudioAccounts(admin, self.target.task, self.target.options.saved_by)
        self._services = TaskServices(self.target, admin.http.url)

    def require_pushable(self, start: State) -> None:
        for project in start.projects:
            for item in project.items:
                require_showable(item)
        if self._server is None:
            self._people.require_able()
        if self._server is None and self._people.enterprise is None:
            replaced = {project.id for made in self._made().values() for project in made}
            exposure.require_hidden(self._admin, start, self.target.public, replaced)

    def mark(self) -> Mark | None:
        keeper = self._people.refresh().get(KEEPER)
        return Mark.parse(keeper.phone or "") if keeper else None

    def seal(self, mark: Mark) -> None:
        self._write_mark(str(mark))

    def _write_mark(self, text: str) -> None:
        keeper = self._people.session(KEEPER)
        keeper.api.users.update(self._people.ids()[KEEPER], phone=text)

    def remove(self) -> int:
        if self.target.options.saved_by:
            raise InputError("saved_by is for grades only", "Leave it out.")
        members = self._people.refresh()
        for name in members.keys() & {KEEPER, SOLVER}:
            self._people.session(name)  # stops here if the account is not ours
        if KEEPER in members and members[KEEPER].phone:
            self._write_mark("")
        made = [project for own in self._made().values() for project in own]
        for project in made:
            with suppress(MissingError):  # an earlier request, whose reply was lost, has deleted it
                self._admin.api.projects.delete(project.id)
            if self._server:
                shutil.rmtree(self._server.uploads(project.id), ignore_errors=True)
        return len(made) + self._services.remove(self.target.start())

    def _made(self) -> dict[str, list[Any]]:
        """The projects that the keeper made and those that the solver made, oldest first."""
        names = self._people.names()
        made: dict[str, list[Any]] = {KEEPER: [], SOLVER: []}
        for project in self._admin.projects():
            if project.created_by and (maker := names.get(project.created_by.id)) in made:
                made[maker].append(project)
        return made

    def push(self, state: State) -> None:
        if self._server:
            self._move_to_own_server()
        authors = (annotation.author for project in state.projects for annotation in project.annotations)
        self.target.progress("Making accounts", 0, 0)
        people = list(dict.fromkeys((KEEPER, SOLVER, *state.accounts, *authors)))
        self._people.enrol(people)
        self._services.make(state)
        for project in state.projects:
            id = self._create(project, SOLVER if project.owner == SOLVER else KEEPER)
            if enterprise := self._people.enterprise:
                enterprise.add_members(id, [self._people.ids()[name] for name in people if name != KEEPER])

    def _move_to_own_server(self) -> None:
        """A new push never goes to the server that all tasks once shared."""
        own = homes.own_server(self.target)
        homes.remember(self.target, own)
        if self._server and self._server.home != own.home:
            self._server = own
            self._use(enter_local(own))

    def close(self) -> None:
        if self._own_url() is None:
            homes.discard(self.target)

    def _create(self, project: Project, owner: str) -> int:
        session, enterprise = self._people.session(owner), self._people.enterprise
        fields = enterprise.project_fields if enterprise and owner == KEEPER else {}
        id = projects.create(session, project, self._people.ids(), self.target, fields)
        self._set_up(session, id, project, LabelStudioProject())
        return id

    def _set_up(
        self, session: LabelStudioClient, id: int, project: Project, standing: LabelStudioProject
    ) -> None:
        """Add the tabs and connections that the project has and `standing` lacks, in a solver's order."""
        wanted = project.label_studio or standing
        for tab in (tab for tab in wanted.tabs if tab not in standing.tabs):
            tabs.save(session, id, tab)
        for backend in (backend for backend in wanted.backends if backend not in standing.backends):
            self._services.connect_backend(session, id, backend)
        if wanted.model_version != standing.model_version:
            session.api.projects.update(id, model_version=wanted.model_version)
        added = (storage for storage in wanted.storages if storage not in standing.storages)
        syncs = {storage: self._services.connect_storage(session, id, storage) for storage in added}
        for storage in sorted(syncs, key=lambda storage: storage.target):
            if storage.synced is not None:
                if storage.target:
                    projects.annotate_owed(self._admin, self._people, id, project)
                syncs[storage]()

    @classmethod
    def needs_act(cls, start: State) -> bool:
        return any(services_of(project).annotations for project in start.projects)

    def act(self) -> list[str]:
        return [
            line
            for found, known in self._located(self.target.start())
            for line in projects.annotate_owed(self._admin, self._people, found.id, known)
        ]

    def solve(self, start: State, solved: State) -> None:
        solver = self._people.session(SOLVER)
        pushed = {known.name: (found.id, known) for found, known in self._located(start)}
        for project in solved.projects:
            if project.name in pushed:
                id, known = pushed[project.name]
                projects.change(solver, id, known, project, self._people.names())
                self._set_up(solver, id, project, settings_of(known))
            else:
                self._create(project, SOLVER)

    def _located(self, start: State) -> list[tuple[Any, Project]]:
        """Each project on the server with the one that it was pushed as, even if it was renamed since."""
        located = []
        for owner, made in self._made().items():
            pushed = [project for project in start.projects if (project.owner == SOLVER) == (owner == SOLVER)]
            titled = {wire.title_of(project.name): project for project in pushed}
            matched = [titled.pop(found.title, None) for found in made]
            renamed = iter(titled.values())
            for found, known in zip(made, matched, strict=True):
                located.append((found, known or next(renamed, Project(found.title or "", owner=owner))))
        return located

    def pull(self, start: State) -> State:
        self._people.refresh()
        names, pulled = self._people.names(), []
        for found, known in self._located(start):
            tasks = self._admin.tasks(found.id)
            pulled.append(wire.project_of(known, self._settings(found, known, tasks), tasks, names))
        self._people.warn_of_strangers(pulled, start)
        return State(tuple(pulled), tuple(name for name in start.accounts if name in names.values()))

    def _settings(self, found: Any, known: Project, tasks: list[Json]) -> LabelStudioProject:
        services = services_of(known)
        settings = LabelStudioProject(
            found.maximum_annotations,
            sampling=found.sampling or SEQUENTIAL,
            model_version=(found.model_version or "") if services.model else "",
            tabs=tabs.pulled(self._admin, found.id, wire.item_names(tasks, known), known),
            services=services,
        )
        return self._services.pulled(
            self._admin, found.id, wire.configured(settings, found.label_config or "")
        )

    def rehearse(self, start: State, state: State) -> State:
        pushed = {project.name: project for project in start.projects}
        pulled = tuple(rehearsed(pushed.get(project.name, project), project) for project in state.projects)
        return State(pulled, start.accounts, files=state.files)

    def access(self, start: State) -> Access:
        url = self._admin.http.url
        pages = {known.name: f"{url}/projects/{found.id}/data" for found, known in self._located(start)}
        notes = tuple(f"Project {name}: {page}" for name, page in pages.items())
        self._services.start(start)  # they may have stopped since the push, and may come back on other ports
        notes += tuple(self._services.notes(start))
        annotated = [project for project in start.projects if project.annotations]
        if annotated:
            notes += _WORKING_ON_OTHERS_ANNOTATIONS
        if any(item.media == "image" for project in annotated for item in project.items):
            notes += (_DRAWING_ON_TOP,)
        first = next(iter(pages.values()), f"{url}/projects")
        return Access(first, self._people.email(SOLVER), self._people.password(SOLVER), notes)

    def solver_cookies(self) -> dict[str, str]:
        return dict(self._people.session(SOLVER).http.cookies)

    def serve(self) -> dict[str, str]:
        own = {self._server.title: self._admin.http.url} if self._server else {}
        return own | self._services.start(self.target.start())

    def differences(self, wanted: State, found: State) -> list[str]:
        return super().differences(wanted, found) or list(
            differences_by_author(wanted, found, self.tolerance)
        )
