"""What is reachable and installed. Nothing is started or installed, and only a trial writes."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from importlib.metadata import version
from typing import Literal

from goldseed.gold.environment import setting
from goldseed.gold.errors import GoldseedError, InputError
from goldseed.gold.platforms import PLATFORMS, platform_named
from goldseed.gold.shapes import Record
from goldseed.gold.source import Progress, silent
from goldseed.seeders import accounts

_PROGRAMS = {"qupath": "QuPath", "asap": "ASAP", "imagescope": "ImageScope", "labelme": "labelme"}


class Health(Record, frozen=True, omit_defaults=False):
    platform: str
    reach: Literal["ready", "not set up", "failed"]
    url: str | None = None
    version: str | None = None
    edition: str | None = None
    rights: str | None = None
    note: str = ""
    trial: dict[str, str] = {}
    """For Labelbox, if it was asked for: each open question, with "yes" or with why not."""


def doctor(platform: str | None = None, *, trial: bool = False, progress: Progress = silent) -> list[Health]:
    """Look at one platform, or at all. With `trial`, also make and remove a project in Labelbox's sandbox."""
    if trial and platform and platform_named(platform).name != "labelbox":
        raise InputError("--trial is for Labelbox", "Leave it out, or give --platform labelbox.")
    looks: dict[str, Callable[[], Health]] = {
        "cvat": _cvat,
        "label-studio": _label_studio,
        "labelbox": lambda: _labelbox(trial, progress),
    }
    found = []
    for name in [platform_named(platform).name] if platform else PLATFORMS:
        try:
            found.append(looks[name]() if name in looks else _desktop(name))
        except GoldseedError as error:
            found.append(Health(name, "failed", note=str(error)))
    return found


def _desktop(name: str) -> Health:
    if name not in PLATFORMS:
        return Health(name, "not set up", note="It comes from another package, so only a push can tell.")
    program = shutil.which(_PROGRAMS[name]) if name in _PROGRAMS else None
    where = f" The program is at {program}." if program else ""
    return Health(name, "ready", note=f"goldseed writes its files, and needs nothing installed.{where}")


def _cvat() -> Health:
    from goldseed.seeders.cvat.admin import admin_session, server_version

    if (url := accounts.server_address(None, "CVAT_URL")) is None:
        return Health("cvat", "not set up", note="With no CVAT_URL, a push writes a project backup.")
    admin = admin_session(url)  # refuses any account but an administrator's
    rights = "admin" if admin.signed_in else "admin's token: can grade, cannot push"
    return Health("cvat", "ready", url, server_version(admin), rights=rights)


def _label_studio() -> Health:
    from goldseed.seeders.label_studio.admin import enter_local, enter_own
    from goldseed.seeders.label_studio.server import VERSION, LocalLabelStudio

    if url := accounts.server_address(None, "LABEL_STUDIO_URL"):
        admin = enter_own(url)
    elif (server := LocalLabelStudio()).running():
        admin = enter_local(server)
    else:
        note = f"With no LABEL_STUDIO_URL, a push starts {VERSION} here, and installs it if need be."
        return Health("label-studio", "not set up", note=note)
    about = admin.call("GET", "/api/version/")
    rights = f"signed in as {admin.whoami().email}"
    return Health("label-studio", "ready", admin.http.url, about.get("release"), about.get("edition"), rights)


def _labelbox(trial: bool, progress: Progress) -> Health:
    from goldseed.seeders.labelbox import session
    from goldseed.seeders.labelbox.trial import trial as run_trial

    if setting(session.KEY) is None and not trial:
        return Health("labelbox", "not set up", note=f"With no {session.KEY}, only --dry-run works.")
    with session.translated():
        admin = session.LabelboxClient()
        role = admin.user.org_role()
        rights = f"{role.name if role else 'a member'} of {admin.organisation.name}"
    health = Health("labelbox", "ready", admin.client.endpoint, f"SDK {version('labelbox')}", rights=rights)
    return health.but(trial=run_trial(progress)) if trial else health
