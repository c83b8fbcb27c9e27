"""What solvers type: tables, JSON, and numbers in text, as any editor, spreadsheet or locale saves them.

Each reader takes a file's content and its name, and raises an InputError that says what to mend. A value
that could mean two things is refused, never guessed. No reader returns NaN or an infinity.

A table may use commas, semicolons, tabs or bars, and have a title above its header, a
row of units below it, and a last row of totals. A byte that is not Unicode spoils only
its own word.

Where millimetres are asked for, `1,25 mm`, `1250 µm` and `Breslow depth: 1.25` are one
length. `1,250` is 1250 in a count. Elsewhere it goes by the table's other numbers or is
refused, as does `12.000` in a count. Bounds, ranges, sizes and dates are refused.
"""

from goldseed.gold.formats.answers.contents import read_json, read_text
from goldseed.gold.formats.answers.quantities import parse_number, read_number
from goldseed.gold.formats.answers.tables import TableRow, read_table, write_table

__all__ = ["TableRow", "parse_number", "read_json", "read_number", "read_table", "read_text", "write_table"]
