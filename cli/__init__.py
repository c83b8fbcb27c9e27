"""The `seed` command. Each command imports what it needs when it runs, so that `--help` stays quick."""

from goldseed.cli.app import main

__all__ = ["main"]
