"""The pixels bear the gold out: scikit-image, on the written files, finds what the gold says is there."""

import numpy as np
import openslide
import pytest
import shapely
import tifffile
from scipy import ndimage
from scipy.spatial import KDTree
from skimage import color, feature, filters, measure, segmentation

from goldseed.synth import slides
from goldseed.synth.slides.stains import H_DAB


def written(specimen, folder):
    source = specimen(np.random.default_rng(0))
    ((name, slide),) = source.media.items()
    slide.save(folder / name)
    return source.gold.all_shapes(), folder / name


def read(path, bounds=None, level=0):
    slide = openslide.OpenSlide(path)
    left, top, right, bottom = map(int, bounds or (0, 0, *slide.dimensions))
    size = [int(side / slide.level_downsamples[level]) for side in (right - left, bottom - top)]
    return np.asarray(slide.read_region((left, top), level, size).convert("RGB"))


def points(shapes, label):
    return shapely.get_coordinates(shapes.labelled(label).geometry)


def nuclei(signal):
    """The row and column of each bright blob's middle, with blobs that touch parted."""
    smooth = filters.gaussian(signal, 1.5, preserve_range=True)
    depth = ndimage.distance_transform_edt(smooth > 0.8 * filters.threshold_otsu(smooth))
    return feature.peak_local_max(filters.gaussian(depth, 1), min_distance=6, threshold_abs=3)


def test_the_ki67_index_of_the_hotspot(tmp_path):
    shapes, path = written(slides.ki67, tmp_path)
    positive, negative = points(shapes, "Positive"), points(shapes, "Negative")
    middle = positive[KDTree(positive).query_ball_point(positive, 1000, return_length=True).argmax()]
    field = shapely.Point(middle).buffer(1000, cap_style="square")
    gold = [shapely.contains_xy(field, each).sum() for each in (positive, negative)]

    rgb = read(path, field.bounds)
    found = nuclei(np.minimum(235 - rgb[..., 0].astype(float), 110))
    dab = filters.gaussian(color.separate_stains(rgb, color.hdx_from_rgb)[..., 1], 2)[tuple(found.T)]
    assert 0.25 < gold[0] / sum(gold) < 0.75
    assert (dab > filters.threshold_otsu(dab)).mean() == pytest.approx(gold[0] / sum(gold), abs=0.03)


def test_the_count_of_each_phenotype(tmp_path):
    shapes, path = written(slides.multiplex, tmp_path)
    region = shapes.labelled("Tumor region")[0].geometry
    left, top, right, bottom = map(int, region.buffer(30).bounds)
    dapi, *markers, _ = tifffile.imread(path)[:, top:bottom, left:right]
    found = nuclei(dapi)
    found = found[shapely.contains_xy(region, found[:, ::-1] + (left, top))]
    seeds = np.zeros(dapi.shape, int)
    seeds[tuple(found.T)] = index = np.arange(1, len(found) + 1)
    cells = segmentation.expand_labels(seeds, 9)
    means = [ndimage.mean(marker, cells, index) for marker in markers]
    cd8, pd_l1 = (mean > filters.threshold_triangle(mean) + 8 for mean in means)
    kinds = {
        "CD8": cd8 & ~pd_l1,
        "PD-L1": pd_l1 & ~cd8,
        "Double positive": cd8 & pd_l1,
        "Negative": ~cd8 & ~pd_l1,
    }
    for label, members in kinds.items():
        assert members.sum() == pytest.approx(len(points(shapes, label)), rel=0.1)


def test_the_stain_vectors(tmp_path):
    shapes, path = written(slides.her2, tmp_path)
    rgb = read(path, shapes.labelled("Stain region")[0].bounds)
    density = -np.log10(np.maximum(rgb.reshape(-1, 3), 1) / np.percentile(rgb, 95, axis=(0, 1)))
    density = density[np.linalg.norm(density, axis=1) > 0.3]
    directions = density / np.linalg.norm(density, axis=1, keepdims=True)
    by_blueness = directions[np.argsort(directions[:, 2] - directions[:, 0])]
    few = len(directions) // 20
    for ends, dye in ((by_blueness[:few], H_DAB.haematoxylin), (by_blueness[-few:], H_DAB.second)):
        assert ends.mean(axis=0) == pytest.approx(dye / np.linalg.norm(dye), abs=0.02)


def test_the_centre_of_each_core(tmp_path):
    shapes, path = written(slides.microarray, tmp_path)
    stained = filters.gaussian(read(path, level=2)[..., 1] < 236, 3) > 0.12
    cores = [
        one
        for one in measure.regionprops(measure.label(ndimage.binary_fill_holes(stained)))
        if one.area > 1000
    ]
    found = 16 * (np.array([core.centroid[::-1] for core in cores]) + 0.5)
    gold = shapely.get_coordinates(shapely.centroid(shapes.labelled("Core").geometry))
    assert len(found) == 93
    assert 0.5 * KDTree(found).query(gold)[0].max() < 100


def test_a_classifier_trained_on_scribbles_finds_the_liver_tumour(tmp_path):
    shapes, path = written(slides.liver, tmp_path)
    rgb = read(path, level=2)
    features = np.dstack([filters.gaussian(rgb, sigma, channel_axis=-1) for sigma in (1, 3)])
    y, x = 16 * (np.indices(rgb.shape[:2]) + 0.5)
    tumour, stroma = (
        shapely.contains_xy(shapes.labelled(label).union(), x, y) for label in ("Tumor", "Stroma")
    )
    scribbled = np.zeros_like(tumour)
    scribbled[len(rgb) // 3] = True
    taught = scribbled & (tumour | stroma)
    judged = (tumour | stroma) & (y > y.mean())
    guess = tumour[taught][KDTree(features[taught]).query(features[judged])[1]]
    assert 2 * (guess & tumour[judged]).sum() / (guess.sum() + tumour[judged].sum()) > 0.75
