"""QuPath's measurement tables, which are separated by tabs unless the user chose otherwise."""

from __future__ import annotations

import csv
import io

from goldseed.gold.errors import InputError
from goldseed.gold.state import Project

ID, NAME, CLASS = "Object ID", "Name", "Classification"


def read_table(data: bytes, name: str) -> list[dict[str, str]]:
    """The rows under a header, whether tabs, commas or semicolons part them. `name` is for messages."""
    is_utf16 = data.startswith((b"\xff\xfe", b"\xfe\xff"))
    text = data.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")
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
