"""Comparing curators' gold files: figures, a report of the disagreements, and a consensus to settle."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

from goldseed.fixtures.material import open_images
from goldseed.gold import display, formats
from goldseed.gold.display.figures import Backdrop, Figure, Painter, Pen, window_round
from goldseed.gold.errors import InputError, collect_warnings, truncated_list, warn
from goldseed.gold.files import write_atomic
from goldseed.gold.formats.core.assembly import UNFINISHED
from goldseed.gold.images import ImageFile
from goldseed.gold.items import Gold, Item
from goldseed.gold.read_options import DEFAULT_OPTIONS, ChoiceNeededError, ReadOptions
from goldseed.gold.shapes import Shapes
from goldseed.grading.agreement import Agreement, MarkedObject, Tolerance, agreement
from goldseed.workflows.arguments import checked_arguments

CURATOR_COLORS = ("#00c2ff", "#ff9500", "#5ee000", "#ff4fd8", "#ffe600", "#b18cff")
MOST_PICTURES = 300
_IN_A_NOTEBOOK = 8
_PICTURE = 240
"""The side of each picture in the report, in its own pixels."""


@dataclass(frozen=True)
class Comparison:
    agreement: Agreement
    report: Path
    consensus: Path
    images: Mapping[str, ImageFile] = field(default_factory=dict, repr=False)

    def summary(self) -> dict[str, Any]:
        """The figures and the paths, fit for JSON."""
        result = self.agreement
        return {
            "curators": result.curators,
            "classes": result.classes,
            "kappa": result.kappa,
            "objects": result.objects,
            "disagreements": len(result.disagreements),
            "open": sum(not finding.decided for finding in result.disagreements),
            "report": str(self.report),
            "consensus": str(self.consensus),
        }

    def _repr_html_(self) -> str:
        result = self.agreement
        rows = []
        for name, row in result.classes.items():
            scores = row.dice, row.point_f1, row.kappa
            rows.append((name, *row.counts, *("–" if score is None else f"{score:.3f}" for score in scores)))
        keys = (display.swatch(pen.color, f"{name}\u2003") for name, pen in _pens(result).items())
        shown = _open_first(result)[:_IN_A_NOTEBOOK]
        figures = (_figure(result, finding, self.images) for finding in shown)
        return display.joined(
            display.table(("Class", *result.curators, "Dice", "Point F1", "Kappa"), rows),
            display.tag(
                "p", *keys, f"They disagree on {len(result.disagreements)} of {result.objects} objects."
            ),
            display.gallery(filter(None, figures)),
        )


@checked_arguments
def compare(
    paths: Sequence[Path],
    out: Path,
    *,
    images: Sequence[Path] = (),
    tolerance: Tolerance = Tolerance(),
    replace: bool = False,
    reading: ReadOptions = DEFAULT_OPTIONS,
) -> Comparison:
    """Compare gold files in any format, and write `report.html` and the consensus into the folder `out`.

    A lone export is split by its annotators. A consensus that is already there and differs, as after
    settling, is kept unless `replace` is true.
    """
    opened = open_images(images, plane=reading.chosen_plane)
    result = read_agreement(paths, [image.item(name) for name, image in opened.items()], tolerance, reading)
    report = out / "report.html"
    consensus = out / ("consensus.geojson" if len(result.consensus.items) == 1 else "consensus")
    if any(path.resolve() == consensus.resolve() for path in paths):
        raise InputError("the consensus would replace it", "Choose another folder for it.", path=consensus)
    if replace or not consensus.exists():
        formats.write(result.consensus, consensus, "geojson")
    elif formats.read(consensus).all_shapes() != result.consensus.all_shapes():
        warn(f"{consensus} differs from the new consensus and was kept. Give --replace to start it afresh.")
    write_atomic(report, _report(result, opened, tolerance))
    return Comparison(result, report, consensus, opened)


def read_agreement(
    paths: Sequence[Path],
    items: Iterable[Item] = (),
    tolerance: Tolerance = Tolerance(),
    reading: ReadOptions = DEFAULT_OPTIONS,
) -> Agreement:
    """The agreement between gold files, with nothing written. `items` are their images, if known."""
    if not (0 < tolerance.iou <= 1 and 0 < tolerance.radius < float("inf")):
        raise InputError("the tolerance is out of range", "Give an IoU from 0 to 1, and a radius above 0.")
    items = list(items)
    if len(paths) == 1 and (by_annotator := _by_annotator(paths[0], items, reading)):
        return _agreement_within_export(by_annotator, tolerance)
    if len(paths) < 2:
        raise InputError("a comparison needs two curators' gold or more", "Give a file or folder for each.")
    golds = [formats.read(path, items, reading) for path in paths]
    for path, gold in zip(paths, golds, strict=True):
        if any(shape.frame is not None for shape in gold.all_shapes()):
            raise InputError("it is of a video, and tracks are not compared", "Give stills.", path=path)
    golds = golds if items else _aligned(golds)
    names = _names(paths, golds)
    _check_coverage(dict(zip(names, golds, strict=True)))
    return agreement(dict(zip(names, golds, strict=True)), tolerance)


def _by_annotator(path: Path, items: list[Item], reading: ReadOptions) -> dict[str, Gold]:
    """Each person's gold, if this is an export in which several annotated the same images."""
    try:
        formats.read(path, items, reading.but(annotator=""))
    except ChoiceNeededError as choice:
        if choice.option != "annotator":
            raise
        with collect_warnings() as warnings:
            golds = {name: formats.read(path, items, reading.but(annotator=name)) for name in choice.choices}
        for message in warnings:
            if UNFINISHED not in message:  # what one person did not do, another usually did
                warn(message)
        return golds
    return {}


def _agreement_within_export(golds: dict[str, Gold], tolerance: Tolerance) -> Agreement:
    """Each image's consensus is of those who finished it. The figures are of the largest shared batch."""
    batches: dict[tuple[str, ...], dict[str, Item]] = {}
    for gold in golds.values():
        for item in gold.items:
            team = tuple(name for name in golds if item.name in golds[name].shapes)
            batches.setdefault(team, {}).setdefault(item.name, item)
    results, parts = [], []
    for team, batch in sorted(batches.items(), key=lambda entry: -len(entry[1])):
        own = {}
        for name in team:
            images = ((item, golds[name].shapes[item.name]) for item in batch.values())
            own[name] = Gold.of(images, golds[name].labels)
        if len(team) > 1:
            results.append(agreement(own, tolerance))
        parts.append(results[-1].consensus if len(team) > 1 else own[team[0]])
    if not results:
        raise InputError("no image was finished by two annotators", "Choose one with --annotator.")
    consensus = Gold.of(
        (image for part in parts for image in part.sheets()),
        (label for part in parts for label in part.labels),
        results[0].consensus.author,
    )
    if len(parts) > 1:
        compared = len(results[0].consensus.items)
        warn(f"the figures are of {compared} images; the consensus is of all {len(consensus.items)}")
    return dataclasses.replace(results[0], consensus=consensus)


def _names(paths: Sequence[Path], golds: list[Gold]) -> list[str]:
    """The authors' names or, failing that, as little of the paths as tells them apart."""
    choices = (
        [gold.author for gold in golds],
        [path.stem for path in paths],
        [path.resolve().parent.name for path in paths],
        [str(path) for path in paths],
    )
    for names in choices:
        if all(names) and len(set(names)) == len(names):
            return names
    return [f"{path.stem} ({number})" for number, path in enumerate(paths, 1)]


def _aligned(golds: list[Gold]) -> list[Gold]:
    """The same gold, with one name for each image. Formats differ in how they name it, and some do not."""
    lone = all(len(gold.items) == 1 for gold in golds)
    # An image that has no size was named after its annotation file, which says nothing of the image.
    if lone and len({gold.items[0].stem for gold in golds if gold.items[0].width}) <= 1:
        fullest = max((gold.items[0] for gold in golds), key=lambda item: item.width)
        fullest = fullest if fullest.width else fullest.but(name="")
        return [Gold.of([(fullest, gold.all_shapes())], gold.labels, gold.author) for gold in golds]
    if any(len({item.stem for item in gold.items}) < len(gold.items) for gold in golds):
        return golds
    known = {item.stem: item for gold in reversed(golds) for item in gold.items}
    renamed = ([(known[item.stem], shapes) for item, shapes in gold.sheets()] for gold in golds)
    return [Gold.of(pairs, gold.labels, gold.author) for pairs, gold in zip(renamed, golds, strict=True)]


def _check_coverage(golds: Mapping[str, Gold]) -> None:
    covered = {name: {item.name for item in gold.items} for name, gold in golds.items()}
    if not set.intersection(*covered.values()):
        listed = "; ".join(
            f"{name} has {truncated_list(sorted(images), 2)}" for name, images in covered.items()
        )
        raise InputError(f"the files have no image in common ({listed})", "Give gold of the same images.")
    for name, images in covered.items():
        if lacking := sorted(set.union(*covered.values()) - images):
            warn(f"{name} says nothing of {truncated_list(lacking)}, which is taken as nothing marked there")


def _report(result: Agreement, images: Mapping[str, ImageFile], tolerance: Tolerance) -> str:
    import jinja2

    template = (files("goldseed.workflows") / "comparison.html").read_text(encoding="utf-8")
    ordered = _open_first(result)
    page: str = jinja2.Template(template, autoescape=True, trim_blocks=True, lstrip_blocks=True).render(
        result=result,
        tolerance=tolerance,
        colors=[pen.color for pen in _pens(result).values()],
        side=_PICTURE,
        cards=[(finding, _figure(result, finding, images)) for finding in ordered[:MOST_PICTURES]],
        rest=ordered[MOST_PICTURES:],
    )
    return page


def _open_first(result: Agreement) -> list[MarkedObject]:
    return sorted(result.disagreements, key=lambda finding: finding.decided)


def _pens(result: Agreement) -> dict[str, Pen]:
    return {
        name: Pen(CURATOR_COLORS[index % len(CURATOR_COLORS)], dash=f"{8 - index % 6} 4" if index else "none")
        for index, name in enumerate(result.curators)
    }


def _figure(result: Agreement, finding: MarkedObject, images: Mapping[str, ImageFile]) -> Figure | None:
    """Each curator's version of an object, if it has a place in the image."""
    if finding.bounds is None:
        return None
    versions = {name: shape for name, shape in zip(result.curators, finding.versions, strict=True) if shape}
    said = ", ".join(f"{name} has {shape.label or 'no class'}" for name, shape in versions.items())
    image = images.get(finding.item)
    return Painter(result.consensus.labels, _pens(result), display.QUALITY).close_up(
        f"{finding.difference}: {said}",
        image or Backdrop(_PICTURE, _PICTURE),
        {name: Shapes([shape]) for name, shape in versions.items()},
        window_round(finding.bounds, _PICTURE / 2, image),
        _PICTURE,
    )
