"""Whole pushes to the real server that are refused, delayed, cut off or killed."""

import base64
import json
import socket
import subprocess
import sys

import pytest

from goldseed.gold.errors import CannotGradeError, InputError, TransientError, UnreachableError
from goldseed.gold.state import SOLVER
from goldseed.seeders import accounts, retrying
from goldseed.seeders.label_studio.people import LabelStudioAccounts
from goldseed.seeders.label_studio.server import admin_token
from goldseed.seeders.label_studio.session import LabelStudioClient
from goldseed.workflows.deployment import receipts
from goldseed.workflows.pushing import push
from goldseed.workflows.scoring import grade
from tests.seeders.label_studio.exercises import own_task
from tests.seeders.label_studio.proxy import LOST

pytestmark = pytest.mark.live

STAGES = {
    "clearing the mark": r"PATCH /api/users/\d+/",
    "deleting": r"DELETE /api/projects/\d+/",
    "creating": "POST /api/projects/",
    "uploading": r"POST /api/projects/\d+/import\?commit_to_project=false",
    "importing": r"POST /api/projects/\d+/import",
    "solving": r"POST /api/tasks/\d+/annotations/",
}


@pytest.fixture
def folders(task, tmp_path):
    return own_task(task, tmp_path)


def assert_stands_once(task, folders, admin, score):
    keeper = next(one.id for one in admin.api.users.list() if one.username == accounts.keeper_of(task))
    assert len([one for one in admin.projects() if one.created_by.id == keeper]) == 1
    assert grade(task, folders).score == score


def test_a_push_that_ends_at_any_stage_is_finished_by_the_next(task, folders, proxy, admin, monkeypatch):
    monkeypatch.setattr(retrying, "PAUSES", ())
    for stage, request in {"signing up": "POST /user/signup/.*", **STAGES}.items():
        hit = proxy.once(request, LOST)
        with pytest.raises(TransientError):
            push(task, "label-studio", folders, state="solved")
        assert hit, stage
        with pytest.raises(CannotGradeError, match="no finished push"):
            grade(task, folders)
        assert push(task, "label-studio", folders).changes > 0
    assert_stands_once(task, folders, admin, score=0)


def test_a_process_killed_while_it_imports_leaves_no_twins(task, folders, proxy, admin, tmp_path):
    script = f"from goldseed.workflows.pushing import push; push({task!r}, 'label-studio')"
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) as process:
        proxy.once(STAGES["importing"], lambda: process.kill() or LOST)
        assert process.wait(300) == -9
    push(task, "label-studio", folders)
    assert_stands_once(task, folders, admin, score=0)


@pytest.mark.parametrize(
    ("request_", "fault"),
    [
        (STAGES["creating"], LOST),
        (STAGES["solving"], LOST),
        (STAGES["uploading"], 502),
        ("GET .*/export.*", 429),
    ],
)
def test_a_push_rides_out_one_fault(task, folders, proxy, admin, monkeypatch, request_, fault):
    monkeypatch.setattr(retrying, "PAUSES", (0,))
    hit = proxy.once(request_, fault)
    push(task, "label-studio", folders, state="solved")
    assert hit
    assert_stands_once(task, folders, admin, score=1)


def test_a_sign_up_that_another_command_wins_is_no_failure(task, proxy, admin):
    slower, quicker = (
        LabelStudioAccounts(LabelStudioClient(proxy.url, admin_token()), task),
        LabelStudioAccounts(admin, task),
    )
    proxy.once("POST /user/signup/.*", 500)
    with pytest.raises(TransientError, match="500"):
        slower.session(SOLVER)
    hit = proxy.once("POST /user/signup/.*", lambda: quicker.session(SOLVER) and 500)
    assert slower.session(SOLVER).whoami().email == slower.email(SOLVER)
    assert hit


def test_a_second_push_sends_nothing(task, folders, proxy):
    push(task, "label-studio", folders)
    proxy.requests.clear()
    assert push(task, "label-studio", folders).changes == 0
    assert proxy.writes() == []


def test_a_busy_server_says_how_long_to_wait(proxy, connect):
    proxy.once(".*", 429)
    with pytest.raises(TransientError, match="429") as caught:
        connect()
    assert caught.value.retry_after == 1


def personal_token(expiry):
    parts = ({"alg": "HS256", "typ": "JWT"}, {"token_type": "refresh", "exp": expiry}, "forged")
    return ".".join(base64.urlsafe_b64encode(json.dumps(one).encode()).decode().rstrip("=") for one in parts)


@pytest.mark.parametrize(
    ("token", "message"),
    [
        ("0" * 40, "refused the token"),
        (personal_token(2**33), "refused the token"),
        (personal_token(1), "expired"),
    ],
    ids=["legacy", "personal", "expired"],
)
def test_a_wrong_token_is_one_clear_error_and_changes_nothing(
    task, folders, proxy, monkeypatch, token, message
):
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", token)
    with pytest.raises(UnreachableError, match=message) as caught:
        push(task, "label-studio", folders)
    assert "LABEL_STUDIO_API_KEY" in str(caught.value)
    assert token not in str(caught.value)
    assert set(proxy.writes()) <= {"POST /api/token/refresh/"}
    assert not folders.work(task).exists() and not receipts(task, folders)


def test_a_dead_server_is_one_clear_error_and_changes_nothing(task, folders, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("LABEL_STUDIO_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        monkeypatch.setenv("LABEL_STUDIO_API_KEY", "0" * 40)
        with pytest.raises(
            UnreachableError, match=r"cannot reach Label Studio at http://127.*LABEL_STUDIO_URL"
        ):
            push(task, "label-studio", folders)
    assert not folders.work(task).exists() and not receipts(task, folders)


@pytest.mark.parametrize("status", [200, 302, 404])
def test_another_program_at_the_address_is_not_taken_for_label_studio(proxy, connect, status):
    proxy.once(".*", status)
    with pytest.raises(UnreachableError, match="Check --url or LABEL_STUDIO_URL"):
        connect()


@pytest.mark.parametrize("token", [None, "", "two\nlines"])
def test_a_missing_or_mangled_token_is_bad_input(proxy, connect, monkeypatch, token):
    monkeypatch.delenv("LABEL_STUDIO_API_KEY")
    if token is not None:
        monkeypatch.setenv("LABEL_STUDIO_API_KEY", token)
    with pytest.raises(InputError, match="LABEL_STUDIO_API_KEY"):
        connect()
    assert proxy.requests == []
