"""An answer's text, and its JSON."""

from __future__ import annotations

import math
import re
import unicodedata
from typing import Any

import rapidjson

from goldseed.gold.errors import InputError
from goldseed.gold.formats.core import limits
from goldseed.gold.formats.core.decoding import JSON_LIBERTIES, decode, parse_json, unfenced
from goldseed.gold.formats.core.locating import located

_MEASURING_SIGNS = {
    0xDC00 + byte: bytes([byte]).decode("cp1252") for byte in b"\x92\x96\xa0\xb0\xb1\xb2\xb3\xb5\xd7"
}
"""The stray bytes that matter in a measurement, such as µ and ², as `surrogateescape` marks them."""


def read_text(data: bytes, name: str) -> str:
    """A file's text, with \\n line ends, composed accents and no Markdown fence.

    A solver cannot name an encoding, so a byte that is not Unicode spoils only the word that it is in.
    """
    with located(name):
        limits.check(len(data), limits.ANSWER_BYTES, "bytes in an answer")
        text = decode(data, errors="surrogateescape", fix="Save it as UTF-8.").translate(_MEASURING_SIGNS)
    text = re.sub("[\udc80-\udcff]+(?=m(?![a-z]))", "µ", text)  # as other encodings spell µm
    text = unfenced(re.sub("[\udc80-\udcff]", "\ufffd", text).encode()).decode()
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))


class _AnswerDecoder(rapidjson.Decoder):
    """It sees each object as a list of pairs, and so sees a key that is given twice."""

    def start_object(self) -> list[tuple[str, Any]]:
        return []

    def end_object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        return _unique(pairs)


def read_json(data: bytes, name: str) -> Any:
    """A JSON file's value. One that repeats a key, or holds NaN, is refused."""
    with located(name):
        value = parse_json(read_text(data, name), _AnswerDecoder(parse_mode=JSON_LIBERTIES))
        _check_values(value)
    return value


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found and found[key] != value:
            raise InputError(f"it gives {key!r} two values", "Keep one.")
        found[key] = value
    return found


def finite(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise InputError(f"{text[:40]} is not a finite number", "Give a number.")
    return value


def _check_values(value: Any) -> None:
    level, depth = [value], 0
    while level:
        below: list[Any] = []
        for member in level:
            if isinstance(member, list | dict):
                limits.check(depth + 1, limits.NESTING, "levels of nesting")
                below += member.values() if isinstance(member, dict) else member
            elif type(member) in (int, float):
                finite(str(member))
        level, depth = below, depth + 1
