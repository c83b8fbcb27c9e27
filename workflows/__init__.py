"""The Python API: the same jobs as the command line, returning records in place of printing."""

from goldseed.fixtures.folders import Folders
from goldseed.seeders.base import Options
from goldseed.workflows import display as display  # it registers how builds and proofs look in a notebook
from goldseed.workflows.batch_grading import grade_captures, write_csv
from goldseed.workflows.building import build
from goldseed.workflows.comparing import compare
from goldseed.workflows.converting import convert, inspect
from goldseed.workflows.creating import new_task
from goldseed.workflows.curating import curate
from goldseed.workflows.describing import describe, list_tasks
from goldseed.workflows.doctor import doctor
from goldseed.workflows.error_profiles import error_profile
from goldseed.workflows.exporting.writing import export
from goldseed.workflows.gaps import find_gaps
from goldseed.workflows.gateway.writing import write_gateway
from goldseed.workflows.hidden_gold import export_work
from goldseed.workflows.opening import open_task
from goldseed.workflows.preview import preview
from goldseed.workflows.proving import prove
from goldseed.workflows.pushing import push
from goldseed.workflows.report import flaw_fates, report
from goldseed.workflows.scoring import grade
from goldseed.workflows.serving import act, serve
from goldseed.workflows.status import clean, status
from goldseed.workflows.teams.gateways import write_team_gateways
from goldseed.workflows.teams.overview import report_team
from goldseed.workflows.teams.pushing import push_team
from goldseed.workflows.teams.results import grade_team, write_team_csv
from goldseed.workflows.teams.roster import read_roster

__all__ = [
    "Folders",
    "Options",
    "act",
    "build",
    "clean",
    "compare",
    "convert",
    "curate",
    "describe",
    "doctor",
    "error_profile",
    "export",
    "export_work",
    "find_gaps",
    "flaw_fates",
    "grade",
    "grade_captures",
    "grade_team",
    "inspect",
    "list_tasks",
    "new_task",
    "open_task",
    "preview",
    "prove",
    "push",
    "push_team",
    "read_roster",
    "report",
    "report_team",
    "serve",
    "status",
    "write_csv",
    "write_gateway",
    "write_team_csv",
    "write_team_gateways",
]
