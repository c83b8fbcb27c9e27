"""What is reachable and installed. Nothing is started or installed, and only a trial writes."""

from __future__ import annotations

import tempfile
from pathlib import Path

from goldseed.gold.errors import GoldseedError, InputError
from goldseed.gold.platforms import platform_named, platform_names
from goldseed.gold.source import Progress, silent
from goldseed.seeders import Health, Seeder, Target, seeder_for


def doctor(platform: str | None = None, *, trial: bool = False, progress: Progress = silent) -> list[Health]:
    """Check one platform, or all. With `trial`, those that have one also make and remove small projects."""
    names = [platform_named(platform).name] if platform else platform_names()
    if trial and platform and seeder_for(platform).trial is Seeder.trial:
        raise InputError(f"{platform} has no trial", "Leave out --trial.")
    return [_health(name, trial, bool(platform), progress) for name in names]


def _health(platform: str, trial: bool, alone: bool, progress: Progress) -> Health:
    with tempfile.TemporaryDirectory() as scratch:
        target = Target("goldseed-trial", Path(scratch), Path(scratch), progress=progress)
        try:
            seeder = seeder_for(platform)(target)
            health = seeder.doctor()
            tried = trial and (health.reach == "ready" or alone)
            return health.but(trial=seeder.trial()) if tried else health
        except GoldseedError as error:
            return Health(platform, "failed", note=str(error))
