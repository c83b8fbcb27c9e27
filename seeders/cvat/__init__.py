"""CVAT, from 2.54 on: a server through cvat-sdk, or a project backup where there is none."""

from goldseed.seeders.cvat.seeder import CvatSeeder

__all__ = ["CvatSeeder"]
