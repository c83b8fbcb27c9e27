"""Pushing a task into an application: the same steps and promises, whichever the seeder."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal

from goldseed.fixtures.build import INSTRUCTION, Build, build, context_as_built
from goldseed.fixtures.folders import Folders
from goldseed.fixtures.own import find_task
from goldseed.fixtures.task import Exercise
from goldseed.gold import store
from goldseed.gold.errors import GoldseedError, InputError, collect_warnings, truncated_list
from goldseed.gold.shapes import Record
from goldseed.gold.source import Progress, silent
from goldseed.gold.state import State
from goldseed.grading.key import Key
from goldseed.seeders import seeder_for
from goldseed.seeders.base import Access, Mark, Options
from goldseed.seeders.retrying import retried
from goldseed.workflows import offline
from goldseed.workflows.arguments import checked_arguments
from goldseed.workflows.deployment import SOLVED, UNPROVEN, Deployment, with_caveats
from goldseed.workflows.handout import handout


class Pushed(Record, frozen=True, omit_defaults=False):
    task: str
    platform: str
    pushed: bool
    """Whether the exercise now stands in the application."""
    changes: int
    """Projects, items and shapes written or, in a dry run, to be written."""
    instruction: str
    work: str | None = None
    url: str | None = None
    login: str | None = None
    password: str | None = None
    archive: str | None = None
    notes: tuple[str, ...] = ()
    instance: str | None = None
    caveats: tuple[str, ...] = ()


@checked_arguments
def push(
    name: str,
    platform: str,
    folders: Folders = Folders(),
    *,
    state: Literal["start", "solved"] = "start",
    reset: bool = False,
    dry_run: bool = False,
    seed: int | None = None,
    unproven: bool = False,
    options: Options = Options(),
    progress: Progress = silent,
) -> Pushed:
    """Build and prove a task if need be, push it, read it back and compare.

    A second push changes nothing. If a solver has worked since, only `reset` pushes over their work,
    which is first kept. A task that fails its proof is pushed only as `unproven`.
    """
    task = find_task(name, folders.tasks, platform)
    context = context_as_built(task, folders, platform, seed, for_solver=True)
    task.inputs()  # a missing image is reported before any server is started
    if dry_run:
        built = build(task, context, folders, progress)
        with folders.locked(task.id):
            drafts = built.private / "dry-run"
            notes = seeder_for(platform).draft(built.start, built.solved, built.public, drafts)
        instruction = str(built.public / INSTRUCTION)
        return Pushed(task.id, platform, False, _size(built.start), instruction, notes=tuple(notes))
    place = Deployment(task.id, platform, folders, options, progress)
    place.work.require_free()
    if not task.profiled:  # so that a task that fails its proof starts no server
        context, built = handout(task, context, folders, progress, unproven=unproven)
    if folders.instance:
        _require_apart(place, build(task, context, folders, progress))
    archives = place.seeder.archives()
    url = None if archives else retried(place.seeder.connect)
    if task.profiled:
        profile = "" if archives else place.seeder.profile()
        context = context_as_built(task, folders, platform, seed, profile, for_solver=True)
        context, built = handout(task, context, folders, progress, unproven=unproven)
    solution = None
    if state == "solved":
        with collect_warnings():  # the build gave them
            solution = task.compose(context, folders, progress)[1]
    with folders.locked(task.id):
        job = _Push(place, built, solution, url, reset=reset, unproven=unproven)
        return job.archive() if archives else job.run()


def _require_apart(place: Deployment, built: Build) -> None:
    if shared := place.seeder.shared(built.start, built.solved):
        mend = "Leave out --instance, and give each attempt a server and an --out of its own."
        raise InputError(f"{place.task} cannot have instances on {place.platform}: {shared}", mend)


def _size(state: State) -> int:
    things = len(state.organisations)
    for project in state.projects:
        things += 1 + len(project.items) + sum(map(len, project.current().values()))
    return max(1, things)


class _Push:
    def __init__(
        self,
        place: Deployment,
        built: Build,
        solution: Exercise | None,
        url: str | None,
        *,
        reset: bool,
        unproven: bool,
    ) -> None:
        self.place, self.seeder, self.work = place, place.seeder, place.work
        self.built, self.solution, self.reset = built, solution, reset
        self.caveats = (SOLVED,) * bool(solution) + (UNPROVEN,) * unproven
        manifest, options = built.manifest, place.options.but(url=None)
        asked = store.digest((manifest.start, manifest.public, place.platform, options))
        self.wanted = with_caveats(asked, self.caveats)
        self.laid = store.digest((self.wanted, url))

    def run(self) -> Pushed:
        mark = self.place.mark()
        touched = self._guard_work(mark)
        self.built.keep()
        stands = mark is not None and mark.pushed == self.wanted and not touched
        laid = self.work.holds(self.laid) and self.work.whole()
        changes = 0
        if not (stands and (laid or self._can_lay_alone())):
            mark = retried(self._replace)
            changes = _size(self.solution.solved if self.solution else self.built.start)
        elif not laid:
            self.work.lay(self.built.public)
        access = retried(lambda: self.seeder.access(self.built.start))
        if changes or not laid:
            self.work.seal(self.laid, access, mark if self.seeder.in_work_folder else None)
        self.place.record(self.built.manifest.start, self.caveats, anew=bool(changes))
        pushed = self._result(True, changes, access)
        if not self.solution and self.seeder.needs_act(self.built.start):
            return pushed.but(notes=(*pushed.notes, self._how_to_act()))
        return pushed

    def _how_to_act(self) -> str:
        """For whoever pushes. It is not in access.md, since a solver cannot run the command."""
        instance = f" --instance {self.place.instance}" if self.place.instance else ""
        command = f"seed act --task {self.place.task}{instance} --watch"
        return f"The solver will wait for simulated annotators. Run `{command}` to play them."

    def _can_lay_alone(self) -> bool:
        """Whether a lost solver's folder can be made again with no push: it holds only public files."""
        return not self.solution and not self.seeder.in_work_folder

    def _guard_work(self, mark: Mark | None) -> bool:
        """Whether a solver has worked here. If so, refuse or, for a reset, save a capture of the work."""
        work = self.place.work_since(mark, self._pushed_start(mark))
        if work is None:
            return False
        if not self.reset:
            files = self.work.touched()
            where = f" ({truncated_list(files, 3)} in {self.work.path})" if files else ""
            mend = "Grade it with `seed grade`, or add --reset to start afresh."
            raise GoldseedError(f"somebody has worked on {self.place.task} since it was pushed{where}", mend)
        start = mark.start if mark else self.place.last_pushed() or self.built.manifest.start
        self.place.keep_work(work, start, mark)
        return True

    def _pushed_start(self, mark: Mark | None) -> State:
        older = mark and mark.start != self.built.manifest.start and self.place.kept_key(mark.start)
        return older.start if older else self.built.start

    def _replace(self) -> Mark:
        progress = self.seeder.target.progress
        progress(f"Pushing {self.place.task}", 0, 0)
        start = self.built.start
        self.seeder.require_pushable(start)
        self.seeder.remove()
        self.work.lay(self.built.public)
        self.seeder.push(start)
        if self.solution:
            self.seeder.solve(start, self.solution.solved)
            self.work.write(self.solution.solved.files)
        progress(f"Reading {self.place.task} back", 0, 0)
        found = self.seeder.pull(start)
        if differences := self.seeder.differences(self.solution.solved if self.solution else start, found):
            problem = f"{self.place.platform} did not keep what was pushed: {truncated_list(differences, 3)}"
            raise GoldseedError(problem, "The exercise is not fit to use. Check the application's version.")
        if self.solution:
            self.work.write(self.solution.outputs(found.with_files(self.work.outputs())))
            found = self.seeder.pull(start) if self.seeder.in_work_folder else found
        mark = Mark(self.built.manifest.start, self.wanted, store.digest(found))
        self.seeder.seal(mark)
        return mark

    def archive(self) -> Pushed:
        key = Key.load(self.built.key_path)
        offline.require_whole(self.place, key)
        self._guard_work(None)
        self.built.keep()
        self.work.lay(self.built.public)
        marked = replace(self.seeder.target, mark=Mark(self.built.id, self.wanted, ""))
        archive = type(self.seeder)(marked).archive(
            self.solution.solved if self.solution else self.built.start
        )
        access = Access(notes=(*archive.notes, offline.how_to_grade(self.place, key)))
        self.work.seal(self.laid, access)
        self.place.record(self.built.manifest.start, self.caveats, archive.path or None)
        return self._result(False, 0, access).but(archive=archive.path or None)

    def _result(self, pushed: bool, changes: int, access: Access) -> Pushed:
        return Pushed(
            self.place.task, self.place.platform, pushed, changes, str(self.work.path / INSTRUCTION),
            str(self.work.path), access.url, access.login, access.password, notes=access.notes,
            instance=self.place.instance or None, caveats=self.caveats,
        )  # fmt: skip
