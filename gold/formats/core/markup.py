"""XML: read as a stream with no entity expanded, and written so that text stays text."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TypeAlias, cast
from xml.sax.saxutils import escape, quoteattr

import numpy as np
from lxml import etree
from numpy.typing import ArrayLike

from goldseed.gold.errors import InputError
from goldseed.gold.formats.core import limits
from goldseed.gold.formats.core.decoding import NAME_THE_ENCODING
from goldseed.gold.formats.core.documents import Document
from goldseed.gold.formats.core.text import numbers, to_json

Element: TypeAlias = etree._Element

_HEAD_BYTES = 1 << 16
_FIRST_TAG = re.compile(rb"<!--.*?(?:-->|\Z)|<([A-Za-z_][\w.-]*)", re.DOTALL)
_DEFAULT_NAMESPACE = re.compile(rb"""\sxmlns=("[^"]*"|'[^']*')""")
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def root_tag(document: Document) -> str:
    """The name of the outermost element, or "" if this is not XML."""
    if document.opening != b"<":
        return ""
    tags = (found[1] for found in _FIRST_TAG.finditer(document.data, 0, _HEAD_BYTES))
    return next((tag.decode() for tag in tags if tag), "")


def elements(document: Document, *tags: str) -> Iterator[Element]:
    """Each whole element of these names, in order. Whoever is done with a large one should clear it."""
    data = document.data.lstrip()
    if b"<!ENTITY" in data:
        raise InputError("it declares XML entities, which are never expanded", "Remove its DOCTYPE.")
    if _DEFAULT_NAMESPACE.search(data, 0, _HEAD_BYTES):
        data = _DEFAULT_NAMESPACE.sub(b"", data, count=1)
    _check_lengths(data, tags)
    stream = etree.iterparse(
        io.BytesIO(data),
        tag=tags,
        encoding=None if document.declares_encoding else "utf-8",
        resolve_entities=False,
        remove_blank_text=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        yield from (element for _, element in stream)
    except etree.XMLSyntaxError as error:
        if re.search("(?i)encoding|conversion failed", error.msg):
            problem = "its encoding is not the one that it declares, or is not known"
            raise InputError(problem, NAME_THE_ENCODING, place=f"line {error.lineno}") from error
        if "XML_PARSE_HUGE" in error.msg:
            problem = "it is over the limit of 256 levels of nesting, or of 10 MB in one text or attribute"
            raise InputError(problem, "Simplify it there.", place=f"line {error.lineno}") from error
        problem = f"the XML is cut short or malformed ({re.sub(r', line [0-9]+, column.*', '', error.msg)})"
        raise InputError(
            problem, "Correct it there, or save it again.", place=f"line {error.lineno}"
        ) from error


def _check_lengths(data: bytes, tags: tuple[str, ...]) -> None:
    """Refuse an oversized shape before it is parsed: as a tree, it takes twenty times the room."""
    if len(data) > 4 * limits.VERTICES:
        ends = [found.end() for found in re.finditer(f"</(?:{'|'.join(tags)})>".encode(), data)]
        for start, stop in pairwise([0, *ends, len(data)]):
            if stop - start > 4 * limits.VERTICES:
                limits.check(
                    data.count(b"<", start, stop), limits.VERTICES, "vertices or keyframes in a shape"
                )


def place_of(element: Element) -> str:
    return f"line {element.sourceline}"


def finder(path: str) -> Callable[[Element], list[str]]:
    """What gives the attribute values at an XPath. It is several times as quick as visiting the elements."""
    return cast("Callable[[Element], list[str]]", etree.XPath(path, smart_strings=False, regexp=False))


def vertices(xs: list[str], ys: list[str]) -> list[float]:
    """x, y, x, y and so on."""
    if len(xs) != len(ys):
        raise ValueError("one of its vertices lacks an X or a Y")
    texts = xs + ys
    texts[::2], texts[1::2] = xs, ys
    return numbers(texts)


def _checked(text: str) -> str:
    if _FORBIDDEN.search(text):
        raise InputError(f"XML cannot hold the control character in {text!r}", "Remove it from that text.")
    return text


def attributes(**values: object) -> str:
    """The attributes of a start tag. Those that are None are left out."""
    return " ".join(
        f"{name}={quoteattr(_checked(value))}" if isinstance(value, str) else f'{name}="{value}"'
        for name, value in values.items()
        if value is not None
    )


def content(text: str) -> str:
    return escape(_checked(text), {"\r": "&#13;"})


def leaf(tag: str, value: object) -> str:
    """An element that holds only text."""
    return f"<{tag}>{content(str(value))}</{tag}>"


def decimals(values: ArrayLike, places: int | None = None) -> list[str]:
    """Numbers in the fewest digits that read back exactly, after rounding if `places` is given."""
    flat = np.ravel(values if places is None else np.round(np.asarray(values), places))
    return to_json(flat.tolist())[1:-1].decode().split(",")
