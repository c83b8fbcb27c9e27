"""The Label Studio that goldseed installs and runs when the user names no server."""

from __future__ import annotations

import hashlib
import shutil
import sqlite3
import zlib
from contextlib import closing
from functools import partial
from pathlib import Path

import psutil

from goldseed.gold.errors import UnreachableError
from goldseed.gold.files import atomic_folder, read_bytes, write_atomic
from goldseed.gold.source import Progress, silent
from goldseed.seeders import accounts, local, programs

VERSION = "1.23.2"
ADMIN = "admin"

_FIRST_PORT, _PORTS = 20_000, 10_000
_MEMORY = 600 << 20
"""Bytes that must be free for one more server. It takes about half of that."""
_DATABASE = "label_studio.sqlite3"
_PROGRAM = ("-m", "label_studio.server")
_OUT_OF_BOUNDS = (
    "0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "169.254.0.0/16", "172.16.0.0/12", "192.0.0.0/24",
    "192.168.0.0/16", "198.18.0.0/15", "224.0.0.0/3", "::/8", "2001::/23", "2002::/16", "fc00::/6",
)  # fmt: skip
"""Label Studio bans reserved networks. This list leaves it the loopback, for the ML backend and MinIO."""
_SETTINGS = '''\
"""Written by goldseed at each start: Label Studio's own settings, with four changes."""
from core.settings.base import *  # the next import reads these from this module, before it has ended
from core.settings.label_studio import *
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.http import HttpResponseNotFound

# A browser sends a host's cookies to all its ports. With one name, a login here would end those elsewhere.
SESSION_COOKIE_NAME = get_env("SESSION_COOKIE_NAME")

# With SQLite's defaults, imports that overlap lose their annotations and still answer 201.
DATABASES["default"]["OPTIONS"] = {
    "transaction_mode": "IMMEDIATE",
    "timeout": 60,
    "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
}


class QuickHasher(PBKDF2PasswordHasher):
    iterations = 10_000  # goldseed's passwords are random, so stretching adds only delay


PASSWORD_HASHERS = [f"{__name__}.QuickHasher"]


def without_tips(respond):
    """The server would fetch its tips from GitHub."""
    return lambda request: HttpResponseNotFound() if "heidi-tips" in request.path else respond(request)


MIDDLEWARE.insert(0, f"{__name__}.without_tips")
'''


def admin_token() -> str:
    """The local server's legacy API token, which is the same for the same secret."""
    return hashlib.sha256(accounts.password("label-studio token").encode()).hexdigest()[:40]


def require_memory() -> None:
    if (free := psutil.virtual_memory().available) < _MEMORY:
        problem = f"only {free >> 20} MB of memory is free, which is too little for another Label Studio"
        raise UnreachableError(
            problem, "Run `seed stop`. The work is kept, and a grade starts what it needs."
        )


class LocalLabelStudio(local.LocalServer):
    """The program is installed once in the cache. Each home folder has a database of its own."""

    name = "label-studio"
    title = "Label Studio"

    def __init__(self, home: Path | None = None, progress: Progress = silent) -> None:
        super().__init__(home, progress)
        self.program = accounts.cache_folder().absolute() / "programs" / f"label-studio-{VERSION}"
        # Servers that start at the same time must not want the same port.
        self._number = zlib.crc32(self.home.name.encode())
        self.usual_port = _FIRST_PORT + self._number % _PORTS

    def has_mark(self, task: str) -> bool:
        """Whether a push of the task stands on this server. Asking does not start it."""
        path = self.home / "data" / _DATABASE
        if not path.exists():
            return False
        keeper = accounts.email(accounts.keeper_of(task))
        with closing(sqlite3.connect(path, timeout=60)) as database:
            marks = database.execute("SELECT 1 FROM htx_user WHERE email = ? AND phone != ''", (keeper,))
            return marks.fetchone() is not None

    def uploads(self, project: int) -> Path:
        """Where a project's files lie. The server leaves them there when the project is deleted."""
        return self.home / "data" / "media" / "upload" / str(project)

    def prepare(self) -> None:
        require_memory()
        self.install()
        write_atomic(self.home / "goldseed_settings.py", _SETTINGS)
        if not (self.home / "data" / _DATABASE).exists():
            write_atomic(self.home / "data" / _DATABASE, read_bytes(self.program / _DATABASE))

    def command(self, port: int) -> list[str]:
        python = str(programs.python_in(self.program / "env"))
        address = ["--internal-host", local.LOOPBACK, "--port", str(port)]
        return [python, *_PROGRAM, "start", "--no-browser", "--enable-legacy-api-token", *address]

    def variables(self) -> dict[str, str]:
        return _private(self.home) | {
            "DJANGO_SETTINGS_MODULE": "goldseed_settings",
            "SESSION_COOKIE_NAME": f"sessionid_{self._number:08x}",
            "USE_DEFAULT_BANNED_SUBNETS": "false",
            "USER_ADDITIONAL_BANNED_SUBNETS": ",".join(_OUT_OF_BOUNDS),
            "DISABLE_SIGNUP_WITHOUT_LINK": "true",
            "LABEL_STUDIO_USERNAME": accounts.email(ADMIN),
            "LABEL_STUDIO_PASSWORD": accounts.password(ADMIN),
            "LABEL_STUDIO_USER_TOKEN": admin_token(),
        }

    def install(self) -> None:
        """Install the program with an empty, migrated database. It appears whole or not at all."""
        waiting = partial(self.progress, "Waiting for another command to install Label Studio", 0, 0)
        with local.locked(self.program.with_name(f"{self.program.name}.lock"), waiting):
            if programs.python_in(self.program / "env").exists():
                return
            with atomic_folder(self.program) as folder:
                self._install_into(folder, self.program.with_name(f"{self.program.name}.log"))

    def _install_into(self, folder: Path, log: Path) -> None:
        self.progress(f"Installing Label Studio {VERSION} (800 MB, once)", 0, 0)
        programs.install_python_package(f"label-studio=={VERSION}", folder / "env", log)
        self.progress("Making Label Studio's database (about a minute, once)", 0, 0)
        # Every one of its commands migrates the database first.
        migrate = [str(programs.python_in(folder / "env")), *_PROGRAM, "version"]
        environment = programs.bare_environment() | _private(folder)
        programs.run("make Label Studio's database", migrate, log, folder=folder, environment=environment)
        (folder / "data" / _DATABASE).rename(folder / _DATABASE)
        shutil.rmtree(folder / "data")


def _private(home: Path) -> dict[str, str]:
    """Settings that keep Label Studio's files under `home`, and stop it from calling out."""
    return {
        "LABEL_STUDIO_BASE_DATA_DIR": str(home / "data"),
        **dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"), str(home / "data" / "xdg")),
        "COLLECT_ANALYTICS": "false",
        "LATEST_VERSION_CHECK": "false",
        "SENTRY_DSN": "",
        "FRONTEND_SENTRY_DSN": "",
        "PYTHONUNBUFFERED": "1",
    }
