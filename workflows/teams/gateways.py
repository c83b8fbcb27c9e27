"""A gateway for each person, through which solvers on other machines reach the local servers."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from goldseed.fixtures.folders import Folders
from goldseed.fixtures.own import find_task
from goldseed.gold.files import read_bytes, write_atomic
from goldseed.seeders.base import Options
from goldseed.workflows.gateway import config
from goldseed.workflows.gateway.writing import LISTEN, Gateway, write_gateway
from goldseed.workflows.teams.pushing import folders_of
from goldseed.workflows.teams.roster import TeamMember
from goldseed.workflows.teams.sheets import write_sheets


def script_path(task: str, folders: Folders) -> Path:
    return folders.private(task) / "gateways.sh"


def log_of(task: str, own: Folders) -> Path | None:
    """The log of a person's gateway, if one has run."""
    path = own.private(task) / "gateway" / config.LOG
    return path if path.is_file() else None


def write_team_gateways(
    name: str,
    people: Sequence[TeamMember],
    folders: Folders = Folders(),
    *,
    platform: str | None = None,
    listen: str = LISTEN,
    address: str | None = None,
    options: Options = Options(),
) -> list[Gateway]:
    """`write_gateway` for each person, on ports that count up, and a script that runs them all.

    The sheets are written again, with the gateways' addresses.
    """
    task = find_task(name, folders.tasks, platform).id
    host, first_port = config.host_and_port(listen)
    order = _order(task, people, folders)
    gateways = []
    for person in people:
        offset = order.index(person.instance)
        gateway = write_gateway(
            task, folders_of(person, folders), platform=platform, listen=f"{host}:{first_port + offset}",
            address=address and _counted_up(address, first_port, offset), options=options,
        )  # fmt: skip
        gateways.append(gateway)
    lines = ["#!/bin/sh", "# Runs every person's gateway, until it is stopped.", "trap 'kill $pids' INT TERM"]
    lines += [f'{gateway.command} & pids="$pids $!"' for gateway in gateways]
    write_atomic(script_path(task, folders), "\n".join([*lines, "wait", ""]))
    write_sheets(task, people, folders)
    return gateways


def _order(task: str, people: Sequence[TeamMember], folders: Folders) -> list[str]:
    """Instances in the order of their ports. Those that were handed out stay, however the roster changes."""
    path = folders.make_private(task) / "gateway-order.txt"
    earlier = read_bytes(path).decode(errors="replace").split() if path.exists() else []
    order = list(dict.fromkeys([*earlier, *(person.instance for person in people)]))
    write_atomic(path, "\n".join(order))
    return order


def _counted_up(address: str, usual_port: int, offset: int) -> str:
    """The address with a later port.

    >>> _counted_up("http://lead.example.org", 8700, 2), _counted_up("http://10.0.0.5:9000/", 8700, 2)
    ('http://lead.example.org:8702', 'http://10.0.0.5:9002')
    """
    parts = urlsplit(config.origin(address))
    host = parts.netloc.removesuffix(f":{parts.port}")
    return f"{parts.scheme}://{host}:{(parts.port or usual_port) + offset}"
