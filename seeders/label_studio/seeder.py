"""The Label Studio seeder.

Each task has a keeper account, which makes its projects. Nobody can change a project's maker, so that
is what `remove` goes by. The mark of a finished push is on the keeper's user record.
"""

from __future__ import annotations

import shutil
from contextlib import suppress
from typing import Any

from goldseed.gold.errors import InputError, UnreachableError
from goldseed.gold.state import SOLVER, Project, State
from goldseed.seeders import accounts
from goldseed.seeders.base import Access, Mark, Seeder
from goldseed.seeders.label_studio import projects, wire
from goldseed.seeders.label_studio.differences import apart
from goldseed.seeders.label_studio.media import require_showable
from goldseed.seeders.label_studio.people import KEEPER, People
from goldseed.seeders.label_studio.rehearsal import rehearsed
from goldseed.seeders.label_studio.server import LocalLabelStudio, admin_token
from goldseed.seeders.label_studio.session import MissingError, RefusedError, Session

_WHERE_TOKENS_ARE = "Set LABEL_STUDIO_API_KEY to a personal or legacy token from its Account & Settings page."
_WORKING_ON_OTHERS_ANNOTATIONS = (
    "Open a task by clicking its row. Label All Tasks passes over those that are annotated already.",
    "Only Submit and Update save your work. Update is greyed out until you change something.",
    "To draw on top of another shape, hold Ctrl (Cmd on a Mac). A plain click selects that shape.",
)


class LabelStudioSeeder(Seeder):
    _admin: Session
    _people: People

    def _address(self) -> str | None:
        return accounts.server_address(self.target.options.url, "LABEL_STUDIO_URL")

    def _local(self) -> LocalLabelStudio:
        return LocalLabelStudio(progress=self.target.progress)

    def asleep(self) -> bool:
        return self._address() is None and self._local().running() is None

    def connect(self) -> str:
        url = self._address()
        self._admin = _enter(url, _users_token(url)) if url else _enter_local(self._local())
        self._people = People(self._admin, self.target.task)
        return self._admin.http.url

    def mark(self) -> Mark | None:
        keeper = self._people.refresh().get(KEEPER)
        return Mark.parse(keeper.phone or "") if keeper else None

    def seal(self, mark: Mark) -> None:
        self._write_mark(str(mark))

    def _write_mark(self, text: str) -> None:
        keeper = self._people.session(KEEPER)
        keeper.api.users.update(self._people.ids()[KEEPER], phone=text)

    def remove(self) -> int:
        members = self._people.refresh()
        for name in members.keys() & {KEEPER, SOLVER}:
            self._people.session(name)  # stops here if the account is not ours
        if KEEPER in members and members[KEEPER].phone:
            self._write_mark("")
        made = [one for own in self._made().values() for one in own]
        for project in made:
            with suppress(MissingError):  # an earlier request, whose reply was lost, has deleted it
                self._admin.api.projects.delete(project.id)
            if self._address() is None:
                shutil.rmtree(self._local().uploads(project.id), ignore_errors=True)
        return len(made)

    def _made(self) -> dict[str, list[Any]]:
        """The projects that the keeper made and those that the solver made, oldest first."""
        ids, every = self._people.ids(), list(self._admin.projects())
        return {
            name: [one for one in every if one.created_by and one.created_by.id == ids.get(name)]
            for name in (KEEPER, SOLVER)
        }

    def push(self, state: State) -> None:
        for project in state.projects:
            for item in project.items:
                require_showable(item)
        authors = (one.author for project in state.projects for one in project.annotations)
        self.target.progress("Making accounts", 0, 0)
        self._people.enrol((KEEPER, SOLVER, *state.accounts, *authors))
        for project in state.projects:
            self._create(project, SOLVER if project.owner == SOLVER else KEEPER)

    def _create(self, project: Project, owner: str) -> None:
        session, ids = self._people.session(owner), self._people.ids()
        projects.create(session, project, ids, self.target.public, self.target.progress)

    def solve(self, start: State, solved: State) -> None:
        solver = self._people.session(SOLVER)
        pushed = {known.name: (found.id, known) for found, known in self._located(start)}
        for project in solved.projects:
            if project.name in pushed:
                id, known = pushed[project.name]
                projects.change(solver, id, known, project, self._names())
            else:
                self._create(project, SOLVER)

    def _located(self, start: State) -> list[tuple[Any, Project]]:
        """Each project on the server with the one that it was pushed as, even if it was renamed since."""
        located = []
        for owner, made in self._made().items():
            pushed = [one for one in start.projects if (one.owner == SOLVER) == (owner == SOLVER)]
            titled = {wire.title_of(one.name): one for one in pushed}
            matched = [titled.pop(found.title, None) for found in made]
            renamed = iter(titled.values())
            for found, known in zip(made, matched, strict=True):
                located.append((found, known or next(renamed, Project(found.title or "", owner=owner))))
        return located

    def _names(self) -> dict[int, str]:
        return {id: name for name, id in self._people.ids().items()}

    def pull(self, start: State) -> State:
        self._people.refresh()
        names, pulled = self._names(), []
        for found, known in self._located(start):
            settings = wire.settings_of(found.label_config or "", found.maximum_annotations)
            pulled.append(wire.project_of(known, settings, self._admin.tasks(found.id), names))
        return State(tuple(pulled), tuple(name for name in start.accounts if name in names.values()))

    def rehearse(self, start: State, state: State) -> State:
        pushed = {project.name: project for project in start.projects}
        pulled = tuple(rehearsed(pushed.get(project.name, project), project) for project in state.projects)
        return State(pulled, start.accounts, files=state.files)

    def access(self, start: State) -> Access:
        url = self._admin.http.url
        pages = {known.name: f"{url}/projects/{found.id}/data" for found, known in self._located(start)}
        notes = tuple(f"Project {name}: {page}" for name, page in pages.items())
        if any(project.annotations for project in start.projects):
            notes += _WORKING_ON_OTHERS_ANNOTATIONS
        first = next(iter(pages.values()), f"{url}/projects")
        return Access(first, self._people.email(SOLVER), self._people.password(SOLVER), notes)

    def differences(self, wanted: State, found: State) -> list[str]:
        return super().differences(wanted, found) or list(apart(wanted, found, self.tolerance))


def _users_token(url: str) -> str:
    token = accounts.setting("LABEL_STUDIO_API_KEY")
    if token is None:
        raise InputError(f"there is no token for the Label Studio at {url}", _WHERE_TOKENS_ARE)
    if not (token.isascii() and token.isprintable()):
        raise InputError("LABEL_STUDIO_API_KEY has characters that no token has", "Copy it again.")
    return token


def _enter(url: str, token: str, mend: str = _WHERE_TOKENS_ARE) -> Session:
    try:
        session = Session(url, token)
        session.whoami()
    except RefusedError as error:
        raise UnreachableError(f"Label Studio at {url} refused the token{error.detail}", mend) from error
    return session


def _enter_local(server: LocalLabelStudio) -> Session:
    mend = (
        f"It was set up with another GOLDSEED_SECRET. Restore that, or `seed stop` and delete {server.home}."
    )
    return _enter(server.ensure().url, admin_token(), mend)
