"""The table's columns, and its rows as CSV."""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from evaleco_env.engine.measure import quantities_read
from evaleco_env.engine.seat import seats_of
from evaleco_env.engine.trace import Trace
from evaleco_env.errors import ConfigError
from evaleco_env.evaluation.measuring import Measures, quantities_of
from evaleco_env.evaluation.sweep.grid import Combination, Grid, as_text
from evaleco_env.games.common.measures import MEASURES
from evaleco_env.runs.llm import accounts
from evaleco_env.storage.tables import csv_text

RUN_FOLDER, VALID = "run_folder", "valid"
_GAP = MEASURES["benchmark_gap"]  # each benchmark's part in it has a column


def columns_of(grid: Grid) -> tuple[str, ...]:
    """A user's name for a provider or a benchmark follows a prefix, so it never starts a formula."""
    seats = [
        next(iter(seats_of(config).values())) for config in {cell.scenario.config: 0 for cell in grid.cells}
    ]
    providers = dict.fromkeys(name for seat in seats for name in _provider_names(seat))
    benchmarks = dict.fromkeys(name for seat in seats for name in seat.benchmark_names)
    columns = (
        *_labels(grid.cells[0]),
        "seed",
        *((VALID, *accounts.COLUMNS) if grid.makes_calls else ()),
        *(name for name, each in grid.measures.items() if not each.per_provider),
        *(f"{name}_{who}" for name, each in grid.measures.items() if each.per_provider for who in providers),
        *(f"gap_{name}" for name in benchmarks if _GAP.fits(seats[0].layout.quantities)),
        *([RUN_FOLDER] if grid.run_folders else []),
    )
    if twice := [name for name, count in Counter(columns).items() if count > 1]:
        raise ConfigError(f"The table would have two columns called {twice[0]!r}. Rename the measure.")
    return columns


def _provider_names(seat: Any) -> Sequence[str]:
    return seat.provider_names or [f"provider_{p}" for p in range(seat.layout.seat_counts.get("provider", 0))]


def recorded(cell: Combination, measures: Measures) -> list[str]:
    quantities = quantities_of(cell.scenario)
    return quantities_read([*measures.values(), *[_GAP] * _GAP.fits(quantities)], quantities)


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
        if measure.per_provider:
            yield from zip(
                (f"{name}_{who}" for who in _provider_names(trace.any_seat)), measure(trace).T, strict=True
            )
        else:
            yield name, measure(trace)
    if _GAP.fits(trace.quantities):
        yield from ((f"gap_{name}", gaps) for name, gaps in trace.benchmark_gap().items())


def _cell(value: Any) -> Any:
    return value if isinstance(value, int | float) else as_text(value)
