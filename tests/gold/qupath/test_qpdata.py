import json
import math

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from goldseed.gold import store
from goldseed.gold.errors import InputError, collect_warnings
from goldseed.gold.formats.core.polygon_repair import REPAIRED
from goldseed.gold.formats.qupath import java
from goldseed.gold.formats.qupath.converting import from_image_data, to_image_data
from goldseed.gold.formats.qupath.qpdata_reading import load_qpdata
from goldseed.gold.formats.qupath.qpdata_writing import dump_qpdata
from goldseed.gold.settings.qupath import QuPathImage, Stain, TmaGrid
from goldseed.gold.shapes import Shape, Shapes, ShapeType
from goldseed.seeders.compare import shape_difference
from tests.gold.qupath.samples import ANNOTATIONS, CELL, CORES, IMAGE, RING, STAINS

KINDS = {"core": "TMACoreObject"}


def dumped(shapes=ANNOTATIONS, image=IMAGE, origin=(0, 0)):
    return dump_qpdata(to_image_data("a", Shapes(shapes), image, (), origin), "a")


SAMPLE = dumped()


def loaded(data, origin=(0, 0)):
    return from_image_data("a", load_qpdata(data, "a.qpdata"), origin)


def assert_roi(roi, truth):
    assert (roi.kind, list(roi.plane)) == (truth["roiName"], truth["plane"])
    if "wkt" in truth:
        assert roi.outline.equals(shapely.from_wkt(truth["wkt"]))
    elif "points" in truth:
        assert roi.outline.ravel().tolist() == list(map(float, truth["points"].replace(",", "").split()))
    else:
        assert [*roi.outline[0], *(roi.outline[1] - roi.outline[0])] == pytest.approx(truth["bounds"])


def assert_objects(objects, truths, colors):
    for one, truth in zip(objects, truths, strict=True):
        assert KINDS.get(one.kind, f"Path{one.kind.title()}Object") == truth["type"]
        assert (one.id, one.name or None, one.label or None) == (truth["id"], truth["name"], truth["class"])
        assert (one.locked, one.missing) == (truth["locked"], truth.get("missing", False))
        assert (one.color, colors.get(one.label)) == (truth["color"], truth["classColor"])
        assert one.metadata == truth["metadata"]
        assert {k: "NaN" if math.isnan(v) else v for k, v in one.measurements.items()} == truth[
            "measurements"
        ]
        assert_roi(one.roi, truth["roi"])
        if one.nucleus or truth.get("nucleus"):
            assert_roi(one.nucleus, truth["nucleus"])
        assert_objects(one.children, truth["children"], colors)


@pytest.mark.parametrize("name", ["rois", "ki67", "tma", "mif"])
@pytest.mark.parametrize("version", ["v0.5.1", "v0.6.0", "v0.7.0"])
def test_files_that_qupath_wrote_read_as_it_held_them(shared, version, name):
    folder = shared / "platforms/qupath" / version
    truth = json.loads((folder / f"{name}.truth.json").read_text())
    entry = ["rois", "ki67", "tma", "mif"].index(name) + 1
    for path in (folder / f"{name}.qpdata", folder / f"project/data/{entry}/data.qpdata"):
        data = load_qpdata(path.read_bytes(), name)
        assert (data.type, len(list(data.walk()))) == (truth["imageType"], truth["nObjects"])
        assert_objects(data.objects, truth["root"]["children"], data.colors)
        grid = truth["tma"] and (
            truth["tma"]["width"],
            truth["tma"]["height"],
            tuple(truth["tma"]["coreIDs"]),
        )
        assert (data.grid and (data.grid.columns, data.grid.rows, data.grid.cores)) == grid
        for step, held in zip(data.workflow, truth["workflow"], strict=True):
            assert step.name == held["name"]
            assert step.script == held["script"] or f"('{step.plugin}', '{step.arguments}')" in held["script"]
        assert (data.stains is None) == (truth["stains"] is None)
        if stains := truth["stains"]:
            assert (data.stains.name, list(data.stains.background)) == (stains["name"], stains["background"])
            for stain, held in zip(data.stains.stains, stains["stains"][:2], strict=True):
                assert (stain.name, stain.vector) == (held["name"], pytest.approx(held["rgb"], abs=1e-7))


def test_what_cannot_be_a_shape_is_named(shared):
    with collect_warnings() as warnings:
        shapes, image = loaded((shared / "platforms/qupath/v0.7.0/rois.qpdata").read_bytes())
    assert (len(shapes), len(image.detections), len(image.tiles)) == (11, 2, 1)
    assert [warning.rpartition(": ")[2] for warning in warnings] == [REPAIRED, "no points"]
    assert shapes.labelled("Ignore*").areas.tolist() == [20_000]  # a bow-tie, as QuPath measures it


def test_everything_survives():
    shapes, image = loaded(dumped())
    assert shapes.but(geometry=None) == ANNOTATIONS.but(geometry=None)
    assert shapely.equals(shapes.geometry, ANNOTATIONS.geometry).all()
    assert image == IMAGE.but(metadata={}, description="")


def test_qupath_counts_from_the_corner_of_the_scanned_area():
    data = dumped(origin=(7, 9))
    assert loaded(data)[0][0].bounds == (3.5, 11.25, 303, 211)
    shapes, image = loaded(data, (7, 9))
    assert not shape_difference(ANNOTATIONS, shapes, 1e-6)
    assert (image.tma, image.nuclei[0].bounds) == (IMAGE.tma, IMAGE.nuclei[0].bounds)


@given(st.integers(0, 2**32), st.floats(0, 400_000), st.integers(3, 12))
def test_any_outline_comes_back_within_a_twentieth_of_a_pixel(seed, offset, vertices):
    shapes = Shapes([Shape.polygon(np.random.default_rng(seed).uniform(0, 3000, (vertices, 2)) + offset)])
    assert not shape_difference(shapes, loaded(dumped(shapes, QuPathImage()))[0], 0.05)


def test_what_qupath_lacks_becomes_a_polygon_with_a_warning():
    with collect_warnings() as warnings:
        shapes, _ = loaded(dumped([Shape.box((0, 0, 8, 2), angle=30), Shape(ShapeType.MASK, RING)]))
    assert [shape.type for shape in shapes] == [ShapeType.POLYGON] * 2
    assert warnings == ["a: QuPath holds a turned box as a polygon", "a: QuPath holds a mask as a polygon"]


@pytest.mark.parametrize(
    ("shapes", "image", "problem"),
    [
        ([], IMAGE.but(type="FLUORESCENCE"), "has stains"),
        (
            [],
            IMAGE.but(stains=STAINS.but(stains=(Stain("a", (1, 1, 0)), Stain("b", (2, 2, 0))))),
            "told apart",
        ),
        ([], IMAGE.but(stains=STAINS.but(background=(0, 0, 0))), "background"),
        ([], IMAGE.but(tma=TmaGrid(3, 1, tuple(CORES))), "3 by 1 has 2 cores"),
        ([], IMAGE.but(parents={CELL.id: CELL.id}), "under one another"),
        ([CELL], IMAGE, "2 objects have the id"),
        ([Shape.point(1, 1, "a:b")], IMAGE, "name of a class"),
        ([Shape.point(1, 1, "a\nb")], IMAGE, "name of a class"),
        ([Shape.point(math.inf, 1)], IMAGE, "not valid"),
        ([Shape.polygon(shapely.Polygon())], IMAGE, "not valid"),
        ([Shape.tag("benign")], IMAGE, "cannot hold a tag"),
    ],
)
def test_a_file_that_qupath_would_not_load_is_never_made(shapes, image, problem):
    with pytest.raises(InputError, match=problem):
        dumped(shapes, image)


@settings(max_examples=200)
@given(st.randoms(use_true_random=True))
def test_a_damaged_file_is_refused_by_name_or_reads_as_plain_data(random):
    data = bytearray(SAMPLE)
    data[random.randrange(len(data))] = random.choice([0, 1, 0x70, 0x71, 0x78, 0xFF, random.randrange(256)])
    try:
        with collect_warnings():
            shapes, image = loaded(bytes(data))
    except InputError as error:
        assert str(error).startswith("a.qpdata: not a whole .qpdata file")
    else:
        assert store.decode(store.encode((shapes, image)), tuple[Shapes, QuPathImage])


@pytest.mark.parametrize("length", [0, 3, 40, 900, -60])
def test_a_file_cut_short_is_refused(length):
    with pytest.raises(InputError, match="not a whole"):
        loaded(SAMPLE[:length])


def with_children(change):
    values = java.loads(dumped([Shape.line(np.zeros((5000, 2)))], QuPathImage()))
    root = values[-2].fields["rootObject"]
    children = change(root.items[-1])
    root.items[4:] = [len(children).to_bytes(4), *children]
    return java.dumps(values)


def test_an_object_cannot_stand_twice():
    with pytest.raises(InputError, match="stands twice"):
        loaded(with_children(lambda child: [child, child]))


def test_a_small_file_cannot_stand_for_a_huge_one():
    def copies(child):
        return [child.cls(*child.items) for _ in range(1000)]

    with pytest.raises(InputError, match="repeats its content"):
        loaded(with_children(copies))
