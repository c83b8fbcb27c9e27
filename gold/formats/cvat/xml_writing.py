"""CVAT's XML 1.1, for images and for video.

Of a track, only the keyframes are written.
"""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from goldseed.gold import masks, tracks
from goldseed.gold.formats.core import markup, runs
from goldseed.gold.formats.core.documents import Document
from goldseed.gold.formats.core.fitting import Capabilities, rings_of
from goldseed.gold.formats.core.format import Format
from goldseed.gold.formats.core.markup import leaf
from goldseed.gold.formats.core.notes import Notes
from goldseed.gold.formats.core.placeholders import UNLABELLED
from goldseed.gold.formats.core.text import spelled
from goldseed.gold.formats.cvat import xml_reading
from goldseed.gold.formats.cvat.labels import TYPE_NAMES
from goldseed.gold.formats.cvat.xml_labels import declared_labels, write_labels
from goldseed.gold.geometry import Floats
from goldseed.gold.items import Gold, Item
from goldseed.gold.shapes import Keypoint, Shape, Shapes, ShapeType

_DECIMALS = 6
_ELEMENTS = TYPE_NAMES | {ShapeType.BOX: "box"}
_FIRST_SUBJECT = re.compile(rb"<(image|track)\s")


def _subject(document: Document) -> str:
    """Whether a file is of "image" or "track" elements; "" if it is not CVAT's."""
    if markup.root_tag(document) != "annotations":
        return ""
    if found := _FIRST_SUBJECT.search(document.data):
        return found[1].decode()
    if b"<mode>interpolation" in document.data:
        return "track"
    return "image" if b"<version>" in document.data else ""


def _document(gold: Gold, size: int, mode: str, extra: str, body: list[str]) -> bytes:
    facts = {"size": size, "mode": mode, "start_frame": 0, "stop_frame": max(size - 1, 0)}
    task = "".join(leaf(*fact) for fact in facts.items())
    labels = write_labels(declared_labels(gold.labels, gold.all_shapes()))
    head = (
        '<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n  <version>1.1</version>\n'
        f"  <meta>\n    <task>\n      {task}{extra}\n{labels}    </task>\n  </meta>\n"
    )
    return "".join([head, *body, "</annotations>\n"]).encode()


def _write_images(gold: Gold, notes: Notes) -> bytes:
    body = []
    for id, (item, shapes) in enumerate(gold.sheets()):
        body.append(
            f"  <image {markup.attributes(id=id, name=item.name, width=item.width, height=item.height)}>\n"
        )
        for shape, xy in zip(shapes, rings_of(shapes), strict=True):
            body.append(_element(shape, xy, _identity(shape, notes, item)))
        body.append("  </image>\n")
    return _document(gold, len(gold.items), "annotation", "", body)


def _identity(shape: Shape, notes: Notes, item: Item) -> str:
    if shape.group == 0:
        notes.add("the group 0 stands for no group, and its shapes lose it", item.name)
    return markup.attributes(label=shape.label or UNLABELLED, source="manual", group_id=shape.group or None)


def _write_video(gold: Gold, notes: Notes) -> bytes:
    ((item, shapes),) = gold.sheets()
    frames = max(item.frames, 1 + max(map(tracks.frame_of, shapes), default=0))
    # A video's file has nothing but tracks, so a lone shape becomes one that lasts a frame.
    lone = [tracks.closed([shape.but(track="")], frames) for shape in shapes if shape.track is None]
    if lone:
        notes.add("shapes that are on no track become tracks of one frame", item.name)
    found = tracks.keyframes(shapes)
    ids = tracks.numbered([*found, *(f"lone {n}" for n in range(len(lone)))], first=0)
    body = []
    for id, keys in zip(ids.values(), [*map(Shapes, found.values()), *lone], strict=True):
        if len({(key.label, key.type, key.group) for key in keys}) > 1:
            notes.add("a track has one label and group, those of its first keyframe", f"track {id}")
        body.append(f'  <track id="{id}" {_identity(keys[0], notes, item)}>\n')
        for key, xy in zip(keys, rings_of(keys), strict=True):
            body.append(
                _element(key, xy, markup.attributes(frame=key.frame, keyframe=1, outside=int(key.outside)))
            )
        body.append("  </track>\n")
    size = f"<original_size>{leaf('width', item.width)}{leaf('height', item.height)}</original_size>"
    return _document(gold, frames, "interpolation", size + leaf("source", item.name), body)


def _element(shape: Shape, xy: Floats, identity: str) -> str:
    tag = _ELEMENTS[shape.type]
    place = f' occluded="{int(shape.occluded)}"{_place(shape, xy)} z_order="0"' if tag != "tag" else ""
    children = [_joint(joint, shape) for joint in shape.keypoints if shape.type is ShapeType.SKELETON]
    for name, value in shape.attributes.items():
        children.append(
            f"      <attribute {markup.attributes(name=name)}>{markup.content(spelled(value))}</attribute>\n"
        )
    return f"    <{tag} {identity}{place}>\n{''.join(children)}    </{tag}>\n"


def _place(shape: Shape, xy: Floats) -> str:
    fields: dict[str, Any]
    match shape.type:
        case ShapeType.BOX:
            fields = dict(
                zip(("xtl", "ytl", "xbr", "ybr"), markup.decimals(shape.bounds, _DECIMALS), strict=True)
            )
        case ShapeType.ELLIPSE:
            x0, y0, x1, y1 = shape.bounds
            values = markup.decimals([(x0 + x1) / 2, (y0 + y1) / 2, (x1 - x0) / 2, (y1 - y0) / 2], _DECIMALS)
            fields = dict(zip(("cx", "cy", "rx", "ry"), values, strict=True))
        case ShapeType.MASK:
            window = masks.pixel_bounds(shape.geometry)
            fields = {"rle": ", ".join(map(str, runs.to_runs(shape.geometry, *window)))}
            fields |= zip(("left", "top", "width", "height"), window, strict=True)
        case ShapeType.SKELETON:
            return ""
        case _:
            return f' points="{_points(xy)}"'
    return " " + markup.attributes(**fields, rotation=shape.angle % 360 or None)


def _points(xy: Floats | list[list[float]]) -> str:
    values = markup.decimals(xy, _DECIMALS)
    return ";".join(map(",".join, zip(values[::2], values[1::2], strict=True)))


def _joint(joint: Keypoint, shape: Shape) -> str:
    attributes = markup.attributes(
        label=joint.name,
        keyframe=None if shape.frame is None else 1,
        outside=int(joint.visibility == 0 or shape.outside),
        occluded=int(joint.visibility == 1),
        points=_points([[joint.x, joint.y]]),
    )
    return f"      <points {attributes}>\n      </points>\n"


_CAPABILITIES = Capabilities(
    frozenset(TYPE_NAMES), frozenset({"attributes", "occluded", "group", "angle"}), point_sets=True
)

IMAGES = Format(
    "cvat",
    "CVAT XML for images",
    ".xml",
    lambda document: _subject(document) == "image",
    xml_reading.read,
    _write_images,
    _CAPABILITIES,
)
VIDEO = Format(
    "cvat-video",
    "CVAT XML for video",
    ".xml",
    lambda document: _subject(document) == "track",
    xml_reading.read,
    _write_video,
    replace(
        _CAPABILITIES,
        types=_CAPABILITIES.types - {ShapeType.TAG},
        fields=_CAPABILITIES.fields | {"track"},
        video="only",
    ),
    one_image=True,
)
