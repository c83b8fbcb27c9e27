"""The Label Studio that goldseed runs itself."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from goldseed.gold.errors import UnreachableError
from goldseed.seeders import local
from goldseed.seeders.label_studio.session import LabelStudioClient, LoginRefusedError
from goldseed.workflows.pushing import push
from goldseed.workflows.scoring import grade
from goldseed.workflows.status import clean, status
from tests.seeders.label_studio.exercises import own_task, project_id, texts

pytestmark = pytest.mark.live


def test_it_listens_on_loopback_alone_and_admits_no_strangers(local_label_studio):
    server = local_label_studio.running()
    sockets = server.process().net_connections("tcp")
    assert {one.laddr.ip for one in sockets if one.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    with pytest.raises(LoginRefusedError):
        LabelStudioClient(server.url).submit(
            "/user/signup/", {"email": "x@example.invalid", "password": "long enough 1"}
        )
    with closing(sqlite3.connect(local_label_studio.home / "data" / "label_studio.sqlite3")) as database:
        assert database.execute("PRAGMA journal_mode").fetchone() == ("wal",)


def test_a_push_is_graded_and_cleaned_after_a_stop(local_label_studio, task, tmp_path):
    folders = own_task(task, tmp_path)
    pushed = push(task, "label-studio", folders, state="solved")
    uploads = local_label_studio.uploads(project_id(pushed))
    assert local.stop_all() == ["label-studio"]
    assert [one.condition for one in status(folders)] == ["server stopped"]
    assert local.running() == []
    assert grade(task, folders).score == 1
    assert uploads.exists()
    clean(task, folders)
    assert not uploads.exists()


def test_another_secret_is_explained(local_label_studio, connect, monkeypatch):
    monkeypatch.setenv("GOLDSEED_SECRET", "a new one")
    with pytest.raises(UnreachableError, match="set up with another GOLDSEED_SECRET"):
        connect()


def test_pushes_at_the_same_time_lose_nothing(local_label_studio, connect, task):
    start = texts().but(accounts=(f"newcomer-{task}",))
    seeders = [connect(name=f"{task}-{number}") for number in range(3)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda seeder: seeder.push(start), seeders))
    assert [seeder.differences(start, seeder.pull(start)) for seeder in seeders] == [[], [], []]
