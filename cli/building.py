"""Commands that build and prove tasks, one at a time or in CI."""

from __future__ import annotations

import re
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from goldseed.cli import options as o
from goldseed.cli.exercises import every_task
from goldseed.cli.printing import Run, figure, say, table

if TYPE_CHECKING:
    from goldseed.workflows.batch import Shard
    from goldseed.workflows.building import Built, Locking
    from goldseed.workflows.proving import Proof

Jobs = Annotated[int | None, Option("--jobs", "-j", min=1, help="How many at once. By default, one a core.")]
Shards = Annotated[str, Option(metavar="I/N", help="Do only the I-th of N shares, for a CI matrix.")]


def build(
    run: Run,
    task: o.Tasks = None,
    all: o.All = False,
    seed: o.Seed = None,
    check: Annotated[
        bool, Option("--check", help="Exit with 1 if a task has drifted from its lock.")
    ] = False,
    update: Annotated[bool, Option("--update", help="Accept drift, as each task's next revision.")] = False,
    accept_images: Annotated[
        bool, Option("--accept-images", help="Keep the gold on image files that were saved again.")
    ] = False,
    jobs: Jobs = None,
    shard: Shards = "1/1",
    variants: Annotated[int, Option(min=0, help="Build so many further seeds, in OUT/variant-K.")] = 0,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Build on this Dask cluster.")] = None,
    instance: o.Instance = "",
    out: o.Out = o.OUT,
) -> None:
    """Write tasks' public files and private keys, without pushing. What is up to date is left alone.

    Example: `seed build --task qa-T04 --seed 7`
    """
    from goldseed.workflows.building import NOT_LOCKED, build_many

    lock: Locking = "update" if update else "check" if check else None
    outcomes = build_many(
        o.chosen(task, all, every_task), o.folders(out, instance=instance), seed=seed, variants=variants,
        lock=lock, accept_images=accept_images, prune=all, jobs=jobs, shard=_shard(shard),
        scheduler=scheduler, progress=run.progress,
    )  # fmt: skip
    results = run.report(outcomes, lambda built: _print_built(built, lock), as_list=True)
    if lock == "check" and any(built.drift for built in results):
        run.fail(1)
        if drifted := sum(built.drift not in ((), (NOT_LOCKED,)) for built in results):
            run.aside(f"{drifted} of {len(results)} tasks drifted. If that was meant, run it with --update.")


def _shard(text: str) -> Shard:
    from goldseed.gold.errors import InputError

    parts = re.fullmatch(r"(\d+)/(\d+)", text)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise InputError(f"--shard {text} is no share", "Write it like 2/4, counting from 1.")
    return int(parts[1]), int(parts[2])


def _print_built(built: Built, lock: Locking) -> None:
    from goldseed.workflows.building import NOT_LOCKED

    if not lock:
        say(f"{built.task}: {'built' if built.built else 'up to date'} in {Path(built.public).parent}")
    elif not built.drift:
        say(f"{built.task}: as locked, revision {built.revision}")
    elif lock == "check" and built.drift == (NOT_LOCKED,):
        say(f"{built.task}: NOT LOCKED yet. Run `seed build --task {built.task} --update` once.")
    else:
        accepted = f"now revision {built.revision}" if built.revision else "taken out of the lock"
        say(f"{built.task}: {'DRIFTED' if lock == 'check' else accepted}")
        say("\n".join(f"  {line}" for line in built.drift))


def prove(
    run: Run,
    task: o.Tasks = None,
    all: o.All = False,
    live: Annotated[bool, Option("--live", help="Also push solved and start, and grade them.")] = False,
    platform: o.Platform = None,
    seed: o.Seed = None,
    jobs: Jobs = None,
    shard: Shards = "1/1",
    junit: Annotated[Path | None, Option(metavar="FILE", help="Also write the trials as JUnit XML.")] = None,
    force: o.Force = False,
    url: o.Url = None,
    share: o.Share = None,
    instance: o.Instance = "",
    out: o.Out = o.OUT,
    work: o.Work = None,
) -> None:
    """Prove that a task can be solved, that slips and lazy tricks lose credit, and that nothing leaks.

    Example: `seed prove --task qa-T04 --live`
    """
    from goldseed.workflows.batch_proving import prove_many

    outcomes = prove_many(
        o.chosen(task, all, lambda: every_task(platform), work), o.folders(out, work, instance),
        platform=platform, seed=seed, live=live, options=o.placing(url, share), jobs=jobs,
        shard=_shard(shard), junit=junit, force=force, progress=run.progress,
    )  # fmt: skip
    failed: dict[str, object] = {"ok": False, "solved": None, "start": None, "trials": []}
    for proof in run.report(outcomes, partial(_print_proof, brief=all), as_list=True, failed=failed):
        run.fail(0 if proof.ok else 1)


def _print_proof(proof: Proof, brief: bool) -> None:
    verdict = "proven" if proof.ok else "NOT PROVEN"
    say(f"{proof.task} on {proof.platform}: {verdict}, {len(proof.trials)} trials")
    shown = [trial for trial in proof.trials if not (brief and trial.ok)]
    rows = []
    for trial in shown:
        verdict, expected = "ok" if trial.ok else "WRONG", f"(expected: {trial.expected})"
        rows.append((verdict, trial.name, trial.outcome, figure(trial.score), expected))
    table((), rows, "  ")
    for trial in shown:
        for reason in trial.reasons:
            say(f"  {trial.name} - {reason}")
