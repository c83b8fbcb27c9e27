"""The area that some outlines cover together, in which an overlap counts once."""

from __future__ import annotations

import numpy as np
import shapely

from goldseed.gold import geometry as geo
from goldseed.gold.geometry import Geometries


def double_counted(outlines: Geometries) -> float:
    """By how many square pixels the sum of their areas exceeds the area of their union.

    >>> double_counted(geo.boxes([(0, 0, 4, 4), (2, 0, 6, 4), (9, 9, 10, 10)]))
    8.0
    """
    first, second = shapely.STRtree(outlines).query(outlines)
    first, second = first[first < second], second[first < second]
    meeting = shapely.intersects(outlines[first], outlines[second])
    overlapping = outlines[np.union1d(first[meeting], second[meeting])]
    if not len(overlapping):
        return 0.0
    repaired = geo.as_array(map(geo.repair, overlapping))
    union = shapely.disjoint_subset_union_all(repaired)
    return float(shapely.area(overlapping).sum() - union.area)
