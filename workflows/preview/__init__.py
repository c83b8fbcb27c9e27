"""A task on one HTML page, for its author: the instruction, the rubric, and images with gold and flaws."""

from __future__ import annotations

import mimetypes
from collections.abc import Iterator, Mapping
from importlib.resources import files
from pathlib import Path, PurePosixPath

from goldseed.fixtures.build import context_as_built, key_of
from goldseed.fixtures.folders import Folders
from goldseed.fixtures.own import find_task
from goldseed.gold.display.figures import data_uri
from goldseed.gold.files import write_atomic
from goldseed.gold.source import Progress, silent
from goldseed.workflows.describing import baselines_for
from goldseed.workflows.garbage import collected_rarely
from goldseed.workflows.preview.views import Views

__all__ = ["markdown_html", "preview"]

_MOST_CHARACTERS = 6000


@collected_rarely()
def preview(
    name: str, folders: Folders = Folders(), *, seed: int | None = None, progress: Progress = silent
) -> Path:
    """Write `preview.html` among the task's private files, since it shows the answers. Nothing is built."""
    import jinja2

    task = find_task(name, folders.tasks)
    context = context_as_built(task, folders, seed=seed, for_solver=True)
    progress(f"Drawing {task.id}", 0, 0)
    source, exercise = task.compose(context, folders, progress)
    documents = exercise.rendered_documents()
    template = jinja2.Template(files(__name__).joinpath("page.html").read_text("utf-8"), autoescape=True)
    page = template.render(
        task=task,
        context=context,
        instruction=markdown_html(exercise.instruction),
        rubric=key_of(task, exercise).rubric,
        baselines=baselines_for(task, context, folders, progress).as_text(),
        views=Views(source, exercise),
        documents=list(_documents(documents)),
    )
    write_atomic(path := folders.make_private(task.id) / "preview.html", page)
    return path


def markdown_html(markdown: str) -> str:
    from markdown_it import MarkdownIt

    return str(MarkdownIt("js-default").disable("image").render(markdown))  # raw HTML stays text


def _documents(documents: Mapping[str, bytes]) -> Iterator[tuple[str, str, str]]:
    """Each public document's path, the way to show it, and its content in that form."""
    for place, content in documents.items():
        media_type = mimetypes.guess_type(place)[0] or "application/octet-stream"
        ending = PurePosixPath(place).suffix
        if ending == ".md":
            yield place, "html", markdown_html(content.decode(errors="replace"))
        elif ending in (".txt", ".csv", ".json", ".xml"):
            yield place, "text", content.decode(errors="replace")[:_MOST_CHARACTERS]
        else:
            yield place, "image" if ending in (".png", ".jpg") else "link", data_uri(content, media_type)
