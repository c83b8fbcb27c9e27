"""Wall time, memory and disk for building each family of tasks from cold, beside a build with nothing to do.

    python benchmarks/builds.py [qa img wsi]

A family's tasks are shared between two `seed build` processes, in an empty folder.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from goldseed.fixtures.catalogue import built_in_ids

PROCESSES = 2


def build(tasks, folder):
    """Seconds to build the tasks."""
    began = time.perf_counter()
    shares = ([f"--task={task}" for task in tasks[index::PROCESSES]] for index in range(PROCESSES))
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    command = [sys.executable, "-m", "goldseed.cli", "build"]
    running = [subprocess.Popen(command + share, cwd=folder, **quiet) for share in shares]
    statuses = [process.wait() for process in running]
    if any(statuses):
        sys.exit("a build failed")
    return time.perf_counter() - began


def main(families):
    for family in families:
        tasks = [task for task in built_in_ids() if task.startswith(family)]
        with tempfile.TemporaryDirectory() as folder:
            cold, again = build(tasks, folder), build(tasks, folder)
            disk = sum(path.stat().st_size for path in Path(folder).rglob("*")) >> 20
        memory = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10
        print(
            f"{len(tasks)} {family} tasks: {cold:.0f} s from cold, {again:.1f} s with nothing changed; "
            f"{disk} MB of disk; the largest process so far took {memory} MB"
        )


if __name__ == "__main__":
    main(sys.argv[1:] or ["img", "qa", "wsi"])
