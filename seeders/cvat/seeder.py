"""The CVAT seeder.

A keeper account owns all that a task's push makes, from its birth, and bears the mark in its last name.
An account that is not an admin's can make no others, so it plays all parts itself (see `one_account`).
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from pathlib import Path

from goldseed.gold.environment import setting
from goldseed.gold.errors import UnreachableError, collect_warnings, warn
from goldseed.gold.formats.cvat.backup import read_backup, read_tracker, write_backup
from goldseed.gold.formats.cvat.checking import check, check_secrecy
from goldseed.gold.formats.cvat.fit_to_platform import hosted_state
from goldseed.gold.formats.cvat.labels import Json
from goldseed.gold.platforms import PLATFORMS
from goldseed.gold.settings.cvat import LOST_IN_BACKUPS, REQUIREMENTS, SHARE, WITH_SHARE
from goldseed.gold.state import SOLVER, State
from goldseed.seeders.accounts import email, server_address
from goldseed.seeders.base import Access, Archive, ExportNeeds, Health, Mark, Seeder
from goldseed.seeders.cvat import gateway, rehearsal
from goldseed.seeders.cvat.admin import log_in, release, server_version
from goldseed.seeders.cvat.differences import differences
from goldseed.seeders.cvat.download import download
from goldseed.seeders.cvat.one_account import OneAccount
from goldseed.seeders.cvat.organisations import accept_invitations, read_organisation, write_organisation
from goldseed.seeders.cvat.people import CvatAccounts, solver_group
from goldseed.seeders.cvat.pulling import Puller, annotation_jobs
from goldseed.seeders.cvat.pushing import Pusher
from goldseed.seeders.cvat.quality import REQUIREMENTS_SINCE
from goldseed.seeders.cvat.session import CvatClient
from goldseed.seeders.cvat.share import Share
from goldseed.seeders.remote import KEEPER, page_on
from goldseed.seeders.trial import run_trial

_SET_A_SERVER = "To push to a server, set CVAT_URL, CVAT_USERNAME and CVAT_PASSWORD."
_ABOUT_BACKUPS = (
    "Nothing was pushed, because no CVAT server is set.",
    "Restore the backup in CVAT under Projects, +, Create from backup.",
    "A backup cannot carry accounts or assignees, so do the work in the account that restores it.",
    _SET_A_SERVER,
)


class CvatSeeder(Seeder):
    platform = PLATFORMS["cvat"]
    credentials = ("CVAT_PASSWORD", "CVAT_ACCESS_TOKEN")
    gateway_rules = gateway.RULES

    @cached_property
    def _url(self) -> str | None:
        return server_address(self.target.options.url, "CVAT_URL")

    @cached_property
    def _share(self) -> Share | None:
        folder = self.target.options.share or setting("CVAT_SHARE")
        return Share(Path(folder), self.target.task) if folder else None

    @cached_property
    def _people(self) -> CvatAccounts:
        if self._url is None:
            raise UnreachableError("no CVAT server is set", _SET_A_SERVER)
        session, user = log_in(self._url)
        if "admin" in user["groups"]:
            return CvatAccounts(session, self.target.task)
        return OneAccount(session, self.target.task, user)

    @cached_property
    def _version(self) -> tuple[int, ...]:
        return release(server_version(self._people.admin))

    def shared(self, start: State, solved: Callable[[], State]) -> str:
        if self.archives():
            return ""
        if slugs := [organisation.slug for organisation in solved().organisations]:
            return f"a server can have only one organisation named {slugs[0]}"
        if self._share and (self.target.public / SHARE).is_dir():
            return "every account sees the server's whole file share"
        return ""

    def archives(self) -> bool:
        return self._url is None

    def lost_in_archive(self, start: State, graded: Collection[str]) -> list[str]:
        tasks = [task for project in start.projects if project.cvat for task in project.cvat.tasks]
        given = {
            "issues": any(task.issues for task in tasks),
            "organisations": bool(start.organisations),
            "quality": any(task.quality or task.ground_truth for task in tasks),
        }
        lost = [name for name in LOST_IN_BACKUPS if name in graded or given.get(name)]
        return ["quality settings" if name == "quality" else name for name in lost]

    def archive(self, state: State) -> Archive:
        if not state.projects:
            problem = f"{self.target.task} starts with no project, so a backup would hold nothing"
            raise UnreachableError(problem, _SET_A_SERVER)
        state = hosted_state(state)
        check(state)
        endings = ("", *(f"-{number}" for number in range(2, len(state.projects) + 1)))
        paths = [self.target.work / f"cvat-backup{ending}.zip" for ending in endings]
        origin = f"{self.target.task} {self.target.mark}" if self.target.mark else ""
        for project, path in zip(state.projects, paths, strict=True):
            write_backup(project, self.target.public, path, tracker=origin)
        return Archive(str(paths[0]), (*_ABOUT_BACKUPS, *(f"Restore {path} as well." for path in paths[1:])))

    @classmethod
    def origin_of(cls, archive: Path) -> tuple[str, Mark] | None:
        task, _, text = read_tracker(archive).partition(" ")
        return (task, mark) if (mark := Mark.parse(text)) else None

    @classmethod
    def read_archive(cls, path: Path, start: State) -> State:
        return read_backup(path, start)

    @classmethod
    def export_needs(cls, start: State, solved: State, profile: str) -> ExportNeeds:
        founded = {made.slug for made in solved.organisations} - {given.slug for given in start.organisations}
        return ExportNeeds(
            ("CVAT_URL", "CVAT_USERNAME", "CVAT_PASSWORD", "GOLDSEED_SECRET"),
            attended=bool(founded),
            obstacle="it was built for CVAT's share (CVAT_SHARE)" if WITH_SHARE in profile else "",
        )

    def download(self, address: str, folder: Path) -> Path | None:
        page = page_on(self._url, address)
        return None if page is None else download(self._people.admin, page, folder)

    def doctor(self) -> Health:
        if self._url is None:
            return Health("cvat", "not set up", note="With no CVAT_URL, a push writes a project backup.")
        version = server_version(self._people.admin)
        if self._share:
            self._share.require_writable()
        return Health("cvat", "ready", self._url, version, rights=self._people.rights())

    def trial(self) -> dict[str, str]:
        return run_trial(self)

    def address(self) -> str | None:
        return self._url

    def connect(self) -> str | None:
        from cvat_sdk import __version__

        if self._version > release(__version__):
            version = ".".join(map(str, self._version))
            warn(f"{self._url} runs CVAT {version}, which is newer than cvat-sdk {__version__}")
        return self._url

    def profile(self) -> str:
        traits = {REQUIREMENTS: self._version >= REQUIREMENTS_SINCE, WITH_SHARE: self._share is not None}
        return ",".join(name for name, holds in traits.items() if holds)

    def mark(self) -> Mark | None:
        return Mark.parse(self._people.read_mark())

    def seal(self, mark: Mark) -> None:
        self._people.write_mark(str(mark))

    def require_pushable(self, start: State) -> None:
        self._people.require_able(start)

    def remove(self) -> int:
        """The accounts go last: what a deleted account owned could never be found again."""
        people, removed = self._people, 0
        people.require_writer()
        if self.mark():
            people.write_mark("")
        for kind in ("projects", "tasks", "organizations"):
            for found in people.owned(kind):
                people.admin.delete(f"{kind}/{found['id']}")
                removed += 1
        removed += self._share.clear() if self._share else 0
        return removed + people.delete(SOLVER) + people.delete(KEEPER)

    def push(self, state: State) -> None:
        people, state = self._people, hosted_state(state)
        check(state)
        check_secrecy(state)
        self.target.progress("Making accounts", 0, 0)
        people.ensure(
            {**dict.fromkeys(state.accounts, "worker"), KEEPER: "user", SOLVER: solver_group(state)}
        )
        if self._share:
            self._share.fill(self.target.public / SHARE, people.admin)
        for organisation in state.organisations:
            write_organisation(people, people.session(organisation.owner), organisation)
        for project in state.projects:
            self._pusher(people.session(project.owner), people.admin).project(None, project)

    def solve(self, start: State, solved: State) -> None:
        people, start = self._people, hosted_state(start)
        solved = hosted_state(solved, start)
        check(solved)
        people.refresh(*start.accounts)
        solver = people.session(SOLVER)
        for organisation in solved.organisations:
            if organisation not in start.organisations:
                write_organisation(people, solver, organisation)
        earlier = {project.name: project for project in start.projects}
        for project in solved.projects:
            self._pusher(solver, solver).project(earlier.get(project.name), project)

    def _pusher(self, author: CvatClient, manager: CvatClient) -> Pusher:
        return Pusher(self.target, self._people, author, manager, shared=self._share is not None)

    def pull(self, start: State) -> State:
        return Puller(self._people, start).state()

    def rehearse(self, start: State, state: State) -> State:
        start = hosted_state(start)
        return rehearsal.rehearsed(start, hosted_state(state, start)).with_files(state.files)

    def differences(self, wanted: State, found: State) -> list[str]:
        with collect_warnings():  # the push has given them
            return list(differences(wanted, found, self.tolerance))

    def act(self) -> list[str]:
        self._people.refresh(*self.target.start().accounts)
        slugs = [found["slug"] for found in self._people.owned("organizations")]
        accepted = ((name, slug) for slug in slugs for name in accept_invitations(self._people, slug))
        return [f"{name} accepted the invitation to {slug}" for name, slug in accepted]

    def acted(self, done: list[str]) -> bool:
        """A solver invites one at a time, and some servers accept for them, so only the members can tell."""
        joined = (
            read_organisation(self._people, organisation).members
            for organisation in self._people.owned("organizations")
        )
        return any(members.keys() >= set(self.target.start().accounts) for members in joined)

    def access(self, start: State) -> Access:
        people = self._people
        people.refresh()
        places = list(self._places())
        notes = [f"{what}: {self._url}{page}" for what, page, _ in places]
        notes += [
            f"Organisation: {organisation.slug} (choose it in your account's menu)"
            for organisation in start.organisations
        ]
        if solver_group(start) == "user":  # it may have to invite them, and CVAT hides others' addresses
            notes += [f"{name}'s e-mail address: {email(name)}" for name in start.accounts]
        if (self.target.public / SHARE).is_dir():
            where = (
                "is the server's connected file share" if self._share else "must be uploaded from your folder"
            )
            notes.append(f"What lies under {SHARE}/ {where}.")
        first = next((page for _, page, own in places if own), "/projects")
        login, password = people.login()
        if password is None:
            notes.append("Log in with that account's own password. The task has no account of its own.")
        return Access(f"{self._url}{first}", login, password, tuple(notes))

    def solver_cookies(self) -> dict[str, str]:
        _, password = self._people.login()
        # With no password the account is the user's own, whose session is not ours to hand out.
        return self._people.session(SOLVER).cookies() if password else {}

    def _places(self) -> Iterator[tuple[str, str, bool]]:
        """The pages that the solver can open, and whether each was given to it directly."""
        people = self._people

        def holds(found: Json) -> bool:
            return SOLVER in (people.name(found.get(role)) for role in ("owner", "assignee"))

        for project in people.owned("projects"):
            if holds(project):
                yield f"Project {project['name']}", f"/projects/{project['id']}", True
            for task in people.admin.every("tasks", project_id=project["id"]):
                if holds(project) or holds(task):
                    yield f"Task {task['name']}", f"/tasks/{task['id']}", holds(task)
                jobs = annotation_jobs(people.admin.every("jobs", task_id=task["id"]))
                for number, job in enumerate(jobs, 1):
                    if holds(job):
                        what = f"Job {number} of task {task['name']}, shown as #{job['id']}"
                        yield what, f"/tasks/{task['id']}/jobs/{job['id']}", True
