import ast
import importlib
import re
from pathlib import Path

import nbformat
import pytest

from notebooks.refresh import FOLDER, executed

NOTEBOOKS = sorted(FOLDER.glob("*.ipynb"))
each = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def pictures(notebook):
    """How many of each cell's outputs hold one."""
    return [
        sum(
            "image/png" in one.data or "<img" in one.data.get("text/html", "")
            for one in cell.outputs
            if "data" in one
        )
        for cell in code_cells(notebook)
    ]


@each
def test_it_runs_and_draws_where_its_stored_outputs_do(path):
    stored = pictures(nbformat.read(path, as_version=4))
    assert pictures(executed(path)) == stored and sum(stored) >= 3


@each
def test_it_is_stored_as_run_from_the_top_and_shows_no_path(path):
    cells = code_cells(nbformat.read(path, as_version=4))
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    words = re.sub(r"[\w+/=]{200,}", "", str([cell.outputs for cell in cells]))
    assert not re.search(r"/(tmp|home|var|opt|work|root|Users)/", words)


def test_they_are_small_and_use_only_the_public_names():
    assert len(NOTEBOOKS) == 5 and sum(path.stat().st_size for path in NOTEBOOKS) < 3_000_000
    sources = [cell.source for path in NOTEBOOKS for cell in code_cells(nbformat.read(path, as_version=4))]
    for node in ast.walk(ast.parse("\n".join([*sources, Path(FOLDER, "simulated.py").read_text("utf-8")]))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("goldseed"):
            assert node.module == "goldseed" and {one.name for one in node.names} <= {"gold", "workflows"}
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in ("gold", "workflows"):
            assert node.attr in importlib.import_module(f"goldseed.{node.value.id}").__all__
