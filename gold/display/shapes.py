"""Shapes and gold in a notebook."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from goldseed.gold import notebook
from goldseed.gold.display.figures import (
    Backdrop,
    Figure,
    Painter,
    Pen,
    described,
    window_round,
)
from goldseed.gold.display.markup import Html, gallery, joined, swatch, table, tag
from goldseed.gold.errors import truncated_list
from goldseed.gold.geometry import Bounds
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Label, scheme
from goldseed.gold.shapes import SPANS, Shape, Shapes
from goldseed.gold.source import Pixels
from goldseed.gold.tracks import by_frame

QUALITY = 60
"""Of the JPEGs, which a notebook stores."""
_MOST_ROWS = 12
_PENS = {"shape": Pen()}


def legend(labels: Iterable[Label], shapes: Shapes) -> Html:
    """Each label in use, with its colour and its count."""
    counts = Counter(shapes.labels)
    keys = [
        swatch(
            "#{:02x}{:02x}{:02x}".format(*label.rgb), f"{label.name or 'no label'} ({counts[label.name]:,})"
        )
        for label in (*labels, Label(""))
        if counts[label.name]
    ]
    return tag("p", *(joined(key, "\u2003") for key in keys))


def side_for(count: int) -> int:
    """The length of a figure's side, so that a few fill a notebook's width."""
    return {1: 720, 2: 440}.get(count, 300)


def first_frame(shapes: Shapes) -> Shapes:
    """A video's shapes on the first frame that has any. A still's are returned as they are."""
    frames = by_frame(shapes) if any(shape.frame is not None for shape in shapes) else {}
    return frames[min(frames)] if frames else shapes


def written_out(item: Item, shapes: Shapes) -> str:
    """Tags and spans in words. A span of a text is quoted."""
    words = []
    for shape in shapes:
        if shape.type in SPANS:
            start, _, end, _ = shape.bounds
            quoted = str(item.data.get("text", ""))[max(int(start), 0) : int(end)]
            words.append(f"{shape.label} “{quoted}”" if quoted else f"{shape.label} {start:g}–{end:g}")
        else:
            words.append(shape.label or str(shape.type))
    return truncated_list(words, _MOST_ROWS)


@notebook.html.register(Shapes)
def sketch(shapes: Shapes) -> Html:
    """Shapes with no image: drawn if they have a place in one, and else listed."""
    shown = first_frame(shapes)
    if not (bounds := shown.bounds):
        rows = [(shape.type, written_out(Item(""), Shapes([shape]))) for shape in list(shapes)[:_MOST_ROWS]]
        return joined(tag("p", f"{len(shapes):,} shapes"), table(("Type", "Label"), rows))
    labels, lone = scheme((), shapes), len(shapes) == 1
    caption = "({:.0f}, {:.0f}) to ({:.0f}, {:.0f})".format(*bounds)
    caption = f"{shapes[0].type} {described(shapes[0])}, {caption}" if lone else caption
    figure = Painter(labels, _PENS).close_up(
        caption, Backdrop.behind(shown), {"shape": shown}, window_round(bounds, 8), 200 if lone else 360
    )
    return joined(gallery([figure]), "" if lone else legend(labels, shapes))


@notebook.html.register(Shape)
def _sketch_alone(shape: Shape) -> Html:
    return sketch(Shapes([shape]))


@notebook.html.register(Gold)
def _gold_html(gold: Gold) -> Html:
    return show(gold)


def show(gold: Gold, images: Mapping[str, Path] = {}, *, window: Bounds | None = None, most: int = 6) -> Html:
    """The first few items with their shapes, for a notebook: whole, or just a window of each.

    `images` gives the files by item name. An item that has none is drawn on a plain ground.
    """
    from goldseed.gold.images import open_image

    pairs = sorted(gold.sheets(), key=lambda pair: not pair[1])
    pictured = [(item, shapes) for item, shapes in pairs if item.media not in ("text", "audio")][:most]
    painter, side = Painter(scheme(gold.labels, gold.all_shapes()), _PENS, QUALITY), side_for(len(pictured))

    def figure(item: Item, shapes: Shapes) -> Figure:
        known = item.name in images and item.media != "video"
        pixels = open_image(images[item.name]) if known else ground(item, shapes)
        layers = {"shape": first_frame(shapes)}
        tags = written_out(item, shapes.where(lambda shape: shape.geometry.is_empty))
        caption = f"{item.name}: {tags}" if tags else item.name
        return painter.close_up(caption, pixels, layers, window or (0, 0, pixels.width, pixels.height), side)

    worded = [_row(item, shapes) for item, shapes in pairs if item.media in ("text", "audio")][:most]
    rest = len(pairs) - len(pictured) - len(worded)
    return joined(
        gallery(figure(item, shapes) for item, shapes in pictured),
        table(("Item", "Labels"), worded) if worded else "",
        tag("p", f"and {rest:,} more items") if rest else "",
        legend(painter.labels, gold.all_shapes()),
    )


def ground(item: Item, shapes: Shapes) -> Pixels:
    """What to draw on where an item's image is not at hand."""
    return Backdrop(item.width, item.height) if item.width and item.height else Backdrop.behind(shapes)


def _row(item: Item, shapes: Shapes) -> tuple[str, str]:
    return str(item.data.get("text", item.name))[:300], written_out(item, shapes)
