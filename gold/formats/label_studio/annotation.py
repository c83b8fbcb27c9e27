"""One Label Studio annotation's `result` list, to and from shapes.

Places are percentages of the image's size. A box turns about its own top-left corner, in pixels. An
attribute is a further result with its region's id. Tags are the choices of the control named "tag".
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from goldseed.gold import geometry as geo
from goldseed.gold.formats.core import runs
from goldseed.gold.formats.core.binding import Catalogue
from goldseed.gold.formats.core.collector import ShapeCollector
from goldseed.gold.formats.core.fitting import Capabilities, fit, shape_place, unsized
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.formats.core.text import spelled
from goldseed.gold.formats.label_studio import brush
from goldseed.gold.formats.label_studio.results import ATTRIBUTE_PREFIX, CONTROL, read_results
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Label
from goldseed.gold.shapes import SPANS, Shape, Shapes, ShapeType, Value

__all__ = ["attribute_control", "control_name", "from_results", "object_name", "to_results"]

Result = dict[str, Any]

RESULT_TYPES = {
    ShapeType.BOX: "rectanglelabels",
    ShapeType.ELLIPSE: "ellipselabels",
    ShapeType.POLYGON: "polygonlabels",
    ShapeType.MASK: "brushlabels",
    ShapeType.POINT: "keypointlabels",
    ShapeType.TAG: "choices",
    ShapeType.TEXT_SPAN: "labels",
    ShapeType.AUDIO_SPAN: "labels",
}
CAPABILITIES = Capabilities(
    frozenset(RESULT_TYPES), frozenset({"attributes", "score", "name", "locked", "relations", "angle"})
)
_POINT_WIDTH = 0.5
"""A keypoint's size on screen, in percent of the image's width."""


def control_name(type: ShapeType) -> str:
    """The name of the control that draws a type of shape."""
    return type.value


def attribute_control(name: str) -> str:
    return ATTRIBUTE_PREFIX + name


def object_name(item: Item) -> str:
    """The name of the tag that shows an item, and of the field of the task's data that it shows."""
    return item.media if item.media in ("text", "audio") else "image"


def from_results(results: Iterable[Result], item: Item, labels: Iterable[Label] = ()) -> Shapes:
    """The shapes of one annotation or prediction. Results that make no shape are skipped with a warning.

    `labels` tell the types of attributes; without them, the choices "true" and "false" are booleans.
    """
    notes = Notes()
    collector = ShapeCollector(notes, Catalogue(()))
    collector.start(item)
    read_results(list(results), item, tuple(labels), collector, lenient=True)
    ((_, shapes),) = collector.finished()
    notes.report(item.name)
    return Shapes(shapes)


def to_results(shapes: Iterable[Shape], item: Item, labels: Iterable[Label] = ()) -> list[Result]:
    """The `result` list that shows some shapes. What Label Studio cannot hold earns a warning.

    `labels` tell which attributes are free text; without them, all text is a choice.
    """
    notes = Notes()
    gold = fit(Gold(items=(item,), shapes={item.name: Shapes(shapes)}), CAPABILITIES, notes)
    results = fitted_results(gold.all_shapes(), item, tuple(labels), notes)
    notes.report("in Label Studio")
    return results


def fitted_results(shapes: Shapes, item: Item, labels: tuple[Label, ...], notes: Notes) -> list[Result]:
    kinds = {(label.name, spec.name): spec.type for label in labels for spec in label.attributes}
    results: list[Result] = []
    tags: dict[str, list[Shape]] = {}
    shapes = shapes.identified(item.name)
    for index, shape in enumerate(shapes):
        if shape.type is ShapeType.TAG:
            tags.setdefault(str(shape.attributes.get(CONTROL, control_name(shape.type))), []).append(shape)
            if shape.attributes.keys() - {CONTROL} or shape.name or shape.relations:
                notes.add("tags keep only their labels and scores", shape_place(item, index))
            continue
        if shape.type not in SPANS and not (item.width and item.height):
            raise unsized(item)
        if shape.type is ShapeType.MASK and runs.overhangs(shape.geometry, item.width, item.height):
            notes.add("masks are cut at the image's edge", shape_place(item, index))
        results += _region(shape, item, kinds)
    results += (_choices(control, chosen, item) for control, chosen in tags.items())
    return results + list(_relations(shapes))


def _region(shape: Shape, item: Item, kinds: dict[tuple[str, str], Any]) -> Iterator[Result]:
    place, type = _place(shape, item), RESULT_TYPES[shape.type]
    common: Result = {"id": shape.id, "to_name": object_name(item)}
    if shape.type not in SPANS:
        common |= {"original_width": item.width, "original_height": item.height, "image_rotation": 0}
    value = place | {type: [shape.label] if shape.label else []}
    result = common | {"from_name": control_name(shape.type), "type": type, "value": value}
    if shape.score is not None:
        result["score"] = shape.score
    if shape.name:
        result["meta"] = {"text": [shape.name]}
    if shape.locked:
        result["readonly"] = True
    yield result
    for name, given in shape.attributes.items():
        type, answer = _answer(given, kinds.get((shape.label, name)))
        yield common | {"from_name": attribute_control(name), "type": type, "value": place | answer}


def _answer(value: Value, kind: str | None) -> tuple[str, Result]:
    if kind == "text":
        return "textarea", {"text": [spelled(value)]}
    if kind in ("number", None) and not isinstance(value, str | bool):
        return "number", {"number": value}
    return "choices", {"choices": [spelled(value)]}


def _place(shape: Shape, item: Item) -> Result:
    if shape.type in SPANS:
        return _span(shape, item)
    if shape.type is ShapeType.MASK:
        return {"format": "rle", "rle": brush.encode(shape.geometry, item.width, item.height)}
    size = np.array([item.width, item.height])
    if shape.type is ShapeType.POLYGON:
        return {"points": (geo.keyhole(shape.geometry) * 100 / size).tolist(), "closed": True}
    corners = np.reshape(shape.bounds, (2, 2))
    centre, (width, height) = corners.mean(axis=0), ((corners[1] - corners[0]) * 100 / size).tolist()
    anchor = geo.turn(corners[0], shape.angle, centre) if shape.type is ShapeType.BOX else centre
    x, y = (anchor * 100 / size).tolist()
    if shape.type is ShapeType.BOX:
        return {"x": x, "y": y, "width": width, "height": height, "rotation": shape.angle % 360}
    if shape.type is ShapeType.ELLIPSE:
        return {"x": x, "y": y, "radiusX": width / 2, "radiusY": height / 2, "rotation": shape.angle % 360}
    return {"x": x, "y": y, "width": _POINT_WIDTH}


def _span(shape: Shape, item: Item) -> Result:
    start, _, end, _ = shape.bounds
    if shape.type is ShapeType.AUDIO_SPAN:
        return {"start": start, "end": end, "channel": 0}
    first, stop = round(start), round(end)
    return {"start": first, "end": stop, "text": str(item.data.get("text", ""))[first:stop]}


def _choices(control: str, tags: list[Shape], item: Item) -> Result:
    value = {"choices": [tag.label for tag in tags]}
    result = {
        "id": tags[0].id,
        "from_name": control,
        "to_name": object_name(item),
        "type": "choices",
        "value": value,
    }
    return result if tags[0].score is None else result | {"score": tags[0].score}


def _relations(shapes: Shapes) -> Iterator[Result]:
    for shape in shapes.where(lambda shape: shape.type is not ShapeType.TAG):
        for link in shape.relations:
            labels = [link.label] if link.label else []
            yield {
                "type": "relation",
                "from_id": shape.id,
                "to_id": link.to,
                "direction": "right",
                "labels": labels,
            }
