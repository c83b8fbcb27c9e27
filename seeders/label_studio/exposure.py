"""Refusing a push that would expose an answer on the user's own Community server.

There every account can read every project. So no other project with the same pictures or texts may have
annotations, or be another solver's exercise.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from goldseed.gold.environment import setting
from goldseed.gold.errors import InputError
from goldseed.gold.items import Item
from goldseed.gold.state import State
from goldseed.seeders import accounts
from goldseed.seeders.label_studio import media
from goldseed.seeders.label_studio.session import LabelStudioClient, LoginRefusedError, MissingError

TRUSTED = "GOLDSEED_TRUST_SOLVERS"
_MOST_COMPARED = 10
"""Files in one project. If so many have our names and other content, the names are equal by chance."""


def require_hidden(admin: LabelStudioClient, state: State, public: Path, replaced: Collection[int]) -> None:
    """`replaced` holds the ids of the projects that this push will delete."""
    if setting(TRUSTED) == "1":
        return
    items = [item for project in state.projects for item in project.items]
    for project in admin.projects():
        if project.id in replaced or not (project.total_annotations_number or _is_exercise(project)):
            continue
        for item, address in islice(_namesakes(admin, project.id, items), _MOST_COMPARED):
            if item.media == "text" or _same_file(admin, address, item, public):
                raise _refusal(admin, project, item)


def _is_exercise(project: Any) -> bool:
    maker = project.created_by.email if project.created_by else ""
    return maker.endswith(accounts.email("")) and maker.startswith(("keeper-", "solver-"))


def _namesakes(admin: LabelStudioClient, project: int, items: list[Item]) -> Iterator[tuple[Item, str]]:
    """Our items whose text or file name is in a task of that project, each with the value that holds it."""
    texts = {item.data.get("text"): item for item in items if item.media == "text"}
    files = {media.safe_stem(item.stem): item for item in items if item.media != "text"}
    for task in admin.list_tasks(project, "id,data"):
        for value in task["data"].values():
            if not isinstance(value, str):
                continue
            if value in texts:
                yield texts[value], value
            elif "/" in value and (item := files.get(media.stem_in(value))):
                yield item, value


def _same_file(admin: LabelStudioClient, address: str, item: Item, public: Path) -> bool:
    """A file that the server does not hold itself cannot be compared, so its name decides."""
    try:
        content = admin.stored_file(address)
    except (MissingError, LoginRefusedError):
        return True
    return content is None or content == media.file_of(item, public)[1]


def _refusal(admin: LabelStudioClient, project: Any, item: Item) -> InputError:
    problem = (
        f"the project {project.title!r} (number {project.id}) also has {item.name}. Label Studio Community "
        "lets every account read every project, so a solver could copy the answers"
    )
    mend = (
        "Unset LABEL_STUDIO_URL and leave out --url, and goldseed runs a server for this task alone. "
        f"If everybody on this server may see the answers, set {TRUSTED}=1."
    )
    return InputError(problem, mend, path=admin.http.url)
