"""Times qa-T16's push and read-back beside an SDK loop, and beside one bare bulk import and export.

    python benchmarks/label_studio_push.py [--rounds 3]

It starts a Label Studio of its own. Each figure is wall time in this process, with the task built, the
accounts made and the libraries loaded. goldseed's is the whole of `workflows.push`: it also connects,
logs in, lays the solver's folder, compares what came back and leaves its mark.
"""

from __future__ import annotations

import argparse
import os
import statistics
import tempfile
import time
from pathlib import Path

from goldseed import workflows
from goldseed.fixtures.build import Build
from goldseed.seeders import accounts
from goldseed.seeders.label_studio import wire
from goldseed.seeders.label_studio.config import config_of
from goldseed.seeders.label_studio.server import LocalLabelStudio, admin_token
from goldseed.seeders.label_studio.session import LabelStudioClient

TASK, BULK = "qa-T16", "Bulk import"


def timed(step, *arguments) -> float:
    began = time.perf_counter()
    step(*arguments)
    return time.perf_counter() - began


def one_by_one(api, config: str, tasks: list[dict]) -> None:
    project = api.projects.create(title="SDK loop", label_config=config)
    for task in tasks:
        made = api.tasks.create(project=project.id, data=task["data"])
        for annotation in task["annotations"]:
            api.annotations.create(made.id, **annotation)


def in_bulk(api, config: str, tasks: list[dict]) -> None:
    project = api.projects.create(title=BULK, label_config=config)
    api.projects.import_tasks(project.id, request=tasks)
    b"".join(api.projects.exports.download_sync(project.id, export_type="JSON"))


def measure(url: str, folders: workflows.Folders, rounds: int) -> None:
    os.environ.update(LABEL_STUDIO_URL=url, LABEL_STUDIO_API_KEY=admin_token())
    workflows.push(TASK, "label-studio", folders)
    api, project = LabelStudioClient(url, admin_token()).api, Build.find(TASK, folders).start.project()
    ids = {user.email.removesuffix(accounts.email("")): user.id for user in api.users.list()}
    given = api, config_of(project), wire.tasks_of(project, {}, ids)
    pushes, bulks = [], []
    for _ in range(rounds):
        workflows.clean(TASK, folders)
        pushes.append(timed(workflows.push, TASK, "label-studio", folders))
        bulks.append(timed(in_bulk, *given))
        for copy in api.projects.list(title=BULK).items:
            api.projects.delete(copy.id)  # or the next push is refused, since the copy shows its items
    push, bulk, loop = statistics.median(pushes), statistics.median(bulks), timed(one_by_one, *given)
    print(f"{len(project.items)} tasks and {len(project.annotations)} annotations; median of {rounds}")
    print(f"goldseed push with read-back {push:7.2f} s")
    print(f"bare bulk import and export  {bulk:7.2f} s   goldseed takes {push / bulk:.1f}x (goal: 3 at most)")
    print(f"SDK loop, run once           {loop:7.2f} s   goldseed is {loop / push:.1f}x as fast (goal: 20)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as folder:
        server = LocalLabelStudio(Path(folder, "server"))
        try:
            measure(
                server.ensure(port=0).url,
                workflows.Folders(Path(folder, "tasks"), Path(folder, "out")),
                rounds,
            )
        finally:
            server.stop()


if __name__ == "__main__":
    main()
