import tarfile
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path

import pytest

from goldseed import workflows
from goldseed.gold import store
from goldseed.gold.errors import CannotGradeError, UnreachableError
from goldseed.workflows.exporting.attempts import OUTER_HOST, Slot
from goldseed.workflows.exporting.bundle import MANIFEST, ExportBundle
from goldseed.workflows.exporting.verifying import verify
from tests.fixtures.tasks.qa.cvat_rig import quickly
from tests.seeders.cvat.fixtures import cvat

__all__ = ["cvat", "quickly"]


@pytest.fixture
def kit_of(quickly, folders, tmp_path):
    def made(task, **terms):
        kit = ExportBundle(
            Path(workflows.export(task, "harbor", folders, into=tmp_path / "harbor").path) / "tests/kit"
        )
        store.save(kit.folder / MANIFEST, "kit", kit.manifest.but(**terms))
        return ExportBundle(kit.folder)

    return made


@pytest.fixture
def slots(program, cvat, own_cache):
    program("nginx")
    yield (made := [Slot("a"), Slot("b")])
    for slot in made:
        slot.end()


def test_attempts_stand_side_by_side_and_an_untouched_one_scores_0(slots, kit_of, tmp_path):
    kit, before = kit_of("img-T06"), datetime.now(UTC)
    for slot in slots:
        slot.begin(kit, tmp_path / slot.name, "127.0.0.1")
    slots[1].end()
    store.save(tmp_path / "capture.json", "capture", slots[0].capture(kit))
    graded = verify(kit, tmp_path / "a", tmp_path / "capture.json")
    assert (graded.outcome, graded.score) == ("fail", 0)
    with pytest.raises(CannotGradeError, match="no longer stands"):
        slots[0].capture(kit, ended=before)
    with pytest.raises(CannotGradeError, match="state was not collected"):
        verify(kit, tmp_path / "a", tmp_path / "none.json")


def test_an_attempt_that_was_pushed_over_is_an_error_and_leaves_the_other_alone(slots, kit_of, tmp_path):
    kit = kit_of("qa-T13", attended=False)
    for slot in slots:
        slot.begin(kit, tmp_path / slot.name, "127.0.0.1")
    with pytest.raises(CannotGradeError, match="has replaced this attempt"):
        slots[0].capture(kit)
    slots[0].end()
    assert len(slots[1].capture(kit).state.projects) == 1


class Router(BaseHTTPRequestHandler):
    """Like a stock CVAT's, it knows only the host name `localhost`."""

    def do_POST(self):
        self.send_error(418 if self.headers["Host"].startswith("localhost:") else 404)


def test_localhost_in_a_container_reaches_the_machine_around_it(
    program, slots, kit_of, tmp_path, monkeypatch
):
    program("socat")
    kit = kit_of("qa-T13")
    with ThreadingHTTPServer(("127.0.0.2", 0), Router) as outside:
        threading.Thread(target=outside.serve_forever, daemon=True).start()
        monkeypatch.setenv("CVAT_URL", f"http://localhost:{outside.server_port}")
        monkeypatch.setenv(OUTER_HOST, "127.0.0.2")
        with pytest.raises(UnreachableError, match="418"):
            slots[0].begin(kit, tmp_path / "a", "127.0.0.1")
        outside.shutdown()


def test_a_task_built_for_another_kind_of_server_is_not_staged(slots, kit_of, tmp_path):
    with pytest.raises(UnreachableError, match="another kind of server"):
        slots[0].begin(kit_of("qa-T13", profile="other"), tmp_path / "a", "127.0.0.1")


def test_an_archive_from_the_solver_cannot_write_outside_its_folder(kit_of, tmp_path):
    with tarfile.open(tmp_path / "work.tar", "w") as tar:
        tar.addfile(tarfile.TarInfo(str(tmp_path / "escaped")), BytesIO())
    with pytest.raises(CannotGradeError, match="cannot be unpacked"):
        verify(kit_of("img-T03"), tmp_path / "work.tar")
    assert not (tmp_path / "escaped").exists()
