"""Commands for curators."""

from __future__ import annotations

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from goldseed.cli import options as o
from goldseed.cli.printing import figure, running, say, table

if TYPE_CHECKING:
    from goldseed.authoring.drawing import DrawingResult

Iou = Annotated[float, Option(help="Two curators' outlines agree from this IoU upwards.")]
Radius = Annotated[float, Option(help="Two curators' points agree within so many pixels.")]


def draw(
    images: Annotated[list[Path] | None, Argument(help="Slides, images or folders of them.")] = None,
    gold: Annotated[Path | None, Option(help="Gold in any format, or where new gold goes.")] = None,
    task: Annotated[str | None, Option("--task", "-t", help="Edit this task's gold instead.")] = None,
    mpp: Annotated[float | None, Option(help="Microns per pixel, for images that do not say.")] = None,
    settle: Annotated[
        list[Path] | None, Option(help="A curator's gold, once for each: step through their disagreements.")
    ] = None,
    iou: Iou = 0.7,
    radius: Radius = 10.0,
    out: o.Out = o.OUT,
    json: o.Json = False,
) -> None:
    """Draw or edit gold in napari. Another tool's file is read, and never overwritten.

    Example: `seed draw slide.svs --gold slide.xml`
    """
    with running(json) as run:
        from goldseed.authoring import drawing
        from goldseed.grading.agreement import Tolerance

        drawn = drawing.draw(
            images or (),
            gold,
            task=task,
            mpp=mpp,
            curators=settle or (),
            tolerance=Tolerance(iou, radius),
            folders=o.folders(out),
            progress=run.progress,
        )
        run.show(drawn, _print_drawn)


def _print_drawn(drawn: DrawingResult) -> None:
    say(f"The gold is in {drawn.gold}." if drawn.saved else "Nothing was saved.")


def compare(
    files: Annotated[list[Path], Argument(help="Each curator's gold, in any format.")],
    images: o.Images = None,
    to: Annotated[Path, Option(help="The folder for the report and the consensus.")] = Path("comparison"),
    iou: Iou = 0.7,
    radius: Radius = 10.0,
    replace: Annotated[bool, Option("--replace", help="Replace a consensus that has been edited.")] = False,
    json: o.Json = False,
) -> None:
    """Measure how far curators agree, and write a report and their consensus.

    Example: `seed compare first.geojson second.xml --images slide.svs`
    """
    with running(json) as run:
        from goldseed.grading.agreement import Tolerance
        from goldseed.workflows import comparing

        tolerance = Tolerance(iou, radius)
        done = comparing.compare(files, to, images=images or (), tolerance=tolerance, replace=replace)
        words: list[object] = ["seed", "draw", *(images or [Path("IMAGES")]), "--gold", done.consensus]
        words += [word for file in files for word in ("--settle", file)]
        words += [] if tolerance == Tolerance() else ["--iou", iou, "--radius", radius]
        run.show(done.summary() | {"settle": shlex.join(map(str, words))}, _print_comparison)


def _print_comparison(summary: dict[str, Any]) -> None:
    rows = [
        (name or "(none)", *row.counts, figure(row.dice), figure(row.point_f1), figure(row.kappa))
        for name, row in summary["classes"].items()
    ]
    table(("CLASS", *summary["curators"], "DICE", "POINT F1", "KAPPA"), rows)
    say(
        f"\nObjects: {summary['objects']:,}, disagreements: {summary['disagreements']:,}, "
        f"with no majority: {summary['open']:,}. Kappa over all classes: {figure(summary['kappa'])}"
    )
    table((), [("Report", summary["report"]), ("Consensus", summary["consensus"])])
    if summary["disagreements"]:
        say(f"To settle them: {summary['settle']}")


COMMANDS: dict[str, Callable[..., None]] = {"draw": draw, "compare": compare}
