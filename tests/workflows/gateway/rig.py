"""A real nginx, run by the command that `seed gateway` prints."""

import re
import shlex
import socket
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace

from goldseed import workflows
from goldseed.gold.traffic import Period
from goldseed.workflows.gateway.log import read_log

BROWSER = {"User-Agent": "Mozilla/5.0"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def access_in(work):
    """What a solver reads in access.md."""
    page = (work / "access.md").read_text()
    facts = {"url": "Address", "login": "Login", "password": "Password"}
    return SimpleNamespace(
        page=page, **{key: re.search(f"- {name}: (.*)", page)[1] for key, name in facts.items()}
    )


@dataclass
class Running:
    attempt: str
    port: int
    log: Path

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def send(self, line, *headers, body=b"", agent=BROWSER["User-Agent"]):
        """Send "METHOD TARGET" exactly as it is written. The reply has its `text`."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        connection.putrequest(*line.split())
        for name, value in (("User-Agent", agent), ("Content-Length", str(len(body))), *headers):
            connection.putheader(name, value)
        connection.endheaders(body)
        reply = connection.getresponse()
        reply.text = reply.read().decode()
        connection.close()
        return reply

    def ban(self, line, *headers, **how):
        """The ban that a request meets, or "" if it reaches the server."""
        reply = self.send(line, *headers, **how)
        return reply.text.partition("This task does not allow that (")[2].partition(")")[0]

    def requests(self):
        return read_log(self.log, self.attempt, Period())


@contextmanager
def gateway_for(task, folders, url=None):
    """Its log is whole once the block has ended."""
    port = free_port()
    options = workflows.Options(url=url)
    written = workflows.write_gateway(task, folders, listen=f"127.0.0.1:{port}", options=options)
    nginx = subprocess.Popen(shlex.split(written.command))
    try:
        while not Path(written.config).with_name("nginx.pid").exists():  # it listens by then
            assert nginx.poll() is None, "nginx refused the configuration"
            time.sleep(0.01)
        yield Running(folders.attempt(written.task), port, Path(written.log))
    finally:
        nginx.terminate()
        nginx.wait()
