"""qa-T05 and qa-T11 through the real SDK and the stand-in."""

import pytest

from goldseed import workflows
from goldseed.gold.errors import GoldseedError
from goldseed.seeders.labelbox import session
from goldseed.synth import scenes
from goldseed.synth.scenes.pictures import Picture
from tests.seeders.labelbox.standin import default_workflow, email
from tests.seeders.labelbox.test_labelbox_seeder import census, lose_each_mutation_once


@pytest.fixture(autouse=True)
def undrawn(monkeypatch):
    """The stand-in looks at no pixels, and drawing 300 pictures would take longer than the tests."""
    monkeypatch.setattr(Picture, "save", lambda self, path, progress: path.write_text(path.name))


@pytest.fixture(autouse=True, scope="module")
def parts_laid_out_once():
    """Each of the many pushes would lay out the same 300 parts again."""
    made, small_parts = {}, scenes.small_parts

    def remembered(rng, names):
        key = repr(rng.bit_generator.state), *names
        if key not in made:
            made[key] = small_parts(rng, names)
        return made[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scenes, "small_parts", remembered)
        yield


def credits(task, folders):
    return [round(line.credit, 2) for line in workflows.grade(task, folders).checks]


def test_t05(folders, labelbox):
    space = labelbox.workspace
    with pytest.raises(GoldseedError, match="must create a project"):
        workflows.push("qa-T05", "labelbox", folders)
    space.org_roles["solver"] = "Admin"
    lost = lose_each_mutation_once(
        labelbox, lambda: workflows.push("qa-T05", "labelbox", folders, state="solved")
    )
    assert "UpdateProjectWorkflowPyApi" in lost
    assert (census(space), len(space.rows)) == ({"project": 1, "ontology": 1, "dataset": 2}, 300)
    assert credits("qa-T05", folders) == [1, 1, 1]

    (project,) = space.every("project", maker="solver")
    assigned, project["workflow"] = project["workflow"], default_workflow()
    assert credits("qa-T05", folders) == [1, 1, 0]
    project["workflow"] = assigned
    space.groups["one"].append("chen")
    next(iter(project["queued"].values()))["priority"] = 5
    space.every("ontology")[0]["normalized"]["tools"][0]["classifications"] = []
    assert credits("qa-T05", folders) == [0.67, 0.67, 0]

    project["name"] = "line 3"
    with pytest.raises(GoldseedError, match="no user group"):
        workflows.push("qa-T05", "labelbox", folders, reset=True)
    assert census(space) == {"project": 1, "ontology": 1, "dataset": 2}
    workflows.clean("qa-T05", folders)
    assert census(space) == {"dataset": 1}


def test_t11(folders, labelbox, monkeypatch):
    monkeypatch.setattr(session, "DEADLINE", 20)
    space = labelbox.workspace
    assert "`seed act --task qa-T11 --watch`" in workflows.push("qa-T11", "labelbox", folders).notes[-1]
    assert (workflows.act("qa-T11", folders), credits("qa-T11", folders)) == ([], [0, 0, 0])

    (project,) = space.every("project")
    consensus = {"numberOfLabels": 3, "coveragePercentage": 0.2}  # on the batches, and not on the project
    rest = [key for key in space.rows if key not in project["queued"]]

    def add_batch(name, keys):
        batch = {"name": name, "globalKeys": keys, "priority": 5, "consensusSettings": consensus}
        return space.project_createBatchV2({"projectId": project["id"], "batchInput": batch})["batch"]

    made = [add_batch("first", rest[:100])]
    assert workflows.act("qa-T11", folders) == []
    for label in space.every("label"):
        label["isBenchmarkReference"] = True
    lose_each_mutation_once(labelbox, lambda: workflows.act("qa-T11", folders))
    with pytest.raises(GoldseedError, match="did not get far enough"):
        workflows.act("qa-T11", folders, watch=0)
    made.append(add_batch("second", rest[100:]))
    assert len(workflows.act("qa-T11", folders, watch=0)) == 3
    assert len(workflows.act("qa-T11", folders)) == 3
    assert len(space.every("label")) == 15 + 3 * (57 + 15)

    table = space.performance(project["id"])[1]["data"]
    scores = {row["userId"]: row["avgConsensusAgreement"] for row in table}
    rows = [
        f"{email(name)},{scores[space.members[name]['id']]:.0%}" for name in ("admin", "ana", "ben", "chen")
    ]
    (folders.work("qa-T11") / "out").mkdir(exist_ok=True)
    (folders.work("qa-T11") / "out/agreement.csv").write_text("\n".join(["labeler,agreement", *rows]))
    assert credits("qa-T11", folders) == [1, 1, 1]
    for wrong in ({"numberOfLabels": 2}, {"coveragePercentage": 0.25}):
        for batch in made:
            batch["consensusSettingsJson"] = consensus | wrong
        assert credits("qa-T11", folders) == [0, 1, 1]

    def solve():
        workflows.push("qa-T11", "labelbox", folders, state="solved", reset=True)

    assert {"CreateBenchmarkPyApi", "updateProjectPyApi"} <= lose_each_mutation_once(labelbox, solve)
    assert census(space) == {"project": 1, "ontology": 1, "dataset": 2}
    assert credits("qa-T11", folders) == [1, 1, 1]
