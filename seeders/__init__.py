"""One seeder for each application. Each is imported only when it is asked for."""

from __future__ import annotations

from importlib import import_module
from typing import cast

from goldseed.gold import extensions
from goldseed.gold.platforms import PLATFORMS, platform_named
from goldseed.seeders.base import Access, ExportNeeds, Health, Mark, Seeder, Target
from goldseed.seeders.gateway import Rule

__all__ = ["Access", "ExportNeeds", "Health", "Mark", "Rule", "Seeder", "Target", "seeder_for"]


def seeder_for(platform: str) -> type[Seeder]:
    """The seeder whose `platform` has that name: a built-in one, or else another package's entry point."""
    known = platform_named(platform)
    if platform in PLATFORMS:
        # Applications that keep an annotation file for each image share a package.
        package = import_module(f"{__name__}.{'desktop' if known.format else platform.replace('-', '_')}")
        exported = (getattr(package, name) for name in package.__all__)
        seeder = next(kind for kind in exported if getattr(kind, "platform", None) is known)
    else:
        seeder = extensions.load("platforms", platform, type)
    if not issubclass(seeder, Seeder):
        raise extensions.refusal("platforms", platform, "it is not a subclass of Seeder")
    return cast(type[Seeder], seeder)
