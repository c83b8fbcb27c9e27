"""Wall time, memory and disk for building all 60 tasks from cold, beside a build with nothing to do.

    python benchmarks/builds.py

It runs `seed build --all --jobs 2` in an empty folder, with numba's kernels yet to be compiled.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def timed(line, folder):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(Path(folder, "kernels"))}
    command = [sys.executable, "-m", "goldseed.cli", *line.split(), "--all", "--jobs", "2"]
    began = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"seed {line} failed:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - began


def main():
    with tempfile.TemporaryDirectory() as folder:
        cold = timed("build", folder)
        memory = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10
        disk = sum(path.stat().st_size for path in Path(folder, "out").rglob("*")) >> 20
        print(f"From cold: {cold:.0f} s (goal: about 240), {disk} MB of disk, {memory} MB in one process")
        again = timed("build", folder)
        print(f"With nothing changed: {again:.1f} s, or {again / cold:.1%} of that (goal: under 2%)")
        for name, line in {"Checking the lock": "build --check", "Proving, with the audit": "prove"}.items():
            seconds = timed(line, folder)
            print(f"{name}: {seconds:.0f} s, or {seconds / cold:.0%} of a cold build")


if __name__ == "__main__":
    main()
