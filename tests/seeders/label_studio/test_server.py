"""The Label Studio that goldseed runs itself."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest

from goldseed.gold.errors import UnreachableError
from goldseed.seeders import local
from goldseed.seeders.base import Options
from goldseed.seeders.label_studio.session import LabelStudioClient, LoginRefusedError
from goldseed.workflows.deployment import Deployment
from goldseed.workflows.pushing import push
from goldseed.workflows.scoring import grade
from goldseed.workflows.status import clean, status
from tests.seeders.label_studio.exercises import log_in, own_task, project_id, texts

pytestmark = pytest.mark.live


def test_it_listens_on_loopback_alone_and_admits_no_strangers(label_studio_server):
    server = label_studio_server.running()
    sockets = server.process().net_connections("tcp")
    assert {one.laddr.ip for one in sockets if one.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    with pytest.raises(LoginRefusedError):
        LabelStudioClient(server.url).submit(
            "/user/signup/", {"email": "x@example.invalid", "password": "long enough 1"}
        )
    with closing(sqlite3.connect(label_studio_server.home / "data" / "label_studio.sqlite3")) as database:
        assert database.execute("PRAGMA journal_mode").fetchone() == ("wal",)


@pytest.fixture
def no_server_named(own_cache, monkeypatch):
    monkeypatch.delenv("LABEL_STUDIO_URL", raising=False)


def root_of(pushed):
    return pushed.url.partition("/projects")[0]


def test_each_attempt_has_a_server_of_its_own(no_server_named, task, tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    folders = own_task(task, tmp_path / "here")
    ann = folders.but(instance="ann")
    solved = push(task, "label-studio", ann, state="solved")
    fresh = push(task, "label-studio", folders)

    browser = log_in(root_of(fresh), fresh)
    assert len(list(browser.projects())) == 1
    other_tab = LabelStudioClient(root_of(solved))
    other_tab.http.cookies = browser.http.cookies.jar  # like a browser's, it ignores ports
    with pytest.raises(LoginRefusedError):
        other_tab.whoami()
    assert not other_tab.submit("/user/login/", {"email": fresh.login, "password": fresh.password})
    assert other_tab.submit("/user/login/", {"email": solved.login, "password": solved.password})
    assert (browser.whoami().email, other_tab.whoami().email) == (fresh.login, solved.login)

    assert grade(task, folders).score == 0
    clean(task, folders)
    assert len(list(local.homes().iterdir())) == len(local.stop_all()) == 1
    assert [standing.condition for standing in status(folders)] == ["server stopped"]
    assert local.stop_all() == []

    moved = (tmp_path / "here").rename(tmp_path / "there")
    ann = ann.but(tasks=moved / "tasks", out=moved / "out")
    assert grade(task, ann).score == 1
    monkeypatch.setenv("GOLDSEED_SECRET", "a new one")
    with pytest.raises(UnreachableError, match="set up with another GOLDSEED_SECRET"):
        grade(task, ann)


def test_work_on_the_server_that_all_tasks_shared_is_graded_and_a_variant_leaves_it(
    label_studio_server, label_studio, own_cache, task, tmp_path, monkeypatch
):
    folders = own_task(task, tmp_path)
    old = push(task, "label-studio", folders, state="solved")
    uploads = label_studio_server.uploads(project_id(old))
    monkeypatch.delenv("LABEL_STUDIO_URL")
    local.homes().mkdir()
    shared = local.homes() / "label-studio"
    shared.symlink_to(label_studio_server.home)
    try:
        variant = Deployment(task, "label-studio", folders.variant(1), Options()).seeder
        assert variant.asleep()
        assert grade(task, folders).score == 1
        assert uploads.exists()
        assert root_of(push(task, "label-studio", folders)) != label_studio
        assert not uploads.exists()
        assert grade(task, folders).score == 0
    finally:
        shared.unlink()


def test_no_server_is_started_without_the_memory_for_it(no_server_named, connect, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=100 << 20))
    with pytest.raises(UnreachableError, match=r"only 100 MB of memory.*seed stop"):
        connect()


def test_pushes_at_the_same_time_lose_nothing(label_studio, connect, task):
    start = texts().but(accounts=(f"newcomer-{task}",))
    seeders = [connect(name=f"{task}-{number}") for number in range(3)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda seeder: seeder.push(start), seeders))
    assert [seeder.differences(start, seeder.pull(start)) for seeder in seeders] == [[], [], []]
