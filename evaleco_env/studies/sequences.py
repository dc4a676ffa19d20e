"""Every order of benchmarks on every rung."""

from dataclasses import dataclass

import numpy as np

from evaleco_env.engine.trace import Trace
from evaleco_env.games.v0.config.sequences import SEQUENCES
from evaleco_env.statistics import Estimate, estimate, known_mean
from evaleco_env.studies.cells import Cell, Results, Setup, Study, Wanted
from evaleco_env.studies.measures import gaps_by_round, scored_benchmarks
from evaleco_env.studies.published import RUNGS


@dataclass(frozen=True)
class Order:
    """One sequence. Its gaps are means over providers and all the rounds in which there was a score."""

    overall: dict[str, Estimate]  # by rung, over all benchmarks
    overall_shift: Estimate  # private_only less public_only
    gaps: dict[str, dict[str, Estimate]]  # by benchmark, then rung
    shifts: dict[str, Estimate]  # by benchmark


def _mean_gaps(trace: Trace) -> dict[str, np.ndarray]:
    gaps = gaps_by_round(trace)
    return {"mean_gap": known_mean(gaps, axis=(1, 2)), "overall_gap": known_mean(gaps, axis=(1, 2, 3))}


def _wanted(setup: Setup) -> Wanted:
    return [(Cell(f"{sequence}+{rung}"), (_mean_gaps,)) for sequence in SEQUENCES for rung in RUNGS]


def _order(results: Results, sequence: str) -> Order:
    cells = {rung: results[f"{sequence}+{rung}"] for rung in RUNGS}
    public, private = cells["public_only"], cells["private_only"]
    benchmarks = scored_benchmarks(public, public["mean_gap"])
    shift = private["mean_gap"] - public["mean_gap"]
    return Order(
        overall={rung: estimate(cell["overall_gap"]) for rung, cell in cells.items()},
        overall_shift=estimate(private["overall_gap"] - public["overall_gap"]),
        gaps={
            name: {rung: estimate(cell["mean_gap"][:, b]) for rung, cell in cells.items()}
            for name, b in benchmarks.items()
        },
        shifts={name: estimate(shift[:, b]) for name, b in benchmarks.items()},
    )


def _analyse(results: Results) -> dict[str, Order]:
    return {sequence: _order(results, sequence) for sequence in SEQUENCES}


STUDY = Study("The grid of nine benchmark sequences by five rungs.", _wanted, _analyse)
