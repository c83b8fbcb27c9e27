"""Text as people save it: encodings, decimal marks, path separators and JSON from lenient writers."""

from __future__ import annotations

import codecs
import json
import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

from goldseed.gold.errors import InputError
from goldseed.gold.shapes import Value

T = TypeVar("T")

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16, whose mark it starts with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_DECLARED = re.compile(rb"\s*<\?xml[^>]*encoding=[\"']([\w.-]+)")
_END_OF_FILE = "\x1a\0"
_NOT_TEXT = (
    (rb"7z\xbc|Rar!\x1a|\xfd7zXZ|BZh\d1AY|.{257}ustar[\0 ]", "an archive other than a zip", "Unpack it."),
    (rb"PK\x03\x04|\xd0\xcf\x11\xe0|\{\\rtf|%PDF", "a document or a workbook", "Save it as text or CSV."),
    (rb"\x89PNG|\xff\xd8\xff|II[*+]\0|MM\0[*+]", "an image", "Check that it is the right file."),
    (rb"version https://git-lfs", "Git LFS's pointer to a file", "Run `git lfs pull`."),
)
_FENCED = re.compile(rb"\s*```[^\r\n]*+(.*[\r\n])```", re.DOTALL)
_STRING = r""""(?:[^"\\]++|\\.)*+"?"""
_LIBERTIES = (r"//[^\r\n]*|/\*.*?(?:\*/|\Z)", r",(?=\s*+[\]}])")


def as_utf8(data: bytes, note: Callable[[str], None]) -> bytes:
    """The same text in UTF-8, without a byte-order mark. `note` is told if the encoding was a guess."""
    for start, what, mend in _NOT_TEXT:
        if re.match(start, data, re.DOTALL):
            raise InputError(f"it is {what}", mend)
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


def unfenced(data: bytes) -> bytes:
    """UTF-8 text without the Markdown fence that it was copied with. Its lines keep their numbers."""
    found = _FENCED.match(data)
    return found[1] if found and not data[found.end() :].strip() else data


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


def standard_json(data: bytes) -> bytes:
    """JSON that a strict parser refused, made standard: a bare NaN becomes a string, JSON Lines a list."""
    values = leniently(_json_values, data.decode().rstrip())
    return to_json(values[0] if len(values) == 1 else values)


def _json_values(text: str) -> list[object]:
    decoder = json.JSONDecoder(parse_constant=str, strict=False)
    values: list[object] = []
    at = 0
    while at < len(text) or not values:
        gap = _SPACE.match(text, at)
        value, at = decoder.raw_decode(text, gap.end() if gap else at)
        values.append(value)
    return values


def leniently(parse: Callable[[str], T], text: str) -> T:
    """Parse JSON that may have comments and trailing commas. Any other fault is an error with its place."""
    with suppress(json.JSONDecodeError):
        return parse(text)
    for liberty in _LIBERTIES:
        if re.search(liberty, text, re.DOTALL):
            text = re.sub(f"({_STRING})|{liberty}", _blanked, text, flags=re.DOTALL)
    try:
        return parse(text.rstrip())
    except json.JSONDecodeError as error:
        cut = error.pos >= len(error.doc) or error.msg.startswith("Unterminated")
        problem = "the JSON is cut short" if cut else f"it is not valid JSON ({error.msg.lower()})"
        place = f"line {error.lineno}, column {error.colno}"
        raise InputError(
            problem if text.strip() else "it is empty", "Mend it, or save it again.", place=place
        ) from error


def _blanked(found: re.Match[str]) -> str:
    return found[1] or re.sub(r"[^\n]", " ", found[0])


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
