"""CVAT's own forms of labels, shapes and backups, and what its server computes. No server is needed."""

from goldseed.gold.cvat.quality import accuracy, random_frames

__all__ = ["accuracy", "random_frames"]
