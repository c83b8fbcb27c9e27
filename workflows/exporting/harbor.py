"""Harbor's task folders (schema 1.4)."""

from __future__ import annotations

import re
from pathlib import Path

from goldseed.gold.errors import InputError
from goldseed.gold.files import atomic_folder, write_atomic
from goldseed.workflows.exporting.attempts import OUTER_HOST
from goldseed.workflows.exporting.bundle import MANIFEST, WORK
from goldseed.workflows.exporting.desktop import Desktop
from goldseed.workflows.exporting.image import write_image
from goldseed.workflows.exporting.packing import Packer, require_ours, write_template
from goldseed.workflows.overwriting import note_written, require_unedited

IMAGE_FOLDER = "goldseed-image"

_HOST = "goldseed"
"""The service beside the solver's, which holds the admin's login and runs the gateway."""
_CAPTURE, _READY = "/goldseed/capture.json", "/goldseed/ready"
_DOCKER_HOST = "host.docker.internal"
_IMAGE_NAME = re.compile(r"[A-Za-z0-9][\w./:@-]*", re.ASCII)


def export(packer: Packer, into: Path, image: str | None, solver_image: str | None) -> tuple[Path, str]:
    """Returns the task's folder, and the name under which the image folder is to be built."""
    if obstacle := packer.needs.obstacle:
        problem = f"Harbor's containers cannot run {packer.task.id}: {obstacle}"
        raise InputError(problem, "Export it again without that setting.")
    for name in filter(None, (image, solver_image)):
        if not _IMAGE_NAME.fullmatch(name):
            raise InputError(f"{name!r} is not an image's name", "Write it like registry/name:tag.")
    path = into / packer.task.id
    require_ours(path, f"tests/kit/{MANIFEST}")
    require_unedited(path, force=packer.force)
    tag = write_image(into / IMAGE_FOLDER)
    with atomic_folder(path) as folder:
        _write_task(packer, folder, image or tag, solver_image)
    note_written(path)
    return path, image or tag


def _write_task(packer: Packer, folder: Path, image: str, solver_image: str | None) -> None:
    import tomli_w

    environment, tests, on_server = folder / "environment", folder / "tests", packer.on_server
    write_atomic(folder / "instruction.md", packer.instruction())
    write_atomic(folder / "task.toml", tomli_w.dumps(_settings(packer, solver_image)))
    if solver_image:
        write_template(
            environment / "Dockerfile", "solver.Dockerfile", image=solver_image, on_server=on_server
        )
    else:
        Desktop(packer).write(environment, _HOST)
    write_template(tests / "Dockerfile", "verifier.Dockerfile", image=image)
    write_template(tests / "test.sh", "test.sh", capture=_CAPTURE if on_server else None)
    bundle = packer.write_bundle(tests / "kit", key=True)
    if on_server:
        _write_host(packer, environment, image)
    else:
        packer.write_work(bundle, environment / "work")
        packer.write_solution(bundle, environment / "work", folder / "solution" / "files")
        write_template(folder / "solution" / "solve.sh", "solve.sh")


def not_enforced(packer: Packer, solver_image: str | None) -> tuple[str, ...]:
    """The task's demands on the solver's machine that are left to whoever runs the benchmark."""
    return packer.task.demands if solver_image else Desktop(packer).not_enforced()


def _settings(packer: Packer, solver_image: str | None) -> dict[str, object]:
    artifacts: list[dict[str, object]] = [{"source": WORK, "exclude": packer.exclusions()}]
    # A solver who has deleted the folder is graded like any other, and not taken for a fault of the harness.
    hooks: list[dict[str, object]] = [{"command": f"mkdir -p {WORK}"}]
    if packer.on_server:
        artifacts.append({"source": _CAPTURE, "service": _HOST})
        hooks.append({"command": "/goldseed/host.sh finish", "service": _HOST, "timeout_sec": 900.0})
    name = re.sub(r"[^\w-]", "-", packer.task.id, flags=re.ASCII).lower()
    return {
        "schema_version": "1.4",
        "artifacts": artifacts,
        "task": {"name": f"goldseed/{name}", "description": packer.task.title},
        "metadata": packer.facts() | {"not_enforced": not_enforced(packer, solver_image)},
        "agent": {"timeout_sec": 3600.0},
        "environment": {"cpus": 2, "memory_mb": 8192, "build_timeout_sec": 1800.0},
        "verifier": {"timeout_sec": 900.0, "environment_mode": "separate", "collect": hooks},
    }


def _write_host(packer: Packer, environment: Path, image: str) -> None:
    import yaml

    host = environment / "host"
    packer.write_bundle(host / "kit", key=False)
    write_template(
        host / "Dockerfile",
        "host.Dockerfile",
        image=image,
        platform=packer.manifest.platform,
        needs=packer.needs,
    )
    write_template(host / "host.sh", "host.sh", host=_HOST, capture=_CAPTURE, ready=_READY)
    write_atomic(environment / ".dockerignore", "host\n")
    write_atomic(environment / "docker-compose.yaml", yaml.safe_dump(_compose(packer), sort_keys=False))


def _compose(packer: Packer) -> dict[str, object]:
    work = f"work:{WORK}"
    host = {
        "build": {"context": "host"},
        "init": True,
        # The user's variables go by name only, so that no secret is ever written.
        "environment": [*packer.needs.variables, f"{OUTER_HOST}={_DOCKER_HOST}"],
        "extra_hosts": [f"{_DOCKER_HOST}:host-gateway"],
        "volumes": [work],
        "networks": ["default"],  # so that Harbor never puts the solver on this service's loopback
        "healthcheck": {"test": ["CMD", "test", "-f", _READY], "interval": "2s", "retries": 900},
        "stop_grace_period": "2m",
    }
    main = {"depends_on": {_HOST: {"condition": "service_healthy"}}, "volumes": [work]}
    return {"services": {"main": main, _HOST: host}, "volumes": {"work": {}}}
