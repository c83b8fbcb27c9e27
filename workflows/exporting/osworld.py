"""A domain of OSWorld-Science: task files, assets, private bundles, snapshots, and the evaluator plug-in."""

from __future__ import annotations

import json
import shlex
import tarfile
import tempfile
from pathlib import Path

from goldseed.gold.files import atomic_folder, atomic_path, file_digest, files_under, read_bytes, write_atomic
from goldseed.workflows.exporting.bundle import MANIFEST, WORK, ExportBundle
from goldseed.workflows.exporting.packing import Packer, require_ours, write_template
from goldseed.workflows.overwriting import note_written, require_unedited

PLUGIN = "goldseed-osworld"

_DOMAIN = "data/goldseed"
_PRIVATE = f"{_DOMAIN}/private/reference_private"
_GIVEN, _RETURNED = "/tmp/goldseed-given.tar", "/tmp/goldseed-work.tar"
_HOOK = "stage.py"


def export(packer: Packer, into: Path) -> Path:
    """Returns the task's file."""
    id = packer.task.id
    path, private = into / _DOMAIN / "tasks" / f"{id}.json", into / _PRIVATE / id
    asset = into / _DOMAIN / "public" / "assets" / f"{id}.tar"
    require_ours(private, MANIFEST)
    require_unedited(private, force=packer.force)
    with atomic_folder(private) as folder:
        _write_asset(packer, packer.write_bundle(folder, key=True), asset)
        truth = {"format": "goldseed.osworld", "version": 1, "kit": f"reference_private/{id}"}
        write_atomic(folder / "gt.json", _json(truth | {"on_server": packer.on_server}))
        if packer.on_server:
            write_template(folder / _HOOK, _HOOK)
    note_written(private)
    write_atomic(path, _json(_task(packer, asset)))
    write_template(into / PLUGIN / "pyproject.toml", "plugin.toml")
    write_template(into / PLUGIN / "goldseed_osworld.py", "plugin.py")
    _write_snapshots(into)
    return path


def _json(document: object) -> str:
    return json.dumps(document, indent=2) + "\n"


def _write_asset(packer: Packer, bundle: ExportBundle, path: Path) -> None:
    """The same bytes for the same build, since the task file holds their digest."""
    with atomic_path(path) as partial, tempfile.TemporaryDirectory() as folder:
        packer.write_work(bundle, Path(folder, "work"))
        with tarfile.open(partial, "w") as tar:
            tar.add(Path(folder, "work"), ".", filter=_anonymous)


def _anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid, member.gid, member.uname, member.gname, member.mtime = 0, 0, "", "", 0
    member.mode = 0o755 if member.isdir() else 0o644
    return member


def _task(packer: Packer, asset: Path) -> dict[str, object]:
    id, platform = packer.task.id, packer.manifest.platform
    upload = {"local": f"assets/{asset.name}", "guest": _GIVEN, "sha256": file_digest(asset)}
    unpack = f"mkdir -p {WORK} && tar -xmf {_GIVEN} -C {WORK} && rm {_GIVEN}"
    return {
        "id": id,
        "snapshot": "goldseed_browser" if packer.on_server else f"goldseed_{platform}",
        "instruction": packer.instruction(),
        "source": "goldseed",
        "budget": {"max_steps": 300},
        "config": [
            {"type": "upload", "parameters": upload},
            {"type": "execute", "parameters": {"command": ["bash", "-c", unpack]}},
        ],
        "related_apps": [platform, *([_keyword(id)] if packer.on_server else [])],
        "deliverables": [],
        "evaluator": _evaluator(packer),
        "bench": packer.facts(),
    }


def _evaluator(packer: Packer) -> dict[str, object]:
    """The score is one check, since the harness's plain sum knows no guards. The other gives the verdict."""
    left_out = "".join(f" {shlex.quote(f'--exclude={path}')}" for path in packer.exclusions())
    pack = f"mkdir -p {WORK} && tar --hard-dereference -cf {_RETURNED}{left_out} -C {WORK} ."
    return {
        "conj": "weighted",
        "func": ["goldseed", "goldseed"],
        "labels": ["goldseed's score", "every condition for a pass"],
        "params": [{"file": "work.tar", "gives": "score"}, {"file": "work.tar", "gives": "pass"}],
        "weights": [1, 0],
        "pass_score": 0,
        "required": [1],
        "result": [
            {"type": "vm_command_line", "command": ["bash", "-c", pack], "dest": "tar.log"},
            {"type": "vm_file", "path": _RETURNED, "dest": "work.tar"},
        ],
    }


def _keyword(id: str) -> str:
    """A hook is not told its task, so each task has its own, chosen by this among its related apps."""
    return f"goldseed:{id}"


def _write_snapshots(into: Path) -> None:
    """Entries for the harness's configs/snapshots.yaml, for every task that has been exported here."""
    import yaml

    hooks: dict[str, list[dict[str, object]]] = {}
    for task in (json.loads(read_bytes(path)) for path in files_under(into / _DOMAIN / "tasks")):
        own, script = hooks.setdefault(task["snapshot"], []), f"{_PRIVATE}/{task['id']}/{_HOOK}"
        if (into / script).exists():
            own.append({"script": script, "when_related_app": _keyword(task["id"]), "required": True})
    snapshots = {
        name: {
            "image": f"{name}.qcow2", "domain": "goldseed", "default_port": 5300 + 20 * number,
            "container_prefix": f"osci_{name}", "pre_task_hooks": hooks[name],
        }
        for number, name in enumerate(sorted(hooks))
    }  # fmt: skip
    write_atomic(into / "goldseed-snapshots.yaml", yaml.safe_dump({"snapshots": snapshots}, sort_keys=False))
