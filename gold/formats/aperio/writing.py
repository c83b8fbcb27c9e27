"""Aperio ImageScope's XML, and HALO's dialect of it. A layer is a label, and a negative region a hole."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import shapely

from goldseed.gold import geometry as geo
from goldseed.gold.formats.aperio.reading import ARROW, RegionType, negative_regions, read, recognises
from goldseed.gold.formats.core import markup
from goldseed.gold.formats.core.fitting import Capabilities, shape_place
from goldseed.gold.formats.core.format import Format
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.geometry import Floats
from goldseed.gold.items import Gold
from goldseed.gold.labels import Label, scheme
from goldseed.gold.shapes import AREAS, Shape, Shapes, ShapeType

__all__ = ["ARROW", "FORMAT", "negative_regions"]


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
            yield RegionType.RECTANGLE, xy[:4], False, shape.name
        case ShapeType.ELLIPSE:
            yield RegionType.ELLIPSE, np.reshape(shape.bounds, (2, 2)), False, shape.name
        case ShapeType.POINT:
            yield RegionType.POINT, xy, False, shape.name
        case ShapeType.LINE:
            kind = RegionType.ARROW if shape.attributes.get(ARROW) else RegionType.RULER
            yield from ((kind, xy[start : start + 2], False, shape.name) for start in range(len(xy) - 1))
        case _:
            # A negative region cuts all of its layer, so a hole with another shape in it stays a keyhole.
            [polygon] = geo.polygons_of(shape.geometry)
            holes = {ring: _is_clear(ring, neighbours) for ring in polygon.interiors}
            shell = geo.keyhole(shapely.Polygon(polygon.exterior, [h for h in holes if not holes[h]]))
            yield RegionType.PEN, np.vstack([shell, shell[:1]]), False, shape.name
            yield from (
                (RegionType.PEN, shapely.get_coordinates(ring), True, "") for ring in holes if holes[ring]
            )


def _is_clear(ring: shapely.LinearRing, neighbours: shapely.STRtree) -> bool:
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
    if kind in (RegionType.ARROW, RegionType.RULER, RegionType.POINT):
        return float(np.hypot(*(xy[-1] - xy[0]))), 0.0
    (x0, y0), (x1, y1) = xy[:2].tolist()
    outline = geo.ellipse((x0, y0, x1, y1)) if kind == RegionType.ELLIPSE else shapely.Polygon(xy)
    return outline.length, outline.area


FORMAT = Format(
    "aperio",
    "Aperio XML",
    ".xml",
    recognises,
    read,
    _write,
    Capabilities(
        frozenset({ShapeType.BOX, ShapeType.ELLIPSE, ShapeType.POLYGON, ShapeType.LINE, ShapeType.POINT}),
        frozenset({"name"}),
        own_attributes=frozenset({ARROW}),
        holes=True,
    ),
    one_image=True,
)
