"""A curator's files, generated: pictures with blobs on them, and gold of any type for the blobs."""

import numpy as np
import shapely
from PIL import Image, ImageDraw

from goldseed.gold import Gold, Item, Label, Shape, ShapeType, formats
from goldseed.gold.labels import Joint
from goldseed.gold.masks import pixel_bounds, rasterise, trace
from goldseed.gold.shapes import Keypoint
from goldseed.grading.keypoints import SIGMAS

SIZE = (640, 480)


def blob(rng, x, y, radius):
    angles = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    reach = radius * (
        1 + sum(rng.uniform(0, 0.14) * np.sin(k * angles + rng.uniform(0, 6)) for k in (2, 3, 5))
    )
    return shapely.Polygon(np.c_[x + reach * np.cos(angles), y + reach * np.sin(angles)])


def pose(x, y):
    """A figure that faces us, with COCO's keypoints."""
    across = {"nose": 0, "left": 22, "right": -22}
    return [
        Keypoint(name, x + across[name.split("_")[0]], y - 45 + 5.5 * row) for row, name in enumerate(SIGMAS)
    ]


def shapes_of(type, rng, count=9, attributes=False):
    """Shapes in two classes, on a loose grid."""
    cells = rng.permutation([(80 + 120 * column, 70 + 115 * row) for column in range(5) for row in range(4)])
    for index, (x, y) in enumerate(cells[:count]):
        outline, label = blob(rng, x, y, rng.uniform(24, 38)), ("cell", "debris")[index % 2]
        window = pixel_bounds(outline)
        extra = {"attributes": {"dividing": index % 3 == 0}} if attributes else {}
        yield {
            "polygon": Shape.polygon(outline, label, **extra),
            "box": Shape.box(outline.bounds, label, **extra),
            "rotated": Shape.box(outline.bounds, label, angle=float(rng.uniform(10, 80)), **extra),
            "ellipse": Shape.ellipse(outline.bounds, label, **extra),
            "holed": Shape.polygon(outline.difference(outline.buffer(-7)), label, **extra),
            "mask": Shape(ShapeType.MASK, trace(rasterise(outline, *window), *window[:2]), label, **extra),
            "skeleton": Shape.skeleton(pose(x, y), "person"),
            "point": Shape.point(x + rng.uniform(-9, 9), y + rng.uniform(-9, 9), label, **extra),
        }[type]


def write_material(folder, type="polygon", *, images=2, count=9, seed=0, attributes=False):
    """Write `images/` and `gold/` under a folder, and return their paths."""
    rng, sheets = np.random.default_rng(seed), []
    (folder / "images").mkdir(parents=True)
    (folder / "gold").mkdir()
    for index in range(images):
        shapes = list(shapes_of(type, rng, count, attributes))
        grain = rng.integers(150, 230, (SIZE[1] // 8, SIZE[0] // 8, 3), dtype=np.uint8)
        picture = Image.fromarray(grain).resize(SIZE)
        for shape in shapes:
            ImageDraw.Draw(picture).ellipse(shape.geometry.buffer(3).bounds, fill=(90, 60, 140))
        picture.save(folder / "images" / f"field {index}.jpg")
        sheets.append((Item(f"field {index}.jpg", *SIZE), shapes))
    person = Label("person", type=ShapeType.SKELETON, joints=tuple(map(Joint, SIGMAS)))
    formats.write(Gold.of(sheets, [person] if type == "skeleton" else []), folder / "gold", "geojson")
    return folder / "images", folder / "gold"


def dozen_regions():
    """Generated regions in two classes, on the tissue of the sample slide CMU-1-Small-Region.svs."""
    rng = np.random.default_rng(3)
    places = [
        (1150, 250), (1080, 560), (1330, 760), (1000, 900), (1250, 1120), (1020, 1330),
        (1230, 1560), (1000, 1880), (1260, 2050), (1020, 2300), (1330, 2420), (1080, 2700),
    ]  # fmt: skip
    shapes = (
        Shape.polygon(blob(rng, x, y, rng.uniform(70, 105)), ("lesion", "margin")[index % 2])
        for index, (x, y) in enumerate(places)
    )
    return Gold.of([(Item("CMU-1-Small-Region.svs"), shapes)])
