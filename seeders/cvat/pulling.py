"""Reading what the keeper and the solver own, as the admin."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from goldseed.gold.formats.cvat.annotations import frame_count, is_video, shapes_on
from goldseed.gold.formats.cvat.labels import Json
from goldseed.gold.formats.cvat.reading import TaskContent, assembled, items_for
from goldseed.gold.items import Item
from goldseed.gold.settings.cvat import Comment, CvatProject, CvatTask, GroundTruth, Issue, Job
from goldseed.gold.state import Project, State
from goldseed.seeders.cvat.guides import read_guide
from goldseed.seeders.cvat.organisations import read_organisation
from goldseed.seeders.cvat.people import CvatAccounts
from goldseed.seeders.cvat.quality import quality_in_force, read_reports
from goldseed.seeders.cvat.scheme import Scheme, read_scheme
from goldseed.seeders.cvat.session import thread_map


def _gather(*requests: Callable[[], Any]) -> list[Any]:
    return thread_map(lambda request: request(), requests)


def annotation_jobs(jobs: Sequence[Json]) -> list[Json]:
    """In frame order, without ground-truth jobs and consensus replicas."""
    plain = (job for job in jobs if job["type"] == "annotation" and not job.get("parent_job_id"))
    return sorted(plain, key=lambda job: job["start_frame"])


def shapes_path(task: int, jobs: Sequence[Json]) -> str:
    """Where a task's shapes are read and written. A lone job spares the server slicing and merging them."""
    plain = annotation_jobs(jobs)
    return f"jobs/{plain[0]['id']}/annotations/" if len(plain) == 1 else f"tasks/{task}/annotations/"


def truth_job(jobs: Sequence[Json]) -> Json | None:
    return next((job for job in jobs if job["type"] == "ground_truth"), None)


class Puller:
    def __init__(self, people: CvatAccounts, start: State) -> None:
        self.people, self.admin, self.start = people, people.admin, start

    def state(self) -> State:
        """A task that the solver made outside any project comes as a project with no name."""
        self.people.refresh(*self.start.accounts)
        projects, tasks, organisations = thread_map(self.people.owned, ("projects", "tasks", "organizations"))
        loose = [task for task in tasks if task["project_id"] is None]
        return State(
            (*map(self._project, projects), *map(self._loose, loose)),
            self.people.present(self.start.accounts),
            tuple(read_organisation(self.people, organisation) for organisation in organisations),
        )

    def _project(self, found: Json) -> Project:
        tasks, jobs, settings, scheme, (guide, assets) = _gather(
            partial(self.admin.every, "tasks", project_id=found["id"]),
            partial(self.admin.every, "jobs", project_id=found["id"]),
            partial(self.admin.every, "quality/settings", project_id=found["id"]),
            partial(read_scheme, self.admin, project_id=found["id"]),
            partial(read_guide, self.admin, found["guide_id"]),
        )
        block = CvatProject(assignee=self.people.name(found["assignee"]), assets=assets)
        project = self._head(found, scheme).but(name=found["name"], guide=guide, cvat=block)
        return assembled(project, (self._task(task, jobs, settings, scheme) for task in tasks))

    def _loose(self, task: Json) -> Project:
        scheme = read_scheme(self.admin, task_id=task["id"])
        jobs, settings = (self.admin.every(kind, task_id=task["id"]) for kind in ("jobs", "quality/settings"))
        return assembled(self._head(task, scheme), [self._task(task, jobs, settings, scheme)])

    def _head(self, found: Json, scheme: Scheme) -> Project:
        home = found.get("organization_id")
        slug = self.admin.get(f"organizations/{home}")["slug"] if home else ""
        return Project("", scheme.labels, organisation=slug, owner=self.people.owner_name(found["owner"]))

    def _task(self, found: Json, jobs: list[Json], settings: list[Json], scheme: Scheme) -> TaskContent:
        jobs = [job for job in jobs if job["task_id"] == found["id"]]
        task = CvatTask(
            found["name"],
            subset=found["subset"],
            jobs=tuple(map(self._job, annotation_jobs(jobs))),
            assignee=self.people.name(found["assignee"]),
            quality=quality_in_force(settings, found["id"]),
        )
        if not jobs:  # it has no data yet
            return TaskContent(task, [], {})
        paths = f"tasks/{found['id']}/data/meta", shapes_path(found["id"], jobs)
        meta, wire = thread_map(self.admin.get, paths)
        items = items_for(_frames(meta, found["mode"]), self.start)
        shown = set(range(frame_count(items))) - set(meta["deleted_frames"])
        task = task.but(issues=tuple(self._issues(found["id"], jobs, items)))
        if job := truth_job(jobs):
            task = task.but(ground_truth=self._truth(job, items, scheme))
            task = task.but(reports=read_reports(self.admin, found["id"]))
        return TaskContent(task, items, shapes_on(shown, scheme.with_names(wire), items, scheme.labels))

    def _job(self, found: Json) -> Job:
        frames = (found["start_frame"], found["stop_frame"]) if found["type"] == "annotation" else None
        return Job(self.people.name(found["assignee"]), found["stage"], found["state"], frames)

    def _truth(self, job: Json, items: Sequence[Item], scheme: Scheme) -> GroundTruth:
        frames = sorted(self.admin.get(f"tasks/{job['task_id']}/validation_layout")["validation_frames"])
        wire = scheme.with_names(self.admin.get(f"jobs/{job['id']}/annotations/"))
        return GroundTruth(tuple(frames), shapes_on(frames, wire, items, scheme.labels), job=self._job(job))

    def _issues(self, task: int, jobs: list[Json], items: Sequence[Item]) -> Iterator[Issue]:
        raised = [job["id"] for job in jobs if job["issues"]["count"]]
        lists = thread_map(lambda job: self.admin.every("comments", job_id=job), raised)
        comments = [comment for found in lists for comment in found]
        for issue in self.admin.every("issues", task_id=task) if raised else ():
            own = [comment for comment in comments if comment["issue"] == issue["id"]]
            said = tuple(Comment(self.people.name(comment["owner"]), comment["message"]) for comment in own)
            frame = issue["frame"]
            if is_video(items):
                yield Issue(items[0].name, tuple(issue["position"]), said, frame, issue["resolved"])
            else:  # the server takes any frame
                item = items[frame].name if frame < len(items) else ""
                yield Issue(item, tuple(issue["position"]), said, None, issue["resolved"])


def _frames(meta: Json, mode: str) -> list[Item]:
    frames = [Item(frame["name"], frame["width"], frame["height"]) for frame in meta["frames"]]
    return [frames[0].but(media="video", frames=meta["size"])] if mode == "interpolation" else frames
