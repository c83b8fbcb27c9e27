"""However a push is cut short, the next one converges with no twins."""

import itertools
import re

import pytest

from goldseed.gold.errors import TransientError, UnreachableError
from goldseed.gold.settings.cvat import Comment, GroundTruth, Issue, Job, Quality, Report
from goldseed.gold.shapes import Shape, Shapes
from goldseed.seeders.cvat import CvatSeeder, session
from tests.seeders.cvat import exercises
from tests.seeders.cvat.relay import bad_gateway, dropped_reply, relaying, throttled
from tests.seeders.cvat.rig import listed
from tests.seeders.cvat.standin.web import Reply

STAGES = [
    "PATCH users/#",
    "DELETE projects/#",
    "DELETE organizations/#",
    "DELETE users/#",
    "POST auth/register",
    "POST organizations",
    "POST invitations",
    "POST projects",
    "POST tasks",
    "POST tasks/#/data/",
    "PATCH tasks/#/data/#",
    "PUT tasks/#/annotations/",
    "PATCH jobs/#",
    "POST issues",
    "POST comments",
    "POST jobs",
    "PUT jobs/#/annotations/",
    "PATCH quality/settings/#",
    "POST quality/reports",
    "POST guides",
    "POST assets",
    "PATCH guides/#",
    "PATCH projects/#",
]


def everything():
    """A start whose push passes through every stage."""
    routing, items = exercises.routing(), exercises.images(2)
    project = routing.start.project()
    project = exercises.with_task(
        project.but(
            items=items, annotations=exercises.boxes(items, "car"), cvat=project.cvat.but(assignee="ana")
        ),
        issues=(Issue("f00.jpg", (1, 1), (Comment("carla", "Why?"), Comment("ana", "So."))),),
        ground_truth=GroundTruth(
            (0,),
            {"f00.jpg": Shapes([Shape.box((1, 1, 30, 50), "car")])},
            job=Job("", "acceptance", "completed"),
        ),
        quality=Quality(0.5),
        reports=(Report(),),
    )
    start = routing.start.but(projects=(project.but(name="Everything"),))
    return exercises.Exercise(start, start)


def stage(request):
    return (
        f"{request.method} {re.sub(r'[0-9]+_[0-9a-f-]{36}|[0-9]+', '#', request.path.removeprefix('/api/'))}"
    )


def assert_stands_once(pushed, cvat):
    """Counted across the whole server, since a twin that has lost its owner would escape a pull."""
    admin = cvat.client()
    (project,) = listed(admin, "projects", name="Everything")
    (task,) = listed(admin, "tasks", project_id=project["id"])
    assert len(admin.get(f"tasks/{task['id']}/annotations/").json()["shapes"]) == 2
    assert len(listed(admin, "issues", task_id=task["id"])) == 1
    assert pushed.pull() == pushed.seeder.rehearse(pushed.start, pushed.start)
    assert pushed.seeder.mark() is not None


@pytest.fixture
def relay(cvat):
    with relaying(cvat.url) as relay:
        yield relay


def test_the_stages_are_all_that_a_push_writes(rig, relay):
    rig(everything, url=relay.url).push().push()
    assert {stage(request) for request in relay.writes()} == set(STAGES)


def test_killed_at_each_stage(rig, cvat, relay):
    """The server takes the request and hears no more, which is all that it sees of a killed process."""
    pushed = rig(everything, url=relay.url).push()
    for fatal in STAGES:
        dead = []

        def die(request, fatal=fatal, dead=dead):
            if dead:
                return lambda forward: None
            if stage(request) == fatal:
                dead.append(request)
                return dropped_reply
            return None

        relay.fault = die
        with pytest.raises(TransientError):
            pushed.push()
        relay.fault = lambda request: None
        assert CvatSeeder(pushed.target).mark() is None, fatal
        assert_stands_once(pushed.push(), cvat)


@pytest.mark.parametrize("fault", [bad_gateway, dropped_reply])
def test_the_first_request_of_each_kind_is_spoiled(rig, cvat, relay, fault):
    pushed, spoiled = rig(everything, url=relay.url), set()

    def spoil(request):
        kind = (stage(request), *sorted(name for name in request.headers if name.startswith("upload-")))
        fresh = kind not in spoiled
        spoiled.add(kind)
        return fault if fresh else None

    relay.fault, restarts = spoil, 0
    while True:
        try:
            pushed.push()
            break
        except TransientError:
            restarts += 1
            assert restarts <= len(spoiled)
    assert restarts >= 10
    assert_stands_once(pushed, cvat)


def test_throttling_is_waited_out_with_no_restart(rig, cvat, relay):
    turns = {}
    relay.fault = lambda request: next(
        turns.setdefault((request.target, len(request.body)), itertools.cycle([throttled, None]))
    )
    assert_stands_once(rig(everything, url=relay.url).push(), cvat)


def test_a_throttle_that_asks_for_too_long_is_not_waited_for(rig, relay):
    relay.fault = lambda request: lambda forward: Reply(429, {}, [("Retry-After", "3600")])
    with pytest.raises(TransientError, match="429") as caught:
        rig(everything, url=relay.url).push()
    assert caught.value.retry_after == 3600


def test_waiting_for_the_workers_has_a_deadline(rig, relay, monkeypatch):
    monkeypatch.setattr(session, "BACKGROUND_DEADLINE", 0.2)
    queued = Reply(200, {"status": "queued"})
    relay.fault = lambda request: (lambda forward: queued) if "/requests/" in request.path else None
    with pytest.raises(UnreachableError, match="Check that its workers are running"):
        rig(exercises.skeletons, url=relay.url).push()
