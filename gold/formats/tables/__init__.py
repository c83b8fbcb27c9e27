"""Tables of points, boxes and outlines, as CSV."""
