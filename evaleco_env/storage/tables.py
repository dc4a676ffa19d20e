"""Tables as CSV and as Markdown, with users' text inert in both."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence

import numpy as np

# Where lists are separated by semicolons or tabs, a spreadsheet starts a cell at each, even inside quotes.
_FORMULA_START = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=(?:[^\S\t\r\n]|")*[=+\-@])')
# Inline markup, what would open a block at the start of a line, and what would become a link by itself.
_MARKUP = re.compile(
    r"[\\`*\[\]<>|~$#@]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=\d)[.)](?= )|:(?=//)|(?<=www)\."
)


def csv_text(rows: Iterable[Iterable[object]], *, digits: int | None = None, newline: str = "\r\n") -> str:
    """Text is never a formula, so pass numbers as numbers. None and NaN are empty; floats keep `digits`."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator=newline)
    writer.writerows([_csv_cell(value, digits) for value in row] for row in rows)
    return text.getvalue()


def _csv_cell(value: object, digits: int | None) -> object:
    if isinstance(value, float | np.floating):
        return "" if math.isnan(value) else value if digits is None else f"{value:.{digits}g}"
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if value is None or isinstance(value, int | np.integer):
        return value
    return _FORMULA_START.sub("'", str(value).replace("\r\n", "\n").replace("\r", "\n"))


class Markdown(str):
    """A cell that is Markdown already, such as a link or a formatted number."""


def escaped(value: object) -> Markdown:
    """Users' words on one line, with nothing that Markdown would act on."""
    if isinstance(value, Markdown):
        return value
    printable = "".join(each if each.isprintable() else " " for each in str(value))
    return Markdown(_MARKUP.sub(lambda match: "\\" + match[0], " ".join(printable.split())))


def markdown_table(header: Sequence[object], rows: Iterable[Iterable[object]]) -> str:
    """Every cell is escaped, unless it is `Markdown`. There is no closing newline."""
    lines = (header, [Markdown("---")] * len(header), *rows)
    return "\n".join(f"| {' | '.join(map(escaped, line))} |" for line in lines)
