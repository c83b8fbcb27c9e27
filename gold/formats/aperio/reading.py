"""Reading Aperio's XML: layers, negative regions, and the copies that an analysis leaves.

A layer with no name takes its label from its attribute table, or has none. A negative
region cuts every region of its own layer. Outlines that an analysis layer repeats are
read once. An arrow is a line with the attribute `arrow`.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import shapely

from goldseed.gold.errors import InputError
from goldseed.gold.formats.core import markup
from goldseed.gold.formats.core.binding import Catalogue
from goldseed.gold.formats.core.collector import Run, ShapeCollector, check_run
from goldseed.gold.formats.core.documents import Document, DocumentContext
from goldseed.gold.formats.core.exclusions import without
from goldseed.gold.formats.core.folders import Folder
from goldseed.gold.formats.core.locating import located
from goldseed.gold.formats.core.markup import Element
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.formats.core.rectangles import upright
from goldseed.gold.formats.core.text import number, whole
from goldseed.gold.geometry import as_array
from goldseed.gold.items import Item
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Shape, Shapes, ShapeType, Value

ARROW = "arrow"
"""The attribute that tells an arrow from a ruler."""


class RegionType(StrEnum):
    """A region's type."""

    PEN = "0"
    RECTANGLE = "1"
    ELLIPSE = "2"
    ARROW = "3"
    RULER = "4"
    POINT = "5"


_HALO_TYPES = {tool.name.lower(): tool for tool in RegionType} | {
    "polygon": RegionType.PEN,
    "pin": RegionType.POINT,
}
_XS, _YS = (markup.finder(f"descendant::*/@{axis}") for axis in "XY")
_ANALYSIS_LAYER = "3"
_FOREIGN = re.compile(rb"<Annotations[^>]*>\s*<(?!Annotation[\s/>]|/|!)")


@dataclass
class _Region:
    kind: str
    run: Run
    negative: bool
    place: str
    name: str
    attributes: dict[str, Value]


@dataclass
class _Layer:
    id: str
    label: Label
    analysis: bool
    regions: list[_Region] = field(default_factory=list)


def recognises(document: Document) -> bool:
    return markup.root_tag(document) == "Annotations" and not _FOREIGN.search(document.data, 0, 4096)


def read(document: Document, collector: ShapeCollector) -> None:
    layers: list[_Layer] = []
    regions: list[_Region] = []
    for element in markup.elements(document, "Annotations", "Annotation", "Region"):
        collector.place = markup.place_of(element)
        if element.tag == "Region":
            regions.append(_region(element))
            element.clear()
        elif element.tag == "Annotation":
            layers.append(_layer(element, regions, len(layers) + 1, collector))
            regions = []
            if element.find("Coordinates") is not None:
                raise InputError(
                    "its annotations are ASAP's, with no root", "Wrap them in <ASAP_Annotations>."
                )
        else:
            mpp = number(element.get("MicronsPerPixel") or "0", "MicronsPerPixel")
            collector.start(Item("", media="slide", mpp=mpp if mpp > 0 else None))
    _drop_repeats(layers, collector)
    _tell_unnamed_apart(layers, collector)
    for layer in layers:
        collector.labels.append(layer.label)
        _read_layer(layer, collector)


def negative_regions(data: bytes, name: str) -> Shapes:
    """A file's negative regions as they were drawn, each labelled by its layer. A reading subtracts them."""
    notes, found = Notes(), list[Shape]()
    collector = ShapeCollector(notes, Catalogue(()))
    with located(name):
        for layer in markup.elements(
            Document(data, name, Folder(), DocumentContext(notes, errors="replace")), "Annotation"
        ):
            areas = (
                _area(region, collector) for region in map(_region, layer.iter("Region")) if region.negative
            )
            found += [area.but(label=layer.get("Name", "")) for area in areas if area]
    return Shapes(found)


def _region(element: Element) -> _Region:
    kind = element.get("Type", RegionType.PEN).strip().lower()
    attributes: dict[str, Value] = {
        entry.get("Name", ""): value
        for entry in element.iterfind("Attributes/Attribute")
        if (value := entry.get("Value"))
    }
    run = markup.vertices(_XS(element), _YS(element))
    if not run and element.find("Vertices/*") is not None:
        raise ValueError("its vertices have no X and Y")
    negative = element.get("NegativeROA", "0").strip().lower() in ("1", "true")
    place, name = markup.place_of(element), element.get("Text", "")
    return _Region(_HALO_TYPES.get(kind, kind), run, negative, place, name, attributes)


def _layer(element: Element, regions: list[_Region], position: int, collector: ShapeCollector) -> _Layer:
    analysis = element.get("Type") == _ANALYSIS_LAYER
    name = element.get("Name") or ("" if analysis else _name_from_attributes(element))
    color = ""
    if packed := element.get("LineColor"):
        color = "#" + (whole(packed, "LineColor") & 0xFFFFFF).to_bytes(3, "little").hex()
    # A region's attribute is named by the number of its column.
    columns = {header.get("Id", ""): header.get("Name", "") for header in element.iter("AttributeHeader")}
    for region in regions:
        region.attributes = {columns.get(key) or key: value for key, value in region.attributes.items()}
    if element.find("Points/Point") is not None:
        collector.note("the counted points of a layer were left out")
    return _Layer(element.get("Id") or str(position), Label(name, color), analysis, regions)


def _name_from_attributes(layer: Element) -> str:
    """Some people type a layer's class into its attribute table, as a value or as a name."""
    for attribute in layer.iterfind("Attributes/Attribute"):
        name = attribute.get("Value") or attribute.get("Name", "")
        if name and name != "Description":
            return name
    return ""


def _drop_repeats(layers: list[_Layer], collector: ShapeCollector) -> None:
    """An analysis copies the outlines that it ran on into a layer of its own."""
    if not any(layer.analysis for layer in layers):
        return
    seen = {tuple(region.run) for layer in layers if not layer.analysis for region in layer.regions}
    for layer in [layer for layer in layers if layer.analysis]:
        for region in layer.regions:
            if tuple(region.run) in seen:
                collector.place = region.place
                collector.note("outlines that an analysis layer repeats were read once")
        if all(region.negative or tuple(region.run) in seen for region in layer.regions):
            layers.remove(layer)
        layer.regions = [
            region for region in layer.regions if region.negative or tuple(region.run) not in seen
        ]
        seen.update(tuple(region.run) for region in layer.regions)


def _tell_unnamed_apart(layers: list[_Layer], collector: ShapeCollector) -> None:
    unnamed = [layer for layer in layers if layer.regions and not layer.label.name]
    for layer in unnamed if len(unnamed) > 1 else ():
        collector.place = f"layer {layer.id}"
        collector.note("several layers have no name; the attribute 'layer' tells their shapes apart")
        for region in layer.regions:
            region.attributes["layer"] = layer.id


def _read_layer(layer: _Layer, collector: ShapeCollector) -> None:
    negatives = [(region, _area(region, collector)) for region in layer.regions if region.negative]
    holes = shapely.STRtree(as_array(shape.geometry if shape else None for _, shape in negatives))
    unused = set(range(len(negatives)))
    for region in layer.regions:
        if region.negative:
            continue
        collector.place = region.place
        fields: dict[str, Any] = {"name": region.name, "attributes": region.attributes}
        if region.kind == RegionType.ARROW:
            region.attributes[ARROW] = True
        if region.kind in (RegionType.ARROW, RegionType.RULER):
            collector.line(region.run, layer.label.name, **fields)
        elif region.kind == RegionType.POINT:
            collector.points(region.run, layer.label.name, **fields)
        elif region.kind == RegionType.PEN and not negatives:
            collector.outline(region.run, layer.label.name, **fields)
        elif shape := _area(region, collector):
            touched = holes.query(shape.geometry, "intersects").tolist()
            unused.difference_update(touched)
            if left := without(shape, holes.geometries[touched]):
                collector.add(left.but(label=layer.label.name, **fields))
            else:
                collector.note("regions that negative regions cover wholly were left out")
    for index in sorted(unused):
        collector.place = negatives[index][0].place
        collector.note("negative regions outside every region of their layer were left out")


def _area(region: _Region, collector: ShapeCollector) -> Shape | None:
    collector.place, run = region.place, region.run
    if region.kind not in (RegionType.PEN, RegionType.RECTANGLE, RegionType.ELLIPSE):
        collector.note(f"regions of the type {region.kind!r} were left out")
        return None
    check_run(run)
    # Old files call freehand outlines rectangles too, so the vertices decide.
    bounds = (run[0], run[1], run[2], run[3]) if len(run) == 4 else upright(run)
    if region.kind != RegionType.PEN and bounds and bounds[0] != bounds[2] and bounds[1] != bounds[3]:
        return Shape.box(bounds) if region.kind == RegionType.RECTANGLE else Shape.ellipse(bounds)
    geometry = collector.region([[run]])
    return None if geometry is None else Shape(ShapeType.POLYGON, geometry)
