"""An account for each type of check that judges shapes or items. Importing this registers them."""

from goldseed.workflows.report.explaining import areas, cvat, objects, pathology, poses, reviews

__all__ = ["areas", "cvat", "objects", "pathology", "poses", "reviews"]
