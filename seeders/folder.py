"""The base of seeders whose application works on files in the solver's folder."""

from __future__ import annotations

import shutil

from goldseed.gold.files import read_bytes, write_atomic
from goldseed.seeders.base import Health, Mark, Seeder


class FolderSeeder(Seeder):
    """The solver's folder is laid out and removed by the caller, so only the mark is left to keep."""

    in_work_folder = True

    def mark(self) -> Mark | None:
        path = self.target.work / ".goldseed-mark"
        return Mark.parse(read_bytes(path).decode(errors="replace")) if path.is_file() else None

    def seal(self, mark: Mark) -> None:
        write_atomic(self.target.work / ".goldseed-mark", str(mark))

    def remove(self) -> int:
        (self.target.work / ".goldseed-mark").unlink(missing_ok=True)
        return 0

    def doctor(self) -> Health:
        note = "goldseed writes its files, and needs nothing installed."
        if program := shutil.which(self.platform.title):
            note += f" The program is at {program}."
        return Health(self.platform.name, "ready", note=note)
