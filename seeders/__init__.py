"""One seeder for each application. Each is imported only when it is asked for."""

from __future__ import annotations

from pkgutil import resolve_name
from typing import cast

from goldseed.gold import extensions
from goldseed.gold.platforms import platform_named
from goldseed.seeders.base import Access, ExportNeeds, Health, Mark, Seeder, Target
from goldseed.seeders.gateway import Rule

__all__ = ["Access", "ExportNeeds", "Health", "Mark", "Rule", "Seeder", "Target", "seeder_for"]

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
"""The built-in seeders. Other packages list theirs as entry points, which is the only difference."""


def seeder_for(platform: str) -> type[Seeder]:
    if platform_named(platform).name in _SEEDERS:
        seeder = resolve_name(f"{__name__}.{_SEEDERS[platform]}")
    else:
        seeder = extensions.load("platforms", platform, type)
    if not issubclass(seeder, Seeder):
        raise extensions.refusal("platforms", platform, "it is not a subclass of Seeder")
    return cast(type[Seeder], seeder)
