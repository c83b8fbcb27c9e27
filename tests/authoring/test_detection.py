import json

import numpy as np
import pytest
import shapely
import tifffile
from PIL import Image
from typer.testing import CliRunner

from goldseed.authoring import stains
from goldseed.authoring.nuclei.detector import NAME, DetectionSettings, NucleusDetector
from goldseed.cli.app import app
from goldseed.gold import Gold, Shape, Shapes, formats
from goldseed.gold.images import open_image
from goldseed.grading.matching import Criterion, match
from tests.authoring.material import nuclei_picture, write_nuclei


def f1(found, gold, labels=False):
    return 2 * len(match(found, gold, Criterion(0.5, labels=labels)).pairs.found) / (len(found) + len(gold))


def seed(*arguments):
    return CliRunner().invoke(app, ["detect", *map(str, arguments), "--json"])


def test_tiles_neither_lose_nor_double_a_nucleus(tmp_path, monkeypatch):
    monkeypatch.setattr("goldseed.authoring.nuclei.detector._TILE", 90)
    gold = write_nuclei(tmp_path / "he.png")
    found = NucleusDetector(open_image(tmp_path / "he.png"), 0.5, DetectionSettings()).detect()
    assert f1(found, gold) == 1 and found.areas.sum() == pytest.approx(found.union().area)
    assert shapely.get_coordinates(shapely.centroid(found.geometry)).mean(axis=0) == pytest.approx(
        shapely.get_coordinates(shapely.centroid(gold.geometry)).mean(axis=0), abs=0.2
    )


def test_h_dab_is_recognised_and_called_positive_or_negative(tmp_path):
    gold = write_nuclei(tmp_path / "ihc.png", positive=0.3)
    done = seed(tmp_path / "ihc.png", tmp_path / "out.geojson", "--mpp", 0.5)
    found = formats.read(tmp_path / "out.geojson").all_shapes()
    assert json.loads(done.stdout)["stainings"] == {"ihc.png": "H-DAB"}
    assert f1(found, gold, labels=True) == 1 and {shape.proposed_by for shape in found} == {NAME}


@pytest.mark.parametrize("zoom", [1, 3])
def test_fluorescence_is_found_in_its_named_channel_at_an_unstated_size(tmp_path, zoom):
    light, gold = nuclei_picture(zoom)
    noise = np.random.default_rng(0).normal(300, 15, (2, *light.shape))
    pixels = (noise + np.stack([np.zeros_like(light), 900 * light])).astype(np.uint16)
    path = tmp_path / "if.ome.tif"
    tifffile.imwrite(path, pixels, metadata={"axes": "CYX", "Channel": {"Name": ["CD8", "DAPI"]}})
    assert f1(NucleusDetector(open_image(path), None, DetectionSettings()).detect(), gold) == 1
    assert not NucleusDetector(open_image(path), 0.5, DetectionSettings(channel="cd8")).detect()


@pytest.mark.parametrize(("color", "size"), [((240, 240, 240), 200), ((230, 150, 190), 200), ((0, 0, 0), 3)])
def test_a_picture_without_nuclei_gives_none(tmp_path, color, size):
    noise = np.random.default_rng(0).normal(color, 3, (size, size, 3))
    Image.fromarray(noise.clip(0, 255).astype(np.uint8)).save(tmp_path / "empty.png")
    for mpp in (0.5, None):
        assert not NucleusDetector(open_image(tmp_path / "empty.png"), mpp, DetectionSettings()).detect()


def test_points_within_regions_and_no_file_is_replaced_unasked(tmp_path):
    image, out, regions = tmp_path / "he.png", tmp_path / "out.geojson", tmp_path / "regions.geojson"
    gold, region = write_nuclei(image), Shape.box((0, 0, 150, 300), "tumor")
    formats.write(Gold.of([(open_image(image).item(), [region])]), regions, "geojson")
    assert seed(image, out, "--mpp", 0.5, "--points", "--within", regions).exit_code == 0
    found = formats.read(out).all_shapes()
    assert len(found) == len(gold) / 2 and {shape.type for shape in found} == {"point"}
    for arguments, words in (
        ([out], "exists already"),
        ([tmp_path / "new.xml"], "--to"),
        ([out, "--force", "--mpp", 0], "above 0"),
        ([out, "--force", "--mpp", 500], "pixels wide"),
        ([out, "--force", "--channel", "DAPI"], "red, green, blue"),
    ):
        done = seed(image, *arguments)
        assert done.exit_code == 2 and words in done.output
    assert formats.read(out).all_shapes() == found


def test_a_stain_is_shown_alone(tmp_path):
    gold = write_nuclei(tmp_path / "ihc.png", positive=0.5)
    dab = stains.alone(np.asarray(Image.open(tmp_path / "ihc.png")), "DAB", "haematoxylin")
    for shape in gold:
        blue = dab[int(shape.geometry.centroid.y), int(shape.geometry.centroid.x), 2]
        assert blue < 150 if shape.label == "positive" else blue > 230


def test_a_real_field_that_it_was_not_fitted_on(shared):
    folder, name = shared / "datasets/monuseg", "TCGA-HT-8564-01Z-00-DX1"
    gold = Shapes(formats.read(folder / f"gold/{name}.xml").all_shapes())
    image = open_image(folder / f"images/{name}.tif")
    assert f1(NucleusDetector(image, 0.25, DetectionSettings()).detect(), gold) > 0.75
