"""Checks of a project's labels and attributes."""

from __future__ import annotations

import numpy as np

from goldseed.gold.formats.cvat.labels import TYPE_NAMES
from goldseed.gold.labels import Attribute, Label
from goldseed.gold.state import Project, State
from goldseed.grading.check import Evidence, Finding
from goldseed.grading.checks.base import ProjectCheck
from goldseed.grading.credit import each_setting
from goldseed.grading.misses import Setting


def _type_of(label: Label | None) -> str | None:
    """As CVAT's label editor has it."""
    return None if label is None else TYPE_NAMES[label.type] if label.type else "any"


def attribute_setting(label: Label, wanted: Attribute) -> Setting:
    """The first way in which a label's attribute differs. Values go in any order; no default means any."""
    subject = f"{wanted.name!r} of {label.name!r}"
    found = next((attribute for attribute in label.attributes if attribute.name == wanted.name), None)
    if found is None or found.type != wanted.type:
        return Setting(f"the attribute {subject}", found and found.type, wanted.type)
    if sorted(found.values) != sorted(wanted.values) or wanted.default is None:
        return Setting(f"the list of values for {subject}", sorted(found.values), sorted(wanted.values))
    return Setting(f"the default for {subject}", found.default, wanted.default)


class SchemeBuilt(ProjectCheck, frozen=True, kw_only=True):
    """The project has exactly these labels and attributes, each an item of credit. Colours are free."""

    labels: tuple[Label, ...]

    def measure(self, evidence: Evidence) -> Finding:
        found = {label.name: label for label in self.project_in(evidence.capture).labels}
        wanted, settings = {label.name: label for label in self.labels}, []
        for name in wanted | found:
            settings.append(
                Setting(f"the label {name!r}", _type_of(found.get(name)), _type_of(wanted.get(name)))
            )
        for right in self.labels:
            yours = found.get(right.name, Label(right.name))
            asked = {attribute.name for attribute in right.attributes}
            settings += (attribute_setting(yours, attribute) for attribute in right.attributes)
            for other in (attribute for attribute in yours.attributes if attribute.name not in asked):
                settings.append(Setting(f"the attribute {other.name!r} of {right.name!r}", other.type))
        return each_setting("labels and attributes are right", *settings)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One label left at the editor's default type."""
        slip = self.labels[rng.integers(len(self.labels))]
        return self.with_label(solved.capture, slip.name, lambda label: label.but(type=None))

    def tricks(self, solved: Evidence) -> dict[str, State]:
        made = self.project_in(solved.capture)
        bare = Project(made.name, organisation=made.organisation, owner=made.owner)
        return {"an empty project": solved.start.but(projects=(bare,))}
