"""Items' files, in a form that Label Studio accepts and that every browser shows the same way up."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import TypeAlias
from urllib.parse import unquote

from goldseed.gold.errors import InputError
from goldseed.gold.files import inside, read_bytes
from goldseed.gold.formats.core.rasters import encoded
from goldseed.gold.images import PHOTO_ENDINGS, open_image
from goldseed.gold.items import Item

File: TypeAlias = tuple[str, bytes]

LONGEST_SIDE = 16_384
"""In pixels. Browsers leave a larger canvas blank."""
BATCH_FILES, BATCH_BYTES = 50, 32 << 20


def require_showable(item: Item) -> None:
    if item.media in ("slide", "video") or max(item.width, item.height) > LONGEST_SIDE:
        problem = f"Label Studio cannot show this {item.media} of {item.width:,} × {item.height:,} pixels"
        mend = f"Give it pictures of at most {LONGEST_SIDE:,} pixels a side, or choose another platform."
        raise InputError(problem, mend, path=item.name)


def safe_stem(stem: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]+", "_", PurePosixPath(stem).name)[:40]


def stem_in(address: str) -> str:
    """The `safe_stem` of the file at an address, without the prefix that an upload gives it.

    >>> stem_in("/data/upload/3/0a1b2c3d-my%20cat.jpg"), stem_in("/data/local-files/?d=pets/dog.png")
    ('my_cat', 'dog')
    """
    name = unquote(address).replace("?d=", "/").partition("?")[0].rpartition("/")[2]
    return safe_stem(PurePosixPath(re.sub(r"^[0-9a-f]{8}-", "", name)).stem)


def file_of(item: Item, public: Path) -> File:
    """A name that is safe in a URL, and the content: as it is, or else as an upright PNG."""
    path = inside(public, item.path)
    stem = safe_stem(item.stem)
    if item.media == "audio" or _shown_as_it_is(path):
        return stem + path.suffix.lower(), read_bytes(path)
    image = open_image(path)
    return f"{stem}.png", encoded(image.region(0, 0, image.width, image.height), compress_level=3)


def _shown_as_it_is(path: Path) -> bool:
    image = open_image(path)  # says so if the file is missing or broken, which the server would not
    return image.is_plain and path.suffix.lower() in PHOTO_ENDINGS


def batches(files: Iterable[File]) -> Iterator[list[File]]:
    """Few and small enough for one request each."""
    batch: list[File] = []
    for file in files:
        size = sum(len(data) for _, data in (*batch, file))
        if len(batch) == BATCH_FILES or (batch and size > BATCH_BYTES):
            yield batch
            batch = []
        batch.append(file)
    if batch:
        yield batch
