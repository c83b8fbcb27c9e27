"""A gateway's nginx configuration, and the folder that holds it."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

from goldseed.gold.errors import InputError
from goldseed.gold.files import read_bytes, write_atomic
from goldseed.gold.traffic import Ban
from goldseed.workflows.gateway.rules import rules

CONFIG, LOG = "nginx.conf", "access.log"
LOG_OPENING = '{"format":"goldseed.access",'
LOG_VERSION = 1
PORT = 8700
LOGIN = "/goldseed/login"
"""The gateway's own page that logs a browser in, if its route has cookies."""

_AUTHORITIES = "authorities.pem"
_HOST = r"(\[[0-9a-f:]+\]|[a-z0-9][a-z0-9._-]*)"


def logged_as(attempt: str) -> str:
    """An attempt's name in the log, with nothing in it that nginx or JSON would take for syntax."""
    return quote(attempt, safe="@")


def origin(url: str) -> str:
    """An address as a browser writes it. Anything but a scheme, a host and a port is refused.

    >>> origin("https://Labels.example.org:443/")
    'https://labels.example.org'
    """
    found = re.fullmatch(rf"(https?)://{_HOST}(?::([0-9]{{1,5}}))?/?", url.lower())
    if not found or not 0 < int(found[3] or 1) < 65536:
        mend = "Write it like http://localhost:8080, with no login and no path."
        raise InputError("the gateway cannot use an address that it was given", mend)
    usual = found[3] in (None, {"http": "80", "https": "443"}[found[1]])
    return f"{found[1]}://{found[2]}" + ("" if usual else f":{found[3]}")


def host_and_port(listen: str) -> tuple[str, int]:
    found = re.fullmatch(rf"{_HOST}:([0-9]{{1,5}})", listen.lower())
    if not found or not 0 < int(found[2]) < 65536:
        raise InputError(f"the gateway cannot listen on {listen!r}", "Write it like 127.0.0.1:8700.")
    return found[1], int(found[2])


@dataclass(frozen=True)
class Route:
    """One attempt's way into its server."""

    attempt: str
    platform: str
    upstream: str
    allows: Collection[Ban]
    storage: str | None = None
    """A MinIO to which the server redirects the browser for pictures, and which the solver cannot reach."""
    cookies: Mapping[str, str] = field(default_factory=dict)
    """The solver's session."""
    first_page: str = "/"
    """Where LOGIN leads."""

    def write(self, folder: Path, listen: str) -> None:
        """The configuration names its files by relative paths, so the folder can be moved or mounted."""
        import jinja2

        upstream, (host, port) = origin(self.upstream), host_and_port(listen)
        secure = upstream.startswith("https:")
        if secure:
            write_atomic(folder / _AUTHORITIES, _authorities())
        source = files(__package__).joinpath(f"{CONFIG}.j2").read_text("utf-8")
        template = jinja2.Template(source, trim_blocks=True, keep_trailing_newline=True)
        text = template.render(
            attempt=logged_as(self.attempt), upstream=upstream, listen=f"{host}:{port}",
            rules=rules(self.platform, self.allows), tokens=Ban.TOKEN in self.allows,
            authorities=_AUTHORITIES if secure else None, log=LOG, opening=LOG_OPENING, version=LOG_VERSION,
            storages=_spellings(origin(self.storage)) if self.storage else (),
            login=LOGIN, first_page=quote(self.first_page),
            cookies=[f"{quote(name)}={quote(value, safe=':')}" for name, value in self.cookies.items()],
        )  # fmt: skip
        write_atomic(folder / CONFIG, text)


def _spellings(address: str) -> list[str]:
    """The ways in which a solver may have typed an address. A signed link holds for that spelling alone."""
    return list(dict.fromkeys([address, address.replace("//127.0.0.1:", "//localhost:")]))


def command(folder: Path) -> list[str]:
    """What runs the gateway in a folder, in the foreground."""
    return ["nginx", "-p", str(folder), "-c", CONFIG]


def _authorities() -> bytes:
    """The certificates that this machine trusts, or that SSL_CERT_FILE names."""
    import ssl

    import certifi

    return read_bytes(Path(ssl.get_default_verify_paths().cafile or certifi.where()))


def readdressed(text: str, old: str, new: str) -> str:
    """Text with one server's address in place of another's. Other ports of that host are left alone.

    >>> readdressed("http://a/jobs and http://a:9000", "http://a", "http://gate:1")
    'http://gate:1/jobs and http://a:9000'
    """
    return re.sub(rf"{re.escape(old)}(?=[/\s]|$)", lambda _: new, text)
