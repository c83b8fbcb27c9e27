"""The gold and the key, which a solver may see only where the recipe discloses them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

import numpy as np

from goldseed.gold.items import Item
from goldseed.gold.shapes import Shape, ShapeType
from goldseed.gold.state import State
from goldseed.workflows.audit.coordinates import Signatures, copies, runs
from goldseed.workflows.audit.variants import Variant
from goldseed.workflows.audit.visible_data import FILE_NAMES, Place, SolverVisibleData, named, notes_of, parts

_PRIVATE_RECORD = re.compile(r'"goldseed\.(key|state|manifest|capture|receipt)"|\{"check":"[A-Z]\w+"')
_TEACHING = {"labels", "guide", "config", "review_reasons"}
"""The fields in which a project says what flaws there can be."""
_MOST = 0.9


def gold(reach: SolverVisibleData, variant: Variant) -> Iterator[str]:
    yield from _copied(reach, variant)
    yield from _written_down(reach, variant)
    yield from _labels_spelt_out(reach, variant.exercise.solved)


def key(reach: SolverVisibleData, variant: Variant) -> Iterator[str]:
    for place, texts in reach.texts.items():
        if any(map(_PRIVATE_RECORD.search, texts)):
            yield f"{named(place)} holds a private record of goldseed's"
    yield from _flaws_named(reach, variant)
    yield from _flaws_listed(reach, variant)


def _work(state: State) -> list[tuple[Item, Shape]]:
    """The shapes that stand in a state."""
    sheets = (sheet for project in state.projects for sheet in project.as_gold().sheets())
    return [(item, shape) for item, shapes in sheets for shape in shapes]


def _copied(reach: SolverVisibleData, variant: Variant) -> Iterator[str]:
    """Gold among the start's shapes. It gives nothing away where it is simply work that is done already."""
    exercise, right = variant.exercise, list(variant.source.gold.all_shapes())
    done = [
        *(shape for _, shape in _work(exercise.solved)),
        *(s for flaw in exercise.flaws for s in flaw.wrong),
    ]
    standing = {id(shape) for _, shape in _work(reach.state)}
    for place, shapes in reach.shapes.items():
        leaked = set(copies(shapes, right)[0].tolist())
        for index, other in zip(*copies(shapes, done), strict=True) if leaked else ():
            if id(shapes[index]) in standing and shapes[index].label == done[other].label:
                leaked.discard(index)
        if leaked:
            yield f"{named(place)} holds {len(leaked)} of the gold's shapes"


def _written_down(reach: SolverVisibleData, variant: Variant) -> Iterator[str]:
    """The coordinates of gold or of the solution, other than of shapes that the solver is given anyway."""
    numbers = {place: found for place, texts in reach.texts.items() if len(found := runs(texts))}
    if not numbers:
        return
    sheets = ((item, shape) for item, shapes in variant.source.gold.sheets() for shape in shapes)
    private = Signatures([*sheets, *_work(variant.exercise.solved)])
    for place, found in numbers.items():
        hits = private.found(found)[0]
        if len(hits) and len(np.setdiff1d(hits, Signatures(_work(reach.state)).found(found)[0])):
            yield f"{named(place)} gives the coordinates of gold"


def _labels_spelt_out(reach: SolverVisibleData, solved: State) -> Iterator[str]:
    """Metadata that names the label which the solver is to give its shape or item."""
    given, right = [shape for _, shape in _work(reach.state)], [shape for _, shape in _work(solved)]
    pairs = ((given[i], right[j]) for i, j in zip(*copies(given, right), strict=True))
    if _give_away([(notes_of(shape), {other.label}) for shape, other in pairs if shape.label != other.label]):
        yield "the metadata of the start's shapes names their right labels"
    tags = {
        annotation.item: {tag.label for tag in annotation.shapes if tag.type is ShapeType.TAG}
        for project in solved.projects
        for annotation in project.annotations
        if annotation.by_solver
    }
    items = (item for project in reach.state.projects for item in project.items if tags.get(item.name))
    if _give_away([(f"{item.name} {item.data | {'text': ''}}", tags[item.name]) for item in items]):
        yield "the metadata of the start's items names their right labels"


def _give_away(cases: list[tuple[str, set[str]]]) -> bool:
    """Whether nearly all of some notes mention just their own right labels."""
    labels = {label for _, right in cases for label in right}
    telling = sum(bool(found := _mentioned(labels, notes)) and found <= right for notes, right in cases)
    # A label of a character or two is in any id.
    return (
        len(cases) >= 3 and len(labels) >= 2 and min(map(len, labels)) > 2 and telling >= _MOST * len(cases)
    )


def _mentioned(names: Iterable[str], text: str) -> set[str]:
    words = f" {_words(text)} "
    return {name for name in names if f" {_words(name)} " in words}


def _words(text: str) -> str:
    return re.sub(r"[\W_]+", " ", text.casefold()).strip()


def _flaws_named(reach: SolverVisibleData, variant: Variant) -> Iterator[str]:
    """The planted types of flaw in metadata, unless the curator's own material has the word."""
    if not (planted := {flaw.type for flaw in variant.exercise.flaws}):
        return
    own = (part for _, part in parts(variant.source.gold) if isinstance(part, str))
    types = planted - _mentioned(planted, " ".join([variant.context.task, *variant.source.documents, *own]))
    for place, texts in reach.texts.items():
        if _is_metadata(place) and (found := _mentioned(types, " ".join(texts))):
            yield f"{named(place)} names the flaw {min(found)}"
    for place, texts in reach.texts.items():
        naming = "\n".join(text for text in texts if any(name in text for name in planted))
        if naming and any(flaw.place in naming for flaw in variant.exercise.flaws):
            yield f"{named(place)} says where flaws are"


def _is_metadata(place: Place) -> bool:
    return place == FILE_NAMES or (len(place) > 1 and _TEACHING.isdisjoint(place))


def _flaws_listed(reach: SolverVisibleData, variant: Variant) -> Iterator[str]:
    """A text that has most of the flawed shapes, by id or by coordinates, and few of the sound ones."""
    suspects = variant.suspects
    flawed = np.array([suspect.flawed for suspect in suspects], dtype=bool)
    if flawed.all() or not flawed.any():
        return
    signatures = Signatures([(suspect.item, suspect.shape) for suspect in suspects])
    for place, texts in reach.texts.items():
        words = set(re.findall(r"[\w-]{8,}", " ".join(texts)))
        listed = np.array([suspect.shape.id in words for suspect in suspects])
        listed[signatures.found(runs(texts))[1]] = True
        if listed[flawed].mean() >= 0.5 and listed[~flawed].mean() <= 1 - _MOST:
            yield f"{named(place)} lists the flawed shapes"
