"""Checks of a project's labels and attributes."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from goldseed.gold.formats.cvat.labels import TYPE_NAMES, value_to_wire
from goldseed.gold.labels import Attribute, Label
from goldseed.gold.shapes import ShapeType
from goldseed.gold.state import State
from goldseed.grading.check import Evidence, Finding
from goldseed.grading.checks.cvat.base import CvatProjectCheck
from goldseed.grading.credit import itemised


def type_name(type: ShapeType | None) -> str:
    """As CVAT's label editor has it."""
    return TYPE_NAMES[type] if type else "any"


def attribute_fault(label: Label, wanted: Attribute) -> str | None:
    """How a label falls short of having an attribute. Values go in any order; a default of None is free."""
    found = next((attribute for attribute in label.attributes if attribute.name == wanted.name), None)
    if found is None:
        return f"{label.name!r} has no attribute {wanted.name!r}"
    subject = f"{wanted.name!r} of {label.name!r}"
    if found.type != wanted.type:
        return f"{subject} is of type {found.type}, not {wanted.type}"
    if sorted(found.values) != sorted(wanted.values):
        return f"{subject} offers [{', '.join(found.values)}], not [{', '.join(wanted.values)}]"
    if wanted.default is not None and found.default != wanted.default:
        return f"{subject} should default to {value_to_wire(wanted.default)}"
    return None


class SchemeBuilt(CvatProjectCheck, frozen=True, kw_only=True):
    """The project has exactly these labels and attributes, each an item of credit. Colours are free."""

    labels: tuple[Label, ...]

    def measure(self, evidence: Evidence) -> Finding:
        found = {label.name: label for label in self.project_in(evidence.capture).labels}
        total = sum(1 + len(label.attributes) for label in self.labels)
        return itemised("labels and attributes right", total, self._lacking(found), self._extra(found))

    def _lacking(self, found: dict[str, Label]) -> Iterator[str]:
        for wanted in self.labels:
            label = found.get(wanted.name)
            if label is None:
                yield f"there is no label {wanted.name!r}"
            elif label.type != wanted.type:
                yield f"{label.name!r} is of type {type_name(label.type)}, not {type_name(wanted.type)}"
            faults = (
                attribute_fault(label or Label(wanted.name), attribute) for attribute in wanted.attributes
            )
            yield from filter(None, faults)

    def _extra(self, found: dict[str, Label]) -> Iterator[str]:
        wanted = {label.name: {attribute.name for attribute in label.attributes} for label in self.labels}
        for name, label in found.items():
            if name not in wanted:
                yield f"the label {name!r} was not asked for"
                continue
            others = (attribute.name for attribute in label.attributes if attribute.name not in wanted[name])
            yield from (f"{name!r} should not have {other!r}" for other in others)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One label left at the editor's default type."""
        slip = self.labels[rng.integers(len(self.labels))]
        return self.with_label(solved.capture, slip.name, lambda label: label.but(type=None))

    def tricks(self, solved: Evidence) -> dict[str, State]:
        return self.bare_project(solved)
