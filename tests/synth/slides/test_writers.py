from functools import lru_cache

import numpy as np
import openslide
import pytest
import shapely
import tifffile
from scipy import ndimage

from goldseed.gold.errors import InputError
from goldseed.gold.images import open_image
from goldseed.gold.masks import rasterise
from goldseed.synth.slides import SyntheticSlide, tissues
from goldseed.synth.slides.section import Section
from goldseed.synth.slides.slide import SHARE_GLASS
from goldseed.synth.slides.stains import GLASS, H_AND_E, Fluorescence
from tests.synth.slides.samples import biopsy, slide_of


def written(folder, source, **options):
    path = folder / source.gold.items[0].name
    slide_of(source).write(path, **options)
    return path


def level_of(slide, level):
    return np.asarray(slide.read_region((0, 0), level, slide.level_dimensions[level]).convert("RGB"))


@lru_cache(maxsize=5)
def grey_of(slide, level):
    return level_of(slide, level) @ np.full(3, 1 / 3, np.float32)


def filled(mask):
    """As `ndimage.binary_fill_holes` where the corner is glass, and many times as fast."""
    regions, _ = ndimage.label(~mask)
    return regions != regions[0, 0]


def middle_of(mask):
    return [np.average(np.arange(len(counts)), weights=counts) for counts in (mask.sum(1), mask.sum(0))]


def difference(one, other):
    return np.abs(one.astype(int) - other).mean()


@pytest.fixture(scope="module", params=[(0.5, (1, 2, 4, 8, 16)), (0.25, (1, 2, 8, 32))], ids=["20x", "40x"])
def scanned(request, tmp_path_factory):
    mpp, downsamples = request.param
    source = biopsy(mpp=mpp, downsamples=downsamples)
    return source, openslide.OpenSlide(written(tmp_path_factory.mktemp("svs"), source))


def test_openslide_takes_an_svs_for_aperio(scanned):
    source, file = scanned
    slide = slide_of(source)
    assert file.properties["openslide.vendor"] == "aperio"
    assert float(file.properties["openslide.mpp-x"]) == slide.mpp
    assert file.properties["openslide.objective-power"] == {0.5: "20", 0.25: "40"}[slide.mpp]
    assert file.dimensions == (slide.width, slide.height)
    assert file.level_downsamples == slide.downsamples
    assert set(file.associated_images) == {"thumbnail", "label", "macro"}
    assert file.associated_images["thumbnail"].width < file.level_dimensions[-1][0]
    assert "not for diagnosis" in file.properties["aperio.Title"]


def test_gold_lines_up_with_the_pixels_at_every_level(scanned):
    source, file = scanned
    outline = source.gold.all_shapes().labelled("Tissue")[0].geometry
    for level, downsample in enumerate(file.level_downsamples):
        stained = filled(grey_of(file, level) < GLASS - 14)
        gold = rasterise(outline, 0, 0, *file.level_dimensions[level], downsample)
        assert (stained & gold).sum() / (stained | gold).sum() > 0.96
        offset = np.subtract(middle_of(stained), middle_of(gold))
        assert np.abs(offset).max() < max(0.3, 1 / downsample / slide_of(source).mpp)


def test_each_level_is_the_mean_of_the_first(scanned):
    _, file = scanned
    full = grey_of(file, 0)
    for level, downsample in enumerate(map(int, file.level_downsamples[1:]), start=1):
        mean = full.reshape(len(full) // downsample, downsample, -1, downsample).mean(axis=(1, 3))
        stored, tissue = grey_of(file, level), mean < 230
        error = np.abs(stored - mean)[tissue].mean()
        assert error < 6
        assert error < 0.7 * np.abs(np.roll(stored, 1, axis=1) - mean)[tissue].mean()


@pytest.mark.parametrize("level", [0, 1])
def test_a_region_equals_the_file_but_for_jpeg_loss(scanned, level):
    source, file = scanned
    slide = slide_of(source)
    left, top = int(850 / slide.mpp), int(450 / slide.mpp)
    stored = np.asarray(file.read_region((left, top), level, (300, 200)).convert("L"))
    rendered = slide.region(left, top, 300, 200, 2**level) @ [0.299, 0.587, 0.114]
    assert difference(stored, rendered) < 5


def test_bytes_do_not_depend_on_workers(tmp_path):
    one, three = (written(tmp_path / str(count), biopsy(), workers=count) for count in (1, 3))
    assert one.read_bytes() == three.read_bytes()


def test_glass_is_shared_unless_that_is_switched_off(tmp_path, monkeypatch):
    slide = slide_of(biopsy())
    slide.save(tmp_path / "shared.svs")
    monkeypatch.setenv(SHARE_GLASS, "0")
    slide.save(tmp_path / "own.svs")
    with tifffile.TiffFile(tmp_path / "shared.svs") as shared, tifffile.TiffFile(tmp_path / "own.svs") as own:
        count = len(own.pages[0].dataoffsets)
        assert len(set(shared.pages[0].dataoffsets)) < count / 2
        assert len(set(own.pages[0].dataoffsets)) == count
        for first, second in zip(shared.pages, own.pages, strict=True):
            assert min(first.databytecounts) > 0
            assert np.array_equal(first.asarray(), second.asarray())


def test_a_tif_has_what_asap_needs(tmp_path):
    path = written(tmp_path, biopsy("small.tif"))
    with tifffile.TiffFile(path) as tiff:
        assert [page.imagewidth for page in tiff.pages] == [3312, 1656, 828, 414, 207]
        assert all(page.is_tiled for page in tiff.pages)
        assert tiff.pages[0].resolution == (20_000, 20_000)
        assert "xml" not in tiff.pages[0].description.lower()
    assert openslide.OpenSlide(path).level_count == 5


def test_an_ome_tiff_keeps_channels_and_levels_without_loss(tmp_path):
    source = biopsy("small.ome.tif", stain=Fluorescence(), downsamples=(1, 4))
    path = written(tmp_path, source)
    image = open_image(path)
    assert (image.channels, image.mpp) == (("DAPI", "CD8", "PD-L1", "panCK"), 0.5)
    assert image.levels == [(3300, 2200), (825, 550)]
    stored = image.read_level(0, 0, 0, 3300, 2200)
    assert np.array_equal(Fluorescence().shown(stored), slide_of(source).region(0, 0, 3300, 2200))
    assert (
        difference(image.read_level(1, 0, 0, 825, 550), stored.reshape(550, 4, 825, 4, 4).mean((1, 3))) < 0.2
    )
    assert path.read_bytes() == written(tmp_path / "again", source).read_bytes()


def test_bare_glass_can_be_written(tmp_path):
    slide = SyntheticSlide("bare.svs", Section(600, 400, seed=0))
    slide.save(tmp_path / "bare.svs")
    assert (level_of(openslide.OpenSlide(tmp_path / "bare.svs"), 2) == GLASS).all()
    assert (slide.overview(64) == GLASS).all()


def test_progress_counts_up_and_an_interrupted_write_leaves_nothing(tmp_path):
    steps = []

    def interrupt(what, done, total):
        steps.append(done)
        if total and done == total:
            raise KeyboardInterrupt

    slide = slide_of(biopsy())
    with pytest.raises(KeyboardInterrupt):
        slide.save(tmp_path / "small.svs", interrupt)
    assert steps == list(range(len(slide.blocks()) + 1))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "options", "mend"),
    [
        ("a.png", {}, ".svs or .tif"),
        ("a.ome.tif", {"stain": H_AND_E}, ".svs or .tif"),
        ("a.svs", {"stain": Fluorescence()}, ".ome.tif"),
        ("a.svs", {"downsamples": (1, 3)}, "powers of 2"),
        ("a.svs", {"downsamples": (2, 4)}, "from 1"),
        ("a.svs", {"mpp": 0}, "0.2 to 1"),
    ],
)
def test_what_cannot_be_written_is_refused_at_once(name, options, mend):
    with pytest.raises(InputError, match=mend):
        SyntheticSlide(name, Section(100, 100, seed=0), **options)


@pytest.mark.parametrize("downsample", [1, 4, 8])
def test_a_saved_region_is_foretold_to_a_fraction_of_a_grey_level(tmp_path, downsample):
    section = Section(500, 500, 1)
    section.paint(tissues.CARCINOMA, shapely.box(20, 20, 480, 480))
    slide = SyntheticSlide("a.svs", section, downsamples=(1, 4, 16))
    slide.save(tmp_path / "a.svs")
    window = 131, 75, 90, 80, downsample
    saved = open_image(tmp_path / "a.svs").saved_region(*window).astype(float)
    assert np.abs(slide.saved_region(*window) - saved).mean() < 0.3
    assert np.abs(slide.region(*window) - saved).mean() > 2
