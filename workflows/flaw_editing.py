"""A task's flaws in a curator's hands: list them, pin, reroll or remove one, or draw one."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from goldseed.fixtures import material
from goldseed.fixtures.build import context_as_built
from goldseed.fixtures.catalogue import TASK_FILE
from goldseed.fixtures.flaws.choices import FlawChoices
from goldseed.fixtures.flaws.diagnosis import Diagnosis
from goldseed.fixtures.flaws.planting import PlacedFlaw
from goldseed.fixtures.flaws.profile import USUAL
from goldseed.fixtures.folders import Folders
from goldseed.fixtures.given import given_work
from goldseed.fixtures.kinds.adjudication import disputes_of
from goldseed.fixtures.kinds.builder import ExerciseBuilder
from goldseed.fixtures.kinds.flawed_work import RULES, FlawedWork
from goldseed.fixtures.kinds.real_work import fitted_work
from goldseed.fixtures.own import drawn_source, find_task
from goldseed.fixtures.solver_images import for_solver
from goldseed.fixtures.task import Context
from goldseed.fixtures.taskfile import TaskFile, add_salt
from goldseed.gold import store
from goldseed.gold.errors import InputError, collect_warnings
from goldseed.gold.items import Gold
from goldseed.gold.shapes import Shape, stable_id
from goldseed.gold.source import Source
from goldseed.grading.key import Flaw
from goldseed.grading.silence import best_agreements

_REROLL_TRIES = 8


class ListedFlaw(NamedTuple):
    id: str
    """It stays the same while the flaw is on the same object."""
    origin: str
    """One of planted, pinned, drawn and real."""
    flaw: Flaw


class Judgement(NamedTuple):
    flaw: Flaw | None
    """None if the shape is no valid flaw."""
    reason: str


class FlawEditor:
    """Nothing is written until `save`. The flaws are those that a push would plant."""

    def __init__(self, folder: Path, spec: TaskFile, context: Context) -> None:
        self._folder, self._spec = folder, spec
        self._source = drawn_source(spec, folder, ())
        self._given = given_work(spec, folder, lambda: self._source.gold.items)()
        self._saved = self._given.choices
        salt = spec.salt or context.keyed_on(self._solvers_source(context).gold).gold_digest
        self._context = dataclasses.replace(context, gold_digest=salt)
        self.warnings: list[str] = []
        """Of the last planting, such as that a pinned flaw no longer fits the gold."""
        self._work = self._planted()

    @classmethod
    def open(cls, name: str, folders: Folders = Folders()) -> FlawEditor:
        task = find_task(name, folders.tasks)
        folder = folders.tasks / task.id
        spec = TaskFile.read(folder / TASK_FILE) if (folder / TASK_FILE).exists() else None
        if spec is None or spec.kind not in RULES:
            mend = f"That takes a task of your own, of one of these kinds: {', '.join(RULES)}."
            raise InputError(f"the flaws of {task.id} cannot be chosen by hand", mend)
        return cls(folder, spec, context_as_built(task, folders, for_solver=True))

    @property
    def flaws(self) -> list[ListedFlaw]:
        """Under the names that the curator's images have, which the solver's copies may not."""
        return [
            ListedFlaw(stable_id(item, host), placed.origin, placed.flaw.but(item=self._curators_name[item]))
            for (item, host), placed in self._work.planter.placed.items()
        ]

    @property
    def changed(self) -> bool:
        return self._given.choices != self._saved

    def save(self) -> None:
        self._given.choices.save(self._folder)
        add_salt(self._folder / TASK_FILE, self._context.gold_digest)
        self._saved = self._given.choices

    def set_gold(self, gold: Gold) -> None:
        """Plant again on edited gold. Flaws on the shapes that were not edited stay as they are."""
        self._source = dataclasses.replace(self._source, gold=gold)
        self._work = self._planted()

    def pin(self, flaw_id: str) -> None:
        """Keep a planted flaw just as it is, whatever the seed."""
        if (placed := self._find(flaw_id)).origin == "planted":
            self._choose(self._given.choices.keeping(placed.but(origin="pinned")))

    def unpin(self, flaw_id: str) -> None:
        if (placed := self._find(flaw_id)).origin == "pinned":
            self._choose(self._given.choices.without(placed.flaw.item, placed.host))

    def remove(self, flaw_id: str) -> None:
        """Leave its object sound. A real error stays in the work, and counts neither way."""
        placed = self._find(flaw_id)
        change = self._given.choices.without if placed.origin == "drawn" else self._given.choices.removing
        self._choose(change(placed.flaw.item, placed.host))

    def reroll(self, flaw_id: str) -> None:
        """Put another flaw on the same object, and pin it."""
        placed = self._find(flaw_id)
        if placed.origin == "real":
            raise InputError("a real error cannot be rolled again", "Remove it, and it counts neither way.")
        for flaw in self._alternatives(placed):
            if all(other == placed for other in self._work.planter.in_the_way(flaw)):
                kept = placed.but(origin="pinned") if placed.origin == "planted" else placed
                return self._choose(self._given.choices.keeping(kept.but(flaw=flaw)))
        raise InputError("this object can take no other flaw", "Remove the flaw, or draw one by hand.")

    def _alternatives(self, placed: PlacedFlaw) -> Iterator[Flaw]:
        planter, item = self._work.planter, placed.flaw.item
        hosts = planter.sites[item].gold.where(lambda shape: shape.id == placed.host.rstrip("+"))
        weights = {name: USUAL.types[name] for name in planter.possible(self._work.rules.names)}
        if isinstance(self._spec.flaws, dict):
            weights = {placed.flaw.type: 1}
        for attempt in range(_REROLL_TRIES if hosts else 0):
            (flaw,) = planter.try_flaws(
                [item], hosts, weights, f"reroll {store.digest(placed.flaw)} {attempt}"
            )
            if flaw and flaw != placed.flaw:
                yield flaw

    def judge(self, item: str, shape: Shape) -> Judgement:
        """What flaw a drawn shape would be, if it stood in place of the shape on its object."""
        builder, planter = self._work.builder, self._work.planter
        site = planter.sites[self._solvers_name[item]]
        gold = builder.source.gold.with_role("class").but(items=(site.item,))
        try:
            with collect_warnings():
                work = Gold.of([(site.item, [shape])])
                names = {label.name for label in builder.labels}
                drawn = fitted_work(work, gold, names, builder.platform, shape.geometry.wkb_hex)
        except InputError:
            needs = "one of the task's labels, the same type of shape, and a place in the image"
            return Judgement(None, f"it needs {needs}")
        drawn = planter.traced(drawn, "curator", 0.98)
        diagnosis = Diagnosis(site, drawn[site.item.name], with_missed=False)
        flaw = next(iter(diagnosis.flaws.values()), None)
        if flaw is None:
            best = best_agreements(drawn[site.item.name], site.gold, planter.thresholds.criterion).max()
            if best > (most := planter.thresholds.flawed):
                return Judgement(None, f"too near the gold: IoU {best:.2f}, a flaw needs {most:g} or less")
            return Judgement(None, "it cannot be judged: it is too small, or lies where the gold is silent")
        if flaw.type not in self._work.rules.names:
            return Judgement(None, f"{builder.kind} has no use for a {flaw.type} shape")
        if not planter.is_open(flaw):
            return Judgement(None, "the real work is wrong or doubtful on this object already")
        return Judgement(flaw.but(item=item), f"{flaw.type}, margin {flaw.margin:.2f}")

    def add(self, item: str, shape: Shape) -> None:
        """Keep a drawn shape as a flaw, in place of any other on its object."""
        flaw, reason = self.judge(item, shape)
        if flaw is None:
            raise InputError(f"this is no valid flaw: {reason}")
        flaw = flaw.but(item=self._solvers_name[item])
        choices = self._given.choices
        for other in self._work.planter.in_the_way(flaw):
            choices = choices.without(flaw.item, other.host)
        self._choose(choices.keeping(PlacedFlaw(flaw, (flaw.right or flaw.wrong)[0].id, "drawn")))

    def _find(self, flaw_id: str) -> PlacedFlaw:
        for (item, host), placed in self._work.planter.placed.items():
            if stable_id(item, host) == flaw_id:
                return placed
        raise InputError("that flaw is no longer there")

    def _choose(self, choices: FlawChoices) -> None:
        """Choices that leave no exercise are refused, and change nothing."""
        before, self._given = self._given, dataclasses.replace(self._given, choices=choices)
        try:
            self._work = self._planted()
        except InputError:
            self._given = before
            raise

    def _solvers_source(self, context: Context) -> Source:
        shaped = material.shaped(self._source.gold, self._spec.shape)
        with collect_warnings():
            return for_solver(dataclasses.replace(self._source, gold=shaped), context.platform)

    def _planted(self) -> FlawedWork:
        source = self._solvers_source(self._context)
        pairs = zip(source.gold.items, self._source.gold.items, strict=True)
        self._curators_name = {solvers.name: curators.name for solvers, curators in pairs}
        self._solvers_name = {curators: solvers for solvers, curators in self._curators_name.items()}
        with collect_warnings() as self.warnings:
            work = FlawedWork(
                ExerciseBuilder(self._spec.kind, source, self._context, self._spec.settings, self._given)
            )
            if self._spec.kind == "adjudicate":
                disputes_of(work)
            else:
                work.plant()
        return work
