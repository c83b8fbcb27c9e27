"""Label Studio: a server of the user's, or else one that goldseed installs and runs."""

from goldseed.seeders.label_studio.seeder import LabelStudioSeeder

__all__ = ["LabelStudioSeeder"]
