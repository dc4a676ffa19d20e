"""Reads users' CSV and TSV tables as people save them. What is ambiguous is an error, never a guess.

A command that uses this offers `--decimal` and `--date-order`, which the messages name.
"""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from difflib import get_close_matches
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from dateutil import parser as date_parser

from evaleco_env.errors import ConfigError
from evaleco_env.text_files import read_text

MOST_BYTES = 100_000_000
DELIMITERS = ",;\t|"
LATEST_HEADER = 30  # filled rows; those above the header are titles
SPREADSHEET_EPOCH = date(1899, 12, 30)
YEARS = range(1950, 2100)

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\x1a"))
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_MISSING = {"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "nat", "null", "none"}
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
_THOUSANDS = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)\b")


class DecimalMark(StrEnum):
    POINT = "point"
    COMMA = "comma"


class DateOrder(StrEnum):
    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"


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
        digits = [_digits(text) for text in texts]
        mark = decimal or self._decimal_mark(column, digits)
        values = [_to_float(each, mark) for each in digits]
        return [None if v is None else Number(v, "%" in text) for v, text in zip(values, texts, strict=True)]

    def share_of_numbers(self, column: int) -> float:
        """The share of a column's filled cells that are numbers with either decimal mark."""
        filled = [_digits(text) for text in self.texts(column) if text]
        numbers = sum(any(_to_float(text, mark) is not None for mark in DecimalMark) for text in filled)
        return numbers / max(len(filled), 1)

    def dates(self, column: int, order: DateOrder | None = None) -> list[date | None]:
        """None where a cell is empty or names no year and month. A month alone is its first day."""
        texts = self.texts(column)
        order = order or self._date_order(column, texts)
        known = {text: _to_date(text, order) for text in set(texts)}
        return [known[text] for text in texts]

    def _decimal_mark(self, column: int, digits: list[str]) -> DecimalMark | None:
        """The mark that the column's cells prove. None if they prove both, and each speaks for itself."""
        proved: set[DecimalMark] = set()
        doubtful = []
        for row, text in enumerate(digits):
            readings = {mark: v for mark in DecimalMark if (v := _to_float(text, mark)) is not None}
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
            if match := _YEAR_LAST.match(text):
                readings = {order: day for order in DateOrder if (day := _to_date(text, order))}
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
            if any(tidied := _tidy(cells)):
                yield line, tidied
            line = first_line + reader.line_num
    except csv.Error as error:
        raise ConfigError(f"{path}, line {line}: {error}. Is a quote left open?") from None


def _tidy(cells: list[str]) -> list[str]:
    return [" ".join(unicodedata.normalize("NFKC", cell).split()) for cell in cells]


def _no_column(path: Path, name: str, header: list[str]) -> str:
    by_key = {heading_key(heading): heading for heading in header if heading}
    nearest = get_close_matches(heading_key(name), by_key, 1)
    hint = f" Is {by_key[nearest[0]]!r} meant to be it?" if nearest else ""
    return f"{path} has no column {name!r}.{hint} Its columns: {', '.join(by_key.values())[:300]}."


def _digits(text: str) -> str:
    """Without a percent sign, a closing full stop, or the spaces and apostrophes that group thousands."""
    return re.sub(r"^%|%\.?$|\.$|['’]|(?<=\d) (?=\d{3}\b|%)", "", text).replace("−", "-").strip()


def _to_float(digits: str, mark: DecimalMark | None) -> float | None:
    if mark is None:
        readings = (_to_float(digits, each) for each in DecimalMark)
        return next((value for value in readings if value is not None), None)
    decimal, grouping = ".," if mark is DecimalMark.POINT else ",."
    whole, point, fraction = digits.partition(decimal)
    if grouping in fraction or (grouping in whole and not _THOUSANDS[grouping].fullmatch(whole)):
        return None
    plain = whole.replace(grouping, "") + ("." if point else "") + fraction
    return float(plain) if _NUMBER.fullmatch(plain) and math.isfinite(float(plain)) else None


def _to_date(text: str, order: DateOrder | None) -> date | None:
    try:
        if match := _YEAR_LAST.match(text):
            day, month = (match[1], match[3]) if order is DateOrder.DAY_FIRST else (match[3], match[1])
            year = "%Y" if len(match[4]) == 4 else "%y"
            found = datetime.strptime(f"{day} {month} {match[4]}", f"%d %m {year}").date()
        elif re.fullmatch(r"\d{5}([.,]\d+)?", text):  # a spreadsheet's count of days
            found = SPREADSHEET_EPOCH + timedelta(days=int(text[:5]))
        else:  # whatever the text leaves out comes from the default, so two defaults show what is missing
            first, second = (
                date_parser.parse(text, default=datetime(year, month, 1), ignoretz=True).date()
                for year, month in ((2000, 1), (2004, 3))
            )
            if first != second:
                return None
            found = first
    except (ValueError, ArithmeticError):
        return None
    return found if found.year in YEARS else None
