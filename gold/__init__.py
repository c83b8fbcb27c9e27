"""Shapes, labels, states and images, and the files that hold them."""

from goldseed.gold.errors import GoldseedError, InputError
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Attribute, Label
from goldseed.gold.shapes import Shape, Shapes, ShapeType

__all__ = [
    "Attribute",
    "Gold",
    "GoldseedError",
    "InputError",
    "Item",
    "Label",
    "Shape",
    "ShapeType",
    "Shapes",
]
