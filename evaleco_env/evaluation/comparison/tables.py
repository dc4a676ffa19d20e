"""A comparison as tables of text, for the terminal, Markdown and the report."""

import numpy as np

from evaleco_env.engine.usage import total
from evaleco_env.evaluation.comparison.arenas import Arena
from evaleco_env.evaluation.comparison.measures import MEASURES
from evaleco_env.evaluation.comparison.results import (
    FAILED,
    INVALID,
    NOT_APPLICABLE,
    PLAYED,
    Cell,
    Comparison,
)
from evaleco_env.evaluation.text_table import TextTable
from evaleco_env.runs.llm import accounts
from evaleco_env.statistics import Estimate
from evaleco_env.storage.tables import Markdown, escaped, markdown_table

_MARKET = ("market_satisfaction", "gap", "benchmark_gap", "incidents", "hhi", "gini")
_DECIMALS = {"return": 2, "pass_rate": 2, "incidents": 1}
_SMALL = 0.02  # below this a figure gets a fourth decimal, as gaps and funders' payoffs need


def overview(comparison: Comparison) -> TextTable:
    rows = [[arena.name, arena.judged, *map(_judged, comparison.on(arena))] for arena in comparison.arenas]
    return TextTable("Results, with 95% intervals", ["Task", "Judged by", *comparison.labels], rows)


def seat_table(comparison: Comparison, arena: Arena) -> TextTable:
    columns = {
        MEASURES["judged"]: ("judged", "mean"),
        "IQM": ("judged", "iqm"),
        "Difference": ("judged", "difference"),
        "P(improvement)": ("judged", "probability_of_improvement"),
        "Pass rate": ("pass_rate", "mean"),
        "Return": ("return", "mean"),
    }
    caption = f"{arena.name}: {arena.seat.agent}, judged by {arena.judged}; reference {comparison.labels[0]}"
    return _table(caption, comparison.on(arena), columns)


def market_table(comparison: Comparison, arena: Arena, statistic: str = "mean") -> TextTable:
    what = "the market" if statistic == "mean" else f"the market, less that with {comparison.labels[0]}"
    columns = {MEASURES[measure]: (measure, statistic) for measure in _MARKET}
    return _table(f"{arena.name}: {what}", comparison.on(arena), columns)


def usage_table(comparison: Comparison, arena: Arena) -> TextTable:
    cells = [cell for cell in (*comparison.cells, *comparison.cross_play) if cell.arena is arena]
    rows = [
        [
            _title(cell),
            f"{cell.valid.sum():,} of {len(cell.valid):,}",
            *accounts.row(total(cell.usage.values())),
        ]
        for cell in cells
        if cell.usage
    ]
    caption = f"{arena.name}: language models, over all their seats and episodes"
    return TextTable(caption, ["Contender", "Valid episodes", *accounts.HEADER], rows)


def _title(cell: Cell) -> str:
    return cell.label if cell.against is None else f"{cell.label} against {cell.against}"


def cross_play_tables(comparison: Comparison, arena: Arena) -> list[TextTable]:
    cells, labels = [cell for cell in comparison.cross_play if cell.arena is arena], comparison.labels
    if not cells:
        return []
    rows = [[label, *(_judged(cell) for cell in cells if cell.label == label)] for label in labels]
    gains = [
        [own.label, _judged(own), best.label, _text(gain, "+z.3f")]
        for own, best, gain in comparison.best_responses(arena, "judged")
    ]
    return [
        TextTable(
            f"{arena.name}: cross-play, by {arena.judged}. The row plays {arena.seat.agent}, "
            f"and the column every other {arena.seat.role} seat",
            ["Contender", *labels],
            rows,
        ),
        TextTable(
            f"{arena.name}: best-response gain. A lower bound, since only the listed policies were tried",
            ["Population", "Against itself", "Best response", "Gain"],
            gains,
        ),
    ]


def notes(comparison: Comparison, arenas: list[Arena]) -> list[str]:
    """Everything that is missing or uncertain on these tasks, each said once."""
    cells = [cell for cell in comparison.cells if cell.arena in arenas]
    cells += [
        cell for cell in comparison.cross_play if cell.arena in arenas and cell.status in (FAILED, INVALID)
    ]
    tasks: dict[tuple[str, str], dict[str, None]] = {}
    for cell in cells:
        if cell.note:
            tasks.setdefault((_title(cell), cell.note), {})[cell.arena.name] = None
    said = [f"{label} on {', '.join(names)}: {note}" for (label, note), names in tasks.items()]
    for arena in arenas:
        if comparison.experiment.cross_play and not arena.rivals:
            said.append(f"{arena.name} has no cross-play: there is only one {arena.seat.role} seat.")
        first, *rest = comparison.on(arena)
        if rest and first.status != PLAYED:
            said.append(f"{arena.name} has no differences: the reference, {first.label}, has no result.")
    return said


def markdown(comparison: Comparison) -> str:
    caption, header, rows = overview(comparison)
    table = markdown_table(header, [[task, *map(Markdown, rest)] for task, *rest in rows])
    remarks = [f"- {escaped(note)}" for note in notes(comparison, comparison.arenas)]
    return "\n".join([f"{caption}. {setting(comparison)}", "", table, "", *remarks]).rstrip() + "\n"


def setting(comparison: Comparison) -> str:
    seeds = comparison.seeds
    where = "every seat of the task's role" if comparison.experiment.population else "the task's seat"
    return (
        f"Each contender plays {where} on the same {len(seeds):,} held-out seeds, {seeds[0]} to {seeds[-1]}."
    )


def _table(caption: str, cells: list[Cell], columns: dict[str, tuple[str, str]]) -> TextTable:
    rows = [
        [cell.label, *(_entry(cell, *key) for key in columns.values())]
        for cell in cells
        if any(key in cell.estimates for key in columns.values())
    ]
    return TextTable(caption, ["Contender", *columns], rows)


def _judged(cell: Cell) -> str:
    if cell.status == PLAYED:
        return _entry(cell, "judged", "mean")
    return "n/a" if cell.status == NOT_APPLICABLE else cell.status


def _entry(cell: Cell, measure: str, statistic: str) -> str:
    estimate, sign = cell.estimates.get((measure, statistic)), "+" if statistic == "difference" else ""
    if estimate is None:
        return "–"
    decimals = _DECIMALS.get(measure, 4 if abs(estimate.mean) < _SMALL else 3)
    return _text(estimate, f"{sign}z.{decimals}f")


def _text(estimate: Estimate, spec: str) -> str:
    """Without an interval it is the bare number; `notes` says why."""
    return format(estimate.mean if np.isnan(estimate.low) else estimate, spec)
