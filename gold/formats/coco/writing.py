"""COCO's JSON: boxes, polygons, both kinds of run lengths and keypoints, with CVAT's attributes."""

from __future__ import annotations

from typing import Any

import shapely

from goldseed.gold import geometry as geo
from goldseed.gold.formats.coco.reading import read, recognises
from goldseed.gold.formats.core import features, runs
from goldseed.gold.formats.core.fitting import Capabilities, rings_of, shape_place, unsized, with_joints
from goldseed.gold.formats.core.format import Format
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.formats.core.placeholders import UNLABELLED
from goldseed.gold.formats.core.text import to_json
from goldseed.gold.geometry import Floats
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import CROWD, Label, scheme
from goldseed.gold.shapes import Shape, ShapeType


def _write(gold: Gold, notes: Notes) -> bytes:
    labels = _categories(gold)
    ids = {name: id for id, name in enumerate(labels, 1)}
    images, annotations = [], list[bytes]()
    for image_id, (item, shapes) in enumerate(gold.sheets(), 1):
        images.append({"id": image_id, "file_name": item.name, "width": item.width, "height": item.height})
        measured = zip(shapes, rings_of(shapes), shapes.areas.tolist(), strict=True)
        for index, (shape, xy, area) in enumerate(measured):
            is_mask = shape.type is ShapeType.MASK
            if is_mask and item.width and runs.overhangs(shape.geometry, item.width, item.height):
                notes.add("masks are cut at the image's edge", shape_place(item, index))
            row = {"id": len(annotations) + 1, "image_id": image_id, "category_id": ids[shape.label]}
            annotations.append(to_json(row | _annotation(shape, xy, area, item, labels[shape.label])))
    return b'{"info":{},"licenses":[],\n"categories":%s,\n"images":%s,\n"annotations":%s}\n' % (
        features.line_by_line(to_json(_category(ids[name], label)) for name, label in labels.items()),
        features.line_by_line(map(to_json, images)),
        features.line_by_line(annotations),
    )


def _categories(gold: Gold) -> dict[str, Label]:
    """The labels, with one named "" for shapes that have none, and with every joint that is in use."""
    shapes = gold.all_shapes()
    labels = {label.name: label for label in scheme(gold.labels, shapes)}
    for shape in shapes:
        if shape.keypoints or not shape.label:
            labels[shape.label] = with_joints(labels.get(shape.label, Label("")), shape)
    return labels


def _category(id: int, label: Label) -> dict[str, Any]:
    row = {"id": id, "name": label.name or UNLABELLED, "supercategory": label.supercategory}
    if not label.joints:
        return row
    numbers = {joint.name: number for number, joint in enumerate(label.joints, 1)}
    return row | {"keypoints": list(numbers), "skeleton": [[numbers[a], numbers[b]] for a, b in label.edges]}


def _annotation(shape: Shape, xy: Floats, area: float, item: Item, label: Label) -> dict[str, Any]:
    x0, y0, x1, y1 = shape.pose_box or (shape.bounds if len(xy) else (0.0, 0.0, 0.0, 0.0))
    attributes = dict(shape.attributes)
    row: dict[str, Any] = {
        "bbox": [x0, y0, x1 - x0, y1 - y0],
        "area": (x1 - x0) * (y1 - y0) if shape.type is ShapeType.SKELETON else area,
        "iscrowd": int(bool(attributes.pop(CROWD, False))),
        "segmentation": _segmentation(shape, xy, item),
    }
    if shape.keypoints:
        joints = {joint.name: (joint.x, joint.y, joint.visibility) for joint in shape.keypoints}
        row["keypoints"] = [value for joint in label.joints for value in joints.get(joint.name, (0, 0, 0))]
        row["num_keypoints"] = sum(joint.visibility > 0 for joint in shape.keypoints)
    if shape.score is not None:
        row["score"] = shape.score
    attributes |= {
        name: value for name, value in (("occluded", shape.occluded), ("rotation", shape.angle)) if value
    }
    return row | {"attributes": attributes} if attributes else row


def _segmentation(shape: Shape, xy: Floats, item: Item) -> Any:
    if shape.type is ShapeType.MASK:
        if not (item.width and item.height):
            raise unsized(item)
        counts = runs.to_runs(runs.transposed(shape.geometry), 0, 0, item.height, item.width)
        return {"size": [item.height, item.width], "counts": counts}
    if shape.type is not ShapeType.POLYGON:
        return []
    if isinstance(shape.geometry, shapely.MultiPolygon):
        return [geo.keyhole(part).ravel().tolist() for part in shape.geometry.geoms]
    return [xy.ravel().tolist()]


FORMAT = Format(
    "coco",
    "COCO JSON",
    ".json",
    recognises,
    read,
    _write,
    Capabilities(
        frozenset({ShapeType.BOX, ShapeType.POLYGON, ShapeType.MASK, ShapeType.SKELETON}),
        frozenset({"attributes", "score", "occluded", "keypoints", "pose_box", "angle"}),
        parts=True,
    ),
)
