"""Run notebooks and store their outputs: `python notebooks/refresh.py [NOTEBOOK...]`, by default all."""

import os
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

FOLDER = Path(__file__).parent


def executed(path):
    """The notebook with fresh outputs. A picture or a table loses its plain form, which may hold paths."""
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(
        notebook, timeout=900, record_timing=False, resources={"metadata": {"path": FOLDER}}
    )
    client.execute()
    for output in (output for cell in notebook.cells for output in cell.get("outputs", ())):
        if len(output.get("data", ())) > 1:
            del output.data["text/plain"]
    notebook.metadata.language_info = {"name": "python"}
    return notebook


if __name__ == "__main__":
    os.environ["GOLDSEED_SEED"] = "0" * 16  # the public seed, as stored outputs show answers
    for path in sys.argv[1:] or sorted(FOLDER.glob("*.ipynb")):
        nbformat.write(executed(path), path)
