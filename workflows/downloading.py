"""Gold from a live project: its export is saved to a scratch file, which is then read like any other."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from goldseed.gold.errors import GoldseedError, InputError, collect_warnings, warn
from goldseed.gold.platforms import platform_names
from goldseed.seeders import Target, seeder_for
from goldseed.seeders.retrying import retried

_ADDRESS = re.compile(r"(https?):[/\\]+(?:[^/\\]*@)?([^?#]*)", re.IGNORECASE)
"""Also as a Path spells it, with one slash. Any login and query are left out."""


@contextmanager
def local_file(source: Path | str) -> Iterator[Path]:
    """The path itself or, for a project's address, its export. Messages name the address, not the export."""
    if not (found := _ADDRESS.match(str(source))):
        yield Path(source)
        return
    address = f"{found[1].lower()}://" + found[2].replace("\\", "/")
    with tempfile.TemporaryDirectory() as scratch:
        export = _download(address, Path(scratch))
        try:
            with collect_warnings() as warnings:
                yield export
        except GoldseedError as error:
            if str(error.path).startswith(scratch):
                error.path = address
            raise
        for message in warnings:
            warn(message.replace(str(export), address))


def _download(address: str, scratch: Path) -> Path:
    for platform in platform_names():
        seeder = seeder_for(platform)(Target("download", scratch, scratch))
        if export := retried(partial(seeder.download, address, scratch)):
            return export
    mend = (
        "Set CVAT_URL, LABEL_STUDIO_URL or LABELBOX_APP_URL to that server, with its login. "
        "For a file on the web, download it first."
    )
    raise InputError(
        "this is none of the servers that are set, so no login was sent to it", mend, path=address
    )
