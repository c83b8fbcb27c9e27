"""Exporting the project, task or job that a page of CVAT shows."""

from __future__ import annotations

import re
from pathlib import Path

from goldseed.gold.errors import InputError
from goldseed.gold.files import write_atomic
from goldseed.seeders.cvat.session import CvatClient, RefusedError


def download(session: CvatClient, page: str, folder: Path) -> Path:
    """As CVAT's own XML, which keeps every type of shape."""
    named = re.findall(r"/(project|task|job)s/(\d+)", page)
    if not named:
        mend = "Open one in CVAT, and copy the address of that page."
        raise InputError("the address names no project, task or job", mend, path=session.url + page)
    kind, number = named[-1]
    try:
        found = session.get(f"{kind}s/{number}")
    except RefusedError as refusal:
        problem = f"there is no such {kind}, or {session.account} may not open it"
        raise InputError(problem, "Check the address and the login.", path=session.url + page) from refusal
    parts = session.every("tasks", project_id=number) if kind == "project" else [found]
    videos = any(part.get("mode") == "interpolation" for part in parts)
    format = "CVAT for video 1.1" if videos else "CVAT for images 1.1"
    path = folder / f"{kind}-{number}.zip"
    write_atomic(path, session.export(f"{kind}s/{number}", format, images=False))
    return path
