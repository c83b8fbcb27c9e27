"""The words of the guides and briefs, in Markdown. Pictures are linked, and come from the caller."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from goldseed.gold.formats.cvat.labels import TYPE_NAMES, value_to_wire
from goldseed.gold.labels import Attribute, Label
from goldseed.gold.settings.cvat import Quality

_OCCLUSION = """\
- If a fifth or more of the object is hidden behind something, the box has CVAT's *occluded* flag, which
  makes its outline dashed. The edge of the picture does not count as hiding.
"""
_ERRORS = {
    "wrong class": "The box fits its object, but the label is that of another kind of object.",
    "loose box": "The box is at least twice as large as its object needs.",
    "missing occluded flag": "The object is plainly hidden in part, but the outline is solid.",
}
_REVIEW_GUIDE = """\
# Review guide

## A sound box

- Its label names the object. The labels are {labels}.
- It fits what can be seen of the object. An edge that is a few pixels off is no error.
{occlusion}
{sound}

## The errors

| Write this | When |
|---|---|
{errors}

{flawed}

## Reporting an error

1. Work in the *Review* workspace, and turn on the labels' text or watch the list of objects.
2. Choose *Open an issue*, and click in the middle of the wrong box.
3. Write the words from the table, and name no other error. No box has more than one.
4. Raise one issue for each wrong box. Do not correct the box: that is for whoever drew it.
5. If you raised any issue, change the job's state to *rejected*.
"""

_SHELF_GUIDE = """\
# Shelf audit guide

Mark every product and every price tag on the shelves in each photograph.

## Products

Draw one `product` box round each pack, tight to its edges. Packs of one kind that stand side by side each
get a box of their own.

![Each pack has its own box]({products})

## Brand and facing

Set `brand` to Acme or Zeta if that name is on the pack, and otherwise to Other. Tick `facing` unless the
pack's bar code is turned to the front.

## Price tags

Outline each tag on the shelf rail with a `price_tag` polygon through its corners. Leave the rail out.

![Each tag has its own outline]({price_tags})

## Handing in

Save, look through every frame once more, and set the job's state to completed. A validator takes it from
there.
"""

_CLIENT_BRIEF = """\
# Client brief: street traffic survey

The client counts road users in shopping streets, and has sent {frames} photographs. This brief says how
their project is to be set up in CVAT. Names must be written exactly as they are here.

## 1. Project and labels

Call the project `{project}`. It has these labels and no others.

| Label | Shape | Covers |
|---|---|---|
{labels}

These are all the attributes.

| Label | Attribute | Type | Values | Default |
|---|---|---|---|---|
{attributes}

{examples}

## 2. Task and jobs

Put all the photographs in one task of that project, called `{task}`, in order of name. Split it into jobs
of {segment_size} images, with no overlap.

Deal the jobs out in turn to {annotators}, in that order: the job with the first images goes to
`{first}`, the next to `{second}`, and so on round again.

## 3. Ground truth

Add a ground-truth job of {share:.0%} of the frames, which is {truth_frames}, chosen at random with seed
{seed}. Annotate it yourself: one tight box round what can be seen of each road user, with the right label.
Its attributes may stay at their defaults.

## 4. Quality settings

Set these for the project, or for the task. Leave the others as they are.

| Setting | Value |
|---|---|
{quality}

## 5. Annotation guide

Write the project's guide. Give it these headings, and under each a sentence or two that tell annotators
what the table says.

| Heading | What annotators must know |
|---|---|
{sections}
"""


def _pictures(captions: Mapping[str, str]) -> str:
    return " ".join(f"![{caption}]({link})" for link, caption in captions.items())


def _codes(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _rows(rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def review_guide(
    labels: Iterable[str], sound: Mapping[str, str], flawed: Mapping[str, str], errors: Sequence[str]
) -> str:
    """How to review boxes in CVAT. The examples, of which there may be none, are captions by link.

    It has rules only for the `errors` that are named.
    """
    return _REVIEW_GUIDE.format(
        labels=_codes(labels),
        sound=_pictures(sound),
        flawed=_pictures(flawed),
        occlusion=_OCCLUSION if "missing occluded flag" in errors else "",
        errors=_rows((f"`{error}`", _ERRORS[error]) for error in errors),
    )


def shelf_guide(products: str, price_tags: str) -> str:
    """How to annotate shelves, given the links of its two pictures."""
    return _SHELF_GUIDE.format(products=products, price_tags=price_tags)


@dataclass(frozen=True)
class Brief:
    """All that a client asks of a new CVAT project."""

    project: str
    task: str
    labels: tuple[Label, ...]
    meanings: Mapping[str, str]
    """What each label covers."""
    frames: int
    segment_size: int
    annotators: tuple[str, ...]
    truth_frames: int
    seed: int
    quality: Quality
    sections: Mapping[str, str]
    """The guide's headings, and what is to be said under each."""


def client_brief(brief: Brief, examples: Mapping[str, str]) -> str:
    """The brief in words. The examples are captions by link."""
    labels = [(f"`{one.name}`", TYPE_NAMES[one.type] if one.type else "any", brief.meanings[one.name])
              for one in brief.labels]  # fmt: skip
    written = {
        "labels": _rows(labels),
        "attributes": _rows(_attribute(label, one) for label in brief.labels for one in label.attributes),
        "examples": _pictures(examples),
        "annotators": _codes(brief.annotators),
        "first": brief.annotators[0],
        "second": brief.annotators[1],
        "share": brief.truth_frames / brief.frames,
        "quality": _rows(_settings(brief.quality)),
        "sections": _rows(brief.sections.items()),
    }
    return _CLIENT_BRIEF.format_map(vars(brief) | written)


def _attribute(label: Label, attribute: Attribute) -> Sequence[str]:
    default = "none" if attribute.default is None else f"`{value_to_wire(attribute.default)}`"
    return f"`{label.name}`", f"`{attribute.name}`", attribute.type, _codes(attribute.values), default


def _settings(quality: Quality) -> Iterable[Sequence[str]]:
    yield "Target metric", quality.metric
    yield "Target metric threshold", f"{quality.threshold:.0%}"
    yield "Min overlap threshold (IoU)", f"{quality.iou:.0%}"
    if quality.low_overlap is not None:
        yield "Low overlap threshold", f"{quality.low_overlap:.0%}"
