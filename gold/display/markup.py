"""The pieces of HTML from which records draw themselves in a notebook.

A notebook that is not yet trusted loses its style sheets and inline SVG, so each figure is an `img`.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from goldseed.gold.display.figures import Figure, as_text, data_uri

GOOD, BAD = "#1a7f37", "#cf222e"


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


def gallery(figures: Iterable[Figure]) -> Html:
    def card(figure: Figure) -> Html:
        source = data_uri(figure.svg.encode(), "image/svg+xml")
        picture = Html(f'<img src="{source}" width="{figure.width}" alt="{as_text(figure.caption)}">')
        style = (
            f"display: inline-block; vertical-align: top; margin: 0 6px 6px 0; max-width: {figure.width}px"
        )
        return tag("div", picture, tag("div", tag("small", figure.caption)), style=style)

    return tag("div", *map(card, figures))
