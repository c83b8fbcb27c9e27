import subprocess
import sys

import numpy as np
import pytest
import shapely

from goldseed.gold.errors import InputError
from goldseed.gold.geometry import boxes, point_inside
from goldseed.synth.slides import lung, lymph_node, ovary, prostate
from tests.synth.slides.samples import slide_of

TUMOUR = ["tumour cell"]


def made(specimen, seed=0, **options):
    source = specimen(np.random.default_rng(seed), **options)
    return source.gold.all_shapes(), slide_of(source)


def test_making_a_source_imports_no_numba():
    script = (
        "import sys, numpy; from goldseed.synth import slides;"
        "slides.ovary(numpy.random.default_rng(0)); sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.parametrize("specimen", [lymph_node, lung, ovary, prostate])
def test_gold_is_apart_and_on_tissue_and_holds_all_the_tumour_cells(specimen):
    shapes, slide = made(specimen, seed=7)
    tissue, marked = shapes.labelled("Tissue").union(), shapes.where(lambda shape: shape.label != "Tissue")
    assert shapely.is_valid(shapes.geometry).all()
    assert shapely.box(0, 0, slide.width, slide.height).contains(tissue)
    assert shapely.contains(tissue.buffer(1), marked.geometry).all()
    assert marked.union().area == pytest.approx(marked.areas.sum(), rel=1e-3)

    tumours = marked.where(lambda shape: shape.label.lower().startswith(("tumor", "gleason")))
    tumour_cells = shapely.STRtree(slide.cells(names=TUMOUR).geometry)
    inside = tumour_cells.query(shapely.buffer(tumours.geometry, 2), "contains")
    assert len(set(inside[1])) > 0.998 * len(tumour_cells.geometries)
    assert len(set(inside[0])) == len(tumours)


def test_the_seed_decides_gold_and_pixels():
    (first, one), (again, same), (other, _) = made(ovary), made(ovary), made(ovary, seed=1)
    assert first == again != other
    x, y = map(int, point_inside(first[0].geometry))
    assert np.array_equal(one.region(x, y, 200, 200), same.region(x, y, 200, 200))


@pytest.mark.parametrize(("seed", "foci"), [(0, 7), (1, 12)])
def test_a_lymph_node_has_foci_from_clusters_to_a_macrometastasis(seed, foci):
    shapes, slide = made(lymph_node, seed, foci=foci)
    sizes = 2 * shapely.minimum_bounding_radius(shapes.labelled("Tumor").geometry) * slide.mpp
    assert len(sizes) == foci and sizes.min() < 200 and (sizes > 2000).sum() == 1
    assert (len(shapes.labelled("Germinal centre")), len(shapes.labelled("Sinus histiocytes"))) == (18, 9)
    assert slide.downsamples[4] == 16


def test_colour_alone_does_not_tell_metastases_from_their_lookalikes():
    shapes, slide = made(lymph_node)

    def colour(shape):
        x, y = map(int, point_inside(shape.geometry))
        return slide.region(x - 40, y - 40, 80, 80).mean(axis=(0, 1))

    tumours = np.array([colour(shape) for shape in shapes.labelled("Tumor")])
    others = np.array([colour(shape) for shape in shapes.labelled("Germinal centre", "Sinus histiocytes")])
    assert np.median(np.abs(tumours[:, None] - others).max(axis=2).min(axis=1)) < 10


@pytest.mark.parametrize("seed", [0, 1])
def test_a_lung_has_room_for_pure_tiles_of_each_class(seed):
    shapes, slide = made(lung, seed)
    corners = np.mgrid[0 : slide.width : 320, 0 : slide.height : 320].reshape(2, -1).T
    tiles = shapely.STRtree(boxes(np.c_[corners, corners + 300]))
    for label in ("Tumor", "Stroma", "Immune", "Other"):
        assert len(tiles.query(shapes.labelled(label).union(), "contains")) >= 12
    assert {shape.name for shape in shapes.labelled("Other")} == {"necrosis", "blood", "mucus"}


@pytest.mark.parametrize(("x", "y"), [(41_200, 18_750), (22_000, 10_750), (1_500, 1_500), (12_000, 9_000)])
@pytest.mark.parametrize("seed", range(3))
def test_a_prostate_has_tissue_all_round_its_landmark(seed, x, y):
    shapes, slide = made(prostate, seed, landmark=(x, y))
    cores = shapes.labelled("Tissue")
    assert len(shapely.get_parts(cores.union())) == 6
    assert cores.union().contains(shapely.box(4 * (x - 250), 4 * (y - 250), 4 * (x + 250), 4 * (y + 250)))
    assert slide.width * slide.height > 13e9 and slide.mpp * slide.downsamples[1] == 0.5


def test_an_ovary_has_tumours_of_like_size_and_endometriosis():
    shapes, _ = made(ovary)
    tumours = shapes.labelled("tumor")
    assert (len(tumours), len(shapes.labelled("endometriosis"))) == (13, 2)
    assert tumours.areas.max() < 10 * tumours.areas.min()
    assert not shapely.get_num_interior_rings(tumours.geometry).any()


@pytest.mark.parametrize(
    ("specimen", "options"),
    [
        (lymph_node, {"foci": 0}),
        (ovary, {"tumours": 200}),
        (ovary, {"tumours": -1}),
        (prostate, {"landmark": (0, 0)}),
    ],
)
def test_an_impossible_specimen_is_refused(specimen, options):
    with pytest.raises(InputError):
        made(specimen, **options)
