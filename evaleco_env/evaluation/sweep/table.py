"""The table's columns, and its rows as CSV."""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from evaleco_env.engine.seat import Seat
from evaleco_env.engine.trace import GAP_QUANTITIES, Trace
from evaleco_env.errors import ConfigError
from evaleco_env.evaluation.measuring import Measures
from evaleco_env.evaluation.sweep.grid import Combination, Grid, as_text
from evaleco_env.runs.llm import accounts
from evaleco_env.storage.tables import csv_text

RUN_FOLDER, VALID = "run_folder", "valid"


def columns_of(grid: Grid) -> tuple[str, ...]:
    """A user's name for a provider or a benchmark follows a prefix, so it never starts a formula."""
    seats, measures = [next(iter(roster.values())) for roster in grid.rosters], grid.measuring.measures
    providers = dict.fromkeys(name for seat in seats for name in _provider_names(seat))
    benchmarks = dict.fromkeys(name for seat in seats for name in seat.benchmark_names)
    columns = (
        *_labels(grid.cells[0]),
        "seed",
        *((VALID, *accounts.COLUMNS) if grid.makes_calls else ()),
        *(name for name, each in measures.items() if not each.per_provider),
        *(f"{name}_{who}" for name, each in measures.items() if each.per_provider for who in providers),
        *(f"gap_{name}" for name in benchmarks if set(GAP_QUANTITIES) <= set(seats[0].layout.quantities)),
        *([RUN_FOLDER] if grid.run_folders else []),
    )
    if twice := [name for name, count in Counter(columns).items() if count > 1]:
        raise ConfigError(f"The table would have two columns called {twice[0]!r}. Rename the measure.")
    return columns


def _provider_names(seat: Seat) -> Sequence[str]:
    return seat.provider_names or [f"provider_{p}" for p in range(seat.layout.seat_counts.get("provider", 0))]


def rows(
    columns: Sequence[str], cell: Combination, measures: Measures, trace: Trace, run_folder: str
) -> bytes:
    """A line for each seed. What a run does not have is left empty, as are an invalid run's figures."""
    count = len(trace.seeds)
    labels = {**_labels(cell), RUN_FOLDER: run_folder}
    filled: dict[str, list[Any]] = {key: [_cell(value)] * count for key, value in labels.items()}
    filled["seed"] = trace.seeds.tolist()
    valid = trace.valid
    for name, values in _figures(trace, measures):
        filled[name] = np.where(valid, values, np.nan).tolist()
    if VALID in columns:
        filled[VALID] = valid.tolist()
        used = [accounts.columns(each) for each in accounts.by_episode(trace.usage, count)]
        filled |= {column: [each[column] for each in used] for column in accounts.COLUMNS}
    return csv_text(zip(*(filled.get(column, [""] * count) for column in columns), strict=True)).encode()


def invalid_runs(path: Path) -> int:
    """How many a finished table holds."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        lines = csv.DictReader(file)
        return sum(line[VALID] == "false" for line in lines) if VALID in (lines.fieldnames or ()) else 0


def _labels(cell: Combination) -> dict[str, Any]:
    policies = {f"policy_{seat}": name for seat, name in cell.policies.items()}
    return {"condition": cell.scenario.condition, **cell.values, **policies}


def _figures(trace: Trace, measures: Measures) -> Iterator[tuple[str, np.ndarray]]:
    for name, measure in measures.items():
        names = (
            [f"{name}_{who}" for who in _provider_names(trace.any_seat)] if measure.per_provider else [name]
        )
        yield from zip(names, np.atleast_2d(measure(trace).T), strict=True)
    if set(GAP_QUANTITIES) <= set(trace.quantities):
        yield from ((f"gap_{name}", gaps) for name, gaps in trace.benchmark_gap().items())


def _cell(value: Any) -> Any:
    return value if isinstance(value, int | float) else as_text(value)
