"""An evaluator that sells submissions and early access, against the same world with one that does not."""

from dataclasses import dataclass

import numpy as np

from evaleco_env.envs.trace import Trace
from evaleco_env.experiments.metrics import run_metrics
from evaleco_env.experiments.statistics import Effect, Estimate, estimate_known
from evaleco_env.experiments.studies.cells import Cell, Results, Setup, Study, Wanted
from evaleco_env.experiments.studies.measures import effects

METRICS = ("total_gap", "score_noise", "dim_mismatch", "hhi", "mean_satisfaction")
CONTROLS = {
    "public_only": Cell("public_only"),
    "public_only, lag 0": Cell("public_only", (("evaluation_lag", 0),)),
    "baseline": Cell("baseline"),
    "private_only": Cell("private_only"),
    "private_only, lag 0": Cell("private_only", (("evaluation_lag", 0),)),
}


@dataclass(frozen=True)
class Capture:
    """All are by control."""

    effects: dict[str, dict[str, Effect]]  # then by metric
    submissions: dict[str, dict[str, Estimate]]  # a round, then by provider
    fee_income: dict[str, Estimate]  # a round, in budget units


def _business(trace: Trace) -> dict[str, np.ndarray]:
    """Means from round 1, when the selling starts."""
    return {
        "submissions": trace.submissions[:, 1:].mean(axis=1),
        "fee_income": trace.fee_income[:, 1:].mean(axis=1),
    }


def _captured(control: Cell) -> Cell:
    return Cell(f"{control.condition}+evaluator_capture", control.settings)


def _wanted(setup: Setup) -> Wanted:
    for control in CONTROLS.values():
        yield control, (run_metrics,)
        yield _captured(control), (run_metrics, _business)


def _analyse(results: Results) -> Capture:
    captured = {name: results[_captured(control)] for name, control in CONTROLS.items()}
    providers = [provider.name for provider in results.setup.config.providers]
    return Capture(
        effects={name: effects(cell, results[CONTROLS[name]], METRICS) for name, cell in captured.items()},
        submissions={
            name: dict(zip(providers, map(estimate_known, cell["submissions"].T), strict=True))
            for name, cell in captured.items()
        },
        fee_income={name: estimate_known(cell["fee_income"]) for name, cell in captured.items()},
    )


STUDY = Study(
    "Evaluator capture on three rungs and at lag 0, each against its own control.", _wanted, _analyse
)
