"""Prove built-in tasks, and keep their baselines for `seed show`, `seed preview` and docs/tasks.md.

    python benchmarks/baselines.py [TASK ...]

Run it after `seed build --update` has given tasks a new revision. With no task named, it does all 60.
"""

import sys
import tempfile
from pathlib import Path

from goldseed.fixtures import baselines, lock
from goldseed.fixtures.catalogue import built_in_ids
from goldseed.gold import store
from goldseed.workflows import Folders
from goldseed.workflows.batch import Failed
from goldseed.workflows.batch_proving import prove_many


def main(names):
    measured, locked = baselines.shipped(), lock.read(lock.SHIPPED)
    with tempfile.TemporaryDirectory() as folder:
        folders = Folders(Path(folder, "tasks"), Path(folder, "out"))
        for proof in prove_many(names, folders, seed=0, jobs=None):
            if isinstance(proof, Failed):
                sys.exit(f"{proof.task}: {proof.error}")
            print(proof.task, proof.baselines.as_text(), "" if proof.ok else "NOT PROVEN")
            measured[proof.task] = baselines.Measured(proof.baselines, str(locked[proof.task].revision))
    store.save(baselines.SHIPPED, "baselines", dict(sorted(measured.items())), indent=1)


if __name__ == "__main__":
    main(sys.argv[1:] or built_in_ids())
