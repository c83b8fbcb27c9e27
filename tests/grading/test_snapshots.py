import io

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter
from skimage.metrics import structural_similarity

from goldseed.gold.errors import InputError
from goldseed.gold.images import open_image
from goldseed.grading.snapshots import SnapshotView, grey, locate, png, read_snapshot, ssim

WANTED = SnapshotView(500, 500, 200, 2)


@pytest.fixture(scope="module")
def slide(tmp_path_factory):
    noise = gaussian_filter(np.random.default_rng(0).normal(size=(1000, 1000, 3)), (3, 3, 0))
    path = tmp_path_factory.mktemp("slide") / "slide.png"
    path.write_bytes(png(np.clip(128 + 400 * noise, 0, 255).astype(np.uint8)))
    return open_image(path)


def test_ssim_is_scikit_images(slide):
    first, second = (grey(view.shown(slide)) for view in (WANTED, WANTED.but(x=503)))
    assert ssim(first, second) == pytest.approx(
        structural_similarity(first, second, data_range=255), abs=1e-4
    )


@pytest.mark.parametrize(
    ("x", "y", "size"), [(500, 500, 200), (537, 479, 200), (441, 560, 151), (500, 501, 300)]
)
def test_a_snapshot_is_located_to_a_fraction_of_its_pixel(slide, x, y, size):
    found = locate(grey(SnapshotView(x, y, size, 2).shown(slide)), slide, WANTED, 100)
    assert (found.x, found.y) == pytest.approx((x, y), abs=0.4)


@pytest.mark.parametrize(
    "view", [WANTED.but(x=700), WANTED.but(downsample=1), WANTED.but(size=8), WANTED.but(x=5000)]
)
def test_another_place_or_scale_is_not_recognised(slide, view):
    assert locate(grey(view.shown(slide)), slide, WANTED, 100) is None


def saved(image, format):
    out = io.BytesIO()
    image.save(out, format)
    return out.getvalue()


@pytest.mark.parametrize(("mode", "format"), [("RGBA", "PNG"), ("RGB", "TIFF"), ("L", "JPEG")])
def test_a_snapshot_is_read_by_its_content(mode, format):
    assert (
        read_snapshot(saved(Image.new(mode, (3, 2), "white"), format), "a.png").round().tolist()
        == [[255] * 3] * 2
    )


@pytest.mark.parametrize("data", [b"", b"\x89PNG\r\n\x1a\n", saved(Image.new("1", (9000, 1)), "PNG")])
def test_what_is_no_snapshot_is_refused_by_name(data):
    with pytest.raises(InputError, match=r"a\.png: cannot read it"):
        read_snapshot(data, "a.png")
