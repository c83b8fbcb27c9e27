"""The Python API: the same jobs as the command line, returning records in place of printing."""

from goldseed.fixtures.folders import Folders
from goldseed.seeders.base import Options
from goldseed.workflows.converting import convert, inspect
from goldseed.workflows.creating import new_task
from goldseed.workflows.describing import build, describe, list_tasks
from goldseed.workflows.gateway.writing import write_gateway
from goldseed.workflows.preview import preview
from goldseed.workflows.proving import prove
from goldseed.workflows.pushing import push
from goldseed.workflows.scoring import grade
from goldseed.workflows.serving import act, serve
from goldseed.workflows.upkeep import clean, status

__all__ = [
    "Folders", "Options", "act", "build", "clean", "convert", "describe", "grade", "inspect", "list_tasks",
    "new_task", "preview", "prove", "push", "serve", "status", "write_gateway",
]  # fmt: skip
