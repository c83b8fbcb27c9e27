"""ASAP, ImageScope, labelme, and plain files."""

from goldseed.seeders.desktop.seeder import (
    AsapSeeder,
    DesktopSeeder,
    FilesSeeder,
    ImageScopeSeeder,
    LabelmeSeeder,
)

__all__ = ["AsapSeeder", "DesktopSeeder", "FilesSeeder", "ImageScopeSeeder", "LabelmeSeeder"]
