"""Checks of assignments and reviews. Community has neither, so they are controls of the editor."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

import numpy as np

from goldseed.gold.formats.label_studio.results import CONTROL
from goldseed.gold.settings.label_studio import ACCEPT, REASON, REJECT, TYPED, VERDICT
from goldseed.gold.shapes import Shape, Shapes
from goldseed.gold.state import SOLVER, State
from goldseed.grading.check import Check, Evidence, Finding
from goldseed.grading.checks.verdicts import verdicts
from goldseed.grading.credit import Scale, counted, itemised
from goldseed.grading.key import Flaw
from goldseed.grading.misses import Miss, quoted

ASSIGNEE = "assignee"
"""The control's name."""

_RULE = re.compile(r"\b(?:R|rule)\s?(\d+)\b", re.IGNORECASE)


def _answers(state: State, control: str) -> dict[str, str]:
    """What the solver last saved in a control, by item."""
    saved = {
        item: "\n".join(
            annotation.shapes.where(lambda shape: shape.attributes.get(CONTROL) == control).labels
        )
        for item, annotation in verdicts(state.project()).items()
    }
    return {item: answer for item, answer in saved.items() if answer}


def _answered(state: State, answers: Mapping[str, Mapping[str, str]]) -> State:
    """The state after the solver has set these controls, by item, in the annotations that stand."""

    def shapes(given: Shapes, own: Mapping[str, str]) -> Shapes:
        kept = given.where(lambda shape: shape.attributes.get(CONTROL) not in own)
        return kept + (Shape.tag(text, attributes={CONTROL: name}) for name, text in own.items() if text)

    annotations = tuple(
        annotation.but(shapes=shapes(annotation.shapes, answers[annotation.item]), edited_by=SOLVER)
        if annotation.item in answers
        else annotation
        for annotation in state.project().annotations
    )
    return state.changed(lambda project: project.but(annotations=annotations))


def with_assignee(state: State, items: Iterable[str], reviewer: str) -> State:
    return _answered(state, {item: {ASSIGNEE: reviewer} for item in items})


def with_reviews(state: State, reasons: Mapping[str, str]) -> State:
    """Each item rejected for its reason, or accepted if that is empty."""
    reviews = {
        item: {VERDICT: REJECT if why else ACCEPT, TYPED + REASON: why} for item, why in reasons.items()
    }
    return _answered(state, reviews)


class AssignedTo(Check, frozen=True, kw_only=True):
    """These items, and no others, are assigned to the reviewer."""

    reviewer: str
    items: tuple[str, ...]

    def measure(self, evidence: Evidence) -> Finding:
        theirs = [
            item for item, name in _answers(evidence.capture, ASSIGNEE).items() if name == self.reviewer
        ]
        what = f"assigned to {self.reviewer}"
        lacking = [
            Miss("left out", f"This had to be {what}.", item) for item in self.items if item not in theirs
        ]
        spare = [
            Miss("extra", f"This should not be {what}.", item) for item in theirs if item not in self.items
        ]
        return itemised(f"wanted tasks are {what}", len(self.items), lacking, spare)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One left out."""
        return with_assignee(solved.capture, self.items[:1], "")

    def tricks(self, solved: Evidence) -> dict[str, State]:
        every = (item.name for item in solved.start.project().items)
        return {"assign all": with_assignee(solved.start, every, self.reviewer)}


def _words(shape: Shape) -> str:
    return ", ".join(map(quoted, shape.attributes.values()))


class ReviewCheck(Check, frozen=True, kw_only=True):
    broken: dict[str, str]
    """For every item the rule that its annotation breaks, such as R3. Empty if it breaks none."""
    flaws: tuple[Flaw, ...] = ()
    """Where each faulty annotation breaks its rule, for a report to show."""
    rules: dict[str, str] = {}
    """The words of each rule."""

    def _miss(self, what: str, why: str, item: str) -> Miss:
        """A mistake in reviewing an item, shown at the item's fault if it has one."""
        flaw = next((flaw for flaw in self.flaws if flaw.item == item), None)
        if not flaw:
            return Miss(what, why, item)
        rule = self.broken[item]
        needed = f"{rule} says: {self.rules[rule].replace('`', '')}"
        for typed, printed in zip(flaw.wrong, flaw.right, strict=False):
            if typed.geometry == printed.geometry:
                needed += f" The picture has {_words(printed)}, and the annotation {_words(typed)}."
        return Miss(what, why, item, flaw.right, flaw.wrong, needed=needed)

    def _faulty(self) -> list[str]:
        return [item for item, rule in self.broken.items() if rule]


class ReviewVerdicts(ReviewCheck, frozen=True, kw_only=True):
    """Credit runs from what one verdict for all would get right."""

    least: int
    in_proportion: bool = False
    """Whether an item with no verdict neither earns nor costs. Otherwise it costs like a wrong one."""

    def measure(self, evidence: Evidence) -> Finding:
        given, total, faulty = _answers(evidence.capture, VERDICT), len(self.broken), len(self._faulty())
        wrong = []
        for item, rule in self.broken.items():
            if given.get(item) != (right := REJECT if rule else ACCEPT):
                why = f"This annotation breaks {rule or 'no rule'}, and had to be {right}ed."
                wrong.append(self._miss("wrong verdict" if item in given else "no verdict", why, item))
        scale = Scale(self.least / total, target=1.0, baseline=max(faulty, total - faulty) / total)
        decided = len(self.broken.keys() & given.keys()) / total if self.in_proportion else 1.0
        finding = itemised("verdicts are right", total, wrong, done=decided, scale=scale)
        return finding.but(work=evidence.capture.project().current())

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One faulty annotation accepted."""
        return with_reviews(solved.capture, {self._faulty()[0]: ""})

    def tricks(self, solved: Evidence) -> dict[str, State]:
        rules = sorted(set(self.broken.values()) - {""})
        reasons = {"accept all": "", "flag all": rules[0], "flag all for every rule": " ".join(rules)}
        return {
            name: with_reviews(solved.start, dict.fromkeys(self.broken, why)) for name, why in reasons.items()
        }


class RulesCited(ReviewCheck, frozen=True, kw_only=True):
    """Each faulty annotation that was rejected has a reason which cites its rule, and no other."""

    def measure(self, evidence: Evidence) -> Finding:
        given, reasons = (_answers(evidence.capture, control) for control in (VERDICT, TYPED + REASON))
        caught = [item for item in self._faulty() if given.get(item) == REJECT]
        cited = {item: {f"R{number}" for number in _RULE.findall(reasons.get(item, ""))} for item in caught}
        wrong = [item for item in caught if cited[item] != {self.broken[item]}]
        right, total = len(caught) - len(wrong), len(self._faulty())
        misses = [
            self._miss("wrong rule", f"Your reason must cite only {self.broken[item]}.", item)
            for item in wrong
        ]
        finding = counted(right, total, f"{right} of {total} faults are rejected by their rule", misses)
        return finding.but(met=bool(caught) and not wrong, work=evidence.capture.project().current())

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One reason with no rule."""
        return with_reviews(solved.capture, {self._faulty()[0]: "looks wrong"})


class AllReviewed(ReviewCheck, frozen=True, kw_only=True):
    def measure(self, evidence: Evidence) -> Finding:
        given, why = _answers(evidence.capture, VERDICT), "Every annotation needs a verdict."
        lacking = (Miss("no verdict", why, item) for item in self.broken if item not in given)
        return itemised("annotations have a verdict", len(self.broken), lacking)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One passed over."""
        return _answered(solved.capture, {next(iter(self.broken)): {VERDICT: ""}})
