"""Text as people save it: line ends, decimal marks, path separators and the values of attributes."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import unquote, urlsplit

import msgspec

from goldseed.gold.shapes import Value


def lines(text: str) -> list[str]:
    """Split at any system's line ends, and at nothing else."""
    return re.split(r"\r\n|\r|\n", text)


def number(text: str | None, what: str = "a number") -> float:
    """A finite number that a program wrote, with a point or a comma as its decimal mark."""
    if text is None:
        raise ValueError(f"{what} is missing")
    try:
        value = float(text.replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"{text[:40]!r} stands where {what} should")
    return value


def numbers(texts: list[str]) -> list[float]:
    """`number` for many coordinates at once. That they are finite is left to whoever builds the shape."""
    try:
        return list(map(float, texts))
    except ValueError:
        return [number(text, "a coordinate") for text in texts]


def whole(text: str | None, what: str = "a whole number") -> int:
    value = number(text, what)
    if not value.is_integer() or abs(value) > 2**53:
        raise ValueError(f"{text!r} stands where {what} should")
    return int(value)


def posix(name: str) -> str:
    r"""A path from any system as a relative one with forward slashes, which cannot lead upwards.

    >>> posix(r"C:\data\..\a.png"), posix("../images/./a.png")
    ('a.png', 'images/a.png')
    """
    parts: list[str] = []
    for part in re.sub(r"^[A-Za-z]:[\\/]", "", name).replace("\\", "/").split("/"):
        if part == "..":
            del parts[-1:]
        elif part not in ("", "."):
            parts.append(part)
    return "/".join(parts)


def file_name_in(address: str) -> str:
    """The path in a web address, or a path from any system, as `posix` gives it.

    >>> file_name_in("https://example.org/cats/a%20b.png?token=1")
    'cats/a b.png'
    """
    return posix(unquote(urlsplit(address).path) if re.match(r"\w\w+://", address) else address)


to_json: Callable[[object], bytes] = msgspec.json.Encoder(enc_hook=lambda numpy: numpy.tolist()).encode


def plain_values(fields: Mapping[str, Any]) -> dict[str, Value]:
    """Fields as attributes: those with no value are left out, and nested ones become their JSON."""
    return {
        name: value if isinstance(value, str | int | float) else to_json(value).decode()
        for name, value in fields.items()
        if value is not None
    }


def spelled(value: Value) -> str:
    """An attribute's value for a format that holds only text."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def typed(text: str, kind: str) -> Value:
    """Undo `spelled` for an attribute of a known type. Text that does not fit the type stays text."""
    if kind == "checkbox":
        return {"true": True, "false": False}.get(text.strip().lower(), text)
    if kind == "number" and re.fullmatch(r"-?\d{1,18}(\.\d+)?(e[-+]?\d\d?)?", text.strip()):
        return int(text) if text.strip().lstrip("-").isdigit() else float(text)
    return text


def inferred(text: str) -> Value:
    """Undo `spelled` where the type is not known. A number is one only if it is written as one would be."""
    value = typed(text, "number" if text[-1:].isdigit() else "checkbox")
    return value if isinstance(value, bool) or spelled(value) == text else text


def hex_color(text: str | None) -> str:
    """A colour as #rrggbb, or "" if the text is not one."""
    return text.lower() if text and re.fullmatch(r"#[0-9a-fA-F]{6}", text) else ""
