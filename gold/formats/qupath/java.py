"""Java's object serialisation, as plain values. No class is ever looked up and no code is run.

null, String         None, str
Object[]             list
float[], byte[] ...  a numpy array
raw primitives       bytes
any other object     Instance

Reading stops at 2 GB, 200 levels of nesting, 50 million values, or content that repeats
itself 16 times over.
"""

from __future__ import annotations

import struct
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

MAX_DEPTH = 200
"""How deeply objects may nest."""

HAS_WRITER, SERIALIZABLE, EXTERNALIZABLE, IN_BLOCKS, IS_ENUM = 0x01, 0x02, 0x04, 0x08, 0x10

MAGIC = b"\xac\xed\x00\x05"
_FIRST_HANDLE = 0x7E0000
_NULL, _REFERENCE, _CLASS, _OBJECT, _STRING, _ARRAY = range(0x70, 0x76)
_BLOCK, _END, _LONG_BLOCK, _LONG_STRING, _ENUM = 0x77, 0x78, 0x7A, 0x7C, 0x7E
_PRIMITIVES = {
    letter: struct.Struct(f">{code}") for letter, code in zip("BCDFIJSZ", "BHdfiqh?", strict=True)
}  # fmt: skip
_U8, _U16, _I32, _I64 = (_PRIMITIVES[letter] for letter in "BCIJ")


class StreamError(ValueError):
    """The bytes are not what they should be."""


@dataclass(frozen=True, eq=False)
class JavaClass:
    name: str
    uid: int = 1
    flags: int = SERIALIZABLE
    fields: dict[str, str] = field(default_factory=dict)
    """Each field's type, such as `I` or `Ljava/lang/String;`. Primitives come first."""
    parent: JavaClass | None = None

    @cached_property
    def lineage(self) -> tuple[JavaClass, ...]:
        """Its ancestors and itself, base class first."""
        return (*(self.parent.lineage if self.parent else ()), self)

    def __call__(self, *items: Any, **fields: Any) -> Instance:
        return Instance(self, fields, list(items))


@dataclass(eq=False, slots=True, repr=False)
class Instance:
    cls: JavaClass
    fields: dict[str, Any]
    """An enum constant has the one field `name`."""
    items: list[Any]
    """What the class wrote by a method of its own."""


def loads(data: bytes) -> list[Any]:
    """The values in a stream. An object that it holds twice is the same Instance, so there may be cycles."""
    if not data.startswith(MAGIC):
        raise StreamError("it is not a Java serialisation stream")
    reader = _Reader(data)
    values = []
    try:
        while reader.at < len(data):
            values.append(reader.value())
    except (ValueError, struct.error) as error:
        problem = "it is cut short" if isinstance(error, struct.error) else error
        raise StreamError(f"{problem}, at byte {reader.at:,}") from error
    return values


def dumps(values: Iterable[Any]) -> bytes:
    writer = _Writer()
    for value in values:
        writer.value(value)
    return bytes(writer.out)


def _decode(data: bytes) -> str:
    """Java's UTF-8 spells NUL in two bytes, and a character beyond U+FFFF as two surrogates."""
    if data.isascii():
        return data.decode()
    units = data.replace(b"\xc0\x80", b"\0").decode("utf-8", "surrogatepass")
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _encode(text: str) -> bytes:
    if not text.isascii():
        text = "".join(map(chr, np.frombuffer(text.encode("utf-16-be", "surrogatepass"), ">u2").tolist()))
    return text.encode("utf-8", "surrogatepass").replace(b"\0", b"\xc0\x80")


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.data, self.at, self.depth = data, len(MAGIC), 0
        self.handles: list[Any] = []

    def number(self, kind: struct.Struct) -> Any:
        (number,) = kind.unpack_from(self.data, self.at)
        self.at += kind.size
        return number

    def take(self, count: int) -> bytes:
        if not 0 <= count <= len(self.data) - self.at:
            raise StreamError("it is cut short")
        self.at += count
        return self.data[self.at - count : self.at]

    def text(self, length: struct.Struct = _U16) -> str:
        return _decode(self.take(self.number(length)))

    def keep(self, value: Any) -> Any:
        self.handles.append(value)
        return value

    def value(self) -> Any:
        tag = self.number(_U8)
        if tag == _REFERENCE:
            return self.referent()
        if tag == _NULL:
            return None
        if tag in (_STRING, _LONG_STRING):
            return self.keep(self.text(_U16 if tag == _STRING else _I64))
        if tag in (_BLOCK, _LONG_BLOCK):
            return self.take(self.number(_U8 if tag == _BLOCK else _I32))
        return self.nested(tag)

    def referent(self) -> Any:
        handle = self.number(_I32) - _FIRST_HANDLE
        if not 0 <= handle < len(self.handles):
            raise StreamError("it refers to an object that it does not hold")
        return self.handles[handle]

    def nested(self, tag: int) -> Any:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise StreamError(f"its objects nest more than {MAX_DEPTH} deep")
        value: Any
        if tag in (_OBJECT, _ENUM):
            value = self.instance(self.descriptor())
        elif tag == _ARRAY:
            value = self.array(self.descriptor())
        elif tag == _CLASS:
            value = self.new_class()
        else:
            raise StreamError(f"it has the unknown tag {tag:#x}")
        self.depth -= 1
        return value

    def descriptor(self) -> JavaClass:
        if not isinstance(cls := self.value(), JavaClass):
            raise StreamError("an object has no class")
        return cls

    def new_class(self) -> JavaClass:
        name, uid, handle = self.text(), self.number(_I64), len(self.handles)
        self.keep("")  # no class until it is whole, so that none can descend from itself
        flags = self.number(_U8)
        fields = dict(self.declaration() for _ in range(self.number(_U16)))
        self.items([])
        parent = self.value()
        if parent is not None and not (isinstance(parent, JavaClass) and len(parent.lineage) < MAX_DEPTH):
            raise StreamError(f"the class {name} has a bad parent")
        self.handles[handle] = cls = JavaClass(name, uid, flags, fields, parent)
        return cls

    def declaration(self) -> tuple[str, str]:
        letter, name = chr(self.number(_U8)), self.text()
        kind = letter if letter in _PRIMITIVES else self.value()
        if not isinstance(kind, str):
            raise StreamError(f"the field {name} has no type")
        return name, kind

    def instance(self, cls: JavaClass) -> Instance:
        made: Instance = self.keep(Instance(cls, {}, []))
        if cls.flags & IS_ENUM:
            made.fields["name"] = self.value()
        elif cls.flags & EXTERNALIZABLE:
            self.items(made.items)
        else:
            for part in cls.lineage:
                for name, kind in part.fields.items():
                    primitive = _PRIMITIVES.get(kind)
                    made.fields[name] = self.number(primitive) if primitive else self.value()
                if part.flags & HAS_WRITER:
                    self.items(made.items)
        return made

    def items(self, into: list[Any]) -> None:
        while self.data[self.at : self.at + 1] != b"x":  # _END
            into.append(self.value())
        self.at += 1

    def array(self, cls: JavaClass) -> Any:
        count = self.number(_I32)
        if primitive := _PRIMITIVES.get(cls.name[1:]):
            return self.keep(np.frombuffer(self.take(count * primitive.size), primitive.format))
        elements = self.keep([])
        for _ in range(count):
            elements.append(self.value())
        return elements


_OBJECTS = JavaClass("[Ljava.lang.Object;", -8012369246846506644)
_ARRAYS = {"f": JavaClass("[F", 836686056779680834), "B": JavaClass("[B", -5984413125824719648)}


class _Writer:
    def __init__(self) -> None:
        self.out = bytearray(MAGIC)
        self.handles: dict[object, int] = {}

    def text(self, text: str) -> None:
        data = _encode(text)
        self.out += _U16.pack(len(data)) + data

    def keep(self, key: object) -> None:
        self.handles[key] = _FIRST_HANDLE + len(self.handles)

    def value(self, value: Any) -> None:
        if value is None:
            self.out.append(_NULL)
        elif isinstance(value, bytes):
            self.sized(value, (_BLOCK, _U8), (_LONG_BLOCK, _I32))
        elif isinstance(value, list | np.ndarray):
            self.array(value)
        elif value in self.handles:
            self.out += _U8.pack(_REFERENCE) + _I32.pack(self.handles[value])
        elif isinstance(value, str):
            self.keep(value)
            self.sized(_encode(value), (_STRING, _U16), (_LONG_STRING, _I64))
        elif isinstance(value, JavaClass):
            self.new_class(value)
        else:
            self.instance(value)

    def sized(self, data: bytes, short: tuple[int, struct.Struct], long: tuple[int, struct.Struct]) -> None:
        tag, length = short if len(data) < 256 ** short[1].size else long
        self.out += _U8.pack(tag) + length.pack(len(data)) + data

    def new_class(self, cls: JavaClass) -> None:
        self.out.append(_CLASS)
        self.text(cls.name)
        self.keep(cls)
        self.out += struct.pack(">qBH", cls.uid, cls.flags, len(cls.fields))
        for name, kind in cls.fields.items():
            self.out += kind[0].encode()
            self.text(name)
            if kind not in _PRIMITIVES:
                self.value(kind)
        self.out.append(_END)
        self.value(cls.parent)

    def instance(self, made: Instance) -> None:
        self.out.append(_ENUM if made.cls.flags & IS_ENUM else _OBJECT)
        self.value(made.cls)
        self.keep(made)
        if made.cls.flags & IS_ENUM:
            # Java reads a constant's name as a new string, never as a reference to an earlier one.
            self.keep(object())
            self.sized(_encode(made.fields["name"]), (_STRING, _U16), (_LONG_STRING, _I64))
            return
        for part in made.cls.lineage:
            for name, kind in part.fields.items():
                if kind in _PRIMITIVES:
                    self.out += _PRIMITIVES[kind].pack(made.fields[name])
                else:
                    self.value(made.fields[name])
        if made.cls.flags & (HAS_WRITER | EXTERNALIZABLE):
            for item in made.items:
                self.value(item)
            self.out.append(_END)

    def array(self, elements: Any) -> None:
        self.out.append(_ARRAY)
        self.value(_OBJECTS if isinstance(elements, list) else _ARRAYS[elements.dtype.char])
        self.keep(object())
        self.out += _I32.pack(len(elements))
        if isinstance(elements, list):
            for element in elements:
                self.value(element)
        else:
            self.out += elements.astype(elements.dtype.newbyteorder(">")).tobytes()
