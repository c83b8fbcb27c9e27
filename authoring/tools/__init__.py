"""Drawing tools, as state machines over image coordinates. Their keys are QuPath's, where it has the tool."""

from goldseed.authoring.tools.assisted import AssistedTool, Segment
from goldseed.authoring.tools.base import Draft, DrawingTool, Pointer
from goldseed.authoring.tools.detecting import Detect, ReviewTool
from goldseed.authoring.tools.figures import Box, Ellipse, Field, Points, RotatedBox, Ruler, Skeleton
from goldseed.authoring.tools.move import Move
from goldseed.authoring.tools.outlines import Knife, Lasso, Polygon, Polyline
from goldseed.authoring.tools.painting import Brush, Eraser, Wand

TOOLS: tuple[type[DrawingTool], ...] = (
    Move, Polygon, Lasso, Brush, Eraser, Wand, Segment, Detect, ReviewTool,
    Points, Box, RotatedBox, Ellipse, Polyline, Skeleton, Knife, Ruler, Field,
)  # fmt: skip

__all__ = [
    "TOOLS", "AssistedTool", "Box", "Brush", "Detect", "Draft", "DrawingTool", "Ellipse", "Eraser", "Field",
    "Knife", "Lasso", "Move", "Pointer", "Points", "Polygon", "Polyline", "ReviewTool", "RotatedBox", "Ruler",
    "Segment", "Skeleton", "Wand",
]  # fmt: skip
