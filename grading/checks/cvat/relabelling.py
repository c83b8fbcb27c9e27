"""Checks that labels were renamed, merged and extended, and that no shape was lost on the way."""

from __future__ import annotations

from collections import Counter
from itertools import chain

import numpy as np

from goldseed.gold.labels import Attribute
from goldseed.gold.shapes import Shape, Shapes
from goldseed.gold.state import State
from goldseed.grading.check import Evidence, Finding
from goldseed.grading.checks.base import ProjectCheck
from goldseed.grading.checks.cvat.base import label_of
from goldseed.grading.checks.cvat.ledger import Ledger, changes, ledger, places, relabelled, unchanged
from goldseed.grading.checks.cvat.scheme import attribute_setting
from goldseed.grading.credit import all_settings, counted, exactly
from goldseed.grading.misses import Setting, miss_at

_NUDGE = 3.0
"""Pixels."""


class LabelChange(ProjectCheck, frozen=True, kw_only=True):
    """The shapes that were labelled `old` should end as `new`."""

    old: str
    new: str

    def entries(self, state: State, label: str) -> Ledger:
        return ledger(self.project_in(state).current(), [label])

    def left_behind(self, evidence: Evidence) -> Ledger:
        """The shapes of `old` that do not stand, as they were drawn, under `new`."""
        arrived = self.entries(evidence.capture, self.new) - self.entries(evidence.start, self.new)
        return relabelled(self.entries(evidence.start, self.old), self.new) - arrived

    def without_one(self, solved: Evidence, rng: np.random.Generator) -> State:
        """The solved state, less one of the shapes that had to move."""
        given = self.project_in(solved.start).current()
        moved = [(item, shape) for item, shapes in given.items() for shape in shapes.labelled(self.old)]
        item, lost = moved[rng.integers(len(moved))]
        return self.answer.edited(
            solved, item, lambda own: own.where(lambda shape: shape.geometry != lost.geometry)
        )

    def deleting(self, state: State, name: str) -> State:
        """The state after a label has been deleted, which in CVAT takes its shapes with it."""
        project = self.project_in(state)
        left = {item: own.where(lambda shape: shape.label != name) for item, own in project.current().items()}
        labels = tuple(label for label in project.labels if label.name != name)
        return self.with_project(state.with_work(left, self.project), labels=labels)


class ShapesRelabelled(LabelChange, frozen=True, kw_only=True):
    """Every shape of `old` now has `new`, and its outline as before. Harm to `new` counts against."""

    def measure(self, evidence: Evidence) -> Finding:
        moving = relabelled(self.entries(evidence.start, self.old), self.new)
        staying, found = self.entries(evidence.start, self.new), self.entries(evidence.capture, self.new)
        left, lost, extra = moving - (found - staying), staying - found, found - staying - moving
        total = moving.total()
        moved = total - left.total()
        # A shape that was nudged is missing from one place and extra in another, but is one mistake.
        harm = lost.total() + max(extra.total() - lost.total() - left.total(), 0)
        reason = f"{moved:,} of the {total:,} {self.old!r} boxes are now {self.new!r}, as they were drawn"
        reason += (
            f"; {harm:,} others are changed, deleted or added, on {places(lost + extra)}" if harm else ""
        )
        why = f"This box had to change from {self.old!r} to {self.new!r}, and keep its outline."
        stuck = (miss_at(entry.item, None, entry.shape, "not relabelled", why) for entry in left.elements())
        misses = chain(stuck, changes(staying + (moving - left), found))
        return counted(moved, total, reason, misses, against=harm).but(work=self.answer.read(evidence))

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        return self.without_one(solved, rng)

    def tricks(self, solved: Evidence) -> dict[str, State]:
        return self.answer.tricks(solved)


class LabelRetired(LabelChange, frozen=True, kw_only=True):
    """`old` is gone, and all its shapes live on as `new`. That shows that it was deleted last."""

    def measure(self, evidence: Evidence) -> Finding:
        if any(label.name == self.old for label in self.project_in(evidence.capture).labels):
            return Finding.whether(False, f"the label {self.old!r} is still there")
        if left := self.left_behind(evidence):
            return Finding.whether(
                False,
                f"{self.old!r} was deleted before {left.total():,} of its boxes had been moved to "
                f"{self.new!r} unchanged, and CVAT deletes a label's boxes with it",
                changes(left, Counter()),
            )
        return Finding.whether(True, f"{self.old!r} is gone, and all its boxes live on as {self.new!r}")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Deleted with one box still to move."""
        return self.without_one(solved, rng)

    def tricks(self, solved: Evidence) -> dict[str, State]:
        emptied = self.deleting(solved.start, self.new)
        left = self.project_in(emptied).current()
        work = {item: Shapes(map(self._renamed, shapes)) for item, shapes in left.items()}
        renamed = self.with_label(emptied, self.old, lambda label: label.but(name=self.new))
        return {
            f"delete {self.old} first": self.deleting(solved.start, self.old),
            f"delete {self.new} and rename {self.old}": renamed.with_work(work, self.project),
        }

    def _renamed(self, shape: Shape) -> Shape:
        return shape.but(label=self.new) if shape.label == self.old else shape


class AttributeAdded(ProjectCheck, frozen=True, kw_only=True):
    """A label has gained one attribute, and all its shapes have the default."""

    labels: tuple[str, ...]
    """The label's name, then any that it had before."""
    attribute: Attribute

    def measure(self, evidence: Evidence) -> Finding:
        project, wanted = self.project_in(evidence.capture), self.attribute
        label = label_of(project, *self.labels)
        shapes = project.as_gold().all_shapes().labelled(label.name)
        altered = shapes.where(lambda shape: shape.attributes.get(wanted.name) != wanted.default)
        names = [attribute.name for attribute in label.attributes]
        settings = [attribute_setting(label, wanted)]
        if settings[0].met:
            settings.append(Setting(f"the list of attributes of {label.name!r}", names, [wanted.name]))
            settings.append(
                Setting(f"the number of boxes whose {wanted.name!r} was changed", len(altered), 0)
            )
        return all_settings(f"{label.name!r} has {wanted.name!r}, as asked", *settings)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Of another type."""
        slip = self.attribute.but(type="select" if self.attribute.type == "text" else "text", default=None)
        return self.with_label(solved.capture, self.labels[0], lambda label: label.but(attributes=(slip,)))


class RestUntouched(ProjectCheck, frozen=True, kw_only=True):
    """The project has exactly `labels`, and its shapes are as they were, but for the `exempt` labels'."""

    labels: tuple[str, ...]
    exempt: tuple[str, ...] = ()
    guard: bool = True

    def _entries(self, state: State) -> Ledger:
        return ledger(self.project_in(state).current(), set(self.labels) - set(self.exempt))

    def measure(self, evidence: Evidence) -> Finding:
        names = [label.name for label in self.project_in(evidence.capture).labels]
        if not (scheme := exactly("labels are there", names, self.labels)).met:
            return scheme.but(credit=0.0)
        finding = unchanged("boxes that had to stay", *map(self._entries, (evidence.start, evidence.capture)))
        return finding.but(work=self.answer.read(evidence))

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One shape nudged or, if all are exempt, a label too many."""
        entry = next(iter(self._entries(solved.start)), None)
        if entry is None:
            labels = self.project_in(solved.capture).labels
            return self.with_project(solved.capture, labels=(*labels, labels[0].but(name="spare")))
        slip = self.answer.read(solved)[entry.item].labelled(entry.label)[0]
        return self.answer.replaced(solved, entry.item, slip, slip.shifted(_NUDGE, 0))
