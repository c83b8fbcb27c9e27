"""A project with one of everything."""

import shapely

from goldseed.gold.items import Item
from goldseed.gold.labels import Label
from goldseed.gold.settings.qupath import Core, QuPathImage, QuPathProject, Stain, Stains, Step, TmaGrid
from goldseed.gold.shapes import Shape, Shapes, ShapeType, stable_id
from goldseed.gold.state import Annotation, Project

ITEM = Item("a slide µ#1.svs", 2220, 2967, "slide", 0.499, path="input/project/slides/a slide µ#1.svs")
RING = shapely.box(100, 100, 400, 400).difference(shapely.box(200, 200, 300, 300))
ANNOTATIONS = Shapes(
    [
        Shape.box((10.5, 20.25, 310, 220), "Tumor", name="😀 \0 <b>", locked=True, attributes={"grade": 2.5}),
        Shape.ellipse((400, 20, 600, 120), "Tumor: Positive", attributes={"note": "look"}),
        Shape.polygon([(700.25, 100), (900, 120), (850, 300)], name="sure", score=0.75),
        Shape.polygon(RING, "Ignore*"),
        Shape.polygon(shapely.box(0, 600, 50, 650).union(shapely.box(100, 600, 150, 650)), "Tumor"),
        Shape.line([(5, 500), (305, 900)]),
        Shape.line([(100, 1000), (300, 1100), (500, 1050)], name="Inked margin"),
        Shape.point(50, 60, "Bud"),
        Shape(ShapeType.POINT, shapely.MultiPoint([(1000, 1000), (1010.5, 1020.5)]), "Bud"),
    ]
).identified("sample")
CELL = Shape.ellipse((50, 50, 70, 70), "Positive", id=stable_id("cell"), attributes={"Nucleus: Area": 48.5})
STAINS = Stains(
    "mine", (Stain("Hematoxylin", (0.6, 0.8, 0.0)), Stain("DAB", (0.0, 0.6, 0.8))), (240, 241, 242)
)
CORES = [
    Core(name, (1000 + 300 * n, 1500, 1200 + 300 * n, 1700), n == 1, f"P{n}", stable_id(name))
    for n, name in enumerate(["A-1", "A-2"])
]
IMAGE = QuPathImage(
    "BRIGHTFIELD_H_DAB",
    STAINS,
    metadata={"block": "B1"},
    description="one of everything",
    tma=TmaGrid(2, 1, tuple(CORES)),
    workflow=(Step("Say", "print 1"), Step("Detect", plugin="qupath.Plugin", arguments='{"sigma":1.5}')),
    detections=Shapes([Shape.box((20, 30, 24, 34), id=stable_id("detection"))]),
    tiles=Shapes([Shape.box((100, 100, 132, 132), id=stable_id("tile"))]),
    cells=Shapes([CELL]),
    nuclei=Shapes([Shape.ellipse((55, 55, 65, 65), "Positive", id=CELL.id)]),
    parents={CELL.id: ANNOTATIONS[0].id},
)
SETTINGS = QuPathProject(
    "input/project",
    images={ITEM.name: IMAGE},
    metadata={"study": "S"},
    pixel_classifiers={"tumor_stroma": "{}"},
    object_classifiers={"CD8": "{}"},
    scripts={"more/count": "print 2"},
)
PROJECT = Project(
    "everything",
    (Label("Tumor", "#c80000"),),
    (ITEM,),
    (Annotation(ITEM.name, ANNOTATIONS),),
    qupath=SETTINGS,
)
