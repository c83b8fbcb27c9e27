"""What a Label Studio project has beyond labels, items and annotations."""

from __future__ import annotations

from typing import Any

from goldseed.gold.items import Item
from goldseed.gold.shapes import Record, Shapes

ML_URL, S3_URL = "http://ml.test:9090", "http://minio.test:9000"
"""In a state these stand for the task's own ML backend and MinIO, wherever they really listen."""
BUCKETS = "buckets"
"""The public folder that has a subfolder with the objects of each bucket."""
TYPED = "typed:"
"""Precedes the control's name in a tag whose label is text that was typed about the whole item."""
VERDICT, REASON = "verdict", "reason"
"""The names of a reviewer's controls."""
ACCEPT, REJECT = "accept", "reject"
RESULTS, LEAD_TIME = "annotations_results", "avg_lead_time"
SEQUENTIAL, RANDOM = "Sequential sampling", "Uniform sampling"


class Filter(Record, frozen=True):
    """Columns and operators have the server's names, such as `data.text` and `less`."""

    column: str
    operator: str
    value: Any
    type: str = "String"


class Tab(Record, frozen=True):
    """A saved view of the Data Manager."""

    title: str
    filters: tuple[Filter, ...] = ()
    conjunction: str = "and"
    ordering: tuple[str, ...] = ()
    """Columns, each after a minus if it descends."""
    columns: tuple[str, ...] = ()
    """Those that show. With none, all do."""
    items: tuple[str, ...] = ()
    """In a pulled state: what it lists, taking lead times as they were pushed. Every save adds to them."""


class Backend(Record, frozen=True):
    url: str
    interactive: bool = False


class Storage(Record, frozen=True):
    """A connection to an S3 bucket: a source of tasks, or a target for annotations."""

    bucket: str
    endpoint: str = S3_URL
    target: bool = False
    prefix: str = ""
    regex: str = ""
    presign: bool = False
    synced: int | None = None
    """How many objects its last sync moved, or None if it has had none."""


class Bucket(Record, frozen=True):
    name: str
    writable: bool = False
    annotations: tuple[str, ...] = ()
    """In a pulled state: the ids of the annotations that a writable bucket holds as JSON objects."""


class Contribution(Record, frozen=True):
    """Shapes that a model or a simulated annotator will give an item in mid-task."""

    item: Item
    shapes: Shapes
    author: str
    score: float | None = None


class Services(Record, frozen=True):
    """What stands ready outside the project, for the solver to connect it to."""

    model: tuple[Contribution, ...] = ()
    """The answers of the ML backend."""
    buckets: tuple[Bucket, ...] = ()
    annotations: tuple[Contribution, ...] = ()
    """Made by `seed act`, once their items are in the project and it has a target storage."""


class LabelStudioProject(Record, frozen=True):
    overlap: int = 1
    """How many annotations each task is to have."""
    single_choice: bool = False
    """Whether an item takes one tag at most."""
    config: str = ""
    """The labelling configuration, as XML. Without one, it is derived from the labels and items."""
    sampling: str = SEQUENTIAL
    model_version: str = ""
    """Whose predictions the editor and the table show. Only pulled for a task that has a model."""
    tabs: tuple[Tab, ...] = ()
    backends: tuple[Backend, ...] = ()
    storages: tuple[Storage, ...] = ()
    services: Services = Services()
