"""What solvers type: tables, JSON, and numbers in text, as any editor, spreadsheet or locale saves them.

Each reader takes a file's content and its name, and raises an InputError that says what to mend. A value
that could mean two things is refused, never guessed. No reader returns NaN or an infinity.
"""

from goldseed.gold.formats.answers.contents import read_json, read_text
from goldseed.gold.formats.answers.quantities import parse_number, read_number
from goldseed.gold.formats.answers.tables import TableRow, read_table, write_table

__all__ = ["TableRow", "parse_number", "read_json", "read_number", "read_table", "read_text", "write_table"]
