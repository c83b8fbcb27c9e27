"""An answer's text, and its JSON."""

from __future__ import annotations

import json
import math
import unicodedata
from typing import Any

from goldseed.gold.errors import InputError
from goldseed.gold.formats.core import limits
from goldseed.gold.formats.core.documents import located
from goldseed.gold.formats.core.text import as_utf8, leniently, unfenced


def read_text(data: bytes, name: str) -> str:
    """A file's text from any usual encoding, with \\n line ends, composed accents and no Markdown fence."""
    with located(name):
        limits.check(len(data), limits.ANSWER_BYTES, "bytes in an answer")
        text = unfenced(as_utf8(data, lambda guess: None)).decode()
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))


def read_json(data: bytes, name: str) -> Any:
    """A JSON file's value. One that repeats a key, or holds NaN, is refused."""
    decoder = json.JSONDecoder(
        object_pairs_hook=_unique, parse_float=finite, parse_int=_integer, parse_constant=finite
    )
    with located(name):
        value = leniently(decoder.decode, read_text(data, name))
        _check_depth(value)
        # An escape can spell half of a surrogate pair, which no report could then be written with.
        json.dumps(value, ensure_ascii=False).encode()
    return value


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) != value:
            raise InputError(f"it gives {key!r} two values", "Keep one.")
    return found


def finite(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise InputError(f"{text[:40]} is not a finite number", "Give a number.")
    return value


def _integer(text: str) -> int:
    finite(text)
    return int(text)


def _check_depth(value: Any) -> None:
    level, depth = [value], 0
    while level := [one for one in level if isinstance(one, list | dict)]:
        depth += 1
        limits.check(depth, limits.NESTING, "levels of nesting")
        level = [inner for one in level for inner in (one.values() if isinstance(one, dict) else one)]
