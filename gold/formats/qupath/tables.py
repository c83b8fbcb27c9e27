"""QuPath's measurement tables, which are separated by tabs unless the user chose otherwise."""

from __future__ import annotations

import csv
import io
import math

from goldseed.gold.errors import InputError
from goldseed.gold.formats import answers
from goldseed.gold.settings.qupath import Core, TmaGrid
from goldseed.gold.state import Project

ID, NAME, CLASS = "Object ID", "Name", "Classification"

_CASE = "Case ID"
_MAP_COLUMNS = ("Core name", "X", "Y", "Width", "Height", "Present", _CASE)
_MEASURED_COLUMNS = (NAME, "Centroid X µm", "Centroid Y µm", "Missing")


def read_table(data: bytes, name: str) -> list[dict[str, str]]:
    """The rows under a header, whether tabs, commas or semicolons part them. `name` is for messages."""
    text = answers.read_text(data, name).lstrip("\n")
    header = text.partition("\n")[0]
    try:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=max("\t,;", key=header.count))
        columns = [cell.strip() for cell in next(rows, [])]
        return [dict(zip(columns, map(str.strip, row), strict=False)) for row in rows if any(row)]
    except csv.Error as error:
        raise InputError(f"not a table ({error})", "Export it again.", path=name) from error


def annotation_table(project: Project) -> bytes:
    """The columns of QuPath's table of annotations that say which is which."""
    out = io.StringIO()
    table = csv.writer(out, delimiter="\t", lineterminator="\n")
    table.writerow(["Image", ID, "Object type", NAME, CLASS])
    for item, shapes in project.current().items():
        table.writerows([item, shape.id, "Annotation", shape.name, shape.label] for shape in shapes)
    return out.getvalue().encode()


def core_table(grid: TmaGrid, image: str) -> bytes:
    """A grid as "Export TMA data" writes it: each core's corner and size, in whole pixels."""
    out = io.StringIO()
    out.write(f"{image}\n{image}\n\nTMA grid width: {grid.columns}\nTMA grid height: {grid.rows}\n")
    table = csv.writer(out, delimiter="\t", lineterminator="\n")
    table.writerow(_MAP_COLUMNS)
    for core in grid.cores:
        left, top, right, bottom = core.bounds
        frame = int(left), int(top), math.ceil(right - left), math.ceil(bottom - top)
        table.writerow([core.name, *frame, str(not core.missing).lower(), core.case_id])
    return out.getvalue().encode()


def read_cores(data: bytes, name: str, mpp: float) -> list[Core]:
    """The cores in what "Export TMA data" wrote, or in a table of measurements, which has no sizes."""
    if _MAP_COLUMNS[0] in answers.read_text(data, name):
        return [_mapped_core(row) for row in answers.read_table(data, name, _MAP_COLUMNS)]
    rows = answers.read_table(data, name, _MEASURED_COLUMNS, {"Missing": ["Missing core"]})
    return [_measured_core(row, mpp) for row in rows]


def _mapped_core(row: answers.TableRow) -> Core:
    x, y, width, height = (row.number(column) for column in _MAP_COLUMNS[1:5])
    return Core(row["Core name"], (x, y, x + width, y + height), row["Present"].lower() != "true", row[_CASE])


def _measured_core(row: answers.TableRow, mpp: float) -> Core:
    x, y = (row.number(column) / mpp for column in _MEASURED_COLUMNS[1:3])
    return Core(row[NAME], (x, y, x, y), row["Missing"].lower() == "true", row.cells.get(_CASE, ""))
