"""Local servers, with Python's own file server standing in for a real program."""

import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest

from goldseed.gold import staging, store
from goldseed.gold.errors import UnreachableError
from goldseed.seeders import local, programs
from goldseed.seeders.label_studio.server import LocalLabelStudio


class Files(local.LocalServer):
    name, title, usual_port = "files", "The file server", 0
    script = (
        "from http.server import *; "
        "HTTPServer(('127.0.0.1', {port}), SimpleHTTPRequestHandler).serve_forever()"
    )

    def prepare(self):
        with (self.home / "starts").open("a") as starts:
            starts.write("x")

    def command(self, port):
        return [sys.executable, "-c", self.script.format(port=port)]

    def variables(self):
        return {"OWN": "1"}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GOLDSEED_CACHE", str(tmp_path / "cache"))
    yield tmp_path / "cache"
    local.stop_all()


def starts(server):
    return len(httpx.get(f"{server.url}/starts", trust_env=False).text)


def test_asking_starts_and_writes_nothing(cache):
    assert local.stop_all() == []
    assert LocalLabelStudio().running() is None
    assert not cache.exists()


def test_commands_at_the_same_time_share_one_server():
    with ThreadPoolExecutor(3) as pool:
        servers = set(pool.map(lambda _: Files().ensure(), range(3)))
    assert [Files().running()] == list(servers)
    assert starts(servers.pop()) == 1


def test_a_stopped_server_starts_again_on_its_port_and_data():
    first = Files().ensure()
    assert local.stop_all() == ["files"]
    assert first.process() is None
    assert local.stop_all() == []
    second = Files().ensure()
    assert (second.port, starts(second)) == (first.port, 2)


def test_a_taken_port_is_passed_over():
    with socket.create_server(("127.0.0.1", 0)) as other:
        taken = other.getsockname()[1]
        assert Files().ensure(taken).port != taken


def test_a_server_starts_though_its_workers_may_not_be_inspected(monkeypatch):
    """In Docker, root may not look into nginx's workers, which run as another user."""
    worker = "import subprocess; subprocess.Popen(['sleep', '60'])"
    monkeypatch.setattr(Files, "script", f"{worker}; {Files.script}")
    connections = psutil.Process.net_connections

    def denied_for_workers(process, kind):
        if process.ppid() != os.getpid():
            raise psutil.AccessDenied(process.pid)
        return connections(process, kind)

    monkeypatch.setattr(psutil.Process, "net_connections", denied_for_workers)
    assert starts(Files().ensure()) == 1


def test_a_pid_that_now_belongs_to_another_process_is_left_alone():
    server = Files().ensure()
    Files().stop()
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other:
        store.save(Files().home / "server.json", "server", server.but(pid=other.pid, born=server.born - 5))
        assert local.stop_all() == []
        assert other.poll() is None
        other.communicate(b"\n")


def test_the_users_settings_and_secrets_stay_out_of_the_server(monkeypatch):
    monkeypatch.setenv("DEBUG", "1")
    variables = Files().ensure().process().environ()
    assert variables["OWN"] == "1"
    assert not {"DEBUG", "GOLDSEED_SECRET"} & variables.keys()


def test_a_server_that_dies_is_reported_with_its_last_words(monkeypatch):
    monkeypatch.setattr(Files, "script", "raise SystemExit('no database')")
    with pytest.raises(UnreachableError, match=r"stopped while it was starting \(no database\).*server.log"):
        Files().ensure()


def test_a_server_that_never_listens_is_given_up_and_ended(monkeypatch):
    monkeypatch.setattr(Files, "script", "import time; time.sleep(60)")
    monkeypatch.setattr(local, "START_SECONDS", 0.1)
    with pytest.raises(UnreachableError, match="did not start"):
        Files().ensure()
    assert local.stop_all() == []


def test_a_server_that_ignores_the_request_to_stop_is_killed(monkeypatch):
    monkeypatch.setattr(
        Files, "script", f"import signal as s; s.signal(s.SIGTERM, s.SIG_IGN); {Files.script}"
    )
    monkeypatch.setattr(programs, "STOP_SECONDS", 0.3)
    server = Files().ensure()
    assert local.stop_all() == ["files"]
    assert server.process() is None


def test_a_step_that_hangs_is_ended(tmp_path, monkeypatch):
    monkeypatch.setattr(programs, "INSTALL_SECONDS", 0.1)
    before = set(psutil.Process().children())
    with pytest.raises(UnreachableError, match="could not wait in"):
        programs.run("wait", [sys.executable, "-c", "import time; time.sleep(60)"], tmp_path / "log")
    assert all(one.status() == psutil.STATUS_ZOMBIE for one in set(psutil.Process().children()) - before)


def test_a_failed_or_killed_install_leaves_nothing_that_counts_as_installed(tmp_path, monkeypatch):
    uv = tmp_path / "bin" / "uv"
    uv.parent.mkdir()
    uv.write_text(
        '#!/bin/sh\n[ "$1" = venv ] && mkdir -p env/bin && exec touch env/bin/python\necho no network; exit 1'
    )
    uv.chmod(0o755)
    monkeypatch.setenv("PATH", f"{uv.parent}{os.pathsep}{os.environ['PATH']}")
    server = LocalLabelStudio()
    (staging.beside(server.program) / "env").mkdir(parents=True)
    with pytest.raises(UnreachableError, match=r"could not install label-studio==.*\(no network\)"):
        server.ensure()
    assert not any(path.is_dir() for path in server.program.parent.iterdir())
