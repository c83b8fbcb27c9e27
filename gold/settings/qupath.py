"""What a QuPath project has beyond labels, items and annotations."""

from __future__ import annotations

from typing import Literal, TypeAlias

from goldseed.gold.geometry import Bounds
from goldseed.gold.shapes import NO_SHAPES, Record, Shapes

ImageType: TypeAlias = Literal[
    "BRIGHTFIELD_H_E", "BRIGHTFIELD_H_DAB", "BRIGHTFIELD_OTHER", "FLUORESCENCE", "OTHER", "UNSET"
]
Triple: TypeAlias = tuple[float, float, float]


class Stain(Record, frozen=True):
    name: str
    vector: Triple
    """Optical density in red, green and blue. QuPath scales it to length 1."""


class Stains(Record, frozen=True):
    """Two or three stains to separate. With two, QuPath adds a residual."""

    name: str
    stains: tuple[Stain, ...]
    background: Triple = (255.0, 255.0, 255.0)


class Step(Record, frozen=True):
    """A step of an image's workflow: a script, or a plugin with its arguments."""

    name: str
    script: str = ""
    plugin: str = ""
    """Its Java class."""
    arguments: str = ""
    """A JSON object."""


class Core(Record, frozen=True):
    """A position in a tissue microarray: the ellipse that fills `bounds`."""

    name: str
    bounds: Bounds
    missing: bool = False
    case_id: str = ""
    id: str = ""

    @property
    def centre(self) -> tuple[float, float]:
        left, top, right, bottom = self.bounds
        return (left + right) / 2, (top + bottom) / 2


class TmaGrid(Record, frozen=True):
    columns: int
    rows: int
    cores: tuple[Core, ...]
    """Row by row."""


class QuPathImage(Record, frozen=True):
    """One image's data. A shape's numeric attributes are its measurements."""

    type: ImageType = "OTHER"
    stains: Stains | None = None
    """QuPath gives a brightfield image its default stains if it has none."""
    metadata: dict[str, str] = {}
    description: str = ""
    mpp: float | None = None
    """In a pulled state, the microns per pixel that QuPath saved. A user can change it."""
    tma: TmaGrid | None = None
    workflow: tuple[Step, ...] = ()
    """Opening an image adds steps for its type and stains, so those show no user's action."""
    detections: Shapes = NO_SHAPES
    tiles: Shapes = NO_SHAPES
    cells: Shapes = NO_SHAPES
    nuclei: Shapes = NO_SHAPES
    """Each has the id of its cell."""
    parents: dict[str, str] = {}
    """For each object that lies under another in the hierarchy, by id, that other's id."""


class QuPathProject(Record, frozen=True):
    folder: str = "input"
    """Relative to the solver's folder. With its images inside it, a moved project opens with no dialog."""
    images: dict[str, QuPathImage] = {}
    """By item name."""
    metadata: dict[str, str] = {}
    """Of the whole project. QuPath has it from 0.6."""
    pixel_classifiers: dict[str, str] = {}
    """JSON, by name."""
    object_classifiers: dict[str, str] = {}
    """JSON, by name."""
    scripts: dict[str, str] = {}
    """Groovy, by name."""

    def image(self, item: str) -> QuPathImage:
        return self.images.get(item, QuPathImage())
