"""From bytes to text, and from JSON that people edited to standard JSON. No encoding is ever guessed."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import rapidjson

from goldseed.gold.errors import InputError
from goldseed.gold.formats.core.text import to_json

JSON_LIBERTIES = rapidjson.PM_COMMENTS | rapidjson.PM_TRAILING_COMMAS
NAME_THE_ENCODING = (
    "Name its encoding with --encoding, such as gbk, shift_jis or cp1252 "
    "(in task.toml, `encoding` under [reading]), or save it as UTF-8."
)

_END_OF_FILE = "\x1a\0"
_NOT_TEXT = (
    (rb"7z\xbc|Rar!\x1a|\xfd7zXZ|BZh\d1AY|.{257}ustar[\0 ]", "an archive other than a zip", "Unpack it."),
    (rb"PK\x03\x04|\xd0\xcf\x11\xe0|\{\\rtf|%PDF", "a document or a workbook", "Save it as text or CSV."),
    (rb"\x89PNG|\xff\xd8\xff|II[*+]\0|MM\0[*+]", "an image", "Check that it is the right file."),
    (rb"version https://git-lfs", "Git LFS's pointer to a file", "Run `git lfs pull`."),
)
_FENCED = re.compile(rb"\s*```[^\r\n]*+(.*[\r\n])```", re.DOTALL)
_SPACE = re.compile(r"\s*")


def require_text(data: bytes) -> None:
    for signature, what, fix in _NOT_TEXT:
        if re.match(signature, data, re.DOTALL):
            raise InputError(f"it is {what}", fix)


def decode(data: bytes, encoding: str = "", *, errors: str = "strict", fix: str = NAME_THE_ENCODING) -> str:
    """Text in any usual form of Unicode, or in `encoding`. A byte-order mark outranks `encoding`."""
    require_text(data)
    unicode_form = json.detect_encoding(data)
    chosen = encoding if encoding and unicode_form == "utf-8" else unicode_form
    try:
        return data.decode(chosen, errors).lstrip("\ufeff").rstrip(_END_OF_FILE)
    except LookupError as error:
        raise InputError(f"{encoding!r} is not a known encoding", fix) from error
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"its encoding is not {chosen.upper()}", fix, place=f"line {line}") from error


def unfenced(data: bytes) -> bytes:
    """UTF-8 text without the Markdown fence that it was copied with. Its lines keep their numbers."""
    found = _FENCED.match(data)
    return found[1] if found and not data[found.end() :].strip() else data


def standard_json(data: bytes) -> bytes:
    """JSON that a strict parser refused, made standard. JSON Lines become a list."""
    text = data.decode().rstrip()
    with suppress(json.JSONDecodeError):
        values = _json_values(text)
        return to_json(values[0] if len(values) == 1 else values)
    return to_json(parse_json(text, rapidjson.Decoder(parse_mode=JSON_LIBERTIES)))


def _json_values(text: str) -> list[object]:
    """Values that follow one another. A bare NaN, which old QuPath wrote, becomes a string."""
    decoder = json.JSONDecoder(parse_constant=str, strict=False)
    values: list[object] = []
    end = 0
    while end < len(text) or not values:
        gap = _SPACE.match(text, end)
        try:
            value, end = decoder.raw_decode(text, gap.end() if gap else end)
        except json.JSONDecodeError as error:
            if len(values) > 1:
                raise _bad_json(error.msg, text[: error.pos], text[error.pos :]) from error
            raise
        values.append(value)
    return values


def parse_json(text: str, decoder: Callable[[str], Any]) -> Any:
    """Run one of rapidjson's decoders, and give a fault its line and column."""
    if not text.strip():
        raise InputError("it is empty", "Save it again.")
    try:
        return decoder(text)
    except rapidjson.JSONDecodeError as error:
        offset, _, reason = str(error).removeprefix("Parse error at offset ").partition(": ")
        before = text.encode()[: int(offset)].decode(errors="ignore")
        raise _bad_json(reason, before, text[len(before) :]) from error


def _bad_json(reason: str, before: str, after: str) -> InputError:
    problem = f"it is not valid JSON ({reason.rstrip('.').lower()})"
    if reason.startswith("Number too big"):
        problem = "it holds a number that is not finite"
    elif not after.strip() or reason.startswith("Unterminated"):
        problem = "the JSON is cut short"
    line, column = before.count("\n") + 1, len(before) - before.rfind("\n")
    return InputError(problem, "Correct it there, or save it again.", place=f"line {line}, column {column}")
