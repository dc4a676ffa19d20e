"""What a study contributes to the report. Its tables hold numbers, so that page and CSV cannot disagree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from evaleco_env.figures.report import Picture, Table
from evaleco_env.runs.assumptions import spelled
from evaleco_env.statistics import Effect, Estimate, Trajectory
from evaleco_env.storage.tables import csv_text
from evaleco_env.studies.figures.wording import SMALLEST_P, heading, number
from evaleco_env.studies.verdicts import Judgement

Value = str | int | float | Estimate
Rows = Sequence[Sequence[Value]]
EFFECT_HEADER = ("Control", "Treated", "Difference", "Cohen's d", "Paired d", "p")
_DIGITS = {"Cohen's d": 2, "Paired d": 2, "Widened": 2, "p": 3}  # columns that differ from their sheet


@dataclass(frozen=True)
class Plot(Picture):
    name: str  # of its files


@dataclass(frozen=True)
class Sheet:
    name: str  # of its file
    caption: str | None  # without one it is only a file
    header: Sequence[str]
    rows: Rows
    digits: int = 4  # on the page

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


@dataclass(frozen=True)
class Chapter:
    title: str
    finding: str  # its headline, computed like every other statement of a result
    blocks: Sequence[str | Sheet | Plot]
    judgements: Sequence[Judgement] = ()

    @property
    def assumptions(self) -> dict[str, list[Any]]:
        """The settings that we chose and that its verdicts rest on, each with the values that it takes."""
        merged: dict[str, list[Any]] = {}
        for judged in self.judgements:
            for setting, values in judged.assumptions.items():
                merged.setdefault(setting, []).extend(each for each in values if each not in merged[setting])
        return merged

    @property
    def caveat(self) -> str:
        """Empty if nothing in it rests on our assumptions."""
        chosen = [f"{name} = {' or '.join(map(spelled, each))}" for name, each in self.assumptions.items()]
        return f"Our assumptions, where the design is open: {'; '.join(chosen)}." if chosen else ""


def effect_values(effect: Effect) -> list[Value]:
    """In the order of `EFFECT_HEADER`."""
    return [effect.control, effect.treated, effect.difference, effect.d, effect.d_paired, effect.p]


def effects_sheet(name: str, caption: str, key: str, effects: Mapping[str, Mapping[str, Effect]]) -> Sheet:
    """`effects` is by what the column `key` names, then metric."""
    rows: Rows = [
        [treatment, heading(metric), *effect_values(effect)]
        for treatment, by_metric in effects.items()
        for metric, effect in by_metric.items()
    ]
    return Sheet(name, caption, [key, "Metric", *EFFECT_HEADER], rows)


def trajectory_sheet(name: str, series: Mapping[str, Mapping[str, Trajectory]]) -> Sheet:
    """`series` is by quantity, then condition."""
    rows: Rows = [
        [quantity, condition, t, *values]
        for quantity, paths in series.items()
        for condition, path in paths.items()
        for t, values in enumerate(zip(*path, strict=True))
    ]
    return Sheet(name, None, ["Quantity", "Condition", "Round", *Trajectory._fields], rows)
