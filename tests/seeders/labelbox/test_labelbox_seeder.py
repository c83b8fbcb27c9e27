import json
from collections import Counter
from pathlib import Path

import pytest

from goldseed import workflows
from goldseed.fixtures.kinds import KINDS
from goldseed.gold import store
from goldseed.gold.errors import GoldseedError, InputError, UnreachableError
from goldseed.seeders.labelbox import session
from goldseed.workflows.deployment import Capture
from tests.material import write_material
from tests.seeders.labelbox.standin import email


def make(folders, kind="fix", type="box"):
    images, gold = write_material(folders.out.parent / "data", type, count=6, attributes=True)
    workflows.new_task("mine", [images], gold, folders, kind=kind, platform="labelbox")


def push(folders, **options):
    return workflows.push("mine", "labelbox", folders, **options)


def census(space):
    return Counter(
        one["kind"] for one in space.things.values() if one["kind"] in ("project", "ontology", "dataset")
    )


@pytest.mark.parametrize(("kind", "type"), list(zip(KINDS, ["box", "holed", "point"] * 2, strict=True)))
def test_each_kind_is_pushed_and_graded(folders, kind, type):
    make(folders, kind, type)
    push(folders)
    assert workflows.grade("mine", folders).score == 0
    push(folders, state="solved")
    graded = workflows.grade("mine", folders)
    assert (graded.outcome, graded.score) == ("pass", 1)


def test_a_second_push_changes_nothing_and_a_reset_keeps_the_rows(folders, labelbox):
    space = labelbox.workspace
    make(folders)
    assert push(folders).changes
    assert push(folders).changes == 0
    assert {one["maker"] for one in space.every("label")} == {"ana"}
    uploads = space.uploads
    space.every("label")[0]["lines"][0]["bbox"]["left"] += 5
    with pytest.raises(GoldseedError, match="--reset"):
        push(folders)
    assert push(folders, reset=True).changes
    assert (space.uploads, census(space)) == (uploads, {"project": 1, "ontology": 1, "dataset": 2})


def test_clean_spares_the_rows_and_a_strangers_namesakes(folders, labelbox):
    space = labelbox.workspace
    space.me = "stranger"
    theirs = [space.createProject({"name": "mine"}), space.createDataset({"name": "mine"})]
    make(folders)
    push(folders)
    workflows.clean("mine", folders)
    assert all(one["id"] in space.things for one in theirs)
    assert (census(space), len(space.rows)) == ({"project": 1, "dataset": 2}, 2)


def test_project_based_members_are_assigned_and_others_are_not(folders, labelbox):
    space = labelbox.workspace
    space.org_roles["ana"] = "Team manager"
    make(folders)
    push(folders)
    assert space.memberships == {(space.every("project")[0]["id"], space.members["solver"]["id"]): "Reviewer"}


def test_a_skip_is_no_work_and_verdicts_are_pulled(folders, labelbox):
    space = labelbox.workspace
    make(folders)
    push(folders, state="solved")
    (project,), (first, second) = space.every("project"), space.rows
    space.me = "solver"
    space.new("label", parent=project["id"], key=first, lines=[], skipped=True)

    def step(action, day, by="solver"):
        return {"action": action, "created_at": f"2026-01-0{day}T00:00:00.000+00:00", "created_by": email(by)}

    project["queued"][first]["workflow_history"] = [step("Move", 3), step("Approve", 2), step("Reject", 1)]
    project["queued"][second]["workflow_history"] = [step("Approve", 2, "admin"), step("Reject", 1)]
    graded = workflows.grade("mine", folders)
    names = [space.rows[key]["external_id"] for key in (first, second)]
    assert (graded.score, graded.notes) == (1, (f"a skip counts as no work: {names[0]}",))
    pulled = store.load(Path(graded.capture), "capture", Capture).state.project()
    assert pulled.labelbox.verdicts == {names[0]: "approve", names[1]: "reject"}


def lose_each_mutation_once(labelbox, job):
    """Run `job` until it ends, while the first reply to each mutation is a 502. Returns their names."""
    lost = set()

    def fault(kind, name):
        if kind == "mutation" and name not in lost:
            lost.add(name)
            return 502
        return None

    labelbox.fault = fault
    for _ in range(10):
        try:
            job()
        except UnreachableError as error:
            assert "502" in str(error)
        else:
            return lost
    raise AssertionError("it never converged")


@pytest.mark.parametrize("kind", ["fix", "triage"])
def test_a_502_on_each_mutation_leaves_no_twins(folders, labelbox, kind):
    make(folders, kind)
    assert len(lose_each_mutation_once(labelbox, lambda: push(folders))) >= 10
    assert census(labelbox.workspace) == {"project": 1, "ontology": 1, "dataset": 2}
    assert (len(labelbox.workspace.rows), push(folders).changes) == (2, 0)


def test_a_429_is_waited_out(folders, labelbox):
    make(folders)
    seen = Counter()

    def fault(kind, name):
        seen[name] += 1
        return 429 if seen[name] <= 2 else None

    labelbox.fault = fault
    assert push(folders).pushed
    assert census(labelbox.workspace)["project"] == 1


def test_a_job_that_never_ends_meets_the_deadline(folders, labelbox, monkeypatch):
    make(folders)
    space = labelbox.workspace
    finished = space.labelImport
    space.labelImport = lambda v: finished(v) | {"state": "RUNNING"}
    monkeypatch.setattr(session, "DEADLINE", 0.5)
    with pytest.raises(UnreachableError, match="seconds to import labels"):
        push(folders)
    assert census(space)["dataset"] == 1  # so no mark


def test_what_the_server_drops_fails_the_push(folders, labelbox, monkeypatch):
    monkeypatch.setattr(session, "DEADLINE", 0.5)
    make(folders)
    space = labelbox.workspace
    space.project_createBulkAddRowsToQueueTask = lambda v: {"taskId": space.task()["id"]}
    with pytest.raises(GoldseedError, match="move rows to the review queue"):
        push(folders)


@pytest.mark.parametrize(
    ("variable", "value", "words"),
    [
        ("SANDBOX", "Production", "is a key of 'Sandbox'"),
        ("SANDBOX", None, "LABELBOX_SANDBOX is not set"),
        ("API_KEY", None, "LABELBOX_API_KEY is not set"),
        ("API_KEY", "wrong", "refused a key"),
        ("SOLVER", "admin@sandbox.test", "names no solver"),
    ],
)
def test_nothing_is_written_without_the_right_settings(
    folders, labelbox, monkeypatch, variable, value, words
):
    make(folders)
    monkeypatch.setenv(f"LABELBOX_{variable}", value) if value else monkeypatch.delenv(f"LABELBOX_{variable}")
    with pytest.raises(GoldseedError, match=words):
        push(folders)
    assert not census(labelbox.workspace)


@pytest.mark.parametrize("variable", ["LABELBOX_ENDPOINT", "LABELBOX_REST_ENDPOINT"])
def test_one_endpoint_alone_is_refused(monkeypatch, variable):
    monkeypatch.delenv(variable)
    with pytest.raises(InputError, match="both or neither"):
        session.endpoints()


def test_a_dry_run_needs_no_key_and_writes_what_would_be_sent(folders, labelbox, monkeypatch):
    make(folders)
    with monkeypatch.context() as patch:
        patch.delenv("LABELBOX_API_KEY")
        assert not push(folders, dry_run=True).pushed
    space, drafts = labelbox.workspace, folders.private("mine") / "dry-run/start"
    assert not census(space)
    push(folders)
    assert json.loads((drafts / "ontology.json").read_text()) == space.every("ontology")[0]["normalized"]
    lines = [json.loads(line) for line in (drafts / "labels.ndjson").read_text().splitlines()]
    assert lines == [line for label in space.every("label") for line in label["lines"]]
