"""Where gold is read from and saved to: a GeoJSON of ours for each image, and never another tool's file."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from goldseed.gold import formats
from goldseed.gold.errors import GoldseedError, InputError, truncated_list
from goldseed.gold.files import file_digest, files_under, read_bytes, write_atomic
from goldseed.gold.items import Gold, Item

FORMAT = "geojson"


class ChangedOnDiskError(GoldseedError):
    """Saving would overwrite what someone else has saved meanwhile."""

    def __init__(self, paths: Sequence[Path]) -> None:
        problem = f"{truncated_list(path.name for path in paths)} changed on disk after it was opened here"
        super().__init__(problem, "Merge the two versions, or overwrite that one.", path=paths[0].parent)


def places(gold: Path, several: bool) -> tuple[Path | None, Path]:
    """For the gold of one image or several: another tool's work to start from, if any, and where to save."""
    if not gold.exists():
        if gold.suffix not in ("", ".geojson"):
            mend = "Check the path. New gold goes in a .geojson file or a folder."
            raise InputError("there is no such gold", mend, path=gold)
        if several and gold.suffix:
            raise InputError("a .geojson holds one image, and there are several", "Give a folder.", path=gold)
        return None, gold
    if gold.is_dir():
        if not files_under(gold) or formats.detect(gold) == FORMAT:
            return None, gold
    elif not several and gold.suffix == ".geojson" and formats.detect(gold) == FORMAT:
        return None, gold
    gold = gold.resolve()
    return gold, gold.with_name(f"{gold.stem}.goldseed" + ("" if several else ".geojson"))


class GoldFiles:
    """The files of some images' gold, and what each held when it was last read or written here."""

    def __init__(self, target: Path, items: Iterable[Item]) -> None:
        self.target = target
        self._items = {item.name: item for item in items}
        self.is_folder = target.is_dir() or target.suffix != ".geojson"
        names = formats.file_names(self._items.values(), FORMAT)
        self._paths = {name: target / file if self.is_folder else target for name, file in names.items()}
        self._digests: dict[str, str] = {}

    def has(self, name: str) -> bool:
        return name in self._digests

    def read(self, name: str) -> Gold | None:
        """What is saved for one image, if anything is."""
        path = self._paths[name]
        if not path.exists():
            self._digests.pop(name, None)
            return None
        content = read_bytes(path)
        gold = formats.loads(content, str(path), [self._items[name]], FORMAT)
        self._digests[name] = hashlib.sha256(content).hexdigest()
        return gold

    def changed(self, names: Iterable[str]) -> list[str]:
        """Those whose file someone else has written. One that was deleted has nothing left to lose."""
        present = (name for name in names if self._paths[name].exists())
        return [name for name in present if file_digest(self._paths[name]) != self._digests.get(name)]

    def write(self, gold: Gold, names: Sequence[str], *, overwrite: bool = False) -> None:
        """Save some images. With `overwrite`, a file that has changed is first copied to a `.bak` one."""
        changed = [self._paths[name] for name in self.changed(names)]
        if changed and not overwrite:
            raise ChangedOnDiskError(changed)
        for path in changed:
            write_atomic(path.with_name(f"{path.name}.{file_digest(path)[:8]}.bak"), read_bytes(path))
        for name in names:
            content = formats.dumps(gold.but(items=(gold.item(name),)), FORMAT)
            write_atomic(self._paths[name].resolve(), content)
            self._digests[name] = hashlib.sha256(content).hexdigest()
