"""The headings that a table of shapes may have. Case, spaces and punctuation do not count."""

from __future__ import annotations

from goldseed.gold.formats.answers.tables import heading_key

_NAMES = {
    "image": "filename file image_path image_name image_file file_path path img img_name img_path image_id",
    "label": "class class_name label_name category category_name classification cell_type type class_id",
    "score": "confidence conf probability prob",
    "image_width": "img_width",
    "image_height": "img_height",
    "z": "plane",
    "t": "time_point",
    "slice": "",
    "frame": "",
    "shape": "shape_type",
    "angle": "rotation",
    "wkt": "geometry polygon_wkt",
    "xmin": "x1 x0 left bbox_x bx box_x bbox-1",
    "ymin": "y1 y0 top bbox_y by box_y bbox-0",
    "xmax": "x2 right bbox-3",
    "ymax": "y2 bottom bbox-2",
    "width": "w bbox_width bbox_w box_width",
    "height": "h bbox_height bbox_h box_height",
    "cx": "x_center center_x x_centre centre_x xc centroid_x x_centroid centroid_x_px centroid-1 xm",
    "cy": "y_center center_y y_centre centre_y yc centroid_y y_centroid centroid_y_px centroid-0 ym",
    "x": "x_px x_pixel x_pixels pos_x position_x x_coord x_coordinate location_center_x",
    "y": "y_px y_pixel y_pixels pos_y position_y y_coord y_coordinate location_center_y",
    "x_um": "centroid_x_um x_microns",
    "y_um": "centroid_y_um y_microns",
}
SPELLINGS = {
    column: [heading_key(name) for name in (column, *names.split())] for column, names in _NAMES.items()
}
"""For each column, its headings, the surest first."""

LAYOUTS = (
    ("wkt",),
    ("xmin", "ymin", "xmax", "ymax"),
    ("xmin", "ymin", "width", "height"),
    ("x", "y", "width", "height"),
    ("cx", "cy", "width", "height"),
    ("x", "y"),
    ("cx", "cy"),
    ("x_um", "y_um"),
)
"""The columns that place a shape. A table has the first of these that it has all the columns of."""


def columns_in(headings: list[str]) -> dict[str, str]:
    """By column, the heading that stands for it."""
    by_key = {heading_key(heading): heading for heading in headings}
    if {"x0", "y0", "x1", "y1"} <= by_key.keys() and "x2" not in by_key:
        by_key["xmax"], by_key["ymax"] = by_key.pop("x1"), by_key.pop("y1")
    found = {}
    for column, spellings in SPELLINGS.items():
        if key := next((key for key in spellings if key in by_key), None):
            found[column] = by_key[key]
    return found


def layout_of(columns: dict[str, str]) -> tuple[str, ...]:
    return next((layout for layout in LAYOUTS if columns.keys() >= set(layout)), ())
