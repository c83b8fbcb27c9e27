"""One seeder for each application. Each is imported only when it is asked for."""

from __future__ import annotations

from pkgutil import resolve_name

from goldseed.gold.errors import unknown
from goldseed.seeders.base import Seeder

__all__ = ["Seeder", "seeder_for"]

_SEEDERS = {
    "qupath": "qupath:QuPathSeeder",
    "asap": "desktop:AsapSeeder",
    "imagescope": "desktop:ImageScopeSeeder",
    "labelme": "desktop:LabelmeSeeder",
    "files": "desktop:FilesSeeder",
    "cvat": "cvat:CvatSeeder",
    "label-studio": "label_studio:LabelStudioSeeder",
    "labelbox": "labelbox:LabelboxSeeder",
}


def seeder_for(platform: str) -> type[Seeder]:
    if platform not in _SEEDERS:
        raise unknown("platform", platform, _SEEDERS)
    seeder: type[Seeder] = resolve_name(f"{__name__}.{_SEEDERS[platform]}")
    return seeder
