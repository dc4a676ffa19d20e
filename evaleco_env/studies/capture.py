"""An evaluator that sells submissions and early access, against the same world with one that does not."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from evaleco_env.engine.trace import Trace
from evaleco_env.evaluation.metrics import run_metrics
from evaleco_env.statistics import Effect, Estimate, estimate
from evaleco_env.studies import capture_extensions
from evaleco_env.studies.cells import Cell, Results, Setup, Study, Wanted
from evaleco_env.studies.measures import effects
from evaleco_env.studies.verdicts import (
    Above,
    Below,
    Claim,
    Hypothesis,
    Judgement,
    Variation,
    difference,
    varying,
)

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
    judged: Judgement
    extensions: capture_extensions.Extensions
    effects: dict[str, dict[str, Effect]]  # by control, then metric
    submissions: dict[str, dict[str, Estimate]]  # a round: by control, then provider
    fee_income: dict[str, Estimate]  # a round, in budget units, by control


def _business(trace: Trace) -> dict[str, np.ndarray]:
    """Means from round 1, when the selling starts."""
    return {
        "submissions": trace.submissions[:, 1:].mean(axis=1),
        "fee_income": trace.fee_income[:, 1:].mean(axis=1),
    }


def _captured(control: Cell) -> Cell:
    return Cell(f"{control.condition}+evaluator_capture", control.settings)


def _pair(vary: Variation) -> tuple[Cell, Cell]:
    control = vary(Cell("baseline", (("privacy", "public_only"),)))
    return _captured(control), control


def _cells(setup: Setup, vary: Variation) -> Wanted:
    return [(cell, (run_metrics,)) for cell in _pair(vary)]


def _claims(results: Results, vary: Variation) -> Iterator[Claim]:
    captured, control = (results[cell] for cell in _pair(vary))

    def change(metric: str) -> Estimate:
        return difference(captured[metric], control[metric])

    yield Claim("Scores are inflated (score noise)", change("score_noise"), Above())
    yield Claim("The gap between score and satisfaction widens", change("total_gap"), Above())
    yield Claim("Scores rank providers less as users would", change("score_reliability"), Below())
    yield Claim("The market concentrates (HHI)", change("hhi"), Above(), counts=False)
    yield Claim("Users are less satisfied", change("mean_satisfaction"), Below(), counts=False)


HYPOTHESIS = Hypothesis(
    "An evaluator that earns from the providers it ranks degrades the signal, even when nobody cheats.",
    _cells,
    _claims,
    varying(privacy=("baseline", "private_only"), waive_submission_fee=[True]),
)


def _wanted(setup: Setup) -> Wanted:
    yield from HYPOTHESIS.wanted(setup)
    yield from capture_extensions.wanted(setup)
    for control in CONTROLS.values():
        yield control, (run_metrics,)
        yield _captured(control), (run_metrics, _business)


def _analyse(results: Results) -> Capture:
    captured = {name: results[_captured(control)] for name, control in CONTROLS.items()}
    providers = [provider.name for provider in results.setup.config.providers]
    return Capture(
        judged=HYPOTHESIS.judge(results),
        extensions=capture_extensions.analyse(results),
        effects={name: effects(cell, results[CONTROLS[name]], METRICS) for name, cell in captured.items()},
        submissions={
            name: dict(zip(providers, map(estimate, cell["submissions"].T), strict=True))
            for name, cell in captured.items()
        },
        fee_income={name: estimate(cell["fee_income"]) for name, cell in captured.items()},
    )


STUDY = Study(
    "Evaluator capture on three rungs and at lag 0, with its exposure and a cap on trials.", _wanted, _analyse
)
