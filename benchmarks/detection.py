"""Nucleus detection with default settings beside a plain scikit-image watershed, as F1 at IoU 0.5.

    python benchmarks/detection.py [FOLDER]

FOLDER holds H&E fields at 0.25 microns a pixel in `images/`, and their outlines in `gold/`.
"""

import sys
import time
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy import ndimage
from skimage import color, feature, filters, measure, segmentation

from goldseed.authoring.nuclei.detector import DetectionSettings, NucleusDetector
from goldseed.gold import Shape, Shapes, formats
from goldseed.gold.errors import collect_warnings
from goldseed.gold.images import open_image
from goldseed.gold.masks import trace
from goldseed.grading.matching import Criterion, match

MONUSEG = Path(__file__).parents[2] / "shared/datasets/monuseg"
MPP = 0.25


def fields(folder):
    """Each image with its gold."""
    for path in sorted((folder / "images").iterdir()):
        with collect_warnings():
            gold = formats.read(folder / "gold" / f"{path.stem}.xml")
        yield open_image(path), gold.all_shapes().where(lambda shape: shape.geometry.area > 0)


def f1(found, gold):
    pairs = match(found, gold, Criterion(0.5, labels=False)).pairs
    return 2 * len(pairs.found) / (len(found) + len(gold))


def watershed(image):
    """Haematoxylin, Otsu's threshold, and a watershed from the peaks of the distance to the background."""
    stain = filters.gaussian(color.rgb2hed(image.region(0, 0, image.width, image.height))[..., 0], 2)
    mask = ndimage.binary_fill_holes(
        ndimage.binary_opening(stain > filters.threshold_otsu(stain), iterations=2)
    )
    distance = filters.gaussian(ndimage.distance_transform_edt(mask), 2)
    peaks = feature.peak_local_max(distance, min_distance=8, exclude_border=False)
    markers = np.zeros(mask.shape, int)
    markers[*peaks.T] = np.arange(len(peaks)) + 1
    regions = measure.regionprops(segmentation.watershed(-distance, markers, mask=mask))
    large = [region for region in regions if region.area >= 80]
    return Shapes(Shape.polygon(trace(region.image, region.bbox[1], region.bbox[0])) for region in large)


def main(folder):
    print(f"{'field':26}{'nuclei':>7}{'goldseed':>10}{'no --mpp':>10}{'watershed':>11}{'CPU s':>7}")
    rows = []
    for image, gold in fields(folder):
        start = time.process_time()
        found = NucleusDetector(image, MPP, DetectionSettings()).detect()
        seconds = time.process_time() - start
        unsized = NucleusDetector(image, None, DetectionSettings()).detect()
        rows.append((f1(found, gold), f1(unsized, gold), f1(watershed(image), gold), seconds))
        print(f"{image.path.stem:26}{len(gold):7}" + "{:10.3f}{:10.3f}{:11.3f}{:7.1f}".format(*rows[-1]))
    print(f"{'mean':33}" + "{:10.3f}{:10.3f}{:11.3f}{:7.1f}".format(*map(fmean, zip(*rows, strict=True))))


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else MONUSEG
    main(folder) if folder.exists() else print(f"Skipped: there is no {folder}.")
