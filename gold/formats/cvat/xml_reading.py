"""Reading CVAT's XML 1.1, for images and for video.

Every frame that a track lists is kept as a keyframe: files from other tools move their boxes between the
frames that they mark as keyframes.

Cuboids are left out. A project's export with several videos is refused.
"""

from __future__ import annotations

from collections import Counter
from typing import Any

from goldseed.gold import geometry as geo
from goldseed.gold.errors import InputError
from goldseed.gold.formats.core import annotators, limits, markup, runs
from goldseed.gold.formats.core.annotators import Work
from goldseed.gold.formats.core.collector import Run, ShapeCollector, check_run
from goldseed.gold.formats.core.documents import Document
from goldseed.gold.formats.core.markup import Element
from goldseed.gold.formats.core.placeholders import UNLABELLED, UNSET
from goldseed.gold.formats.core.text import number, numbers, posix, typed, whole
from goldseed.gold.formats.cvat.xml_labels import read_labels
from goldseed.gold.items import Item
from goldseed.gold.shapes import Keypoint, Shape

_Kinds = dict[tuple[str, str], str]
"""The type of each attribute, by its label's name and its own."""
_Joints = dict[int, list[tuple[str, Element]]]


def read(document: Document, collector: ShapeCollector) -> None:
    kinds: _Kinds = {}
    video, started = Item("", media="video"), False
    names: Counter[str] = Counter()
    skipped: set[str] = set()
    for element in markup.elements(document, "meta", "image", "track"):
        if (parent := element.getparent()) is None or parent.getparent() is not None:
            continue
        collector.place = markup.place_of(element)
        if element.tag == "meta":
            collector.labels += read_labels(element)
            kinds = {
                (label.name, spec.name): spec.type for label in collector.labels for spec in label.attributes
            }
            video = _video(element)
            skipped = _other_annotators_tasks(element, document, collector.options.annotator)
        elif element.tag == "image" and element.get("task_id") in skipped:
            collector.unfinished.append(posix(element.get("name", "")))
        elif element.tag == "image":
            _read_image(element, names, kinds, collector)
        else:
            if not started:
                _start_video(video, parent, names, collector)
            started = True
            _read_track(element, kinds, collector)
        if element.tag != "meta":
            element.clear()
    if not started and not names and video.frames:
        collector.start(video)


def _other_annotators_tasks(meta: Element, document: Document, annotator: str) -> set[str]:
    """In a project that gives the same images to several people, the ids of the tasks not to be read."""
    assignees = {
        task.findtext("id", ""): task.findtext("assignee/username") or ""
        for task in meta.iterfind("project/tasks/task")
    }
    if len(set(assignees.values()) - {""}) < 2:
        return set()
    works: dict[tuple[str | None, ...], list[Work[str]]] = {}
    for image in markup.elements(document, "image"):
        task = image.get("task_id", "")
        same_image = works.setdefault((image.get("name"), image.get("subset")), [])
        same_image.append(Work(assignees.get(task) or "unknown", task))
        image.clear()
    chosen = annotators.choose(list(works.values()), annotator)
    return assignees.keys() - {work.content for own in chosen for work in own}


def _video(meta: Element) -> Item:
    width, height = (whole(meta.findtext(f".//original_size/{side}") or "0") for side in ("width", "height"))
    last = meta.findtext(".//stop_frame")
    frames = whole(last, "stop_frame") + 1 if last else 0
    limits.check(frames, limits.FRAMES, "frames in a video")
    return Item(posix(meta.findtext(".//source", "")), width, height, "video", frames=frames)


def _start_video(video: Item, root: Element, images: Counter[str], collector: ShapeCollector) -> None:
    if images or len(root.findall("meta/project/tasks/task")) > 1:
        raise InputError("it holds the tracks of a whole project", "Export each video's task by itself.")
    collector.start(video)


def _read_image(image: Element, names: Counter[str], kinds: _Kinds, collector: ShapeCollector) -> None:
    name = posix(image.get("name", "")) or f"frame_{whole(image.get('id'), 'its id'):06d}"
    names[name] += 1
    if names[name] > 1 and (task := image.get("task_id")):
        collector.remark("images that share a name with an earlier one were named after their task too")
        name = posix(f"task-{task}/{name}")
    collector.start(
        Item(name, whole(image.get("width", "0"), "a width"), whole(image.get("height", "0"), "a height"))
    )
    for element in image:
        _read_shape(element, element.get("label", ""), {"group": _group(element)}, kinds, collector, {})


def _read_track(track: Element, kinds: _Kinds, collector: ShapeCollector) -> None:
    label, id = track.get("label", ""), track.get("id") or collector.place
    # An older layout keeps each joint of a skeleton as a track inside the skeleton's own.
    joints: _Joints = {}
    for inner in track.iterfind("track"):
        for point in inner.iterfind("points"):
            joints.setdefault(whole(point.get("frame"), "a frame"), []).append(
                (inner.get("label", ""), point)
            )
    for element in track:
        if element.tag not in ("track", "attribute"):
            collector.place = markup.place_of(element)
            frame = whole(element.get("frame"), "a frame")
            fields = {
                "track": id,
                "frame": frame,
                "group": _group(track),
                "outside": _flag(element, "outside"),
            }
            _read_shape(element, label, fields, kinds, collector, joints)


def _flag(element: Element, name: str) -> bool:
    return element.get(name, "0").strip().lower() in ("1", "true")


def _group(element: Element) -> int | None:
    return whole(element.get("group_id") or "0", "a group") or None


def _values(element: Element, *names: str) -> list[float]:
    return [number(element.get(name), name) for name in names]


def _points(element: Element) -> Run:
    text = element.get("points", "").strip().rstrip(";")
    if text and text.count(",") != text.count(";") + 1:
        raise ValueError("its points are not in the form x,y;x,y with a point as the decimal mark")
    return numbers(text.replace(";", ",").split(",")) if text else []


def _read_shape(
    element: Element,
    label: str,
    fields: dict[str, Any],
    kinds: _Kinds,
    collector: ShapeCollector,
    joints: _Joints,
) -> None:
    collector.place = markup.place_of(element)
    label = "" if label == UNLABELLED else label
    given = ((child.get("name", ""), child.text or "") for child in element.iterchildren("attribute"))
    fields["attributes"] = {
        name: typed(text, kinds.get((label, name), "text")) for name, text in given if text not in ("", UNSET)
    }
    fields["occluded"] = _flag(element, "occluded")
    angle = number(element.get("rotation") or "0", "a rotation") % 360
    match element.tag:
        case "box":
            x0, y0, x1, y1 = _values(element, "xtl", "ytl", "xbr", "ybr")
            collector.box((x0, y0, x1, y1), label, angle, **fields)
        case "ellipse":
            x, y, across, down = _values(element, "cx", "cy", "rx", "ry")
            collector.ellipse((x - across, y - down, x + across, y + down), label, angle, **fields)
        case "polygon":
            collector.outline(_points(element), label, **fields)
        case "polyline":
            collector.line(_points(element), label, **fields)
        case "points":
            collector.points(_points(element), label, **fields)
        case "mask":
            collector.mask(_mask(element), label, **fields)
        case "skeleton":
            _read_skeleton(element, label, fields, collector, joints)
        case "tag":
            collector.add(Shape.tag(label, **fields))
        case other:
            collector.note(f"shapes of the type {other!r} were left out")


def _mask(element: Element) -> geo.Geometry:
    left, top, width, height = (whole(element.get(name), name) for name in ("left", "top", "width", "height"))
    check_run((left, top, width, height))
    counts = [whole(run, "a run") for run in element.get("rle", "").split(",")]
    return geo.shifted(runs.from_runs(counts, width, height), left, top)


def _read_skeleton(
    element: Element, label: str, fields: dict[str, Any], collector: ShapeCollector, joints: _Joints
) -> None:
    own = [(point.get("label", ""), point) for point in element.iterfind("points")]
    keypoints = []
    for name, point in own or joints.get(fields.get("frame", -1), []):
        if len(run := _points(point)) != 2:
            raise ValueError(f"its joint {name!r} is not one point")
        visibility = 0 if _flag(point, "outside") else 1 if _flag(point, "occluded") else 2
        keypoints.append(Keypoint(name, run[0], run[1], visibility))
        if point.find("attribute") is not None:
            collector.note("the attributes of joints were left out")
    if "track" in fields and not any(joint.visibility for joint in keypoints):
        fields["outside"] = True
    collector.skeleton(keypoints, label, **fields)
