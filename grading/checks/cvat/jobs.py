"""Checks of how a task was split into jobs, and of who holds each job in which stage and state."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar, Literal, TypeAlias

import numpy as np

from goldseed.gold.errors import truncated_list
from goldseed.gold.formats.cvat.fit_to_platform import block_of, job_frames
from goldseed.gold.settings.cvat import Job
from goldseed.gold.state import State
from goldseed.grading.check import Evidence, Finding
from goldseed.grading.checks.cvat.base import CvatProjectCheck, CvatTaskCheck, task_of
from goldseed.grading.credit import itemised, no_faults

JobField: TypeAlias = Literal["assignee", "stage", "state"]
JobPlace: TypeAlias = tuple[str, int]
"""A task's name, and a job's index among its jobs."""

_FIELDS: tuple[JobField, ...] = ("assignee", "stage", "state")


class TaskSplit(CvatTaskCheck, frozen=True, kw_only=True):
    """The task holds exactly these images, in jobs of one size that do not overlap."""

    images: tuple[str, ...]
    segment_size: int

    def measure(self, evidence: Evidence) -> Finding:
        sound = f"{len(self.images)} images in jobs of {self.segment_size}"
        return no_faults(self._faults(evidence), sound)

    def _faults(self, evidence: Evidence) -> Iterator[str]:
        task, total = self.task_in(evidence.capture), len(self.images)
        if missing := sorted(set(self.images) - set(task.items)):
            yield f"the task lacks {len(missing)} of the {total} images: {truncated_list(missing, 3)}"
        elif len(task.items) != total:
            yield f"the task has {len(task.items)} images, not {total}"
        step = self.segment_size
        wanted = [range(first, min(first + step, total)) for first in range(0, total, step)]
        if task.jobs and [job_frames(job) for job in task.jobs] != wanted:
            found = f"{len(task.jobs)} of up to {task.segment_size} frames"
            yield f"there should be {len(wanted)} jobs of {step} with no overlap, and there are {found}"

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """A frame too few to a job."""
        return self.with_task(solved.capture, segment_size=self.segment_size - 1)


class JobCheck(CvatProjectCheck, frozen=True, kw_only=True):
    wanted: dict[str, dict[int, Job]]
    """The jobs that the solver must change, as they should end: by task, and by index from 0."""

    needs: ClassVar[tuple[str, ...]] = ("assignees", "job states")

    @property
    def targets(self) -> dict[JobPlace, Job]:
        return {(task, index): job for task, jobs in self.wanted.items() for index, job in jobs.items()}

    def jobs(self, state: State) -> dict[JobPlace, Job]:
        """Empty for a start that has no project yet."""
        tasks = block_of(self.project_in(state)).tasks if state.projects else ()
        return {(task.name, index): job for task in tasks for index, job in enumerate(task.jobs)}

    def disturbed(self, evidence: Evidence, fields: tuple[JobField, ...]) -> Iterator[str]:
        """What has happened to the jobs that were to be left alone."""
        given, found, targets = self.jobs(evidence.start), self.jobs(evidence.capture), self.targets
        for place in (place for place in given | found if place not in targets):
            if place not in found:
                yield f"{_named(place)} is gone"
            elif changed := _differences(found[place], given.get(place, Job()), fields):
                yield f"{_named(place)} was to be left alone, but {changed}"

    def with_job(self, state: State, place: JobPlace, job: Job) -> State:
        name, index = place
        changes = {field: getattr(job, field) for field in _FIELDS}
        block = block_of(self.project_in(state)).changed(name, lambda task: task.with_job(index, **changes))
        return self.with_project(state, cvat=block)


class JobsSet(JobCheck, frozen=True, kw_only=True):
    """Some fields of some jobs are as asked. A job that was set to anything else cancels a right one."""

    fields: tuple[JobField, ...] = _FIELDS

    def measure(self, evidence: Evidence) -> Finding:
        for task in self.wanted:
            task_of(self.project_in(evidence.capture), task)
        given, found, targets = self.jobs(evidence.start), self.jobs(evidence.capture), self.targets
        lacking, mistaken = [], 0
        for place, wanted in targets.items():
            if place not in found:
                lacking.append(f"there is no {_named(place)}")
            elif differences := _differences(found[place], wanted, self.fields):
                lacking.append(f"{_named(place)} {differences}")
                mistaken += self._mistaken(found[place], given.get(place, Job()), wanted)
        extra = list(self.disturbed(evidence, self.fields))
        return itemised("jobs as asked", len(targets), lacking, extra, penalty=mistaken)

    def _mistaken(self, found: Job, given: Job, wanted: Job) -> bool:
        """Whether a job is wrong, rather than unfinished."""
        return any(
            getattr(found, field) not in (getattr(given, field), getattr(wanted, field))
            for field in self.fields
        )

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One job left as it was."""
        place = list(self.targets)[rng.integers(len(self.targets))]
        return self.with_job(solved.capture, place, self.jobs(solved.start).get(place, Job()))

    def tricks(self, solved: Evidence) -> dict[str, State]:
        state, job = solved.start, next(iter(self.targets.values()))
        for place in self.jobs(solved.start):
            state = self.with_job(state, place, job)
        return {"every job alike": state} if state.projects else {}


class OtherJobsUntouched(JobCheck, frozen=True, kw_only=True):
    guard: bool = True

    def _others(self, start: State) -> dict[JobPlace, Job]:
        return {place: job for place, job in self.jobs(start).items() if place not in self.targets}

    def measure(self, evidence: Evidence) -> Finding:
        total = len(self._others(evidence.start))
        return itemised("other jobs as they were", total, self.disturbed(evidence, _FIELDS))

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One job too many treated like the wanted ones."""
        wanted = next(iter(self.targets.values()))
        place = next(place for place, job in self._others(solved.start).items() if job != wanted)
        return self.with_job(solved.capture, place, wanted)


def _named(place: JobPlace) -> str:
    return f"job {place[1] + 1} of {place[0]!r}"


def _differences(found: Job, wanted: Job, fields: tuple[JobField, ...]) -> str:
    pairs = ((field, getattr(found, field), getattr(wanted, field)) for field in fields)
    parts = [
        f"{field} {ours or 'nobody'}, not {theirs or 'nobody'}"
        for field, ours, theirs in pairs
        if ours != theirs
    ]
    return f"has {' and '.join(parts)}" if parts else ""
