"""Reads users' CSV and TSV tables as people save them. What is ambiguous is an error, never a guess.

A command that uses this offers `--decimal` and `--date-order`, which the messages name.
"""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from evaleco_env.errors import ConfigError
from evaleco_env.experiments.table_cells import (
    YEAR_LAST,
    DateOrder,
    DecimalMark,
    digits_of,
    to_date,
    to_float,
)
from evaleco_env.text_files import read_text

MOST_BYTES = 100_000_000
DELIMITERS = ",;\t|"
LATEST_HEADER = 30  # filled rows; those above the header are titles

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\x1a"))
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_MISSING = {"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "nat", "null", "none"}


class Number(NamedTuple):
    value: float  # as written: 85 for "85%"
    percent: bool


@dataclass(frozen=True)
class Sheet:
    """The filled rows under a header. Columns are named by index, and each is read as a whole."""

    path: Path
    delimiter: str
    header: list[str]
    lines: list[int]  # where each row starts in the file
    rows: list[list[str]]  # each as long as the header

    def find(self, names: Iterable[str]) -> int | None:
        """The column under the first of `names` that the header has, in any letter case."""
        keys = [heading_key(heading) for heading in self.header]
        for name in names:
            if keys.count(heading_key(name)) > 1:
                raise ConfigError(f"{self.path} has more than one column named {name!r}. Rename one.")
            if heading_key(name) in keys:
                return keys.index(heading_key(name))
        return None

    def require(self, *names: str) -> int:
        column = self.find(names)
        if column is None:
            raise ConfigError(_no_column(self.path, names[0], self.header))
        return column

    def texts(self, column: int | None) -> list[str]:
        """A column's cells, with "" for N/A and the like, and throughout if there is no such column."""
        cells = ("" if column is None else row[column] for row in self.rows)
        return ["" if cell.casefold() in _MISSING else cell for cell in cells]

    def where(self, row: int, column: int) -> str:
        return f"{self.path}, line {self.lines[row]}: {self.rows[row][column]!r}"

    def numbers(self, column: int, decimal: DecimalMark | None = None) -> list[Number | None]:
        """None where a cell is empty or no number."""
        texts = self.texts(column)
        digits = [digits_of(text) for text in texts]
        mark = decimal or self._decimal_mark(column, digits)
        values = [to_float(each, mark) for each in digits]
        return [None if v is None else Number(v, "%" in text) for v, text in zip(values, texts, strict=True)]

    def share_of_numbers(self, column: int) -> float:
        """The share of a column's filled cells that are numbers with either decimal mark."""
        filled = [digits_of(text) for text in self.texts(column) if text]
        numbers = sum(any(to_float(text, mark) is not None for mark in DecimalMark) for text in filled)
        return numbers / max(len(filled), 1)

    def dates(self, column: int, order: DateOrder | None = None) -> list[date | None]:
        """None where a cell is empty or names no year and month. A month alone is its first day."""
        texts = self.texts(column)
        order = order or self._date_order(column, texts)
        known = {text: to_date(text, order) for text in set(texts)}
        return [known[text] for text in texts]

    def _decimal_mark(self, column: int, digits: list[str]) -> DecimalMark | None:
        """The mark that the column's cells prove. None if they prove both, and each speaks for itself."""
        proved: set[DecimalMark] = set()
        doubtful = []
        for row, text in enumerate(digits):
            readings = {mark: v for mark in DecimalMark if (v := to_float(text, mark)) is not None}
            if len(readings) == 1:
                proved.update(readings)
            elif len(set(readings.values())) > 1:
                doubtful.append(row)
        if len(proved) == 1:
            return proved.pop()
        marks = {mark for row in doubtful for mark in ".," if mark in digits[row]}
        if not marks:
            return None
        if not proved and marks == {"."}:
            return DecimalMark.POINT
        if not proved and marks == {","} and self.delimiter == ";":
            return DecimalMark.COMMA
        raise ConfigError(
            f"{self.where(doubtful[0], column)} may have decimals or thousands. "
            "Pass --decimal point or --decimal comma to say which is the decimal mark."
        )

    def _date_order(self, column: int, texts: list[str]) -> DateOrder | None:
        """The order that the column's cells prove. With dots and no proof, the day comes first."""
        proofs: dict[DateOrder, int] = {}
        doubtful = []
        for row, text in enumerate(texts):
            if match := YEAR_LAST.match(text):
                readings = {order: day for order in DateOrder if (day := to_date(text, order))}
                if len(readings) == 1:
                    proofs.setdefault(next(iter(readings)), row)
                elif len(set(readings.values())) > 1 and match[2] != ".":
                    doubtful.append(row)
        advice = "Pass --date-order dmy or --date-order mdy."
        if len(proofs) > 1:
            raise ConfigError(
                f"{self.where(proofs[DateOrder.DAY_FIRST], column)} has the day first, but "
                f"{self.where(proofs[DateOrder.MONTH_FIRST], column)} has the month first. {advice}"
            )
        if doubtful and not proofs:
            raise ConfigError(f"{self.where(doubtful[0], column)} may have the day or month first. {advice}")
        return next(iter(proofs), DateOrder.DAY_FIRST)


class NoHeaderError(ConfigError):
    """The file is some other table."""


def heading_key(heading: str) -> str:
    """A heading without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", heading).casefold()


def read_sheet(path: Path, headings: Collection[str]) -> Sheet:
    """The table in a file. Its header is the early row, under any delimiter, with the most of `headings`."""
    text = _decode(path)
    keys = {heading_key(heading) for heading in headings}

    def matches(cells: list[str]) -> int:
        return len(keys.intersection(map(heading_key, cells)))

    delimiter, header_line, header = _find_header(text, matches)
    if not matches(header):
        raise NoHeaderError(_no_column(path, next(iter(headings)), header))
    lines, rows = [], []
    body = io.StringIO(text).readlines()[header_line - 1 :]
    for line, cells in list(_records(path, body, delimiter, header_line))[1:]:
        if any(cells[len(header) :]):
            raise ConfigError(
                f"{path}, line {line} has {len(cells)} cells under a header of {len(header)}. "
                f"Put quotes around a cell that holds {delimiter!r}."
            )
        cells = (cells + [""] * len(header))[: len(header)]
        if cells != header:  # tables pasted under one another repeat it
            lines.append(line)
            rows.append(cells)
    return Sheet(path, delimiter, header, lines, rows)


def _decode(path: Path) -> str:
    text = read_text(path, MOST_BYTES).translate(_INVISIBLE)
    if not text.strip():
        raise NoHeaderError(f"{path} is empty.")
    return re.sub(r"\r+\n|\r", "\n", _COLOUR_CODE.sub("", text))


def _find_header(text: str, matches: Callable[[list[str]], int]) -> tuple[str, int, list[str]]:
    """The delimiter, line and cells of the best candidate; among equals, the widest and then the first."""
    filled = ((n, line) for n, line in enumerate(io.StringIO(text), 1) if line.strip(DELIMITERS + ' "\n'))
    candidates = [
        (delimiter, number, _tidy(next(_reader([line[:10_000]], delimiter))))
        for _, (number, line) in zip(range(LATEST_HEADER), filled, strict=False)
        for delimiter in DELIMITERS
    ]
    return max(candidates, key=lambda c: (matches(c[2]), sum(map(bool, c[2]))), default=(",", 1, []))


def _reader(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _records(
    path: Path, lines: list[str], delimiter: str, first_line: int
) -> Iterator[tuple[int, list[str]]]:
    """Each filled row, with the line that it starts on."""
    sentinel = "\0"  # `_decode` lets none through, so it ends up in a cell only if a quote stays open
    reader = csv.reader([*lines, sentinel], delimiter=delimiter, skipinitialspace=True)
    line = first_line
    try:
        for cells in reader:
            if cells == [sentinel]:
                return
            if any(sentinel in cell for cell in cells):
                raise ConfigError(f"{path}, line {line} opens a quote that is never closed.")
            if any("\n" in cell for cell in cells):  # two stray quotes must not swallow the rows between
                own = lines[line - first_line : reader.line_num]
                next(csv.reader(own, delimiter=delimiter, skipinitialspace=True, strict=True))
            if any(tidied := _tidy(cells)):
                yield line, tidied
            line = first_line + reader.line_num
    except csv.Error as error:
        raise ConfigError(f"{path}, line {line}: {error}. Is a quote left open?") from None


def _tidy(cells: list[str]) -> list[str]:
    return [" ".join((cell if cell.isascii() else _in_plain_forms(cell)).split()) for cell in cells]


def _in_plain_forms(cell: str) -> str:
    """Full-width digits become plain ones. A footnote's mark does not: 0.85² is not 0.852."""
    runs = groupby(cell, lambda letter: unicodedata.category(letter) == "No")
    return "".join(
        "".join(run) if kept else unicodedata.normalize("NFKC", "".join(run)) for kept, run in runs
    )


def _no_column(path: Path, name: str, header: list[str]) -> str:
    by_key = {heading_key(heading): heading for heading in header if heading}
    nearest = get_close_matches(heading_key(name), by_key, 1)
    hint = f" Is {by_key[nearest[0]]!r} meant to be it?" if nearest else ""
    return f"{path} has no column {name!r}.{hint} Its columns: {', '.join(by_key.values())[:300]}."
