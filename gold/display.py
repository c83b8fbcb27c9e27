"""Shapes and gold in a notebook, and the pieces from which other records draw themselves there.

A notebook that is not yet trusted loses its style sheets and inline SVG, so each figure is an `img`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from goldseed.gold.errors import truncated_list
from goldseed.gold.figures import Backdrop, Figure, Painter, Pen, as_text, data_uri, described, window_round
from goldseed.gold.geometry import Bounds
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Label, scheme
from goldseed.gold.shapes import SPANS, Shapes
from goldseed.gold.source import Pixels
from goldseed.gold.tracks import by_frame

QUALITY = 60
"""Of the JPEGs, which a notebook stores."""
GOOD, BAD = "#1a7f37", "#cf222e"
_MOST_ROWS = 12
_PENS = {"shape": Pen()}


class Html(str):
    """Markup, which a notebook renders. Everything else that is given to this module is text."""

    def _repr_html_(self) -> str:
        return str(self)

    def __repr__(self) -> str:
        return "<HTML>"


def joined(*parts: object) -> Html:
    return Html("".join(part if isinstance(part, Html) else as_text(part) for part in parts))


def tag(name: str, *content: object, style: str = "") -> Html:
    """An element.

    >>> print(tag("p", tag("b", 1), " < 2"))
    <p><b>1</b> &lt; 2</p>
    """
    styled = f' style="{as_text(style)}"' if style else ""
    return Html(f"<{name}{styled}>{joined(*content)}</{name}>")


def table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> Html:
    def row(cell: str, values: Sequence[object]) -> Html:
        return tag("tr", *(tag(cell, value, style="text-align: left; padding: 2px 8px") for value in values))

    return tag("table", row("th", head), *(row("td", values) for values in rows))


def judged(words: str, well: bool) -> Html:
    return tag("b", words, style=f"color: {GOOD if well else BAD}")


def swatch(color: str, name: str) -> Html:
    return joined(tag("span", "■ ", style=f"color: {color}"), name)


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


def gallery(figures: Iterable[Figure]) -> Html:
    def card(figure: Figure) -> Html:
        source = data_uri(figure.svg.encode(), "image/svg+xml")
        picture = Html(f'<img src="{source}" width="{figure.width}" alt="{as_text(figure.caption)}">')
        style = (
            f"display: inline-block; vertical-align: top; margin: 0 6px 6px 0; max-width: {figure.width}px"
        )
        return tag("div", picture, tag("div", tag("small", figure.caption)), style=style)

    return tag("div", *map(card, figures))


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


def show(gold: Gold, images: Mapping[str, Path] = {}, *, window: Bounds | None = None, most: int = 6) -> Html:
    """The first few items with their shapes, for a notebook: whole, or just a window of each.

    `images` gives the files by item name. An item that has none is drawn on a plain ground.
    """
    from goldseed.gold.images import open_image

    sheets = sorted(gold.sheets(), key=lambda sheet: not sheet[1])
    pictured = [sheet for sheet in sheets if sheet[0].media not in ("text", "audio")][:most]
    painter, side = Painter(scheme(gold.labels, gold.all_shapes()), _PENS, QUALITY), side_for(len(pictured))

    def figure(item: Item, shapes: Shapes) -> Figure:
        known = item.name in images and item.media != "video"
        pixels = open_image(images[item.name]) if known else ground(item, shapes)
        layers = {"shape": first_frame(shapes)}
        tags = written_out(item, shapes.where(lambda shape: shape.geometry.is_empty))
        caption = f"{item.name}: {tags}" if tags else item.name
        return painter.close_up(caption, pixels, layers, window or (0, 0, pixels.width, pixels.height), side)

    worded = [_row(item, shapes) for item, shapes in sheets if item.media in ("text", "audio")][:most]
    rest = len(sheets) - len(pictured) - len(worded)
    return joined(
        gallery(figure(*sheet) for sheet in pictured),
        table(("Item", "Labels"), worded) if worded else "",
        tag("p", f"and {rest:,} more items") if rest else "",
        legend(painter.labels, gold.all_shapes()),
    )


def ground(item: Item, shapes: Shapes) -> Pixels:
    """What to draw on where an item's image is not at hand."""
    return Backdrop(item.width, item.height) if item.width and item.height else Backdrop.behind(shapes)


def _row(item: Item, shapes: Shapes) -> tuple[str, str]:
    return str(item.data.get("text", item.name))[:300], written_out(item, shapes)
