"""Choosing what a preview shows: flaws close up, some items whole, slides at power, and frames of videos."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import shapely

from goldseed.fixtures.task import Exercise
from goldseed.gold.display import written_out
from goldseed.gold.display.figures import Figure, Painter, Pen, window_round
from goldseed.gold.geometry import point_inside
from goldseed.gold.items import Item
from goldseed.gold.labels import scheme
from goldseed.gold.shapes import NO_SHAPES, Shapes
from goldseed.gold.source import Pixels, Source
from goldseed.gold.tracks import by_frame
from goldseed.grading.key import Flaw
from goldseed.workflows.preview.frames import frames_of

MOST_FLAWS = 24
MOST_ITEMS = 8
_CLOSE_UP = 360
_POWERS = {"5x": 2.0, "20x": 0.5}
"""Microns per pixel."""
_PENS = {
    "gold": Pen(),
    "given": Pen(dash="5 4"),
    "missed": Pen("#fff200", 3, shade=0.3, dot=12),
    "flaws": Pen("#fff200", 3, "7 4", dot=12),
}


def _flaws_of(exercise: Exercise) -> tuple[Flaw, ...]:
    """Where the solver only gives verdicts, the flaws are known to the rubric alone."""
    known = (getattr(check, "flaws", ()) for check in exercise.rubric.checks)
    return exercise.flaws or next(filter(None, known), ())


def _marked(flaws: Iterable[Flaw]) -> dict[str, Shapes]:
    """The wrong shapes, and the objects that were left with none."""
    flaws = list(flaws)
    return {
        "missed": Shapes(shape for flaw in flaws if not flaw.wrong for shape in flaw.right),
        "flaws": Shapes(shape for flaw in flaws for shape in flaw.wrong),
    }


class Views:
    def __init__(self, source: Source, exercise: Exercise) -> None:
        self.source, self.flaws = source, _flaws_of(exercise)
        projects = exercise.start.projects
        self.given = {item: shapes for project in projects for item, shapes in project.current().items()}
        self.labels = scheme(
            [*source.gold.labels, *(label for project in projects for label in project.labels)]
        )
        self._painter = Painter(self.labels, _PENS)

    def _layers(self, item: str) -> dict[str, Shapes]:
        layers = {
            "gold": self.source.gold.shapes.get(item, NO_SHAPES),
            "given": self.given.get(item, NO_SHAPES),
        }
        return layers | _marked(flaw for flaw in self.flaws if flaw.item == item)

    def flaw_figures(self) -> Iterator[Figure]:
        """A flaw in a video is shown on its frame instead."""
        videos = {item.name for item in self.source.gold.items if item.media == "video"}
        for flaw in [flaw for flaw in self.flaws if flaw.item not in videos][:MOST_FLAWS]:
            pixels, bounds = self.source.media.get(flaw.item), (flaw.right + flaw.wrong).bounds
            if isinstance(pixels, Pixels) and bounds:
                caption = flaw.place + f"; margin {flaw.margin:.2f}" * bool(flaw.margin)
                layers = {"gold": flaw.right} | _marked([flaw])
                yield self._painter.close_up(
                    caption, pixels, layers, window_round(bounds, 90, pixels), _CLOSE_UP
                )

    def item_figures(self) -> Iterator[Figure]:
        """Flawed items first, then others from all through the set."""
        flawed = {flaw.item for flaw in self.flaws}
        items = self.source.gold.items
        spread = items[:: max(1, len(items) // MOST_ITEMS)]
        chosen = {item.name: item for item in (*(item for item in items if item.name in flawed), *spread)}
        for item in list(chosen.values())[:MOST_ITEMS]:
            media = self.source.media.get(item.name)
            if item.media == "video":
                yield from self._frames(item)
            elif isinstance(media, Pixels):
                yield self._painter.whole(item.name, media, self._layers(item.name), 1400)

    def power_figures(self) -> Iterator[Figure]:
        """Each label of the first slides, at low and high power."""
        for item in [item for item in self.source.gold.items if item.media == "slide"][:2]:
            layers, pixels = self._layers(item.name), self.source.pixels(item.name)
            for label in (label for label in self.source.gold.labels if label.role != "tissue"):
                if shapes := sorted(layers["gold"].labelled(label.name).geometry, key=shapely.area):
                    x, y = point_inside(shapes[len(shapes) // 2])
                    for power, mpp in _POWERS.items():
                        window = window_round((x, y, x, y), _CLOSE_UP * mpp / (item.mpp or _POWERS["20x"]))
                        caption = f"{label.name} at {power if item.mpp else 'about ' + power} in {item.name}"
                        yield self._painter.close_up(caption, pixels, layers, window, _CLOSE_UP)

    def _frames(self, item: Item) -> Iterator[Figure]:
        shapes = self._layers(item.name)
        layers = {name: by_frame(shapes[name], item.frames) for name in ("gold", "given")}
        layers["flaws"] = by_frame(shapes["flaws"].but(track=None))
        with tempfile.TemporaryDirectory() as folder:
            self.source.media[item.name].save(path := Path(folder, Path(item.name).name))
            numbers = {*range(0, item.frames, max(1, item.frames // MOST_ITEMS)), *layers["flaws"]}
            for number, picture in frames_of(path, numbers):
                shown = {name: frames.get(number, NO_SHAPES) for name, frames in layers.items()}
                yield self._painter.over(f"{item.name}, frame {number}", picture, shown)

    def texts(self) -> Iterator[tuple[str, str, str]]:
        """Each text with its gold labels and those that the solver is given."""
        for item, gold in self.source.gold.sheets():
            if item.media == "text":
                given = self.given.get(item.name, NO_SHAPES)
                yield str(item.data.get("text", "")), written_out(item, gold), written_out(item, given)
