"""What a CVAT project has beyond labels, items and shapes.

Accounts are named as in a state: `SOLVER`, one of `State.accounts`, or "" for nobody. A recipe leaves out
what it does not care about; a pulled project has every task and job spelled out, oldest first.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal, TypeAlias

from goldseed.gold.errors import unknown
from goldseed.gold.shapes import Record, Shapes

SHARE = "share"
"""What a task's public folder holds under this name is put in the server's share, if one is known."""

WITH_SHARE = "share"
"""In a profile: the server's share is known, so the solver need not upload what lies under `SHARE`."""
REQUIREMENTS = "requirements"
"""In a profile: the quality model of CVAT 2.74 and later, with no low-overlap setting."""

LOST_IN_BACKUPS = ("accounts", "assignees", "job states", "issues", "organisations", "quality")
"""`State.unavailable` of a capture that was read from a backup. "job states" covers stages too."""

Stage: TypeAlias = Literal["annotation", "validation", "acceptance"]
JobState: TypeAlias = Literal["new", "in progress", "completed", "rejected"]
ExportFormat: TypeAlias = Literal[
    "COCO 1.0",
    "COCO Keypoints 1.0",
    "CVAT for images 1.1",
    "CVAT for video 1.1",
    "MOT 1.1",
    "Segmentation mask 1.1",
    "YOLO 1.1",
]


class Job(Record, frozen=True):
    assignee: str = ""
    stage: Stage = "annotation"
    state: JobState = "new"
    frames: tuple[int, int] | None = None
    """Its first and last frame, in a pulled state. They follow from the task's segment size."""


class Comment(Record, frozen=True):
    author: str
    text: str


class Issue(Record, frozen=True):
    """A note pinned on an item. CVAT links it to a place, never to a shape."""

    item: str
    position: tuple[float, ...]
    """x, y, x, y...: one point, or the corners of a region."""
    comments: tuple[Comment, ...]
    """Oldest first. The first is by whoever raised the issue."""
    frame: int | None = None
    """In a video."""
    resolved: bool = False


class GroundTruth(Record, frozen=True):
    """A task's ground-truth job. Its shapes are apart from the project's annotations."""

    frames: tuple[int, ...]
    """Ascending. `goldseed.gold.formats.cvat.quality.random_frames` tells which ones a seed picks."""
    shapes: dict[str, Shapes] = {}
    """By item name."""
    seed: int | None = None
    """Has the server pick as many frames at random. CVAT forgets it, so a pull shows only the frames."""
    job: Job = Job()
    """A report needs it at stage acceptance, in state completed."""


class Quality(Record, frozen=True):
    """The quality settings in force for a task: its project's, for as long as it inherits them."""

    iou: float = 0.4
    low_overlap: float | None = 0.8
    """None on a server that has no such setting."""
    metric: str = "accuracy"
    """The target metric: accuracy, precision or recall."""
    threshold: float = 0.7
    """What the target metric must reach."""


class Report(Record, frozen=True):
    """A task's quality report. `Report()` asks for one; the server supplies the figure."""

    accuracy: float | None = None


class CvatTask(Record, frozen=True):
    name: str
    items: tuple[str, ...] = ()
    """One video, or images. Frames are counted from 0 through the images, which go in order of name.
    The items of a task that the solver makes are named by their bare file names."""
    subset: str = ""
    segment_size: int = 0
    """Frames to a job, with no overlap. 0 is one job."""
    jobs: tuple[Job, ...] = ()
    """In frame order, without the ground-truth job. Those left off the end are new and unassigned."""
    assignee: str = ""
    issues: tuple[Issue, ...] = ()
    ground_truth: GroundTruth | None = None
    quality: Quality | None = None
    """None leaves the server's own."""
    reports: tuple[Report, ...] = ()

    def with_job(self, index: int, **changes: Any) -> CvatTask:
        """The task with some fields of one job changed. Jobs are counted from 0."""
        jobs = [*self.jobs, *[Job()] * (index + 1 - len(self.jobs))]
        jobs[index] = jobs[index].but(**changes)
        return self.but(jobs=tuple(jobs))


class Export(Record, frozen=True):
    """In a solved state: a file that the solver has the server export, once all else is done."""

    path: str
    """In the solver's folder, such as out/val_coco.zip."""
    format: ExportFormat
    task: str = ""
    """Empty for the whole project. A solver who holds only a job exports that job."""
    images: bool = False


class CvatProject(Record, frozen=True):
    """Without this block, a project is one task of one job, assigned to the solver.

    The solver gets CVAT's least global group, `worker`, unless it owns a project, is the assignee of a
    task or belongs to an organisation. Those are the set-ups in which it creates things, as a `user`.
    """

    tasks: tuple[CvatTask, ...] = ()
    """Items that are in none of them go in a further task, named after the project."""
    assignee: str = ""
    assets: dict[str, bytes] = {}
    """The guide's pictures, by the link that its Markdown has for each. A pull links them by file name."""
    exports: tuple[Export, ...] = ()

    def find(self, name: str) -> CvatTask | None:
        """The latest task of that name."""
        return next((task for task in reversed(self.tasks) if task.name == name), None)

    def task(self, name: str) -> CvatTask:
        if found := self.find(name):
            return found
        raise unknown("CVAT task", name, (task.name for task in self.tasks))

    def changed(self, name: str, change: Callable[[CvatTask], CvatTask]) -> CvatProject:
        """The block with one task passed through `change`."""
        chosen = self.task(name)
        return self.but(tasks=tuple(change(task) if task is chosen else task for task in self.tasks))
