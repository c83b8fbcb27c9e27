"""Reading the checks of a key that was stored in version 1 of the format."""

from __future__ import annotations

from typing import Any, TypeAlias

from goldseed.grading.credit import Scale

StoredCheck: TypeAlias = dict[str, Any]

_ALL_OR_NOTHING = {"sharp": True}
_RENAMED: dict[str, tuple[str, StoredCheck]] = {
    "Aligned": ("AngleError", {}),
    "Bounded": ("Hausdorff", {}),
    "CocoSubset": ("SubsetExport", {}),
    "Combined": ("ShapeTypesPresent", {}),
    "Counted": ("ShapeCount", {}),
    "Drawn": ("Drawn", {"close_iou": 0.0}),
    "Hugged": ("ContourDistance", {}),
    "Numbered": ("UniqueIds", {}),
    "Overlapping": ("Overlap", {}),
    "PosesAlike": ("MeanOks", _ALL_OR_NOTHING),
    "Precise": ("Precision", {}),
    "Precision": ("Confirmation", {"by": "precision"}),
    "Recall": ("Confirmation", {"by": "recall"}),
    "Recalled": ("Recall", {}),
    "Tight": ("MeanIoU", _ALL_OR_NOTHING),
    "Unconfused": ("ClassConfusion", {}),
    "Unduplicated": ("NoDuplicates", {}),
    "Verdicts": ("VerdictsRight", {}),
    "YoloSubset": ("SubsetExport", {}),
}
"""Each old name, with the new one and the fields that the old type implied."""
_RENAMED_FIELDS = {"Accuracy": {"mark": "share"}, "Avoided": {"regions": "avoid"}}
_OF_ONE_LABEL = ("Covered", "Intact", "LesionsFound", "NegativesUsed", "Relabelled")
_LIMITS = {
    "Aligned": ("degrees", Scale.at_most),
    "Avoided": ("limit", Scale.under),
    "Bounded": ("pixels", Scale.at_most),
    "Filled": ("limit", Scale.under),
    "Hugged": ("pixels", Scale.at_most),
    "Unconfused": ("limit", Scale.under),
}


def from_version_1(stored: StoredCheck) -> StoredCheck:
    """A built-in check as it is stored today. Thresholds were loose fields, and are now a `Scale`."""
    old = stored["check"]
    new, implied = _RENAMED.get(old, (old, {}))
    names = _RENAMED_FIELDS.get(old, {})
    check = implied | {names.get(name, name): value for name, value in stored.items()}
    check["check"] = new
    if old in _OF_ONE_LABEL:
        check["labels"] = [check.pop("label")]
    if old == "EachCovered":
        check["parts"] = [from_version_1(part) for part in check["parts"]]
    if old in _LIMITS:
        field, scale_of = _LIMITS[old]
        check["scale"] = scale_of(check.pop(field))
    elif "mark" in check or "sharp" in check:
        baseline = check.pop("baseline", 0.0)
        scale = Scale(check.pop("mark", 1.0), baseline=baseline, all_or_nothing=check.pop("sharp", False))
        check["scale"] = scale.above(baseline) if old in _OF_ONE_LABEL else scale
    return check
