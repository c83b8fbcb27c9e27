"""Pedestrians on a zebra crossing, as an H.264 video with a track for each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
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

_TOPS = ("#d62a24", "#2462d0", "#f2cc20", "#24a04a", "#f2f2ee", "#9a3cc0", "#f57c14", "#30c8d4")
"""One each, so that nobody can be taken for another."""
_CROSSING_Y, _PATH_SPACING, _PASSING_GAP = 17.0, 1.2, 0.6
_WAITING = ((-0.5, "car", 8), (-1.5, "bus", 13), (-0.5, "car", 15), (1.5, "car", 30), (0.5, "truck", 45))
"""The lane of each vehicle, and how far beyond the crossing it stands."""
_POSES_PER_STRIDE = 32
_ROOM_AT_MEETINGS = 1.2
_TRIES = 2000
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
            stream.width, stream.height, stream.pix_fmt = self.width, self.height, "yuv420p"
            for number in range(len(self._scenes)):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(self.frame(number), format="rgb24")))
                progress("Rendering video frames", number + 1, len(self._scenes))
            container.mux(stream.encode())


@dataclass(frozen=True)
class _Walk:
    """A steady walk across the road, which passes x at some frame."""

    frame: float
    x: float
    y: float
    speed: float
    """Metres a frame, to the right."""

    def x_at(self, frame: float) -> float:
        return self.x + self.speed * (frame - self.frame)


@dataclass(frozen=True)
class _Pedestrian:
    walk: _Walk
    outfit: Outfit
    colours: dict[str, str]
    stature: float
    first_step: float

    def at(self, frame: int, kerb: float) -> Subject:
        x = self.walk.x_at(frame)
        phase = self.first_step + frame * abs(self.walk.speed) / (STRIDE * self.stature)
        body = figure(
            self.outfit, walking(round(phase * _POSES_PER_STRIDE) % _POSES_PER_STRIDE / _POSES_PER_STRIDE)
        )
        step_up = KERB * min(max((abs(x) - kerb) / 0.4 + 1, 0), 1)
        pose = shift(x, self.walk.y, step_up, 0 if self.walk.speed > 0 else 180, self.stature)
        return Subject(Thing(body.mesh, pose, self.colours), PERSON.name)


def crossing(
    rng: np.random.Generator,
    name: str = "intersection-cam.mp4",
    *,
    frames: int = 400,
    window: tuple[int, int] = (100, 300),
    meetings: int = 3,
    size: Size = (640, 360),
) -> Source:
    """A fixed camera's view of twice `meetings` people, each in a top of their own colour.

    Tracks "1" and "2" pass each other, with nobody else near, then "3" and "4", and so on, at frames spread
    over the window. Others pass by chance. A track has a box round the whole person, hidden parts included,
    in each frame that shows them, and an `outside` box once they have left.
    """
    _check(frames, window, meetings, size)
    street = Street.laid_out(rng, lanes=4, crossing=_CROSSING_Y)
    camera = Camera(size, (rng.uniform(-0.5, 0.5), 0, 4.4), rng.uniform(-2, 2), 7.5, 58)
    empty = SceneBuilder(camera, [*street.scenery, *_waiting_traffic(rng)])
    people = list(_dressed(rng, _walks(rng, window, meetings)))
    light, film = replace(NOON, azimuth=rng.uniform(245, 295)), int(rng.integers(256))
    scenes, sightings = [], []
    for frame in range(frames):
        stage = empty.copy()
        for person in people:
            stage.put(person.at(frame, street.kerb))
        scenes.append(Scene(camera, stage.things, light, street.reach, film))
        sightings.append(list(_boxes(stage)))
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
    if not 1 <= meetings <= len(_TOPS) // 2:
        raise InputError(f"cannot stage {meetings} meetings", f"Ask for 1 to {len(_TOPS) // 2}.")


def _waiting_traffic(rng: np.random.Generator) -> Iterator[Thing]:
    for lane, label, y in _WAITING:
        yield road_user(rng, label, shift(lane * LANE, _CROSSING_Y + y, heading=np.sign(lane) * 90)).thing


def _walks(rng: np.random.Generator, window: tuple[int, int], meetings: int) -> list[_Walk]:
    """Pairs that walk towards each other, and meet where nobody else is."""
    for _ in range(_TRIES):
        moments = np.linspace(*window, meetings + 2)[1:-1]
        moments += rng.uniform(-0.06, 0.06, meetings) * np.ptp(window)
        paths = _CROSSING_Y + _PATH_SPACING * (rng.permutation(meetings) - (meetings - 1) / 2)
        walks = [
            _Walk(frame, x, y + way * _PASSING_GAP / 2, way * rng.uniform(0.85, 1.1) / FRAME_RATE)
            for frame, x, y in zip(moments, rng.uniform(-2.2, 2.2, meetings), paths, strict=True)
            for way in (-1, 1)
        ]
        near = [abs(other.x_at(one.frame) - one.x) < _ROOM_AT_MEETINGS for one in walks for other in walks]
        if sum(near) == 2 * len(walks):  # each is near only itself and its partner
            return walks
    raise InputError(f"found no room for {meetings} separate meetings", "Give a longer window.")


def _dressed(rng: np.random.Generator, walks: Sequence[_Walk]) -> Iterator[_Pedestrian]:
    tops = rng.permutation(_TOPS[: len(walks)]).tolist()  # so that the colours do not say who meets whom
    for walk, top, outfit in zip(walks, tops, rng.permutation(len(OUTFITS)), strict=False):
        colours = complexion_and_clothes(rng) | {"top": top, "extra": top}
        yield _Pedestrian(walk, OUTFITS[outfit], colours, rng.uniform(0.94, 1.05), rng.random())


def _boxes(stage: SceneBuilder) -> Iterator[Shape | None]:
    for one in stage.sightings:
        shape = Shape.box(stage.clipped(one.whole), PERSON.name, occluded=one.hidden >= PLAINLY_HIDDEN[0])
        yield shape if one.area else None


def _track(name: str, boxes: Sequence[Shape | None]) -> Iterator[Shape]:
    last = None
    for frame, box in enumerate(boxes):
        if box:
            yield box.but(frame=frame, track=name)
        elif last:
            yield last.but(frame=frame, track=name, outside=True)
        last = box
