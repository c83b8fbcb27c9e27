"""Bringing one project on the server from what it was to what it should be, for a push and a solver alike."""

from __future__ import annotations

import tempfile
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from goldseed.gold.errors import InputError
from goldseed.gold.files import explained, inside, read_bytes, write_atomic
from goldseed.gold.formats.cvat.annotations import KINDS, is_video, on_frames, to_wire
from goldseed.gold.formats.cvat.backup import IMAGE_QUALITY
from goldseed.gold.formats.cvat.fit_to_platform import block_of, items_of, job_frames, wire_of
from goldseed.gold.formats.cvat.labels import Json, label_to_wire
from goldseed.gold.items import Item
from goldseed.gold.settings.cvat import SHARE, CvatTask, Export, GroundTruth, Issue, Job
from goldseed.gold.state import SOLVER, Project
from goldseed.seeders.base import Target
from goldseed.seeders.cvat.guides import write_guide
from goldseed.seeders.cvat.people import CvatAccounts
from goldseed.seeders.cvat.pulling import annotation_jobs, shapes_path, truth_job
from goldseed.seeders.cvat.quality import make_report, write_quality
from goldseed.seeders.cvat.scheme import Scheme, read_scheme, write_labels
from goldseed.seeders.cvat.session import CvatClient, thread_map


@dataclass
class Pusher:
    """Projects are hosted ones. Ids are looked up as the admin; every change is made by one of the two."""

    target: Target
    people: CvatAccounts
    author: CvatClient
    """Creates things, and so owns them."""
    manager: CvatClient
    """Changes them. In a push it is the admin, since outside an organisation nobody else can assign."""
    shared: bool
    """Whether the server's share has the task's share folder."""

    def project(self, before: Project | None, after: Project) -> None:
        found = self._placed(before, after)
        before = before or Project(after.name, after.labels)
        self.author = self.author.within(after.organisation)
        self.manager = self.manager.within(after.organisation)
        old, new = block_of(before), block_of(after)
        if before.labels != after.labels:
            write_labels(self.manager, found["id"], self._scheme(found), before.labels, after.labels)
        ids = self._tasks(found, after)
        scheme = self._scheme(found)
        for done, task in enumerate(new.tasks):
            self.target.progress("Writing annotations", done, len(new.tasks))
            self._task(ids[task.name], scheme, before, after, task)
        # Deleting a label deletes its shapes, so it comes after they have been moved.
        for name in {label.name for label in scheme.labels} - {label.name for label in after.labels}:
            self.manager.delete(f"labels/{scheme.id(name)}")
        if (before.guide, old.assets) != (after.guide, new.assets):
            write_guide(self.author, found, after.guide, new.assets)
        self._assign(f"projects/{found['id']}", found, new.assignee)
        for export in new.exports:
            self._export(export, found["id"], ids, after)

    def _placed(self, before: Project | None, after: Project) -> Json:
        """The project on the server, created or moved as need be."""
        if before is None:
            fields = {"name": after.name, "labels": [label_to_wire(label) for label in after.labels]}
            fields |= self.people.project_fields()
            return dict(self.author.within(after.organisation).post("projects", fields))
        found = next(project for project in self.people.owned("projects") if project["name"] == before.name)
        if before.organisation == after.organisation:
            return found
        homes = {home["slug"]: home["id"] for home in self.people.owned("organizations")}
        move = {"organization_id": homes.get(after.organisation)}
        return dict(self.manager.within(before.organisation).patch(f"projects/{found['id']}", move))

    def _scheme(self, project: Json) -> Scheme:
        return read_scheme(self.people.admin, project_id=project["id"])

    def _assign(self, path: str, found: Json, assignee: str) -> None:
        if self.people.name(found["assignee"]) != assignee:
            self.manager.patch(path, {"assignee_id": self.people.assignee_id(assignee)})

    def _tasks(self, found: Json, project: Project) -> dict[str, Json]:
        """Each task on the server, by name. All are uploaded before the first is waited for."""
        listed = self.people.admin.every("tasks", project_id=found["id"]) if found["tasks"]["count"] else []
        tasks = {task["name"]: task for task in listed}
        missing = [task for task in block_of(project).tasks if task.name not in tasks]
        started = {}
        for done, task in enumerate(missing):
            self.target.progress("Uploading", done, len(missing))
            fields = {"name": task.name, "subset": task.subset, "segment_size": task.segment_size}
            tasks[task.name] = self.author.post("tasks", fields | {"project_id": found["id"], "overlap": 0})
            started[task.name] = self._send_media(tasks[task.name]["id"], items_of(project, task))
        for name, request in started.items():
            self.author.wait(request, f"read the files of task {name}")
        return tasks

    def _send_media(self, task: int, items: Sequence[Item]) -> Json:
        path = f"tasks/{task}/data/"
        settings = {"image_quality": IMAGE_QUALITY, "use_cache": True, "use_zip_chunks": True}
        shared = [item.path.removeprefix(f"{SHARE}/") for item in items if item.path.startswith(f"{SHARE}/")]
        if self.shared and len(shared) == len(items) and shared == sorted(shared):
            return dict(self.author.post(path, settings | {"server_files": shared}))
        if is_video(items):
            file = inside(self.target.public, items[0].path)
            with explained(file, "read"), file.open("rb") as stream:
                return dict(self.author.upload(path, PurePosixPath(items[0].name).name, stream, settings))
        # One archive is quicker than many files, and keeps the folders in their names.
        with tempfile.TemporaryFile() as packed:
            with zipfile.ZipFile(packed, "w") as archive:
                for item in items:
                    archive.writestr(item.name, read_bytes(inside(self.target.public, item.path)))
            return dict(self.author.upload(path, "frames.zip", packed, settings))

    def _task(self, found: Json, scheme: Scheme, before: Project, after: Project, task: CvatTask) -> None:
        former = block_of(before).find(task.name)
        jobs = self.people.admin.every("jobs", task_id=found["id"])
        plain, wire = annotation_jobs(jobs), wire_of(after, task)
        if former:
            self._changed_shapes(plain, scheme, wire_of(before, former), wire)
        elif any(wire[kind] for kind in KINDS):
            self.manager.put(shapes_path(found["id"], jobs), scheme.with_ids(wire))
        former = former or CvatTask(task.name, subset=task.subset)
        for issue in task.issues:
            self._issue(issue, former, task, plain)
        thread_map(lambda pair: self._job(*pair), zip(plain, task.jobs, strict=True))
        self._assign(f"tasks/{found['id']}", found, task.assignee)
        if task.subset != former.subset:
            self.manager.patch(f"tasks/{found['id']}", {"subset": task.subset})
        if (truth := task.ground_truth) and truth != former.ground_truth:
            job = truth_job(jobs) or self._truth_job(found["id"], truth)
            shapes = to_wire(truth.shapes, items_of(after, task), after.labels)
            self.manager.put(f"jobs/{job['id']}/annotations/", scheme.with_ids(shapes))
            self._job(job, truth.job)
        if task.quality and task.quality != former.quality:
            write_quality(self.manager, found["id"], task.quality)
        for _ in task.reports[len(former.reports) :]:
            make_report(self.manager, found["id"])

    def _changed_shapes(self, jobs: Sequence[Json], scheme: Scheme, before: Json, after: Json) -> None:
        """Job by job, since a solver may hold only one."""
        for job in jobs:
            frames = range(job["start_frame"], job["stop_frame"] + 1)
            if (own := on_frames(after, frames)) != on_frames(before, frames):
                self.manager.put(f"jobs/{job['id']}/annotations/", scheme.with_ids(own))

    def _job(self, found: Json, job: Job) -> None:
        """Only what differs is sent: a worker may set a state, but not even repeat a stage."""
        changes: Json = {}
        if self.people.name(found["assignee"]) != job.assignee:
            changes["assignee"] = self.people.assignee_id(job.assignee)
        if found["stage"] != job.stage:
            changes["stage"] = job.stage
        if found["state"] != job.state or "stage" in changes:  # a new stage resets the state
            changes["state"] = job.state
        if changes:
            self.manager.patch(f"jobs/{found['id']}", changes)

    def _truth_job(self, task: int, truth: GroundTruth) -> Json:
        choice: Json = {"frame_selection_method": "manual", "frames": truth.frames}
        if truth.seed is not None:
            choice = {"frame_selection_method": "random_uniform", "frame_count": len(truth.frames)}
            choice["random_seed"] = truth.seed
        return dict(self.author.post("jobs", {"task_id": task, "type": "ground_truth"} | choice))

    def _issue(self, issue: Issue, former: CvatTask, task: CvatTask, jobs: Sequence[Json]) -> None:
        """Raise it, or go on with the one that `former` has with the same place and first comment."""
        frame = task.items.index(issue.item) if issue.frame is None else issue.frame
        job = next(found for found, own in zip(jobs, task.jobs, strict=True) if frame in job_frames(own))
        earlier = next((earlier for earlier in former.issues if _opening(earlier) == _opening(issue)), None)
        if earlier == issue:
            return
        if earlier:
            found = self.people.admin.every("issues", task_id=job["task_id"])[former.issues.index(earlier)]
        else:
            fields = {"job": job["id"], "frame": frame, "position": issue.position}
            first = issue.comments[0]
            found = self._speaker(first.author, job).post("issues", fields | {"message": first.text})
        for comment in issue.comments[len(earlier.comments) if earlier else 1 :]:
            self._speaker(comment.author, job).post(
                "comments", {"issue": found["id"], "message": comment.text}
            )
        if found["resolved"] != issue.resolved:
            self.manager.patch(f"issues/{found['id']}", {"resolved": issue.resolved})

    def _speaker(self, name: str, job: Json) -> CvatClient:
        """CVAT takes an author from the session, and lets in only a job's staff. So a push lends the job."""
        if name and self.manager.account == self.people.admin.account:
            job |= self.manager.patch(f"jobs/{job['id']}", {"assignee": self.people.id(name)})
        return self.people.session(name).within(self.manager.organisation)

    def _export(self, export: Export, project: int, tasks: dict[str, Json], after: Project) -> None:
        block = block_of(after)
        chosen = [block.task(export.task)] if export.task else block.tasks
        if SOLVER in (after.owner, block.assignee):
            scope = f"tasks/{tasks[export.task]['id']}" if export.task else f"projects/{project}"
        elif len(chosen) == 1 and chosen[0].assignee == SOLVER:
            scope = f"tasks/{tasks[chosen[0].name]['id']}"
        elif len(chosen) == 1 and len(chosen[0].jobs) == 1:
            jobs = self.people.admin.every("jobs", task_id=tasks[chosen[0].name]["id"])
            scope = f"jobs/{annotation_jobs(jobs)[0]['id']}"
        else:
            raise InputError(f"the solver has no right to export {export.path}", "Make it the assignee.")
        content = self.author.export(scope, export.format, images=export.images)
        write_atomic(inside(self.target.work, export.path), content)


def _opening(issue: Issue) -> object:
    return issue.item, issue.frame, issue.position, issue.comments[0]
