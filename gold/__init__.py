"""Shapes, labels, states and images, and the files that hold them."""

from goldseed.gold.display import show
from goldseed.gold.errors import GoldseedError, InputError
from goldseed.gold.formats import read, write
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Attribute, Label
from goldseed.gold.platforms import Platform
from goldseed.gold.shapes import Shape, Shapes, ShapeType
from goldseed.gold.source import Source
from goldseed.gold.state import Annotation, Project, State

__all__ = [
    "Annotation", "Attribute", "Gold", "GoldseedError", "InputError", "Item", "Label", "Platform", "Project",
    "Shape", "ShapeType", "Shapes", "Source", "State", "read", "show", "write",
]  # fmt: skip
