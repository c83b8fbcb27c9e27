import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial import KDTree
from skimage.color import separate_stains

from goldseed.gold.masks import rasterise
from goldseed.synth.slides import SyntheticSlide, brushes, cells, layout, textures, tissues, weaving
from goldseed.synth.slides.anatomy import Anatomy
from goldseed.synth.slides.histology import Body, Ground, Tissue
from goldseed.synth.slides.outlines import blob
from goldseed.synth.slides.pyramid import BLOCK
from goldseed.synth.slides.render import Renderer
from goldseed.synth.slides.section import Hotspot, Section, Swap
from goldseed.synth.slides.stains import GLASS, H_AND_E, H_DAB, Fluorescence, Tone
from tests.synth.slides.samples import biopsy, sheet, slide_of

PLAIN = cells.CARCINOMA
MARKED = PLAIN.but(name="positive", tone=Tone(chromatin=0.3, markers=(0.8, 0, 0)))
EPITHELIUM = Tissue(tissues.CARCINOMA.ground, 13, {PLAIN: 1})


def places(shapes):
    return shapely.get_coordinates(shapes.geometry)


def at(picture, shapes):
    x, y = places(shapes).astype(int).T
    return picture[y, x]


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.sampled_from([0.25, 0.5, 3.0]))
def test_tissues_are_rasterised_as_gold_is(seed, step):
    rng = np.random.default_rng(seed)
    outlines = [blob(rng, rng.uniform(0, 150, 2), 60, roughness=0.6) for _ in range(3)]
    outlines[1] = outlines[1].difference(outlines[1].centroid.buffer(15))
    section, expected = Section(200, 200, seed=0), np.zeros((128, 128))
    for number, outline in enumerate(outlines, start=1):
        section.paint(Tissue(), outline)
        expected[rasterise(outline, 20 * step, -10 * step, 128, 128, step)] = number
    anatomy, window = Anatomy(section), layout.GridWindow(20, -10, 128, step)
    assert np.array_equal(
        layout.tissue_map(anatomy.polygons, anatomy.polygons_near(window.bounds), window), expected
    )


@pytest.mark.parametrize("mpp", [0.25, 0.5, 1.0])
def test_blocks_have_no_seams(mpp):
    class Astride(Renderer):
        def _window(self, column, row):
            return layout.GridWindow(column, row, BLOCK, mpp)

    slide = slide_of(biopsy(mpp=mpp))
    left, top = (int(microns / mpp) // BLOCK * BLOCK - BLOCK // 2 for microns in (1050, 600))
    in_one = Astride(slide.section, H_AND_E, mpp).block(left, top)
    assert in_one.std() > 20
    assert (np.abs(in_one.astype(int) - slide.region(left, top, BLOCK, BLOCK)) > 4).mean() < 1e-4


def test_the_lens_is_a_gaussian_blur():
    pixels = np.random.default_rng(0).integers(256, size=(40, 40, 4), dtype=np.uint8)
    blurred = brushes.blur(pixels.reshape(40, -1), 8, np.uint8(37), np.uint8(182)).reshape(24, 24, 4)
    kernel = np.outer(*[np.array([37, 182, 37]) / 256] * 2)[..., None]
    assert np.abs(blurred - ndimage.convolve(pixels.astype(float), kernel)[8:-8, 8:-8]).max() <= 1


@pytest.mark.parametrize("degrees", [-80, -30, 0, 45, 90])
def test_fibres_run_the_way_of_the_flow(degrees):
    window, nodes = layout.GridWindow(0, 0, 256, 0.5), layout.GridWindow(-1, -1, 11, 16.0)
    angles = np.full((11, 11), np.radians(degrees), np.float32)
    woven = weaving.weave(window, nodes, angles, textures.fibres(0.5, 32), 0)
    down, across = np.gradient(ndimage.gaussian_filter(woven.astype(float), 1))
    doubled = -np.sum((across + 1j * down) ** 2)
    assert abs(np.angle(doubled / np.exp(2j * np.radians(degrees)), deg=True)) / 2 < 4
    assert woven.std() == pytest.approx(textures.DEVIATION, rel=0.15)


def test_one_tissue_does_not_repeat_itself():
    picture = SyntheticSlide("a.svs", sheet(tissues.LYMPHOID, 768)).region(0, 0, 1536, 1536)[..., 1]
    spectrum = np.abs(np.fft.rfft2(picture - picture.mean())) ** 2
    likeness = np.fft.irfft2(spectrum)
    assert likeness[40:-40].max() < 0.45 * likeness[0, 0]


def test_a_region_is_white_past_the_edge_and_renders_only_what_it_shows(monkeypatch):
    rendered, block = [], Renderer.block
    monkeypatch.setattr(Renderer, "block", lambda self, *place: rendered.append(place) or block(self, *place))
    slide = slide_of(biopsy())
    corner = slide.region(-10, -20, 30, 40)
    assert (corner[:20] == 255).all() and (corner[:, :10] == 255).all() and (corner[20:, 10:] == GLASS).all()
    assert (slide.region(10**6, 0, 5, 5, 2.5) == 255).all()
    slide.overview()
    slide.cells()
    assert rendered == []
    slide.region(2100, 1100, 100, 100)
    assert rendered == [(4, 2)]


def test_the_overview_is_close_to_the_rendered_slide():
    slide = slide_of(biopsy())
    sketch, real = slide.overview(slide.width // 48), slide.region(0, 0, slide.width // 48, 46, 48)
    assert np.abs(sketch.astype(int) - real)[real[..., 1] < 200].mean() < 14


def test_the_nuclei_in_the_pixels_are_the_cell_records():
    sparse = Tissue(Ground(Tone(pink=0.3)), 12, {cells.LYMPHOCYTE: 0.6})
    slide = SyntheticSlide("a.svs", sheet(sparse))
    dark, count = ndimage.label(slide.region(0, 0, 1000, 1000)[..., 0] < 150)
    found = np.array(ndimage.center_of_mass(dark > 0, dark, range(1, count + 1)))[:, ::-1] + 0.5
    records = places(slide.cells())
    assert count == pytest.approx(len(records), rel=0.01)
    assert np.median(KDTree(records).query(found)[0]) < 0.4


def test_dab_shows_the_swapped_cells_and_their_hotspot():
    section = sheet(EPITHELIUM)
    section.swaps.append(Swap(PLAIN, MARKED, 0.1, [Hotspot(120, 120, radius=130, share=0.7)]))
    slide = SyntheticSlide("a.svs", section, H_DAB)
    dyes = np.array([H_DAB.haematoxylin, H_DAB.second, np.cross(H_DAB.haematoxylin, H_DAB.second)])
    dab = separate_stains(slide.region(0, 0, 1000, 1000) / GLASS, np.linalg.inv(dyes))[..., 1]
    every = slide.cells()
    assert np.array_equal(at(dab, every) > 0.03, every.labels == "positive")
    assert (slide.cells((100, 100, 380, 380)).labels == "positive").mean() == pytest.approx(0.65, abs=0.12)
    assert (slide.cells((550, 0, 1000, 1000)).labels == "positive").mean() == pytest.approx(0.1, abs=0.04)


def test_fluorescence_puts_each_marker_in_its_own_channel():
    section = sheet(EPITHELIUM, 256)
    section.swaps.append(Swap(PLAIN, PLAIN.but(name="b", body=Body((20, 20), Tone(markers=(0, 1, 0)))), 0.3))
    pixels = Renderer(section, Fluorescence(), 0.5).block(0, 0)
    every = SyntheticSlide("a.ome.tif", section, Fluorescence()).cells((0, 0, 512, 512))
    assert at(pixels[..., 0], every).min() > 10
    assert np.array_equal(at(pixels[..., 2], every) > 20, every.labels == "b")
    assert pixels[..., [1, 3]].max() < 10


def test_placed_cells_push_others_aside():
    section = sheet(EPITHELIUM)
    section.place(cells.MITOSIS, [(100, 100), (256, 300)])
    slide = SyntheticSlide("a.svs", section)
    mitoses = slide.cells(names=["mitosis"])
    assert places(mitoses).tolist() == [[200, 200], [512, 600]]
    assert KDTree(places(slide.cells(names=[PLAIN.name]))).query(places(mitoses))[0].min() > 14
    assert at(slide.region(0, 0, 1000, 1000), mitoses)[:, 0].max() < 80


def test_a_cut_leaves_glass_outside_it():
    section = sheet(tissues.CARCINOMA)
    section.cut = shapely.Point(250, 250).buffer(150)
    slide = SyntheticSlide("a.svs", section)
    stained = slide.region(0, 0, 1000, 1000)[..., 1] < GLASS
    assert stained[rasterise(section.cut, 0, 0, 1000, 1000, 0.5)].mean() > 0.99
    assert not stained[~rasterise(section.cut.buffer(12), 0, 0, 1000, 1000, 0.5)].any()
