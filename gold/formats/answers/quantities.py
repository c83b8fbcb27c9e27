"""Numbers in text, with their units and any locale's marks."""

from __future__ import annotations

import math
import re
import unicodedata

from goldseed.gold.errors import InputError, truncated_list
from goldseed.gold.formats.answers.contents import finite, read_text
from goldseed.gold.formats.core import limits
from goldseed.gold.formats.core.locating import located

NUMBER = re.compile(
    r"""(?<![\w.,'^]) (?<![^\W\d]-) [-+]?               # not inside a name such as MEL_21 or CD-8
    (?: \d{1,3} (?:[ ]\d{3})+ (?!\d) (?:[.,]\d+)?          # thousands parted by spaces
      | \d+ (?:[.,']\d+)* | [.,]\d+ )
    (?: [eE][-+]?\d+ )?""",
    re.VERBOSE,
)
_MARKS = {".": "point", ",": "comma"}
_LONGEST_TEXT = 20_000
_UNIT = re.compile(r"(?:\s?(?:[-–/\u2044±x×*]|to|or|by)\s?\d[\d.,]*)?\s?(%|[^\W\d_]+(?:\^?2)?)")
_RESPELLINGS = {
    r"\u2212|^\s*\u2013(?=\d)": "-",
    r"\u2019|(?<=\d)_(?=\d{3}\b)": "'",
    r"(?<=\d)\u00b7(?=\d)": ".",
    r"(?<=\d)\s?[x×*]\s?10\s?(?:\^|\*\*)(?=[-+]?\d)": "e",
}
_BOUND = re.compile(r"(?:^|[\s:(])[<>≤≥]=?\s*$")
_DATE = re.compile(r"(?i)\s*\d\d?[-. ]+(jan|feb|m[aä]r|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz])\.?\s*")
_LENGTHS = {"nm": 1e-3, "um": 1.0, "mm": 1e3, "cm": 1e4, "m": 1e6}
_UNITS = (
    {name: ("length", size) for name, size in _LENGTHS.items()}
    | {f"{name}2": ("area", size**2) for name, size in _LENGTHS.items()}
    | {"px": ("pixels", 1.0), "px2": ("square pixels", 1.0), "%": ("share", 1.0)}
    | {"ms": ("time", 1e-3), "s": ("time", 1.0), "min": ("time", 60.0)}
)
_SPELLINGS = {
    r"\u03bcm|microns?|micromet(?:er|re)s?": "um",
    r"millimet(?:er|re)s?": "mm",
    r"centimet(?:er|re)s?": "cm",
    r"pixels?": "px",
    r"percent": "%",
    r"sec(?:ond)?s?": "s",
}


def read_number(data: bytes, name: str, unit: str = "", *, whole: bool = False) -> float:
    """`parse_number` for a whole file."""
    text = read_text(data, name)
    with located(name):
        return parse_number(text, unit, whole=whole)


def parse_number(text: str | float, unit: str = "", *, whole: bool = False, decimal: str = "") -> float:
    """The one number in some text, in `unit`. Among several, it is the only one that has such a unit.

    `whole` says that it is a count, and `decimal` which mark is the decimal one, if that is known. Either
    settles "1,250". A lone point is a decimal mark unless one of them says otherwise.

    >>> parse_number("Breslow: 1,25 mm", "mm"), parse_number("MEL_21 is 1250 µm deep", "mm")
    (1.25, 1.25)
    """
    plain, wanted = _plain(str(text)), _unit_at(unicodedata.normalize("NFKC", unit), 0)
    found = [(match, _unit_at(plain, match.end())) for match in NUMBER.finditer(plain)]
    if not found or "#DIV/0" in plain:
        raise InputError(f"{plain.strip()[:40]!r} holds no number", "Write one.")
    fitting = [(match, scale) for match, own in found if (scale := _scale(own, wanted))]
    if wanted and not fitting and len(found) == 1 and found[0][1]:
        raise InputError(f"the number is in {found[0][1]}", f"Give it in {unit}.")
    chosen = fitting or [(match, 1.0) for match, _ in found]
    value, *others = (_value(_digits(match), whole, decimal) * scale for match, scale in chosen)
    if not all(math.isclose(other, value) for other in others):
        raise InputError(
            f"it holds several numbers ({truncated_list(match[0] for match, _ in chosen)})", "Give one."
        )
    if not math.isfinite(value):
        raise InputError(f"it is not a finite number in {unit}", "Give a smaller one.")
    if whole and not value.is_integer():
        raise InputError(f"{value:g} is not a whole number", "Give a count.")
    return value


def _plain(text: str) -> str:
    """The text with one spelling for each sign."""
    limits.check(len(text), _LONGEST_TEXT, "characters around a number")
    plain = unicodedata.normalize("NFKC", re.sub("(?<=[0-9])(?=[⁻⁰¹²³⁴-⁹])", "^", text))
    for spelling, sign in _RESPELLINGS.items():
        plain = re.sub(spelling, sign, plain)
    return plain


def _scale(own: str, wanted: str) -> float | None:
    """What turns one unit into another of its kind."""
    alike = own and wanted and _UNITS[own][0] == _UNITS[wanted][0]
    return _UNITS[own][1] / _UNITS[wanted][1] if alike else None


def _digits(number: re.Match[str]) -> str:
    """A number's text, unless what stands around it makes it something else."""
    text, (start, end) = number.string, number.span()
    doubts = {
        "a bound": _BOUND.search(text, max(0, start - 8), start),
        "next to a character that is not Unicode": "\ufffd" in text[max(0, start - 1) : end + 1],
        "a power": text.startswith("^", end),
        "a date, which a spreadsheet may have made of a number": _DATE.fullmatch(text),
    }
    for doubt, holds in doubts.items():
        if holds:
            raise InputError(f"{text.strip()[:40]!r} gives {doubt}", "Write the plain number.")
    return number[0]


def is_unit(text: str) -> bool:
    return not NUMBER.search(text) and bool(_unit_at(unicodedata.normalize("NFKC", text).strip("[()]"), 0))


def _unit_at(text: str, start: int) -> str:
    """The unit that follows a number. In "1 to 2 mm", both numbers have it."""
    found = _UNIT.match(text, start)
    word = found[1].lower().replace("^", "") if found else ""
    for spelling, unit in _SPELLINGS.items():
        word = re.sub(f"^(?:{spelling})(?=2?$)", unit, word)
    return word if word in _UNITS else ""


def _value(digits: str, whole: bool, decimal: str) -> float:
    mantissa, _, exponent = digits.lower().partition("e")
    marks = re.findall(r"[^-+\d]", mantissa)
    point = marks[-1] if marks and marks[-1] in ".," and marks.count(marks[-1]) == 1 else ""
    if point and re.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", mantissa) and not exponent:
        # A count written 1.240 can only be thousands, but 12.000 may be a program's way to write 12.
        if decimal not in ("", point) or (whole and not decimal and not mantissa.endswith(".000")):
            point = ""
        elif not decimal and (whole or point == ","):
            mend = f"Write {digits.replace(point, '')} or {float(digits.replace(point, '.')):g}."
            raise InputError(f"{digits} could have a decimal {_MARKS[point]} or a thousands separator", mend)
    integer, _, fraction = mantissa.rpartition(point) if point else (mantissa, "", "")
    if not re.fullmatch(r"[-+]?(\d*|\d{1,3}([ .,'])\d{3}(\2\d{3})*)", integer):
        raise InputError(f"{digits[:40]} is not a number", "Write it with one decimal mark.")
    return finite(f"{re.sub(r'[^-0-9]', '', integer)}.{fraction or 0}e{exponent or 0}")
