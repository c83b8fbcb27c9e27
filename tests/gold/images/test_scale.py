import numpy as np
import pytest
import tifffile

from goldseed.gold.images import open_image

PIXELS = np.zeros((16, 24), np.uint8)


def opened(path, **options):
    tifffile.imwrite(path, PIXELS, **options)
    return open_image(path)


@pytest.mark.parametrize("dpi", [1, 72, 96, 150, 300, 600, 720, 1200, 1440, 2400, 3200, 4800, 9600])
def test_a_scanners_dots_per_inch_are_no_scale(tmp_path, dpi):
    assert opened(tmp_path / "a.tif", resolution=(dpi, dpi), resolutionunit="INCH").mpp is None
    per_cm = round(dpi / 2.54, 2)
    assert opened(tmp_path / "b.tif", resolution=(per_cm, per_cm), resolutionunit="CENTIMETER").mpp is None


@pytest.mark.parametrize("mpp", [0.1, 0.25, 0.5, 1, 2, 4, 8, 10])
def test_a_microscopes_resolution_is_one_in_any_unit(tmp_path, mpp):
    for unit, length in {"INCH": 25_400, "CENTIMETER": 10_000, "MICROMETER": 1}.items():
        image = opened(tmp_path / "a.tif", resolution=(length / mpp,) * 2, resolutionunit=unit)
        assert image.mpp == pytest.approx(mpp)


@pytest.mark.parametrize(
    ("unit", "per_unit", "mpp"),
    [
        ("micron", 2, 0.5), ("microns", 2, 0.5), ("um", 0.01, 100), ("\\u00B5m", 4, 0.25), ("nm", 0.1, 0.01),
        ("mm", 500, 2), ("inch", 600, None), ("pixel", 1, None),
    ],
)  # fmt: skip
def test_imagejs_units(tmp_path, unit, per_unit, mpp):
    image = opened(tmp_path / "a.tif", imagej=True, resolution=(per_unit, per_unit), metadata={"unit": unit})
    assert image.mpp == (mpp and pytest.approx(mpp))


def test_pixels_that_are_not_square_have_no_one_size(tmp_path):
    sides = {"PhysicalSizeX": 0.5, "PhysicalSizeY": 1000, "PhysicalSizeYUnit": "nm"}
    for image in (
        opened(tmp_path / "a.ome.tif", metadata=sides),
        opened(tmp_path / "b.tif", resolution=(20_000, 10_000), resolutionunit="CENTIMETER"),
        opened(tmp_path / "c.tif", imagej=True, resolution=(2, 1), metadata={"unit": "um"}),
    ):
        assert (image.pixel_size, image.mpp) == ((0.5, 1), None)


def test_a_scanners_nearly_square_pixels_count_as_square(tmp_path):
    image = opened(tmp_path / "a.ome.tif", metadata={"PhysicalSizeX": 0.4564, "PhysicalSizeY": 0.4551})
    assert image.mpp == 0.4564
