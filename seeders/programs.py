"""Installing, running and ending other programs."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import psutil

from goldseed.gold.errors import InputError, UnreachableError
from goldseed.gold.files import explained, read_bytes

INSTALL_SECONDS, STOP_SECONDS = 1800, 15

_INHERITED = ("PATH", "HOME", "LANG", "LC_ALL", "TZ", "TMPDIR", "TEMP", "SYSTEMROOT", "USERPROFILE")


def bare_environment() -> dict[str, str]:
    """Few of the user's variables, since servers take names as common as HOST and DEBUG for settings."""
    return {name: os.environ[name] for name in _INHERITED if name in os.environ}


def spawn(
    command: Sequence[str], log: Path, folder: Path | None, environment: dict[str, str] | None
) -> psutil.Popen:
    with explained(log, "write"), log.open("wb") as output:
        return psutil.Popen(
            command, cwd=folder, env=environment, start_new_session=True,
            stdin=subprocess.DEVNULL, stdout=output, stderr=output,
        )  # fmt: skip


def run(
    what: str,
    command: Sequence[str],
    log: Path,
    *,
    folder: Path | None = None,
    environment: dict[str, str] | None = None,
) -> None:
    """Run one step of an installation to its end, with its output in `log`."""
    process = spawn(command, log, folder, environment)
    try:
        if process.wait(INSTALL_SECONDS):
            raise failure(f"could not {what}", log)
    except psutil.TimeoutExpired:
        raise failure(f"could not {what} in {INSTALL_SECONDS} s", log) from None
    finally:
        end(process)


def failure(problem: str, log: Path) -> UnreachableError:
    lines = read_bytes(log).decode(errors="replace").strip().splitlines()
    last_words = f" ({lines[-1].strip()[:200]})" if lines else ""
    return UnreachableError(problem + last_words, f"See {log}, fix the cause and run the command again.")


def python_in(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install_python_package(requirement: str, environment: Path, log: Path) -> None:
    """Make a virtual environment that holds a package: with uv where that is on PATH, else with pip."""
    python = str(python_in(environment))
    if uv := shutil.which("uv"):
        create = [uv, "venv", "--python", sys.executable, str(environment)]
        install = [uv, "pip", "install", "--python", python, requirement]
    elif find_spec("ensurepip"):
        create = [sys.executable, "-m", "venv", str(environment)]
        install = [python, "-I", "-m", "pip", "install", "--no-input", "--no-compile", requirement]
    else:
        raise InputError("this Python cannot make environments", "Install python3-venv, or uv.")
    run("make a virtual environment", create, log, folder=environment.parent)
    run(f"install {requirement}", install, log, folder=environment.parent)


def end(process: psutil.Process) -> None:
    """End a process and its children, by force if they do not go when asked."""
    with suppress(psutil.NoSuchProcess):
        family = [process, *process.children(recursive=True)]
        for signal in (psutil.Process.terminate, psutil.Process.kill):
            for member in family:
                with suppress(psutil.NoSuchProcess):
                    signal(member)
            deadline = time.monotonic() + STOP_SECONDS
            while any(map(_lives, family)) and time.monotonic() < deadline:
                time.sleep(0.05)


def _lives(process: psutil.Process) -> bool:
    # In a container without an init, nobody may ever collect an orphan that has ended.
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
