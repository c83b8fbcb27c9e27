"""Labelbox, through its SDK."""

from goldseed.seeders.labelbox.seeder import LabelboxSeeder

__all__ = ["LabelboxSeeder"]
