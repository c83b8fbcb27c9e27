import numpy as np
import pytest
import tifffile

from goldseed.authoring import layers, plugin
from goldseed.authoring.pyramid import Pyramid
from goldseed.authoring.view import View
from goldseed.gold import Gold, InputError, Shape, formats
from goldseed.gold.errors import collect_warnings
from goldseed.gold.images import open_image
from tests.authoring.material import open_editor, write_photo, write_slide

components = pytest.importorskip("napari.components")


def test_every_sample_slide_opens_in_its_own_pixels_and_with_its_channels(shared, tmp_path):
    slides = sorted((shared / "samples/slides").glob("*/*"))
    assert len(slides) >= 3
    for path in slides:
        editor = open_editor(path, tmp_path / f"{path.stem}.geojson")
        view = View(components.ViewerModel(), editor)
        view.refresh()
        assert [layer.name for layer in view.image_layers] == list(editor.image.channels or [path.name])
        assert view.image_layers[0].scale[0] == 1
        assert np.ptp(view.image_layers[0].thumbnail[..., :3]) > 0
        editor.session.close()


def test_levels_between_a_files_own_are_its_pixels_halved(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 60_000, (2, 1100, 1301), dtype=np.uint16)
    path = tmp_path / "two.ome.tif"
    tifffile.imwrite(
        path, pixels, tile=(256, 256), metadata={"axes": "CYX", "Channel": {"Name": ["DAPI", "CD8"]}}
    )
    _, ((full, half), settings, _) = Pyramid(open_image(path)).layers()
    assert settings["name"] == "CD8"
    assert np.array_equal(full[500:530, 1000:], pixels[1, 500:530, 1000:])
    assert half[:, :650] == pytest.approx(
        pixels[1, :, :1300].reshape(550, 2, 650, 2).mean(axis=(1, 3)), abs=0.5
    )


def test_an_edit_repaints_its_patch_of_the_same_layer(editor):
    view = View(components.ViewerModel(), editor)
    editor.add(Shape.box((10, 10, 100, 100)))
    view.refresh()
    layer, picture = view.layer, view.layer.data
    editor.apply("Move", editor.selected.shifted(50, 20))
    editor.select([])
    view.refresh()
    fresh = View(components.ViewerModel(), editor)
    fresh.refresh()
    assert view.layer is layer and layer.data is picture
    assert picture.any() and np.array_equal(picture, fresh.layer.data)


def test_the_view_is_put_upright_again_so_that_strokes_land_where_they_are_drawn(editor):
    view = View(components.ViewerModel(), editor)
    with collect_warnings() as notes:
        view.refresh()
        assert not notes
        view.viewer.dims.transpose()
        view.camera.orientation2d = ("up", "right")
        view.refresh()
    assert (view.viewer.dims.order, view.camera.orientation2d) == ((0, 1), ("down", "right")) and notes


def test_a_folder_keeps_its_layers_and_shows_a_damaged_photograph_black(tmp_path):
    for name in "ab":
        path = write_photo(tmp_path / "photos" / f"{name}.png")
    editor = open_editor(path.parent)
    view = View(components.ViewerModel(), editor)
    shown = list(view.viewer.layers)
    editor.step(1)
    path.write_bytes(path.read_bytes()[:200])
    with collect_warnings() as notes:
        view.refresh()
    assert list(view.viewer.layers) == shown and [layer.name for layer in shown] == ["b.png", "Gold"]
    assert not shown[0].data.any() and "cannot be read" in notes[0]
    editor.session.close()


def test_napari_reads_and_writes_gold_through_the_plugin(tmp_path):
    slide, viewer = write_slide(tmp_path / "s.svs", 4096), components.ViewerModel()
    holed = Shape.box((10, 10, 90, 90)).geometry - Shape.box((30, 30, 50, 50)).geometry
    shapes = [
        Shape.polygon(holed, "tumor"),
        Shape.line([(0, 0), (8, 6)], "edge"),
        Shape.point(3.25, 4, "cell"),
    ]
    formats.write(Gold.of([(open_image(slide).item(), shapes)]), tmp_path / "in.geojson", "geojson")
    pytest.importorskip("npe2").PluginManager.instance().discover()
    viewer.open(slide, plugin="goldseed")
    viewer.open(tmp_path / "in.geojson", plugin="goldseed")
    viewer.layers.save(str(tmp_path / "out.geojson"), plugin="goldseed")
    written = formats.read(tmp_path / "out.geojson")
    assert written.items[0].name == "s.svs"
    for before, after in zip(shapes, written.all_shapes(), strict=True):
        assert after.label == before.label and after.geometry.equals(before.geometry)

    formats.write(written, tmp_path / "qupath.geojson", "qupath")
    with pytest.raises(InputError, match="another tool's"):
        plugin.write_layers(str(tmp_path / "qupath.geojson"), [viewer.layers[1].as_layer_data_tuple()])
    assert plugin.get_reader(__file__) is None


def test_a_mask_of_the_slides_size_lies_on_it_and_is_saved_where_it_is_shown(tmp_path):
    slide, viewer = write_slide(tmp_path / "s.svs", 4096), components.ViewerModel()
    ((levels, settings, _),) = plugin.read_image(str(slide))
    image, mask = viewer.add_image(levels, **settings), np.zeros((4096, 4096), np.uint8)
    mask[10:20, 100:150], mask[300:320, 40:50] = 7, 9
    labels = viewer.add_labels(mask, name="cell")
    points = viewer.add_points([[609.5, 2089.5]], name="dot")
    assert np.array_equal(labels.extent.world, image.extent.world)

    def saved():
        plugin.write_layers(
            str(tmp_path / "out.geojson"), [layer.as_layer_data_tuple() for layer in viewer.layers]
        )
        return np.array([shape.bounds for shape in formats.read(tmp_path / "out.geojson").all_shapes()])

    expected = np.array([(100, 10, 150, 20), (40, 300, 50, 320), (2090, 610, 2090, 610)])
    assert saved() == pytest.approx(expected)
    for layer in viewer.layers:
        layer.rotate, layer.scale, layer.affine = 30, (2, 2), np.array([[0, -1, 9], [1, 0, 5], [0, 0, 1]])
    assert saved() == pytest.approx(expected)
    for layer in viewer.layers:
        layer.rotate, layer.scale, layer.affine = 0, (1, 1), np.eye(3)
    points.translate = (5, 0)
    assert saved()[2] == pytest.approx((2090, 615, 2090, 615))


def test_gold_becomes_labels_and_comes_back_with_only_what_was_painted(photo, tmp_path):
    shapes = [Shape.box((10, 10, 90, 90), "tumor"), Shape.ellipse((30.3, 30.3, 50, 50), "cell")]
    gold = Gold.of([(open_image(photo).item(), shapes)])
    formats.write(gold, tmp_path / "in.geojson", "geojson")
    data, settings, _ = plugin.gold_as_labels(tmp_path / "in.geojson")
    layer = components.ViewerModel().add_labels(data, **settings)
    tumor, cell = layers.shapes_of(layer.as_layer_data_tuple())
    assert (tumor.label, tumor.bounds, cell.label) == ("tumor", (10, 10, 90, 90), "cell")
    assert cell.geometry.hausdorff_distance(shapes[1].geometry) < 1
    layer.data[10:20, 90:100], layer.data[200:210, 200:210] = 1, 3
    grown, new = layers.edits_of(layer.as_layer_data_tuple(), gold.all_shapes())
    assert (grown.id, grown.geometry.area) == (gold.all_shapes()[0].id, 6500)
    assert (new.id, new.bounds) == ("", (200, 200, 210, 210))


@pytest.mark.parametrize(
    ("name", "value"), [("rotate", 90), ("scale", (2, 1)), ("translate", (0, 5)), ("shear", (0.5,))]
)
def test_every_transform_of_the_image_or_the_gold_is_undone(editor, name, value):
    view = View(components.ViewerModel(), editor)
    view.refresh()
    for layer in view.viewer.layers:
        before = layer.data_to_world((7, 9))
        setattr(layer, name, value)
        with collect_warnings() as notes:
            view.refresh()
        assert layer.data_to_world((7, 9)) == pytest.approx(before) and notes
