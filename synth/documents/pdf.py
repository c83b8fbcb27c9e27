"""Markdown as a PDF: headings, paragraphs, lists, tables, and rows of captioned pictures."""

from __future__ import annotations

import io
from collections.abc import Iterator, Mapping
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode as Node
    from reportlab.platypus import Flowable

_MARGIN, _WIDTH = 56, 483
"""In points, on A4."""
_INLINE = {"strong": "<b>{}</b>", "em": "<i>{}</i>", "code_inline": '<font face="Courier-Bold">{}</font>'}
_HEADING_SIZES = {"h1": 20, "h2": 13}


def to_pdf(markdown: str, pictures: Mapping[str, bytes] = {}) -> bytes:
    """`pictures` are by link. A paragraph of pictures becomes a row, with their alt texts as captions."""
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode
    from reportlab.lib.pagesizes import A4
    from reportlab.platypus import SimpleDocTemplate

    blocks = SyntaxTreeNode(MarkdownIt("js-default").parse(markdown)).children
    title = next((block.children[0].content for block in blocks if block.type == "heading"), "")
    stream = io.BytesIO()
    document = SimpleDocTemplate(
        stream, pagesize=A4, invariant=True, title=title, author="goldseed",
        leftMargin=_MARGIN, rightMargin=_MARGIN, topMargin=_MARGIN, bottomMargin=_MARGIN,
    )  # fmt: skip
    document.build([part for block in blocks for part in _parts(block, pictures)])
    return stream.getvalue()


def _parts(block: Node, pictures: Mapping[str, bytes]) -> Iterator[Flowable]:
    if block.type == "heading":
        size = _HEADING_SIZES.get(block.tag, 11)
        yield _paragraph(f"<b>{_markup(block)}</b>", size, spaceBefore=12, keepWithNext=True)
    elif block.type in ("bullet_list", "ordered_list"):
        for number, entry in enumerate(block.children, 1):
            bullet = f"{number}." if block.type == "ordered_list" else "•"
            yield _paragraph(_markup(entry), bullet=bullet, leftIndent=16, spaceAfter=3)
    elif block.type == "table":
        yield _table(block)
    elif images := [node for node in block.walk() if node.type == "image"]:
        yield _row_of(images, pictures)
    else:
        introduces_table = block.next_sibling is not None and block.next_sibling.type == "table"
        yield _paragraph(_markup(block), keepWithNext=introduces_table)


def _markup(node: Node) -> str:
    """A node's text in reportlab's own markup."""
    if node.type == "softbreak":
        return " "
    inner = "".join(map(_markup, node.children)) if node.children else escape(node.content)
    return _INLINE.get(node.type, "{}").format(inner)


def _paragraph(markup: str, size: float = 10.5, bullet: str | None = None, **style: float) -> Flowable:
    from reportlab.lib.styles import ParagraphStyle
    from reportlab.platypus import Paragraph

    settings = {"fontSize": size, "leading": 1.35 * size, "spaceAfter": 6} | style
    return Paragraph(markup, ParagraphStyle("text", None, **settings), bulletText=bullet)  # type: ignore[arg-type]


def _table(table: Node) -> Flowable:
    from reportlab.platypus import Table

    head, *body = (
        [_markup(cell) for cell in row.children] for part in table.children for row in part.children
    )
    rows = [[f"<b>{cell}</b>" for cell in head], *body]
    style = [
        ("GRID", (0, 0), (-1, -1), 0.5, "#b8bec6"),
        ("BACKGROUND", (0, 0), (-1, 0), "#eef1f4"),
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
    ]
    cells = [[_paragraph(cell, 9.5) for cell in row] for row in rows]
    return Table(cells, style=style, repeatRows=1, spaceAfter=8)  # type: ignore[arg-type]


def _row_of(images: list[Node], pictures: Mapping[str, bytes]) -> Flowable:
    from reportlab.platypus import Image, Table

    column = _WIDTH / max(len(images), 2)
    side = column - 12
    cells = [
        [
            Image(io.BytesIO(pictures[str(image.attrs["src"])]), side, side, "proportional"),
            _paragraph(f"<i>{_markup(image)}</i>", 9, spaceBefore=3),
        ]
        for image in images
    ]
    style = [("VALIGN", (0, 0), (-1, -1), "TOP")]
    return Table([cells], [column] * len(cells), style=style, spaceAfter=6)
