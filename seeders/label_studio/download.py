"""Exporting the project that a page of Label Studio shows."""

from __future__ import annotations

import json
import re
from pathlib import Path

from goldseed.gold.errors import InputError
from goldseed.gold.files import write_atomic
from goldseed.seeders.label_studio.session import LabelStudioClient, MissingError


def download(session: LabelStudioClient, page: str, folder: Path) -> Path:
    """As its JSON export, with annotators named by their addresses and not by number."""
    mend = "Open the project in Label Studio, and copy the address of that page."
    missing = InputError("there is no such project", mend, path=session.http.url + page)
    if not (named := re.match(r"/projects/(\d+)", page)):
        raise missing
    try:
        tasks = session.tasks(int(named[1]))
    except MissingError as error:
        raise missing from error
    emails = {user.id: user.email for user in session.api.users.list()}
    for task in tasks:
        for annotation in task["annotations"]:
            if isinstance(author := annotation["completed_by"], int):
                annotation["completed_by"] = emails.get(author, author)
    path = folder / f"project-{named[1]}.json"
    write_atomic(path, json.dumps(tasks, default=str))
    return path
