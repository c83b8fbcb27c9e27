"""What slides and scenes both do to outlines."""

from __future__ import annotations

import shapely

from goldseed.gold.geometry import Geometry, polygons_of


def largest(geometry: Geometry) -> shapely.Polygon:
    """The largest polygon of a geometry, with its holes filled."""
    return shapely.Polygon(max(polygons_of(geometry), key=lambda part: part.area).exterior)


def eased(geometry: Geometry, radius: float) -> Geometry:
    """A geometry whose outer corners, or inner ones for a negative radius, are rounded."""
    return geometry.buffer(-radius).buffer(radius)
