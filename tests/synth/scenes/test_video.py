import av
import numpy as np
import pytest
import shapely

from goldseed.gold.errors import InputError
from goldseed.synth.scenes import crossing

NAME = "intersection-cam.mp4"


@pytest.mark.parametrize("seed", range(4))
def test_three_pairs_meet_alone_in_the_window_and_nobody_leaves_it(seed):
    shapes = crossing(np.random.default_rng(seed)).gold.shapes[NAME]
    boxes = {(shape.track, shape.frame): shape for shape in shapes if not shape.outside}
    assert all((track, frame) in boxes for track in "123456" for frame in range(100, 301))
    for pair in ("12", "34", "56"):
        gaps = [
            np.diff([boxes[one, frame].geometry.centroid.x for one in pair])[0] for frame in range(100, 301)
        ]
        assert gaps[0] * gaps[-1] < 0
        frame = 100 + int(np.abs(gaps).argmin())
        both = shapely.union_all([boxes[one, frame].geometry for one in pair])
        assert {track for track in "123456" if boxes[track, frame].geometry.intersects(both)} == set(pair)
        assert any(boxes[one, frame].occluded for one in pair)


def test_a_track_ends_with_one_outside_box_when_its_walker_leaves():
    shapes = crossing(np.random.default_rng(0), frames=500, window=(20, 60), meetings=1).gold.shapes[NAME]
    for name in "12":
        track = shapes.where(lambda shape, name=name: shape.track == name)
        assert [shape.frame for shape in track] == list(range(len(track)))
        assert [shape.outside for shape in track] == [False] * (len(track) - 1) + [True]


def test_the_file_is_repeatable_h264_that_shows_each_walker_in_their_box(tmp_path):
    for file in ("first", "second"):
        source = crossing(np.random.default_rng(0), frames=24, window=(16, 23), meetings=1)
        source.media[NAME].save(tmp_path / file)
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
    with av.open(str(tmp_path / "first")) as container:
        assert container.streams.video[0].codec_context.name == "h264"
        frames = [frame.to_ndarray(format="rgb24").astype(int) for frame in container.decode(video=0)]
    assert len(frames) == source.gold.item(NAME).frames == 24
    assert np.abs(frames[20] - source.media[NAME].frame(20)).mean() < 5
    tops = []
    for shape in source.gold.shapes[NAME].where(lambda shape: shape.frame == 0):
        left, top, right, bottom = map(round, shape.bounds)
        red, _, blue = frames[0][top:bottom, left:right].T
        tops.append((np.mean(red - blue > 50), np.mean(blue - red > 50)))
    in_blue, in_red = sorted(tops)
    assert in_blue[1] > 0.03 and in_red[0] > 0.03


@pytest.mark.parametrize(
    ("options", "message"),
    [({"size": (641, 360)}, "even"), ({"frames": 200}, "no window"), ({"meetings": 11}, "1 to 10")],
)
def test_what_cannot_be_filmed_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        crossing(np.random.default_rng(0), **options)
