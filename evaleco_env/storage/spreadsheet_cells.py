"""One cell of a user's table as a number or a date, or as None if it is not clearly that."""

import math
import re
from datetime import date, datetime, timedelta
from enum import StrEnum

from dateutil import parser as date_parser

SPREADSHEET_EPOCH = date(1899, 12, 30)
YEARS = range(1950, 2100)
LONGEST_CELL = 100  # characters

_YEAR_LAST = re.compile(
    r"(?i:(?:mon|tue|wed|thu|fri|sat|sun)\w*,? )?(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)\b"
)
_MONTH_BY_ITS_PLACE = re.compile(r"(?:19|20)\d\d[-/. ]*(\d\d?)|(\d\d?)[-/. ]\d{4}$")
_AROUND_DIGITS = re.compile(r"^[%'’]|[%'’]\.?$|\.$|(?<=\d)[ '’](?=\d{3}\b)")
_THOUSANDS = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}


class DecimalMark(StrEnum):
    POINT = "point"
    COMMA = "comma"


class DateOrder(StrEnum):
    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"


def to_float(text: str, mark: DecimalMark) -> float | None:
    """Ignores a percent sign, a closing full stop, and the spaces or apostrophes that group thousands."""
    if len(text) > LONGEST_CELL:
        return None
    digits = _AROUND_DIGITS.sub("", text).replace("−", "-").strip()
    decimal, grouping = ".," if mark is DecimalMark.POINT else ",."
    whole, point, fraction = digits.partition(decimal)
    if grouping in fraction or (grouping in whole and not _THOUSANDS[grouping].fullmatch(whole)):
        return None
    plain = whole.replace(grouping, "") + ("." if point else "") + fraction
    try:
        return float(plain) if "_" not in plain and math.isfinite(float(plain)) else None
    except ValueError:
        return None


def to_date(text: str, order: DateOrder) -> date | None:
    if len(text) > LONGEST_CELL:
        return None
    try:
        if match := _YEAR_LAST.match(text):
            day, month = (match[1], match[3]) if order is DateOrder.DAY_FIRST else (match[3], match[1])
            year = "%Y" if len(match[4]) == 4 else "%y"
            found = datetime.strptime(f"{day} {month} {match[4]}", f"%d %m {year}").date()
        elif re.match(r"\d{4}-\d\d-\d\d([T ]|$)", text):
            found = date.fromisoformat(text[:10])
        elif re.fullmatch(r"\d{5}([.,]\d+)?", text):  # a spreadsheet's count of days
            found = SPREADSHEET_EPOCH + timedelta(days=int(text[:5]))
        else:  # whatever the text leaves out comes from the default, so two defaults show what is missing
            first, second = (
                date_parser.parse(text, default=datetime(year, month, 1), ignoretz=True).date()
                for year, month in ((2000, 1), (2004, 3))
            )
            if first != second or not _states_its_month(text, first.month):
                return None
            found = first
    except (ValueError, ArithmeticError):
        return None
    return found if found.year in YEARS else None


def _states_its_month(text: str, month: int) -> bool:
    """dateutil guesses the order of any three numbers, and reads 2024-13-01 as 13 January."""
    if placed := _MONTH_BY_ITS_PLACE.match(text):
        return int(placed[1] or placed[2]) == month
    return date_parser.parserinfo.MONTHS[month - 1][0].casefold() in text.casefold()
