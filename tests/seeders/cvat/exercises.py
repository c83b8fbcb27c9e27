"""Small exercises, one for each way in which a solver can be set up on CVAT."""

import io
from dataclasses import dataclass

import numpy as np
import shapely
from PIL import Image

from goldseed.gold import masks
from goldseed.gold.formats.cvat.quality import random_frames
from goldseed.gold.items import Item
from goldseed.gold.labels import Attribute, Joint, Label
from goldseed.gold.settings.cvat import (
    Comment,
    CvatProject,
    CvatTask,
    Export,
    GroundTruth,
    Issue,
    Job,
    Quality,
    Report,
)
from goldseed.gold.shapes import Keypoint, Shape, Shapes, ShapeType
from goldseed.gold.state import SOLVER, Annotation, Organisation, Project, State

WIDTH, HEIGHT = 160, 120
CAR = Label(
    "car",
    "#1f6feb",
    ShapeType.BOX,
    attributes=(
        Attribute("brand", "select", ("Acme", "Zeta")),
        Attribute("parked", "checkbox", default=False, mutable=True),
    ),
)
POSE = Label(
    "pose",
    "#00b050",
    ShapeType.SKELETON,
    joints=(Joint("head", 0.5, 0.1), Joint("hand", 0.2, 0.5), Joint("foot", 0.5, 0.9)),
    edges=(("head", "hand"), ("head", "foot")),
)
JOINTS = (Keypoint("head", 50.5, 10), Keypoint("hand", 30, 40, 1), Keypoint("foot", 0, 0, 0))
RING = shapely.box(10, 10, 60, 60) - shapely.box(20, 20, 30, 30)
EVERY_SHAPE = Shapes(
    [
        Shape.box((10.123456789, 20, 60.25, 70), "car", attributes={"brand": "Zeta"}, occluded=True),
        Shape.box((70, 20, 120, 50), "car", angle=-20, group=np.int64(3)),
        Shape.ellipse((20, 30, 80, 60), "<b> & 'zone'", angle=30),
        Shape.polygon(RING, "<b> & 'zone'", attributes={"note": "a\tb", "size": 2.5}),
        Shape.polygon(shapely.box(0, 0, 9, 9) | shapely.box(20, 0, 29, 9), "<b> & 'zone'"),
        Shape(ShapeType.MASK, masks.trace(np.eye(5, dtype=bool) | np.eye(5, k=1, dtype=bool), 7, 9), "spot"),
        Shape.line([(1, 2), (30, 40), (50, 5)], "spot", score=0.875),
        Shape.point(5.5, 6.5),
        Shape.skeleton(JOINTS, "pose"),
        Shape.tag("spot"),
    ]
)


@dataclass(frozen=True)
class Exercise:
    start: State
    solved: State

    def write_media(self, public):
        for project in (*self.start.projects, *self.solved.projects):
            for item in project.items:
                path = public / item.path
                path.parent.mkdir(parents=True, exist_ok=True)
                if item.media == "video":
                    write_video(path, item.frames)
                else:
                    Image.new("RGB", (item.width, item.height), "teal").save(path)


def write_video(path, frames):
    import av

    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", rate=10, width=WIDTH, height=HEIGHT, pix_fmt="yuv420p")
        for index in range(frames):
            picture = np.full((HEIGHT, WIDTH, 3), index, np.uint8)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(picture)))
        file.mux(stream.encode())


def picture(color):
    stream = io.BytesIO()
    Image.new("RGB", (8, 8), color).save(stream, "PNG")
    return stream.getvalue()


def images(count, folder="input", prefix="f"):
    return tuple(
        Item(f"{prefix}{n:02}.jpg", WIDTH, HEIGHT, path=f"{folder}/{prefix}{n:02}.jpg") for n in range(count)
    )


def names(items):
    return tuple(item.name for item in items)


def boxes(items, *labels):
    def on(index):
        return Shapes(Shape.box((40 * n + 1.5, index, 40 * n + 30, 50), one) for n, one in enumerate(labels))

    return tuple(Annotation(item.name, on(index)) for index, item in enumerate(items))


def with_task(project, **changes):
    return project.but(cvat=project.cvat.but(tasks=(project.cvat.tasks[0].but(**changes),)))


def drawing():
    """No settings block: the solver holds one job, draws every type of shape and exports it."""
    items = (Item("a/x.png", WIDTH, HEIGHT, path="input/a/x.png"), *images(2))
    start = State((Project("Drawing", (CAR, POSE), items, (Annotation("a/x.png", EVERY_SHAPE),)),))
    solved = start.with_work({"f01.jpg": EVERY_SHAPE, "a/x.png": []})
    export = CvatProject(exports=(Export("out/work.zip", "CVAT for images 1.1"),))
    return Exercise(start, solved.changed(lambda project: project.but(cvat=export)))


def review():
    """The solver holds one job of several, answers an issue, raises another and rejects the job."""
    items = images(6)
    talk = Issue("f02.jpg", (5, 6), (Comment("rita", "Too loose?"), Comment("ana", "It is fine.")))
    done = Issue("f00.jpg", (1, 2, 30, 40), (Comment("rita", "Missed"),), resolved=True)
    jobs = (Job("ana", state="completed"), Job(SOLVER, "validation", "in progress"))
    truth = GroundTruth((1, 4), {"f01.jpg": Shapes([Shape.box((1, 1, 9, 9), "car")])})
    task = CvatTask("cam", names(items), "", 2, jobs, issues=(talk, done), ground_truth=truth)
    project = Project("Review", (CAR,), items, boxes(items, "car"), cvat=CvatProject((task,)))
    answered = talk.but(comments=(*talk.comments, Comment(SOLVER, "It is not.")), resolved=True)
    raised = Issue("f03.jpg", (10.5, 20), (Comment(SOLVER, "wrong class"),))
    solved = with_task(project, issues=(answered, done, raised), jobs=task.with_job(1, state="rejected").jobs)
    return Exercise(State((project,), ("ana", "rita")), State((solved,), ("ana", "rita")))


def relabelling():
    """The solver holds the project: renames, extends, merges and adds labels, and exports subsets."""
    train, valid = images(3), images(2, prefix="v")
    items = train + valid
    persn, car, auto = (Label(name, "#707070", ShapeType.BOX) for name in ("persn", "car", "auto"))
    block = CvatProject(
        (CvatTask("t", names(train), "train"), CvatTask("v", names(valid), "validation")), SOLVER
    )
    project = Project("Street", (persn, car, auto), items, boxes(items, "persn", "car", "auto"), cvat=block)
    person = persn.but(name="person", attributes=(Attribute("occluded", "checkbox", default=False),))
    exports = (Export("out/val.zip", "COCO 1.0", "v", images=True), Export("out/train.zip", "YOLO 1.1", "t"))
    solved = project.but(
        labels=(person, car),
        annotations=boxes(items, "person", "car", "car"),
        cvat=block.but(exports=exports),
    )
    return Exercise(State((project,)), State((solved,)))


def skeletons():
    items = images(1)
    project = Project("Gym", (CAR,), items, cvat=CvatProject((CvatTask("gym", names(items)),), SOLVER))
    solved = project.but(labels=(CAR, POSE)).with_work({"f00.jpg": [Shape.skeleton(JOINTS, "pose")]})
    return Exercise(State((project,)), State((solved,)))


def tracking():
    video = Item("cam.mp4", WIDTH, HEIGHT, "video", frames=20, path="input/cam.mp4")

    def track(name, y, parked):
        keys = [(0, False), (9, False), (15, True)]
        values = [{"brand": "Acme", "parked": parked and frame > 0} for frame, _ in keys]
        return [
            Shape.box(
                (frame, y, frame + 20, y + 20), "car", frame=frame, track=name, outside=out, attributes=own
            )
            for (frame, out), own in zip(keys, values, strict=True)
        ]

    poses = [Shape.skeleton(JOINTS, "pose", frame=frame, track="p").shifted(frame, 0) for frame in (2, 12)]
    shapes = [*track("a", 5, True), *poses, Shape.box((1, 1, 5, 5), "car", frame=7)]
    start = State((Project("Video", (CAR, POSE), (video,), (Annotation("cam.mp4", Shapes(shapes)),)),))
    return Exercise(start, start.with_work({"cam.mp4": [*shapes, *track("b", 60, False)]}))


def quality():
    """The solver holds the task, and makes its ground-truth job and a report."""
    items = images(10)
    task = CvatTask("lots", names(items), segment_size=5, assignee=SOLVER)
    bus = Label("bus", "#f5a300")
    project = Project("Lots", (CAR, bus), items, boxes(items, "car", "bus", "car"), cvat=CvatProject((task,)))
    frames = random_frames(10, 3, 7)
    right = boxes(items, "car", "car", "car", "bus")
    shapes = {right[frame].item: right[frame].shapes for frame in frames}
    # An overlap of 0.45 counts as a match only if the task's own threshold of 0.5 is not in force.
    first = right[frames[0]]
    shapes[first.item] = Shapes([first.shapes[0].shifted(10.8, 0), *list(first.shapes)[1:]])
    truth = GroundTruth(frames, shapes, 7, Job("", "acceptance", "completed"))
    solved = with_task(project, ground_truth=truth, quality=Quality(iou=0.5), reports=(Report(),))
    return Exercise(State((project,)), State((solved,)))


def setting_up():
    """The solver supervises an organisation with no project, and makes one from the share."""
    shop = Organisation(
        "gs-test-shop", "Shop", members={SOLVER: "supervisor", "ana": "worker", "ben": "worker"}
    )
    start = State(accounts=("ana", "ben"), organisations=(shop,))
    items = images(4, "share/gs-test-store")
    truth = GroundTruth((2,), {"f02.jpg": Shapes([Shape.box((1, 1, 9, 9), "car")])})
    task = CvatTask(
        "store", names(items), "", 2, (Job("ana"), Job("ben")), ground_truth=truth, quality=Quality(0.6)
    )
    made = Project("Shelf", (CAR,), items, guide="# Rules", organisation=shop.slug, owner=SOLVER)
    return Exercise(start, start.but(projects=(made.but(cvat=CvatProject((task,))),)))


def routing():
    """The solver holds a project in an organisation, writes its guide and hands a job on."""
    club = Organisation(
        "gs-test-club", "Club", members={SOLVER: "worker", "ana": "worker", "carla": "worker"}
    )
    items = images(2, "share/gs-test-club")
    task = CvatTask("store", names(items), "", 1, (Job("ana", state="completed"), Job("ana")))
    block = CvatProject((task,), SOLVER, {"pictures/old.png": picture("red")})
    guide = "# Old\n![old](pictures/old.png)\n"
    project = Project("Routing", (CAR,), items, guide=guide, organisation=club.slug, cvat=block)
    solved = with_task(project, jobs=(Job("carla", "validation"), Job("ana")))
    assets = {"good.png": picture("green"), "é.png": picture("blue")}
    solved = solved.but(guide="# New\n![a](good.png) ![b](é.png)", cvat=solved.cvat.but(assets=assets))
    start = State((project,), ("ana", "carla"), (club,))
    return Exercise(start, start.but(projects=(solved,)))


def founding():
    """The solver owns a project, founds an organisation and moves the project into it."""
    items = images(1)
    project = Project("Own", (CAR,), items, owner=SOLVER, cvat=CvatProject((CvatTask("own", names(items)),)))
    start = State((project,), ("ana", "dan"))
    acme = Organisation("gs-test-acme", "acme-labeling", SOLVER, {"ana": "worker", "dan": "maintainer"})
    return Exercise(start, start.but(projects=(project.but(organisation=acme.slug),), organisations=(acme,)))


ALL = (drawing, review, relabelling, skeletons, tracking, quality, setting_up, routing, founding)
