"""Commands on annotation files."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from goldseed.cli import options as o
from goldseed.cli.printing import Run, say, table

if TYPE_CHECKING:
    from goldseed.fixtures.flaws.profile import ErrorProfile
    from goldseed.gold.read_options import ReadOptions
    from goldseed.workflows.converting import Summary

Source = Annotated[Path, Argument(help="A file, folder or zip in any format, or a project's address.")]
_FORMATS = (
    "geojson, qupath, asap, aperio, voc, labelme, coco, label-studio, cvat, cvat-video, mot, yolo, csv, "
    "napari-csv, instance-mask or class-mask."
)


def inspect(
    run: Run,
    file: Source,
    images: o.Images = None,
    gold: Annotated[Path | None, Option(help="The right annotations: also count the file's errors.")] = None,
    *,
    reading: ReadOptions,
) -> None:
    """Say what an annotation file holds and, given the gold, what errors it has.

    Example: `seed inspect slide.xml`
    """
    from msgspec.structs import asdict

    from goldseed import workflows
    from goldseed.workflows.error_profiles import with_ids_of

    summary = workflows.inspect(file, images or (), reading=with_ids_of(gold, reading) if gold else reading)
    if gold is None:
        run.show(summary, _print_summary)
    else:
        profile = workflows.error_profile(file, gold, images or (), reading=reading)
        run.show(asdict(summary) | {"errors": asdict(profile)}, lambda _: _print_errors(summary, profile))


def _print_errors(summary: Summary, profile: ErrorProfile) -> None:
    _print_summary(summary)
    errors = sum(profile.types.values())
    say(f"\nSound shapes: {profile.sound:,}, errors: {errors:,}, too near to call: {profile.doubtful:,}.")
    if errors:
        table(("ERROR", "COUNT"), profile.types.items(), "  ")
        say("")
        table(
            ("OBJECT SIZE", "WITH AN ERROR", "OF"),
            ((band, *rate) for band, rate in profile.sizes.items()),
            "  ",
        )
    if profile.confusions:
        say("")
        rows = ((right, *given) for right, others in profile.confusions.items() for given in others.items())
        table(("RIGHT LABEL", "GIVEN", "COUNT"), rows, "  ")


def convert(
    run: Run,
    file: Source,
    output: Annotated[Path, Argument(help="A file or, for a format of one image a file, a folder.")],
    to: Annotated[str, Option(help=_FORMATS)],
    images: o.Images = None,
    cut_out: o.CutOut = "",
    strict: Annotated[bool, Option("--strict", help="Refuse if anything would be lost.")] = False,
    force: Annotated[bool, Option("--force", help="Replace files that are already there.")] = False,
    *,
    reading: ReadOptions,
) -> None:
    """Write annotations in another format, and say what that format cannot hold.

    Example: `seed convert slide.xml slide.geojson --to qupath`
    """
    from goldseed import workflows

    summary = workflows.convert(
        file, output, to, images or (), cut_out=cut_out, strict=strict, force=force, reading=reading
    )
    run.aside(f"Wrote {output}")
    run.show(summary, _print_summary)


def _print_summary(summary: Summary) -> None:
    within = ", within ({:g}, {:g}) to ({:g}, {:g})".format(*summary.bounds) if summary.bounds else ""
    say(f"Format {summary.format}. Images: {summary.images:,}, shapes: {summary.shapes:,}{within}.")
    rows = [
        (name or "(none)", f"{total.count:,}", f"{total.area:,.1f}") for name, total in summary.labels.items()
    ]
    rows += [(name, f"{count:,}", "(tag)") for name, count in summary.tags.items()]
    table(("LABEL", "COUNT", "AREA (px²)") if rows else (), rows, "  ")
