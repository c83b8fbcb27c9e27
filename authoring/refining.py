"""Commands that tidy or repeat the selection: smooth, simplify, remove fragments, paste, attribute keys."""

from __future__ import annotations

import numpy as np
import shapely

from goldseed.authoring import reshaping
from goldseed.authoring.editor import Editor
from goldseed.gold import geometry as geo
from goldseed.gold.errors import InputError
from goldseed.gold.geometry import Floats, Geometry
from goldseed.gold.labels import Label
from goldseed.gold.shapes import AREAS, Shape, Shapes, Value

_SMOOTHING, _SIMPLIFYING = 4.0, 1.5
"""Screen pixels, so that zooming out makes both stronger."""
_FRAGMENT = 0.02
"""Parts and holes below this share of a shape's largest part are fragments."""


def smooth(editor: Editor, step: float) -> None:
    """`step` is image pixels to a screen pixel."""

    def smoothed(shape: Shape) -> Shape:
        parts = []
        for part in geo.polygons_of(reshaping.region(shape)):
            shell, *holes = (_smooth_ring(ring, _SMOOTHING * step) for ring in shapely.get_rings(part))
            parts.append(geo.repair(shapely.Polygon(shell, holes)))
        return reshaping.with_outline(shape, shapely.union_all(parts).intersection(editor.frame))

    editor.change_each("Smooth", lambda shape: smoothed(shape) if _is_freehand(shape) else shape, areas=True)


def _smooth_ring(ring: Geometry, sigma: float) -> Floats:
    """Blurring alone would shrink it, so what the blur takes away is blurred too, and added back."""
    from scipy.ndimage import gaussian_filter1d

    sigma = min(sigma, ring.length / 25)
    shares = np.linspace(0, 1, min(int(3 * ring.length / sigma), 100_000), endpoint=False)
    xy = shapely.get_coordinates(ring)
    along = np.r_[0, np.cumsum(np.hypot(*np.diff(xy, axis=0).T))] / ring.length
    even = np.c_[np.interp(shares, along, xy[:, 0]), np.interp(shares, along, xy[:, 1])]
    blurred = gaussian_filter1d(even, 3, axis=0, mode="wrap")
    restored = blurred + gaussian_filter1d(even - blurred, 3, axis=0, mode="wrap")
    return np.asarray(shapely.get_coordinates(shapely.LinearRing(restored).simplify(sigma / 30)))


def _is_freehand(shape: Shape) -> bool:
    return shape.type in AREAS and reshaping.has_vertices(shape)


def simplify(editor: Editor, step: float) -> str:
    def simplified(shape: Shape) -> Shape:
        if not reshaping.has_vertices(shape):
            return shape
        if shape.type not in AREAS:
            return shape.but(geometry=shape.geometry.simplify(_SIMPLIFYING * step))
        outline = reshaping.region(shape)
        fewer = outline.simplify(min(_SIMPLIFYING * step, outline.area**0.5 / 10))
        return reshaping.with_outline(shape, fewer)

    before = shapely.get_num_coordinates(editor.selected.geometry).sum()
    editor.change_each("Simplify", simplified)
    return f"From {before:,} vertices to {shapely.get_num_coordinates(editor.selected.geometry).sum():,}."


def remove_fragments(editor: Editor) -> None:
    def tidied(shape: Shape) -> Shape:
        outline = reshaping.region(shape)
        least = _FRAGMENT * reshaping.largest_part(outline).area
        return reshaping.with_outline(shape, reshaping.without_fragments(outline, least))

    editor.change_each("Remove fragments", tidied, areas=True)


def copy(editor: Editor) -> str:
    if not editor.selection:
        raise InputError("Select a shape first")
    editor.clipboard = editor.selected
    return f"Copied {len(editor.clipboard):,}."


def paste(editor: Editor, centre: tuple[float, float] | None = None) -> None:
    """Add copies of what was copied, around a place or else where it was. It may be another image's."""
    shapes = editor.clipboard
    if not shapes:
        raise InputError("Copy a shape first")
    if centre and shapes.bounds:
        dx, dy = (centre - np.reshape(shapes.bounds, (2, 2)).mean(axis=0)).tolist()
        shapes = Shapes(reshaping.moved(shape, dx, dy) for shape in shapes)
    copies = Shapes(editor.fresh(shape.but(relations=(), locked=False)) for shape in shapes)
    editor.apply("Paste", copies)
    editor.select(copies)


def value_keys(label: Label) -> dict[str, tuple[str, Value]]:
    """By digit: the name and value of each of the first ten choices that a class's attributes offer."""
    choices: list[tuple[str, Value]] = []
    for attribute in label.attributes:
        values = (True,) if attribute.type == "checkbox" else attribute.values
        choices += [(attribute.name, value) for value in values if attribute.type not in ("text", "number")]
    return dict(zip("1234567890", choices, strict=False))


def press_value_key(editor: Editor, digit: str) -> str:
    """Give the selection the value that a digit stands for. A checkbox is ticked and unticked in turn."""
    if not editor.selection:
        raise InputError("Select a shape first")
    last = editor.index[editor.selection[-1]]
    keys = value_keys(editor.document.label(last.label))
    if digit not in keys:
        raise InputError(f"No attribute of this class has the key Ctrl+{digit}")
    name, value = keys[digit]
    if value is True:
        value = last.attributes.get(name) is not True
    editor.change_each(
        f"Set {name}",
        lambda s: s.but(attributes=s.attributes | {name: value}) if s.label == last.label else s,
    )
    return f"{name}: {value}"
