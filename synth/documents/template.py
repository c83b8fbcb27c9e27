"""The picture of a skeleton's template."""

from __future__ import annotations

from PIL import Image, ImageDraw

from goldseed.gold.labels import Joint, Label
from goldseed.synth.documents.overlays import INK, font, png

_SIDE, _OVERSAMPLING = 1000, 2
_CANVAS = _SIDE * _OVERSAMPLING
_RADIUS, _EDGE, _TEXT, _CLEARANCE = 18, 7, 38, 34
"""In pixels of the canvas."""
_LEFT, _RIGHT, _MIDDLE = "#1f6feb", "#d9480f", "#14857a"


def skeleton_template(label: Label) -> bytes:
    """A label's joints and edges as a PNG, on a grid of 10% steps.

    The picture's edges are those of the template, so it can be traced as the background of an editor.
    """
    image = Image.new("RGB", (_CANVAS, _CANVAS), "white")
    draw = ImageDraw.Draw(image)
    _grid(draw)
    places = {joint.name: (joint.x * _CANVAS, joint.y * _CANVAS) for joint in label.joints}
    for start, end in label.edges:
        draw.line([places[start], places[end]], INK, _EDGE)
    for joint in label.joints:
        _joint(draw, joint)
    return png(image.reduce(_OVERSAMPLING))


def _grid(draw: ImageDraw.ImageDraw) -> None:
    for percent in range(10, 100, 10):
        at = percent * _CANVAS / 100
        draw.line([(at, 0), (at, _CANVAS)], "#e1e4e8", _OVERSAMPLING)
        draw.line([(0, at), (_CANVAS, at)], "#e1e4e8", _OVERSAMPLING)
        draw.text((at, 10), f"{percent}%", "#6a737d", font(_TEXT * 3 // 4), "mt")
        draw.text((10, at), f"{percent}%", "#6a737d", font(_TEXT * 3 // 4), "lm")
    draw.rectangle((0, 0, _CANVAS - 1, _CANVAS - 1), outline="#6a737d", width=_OVERSAMPLING)


def _joint(draw: ImageDraw.ImageDraw, joint: Joint) -> None:
    """A dot, with its name on the side away from the body, or below it in the middle."""
    x, y = joint.x * _CANVAS, joint.y * _CANVAS
    colour = _LEFT if joint.name.startswith("left") else _RIGHT if joint.name.startswith("right") else _MIDDLE
    side = (joint.x > 0.5) - (joint.x < 0.5)
    place = (x + side * _CLEARANCE, y - _RADIUS) if side else (x, y + _CLEARANCE)
    anchor = {1: "lm", 0: "mt", -1: "rm"}[side]
    draw.circle((x, y), _RADIUS, colour)
    draw.text(place, joint.name, colour, font(_TEXT), anchor)
