"""`seed open`, with a program that records how it was started, and with Chromium's real first page."""

import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

from goldseed.seeders import programs
from goldseed.workflows.opening import browser, layout
from goldseed.workflows.opening.instruction import instruction_page
from tests.cli.conftest import mine, seed

__all__ = ["mine", "seed"]

RECORDER = f"""#!{sys.executable}
import json, os, sys
json.dump([sys.argv[1:], os.getcwd(), sorted(os.environ)], open(sys.argv[0] + ".json", "w"))
"""
WINDOW = """#!/bin/sh
# Stays until its file is deleted, and never clears its temporary folder.
touch "$TMPDIR/socket" output/saved.txt
echo $$ >"$0.new" && mv "$0.new" "$0.pid"
while [ -e "$0.pid" ]; do sleep 0.02; done
"""


@pytest.fixture
def shown(tmp_path, monkeypatch):
    """The pages that the user's own browser is shown, on a machine with a screen and no programs."""
    pages = []
    monkeypatch.setattr(layout, "_screen_size", lambda: (1920, 1080))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(browser, "find", lambda: None)
    monkeypatch.setattr("webbrowser.open", pages.append)
    return pages


def test_a_desktop_application_starts_on_its_files_without_our_secrets(seed, mine, shown, tmp_path):
    assert "mine is not pushed" in seed("open --task mine", status=1).stderr
    seed("asap --task mine")
    assert (
        "Get it from https://github.com/computationalpathologygroup" in seed("open -t mine", status=3).stderr
    )

    (tmp_path / "ASAP").write_text(RECORDER)
    (tmp_path / "ASAP").chmod(0o755)
    assert "seed grade --task mine" in seed("open --task mine").stdout
    (image,), folder, variables = json.loads((tmp_path / "ASAP.json").read_text())
    assert folder == str(mine / "work") and (mine / "work" / image).is_file()
    assert "PATH" in variables and "GOLDSEED_SECRET" not in variables
    assert [page.rpartition("/")[2] for page in shown] == ["instruction.html"]
    assert seed.json("asap --task mine")["changes"] == 0


@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGHUP, 0), (None, 0)]
)
def test_however_it_ends_only_the_saved_work_is_left(seed, mine, tmp_path, monkeypatch, number, status):
    seed("asap --task mine")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    for name in ("ASAP", "chromium"):
        (tmp_path / name).write_text(WINDOW)
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    monkeypatch.setattr(layout, "_screen_size", lambda: (1920, 1080))
    opened, end = [tmp_path / "ASAP.pid", tmp_path / "chromium.pid"], programs.end
    windows, finished = [], threading.Event()

    def solver():
        while not all(path.exists() for path in opened):
            if finished.wait(0.02):
                return
        windows.extend(psutil.Process(int(path.read_text())) for path in opened)
        if number:
            os.kill(os.getpid(), number)
        if status == 0:
            opened[0].unlink()

    def end_under_another_signal(process):
        if number:
            signal.raise_signal(number)
        end(process)

    monkeypatch.setattr(programs, "end", end_under_another_signal)
    with interrupted_by(number):
        threading.Thread(target=solver).start()
        try:
            seed("open --task mine", status=status)
        finally:
            finished.set()
    assert [window.is_running() and window.status() != "zombie" for window in windows] == [False, False]
    assert list(scratch.iterdir()) == []
    assert (mine / "work/output/saved.txt").exists()


@contextmanager
def interrupted_by(number):
    """A signal that gets through ends the command, and not pytest."""
    number = number or signal.SIGINT
    before = signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(number, before)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a screen")
def test_a_missing_or_dead_screen_is_named(seed, monkeypatch):
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.delenv("DISPLAY", raising=False)
    assert "there is no screen" in seed("open --task img-T03", status=3).stderr
    pytest.importorskip("tkinter")
    monkeypatch.setenv("DISPLAY", "nowhere")  # not an address, so nothing is contacted
    assert "no screen answers at DISPLAY=nowhere" in seed("open --task img-T03", status=3).stderr


@pytest.mark.parametrize(
    ("screen", "sizes", "beside"),
    [
        ((1366, 768), (341, 1025, 768), 1020),
        ((1280, 720), (320, 960, 720), 960),
        ((3840, 2160), (420, 1400, 1000), 1020),
    ],
)
def test_both_windows_fit_on_the_screen(monkeypatch, screen, sizes, beside):
    monkeypatch.setattr(layout, "_screen_size", lambda: screen)
    fitted = layout.Layout.for_this_screen()
    assert (fitted, fitted.beside_a_program) == (layout.Layout(*sizes), beside)
    assert fitted.application / fitted.zoom == pytest.approx(max(1280, fitted.application))


def test_a_label_stays_text_in_the_instruction():
    assert "&lt;script&gt;" in instruction_page("Box every <script>", "file:///task")


class ShowCookies(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        self.wfile.write(f"{self.path} with {self.headers['Cookie']}".encode())


@pytest.mark.live
def test_the_browser_reaches_the_first_page_with_the_solvers_cookies(program, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), ShowCookies) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://localhost:{server.server_port}/projects/7"
        window = browser.window(tmp_path, 0, 800, 600, downloads=tmp_path)
        with browser.first_page(url, {"sessionid": "a:b"}, tmp_path) as first_page:
            headless = ["--headless", "--dump-dom", "--virtual-time-budget=5000"]
            done = subprocess.run(
                [program("chromium"), *headless, *window, *first_page], capture_output=True, text=True
            )
        server.shutdown()
    assert "/projects/7 with sessionid=a:b" in done.stdout
