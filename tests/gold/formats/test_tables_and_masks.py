"""CSV, label images and ImageJ's ROIs."""

import io

import numpy as np
import pytest
import roifile
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from goldseed.gold import InputError, Item, Shape, ShapeType, formats, masks
from goldseed.gold.formats.core import limits
from tests.gold.formats.examples import PHOTO, dumps, loads, on_photo, read, zipped


def table(text, items=(), **options):
    gold, _ = loads(text, "a.csv", items, **options)
    return [(shape.label, *shape.bounds) for shape in gold.all_shapes()]


@pytest.mark.parametrize(
    "text",
    [
        "filename,width,height,class,xmin,ymin,xmax,ymax\na.png,200,100,car,10,20,40.5,60",
        "label_name,bbox_x,bbox_y,bbox_width,bbox_height,image_name\ncar,10,20,30.5,40,a.png",
        "Boxes of May\n\nClass;X;Y;W;H\ncar;10;20;30,5;40\nTotal;;;;\n",
        "label\tx_center\ty_center\twidth\theight\ncar\t25.25\t40\t30.5\t40",
        "label,x0,y0,x1,y1\ncar,10,20,40.5,60",
        "label,bbox-0,bbox-1,bbox-2,bbox-3\ncar,20,10,60,40.5",
        "ImageID,LabelName,XMin,XMax,YMin,YMax\na,car,0.05,0.2025,0.2,0.6",
        "photos/a.png,10,20,40.5,60,car\n",
        'label,geometry\ncar,"POLYGON ((10 20, 40.5 20, 10 60, 10 20))"',
        "filename,region_shape_attributes,region_attributes\n"
        'a.png,"{""name"":""rect"",""x"":10,""y"":20,""width"":30.5,""height"":40}","{""kind"":""car""}"',
    ],
)
def test_one_box_in_the_usual_tables(text):
    assert table(text, [PHOTO]) == [("car", 10, 20, pytest.approx(40.5), 60)]


def test_tables_whose_columns_could_mislead():
    assert table("label,x,y\ntax,1,2\ntotal,5,9") == [("tax", 1, 2, 1, 2), ("total", 5, 9, 5, 9)]
    assert table("x,y,width,height\n3,4,200,100", [PHOTO]) == [("", 3, 4, 3, 4)]
    assert table("Centroid X µm\tCentroid Y µm\n3\t4", [PHOTO.but(mpp=0.5)]) == [("", 6, 8, 6, 8)]
    assert table("index,axis-0,axis-1,axis-2\n0,1,4,3\n1,2,6,5", plane="2") == [("", 5, 6, 5, 6)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,2\n3,", "line 3, column y: the cell is empty"),
        ("x,y\n1,2\n3,NaN", "not a number"),
        ("x,y\n5,1e99", "cannot be a coordinate"),
        ("x;y\n1,250;3", "1,250"),
        ("x,y,z\n1,2,0\n3,4,1", "--plane"),
        ("index,vertex-index,axis-0,axis-1\n0,0,1,2", "no column shape-type"),
        ("x_um,y_um\n1,2", "microns"),
        ("image,x,y\na.png,1,2\n,3,4", "names no image"),
        pytest.param("x,y" + "\n" * 500_001, "lines in a table", id="lines"),
    ],
)
def test_doubtful_tables_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        table(text)


@pytest.mark.parametrize("format", ["csv", "napari-csv"])
@given(
    rows=st.lists(
        st.tuples(st.floats(2, 1e5), st.floats(0, 1e5), st.sampled_from(["", "=a", 'b,"c"', "total", "007"])),
        min_size=1,
        max_size=4,
    )
)
def test_points_round_trip(format, rows):
    gold = on_photo(*(Shape.point(*row) for row in rows))
    assert table(formats.dumps(gold, format, strict=True)) == [(name, x, y, x, y) for x, y, name in rows]


def png(pixels):
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, "PNG")
    return stream.getvalue()


def tiff(pixels, **options):
    stream = io.BytesIO()
    tifffile.imwrite(stream, pixels, **options)
    return stream.getvalue()


def painted(shapes, numbers):
    return sum(masks.rasterise(s.geometry, 0, 0, 9, 7) * n for s, n in zip(shapes, numbers, strict=True))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("masks")


rasters = arrays(np.uint8, (7, 9), elements=st.integers(0, 3)).filter(np.any)


@pytest.mark.parametrize("ending", ["png", "tif"])
@given(pixels=rasters)
def test_instances_round_trip(folder, ending, pixels):
    numbers = np.unique(pixels[pixels > 0])
    shapes = [Shape(ShapeType.MASK, masks.trace(pixels == number)) for number in numbers]
    path = folder / f"a_masks.{ending}"
    formats.write(on_photo(*shapes, item=Item("a.png", 9, 7)), path, "instance-mask", strict=True)
    assert Image.open(path).format == {"png": "PNG", "tif": "TIFF"}[ending]
    assert (painted(formats.read(path).shapes["a"], numbers) == pixels).all()


@given(pixels=rasters)
def test_classes_round_trip(folder, pixels):
    shapes = [
        Shape(ShapeType.MASK, masks.trace(pixels == n), f"class {n}") for n in np.unique(pixels[pixels > 0])
    ]
    formats.write(on_photo(*shapes, item=Item("a.png", 9, 7)), folder / "a.zip", "class-mask")
    back = formats.read(folder / "a.zip").shapes["a"]
    assert (painted(back, [int(label[-1]) for label in back.labels]) == pixels).all()


def test_what_a_label_image_cannot_hold_is_reported():
    _, warnings = dumps(on_photo(Shape.box((0, 0, 9, 9), "a"), Shape.box((5, 5, 300, 9))), "instance-mask")
    assert all(words in warnings for words in ("labels are left out", "overlap", "edge"))


def test_objects_and_classes_are_told_apart():
    def labels(pixels, name="a.png", **options):
        return loads(png(pixels), name, **options)[0].all_shapes().labels.tolist()

    spots = np.uint8([[1, 0, 1, 0, 2, 0, 2]])
    assert labels(spots) == ["1", "1", "2", "2"]
    assert labels(spots, masks="instances") == labels(spots, "a_cp_masks.png") == ["", ""]
    assert labels(np.uint8([[1, 2, 0, 3]])) == ["", "", ""]
    assert labels(np.uint8([[255, 0, 255]]), "a_masks.png") == ["", ""]
    assert labels(np.uint8([[[255, 0, 0], [0, 0, 0], [255, 0, 0]]])) == ["#ff0000"] * 2
    void, _ = loads(png(np.uint8([[1, 255, 0, 2]])), "classes/a.png")
    assert [len(void.with_role(role).all_shapes()) for role in ("class", "ignore")] == [2, 1]


@pytest.mark.parametrize(("image", "mask"), [("a.png", "a_masks.png"), ("images/a.png", "masks/a.png")])
def test_one_folder_of_images_and_their_masks(image, mask):
    files = {image: png(np.uint8([[9, 7, 8]])), mask: png(np.uint8([[1, 0, 1]]))}
    gold, _ = loads(zipped(files), "a.zip", [Item(name, 3, 1) for name in files])
    assert (list(gold.shapes), len(gold.all_shapes()), gold.unfinished) == ([image], 2, (mask,))


def test_label_images_that_are_refused(monkeypatch):
    noise = np.random.default_rng(0).integers(0, 200, (50, 50), np.uint8)
    with pytest.raises(InputError, match="not a label image"):
        loads(png(noise), "a.png")
    stack = tiff(np.uint16([[[1, 0]], [[0, 2]]]), photometric="minisblack")
    with pytest.raises(InputError, match="--plane"):
        loads(stack, "a_masks.tif")
    assert loads(stack, "a_masks.tif", plane="1")[0].all_shapes().bounds == (1, 0, 2, 1)
    for limit in ("PNG_MASK_PIXELS", "RASTER_STRETCHES", "RASTER_OBJECTS", "MASK_STRETCHES"):
        with monkeypatch.context() as patch, pytest.raises(InputError, match="over the limit"):
            patch.setattr(limits, limit, 10)
            loads(tiff(noise), "a_masks.tif")


def roi(points, type="POLYGON", **options):
    made = roifile.ImagejRoi.frompoints(points, name="0001-0002", **options)
    made.roitype = roifile.ROI_TYPE[type]
    return made.tobytes()


def test_each_kind_of_imagej_roi():
    ring = [0, 0, 0, 1, 9, 0, 1, 9, 9, 1, 0, 9, 4, 0, 2, 2, 1, 4, 2, 1, 4, 4, 1, 2, 4, 4]
    composite = roifile.ImagejRoi(
        roitype=roifile.ROI_TYPE.RECT, shape_roi_size=len(ring), multi_coordinates=np.float32(ring)
    )
    files = {
        "1.roi": roifile.ImagejRoi(roitype=roifile.ROI_TYPE.OVAL, right=4, bottom=2).tobytes(),
        "2.roi": roi([[1.5, 2], [3, 4]], "POINT"),
        "3.roi": roi([[0, 0], [5, 5], [9, 0]], "POLYLINE"),
        "4.roi": composite.tobytes(),
    }
    shapes = loads(zipped(files), "a_RoiSet.zip", [PHOTO, Item("b.png")])[0].shapes["a.png"]
    assert [shape.type for shape in shapes] == ["ellipse", "point", "point", "line", "polygon"]
    assert (shapes[1].bounds, shapes.areas[4]) == ((1.5, 2, 1.5, 2), 77)


def test_a_folder_of_roi_sets_on_the_planes_of_stacks(tmp_path):
    triangle = [[0, 0], [4, 0], [0, 4]]
    for name in ("a_rois.zip", "b_RoiSet.zip"):
        (tmp_path / name).write_bytes(zipped({f"{z}.roi": roi(triangle, z=z) for z in (0, 1)}))
    with pytest.raises(InputError, match="2 on z=0; 2 on z=1"):
        read(tmp_path)
    gold, _ = read(tmp_path, plane="z=1")
    assert {name: len(shapes) for name, shapes in gold.shapes.items()} == {"a": 1, "b": 1}
