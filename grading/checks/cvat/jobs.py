"""Checks of how a task was split into jobs, and of who holds each job in which stage and state."""

from __future__ import annotations

from typing import ClassVar, Literal, TypeAlias

import numpy as np

from goldseed.gold.formats.cvat.fit_to_platform import block_of, job_frames
from goldseed.gold.settings.cvat import Job
from goldseed.gold.state import State
from goldseed.grading.check import Evidence, Finding
from goldseed.grading.checks.base import ProjectCheck
from goldseed.grading.checks.cvat.base import CvatTaskCheck, task_of
from goldseed.grading.credit import all_settings, itemised
from goldseed.grading.misses import Setting

JobField: TypeAlias = Literal["assignee", "stage", "state"]
JobPlace: TypeAlias = tuple[str, int]
"""A task's name, and a job's index among its jobs."""

_FIELDS: tuple[JobField, ...] = ("assignee", "stage", "state")


class TaskSplit(CvatTaskCheck, frozen=True, kw_only=True):
    """The task holds exactly these images, in jobs of one size that do not overlap."""

    images: tuple[str, ...]
    segment_size: int

    def measure(self, evidence: Evidence) -> Finding:
        task, total, step = self.task_in(evidence.capture), len(self.images), self.segment_size
        frames = [range(total)[first : first + step] for first in range(0, total, step)]
        split = Setting(
            "the split",
            f"{len(task.jobs)} jobs of up to {task.segment_size} frames",
            f"{len(frames)} jobs of {step} with no overlap",
            close=not task.jobs or list(map(job_frames, task.jobs)) == frames,
        )
        return all_settings(
            f"{total} images in jobs of {step}",
            Setting("the number of images", len(task.items), total),
            Setting("the list of missing images", sorted(set(self.images) - set(task.items)), []),
            split,
        )

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """A frame too few to a job."""
        return self.with_task(solved.capture, segment_size=self.segment_size - 1)


class JobCheck(ProjectCheck, frozen=True, kw_only=True):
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

    def disturbed(self, evidence: Evidence, fields: tuple[JobField, ...]) -> list[Setting]:
        """What has happened to the jobs that were to be left alone."""
        given, found, targets = self.jobs(evidence.start), self.jobs(evidence.capture), self.targets
        others = [place for place in given | found if place not in targets]
        settings = [_setting(place, found.get(place), given.get(place, Job()), fields) for place in others]
        return [setting for setting in settings if not setting.met]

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
        wrong, mistaken = [], 0
        for place, wanted in targets.items():
            if not (setting := _setting(place, found.get(place), wanted, self.fields)).met:
                wrong.append(setting)
                mistaken += place in found and self._mistaken(found[place], given.get(place, Job()), wanted)
        extra = self.disturbed(evidence, self.fields)
        return itemised("jobs as asked", len(targets), wrong, extra, penalty=mistaken)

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


def _setting(place: JobPlace, found: Job | None, wanted: Job, fields: tuple[JobField, ...]) -> Setting:
    def told(job: Job) -> str:
        return " / ".join(getattr(job, field) or "unassigned" for field in fields)

    return Setting(f"job {place[1] + 1} of {place[0]!r}", found and told(found), told(wanted))
