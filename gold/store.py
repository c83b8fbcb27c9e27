"""goldseed's own records on disk: JSON that names its format and version, with geometry kept exactly."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import shapely

from goldseed.gold.errors import InputError
from goldseed.gold.files import read_bytes, write_atomic
from goldseed.gold.geometry import as_array
from goldseed.gold.shapes import Shape, Shapes

T = TypeVar("T")

VERSIONS = {
    "state": 1,
    "baselines": 1,
    "cache": 1,
    "capture": 1,
    "key": 2,
    "manifest": 1,
    "receipt": 1,
    "work": 1,
    "server": 1,
    "lock": 1,
    "inventory": 1,
    "kit": 1,
    "attempt": 1,
    "flaws": 1,
    "proposals": 1,
    "verdict": 1,
    "images": 1,
}
"""The version in which each kind of record is written. Raising one calls for a migration in `load`."""


class _Envelope(msgspec.Struct):
    format: str
    version: int
    content: msgspec.Raw


def _to_plain(value: object) -> object:
    if isinstance(value, Shapes):
        # Python converts to and from hex several times as fast as GEOS does.
        outlines = (wkb.hex().upper() for wkb in shapely.to_wkb(value.geometry, byte_order=1))
        return [shape.but(geometry=outline) for shape, outline in zip(value, outlines, strict=True)]
    if hasattr(value, "tolist"):  # numpy's numbers
        return value.tolist()
    raise TypeError(f"{type(value).__name__} cannot be stored; geometry belongs in Shapes")


def _from_plain(kind: type, value: Any) -> object:
    if kind is not Shapes:
        raise NotImplementedError(kind)
    rows = msgspec.convert(value, list[dict[str, Any]])
    try:
        outlines = shapely.from_wkb(as_array(bytes.fromhex(row.get("geometry", "")) for row in rows))
    except (shapely.errors.GEOSException, ValueError) as error:
        raise ValueError(f"bad geometry: {error}") from error
    for row, outline in zip(rows, outlines, strict=True):
        row["geometry"] = outline
    return Shapes(msgspec.convert(rows, list[Shape]))


encode: Callable[[object], bytes] = msgspec.json.Encoder(enc_hook=_to_plain).encode


def decode(data: bytes | msgspec.Raw, kind: type[T]) -> T:
    return msgspec.json.decode(data, type=kind, dec_hook=_from_plain)


def digest(record: object) -> str:
    """A short digest that is equal for records that were made the same way."""
    content = msgspec.json.encode(record, enc_hook=_to_plain, order="deterministic")
    return hashlib.sha256(content).hexdigest()[:24]


def save(path: Path, name: str, record: object, *, private: bool = False, indent: int = -1) -> None:
    envelope = _Envelope(f"goldseed.{name}", VERSIONS[name], msgspec.Raw(encode(record)))
    content = encode(envelope) if indent < 0 else msgspec.json.format(encode(envelope), indent=indent)
    write_atomic(path, content + b"\n", private=private)


def load(path: Path, name: str, kind: type[T], migrate: Callable[[Any], object] | None = None) -> T:
    """Read what `save` wrote under the same name. `migrate` updates an older version's plain JSON."""
    try:
        envelope = decode(read_bytes(path), _Envelope)
        if envelope.format != f"goldseed.{name}":
            raise msgspec.ValidationError(f"its format is {envelope.format}")
        if envelope.version > VERSIONS[name]:
            problem = f"its format version is {envelope.version}, and this goldseed reads {VERSIONS[name]}"
            raise InputError(problem, "Upgrade goldseed.", path=path)
        if migrate and envelope.version < VERSIONS[name]:
            return decode(_migrated(envelope.content, migrate), kind)
        return decode(envelope.content, kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        mend = "Restore it, or delete it and run the command that made it again."
        raise InputError(f"not a whole goldseed {name} file ({error})", mend, path=path) from error


def _migrated(content: msgspec.Raw, migrate: Callable[[Any], object]) -> bytes:
    try:
        return encode(migrate(msgspec.json.decode(content)))
    except (LookupError, TypeError, AttributeError) as error:
        raise msgspec.ValidationError(f"a field is missing or malformed: {error}") from error
