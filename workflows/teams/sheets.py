"""What a team's lead hands out: a sheet for each person, and a table of them all to keep."""

from __future__ import annotations

import re
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from goldseed.fixtures.build import INSTRUCTION
from goldseed.fixtures.folders import Folders
from goldseed.gold.files import read_bytes, write_atomic
from goldseed.gold.formats.answers import write_table
from goldseed.workflows.preview import markdown_html
from goldseed.workflows.teams.roster import TeamMember

SHEET = "sheet.html"
_FACTS = ("Address", "Login", "Password")


def rendered(template: str, **fields: object) -> str:
    """One of this package's pages. All text in `fields` stays text."""
    import jinja2

    source = files(__package__).joinpath(template).read_text("utf-8")
    return str(jinja2.Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True).render(fields))


def logins_path(task: str, folders: Folders) -> Path:
    return folders.private(task) / "logins.csv"


def write_sheets(task: str, people: Sequence[TeamMember], folders: Folders) -> None:
    """For those who have a push. Both say what access.md says now, which may be a gateway's address."""
    rows = []
    for person in people:
        own = folders.but(instance=person.instance)
        work = own.work(task)
        if not (work / "access.md").is_file():
            continue
        access, sheet = _text(work / "access.md"), work.with_name(SHEET)
        facts = dict(re.findall(rf"^- ({'|'.join(_FACTS)}): (.*)", access, re.MULTILINE))
        write_atomic(sheet, _sheet(person, facts, access, own.public(task)), private=True)
        rows.append([person.name, person.email, *map(facts.get, _FACTS), str(sheet), str(work)])
    if rows:
        folders.make_private(task)
        columns = ["name", "email", *map(str.lower, _FACTS), "sheet", "folder"]
        write_atomic(logins_path(task, folders), write_table(columns, rows), private=True)


def _sheet(person: TeamMember, facts: dict[str, str], access: str, public: Path) -> str:
    heading, _, instruction = _text(public / INSTRUCTION).partition("\n")
    notes = re.findall(rf"^- (?!{'|'.join(_FACTS)}|Paths in|Keep this file)(.*)", access, re.MULTILINE)
    guide = public / "fixtures" / "guide.md"
    return rendered(
        SHEET,
        name=person.name,
        title=heading.removeprefix("# "),
        facts=facts,
        notes=notes,
        instruction=markdown_html(instruction),
        guide=markdown_html(_text(guide)) if guide.is_file() else "",
    )


def _text(path: Path) -> str:
    return read_bytes(path).decode(errors="replace")
