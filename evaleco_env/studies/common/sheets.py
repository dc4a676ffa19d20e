"""A study's tables. They hold numbers, so that the page and the CSV file cannot disagree."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from evaleco_env.figures.report import Table
from evaleco_env.statistics import Effect, Estimate, Trajectory
from evaleco_env.storage.tables import csv_text
from evaleco_env.studies.common.wording import SMALLEST_P, headed, number

Value = str | int | float | Estimate
Nested = Mapping[Any, Any]  # by the first column, then the next, and so on; a tuple fills several
EFFECT_HEADER = ("Control", "Treated", "Difference", "Cohen's d", "Paired d", "p")
_DIGITS = {"Cohen's d": 2, "Paired d": 2, "Widened": 2, "p": 3}  # columns that differ from their sheet


@dataclass(frozen=True)
class Sheet:
    name: str  # of its file
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]  # of `Value`s; in a mere file also truths and None
    caption: str = ""  # without one it is only a file
    digits: int = 4  # on the page

    @classmethod
    def long(cls, name: str, header: Sequence[str], values: Nested, caption: str = "") -> "Sheet":
        """A row for each value. An effect fills the columns of `EFFECT_HEADER`."""
        return cls(name, header, [[*keys, *_spread(each)] for keys, each in _leaves(values)], caption)

    @classmethod
    def wide(
        cls, name: str, keys: Sequence[str], values: Nested, caption: str = "", digits: int = 4
    ) -> "Sheet":
        """The innermost keys head the columns that follow `keys`."""
        rows: dict[tuple[Value, ...], dict[Any, Value]] = {}
        for (*row, column), value in _leaves(values):
            rows.setdefault(tuple(row), {})[column] = value
        header = [*keys, *next(iter(rows.values()), ())]
        return cls(name, header, [[*row, *cells.values()] for row, cells in rows.items()], caption, digits)

    @classmethod
    def columns(cls, name: str, key: str, values: Nested, caption: str = "", digits: int = 4) -> "Sheet":
        """`values` is by column, then row."""
        return cls.wide(name, [key], transposed(values), caption, digits)

    def table(self) -> Table:
        cells = [[self._shown(*cell) for cell in zip(self.header, row, strict=True)] for row in self.rows]
        return Table(f"{self.caption} (tables/{self.name}.csv)", self.header, cells)

    def _shown(self, column: str, value: Value) -> str:
        if isinstance(value, str | int):
            return str(value)
        if column == "p" and isinstance(value, float) and value < SMALLEST_P:
            return f"<{SMALLEST_P}"
        return number(value, _DIGITS.get(column, self.digits))

    def csv(self) -> bytes:
        """An estimate takes three columns, and a missing number is an empty cell."""
        header: list[str] = []
        for column, name in enumerate(self.header):
            has_interval = any(isinstance(row[column], Estimate) for row in self.rows)
            header += [name, f"{name} low", f"{name} high"] if has_interval else [name]
        rows = [
            [part for value in row for part in (value if isinstance(value, Estimate) else [value])]
            for row in self.rows
        ]
        # Without the byte order mark, spreadsheets garble Δ.
        return csv_text([header, *rows], digits=10, newline="\n").encode("utf-8-sig")


def transposed(values: Nested) -> dict[Any, dict[Any, Any]]:
    """With its first two keys swapped. It has the second keys of its first entry, and NaN for any missing."""
    rows = next(iter(values.values()), ())
    return {row: {key: each.get(row, float("nan")) for key, each in values.items()} for row in rows}


def only(values: Nested, keys: Iterable[Any], inner_keys: Collection[Any]) -> dict[Any, dict[Any, Any]]:
    return {key: {inner: values[key][inner] for inner in inner_keys} for key in keys}


def effects_sheet(name: str, key: str, effects: Mapping[str, Mapping[str, Effect]], caption: str) -> Sheet:
    """`effects` is by what the column `key` names, then measure."""
    rows = {treatment: headed(each) for treatment, each in effects.items()}
    return Sheet.long(name, [key, "Metric", *EFFECT_HEADER], rows, caption)


def trajectory_sheet(name: str, series: Mapping[str, Mapping[str, Trajectory]]) -> Sheet:
    """`series` is by quantity, then condition."""
    by_round = {keys: dict(enumerate(zip(*path, strict=True))) for keys, path in _leaves(series)}
    return Sheet.long(name, ["Quantity", "Condition", "Round", *Trajectory._fields], by_round)


def _leaves(values: Any) -> list[tuple[tuple[Value, ...], Any]]:
    if not isinstance(values, Mapping):
        return [((), values)]
    return [((*_spread(key), *keys), leaf) for key, each in values.items() for keys, leaf in _leaves(each)]


def _spread(value: Any) -> Sequence[Value]:
    if isinstance(value, Effect):
        return value[: len(EFFECT_HEADER)]
    return [part for each in value for part in _spread(each)] if type(value) is tuple else [value]
