"""Reads users' CSV and TSV tables as people save them. What is ambiguous is an error, never a guess.

A command that uses this offers `--decimal` and `--date-order`, which the messages name.
"""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from evaleco_env.errors import ConfigError
from evaleco_env.storage.spreadsheet_cells import DateOrder, DecimalMark, to_date, to_float
from evaleco_env.text_files import read_text

MOST_BYTES, MOST_LINES, MOST_CELLS = 20_000_000, 100_000, 2_000_000
DELIMITERS = ",;\t|"
LATEST_HEADER = 30  # filled rows; those above the header are titles
LONGEST_HEADER = 10_000  # characters

_INVISIBLE = re.compile(r"[\ufeff\u200b\u200e\u200f\x1a]|\x1b\[[\d;]*m")
_MISSING = {"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "nat", "null", "none"}

_Way = TypeVar("_Way", DecimalMark, DateOrder)
_Value = TypeVar("_Value")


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
        """The column under the first of `names` that the header has, in any letter case or punctuation."""
        for name in names:
            for key in (str.casefold, heading_key):
                columns = [column for column, heading in enumerate(self.header) if key(heading) == key(name)]
                if len(columns) > 1:
                    raise ConfigError(f"{self.path} has more than one column named {name!r}. Rename one.")
                if columns and key(name):
                    return columns[0]
        return None

    def require(self, *names: str) -> int:
        column = self.find(names)
        if column is None:
            raise ConfigError(self.lacks(names[0]))
        return column

    def lacks(self, name: str) -> str:
        by_key = {heading_key(heading): heading for heading in self.header if heading}
        nearest = get_close_matches(heading_key(name), by_key, 1)
        hint = f" Is {by_key[nearest[0]]!r} meant to be it?" if nearest else ""
        return f"{self.path} has no column {name!r}.{hint} Its columns: {', '.join(by_key.values())[:300]}."

    def texts(self, column: int | None) -> list[str]:
        """A column's cells, with "" for N/A and the like, and throughout if there is no such column."""
        cells = ("" if column is None else row[column] for row in self.rows)
        return ["" if cell.casefold() in _MISSING else cell for cell in cells]

    def where(self, row: int, column: int) -> str:
        return f"{self.path}, line {self.lines[row]}: {self.rows[row][column][:100]!r}"

    def has_numbers(self, column: int) -> bool:
        return any(
            to_float(text, mark) is not None for text in set(self.texts(column)) for mark in DecimalMark
        )

    def numbers(self, column: int, decimal: DecimalMark | None = None) -> list[Number | None]:
        """None where a cell is empty or no number."""

        def usual(text: str) -> DecimalMark | None:
            return DecimalMark.POINT if "." in text else DecimalMark.COMMA if self.delimiter == ";" else None

        values = self._read(column, to_float, DecimalMark, "--decimal", decimal, usual)
        texts = self.texts(column)
        return [None if v is None else Number(v, "%" in text) for v, text in zip(values, texts, strict=True)]

    def dates(self, column: int, order: DateOrder | None = None) -> list[date | None]:
        """None where a cell is empty or names no year and month. A month alone is its first day."""

        def usual(text: str) -> DateOrder | None:
            return DateOrder.DAY_FIRST if text.count(".") > 1 else None

        return self._read(column, to_date, DateOrder, "--date-order", order, usual)

    def _read(
        self,
        column: int,
        parse: Callable[[str, _Way], _Value | None],
        ways: type[_Way],
        option: str,
        given: _Way | None,
        usual: Callable[[str], _Way | None],
    ) -> list[_Value | None]:
        """A cell that reads in two ways follows the cells that read in one, the option, or else custom."""

        @cache
        def readings_of(text: str) -> dict[_Way, _Value]:
            return {way: value for way in ways if (value := parse(text, way)) is not None}

        texts = self.texts(column)
        readings = list(map(readings_of, texts))
        proofs = {way: row for row, each in enumerate(readings) if len(each) == 1 for way in each}
        doubtful = [row for row, each in enumerate(readings) if len(set(each.values())) > 1]
        if given and doubtful and proofs and given not in proofs:
            where = self.where(min(proofs.values()), column)
            raise ConfigError(f"{where} contradicts {option} {given}. Mend it, or leave the option out.")
        chosen: set[object] = {given} if given else set(proofs) or {usual(texts[row]) for row in doubtful}
        if doubtful and (len(chosen) > 1 or None in chosen):
            first, second = readings[doubtful[0]].values()
            advice = " or ".join(f"{option} {way}" for way in ways)
            raise ConfigError(f"{self.where(doubtful[0], column)} may be {first} or {second}. Pass {advice}.")
        return [
            next((value for way, value in each.items() if way in chosen), next(iter(each.values()), None))
            for each in readings
        ]


class NoHeaderError(ConfigError):
    """The file is some other table."""


def heading_key(heading: str) -> str:
    """A heading without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", heading).casefold()


def read_sheet(path: Path, headings: Collection[str], wanted: Callable[[Sheet], bool] | None = None) -> Sheet:
    """The table in a file. Its header is the early row, under any delimiter, with the most of `headings`.

    Rows are read only under a header that has one of them, and that is `wanted`.
    """
    text = read_text(path, MOST_BYTES)
    length = max(text.count("\n"), text.count("\r"))
    if length > MOST_LINES:
        raise ConfigError(f"{path} has more than the limit of {MOST_LINES:,} lines.")
    lines = io.StringIO(text, newline=None).readlines()
    keys = {heading_key(heading) for heading in headings}

    def fit(cells: list[str]) -> tuple[int, int]:
        return len(keys.intersection(map(heading_key, cells))), sum(map(bool, cells))

    filled = (number for number, line in enumerate(lines, 1) if line.strip(DELIMITERS + ' "\n'))
    candidates = [
        (
            delimiter,
            number,
            _tidy(
                next(
                    csv.reader(
                        [lines[number - 1][:LONGEST_HEADER]], delimiter=delimiter, skipinitialspace=True
                    )
                )
            ),
        )
        for number in islice(filled, LATEST_HEADER)
        for delimiter in DELIMITERS
    ]
    if not candidates:
        raise NoHeaderError(f"{path} is empty.")
    delimiter, start, header = max(candidates, key=lambda candidate: fit(candidate[2]))
    sheet = Sheet(path, delimiter, header, [], [])
    if not fit(header)[0] or (wanted and not wanted(sheet)):
        raise NoHeaderError(sheet.lacks(next(name for name in headings if sheet.find([name]) is None)))
    if len(lines[start - 1]) > LONGEST_HEADER:
        raise ConfigError(
            f"{path}, line {start} is longer than a header's limit of {LONGEST_HEADER:,} characters."
        )
    if max(length * len(header), text.count(delimiter)) > MOST_CELLS:
        raise ConfigError(f"{path} has more than the limit of {MOST_CELLS:,} cells.")
    _add_rows(sheet, lines, start)
    return sheet


def _add_rows(sheet: Sheet, lines: list[str], start: int) -> None:
    """Strict, or two stray quotes would swallow the rows between them."""
    reader = csv.reader(lines[start - 1 :], delimiter=sheet.delimiter, skipinitialspace=True, strict=True)
    line = start
    try:
        sheet.header[:] = _tidy(next(reader))  # a heading may hold a line break
        width, line = len(sheet.header), start + reader.line_num
        for cells in map(_tidy, reader):
            if any(cells[width:]):
                raise ConfigError(
                    f"{sheet.path}, line {line} has {len(cells)} cells under a header of {width}. "
                    f"Put quotes around a cell that holds {sheet.delimiter!r}."
                )
            row = (cells + [""] * width)[:width]
            if any(row) and row != sheet.header:  # tables pasted under one another repeat it
                sheet.lines.append(line)
                sheet.rows.append(row)
            line = start + reader.line_num
    except csv.Error as error:
        raise ConfigError(f"{sheet.path}, line {line}: {error}. Is a quote left open?") from None


def _tidy(cells: list[str]) -> list[str]:
    return [
        " ".join((cell if cell.isascii() and cell.isprintable() else _plain(cell)).split()) for cell in cells
    ]


def _plain(cell: str) -> str:
    """Full-width digits become plain ones. A footnote's mark does not: 0.85² is not 0.852."""
    marked = any(unicodedata.category(letter) == "No" for letter in set(cell))
    return unicodedata.normalize("NFC" if marked else "NFKC", _INVISIBLE.sub("", cell))
