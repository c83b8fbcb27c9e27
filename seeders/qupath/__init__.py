"""QuPath: a project folder among the solver's files."""

from goldseed.seeders.qupath.seeder import QuPathSeeder

__all__ = ["QuPathSeeder"]
