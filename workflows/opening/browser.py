"""Chrome, Chromium or Edge with a profile of its own, so that no other solver's login is in it."""

from __future__ import annotations

import html
import json
import math
import os
import secrets
import shutil
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from goldseed.gold.files import write_atomic
from goldseed.seeders.local import LOOPBACK

DOWNLOAD = "https://www.google.com/chrome (Chromium and Edge do too)"

_PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "microsoft-edge",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)


def find() -> str | None:
    return next(filter(None, map(shutil.which, _PROGRAMS)), None)


def window(
    profile: Path, left: int, width: int, height: int, *, downloads: Path, zoom: float = 1.0
) -> list[str]:
    """Make a profile that asks where to save each download. Returns the arguments for a window of it."""
    preferences = {
        "download": {"default_directory": str(downloads), "prompt_for_download": True},
        "savefile": {"default_directory": str(downloads)},
        "credentials_enable_service": False,
        "partition": {"default_zoom_level": {"x": math.log(zoom, 1.2)}},  # Chrome counts in steps of 20%
    }
    write_atomic(profile / "Default" / "Preferences", json.dumps(preferences))
    arguments = [
        f"--user-data-dir={profile}",
        f"--window-position={left},0",
        f"--window-size={width},{height}",
        "--no-first-run",
        "--no-default-browser-check",
        "--disable-background-networking",
        "--password-store=basic",
        "--test-type",  # or a warning about the other arguments takes up a row of the window
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        arguments.append("--no-sandbox")  # it does not start as root otherwise
    return arguments


@contextmanager
def first_page(url: str, cookies: Mapping[str, str], profile: Path) -> Iterator[list[str]]:
    """The arguments that take a browser to `url` with these cookies.

    A browser shares a host's cookies among all its ports. So one port of the server's host is mapped to a
    page on our loopback, which sets the cookies and redirects.
    """
    if not cookies:
        yield [url]
        return
    path = f"/{secrets.token_urlsafe()}"

    class Login(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path != path:
                self.send_error(HTTPStatus.NOT_FOUND)
                return
            self.send_response(HTTPStatus.FOUND)
            for name, value in cookies.items():
                self.send_header("Set-Cookie", f"{name}={value}; Path=/; SameSite=Lax")
            self.send_header("Location", url)
            self.end_headers()

        def log_message(self, format: str, *args: object) -> None:
            """The path is a secret."""

    with ThreadingHTTPServer((LOOPBACK, 0), Login) as server:
        host, port = urlsplit(url).hostname or "", server.server_port
        mapped = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        # The path goes in a file, since other users can read a command line.
        start = profile / "start.html"
        write_atomic(start, f'<meta http-equiv="refresh" content="0; http://{html.escape(mapped)}{path}">')
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield [f"--host-resolver-rules=MAP {mapped} {LOOPBACK}:{port}", start.as_uri()]
        finally:
            server.shutdown()
