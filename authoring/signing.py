"""Signing off: who vouches for each image's gold, and the digest of what they vouched for."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

import msgspec
import shapely

from goldseed.authoring.document import GoldDocument
from goldseed.gold import store
from goldseed.gold.errors import InputError
from goldseed.gold.files import read_bytes, write_atomic
from goldseed.gold.shapes import Record, Shape, Shapes

VERSION = 1

_Content = tuple[str, dict[str, str], Shapes]


class Signature(Record, frozen=True):
    name: str
    digest: str
    date: datetime | None = None


class _File(msgspec.Struct):
    version: int
    images: dict[str, Signature]


def _digest(content: _Content) -> str:
    image, roles, shapes = content
    return store.digest((image, roles, [_facts(shape) for shape in shapes]))


def _facts(shape: Shape) -> tuple[object, ...]:
    """Spelled out, so that a signature outlives a new field, and an angle of 30 being read back as 30.0."""
    outline = shapely.to_wkb(shape.geometry, hex=True, byte_order=1), float(shape.angle)
    joints = [(joint.name, float(joint.x), float(joint.y), joint.visibility) for joint in shape.keypoints]
    links = [(relation.to, relation.label) for relation in shape.relations]
    fields = shape.name, shape.attributes, shape.score, shape.occluded, shape.locked, shape.group
    return shape.id, shape.type, shape.label, outline, joints, links, fields


class SignOffs:
    """A TOML file beside the gold. Nothing has to void a signature: an edit makes its digest wrong."""

    def __init__(self, path: Path, document: GoldDocument) -> None:
        self.path, self._document = path, document
        self.signatures = self._read()
        # Comparing with what was signed is far quicker than taking its digest after each edit.
        self._signed = {
            name: self._content(name)
            for name, signature in self.signatures.items()
            if name in document.items and signature.digest == _digest(self._content(name))
        }

    def stands(self, image: str) -> bool:
        return image in self._signed and self._signed[image] == self._content(image)

    def sign(self, curator: str, images: Iterable[str]) -> None:
        signed = {name: self._content(name) for name in images}
        now = datetime.now().astimezone().replace(microsecond=0)
        fresh = {name: Signature(curator, _digest(content), now) for name, content in signed.items()}
        signatures = self._read() | fresh
        write_atomic(self.path, msgspec.toml.encode(_File(VERSION, signatures)))
        self.signatures = signatures
        self._signed |= signed

    def _content(self, name: str) -> _Content:
        """What a signature covers: the image, the roles of classes, and the shapes. Colours are free."""
        roles = {label.name: str(label.role) for label in self._document.labels if label.role != "class"}
        return self._document.items[name].digest, roles, self._document.shapes(name)

    def _read(self) -> dict[str, Signature]:
        if not self.path.exists():
            return {}
        try:
            file = msgspec.toml.decode(read_bytes(self.path), type=_File)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            mend = "Restore it, or delete it and sign off again."
            raise InputError(f"not a whole sign-off file ({error})", mend, path=self.path) from error
        if file.version > VERSION:
            problem = f"its format version is {file.version}, and this goldseed reads {VERSION}"
            raise InputError(problem, "Upgrade goldseed.", path=self.path)
        return file.images
