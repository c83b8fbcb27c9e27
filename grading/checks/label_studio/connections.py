"""Checks of a project's ML backend and cloud storages, and of what came through them."""

from __future__ import annotations

import numpy as np

from goldseed.gold.errors import InputError
from goldseed.gold.settings.label_studio import ML_URL, Backend, Storage
from goldseed.gold.shapes import Shapes
from goldseed.gold.state import State
from goldseed.grading.check import Evidence, Finding
from goldseed.grading.checks.label_studio.base import LabelStudioCheck
from goldseed.grading.credit import counted, each_setting, itemised
from goldseed.grading.matching import Criterion, match
from goldseed.grading.misses import Miss, Setting

_UNCHANGED = Criterion(0.98)


class BackendConnected(LabelStudioCheck, frozen=True, kw_only=True):
    def measure(self, evidence: Evidence) -> Finding:
        ours = [backend for backend in self.settings(evidence.capture).backends if backend.url == ML_URL]
        interactive = any(backend.interactive for backend in ours)
        return each_setting(
            "settings of the backend are right",
            Setting("the backend in access.md", "connected" if ours else None, "connected"),
            Setting("interactive pre-annotation", interactive, True),
        )

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Not interactive."""
        return self.with_settings(solved.capture, backends=(Backend(ML_URL),))


class PredictionsRetrieved(LabelStudioCheck, frozen=True, kw_only=True):
    """Every item has a prediction of this version. Half the credit waits for the project to be set to it."""

    version: str

    def measure(self, evidence: Evidence) -> Finding:
        wanted = {item.name for item in self.project_in(evidence.start).items}
        held = wanted & {
            prediction.item
            for prediction in self.project_in(evidence.capture).predictions
            if prediction.author == self.version
        }
        chosen = self.settings(evidence.capture).model_version
        reason = f"{len(held)} of {len(wanted)} tasks have a prediction; the model version is {chosen!r}"
        return counted(len(held) if chosen == self.version else len(held) / 2, len(wanted), reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """The version left as connecting sets it."""
        return self.with_settings(solved.capture, model_version="my model")


class PredictionsAccepted(LabelStudioCheck, frozen=True, kw_only=True):
    """Just the confident predictions are annotations, once and unchanged. Accepting all earns nothing."""

    confident: dict[str, Shapes]
    doubtful: dict[str, Shapes]

    def measure(self, evidence: Evidence) -> Finding:
        work: dict[str, list[Shapes]] = {}
        for annotation in self.project_in(evidence.capture).annotations:
            work.setdefault(annotation.item, []).append(annotation.shapes)
        why = "This prediction had to be accepted once, and unchanged."
        lacking = [
            item for item, shapes in self.confident.items() if not _accepted(work.get(item, []), shapes)
        ]
        wrong = [Miss("not accepted", why, item) for item in lacking]
        why = "This prediction was not confident enough to be accepted."
        spare = [Miss("extra", why, item) for item in work if item not in self.confident]
        total = len(self.confident)
        cost = total / len(self.doubtful)
        finding = itemised("confident predictions accepted unchanged", total, wrong, spare, cost=cost)
        return finding.but(work=self.project_in(evidence.capture).current())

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


class StorageCheck(LabelStudioCheck, frozen=True, kw_only=True):
    wanted: Storage

    def candidates(self, state: State) -> list[Storage]:
        """The storages of the wanted kind that lead to the wanted bucket."""
        wanted = self.wanted
        found = [
            storage
            for storage in self.settings(state).storages
            if (storage.bucket, storage.endpoint, storage.target)
            == (wanted.bucket, wanted.endpoint, wanted.target)
        ]
        if not found:
            kind = "target" if wanted.target else "source"
            raise InputError(f"no {kind} storage leads to {wanted.bucket} at the endpoint in access.md")
        return found

    def swapped(self, state: State, storage: Storage) -> State:
        storages = self.settings(state).storages
        return self.with_settings(
            state, storages=tuple(storage if other == self.wanted else other for other in storages)
        )


class StorageAdded(StorageCheck, frozen=True, kw_only=True):
    def measure(self, evidence: Evidence) -> Finding:
        return max(map(self._finding, self.candidates(evidence.capture)), key=lambda finding: finding.credit)

    def _finding(self, found: Storage) -> Finding:
        wanted = self.wanted
        settings = [Setting("the bucket", found.bucket, wanted.bucket)]
        if not wanted.target:
            settings += [
                Setting("the prefix", found.prefix.rstrip("/"), wanted.prefix.rstrip("/")),
                Setting("the file filter", found.regex, wanted.regex),
                Setting("the use of presigned URLs", found.presign, wanted.presign),
            ]
        return each_setting("settings of the storage are right", *settings)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """A source with no filter, or a target in another bucket."""
        wanted = self.wanted
        slip = wanted.but(bucket=f"{wanted.bucket}s") if wanted.target else wanted.but(regex="")
        return self.swapped(solved.capture, slip)


class AnnotationsExported(StorageCheck, frozen=True, kw_only=True):
    """The bucket holds the annotations of these items. Saving puts them there too, so a sync must show."""

    items: tuple[str, ...]

    def measure(self, evidence: Evidence) -> Finding:
        synced = max(storage.synced or 0 for storage in self.candidates(evidence.capture))
        buckets = self.settings(evidence.capture).services.buckets
        stored = {id for bucket in buckets if bucket.name == self.wanted.bucket for id in bucket.annotations}
        exported = {
            annotation.item
            for annotation in self.project_in(evidence.capture).annotations
            if annotation.id in stored
        }
        held, total = len(exported & set(self.items)), len(self.items)
        reason = f"{self.wanted.bucket} holds {held} of the {total} annotations; its last sync sent {synced}"
        return counted(min(held, synced), total, reason)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Synced before there was anything to send."""
        return self.swapped(solved.capture, self.wanted.but(synced=0))
