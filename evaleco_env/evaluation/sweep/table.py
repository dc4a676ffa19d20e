"""The table's columns, and its rows as CSV."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from evaleco_env.engine.trace import GAP_QUANTITIES, Trace
from evaleco_env.evaluation.metrics import METRIC_QUANTITIES, METRICS, run_metrics
from evaleco_env.evaluation.sweep.grid import Cell, Grid, as_text
from evaleco_env.runs.llm import accounts
from evaleco_env.storage.tables import csv_text

RECORDED = tuple(dict.fromkeys((*METRIC_QUANTITIES, *GAP_QUANTITIES)))
RUN_FOLDER, VALID = "run_folder", "valid"
_SHARE, _GAP = "mean_share_", "gap_"  # the prefixes also keep a user's name from starting a formula


def columns_of(grid: Grid) -> tuple[str, ...]:
    configs = [cell.scenario.config for cell in grid.cells]
    return (
        *_labels(grid.cells[0]),
        "seed",
        *((VALID, *accounts.COLUMNS) if grid.makes_calls else ()),
        *METRICS,
        *dict.fromkeys(_SHARE + provider.name for config in configs for provider in config.providers),
        *dict.fromkeys(_GAP + benchmark.name for config in configs for benchmark in config.benchmarks),
        *([RUN_FOLDER] if grid.run_folders else []),
    )


def rows(columns: Sequence[str], cell: Cell, trace: Trace, run_folder: str) -> bytes:
    """A line for each seed. What a run does not have is left empty, as are an invalid run's figures."""
    count = len(trace.seeds)
    labels = {**_labels(cell), RUN_FOLDER: run_folder}
    filled: dict[str, list[Any]] = {key: [_cell(value)] * count for key, value in labels.items()}
    filled["seed"] = trace.seeds.tolist()
    valid = trace.valid
    for name, values in _figures(trace).items():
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


def _labels(cell: Cell) -> dict[str, Any]:
    policies = {f"policy_{seat}": name for seat, name in cell.policies.items()}
    return {"condition": cell.scenario.condition, **cell.values, **policies}


def _figures(trace: Trace) -> Mapping[str, np.ndarray]:
    shares = trace.market_share.mean(axis=1)
    return {
        **run_metrics(trace),
        **{_SHARE + name: shares[:, p] for p, name in enumerate(trace.provider_names) if trace.present[p]},
        **{_GAP + name: gaps for name, gaps in trace.benchmark_gap().items()},
    }


def _cell(value: Any) -> Any:
    return value if isinstance(value, int | float) else as_text(value)
