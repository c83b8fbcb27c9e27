"""Aperio ImageScope's XML, and HALO's dialect of it. A layer is a label, and a negative region a hole."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import shapely

from goldseed.gold import geometry as geo
from goldseed.gold.errors import InputError
from goldseed.gold.formats import markup
from goldseed.gold.formats.binding import Catalogue
from goldseed.gold.formats.documents import Document, Folder, located
from goldseed.gold.formats.exclusions import without
from goldseed.gold.formats.fitting import Holds, shape_place
from goldseed.gold.formats.format import Format
from goldseed.gold.formats.markup import Element
from goldseed.gold.formats.notes import Notes
from goldseed.gold.formats.sheets import Run, Sheets, check_run, upright
from goldseed.gold.formats.text import number, whole
from goldseed.gold.geometry import Floats, Geometry
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Label, scheme
from goldseed.gold.shapes import AREAS, Shape, Shapes, ShapeType, Value

ARROW = "arrow"
"""The attribute that tells an arrow from a ruler."""

_PEN, _RECTANGLE, _ELLIPSE, _ARROW, _RULER, _POINT = "012345"
_HALO_TYPES = {"polygon": _PEN, "rectangle": _RECTANGLE, "ellipse": _ELLIPSE, "ruler": _RULER, "pin": _POINT}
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


def _recognises(document: Document) -> bool:
    return markup.root_tag(document) == "Annotations" and not _FOREIGN.search(document.data, 0, 4096)


def _read(document: Document, sheets: Sheets) -> None:
    layers: list[_Layer] = []
    regions: list[_Region] = []
    for element in markup.elements(document, "Annotations", "Annotation", "Region"):
        sheets.place = markup.place_of(element)
        if element.tag == "Region":
            regions.append(_region(element))
            element.clear()
        elif element.tag == "Annotation":
            layers.append(_layer(element, regions, len(layers) + 1, sheets))
            regions = []
            if element.find("Coordinates") is not None:
                raise InputError(
                    "its annotations are ASAP's, with no root", "Wrap them in <ASAP_Annotations>."
                )
        else:
            mpp = number(element.get("MicronsPerPixel") or "0", "MicronsPerPixel")
            sheets.start(Item("", media="slide", mpp=mpp if mpp > 0 else None))
    _drop_repeats(layers, sheets)
    _tell_unnamed_apart(layers, sheets)
    for layer in layers:
        sheets.labels.append(layer.label)
        _read_layer(layer, sheets)


def negative_regions(data: bytes, name: str) -> Shapes:
    """A file's negative regions as they were drawn, each labelled by its layer. A reading subtracts them."""
    notes, found = Notes(), list[Shape]()
    sheets = Sheets(notes, Catalogue(()))
    with located(name):
        for layer in markup.elements(Document(data, name, Folder(), notes), "Annotation"):
            areas = (_area(one, sheets) for one in map(_region, layer.iter("Region")) if one.negative)
            found += [area.but(label=layer.get("Name", "")) for area in areas if area]
    return Shapes(found)


def _region(element: Element) -> _Region:
    kind = element.get("Type", _PEN).strip().lower()
    attributes: dict[str, Value] = {
        one.get("Name", ""): value
        for one in element.iterfind("Attributes/Attribute")
        if (value := one.get("Value"))
    }
    run = markup.vertices(_XS(element), _YS(element))
    if not run and element.find("Vertices/*") is not None:
        raise ValueError("its vertices have no X and Y")
    negative = element.get("NegativeROA", "0").strip().lower() in ("1", "true")
    place, name = markup.place_of(element), element.get("Text", "")
    return _Region(_HALO_TYPES.get(kind, kind), run, negative, place, name, attributes)


def _layer(element: Element, regions: list[_Region], position: int, sheets: Sheets) -> _Layer:
    analysis = element.get("Type") == _ANALYSIS_LAYER
    name = element.get("Name") or ("" if analysis else _name_from_attributes(element))
    color = ""
    if packed := element.get("LineColor"):
        color = "#" + (whole(packed, "LineColor") & 0xFFFFFF).to_bytes(3, "little").hex()
    # A region's attribute is named by the number of its column.
    columns = {one.get("Id", ""): one.get("Name", "") for one in element.iter("AttributeHeader")}
    for region in regions:
        region.attributes = {columns.get(key) or key: value for key, value in region.attributes.items()}
    if element.find("Points/Point") is not None:
        sheets.note("the counted points of a layer were left out")
    return _Layer(element.get("Id") or str(position), Label(name, color), analysis, regions)


def _name_from_attributes(layer: Element) -> str:
    """Some people type a layer's class into its attribute table, as a value or as a name."""
    for attribute in layer.iterfind("Attributes/Attribute"):
        name = attribute.get("Value") or attribute.get("Name", "")
        if name and name != "Description":
            return name
    return ""


def _drop_repeats(layers: list[_Layer], sheets: Sheets) -> None:
    """An analysis copies the outlines that it ran on into a layer of its own."""
    if not any(layer.analysis for layer in layers):
        return
    seen = {tuple(region.run) for layer in layers if not layer.analysis for region in layer.regions}
    for layer in [layer for layer in layers if layer.analysis]:
        for region in layer.regions:
            if tuple(region.run) in seen:
                sheets.place = region.place
                sheets.note("outlines that an analysis layer repeats were read once")
        if all(region.negative or tuple(region.run) in seen for region in layer.regions):
            layers.remove(layer)
        layer.regions = [one for one in layer.regions if one.negative or tuple(one.run) not in seen]
        seen.update(tuple(region.run) for region in layer.regions)


def _tell_unnamed_apart(layers: list[_Layer], sheets: Sheets) -> None:
    unnamed = [layer for layer in layers if layer.regions and not layer.label.name]
    for layer in unnamed if len(unnamed) > 1 else ():
        sheets.place = f"layer {layer.id}"
        sheets.note("several layers have no name; the attribute 'layer' tells their shapes apart")
        for region in layer.regions:
            region.attributes["layer"] = layer.id


def _read_layer(layer: _Layer, sheets: Sheets) -> None:
    negatives = [(one, _area(one, sheets)) for one in layer.regions if one.negative]
    holes = shapely.STRtree([shape.geometry if shape else None for _, shape in negatives])
    unused = set(range(len(negatives)))
    for region in layer.regions:
        if region.negative:
            continue
        sheets.place = region.place
        fields: dict[str, Any] = {"name": region.name, "attributes": region.attributes}
        if region.kind == _ARROW:
            region.attributes[ARROW] = True
        if region.kind in (_ARROW, _RULER):
            sheets.line(region.run, layer.label.name, **fields)
        elif region.kind == _POINT:
            sheets.points(region.run, layer.label.name, **fields)
        elif region.kind == _PEN and not negatives:
            sheets.outline(region.run, layer.label.name, **fields)
        elif shape := _area(region, sheets):
            touched = holes.query(shape.geometry, "intersects").tolist()
            unused.difference_update(touched)
            if left := without(shape, holes.geometries[touched]):
                sheets.add(left.but(label=layer.label.name, **fields))
            else:
                sheets.note("regions that negative regions cover wholly were left out")
    for index in sorted(unused):
        sheets.place = negatives[index][0].place
        sheets.note("negative regions outside every region of their layer were left out")


def _area(region: _Region, sheets: Sheets) -> Shape | None:
    sheets.place, run = region.place, region.run
    if region.kind not in (_PEN, _RECTANGLE, _ELLIPSE):
        sheets.note(f"regions of the type {region.kind!r} were left out")
        return None
    check_run(run)
    # Old files call freehand outlines rectangles too, so the vertices decide.
    bounds = (run[0], run[1], run[2], run[3]) if len(run) == 4 else upright(run)
    if region.kind != _PEN and bounds and bounds[0] != bounds[2] and bounds[1] != bounds[3]:
        return Shape.box(bounds) if region.kind == _RECTANGLE else Shape.ellipse(bounds)
    geometry = sheets.region([[run]])
    return None if geometry is None else Shape(ShapeType.POLYGON, geometry)


def _write(gold: Gold, notes: Notes) -> bytes:
    ((item, shapes),) = gold.sheets()
    layers: dict[str, list[Shape]] = {}
    for index, shape in enumerate(shapes):
        layers.setdefault(shape.label, []).append(shape)
        if shape.type is ShapeType.LINE and len(shape.points) > 2:
            notes.add("lines with bends are split into straight rulers", shape_place(item, index))
    labels = [*scheme(gold.labels, shapes), *([Label("", "#00ff00")] if "" in layers else [])]
    body = "".join(
        _write_layer(id, label, Shapes(layers.get(label.name, ())), item.mpp or 0.0)
        for id, label in enumerate(labels, 1)
    )
    scale = f' MicronsPerPixel="{item.mpp:.6f}"' if item.mpp else ""
    return f"<Annotations{scale}>\n{body}</Annotations>\n".encode()


def _write_layer(id: int, label: Label, shapes: Shapes, mpp: float) -> str:
    attributes = markup.attributes(
        Id=id, Name=label.name, ReadOnly=0, NameReadOnly=0, LineColorReadOnly=0, Incremental=0, Type=4,
        LineColor=int.from_bytes(label.rgb, "little"), Visible=1, Selected=int(id == 1),
        MarkupImagePath="", MacroName="",
    )  # fmt: skip
    neighbours = shapely.STRtree([shape.geometry for shape in shapes if shape.type in AREAS])
    pieces = (piece for shape in shapes for piece in _pieces(shape, neighbours))
    regions = "".join(_write_region(number, *piece, mpp) for number, piece in enumerate(pieces, 1))
    return (
        f"\t<Annotation {attributes}>\n\t\t<Attributes/>\n"
        f"\t\t<Regions>\n\t\t\t<RegionAttributeHeaders/>\n{regions}\t\t</Regions>\n"
        "\t\t<Plots/>\n\t</Annotation>\n"
    )


def _pieces(shape: Shape, neighbours: shapely.STRtree) -> Iterator[tuple[str, Floats, bool, str]]:
    """The type, vertices, negativity and text of each region that a shape takes."""
    xy = shape.points
    match shape.type:
        case ShapeType.BOX:
            yield _RECTANGLE, xy[:4], False, shape.name
        case ShapeType.ELLIPSE:
            yield _ELLIPSE, np.reshape(shape.bounds, (2, 2)), False, shape.name
        case ShapeType.POINT:
            yield _POINT, xy, False, shape.name
        case ShapeType.LINE:
            kind = _ARROW if shape.attributes.get(ARROW) else _RULER
            yield from ((kind, xy[start : start + 2], False, shape.name) for start in range(len(xy) - 1))
        case _:
            # A negative region cuts all of its layer, so a hole with another shape in it stays a keyhole.
            holes = {ring: _is_clear(ring, neighbours) for ring in shape.geometry.interiors}
            shell = geo.keyhole(shapely.Polygon(shape.geometry.exterior, [h for h in holes if not holes[h]]))
            yield _PEN, np.vstack([shell, shell[:1]]), False, shape.name
            yield from ((_PEN, shapely.get_coordinates(ring), True, "") for ring in holes if holes[ring])


def _is_clear(ring: Geometry, neighbours: shapely.STRtree) -> bool:
    hole = shapely.Polygon(ring)
    near = neighbours.geometries[neighbours.query(hole)]
    return not shapely.relate_pattern(hole, near, "T********").any()


def _write_region(id: int, kind: str, xy: Floats, negative: bool, text: str, mpp: float) -> str:
    length, area = _measure(kind, xy)
    attributes = markup.attributes(
        Id=id, Type=kind, Zoom=1, Selected=0, ImageLocation="", ImageFocus=-1,
        Length=f"{length:.1f}", Area=f"{area:.1f}",
        LengthMicrons=f"{length * mpp:.1f}", AreaMicrons=f"{area * mpp**2:.1f}",
        Text=text, NegativeROA=int(negative), InputRegionId=0, Analyze=int(area > 0), DisplayId=id,
    )  # fmt: skip
    values = markup.decimals(xy, 6)
    vertices = "".join(
        f'\t\t\t\t\t<Vertex X="{x}" Y="{y}" Z="0"/>\n' for x, y in zip(values[::2], values[1::2], strict=True)
    )
    return (
        f"\t\t\t<Region {attributes}>\n\t\t\t\t<Attributes/>\n"
        f"\t\t\t\t<Vertices>\n{vertices}\t\t\t\t</Vertices>\n\t\t\t</Region>\n"
    )


def _measure(kind: str, xy: Floats) -> tuple[float, float]:
    """The length and area, in pixels, that ImageScope lists beside a region."""
    if kind in (_ARROW, _RULER, _POINT):
        return float(np.hypot(*(xy[-1] - xy[0]))), 0.0
    (x0, y0), (x1, y1) = xy[:2].tolist()
    outline = geo.ellipse((x0, y0, x1, y1)) if kind == _ELLIPSE else shapely.polygons(xy)
    return outline.length, outline.area


FORMAT = Format(
    "aperio",
    "Aperio XML",
    ".xml",
    _recognises,
    _read,
    _write,
    Holds(
        frozenset({ShapeType.BOX, ShapeType.ELLIPSE, ShapeType.POLYGON, ShapeType.LINE, ShapeType.POINT}),
        frozenset({"name"}),
        own_attributes=frozenset({ARROW}),
        holes=True,
    ),
    one_image=True,
)
