"""What a report shows: a card for each miss, and whole items with the misses numbered on them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, zip_longest

import numpy as np
import shapely

from goldseed.gold.display import Html, ground, joined
from goldseed.gold.display.figures import Figure, Layers, Painter, Pen, Still, window_round
from goldseed.gold.errors import InputError
from goldseed.gold.images import open_image
from goldseed.gold.items import Item
from goldseed.gold.labels import scheme
from goldseed.gold.shapes import AREAS, NO_SHAPES, Shapes, ShapeType
from goldseed.gold.source import Pixels
from goldseed.grading.comparison import lookalike_under
from goldseed.grading.misses import Miss
from goldseed.workflows.preview.frames import frames_of
from goldseed.workflows.report.attempt import GradedAttempt, Note
from goldseed.workflows.report.spans import marked_text, timeline

MOST_CARDS = 48
MOST_OF_A_SORT = 16
MOST_ITEMS = 8
GOLD, WORK, LACKING, FAULTY = "#35e05c", "#38b6ff", "#ffe600", "#ff3b30"
_PENS = {
    "gold": Pen(GOLD),
    "yours": Pen(WORK),
    "right": Pen(LACKING, 3, dot=16),
    "wrong": Pen(FAULTY, 3, "7 4", dot=22),
    "left-out": Pen(LACKING, 2.5, shade=0.15),
    "taken-in": Pen(FAULTY, 2.5, shade=0.15),
    "number": Pen("#ffffff", 0, named=True),
}
_CLOSE_UP, _WHOLE = 400, 1200
_LEAST_WINDOW = 110


@dataclass(frozen=True)
class Card:
    number: int
    note: Note
    place: str
    figures: list[Figure]
    text: Html
    hint: str
    wide: bool
    """Whether it shows a whole picture, or two, and so takes two columns."""


class ReportPictures:
    def __init__(self, attempt: GradedAttempt) -> None:
        self.attempt = attempt
        self.gold, self.work = attempt.layers
        labels = scheme(label for project in reversed(attempt.projects) for label in project.labels)
        self._painter = Painter(labels, _PENS)
        self._opened: dict[tuple[str, int | None], Pixels] = {}

    @cached_property
    def chosen(self) -> list[Note]:
        """Those that get a card: some of every sort, in the order of their items."""
        sorts = defaultdict(list)
        for note in self.attempt.notes:
            sorts[note.miss.what].append(note)
        in_turn = zip_longest(*(notes[:MOST_OF_A_SORT] for notes in sorts.values()))
        varied = {id(note) for note in [note for turn in in_turn for note in turn if note][:MOST_CARDS]}
        order = {name: index for index, name in enumerate(self.attempt.items)}
        return sorted(
            (note for note in self.attempt.notes if id(note) in varied),
            key=lambda note: (note.allowed, order.get(note.miss.item, 0), note.miss.frame or 0),
        )

    def _item(self, name: str) -> Item:
        return self.attempt.items.get(name) or Item(name)

    def _pixels(self, item: Item, frame: int | None) -> Pixels:
        if (item.name, frame) not in self._opened:
            self._open(item, frame)
        return self._opened[item.name, frame]

    def _open(self, item: Item, frame: int | None) -> None:
        """A report is still of use where an image has been deleted since."""
        path = self.attempt.media.get(item.name)
        self._opened[item.name, frame] = ground(item, self.gold.get(item.name, NO_SHAPES))
        if path and path.is_file() and item.media == "video":
            wanted = {frame or 0, *(note.miss.frame or 0 for note in self.chosen)}
            self._opened |= {
                (item.name, number): Still(picture) for number, picture in frames_of(path, wanted)
            }
        elif path:
            with suppress(InputError):
                self._opened[item.name, frame] = open_image(path)

    def _layers(self, item: str, frame: int | None, misses: list[Miss]) -> dict[str, Shapes]:
        gold, work = (_on_frame(side.get(item, NO_SHAPES), frame) for side in (self.gold, self.work))
        drawn, pieces = ([miss for miss in misses if miss.shaded == shaded] for shaded in (False, True))
        right = Shapes(shape for miss in drawn for shape in miss.right)
        wrong = Shapes(shape for miss in drawn for shape in miss.yours)
        return {
            "gold": _without(gold, right),
            "yours": _without(work, wrong),
            "left-out": Shapes(shape for miss in pieces for shape in miss.right),
            "taken-in": Shapes(shape for miss in pieces for shape in miss.yours),
            "right": right,
            "wrong": wrong,
        }

    def cards(self) -> Iterator[Card]:
        for number, note in enumerate(self.chosen, 1):
            miss, item = note.miss, self._item(note.miss.item)
            layers = self._layers(item.name, miss.frame, [miss])
            text = _text(item, miss, layers["yours"])
            figures = list(self._figures(item, miss, layers))
            wide = len(figures) > 1 or bool(figures and _needs_whole_picture(miss))
            yield Card(number, note, _place(miss), figures, text, self._hint(miss), wide)

    def _figures(self, item: Item, miss: Miss, layers: Layers) -> Iterator[Figure]:
        if not item.name or item.media in ("text", "audio"):
            return
        pixels = self._pixels(item, miss.frame)
        if miss.picture is not None:
            yield self._painter.over("What you saved", miss.picture, {})
        if not _needs_whole_picture(miss) and (bounds := (miss.right + miss.yours).bounds):
            window = window_round(bounds, _least_window(miss, item, pixels), pixels)
            yield self._painter.close_up("Close up", pixels, layers, window, _CLOSE_UP)
        else:
            yield self._painter.whole(item.name, pixels, layers, 2 * _CLOSE_UP)

    def _hint(self, miss: Miss) -> str:
        """The look-alike that a shape lies on, where it should not be at all."""
        if miss.right or miss.subject.geometry.is_empty or miss.frame is not None:
            return ""
        lookalike = lookalike_under(miss.subject, self._lookalikes.get(miss.item, NO_SHAPES))
        return f"It lies on “{lookalike.label}”, which is a look-alike." if lookalike else ""

    @cached_property
    def _lookalikes(self) -> dict[str, Shapes]:
        return self.attempt.source().with_role("lookalike").shapes

    def whole(self) -> Iterator[Figure]:
        for (name, frame), misses in islice(self._places.items(), MOST_ITEMS):
            yield from self._whole(self._item(name), frame, misses)

    @property
    def total(self) -> int:
        """How many items and frames there are, of which `whole` shows some."""
        return max(len(self._places), len(self.attempt.items))

    @cached_property
    def _places(self) -> dict[tuple[str, int | None], list[Miss]]:
        """The items and frames that could be shown whole. Those with the most misses come first."""
        misses: dict[tuple[str, int | None], list[Miss]] = defaultdict(list)
        for note in self.attempt.notes:
            if note.miss.right or note.miss.yours:
                misses[note.miss.item, note.miss.frame].append(note.miss)
        places = dict(sorted(misses.items(), key=lambda entry: -len(entry[1])))
        faulted = {item for item, _ in places}
        sound = [item for item, shapes in self.gold.items() if shapes and item not in faulted]
        return places | {(item, None): [] for item in sound}

    def _whole(self, item: Item, frame: int | None, misses: list[Miss]) -> Iterator[Figure]:
        if item.media == "video" and frame is None:
            frame = self.gold[item.name][0].frame
        layers = self._layers(item.name, frame, misses)
        layers["number"] = Shapes(
            note.miss.subject.but(name=str(number))
            for number, note in enumerate(self.chosen, 1)
            if (note.miss.item, note.miss.frame) == (item.name, frame)
        )
        caption = item.name + f", frame {frame}" * (frame is not None)
        if item.media == "audio":
            yield timeline(self._painter, caption, self.attempt.media.get(item.name), layers)
        elif item.media != "text":
            yield self._painter.whole(caption, self._pixels(item, frame), layers, _WHOLE)


def _needs_whole_picture(miss: Miss) -> bool:
    """A verdict has no place, and a box of transcribed text means little without the words round it."""
    return not (miss.right + miss.yours).bounds or "text" in miss.subject.attributes


def _least_window(miss: Miss, item: Item, pixels: Pixels) -> float:
    """A point on a photograph needs enough round it to show what it is on."""
    if miss.subject.type is ShapeType.POINT and item.media != "slide":
        return max(_LEAST_WINDOW, min(pixels.width / 2, _CLOSE_UP))
    return _LEAST_WINDOW


def _on_frame(shapes: Shapes, frame: int | None) -> Shapes:
    return shapes if frame is None else shapes.where(lambda shape: shape.frame == frame)


def _without(shapes: Shapes, drawn_apart: Shapes) -> Shapes:
    apart = set(shapely.to_wkb(drawn_apart.geometry))
    return shapes.take(
        np.array([outline not in apart for outline in shapely.to_wkb(shapes.geometry)], dtype=bool)
    )


def _text(item: Item, miss: Miss, standing: Shapes) -> Html:
    """A text's own words or, where a whole picture was to be judged, what is typed into its shapes."""
    if item.media == "text":
        return marked_text(item, miss.right, miss.yours)
    typed = standing.where(lambda shape: shape.type in AREAS and shape.attributes)
    lines = (": ".join(map(str, [shape.label, *shape.attributes.values()])) for shape in typed)
    return joined("" if miss.right or miss.yours else "\n".join(sorted(lines)))


def _place(miss: Miss) -> str:
    words = miss.item + f", frame {miss.frame}" * (miss.frame is not None)
    if bounds := Shapes([miss.subject]).bounds:
        words += " at ({:.0f}, {:.0f})".format(*np.reshape(bounds, (2, 2)).mean(axis=0))
    return words
