"""Writing the gateway of a task, and pointing its solver there."""

from __future__ import annotations

import re
import shlex

from goldseed.fixtures.demands import BROWSER_ONLY, FAIR_WARNING
from goldseed.fixtures.folders import Folders
from goldseed.gold.errors import InputError
from goldseed.gold.platforms import PLATFORMS
from goldseed.gold.shapes import Record
from goldseed.gold.traffic import Ban
from goldseed.seeders.base import Options
from goldseed.workflows.deployment import Deployment
from goldseed.workflows.gateway import config
from goldseed.workflows.scoring import find_pushed_task, last_placement

LISTEN = f"127.0.0.1:{config.PORT}"


class Gateway(Record, frozen=True, omit_defaults=False):
    task: str
    instance: str | None
    address: str
    """Where the solver goes."""
    upstream: str
    config: str
    log: str
    command: str
    """What starts it."""
    refuses: tuple[Ban, ...]
    access: str | None
    """The solver's access.md, which now gives the gateway's address. None before a push."""


def write_gateway(
    name: str,
    folders: Folders = Folders(),
    *,
    platform: str | None = None,
    listen: str = LISTEN,
    address: str | None = None,
    options: Options = Options(),
) -> Gateway:
    """Write the nginx configuration for a task's solver. No server is reached, and nothing is started.

    `address` is how the solver reaches the gateway, if that is not where it listens.
    """
    task = find_pushed_task(name, folders, platform)
    place = last_placement(task, platform, folders, options)
    if not place.seeder.platform.gated:
        titles = " and ".join(known.title for known in PLATFORMS.values() if known.gated)
        raise InputError(f"{task.id} is on {place.platform}", f"A gateway is for {titles}.")
    public, folder = _public_address(listen, address), place.private / "gateway"
    storage = place.seeder.storage_address()
    route = config.Route(folders.attempt(task.id), place.platform, _upstream(place), task.allows, storage)
    if public == route.upstream:
        raise InputError(f"{public} is the server's own address", "Give the gateway another with --listen.")
    with folders.locked(task.id):
        route.write(folder, listen)
        access = place.work.edit_access(lambda page: _pointing_at(public, page, BROWSER_ONLY in task.demands))
    return Gateway(
        task.id, folders.instance or None, public, route.upstream, str(folder / config.CONFIG),
        str(folder / config.LOG), shlex.join(config.command(folder)),
        tuple(ban for ban in Ban if ban not in task.allows), str(access) if access else None,
    )  # fmt: skip


def _public_address(listen: str, address: str | None) -> str:
    host, port = config.host_and_port(listen)
    if address is None and host in ("0.0.0.0", "[::]"):
        raise InputError(f"no browser can be sent to {host}", "Say where the solver goes with --address.")
    return config.origin(f"http://{host}:{port}" if address is None else address)


def _upstream(place: Deployment) -> str:
    if url := place.seeder.address():
        return config.origin(url)
    mend = "Push the task first, or give the server's address with --url."
    raise InputError(f"no {place.platform} server is known", mend)


def _pointing_at(address: str, page: str, gated: bool) -> str:
    """access.md, whether it gave the server's address or an earlier gateway's."""
    given = re.search(r"^- Address: (https?://[^/\s]+)", page, re.MULTILINE)
    warning = f"- {FAIR_WARNING}\n" if gated and FAIR_WARNING not in page else ""
    return (config.readdressed(page, given[1], address) if given else page) + warning
