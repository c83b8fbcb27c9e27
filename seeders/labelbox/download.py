"""Exporting the project that a page of Labelbox shows."""

from __future__ import annotations

import re
from pathlib import Path

from goldseed.gold.errors import InputError
from goldseed.gold.files import write_atomic
from goldseed.seeders.labelbox import wire
from goldseed.seeders.labelbox.pulling import exported_lines
from goldseed.seeders.labelbox.session import LabelboxClient, app_url


def download(page: str, folder: Path) -> Path:
    from lbox.exceptions import ResourceNotFoundError

    mend = "Open the project in Labelbox, and copy the address of that page."
    missing = InputError("there is no such project", mend, path=app_url() + page)
    if not (named := re.match(r"/projects/(\w+)", page)):
        raise missing
    try:
        project = LabelboxClient(read_only=True).client.get_project(named[1])
    except ResourceNotFoundError as error:
        raise missing from error
    path = folder / f"project-{named[1]}.ndjson"
    write_atomic(path, wire.ndjson(exported_lines(project)))
    return path
