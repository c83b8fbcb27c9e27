"""Pedestrians on a zebra crossing, as an H.264 video with a track for each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, cycle
from pathlib import Path

import numpy as np

from goldseed.gold.errors import InputError
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Shape, ShapeType
from goldseed.gold.source import Progress, Rgb, Source, silent
from goldseed.synth.scenes.cast import OUTFITS, complexion_and_clothes, road_user
from goldseed.synth.scenes.engine.builder import PLAINLY_HIDDEN, SceneBuilder, Subject
from goldseed.synth.scenes.engine.camera import Camera, Size
from goldseed.synth.scenes.engine.light import NOON
from goldseed.synth.scenes.engine.mesh import Thing, shift
from goldseed.synth.scenes.engine.render import Scene
from goldseed.synth.scenes.models.people import STRIDE, Outfit, figure, walking
from goldseed.synth.scenes.pictures import AUTHOR, Picture, check_size
from goldseed.synth.scenes.sites import KERB, LANE, Street

FRAME_RATE = 25
PERSON = Label("person", type=ShapeType.BOX)

_TOPS = (
    ("#d62a24", "#2462d0"), ("#f2cc20", "#9a3cc0"), ("#f2f2ee", "#24a04a"),
    ("#f57c14", "#30c8d4"), ("#f08cc0", "#22242a"), ("#a8e030", "#7a3a24"),
    ("#e01ea0", "#9ee8c4"), ("#182a70", "#e0c090"), ("#0c5a34", "#c4b0f4"), ("#8c8c90", "#781430"),
)  # fmt: skip
"""One each, so that nobody can be taken for another. The two who meet are in contrast."""
_CROSSING_Y, _PATH_SPACING, _PASSING_GAP = 17.0, 0.7, 0.5
SIDESTEP_FRAMES = 16
"""Before and after a meeting, in which the two make way for each other."""
_WAITING = ((-0.5, "car", 8), (-1.5, "bus", 13), (-0.5, "car", 15), (1.5, "car", 30), (0.5, "truck", 45))
"""The lane of each vehicle, and how far beyond the crossing it stands."""
_POSES_PER_STRIDE = 32
_ROOM_AT_MEETINGS = 1.0
_WIDEST = 9
"""More meetings than this lie no further apart, or some would be out of view."""
_TRIES = 200
# One thread and no look-ahead tree make the bytes repeatable; no B-frames make frames easy to seek.
_ENCODER = {"crf": "20", "preset": "veryfast", "x264-params": "threads=1:bframes=0:mbtree=0:keyint=50"}


class Video(Picture):
    """Scenes that follow one another. As a picture, it is its first frame."""

    def __init__(self, scenes: Sequence[Scene]) -> None:
        super().__init__(scenes[0].camera.size, scenes[0].render, "mp4")
        self._scenes = scenes

    def frame(self, number: int) -> Rgb:
        return self._scenes[number].render()

    def save(self, path: Path, progress: Progress = silent) -> None:
        import av

        options = {"fflags": "+bitexact", "movflags": "+faststart"}
        with av.open(str(path), "w", format="mp4", options=options) as container:
            stream = container.add_stream("libx264", FRAME_RATE, _ENCODER)
            codec = stream.codec_context
            codec.width, codec.height, codec.pix_fmt = self.width, self.height, "yuv420p"
            for number in range(len(self._scenes)):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(self.frame(number), format="rgb24")))
                progress("Rendering video frames", number + 1, len(self._scenes))
            container.mux(stream.encode())


@dataclass(frozen=True)
class _Walk:
    """A steady walk across the road, which meets another at x on some frame."""

    frame: int
    x: float
    y: float
    speed: float
    """Metres a frame, to the right, until the meeting."""
    turns_back: bool = False

    def speed_at(self, frame: int) -> float:
        return -self.speed if self.turns_back and frame >= self.frame else self.speed

    def place_at(self, frame: int) -> tuple[float, float]:
        """The step aside is along the camera's line of sight, so that it hardly moves the box."""
        x = self.x + self.speed_at(frame) * (frame - self.frame)
        aside = min(max(1.6 * (1 - abs(frame - self.frame) / SIDESTEP_FRAMES), 0), 1)
        y = self.y + aside * float(np.sign(self.speed)) * _PASSING_GAP / 2
        return x * y / self.y, y

    def is_near(self, other: _Walk) -> bool:
        """Whether the camera sees the other close to this one's meeting."""
        x, y = other.place_at(self.frame)
        return abs(x / y - self.x / self.y) * _CROSSING_Y < _ROOM_AT_MEETINGS


_Pair = tuple[_Walk, _Walk]


@dataclass(frozen=True)
class _Pedestrian:
    walk: _Walk
    outfit: Outfit
    colours: dict[str, str]
    stature: float
    first_step: float

    def at(self, frame: int, kerb: float) -> Subject:
        x, y = self.walk.place_at(frame)
        phase = self.first_step + frame * abs(self.walk.speed) / (STRIDE * self.stature)
        moment = round(phase * _POSES_PER_STRIDE) % _POSES_PER_STRIDE
        body = figure(self.outfit, walking(moment / _POSES_PER_STRIDE))
        step_up = KERB * min(max((abs(x) - kerb) / 0.4 + 1, 0), 1)
        pose = shift(x, y, step_up, 0 if self.walk.speed_at(frame) > 0 else 180, self.stature)
        return Subject(Thing(body.mesh, pose, self.colours), PERSON.name)


def crossing(
    rng: np.random.Generator,
    name: str = "intersection-cam.mp4",
    *,
    frames: int = 400,
    window: tuple[int, int] = (100, 300),
    meetings: int = 3,
    turning_back: int = 0,
    size: Size = (640, 360),
) -> Source:
    """A fixed camera's view of twice `meetings` people, each in a top of their own colour.

    Tracks "1" and "2" meet in the window, with nobody else near, as do "3" and "4", and so on. Others pass by
    chance. `turning_back` of the pairs each go back the way they came. The two of a pair have one build and
    one gait, so only their colours show whether they passed or turned. A track has a box round the whole
    person, hidden parts included, in each frame that shows them, and an `outside` box once they have left.
    """
    _check(frames, window, meetings, size)
    street = Street.laid_out(rng, lanes=4, crossing=_CROSSING_Y)
    camera = Camera(size, (rng.uniform(-0.5, 0.5), 0, 4.4), rng.uniform(-2, 2), 7.5, 58)
    empty = SceneBuilder(camera, [*street.scenery, *_waiting_traffic(rng)])
    people = list(_dressed(rng, _pairs(rng, window, meetings, turning_back)))
    light, film = replace(NOON, azimuth=rng.uniform(245, 295)), int(rng.integers(256))
    scenes, sightings = [], []
    for frame in range(frames):
        scene = empty.copy()
        for person in people:
            scene.put(person.at(frame, street.kerb))
        scenes.append(Scene(camera, scene.things, light, street.reach, film))
        sightings.append(list(_boxes(scene)))
    tracks = [_track(str(n), boxes) for n, boxes in enumerate(zip(*sightings, strict=True), start=1)]
    item = Item(name, *size, media="video", frames=frames)
    gold = Gold.of([(item, [shape for track in tracks for shape in track])], [PERSON], AUTHOR)
    return Source(gold, {name: Video(scenes)})


def _check(frames: int, window: tuple[int, int], meetings: int, size: Size) -> None:
    check_size(size)
    if size[0] % 2 or size[1] % 2:
        raise InputError(f"H.264 cannot hold {size[0]} x {size[1]} pixels", "Give an even width and height.")
    if not 0 <= window[0] < window[1] < frames:
        raise InputError(
            f"frames {window[0]} to {window[1]} are no window of {frames} frames",
            "Give one within the video.",
        )
    if not 1 <= meetings <= len(_TOPS):
        raise InputError(f"cannot show {meetings} meetings", f"Ask for 1 to {len(_TOPS)}.")


def _waiting_traffic(rng: np.random.Generator) -> Iterator[Thing]:
    for lane, label, y in _WAITING:
        yield road_user(rng, label, shift(lane * LANE, _CROSSING_Y + y, heading=np.sign(lane) * 90)).thing


def _pairs(rng: np.random.Generator, window: tuple[int, int], count: int, turning_back: int) -> list[_Pair]:
    """Pairs that walk towards each other, and meet where nobody else is."""
    paths = _CROSSING_Y + _PATH_SPACING * (rng.permutation(count) - (count - 1) / 2)
    turning = rng.permutation(count) < turning_back
    pairs: list[_Pair] = []
    for attempt in range(_TRIES**2):
        if attempt % _TRIES == 0:
            pairs = []  # those placed so far leave no room
        frame = round(window[0] + rng.uniform(0.25, 0.75) * (window[1] - window[0]))
        y = float(paths[len(pairs)])
        x = rng.uniform(-0.75, 0.75) * min(count, _WIDEST) * y / _CROSSING_Y  # the view widens with distance
        speed = rng.uniform(0.8, 1.0) / FRAME_RATE
        leftward = _Walk(frame, x, y, -speed, bool(turning[len(pairs)]))
        pair = leftward, replace(leftward, speed=speed)
        if not any(new.is_near(old) or old.is_near(new) for new in pair for old in chain(*pairs)):
            pairs.append(pair)
        if len(pairs) == count:
            return pairs
    raise InputError(f"found no room for {count} separate meetings", "Give a longer window.")


def _dressed(rng: np.random.Generator, pairs: Sequence[_Pair]) -> Iterator[_Pedestrian]:
    for pair, tops, outfit in zip(pairs, _TOPS, cycle(rng.permutation(len(OUTFITS))), strict=False):
        stature, first_step = rng.uniform(0.94, 1.05), rng.random()
        for walk, top in zip(pair, rng.permutation(tops).tolist(), strict=True):
            colours = complexion_and_clothes(rng) | {"top": top, "extra": top}
            yield _Pedestrian(walk, OUTFITS[outfit], colours, stature, first_step)


def _boxes(scene: SceneBuilder) -> Iterator[Shape | None]:
    for seen in scene.sightings:
        shape = Shape.box(scene.clipped(seen.whole), PERSON.name, occluded=seen.hidden >= PLAINLY_HIDDEN[0])
        yield shape if seen.area else None


def _track(name: str, boxes: Sequence[Shape | None]) -> Iterator[Shape]:
    last = None
    for frame, box in enumerate(boxes):
        if box:
            yield box.but(frame=frame, track=name)
        elif last:
            yield last.but(frame=frame, track=name, outside=True)
        last = box
