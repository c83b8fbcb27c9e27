"""How a record draws itself in a notebook without importing the code that draws it.

A record's `_repr_html_` calls `html`. Each package's `display` registers the drawing of its records.
"""

from functools import singledispatch


@singledispatch
def html(record: object) -> str | None:
    """A record as HTML, or None, for which a notebook shows the record's `repr`."""
    return None
