"""Names that stand for nothing, in formats that demand a name."""

UNLABELLED = "(no label)"
"""COCO, CVAT, VOC and YOLO want a label on every shape, so this one stands in for none."""
UNLABELLED_COLOR = "#ff00ff"
"""No class is given it by default. CVAT's outlines are thin, and a grey one is lost on a photograph."""
UNSET = "__undefined__"
"""CVAT's option for a choice that has not been made. It appears in all of CVAT's exports."""
