"""What the JSON files of a backup must hold. Whatever else is in them is passed over."""

from typing import Annotated, Literal, NotRequired, TypedDict

from msgspec import Meta

from goldseed.gold.formats.core import limits

_Frame = Annotated[int, Meta(ge=0, le=limits.FRAMES)]
_Number = Annotated[float, Meta(ge=-limits.COORDINATE, le=limits.COORDINATE)]
_Side = Annotated[int, Meta(ge=0, le=int(limits.COORDINATE))]


class _Attribute(TypedDict):
    name: str
    input_type: Literal["select", "radio", "checkbox", "text", "number"]
    values: list[str]
    mutable: bool
    default_value: NotRequired[str]


class _Label(TypedDict):
    name: str
    color: NotRequired[Annotated[str, Meta(pattern="^(#[0-9a-fA-F]{6})?$")]]
    type: NotRequired[str]
    attributes: NotRequired[list[_Attribute]]
    sublabels: NotRequired[list["_Label"]]
    svg: NotRequired[str]


class Head(TypedDict):
    """project.json, and the beginning of task.json."""

    version: Literal["1.0"]
    name: str
    bug_tracker: NotRequired[str]
    labels: list[_Label]


class _Job(TypedDict):
    start_frame: _Frame
    stop_frame: _Frame
    type: NotRequired[str]
    status: NotRequired[str]
    frames: NotRequired[list[_Frame]]


class _Data(TypedDict):
    deleted_frames: NotRequired[list[_Frame]]


class TaskHead(Head):
    subset: NotRequired[str]
    data: _Data
    jobs: list[_Job]


class _Value(TypedDict):
    name: str
    value: str


class _Labelled(TypedDict):
    frame: _Frame
    attributes: list[_Value]
    label: NotRequired[str]
    group: NotRequired[int | None]


class _CvatShape(_Labelled):
    type: Literal["rectangle", "ellipse", "polygon", "polyline", "points", "mask", "cuboid", "skeleton"]
    points: NotRequired[list[_Number]]
    rotation: NotRequired[_Number]
    occluded: NotRequired[bool]
    outside: NotRequired[bool]
    z_order: NotRequired[int]
    elements: NotRequired[list["_CvatShape"]]


class _Track(_Labelled):
    shapes: list[_CvatShape]
    elements: NotRequired[list["_Track"]]


class JobContent(TypedDict):
    """An entry of annotations.json."""

    tags: list[_Labelled]
    shapes: list[_CvatShape]
    tracks: list[_Track]


class _Video(TypedDict):
    name: str
    resolution: tuple[_Side, _Side]


class ManifestRow(TypedDict, total=False):
    type: str
    properties: _Video
    name: str
    extension: str
    width: _Side
    height: _Side
