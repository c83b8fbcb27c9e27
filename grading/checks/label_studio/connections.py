"""Checks of a project's ML backend and cloud storages, and of what came through them."""

from __future__ import annotations

import numpy as np

from goldseed.gold.errors import InputError
from goldseed.gold.settings.label_studio import ML_URL, Backend, Storage
from goldseed.gold.shapes import Shapes
from goldseed.gold.state import State
from goldseed.grading.check import Evidence, Finding
from goldseed.grading.checks.label_studio.base import ProjectCheck, conditions
from goldseed.grading.matching import Criterion, match

_UNCHANGED = Criterion(0.98)


class BackendConnected(ProjectCheck, frozen=True, kw_only=True):
    def measure(self, evidence: Evidence) -> Finding:
        ours = [one for one in self.settings(evidence.capture).backends if one.url == ML_URL]
        interactive = any(one.interactive for one in ours)
        return conditions({"the backend connected": bool(ours), "interactive pre-annotations": interactive})

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Not interactive."""
        return self.reset(solved.capture, backends=(Backend(ML_URL),))


class PredictionsRetrieved(ProjectCheck, frozen=True, kw_only=True):
    """Every item has a prediction of this version. Half the credit waits for the project to be set to it."""

    version: str

    def measure(self, evidence: Evidence) -> Finding:
        wanted = {item.name for item in self.of(evidence.start).items}
        held = wanted & {
            one.item for one in self.of(evidence.capture).predictions if one.author == self.version
        }
        chosen = self.settings(evidence.capture).model_version
        credit = len(held) / len(wanted) * (1 if chosen == self.version else 0.5)
        reason = f"{len(held)} of {len(wanted)} tasks have a prediction; the model version is {chosen!r}"
        return Finding(credit, credit == 1, reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """The version left as connecting sets it."""
        return self.reset(solved.capture, model_version="my model")


class PredictionsAccepted(ProjectCheck, frozen=True, kw_only=True):
    """Just the confident predictions are annotations, once and unchanged. Accepting all earns nothing."""

    confident: dict[str, Shapes]
    doubtful: dict[str, Shapes]

    def measure(self, evidence: Evidence) -> Finding:
        work: dict[str, list[Shapes]] = {}
        for one in self.of(evidence.capture).annotations:
            work.setdefault(one.item, []).append(one.shapes)
        right = sum(_accepted(work.get(item, []), shapes) for item, shapes in self.confident.items())
        extra, total = len(work.keys() - self.confident.keys()), len(self.confident)
        reason = f"{right} of {total} confident predictions accepted unchanged; {extra} others annotated"
        return Finding(right / total - extra / len(self.doubtful), right == total and not extra, reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One doubtful prediction accepted too."""
        return solved.capture.with_work(dict([next(iter(self.doubtful.items()))]))

    def tricks(self, solved: Evidence) -> dict[str, State]:
        return {
            "accept all": solved.start.with_work(self.confident | self.doubtful),
            "empty annotations": solved.start.with_work(dict.fromkeys(self.confident, ())),
        }


def _accepted(annotations: list[Shapes], predicted: Shapes) -> bool:
    if len(annotations) != 1:
        return False
    _, extra, missed = match(annotations[0], predicted, _UNCHANGED)
    return not len(extra) and not len(missed)


class StorageCheck(ProjectCheck, frozen=True, kw_only=True):
    wanted: Storage

    def candidates(self, state: State) -> list[Storage]:
        """The storages of the wanted kind that lead to the wanted bucket."""
        wanted = self.wanted
        found = [
            one
            for one in self.settings(state).storages
            if (one.bucket, one.endpoint, one.target) == (wanted.bucket, wanted.endpoint, wanted.target)
        ]
        if not found:
            kind = "target" if wanted.target else "source"
            raise InputError(f"no {kind} storage leads to {wanted.bucket} at the endpoint in access.md")
        return found

    def swapped(self, state: State, storage: Storage) -> State:
        storages = self.settings(state).storages
        return self.reset(state, storages=tuple(storage if one == self.wanted else one for one in storages))


class StorageAdded(StorageCheck, frozen=True, kw_only=True):
    def measure(self, evidence: Evidence) -> Finding:
        return max(map(self._finding, self.candidates(evidence.capture)), key=lambda one: one.credit)

    def _finding(self, found: Storage) -> Finding:
        wanted = self.wanted
        held = {f"the bucket {wanted.bucket}": True}
        if not wanted.target:
            held[f"the prefix {wanted.prefix}"] = found.prefix.rstrip("/") == wanted.prefix.rstrip("/")
            held[f"the filter {wanted.regex}"] = found.regex == wanted.regex
            held["presigned URLs" if wanted.presign else "no presigned URLs"] = (
                found.presign == wanted.presign
            )
        return conditions(held)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """A source with no filter, or a target in another bucket."""
        wanted = self.wanted
        slip = wanted.but(bucket=f"{wanted.bucket}s") if wanted.target else wanted.but(regex="")
        return self.swapped(solved.capture, slip)


class AnnotationsExported(StorageCheck, frozen=True, kw_only=True):
    """The bucket holds the annotations of these items. Saving puts them there too, so a sync must show."""

    items: tuple[str, ...]

    def measure(self, evidence: Evidence) -> Finding:
        synced = max(one.synced or 0 for one in self.candidates(evidence.capture))
        buckets = self.settings(evidence.capture).services.buckets
        stored = {id for bucket in buckets if bucket.name == self.wanted.bucket for id in bucket.annotations}
        exported = {one.item for one in self.of(evidence.capture).annotations if one.id in stored}
        held, total = len(exported & set(self.items)), len(self.items)
        reason = f"{self.wanted.bucket} holds {held} of the {total} annotations; its last sync sent {synced}"
        return Finding(min(held, synced) / total, min(held, synced) == total, reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Synced before there was anything to send."""
        return self.swapped(solved.capture, self.wanted.but(synced=0))
