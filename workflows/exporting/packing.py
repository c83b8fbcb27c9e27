"""The parts that every harness's export is put together from."""

from __future__ import annotations

import filecmp
import shutil
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from pathlib import Path

from goldseed.fixtures.build import INSTRUCTION, Build
from goldseed.fixtures.demands import FAIR_WARNING
from goldseed.fixtures.folders import Folders
from goldseed.fixtures.task import Context, Task
from goldseed.gold import store
from goldseed.gold.errors import InputError, collect_warnings
from goldseed.gold.files import files_under, write_atomic
from goldseed.grading.checks.gateway import GATE
from goldseed.grading.key import Key
from goldseed.seeders import seeder_for
from goldseed.seeders.base import ExportNeeds, Mark, Options, Target
from goldseed.workflows.deployment import with_caveats
from goldseed.workflows.exporting import bundle
from goldseed.workflows.exporting.bundle import WORK, BundleManifest, ExportBundle
from goldseed.workflows.workfolder import WorkFolder

RUNNER = "goldseed.workflows.exporting"
"""The module that an export's scripts run."""

_WHERE = f"Your files are in `{WORK}`, and the paths above count from there. Begin with `access.md` there."


@dataclass(frozen=True)
class Packer:
    task: Task
    context: Context
    built: Build
    folders: Folders
    caveats: tuple[str, ...] = ()
    force: bool = False
    """Whether to replace an earlier export that somebody has edited."""

    @cached_property
    def key(self) -> Key:
        return Key.load(self.built.key_path)

    @property
    def on_server(self) -> bool:
        return not seeder_for(self.context.platform.name).in_work_folder

    @cached_property
    def needs(self) -> ExportNeeds:
        seeder = seeder_for(self.context.platform.name)
        profile = self.context.profile if self.task.profiled else ""
        return seeder.export_needs(self.built.start, self.built.solved(), profile)

    @cached_property
    def manifest(self) -> BundleManifest:
        profile = self.context.profile if self.task.profiled else None
        return BundleManifest(
            self.task.id, self.context.platform.name, self.built.manifest.start, self.task.allows, profile,
            attended=self.needs.attended, apart=self._apart(),
            caveats=self.caveats,
        )  # fmt: skip

    def _apart(self) -> bool:
        # A seeder that knows no server answers for its archives. This address is never reached.
        target = Target(self.task.id, self.built.public, Path(), Options(url="http://server.invalid"))
        return not seeder_for(self.context.platform.name)(target).shared(self.built.start, self.built.solved)

    def instruction(self) -> str:
        gated = GATE in self.key.rubric.checks
        text = (self.built.public / INSTRUCTION).read_text("utf-8").rstrip()
        return "\n\n".join([text, _WHERE, *([FAIR_WARNING] if gated else [])]) + "\n"

    def facts(self) -> dict[str, object]:
        """For the harness's record of the task. The seed is not among them, since it may be secret."""
        revision = {} if self.key.revision is None else {"revision": self.key.revision}
        demands = {"demands": list(self.task.demands), "adapted": list(self.task.rulings)}
        caveats = {"caveats": list(self.caveats)} if self.caveats else {}
        return {"platform": self.manifest.platform, **revision, **demands, **caveats}

    def exclusions(self) -> list[str]:
        """For tar: the solver's large files, which need not travel back to the grader."""
        large = filter(bundle.is_large, files_under(self.built.public))
        return [f"./{path.relative_to(self.built.public).as_posix()}" for path in large]

    def write_bundle(self, folder: Path, *, key: bool) -> ExportBundle:
        bundle.copy_tree(self.built.public, folder / bundle.PUBLIC)
        store.save(folder / bundle.MANIFEST, "kit", self.manifest)
        for name in (bundle.START, bundle.KEY) if key else (bundle.START,):
            shutil.copyfile(self.built.private / name, folder / name)
        return ExportBundle(folder)

    def write_work(self, source: ExportBundle, folder: Path) -> None:
        """The solver's folder. Where there is a server, access.md waits until an attempt begins."""
        bundle.copy_tree(source.public, folder)
        if not self.on_server:
            seeder = source.seeder(folder)
            bundle.pushed(seeder, source.start)
            mark = Mark(self.manifest.start, with_caveats("export", self.caveats), "")
            WorkFolder(folder, self.task.id).seal(mark.pushed, seeder.access(source.start), mark)
            (folder / ".goldseed").unlink()  # it guards later pushes, and there will be none

    def write_solution(self, source: ExportBundle, work: Path, folder: Path) -> None:
        """The files in which a solved folder differs from `work`, for a task with no server."""
        bundle.copy_tree(work, folder)
        with collect_warnings():  # the build gave them
            exercise = self.task.compose(self.context, self.folders)[1]
        seeder, solved = source.seeder(folder), WorkFolder(folder, self.task.id)
        seeder.solve(source.start, exercise.solved)
        solved.write(exercise.solved.files)
        solved.write(exercise.outputs(seeder.pull(source.start).with_files(solved.outputs())))
        for path in files_under(folder):
            given = work / path.relative_to(folder)
            if given.is_file() and (given.samefile(path) or filecmp.cmp(given, path, shallow=False)):
                path.unlink()


def write_template(path: Path, name: str, **values: object) -> None:
    import jinja2

    source = files(__package__).joinpath("templates", f"{name}.j2").read_text("utf-8")
    template = jinja2.Template(
        source, trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined
    )
    write_atomic(path, template.render(work=WORK, runner=RUNNER, **values))
    if source.startswith("#!"):
        path.chmod(0o755)


def require_ours(folder: Path, sign: str) -> None:
    """Refuse to replace a folder that no export wrote."""
    if folder.exists() and not (folder / sign).is_file():
        raise InputError("it is not from an export", "Move it away, or export into another.", path=folder)
