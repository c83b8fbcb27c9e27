"""`--gold`, `inspect` and `convert` on the address of a project."""

import pytest

from goldseed import workflows
from goldseed.gold import formats
from goldseed.seeders.compare import shape_difference
from tests.cli.conftest import seed
from tests.material import write_material
from tests.seeders.cvat.fixtures import cvat, environment
from tests.seeders.cvat.relay import relaying
from tests.seeders.label_studio.proxy import proxy_to
from tests.seeders.label_studio.server import label_studio, label_studio_server
from tests.seeders.labelbox.standin import stand_in

__all__ = ["cvat", "label_studio", "label_studio_server", "seed"]


@pytest.fixture
def solved(seed, tmp_path):
    """Puts the gold into a project on a platform. Returns the address of a page of that project."""
    write_material(tmp_path / "data", "box", images=2)

    def push(platform):
        seed(f"new live-gold --kind draw --platform {platform} --images data/images --gold data/gold")
        return workflows.push("live-gold", platform, state="solved", unproven=True).url

    return push


def assert_is_the_gold(seed, address):
    seed("new copy --kind draw --platform labelme --images data/images --gold", address)
    copy, gold = formats.read("tasks/copy/gold"), formats.read("tasks/live-gold/gold")
    assert copy.shapes.keys() == gold.shapes.keys()
    assert [shape_difference(gold.shapes[name], copy.shapes[name], 0.02) for name in gold.shapes] == ["", ""]
    assert seed.json("inspect", address)["shapes"] == len(gold.all_shapes())


def test_cvat(seed, cvat, solved, monkeypatch):
    job = solved("cvat").removeprefix(cvat.url)
    with relaying(cvat.url) as relay:
        monkeypatch.setenv("CVAT_URL", relay.url)
        assert_is_the_gold(seed, f"{relay.url}{job}?frame=1")
        seed(f"convert {relay.url}{job.partition('/jobs')[0]} task.json --to coco")
        assert {request.path.rpartition("/dataset/")[2] for request in relay.writes()} == {"export"}
        assert "no project, task or job" in seed(f"inspect {relay.url}/jobs", status=2).stderr
    cvat.clean("live-gold")


@pytest.mark.live
def test_label_studio(seed, label_studio, solved, monkeypatch):
    page = solved("label-studio").removeprefix(label_studio)
    with proxy_to(label_studio) as proxy:
        monkeypatch.setenv("LABEL_STUDIO_URL", proxy.url)
        assert_is_the_gold(seed, f"{proxy.url}{page}?tab=1")
        assert proxy.writes() == []
        assert "no such project" in seed(f"inspect {proxy.url}/projects/99999", status=2).stderr


def test_labelbox_needs_no_sandbox_to_be_read(seed, solved, monkeypatch):
    with stand_in(monkeypatch) as labelbox:
        page, mutations = solved("labelbox"), set()
        monkeypatch.delenv("LABELBOX_SANDBOX")
        labelbox.fault = lambda kind, name: mutations.add(name) if kind == "mutation" else None
        assert_is_the_gold(seed, f"{page}/overview")
        assert all(name.startswith("exportDataRows") for name in mutations)


def test_no_login_goes_to_a_server_that_is_not_set(seed, cvat):
    with relaying(cvat.url) as other, environment({"CVAT_URL": other.url[:-1], "CVAT_ACCESS_TOKEN": "token"}):
        refusal = seed("inspect", other.url.replace("//", "//me:hunter2@") + "/projects/1", status=2).stderr
        assert "no login was sent" in refusal and "hunter2" not in refusal
        assert other.exchanges == []
