import numpy as np
import pytest
import shapely

from goldseed.gold.errors import InputError
from goldseed.gold.geometry import as_array
from goldseed.synth.slides.outlines import Room, blob
from goldseed.synth.slides.patterns import Branching, Packed, Scattered

PATTERNS = [
    Scattered(90, (10, 30)),
    Packed(90, (6, 14)),
    Branching(80, 0.4),
    Branching(80, 0.2, channels=True),
]


@pytest.mark.parametrize("pattern", PATTERNS, ids=repr)
@pytest.mark.parametrize("radius", [12, 150, 600])
def test_structures_are_valid_apart_and_inside_their_region(pattern, radius):
    rng = np.random.default_rng(radius)
    region = blob(rng, (0, 0), radius, roughness=0.4)
    outlines = pattern.outlines(rng, region, as_array([]))
    assert len(outlines) or radius < 100
    assert shapely.is_valid(outlines).all()
    assert shapely.contains(region.buffer(5), outlines).all()
    assert shapely.union_all(outlines).area == pytest.approx(shapely.area(outlines).sum(), rel=1e-3)


@pytest.mark.parametrize("pattern", PATTERNS[2:], ids=repr)
def test_a_branching_pattern_covers_most_of_its_share(pattern):
    outlines = pattern.outlines(np.random.default_rng(0), shapely.box(0, 0, 2000, 2000), as_array([]))
    assert 0.65 < shapely.area(outlines).sum() / 2000**2 / pattern.share < 1.1


def test_a_room_keeps_blobs_apart_until_it_is_full():
    room, blobs = Room(np.random.default_rng(0), shapely.box(0, 0, 1500, 1500), gap=60), []
    with pytest.raises(InputError, match="no room"):
        for _ in range(100):
            blobs.append(room.blob(150))
    assert len(blobs) > 5
    assert min(one.distance(other) for index, one in enumerate(blobs) for other in blobs[:index]) > 25
