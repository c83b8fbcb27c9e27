"""Commands that list, show and make tasks."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from goldseed.cli import options as o
from goldseed.cli.printing import Run, say, table

if TYPE_CHECKING:
    from goldseed.gold.read_options import ReadOptions
    from goldseed.workflows.creating import Created
    from goldseed.workflows.describing import Description


def every_task(platform: str | None = None) -> list[str]:
    from goldseed.workflows import list_tasks

    return [task.id for task in list_tasks() if platform in (None, *task.platforms)]


def list_(run: Run) -> None:
    """List the built-in tasks and your own.

    Example: `seed list`
    """
    from goldseed.workflows import list_tasks

    tasks = list_tasks()
    rows = [(task.id, task.platform, task.title) for task in tasks]
    run.show(tasks, lambda _: table(("TASK", "PLATFORM", "TITLE"), rows))


def show(
    run: Run,
    task: Annotated[str, Argument(help="A task's id or name.")],
    platform: o.Platform = None,
    out: o.Out = o.OUT,
) -> None:
    """Show a task's instruction, the gold that it needs, its rubric and its baseline scores.

    Example: `seed show qa-T04`
    """
    from goldseed.workflows import describe

    described = describe(task, o.folders(out), platform=platform, progress=run.progress)
    run.show(described, _print_description)


def _print_description(task: Description) -> None:
    say(f"{task.id}: {task.title} ({', '.join(task.platforms)})\n\n{task.instruction}\n\nRubric")
    notes = {"progress": "", "guard": "guard", "gate": "scores 0 if not met"}
    rows = (
        (f"{part.weight:4.0%}", part.name, notes[part.role] if part.required else "not needed for a pass")
        for part in task.rubric
    )
    table((), rows, "  ")
    say("\nBaseline scores")
    table((), ((score, solver) for solver, score in task.baselines.as_text().items()), "  ")
    sections = {
        "Gold that it needs, on other images": task.needs,
        "Adapted: its workarounds and its own grading rules": task.rulings,
        "Demands on the environment, not checked": task.demands,
    }
    for heading, lines in sections.items():
        if lines:
            say("\n".join(["", heading, *(f"  - {line}" for line in lines)]))


def new(
    run: Run,
    name: Annotated[str, Argument(help="The task's name, and that of its folder under tasks/.")],
    images: Annotated[list[Path], Option(help="An image or slide, or a folder of them. May be repeated.")],
    gold: Annotated[Path, Option(help="The right annotations: a file, folder, zip or project's address.")],
    kind: Annotated[str, Option(help="draw, fix, review, queue, triage, classify or adjudicate.")] = "",
    platform: Annotated[str, Option(help="The application that the solver will use.")] = "",
    like: Annotated[str, Option(help="A built-in task to bind, in place of --kind and --platform.")] = "",
    guide: Annotated[Path | None, Option(help="Guidelines that the solver is given.")] = None,
    label: Annotated[list[str] | None, Option(metavar="OLD=NEW", help="Rename a label.")] = None,
    cut_out: o.CutOut = "",
    shape: Annotated[
        Literal["box", "point"] | None, Option(help="Use the bounding boxes, or the middles, of the gold.")
    ] = None,
    junior: Annotated[
        list[Path] | None, Option(help="A real person's work to start from. For adjudicate, once for each.")
    ] = None,
    predictions: Annotated[Path | None, Option(help="A real model's output to start from.")] = None,
    follow: Annotated[Path | None, Option(help="Real work whose errors the simulated work imitates.")] = None,
    difficulty: Annotated[Literal["easy", "medium", "hard"], Option(help="How subtle flaws are.")] = "medium",
    flaws: Annotated[int | None, Option(min=1, help="How many. By default, a third of the shapes.")] = None,
    sample: Annotated[
        int | None, Option(min=1, help="Use so many images, chosen to cover the classes.")
    ] = None,
    incomplete: Annotated[
        bool | None,
        Option(
            "--incomplete/--complete",
            help="Whether the gold lacks objects. By default, the images are searched.",
        ),
    ] = None,
    unlabelled: Annotated[
        Literal["mix", "empty", "omit"] | None,
        Option(help="Images with no gold: mix them in ungraded, take them to hold no objects, or omit them."),
    ] = None,
    mpp: Annotated[
        float | None, Option(min=1e-4, max=1e5, help="Microns per pixel, if not in the file.")
    ] = None,
    *,
    reading: ReadOptions,
) -> None:
    """Make a task from your own images and gold.

    Example: `seed new skin --kind fix --platform asap --images slide.svs --gold slide.xml`
    """
    from goldseed.workflows import new_task

    created = new_task(
        name, images, gold, kind=kind, platform=platform, like=like, guide=guide,
        labels=dict(map(_renaming, label or ())), cut_out=cut_out, shape=shape, mpp=mpp, reading=reading,
        juniors=junior or (), predictions=predictions, follow=follow, difficulty=difficulty, flaws=flaws,
        sample=sample, incomplete=incomplete, unlabelled=unlabelled, progress=run.progress,
    )  # fmt: skip
    run.show(created, _print_created)


def _renaming(text: str) -> tuple[str, str]:
    from goldseed.gold.errors import InputError

    old, equals, new = text.rpartition("=")
    if not equals or not new:
        raise InputError(f"--label {text} is no renaming", "Write it as --label OLD=NEW.")
    return old, new


def _print_created(task: Created) -> None:
    flaws = f", flaws: {task.flaws}" if task.flaws else ""
    say(f"Wrote {task.folder}. Images: {task.images}, gold shapes: {task.shapes}{flaws}.")
    if task.ungraded:
        say(f"They are hidden among {task.ungraded:,} more images, which are not graded.")
    if task.minutes and task.minutes > 60:
        cut = "--sample N" if task.images > 1 else "A smaller image"
        say(f"That is over an hour's work: about {task.minutes / 60:.1f} hours. {cut} makes it shorter.")
    elif task.minutes:
        say(f"A person needs about {task.minutes} minute{'s' * (task.minutes > 1)} for it.")
    if task.gaps:
        _say_gaps(task.task, task.gaps, str(Path(task.folder, "gaps")))
    say(f"Next: seed {task.platform} --task {task.task}")


def gaps(
    run: Run,
    task: o.Task,
    work: Annotated[
        list[Path] | None, Option(help="Further predictions or annotations. May be repeated.")
    ] = None,
    out: o.Out = o.OUT,
) -> None:
    """List the objects that your task's gold probably lacks, going by models, solvers and the pixels.

    Example: `seed gaps --task skin`
    """
    from goldseed.workflows import find_gaps

    found = find_gaps(task, o.folders(out), work=work or ())
    run.show(found, lambda _: _say_gaps(found.task, found.count, found.path))


def _say_gaps(task: str, count: int, path: str | None) -> None:
    say(f"Likely gaps in the gold: {count:,}.")
    if path:
        say(f"To step through them: seed draw --task {task} --proposals {shlex.quote(path)}")


def preview(run: Run, task: o.Task, seed: o.Seed = None, out: o.Out = o.OUT) -> None:
    """Write an HTML page with a task's images, gold, flaws and rubric.

    Example: `seed preview --task qa-T03`
    """
    from goldseed import workflows

    page = workflows.preview(task, o.folders(out), seed=seed, progress=run.progress)
    run.show({"task": page.parents[1].name, "page": str(page)}, lambda _: say(f"Wrote {page}"))
