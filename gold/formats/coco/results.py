"""Finding out what the ids in a list of COCO results stand for: it has no images or categories of its own."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from goldseed.gold.errors import InputError, truncated_list
from goldseed.gold.formats.coco.schema import CocoCategory, CocoImage, CocoIndex, CocoResult
from goldseed.gold.formats.core.collector import ShapeCollector
from goldseed.gold.formats.core.documents import Document
from goldseed.gold.formats.core.folders import DiskFolder, read_limited
from goldseed.gold.formats.core.locating import located
from goldseed.gold.items import Item

_FIX = "Name the data set's COCO file with --ids-from, or put that file beside this one."


def index_for(results: list[CocoResult], document: Document, collector: ShapeCollector) -> CocoIndex:
    """From the COCO file that the user names, or else one beside the list, or else the images' names."""
    if collector.options.ids_from:
        return _named_index(Path(collector.options.ids_from), document)
    return _index_beside(results, document) or _index_from_images(results, collector)


def _is_data_set(document: Document) -> bool:
    return document.opening == b"{" and {"images", "categories"} <= document.keys


def _named_index(path: Path, results: Document) -> CocoIndex:
    with located(str(path)):
        document = results.another(read_limited(path), path.name, DiskFolder(path.parent))
        if not _is_data_set(document):
            raise InputError("it is not a COCO file with images and categories", _FIX)
        return document.json(CocoIndex)


def _indexes_near(document: Document) -> Iterator[tuple[str, CocoIndex]]:
    for name in document.siblings(r".*\.json", ["", "annotations", "../annotations"]):
        # A neighbour that cannot be read is no fault of the list's.
        with suppress(InputError, ValueError, msgspec.DecodeError):
            other = document.another(document.folder.read(name), name)
            if _is_data_set(other):
                yield name, other.json(CocoIndex)


def _index_beside(results: list[CocoResult], document: Document) -> CocoIndex | None:
    wanted = {str(result.image_id) for result in results}
    fitting = {}
    for name, index in _indexes_near(document):
        if wanted <= {str(image.id) for image in index.images}:
            fitting[name] = index
    if len({_meaning(index) for index in fitting.values()}) > 1:
        problem = f"its ids fit several COCO files, which disagree: {truncated_list(fitting)}"
        raise InputError(problem, "Name the right one with --ids-from.")
    return next(iter(fitting.values()), None)


def _meaning(index: CocoIndex) -> frozenset[tuple[object, ...]]:
    images = {("image", image.id, image.file_name) for image in index.images}
    return frozenset(images | {("category", category.id, category.name) for category in index.categories})


def _index_from_images(results: list[CocoResult], collector: ShapeCollector) -> CocoIndex:
    """COCO names an image after its id, as in 000000000139.jpg. Other data sets use the stem as the id."""
    numbered: dict[str, list[Item]] = {}
    for item in collector.catalogue.items:
        digits = item.stem.rpartition("/")[2].removeprefix("COCO_").rpartition("2014_")[2]
        if digits.isascii() and digits.isdigit():
            numbered.setdefault(str(int(digits)), []).append(item)
    images, categories = {}, {}
    for result in results:
        if result.image_id not in images:
            name = _image_name(result, numbered, collector)
            images[result.image_id] = CocoImage(result.image_id, name)
        if result.category_name and result.category_id is not None:
            categories[result.category_id] = CocoCategory(result.category_id, result.category_name)
    return CocoIndex(list(images.values()), list(categories.values()))


def _image_name(result: CocoResult, numbered: dict[str, list[Item]], collector: ShapeCollector) -> str:
    id = str(result.image_id)
    if result.file_name or not id.isdigit():
        return result.file_name or id
    if len(found := numbered.get(str(int(id)), [])) == 1:
        collector.remark("image ids were matched to the numbers in the images' names")
        return found[0].name
    if numbered and not found and collector.options.skip_missing:
        return id
    raise InputError(f"it is a list of COCO results, and nothing says which image has the id {id}", _FIX)
