"""Commands for curators."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from goldseed.cli import options as o
from goldseed.cli.printing import Run, figure, say, table

if TYPE_CHECKING:
    from goldseed.authoring.detecting import DetectionResult
    from goldseed.authoring.drawing import DrawingResult
    from goldseed.gold.read_options import ReadOptions

Iou = Annotated[float, Option(help="Two curators' outlines agree from this IoU upwards.")]
Radius = Annotated[float, Option(help="Two curators' points agree within so many pixels.")]


def draw(
    run: Run,
    images: Annotated[list[Path] | None, Argument(help="Slides, images or folders of them.")] = None,
    gold: Annotated[Path | None, Option(help="Gold in any format, or where new gold goes.")] = None,
    task: Annotated[str | None, Option("--task", "-t", help="Edit this task's gold instead.")] = None,
    mpp: Annotated[float | None, Option(help="Microns per pixel, for images that do not say.")] = None,
    proposals: Annotated[
        list[Path] | None, Option(help="Shapes to review, such as a model's predictions, in any format.")
    ] = None,
    model: Annotated[
        str, Option(help="For Segment: a SAM 2 model's name on Hugging Face, or a folder.")
    ] = "",
    settle: Annotated[
        list[Path] | None, Option(help="A curator's gold, once for each: step through their disagreements.")
    ] = None,
    iou: Iou = 0.7,
    radius: Radius = 10.0,
    out: o.Out = o.OUT,
    *,
    reading: ReadOptions,
) -> None:
    """Draw or edit gold in napari. Another tool's file is read, and never overwritten.

    Example: `seed draw slide.svs --gold slide.xml`
    """
    from goldseed.authoring import drawing
    from goldseed.grading.agreement import Tolerance

    drawn = drawing.draw(
        images or (),
        gold,
        task=task,
        mpp=mpp,
        proposals=proposals or (),
        model=model,
        curators=settle or (),
        tolerance=Tolerance(iou, radius),
        reading=reading,
        folders=o.folders(out),
        progress=run.progress,
    )
    run.show(drawn, _print_drawn)


def _print_drawn(drawn: DrawingResult) -> None:
    say(f"The gold is in {drawn.gold}." if drawn.saved else "Nothing was saved.")


def detect(
    run: Run,
    image: Annotated[Path, Argument(help="A slide, an image or a folder of them.")],
    out: Annotated[Path, Argument(help="The file to write or, for several images, a folder.")],
    mpp: Annotated[float | None, Option(help="Microns per pixel. By default, what the image says.")] = None,
    stain: Annotated[
        Literal["he", "hdab", "fluorescence"] | None, Option(help="By default it is told from the colours.")
    ] = None,
    diameter: Annotated[
        float | None,
        Option(help="Of a usual nucleus, in microns (7), or in pixels if their size is unknown."),
    ] = None,
    channel: Annotated[str | None, Option(help="Fluorescence: the nuclear channel's name or number.")] = None,
    positive: Annotated[float, Option(help="H-DAB: the mean DAB density from which it is positive.")] = 0.2,
    min_score: Annotated[float, Option(help="Lower finds more nuclei, and more that are none.")] = 0.35,
    points: Annotated[bool, Option("--points", help="Write centres instead of outlines.")] = False,
    within: Annotated[Path | None, Option(help="Look only in the regions of this annotation file.")] = None,
    to: Annotated[str, Option(help="The format to write.")] = "geojson",
    force: o.Force = False,
    *,
    reading: ReadOptions,
) -> None:
    """Detect nuclei in H&E, H-DAB or fluorescence. Review them with `seed draw --proposals`.

    Example: `seed detect slide.svs nuclei.geojson`
    """
    from goldseed.authoring import detecting
    from goldseed.authoring.nuclei.detector import DetectionSettings
    from goldseed.authoring.stains import Staining

    staining = Staining(stain) if stain else None
    settings = DetectionSettings(staining, diameter, channel, min_score, positive, points)
    found = detecting.detect(
        image,
        out,
        settings,
        mpp=mpp,
        within=within,
        format=to,
        force=force,
        reading=reading,
        progress=run.progress,
    )
    run.show(found, lambda result: _print_detected(result, image))


def _print_detected(result: DetectionResult, image: Path) -> None:
    stainings = ", ".join(sorted(set(result.stainings.values())))
    classes = "".join(f", {count:,} {name}" for name, count in result.classes.items() if name != "nucleus")
    say(f"Wrote {result.nuclei:,} nuclei to {result.out} ({stainings}{classes}).")
    say(f"To review them: {shlex.join(['seed', 'draw', str(image), '--proposals', result.out])}")


def compare(
    run: Run,
    files: Annotated[list[Path], Argument(help="Each curator's gold, in any format.")],
    images: o.Images = None,
    to: Annotated[Path, Option(help="The folder for the report and the consensus.")] = Path("comparison"),
    iou: Iou = 0.7,
    radius: Radius = 10.0,
    replace: Annotated[bool, Option("--replace", help="Replace a consensus that has been edited.")] = False,
    *,
    reading: ReadOptions,
) -> None:
    """Measure how far curators agree, and write a report and their consensus.

    Example: `seed compare first.geojson second.xml --images slide.svs`
    """
    from goldseed.grading.agreement import Tolerance
    from goldseed.workflows import comparing

    tolerance = Tolerance(iou, radius)
    done = comparing.compare(
        files, to, images=images or (), tolerance=tolerance, replace=replace, reading=reading
    )
    words: list[object] = ["seed", "draw", *(images or [Path("IMAGES")]), "--gold", done.consensus]
    words += [word for file in files for word in ("--settle", file)]
    words += [] if tolerance == Tolerance() else ["--iou", iou, "--radius", radius]
    words += _as_flags(reading)
    run.show(done.summary() | {"settle": shlex.join(map(str, words))}, _print_comparison)


def _as_flags(reading: ReadOptions) -> list[str]:
    words = []
    for name in reading.__struct_fields__:
        if value := getattr(reading, name):
            words += ["--" + name.replace("_", "-"), *([] if value is True else [value])]
    return words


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
