"""Text as people save it: encodings, decimal marks, path separators and JSON from lenient writers."""

from __future__ import annotations

import codecs
import json
import math
import re
from collections.abc import Callable, Mapping
from typing import Any

import msgspec

from goldseed.gold.errors import InputError
from goldseed.gold.shapes import Value

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16, whose mark it starts with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_DECLARED = re.compile(rb"\s*<\?xml[^>]*encoding=[\"']([\w.-]+)")
_END_OF_FILE = "\x1a\0"


def as_utf8(data: bytes, note: Callable[[str], None]) -> bytes:
    """The same text in UTF-8, without a byte-order mark. `note` is told if the encoding was a guess."""
    if data.isascii() and b"\0" not in data and not data.endswith(b"\x1a"):
        return data
    encoding = _marked(data) or _unmarked(data, note)
    try:
        return data.decode(encoding).lstrip("\ufeff").rstrip(_END_OF_FILE).encode()
    except (UnicodeError, LookupError) as error:
        raise InputError("it is not text in any usual encoding", "Save it as UTF-8.") from error


def _marked(data: bytes) -> str | None:
    return next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None)


def _unmarked(data: bytes, note: Callable[[str], None]) -> str:
    if data[:2].count(0) == 1:
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        data.decode()
    except UnicodeDecodeError:
        declared = _DECLARED.match(data)
        if declared and not declared[1].lower().startswith(b"utf"):
            return declared[1].decode()
        note("it is not UTF-8 and was read as Windows-1252; if names look wrong, save it as UTF-8")
        return "cp1252"
    # Editors convert a file to UTF-8 and leave its declaration, so valid UTF-8 outranks one.
    return "utf-8"


def lines(text: str) -> list[str]:
    """Split at any system's line ends, and at nothing else."""
    return re.split(r"\r\n|\r|\n", text)


def number(text: str | None, what: str = "a number") -> float:
    """A finite number that a program wrote, with a point or a comma as its decimal mark."""
    if text is None:
        raise ValueError(f"{what} is missing")
    try:
        value = float(text.replace(",", "."))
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


def standard_json(data: bytes) -> bytes:
    """JSON that a strict parser refused, made standard: a bare NaN becomes a string, JSON Lines a list."""
    decoder = json.JSONDecoder(parse_constant=str, strict=False)
    text = data.decode().rstrip()
    values: list[object] = []
    at = 0
    try:
        while at < len(text) or not values:
            gap = _SPACE.match(text, at)
            value, at = decoder.raw_decode(text, gap.end() if gap else at)
            values.append(value)
    except json.JSONDecodeError as error:
        cut = error.pos >= len(text) or error.msg.startswith("Unterminated")
        problem = "the JSON is cut short" if cut else f"it is not valid JSON ({error.msg.lower()})"
        place = f"line {error.lineno}, column {error.colno}"
        raise InputError(problem, "Mend it there, or export it again.", place=place) from error
    return to_json(values[0] if len(values) == 1 else values)


_SPACE = re.compile(r"\s+")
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


def hex_color(text: str | None) -> str:
    """A colour as #rrggbb, or "" if the text is not one."""
    return text.lower() if text and re.fullmatch(r"#[0-9a-fA-F]{6}", text) else ""
