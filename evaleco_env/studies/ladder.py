"""The privacy ladder: what hiding a benchmark does to its gap between score and satisfaction."""

from dataclasses import dataclass

import numpy as np

from evaleco_env.evaluation.metrics import run_metrics
from evaleco_env.games.common.terms import DIMENSIONS, PRIVACY_TYPES
from evaleco_env.statistics import Estimate, Fit, estimate, fit, known_mean
from evaleco_env.studies import published
from evaleco_env.studies.cells import Cell, Results, Setup, Study, Wanted
from evaleco_env.studies.ladder_claims import EQUAL_START, HYPOTHESIS
from evaleco_env.studies.measures import (
    capabilities,
    final_gaps,
    headline,
    scored_benchmarks,
    skill_surplus,
)
from evaleco_env.studies.published import RUNGS
from evaleco_env.studies.verdicts import Judgement

RANDOMIZED = "baseline_randomized"
WHOLE_EFFECT, EQUAL_START_EFFECT = "Δg", "Δg from equal starts"
CONTRASTS = {  # what it isolates: treatment, control
    "Lag": ("iid_holdout", "public_only"),
    "Mild shift": ("private_dominant", "iid_holdout"),
    "Strong shift": ("private_only", "private_dominant"),
    WHOLE_EFFECT: ("private_only", "public_only"),
    EQUAL_START_EFFECT: (f"private_only+{EQUAL_START}", f"public_only+{EQUAL_START}"),
}


@dataclass(frozen=True)
class Ladder:
    """Gaps are those of the final round."""

    judged: Judgement
    benchmarks: list[str]
    gaps: dict[str, dict[str, Estimate]]  # by rung, then benchmark
    contrasts: dict[str, dict[str, Estimate]]  # by contrast, then benchmark
    widening: dict[str, float]  # by benchmark: the part of seeds on which privacy enlarges |g|
    hhi: dict[str, Estimate]  # by rung
    satisfaction: dict[str, Estimate]  # by rung
    surplus: dict[str, float]  # by dimension
    heaviest: dict[str, str]  # each benchmark's dimension
    surplus_fit: Fit  # of Δg, on the headline benchmarks
    published_fit: Fit  # the same, computed from the published tables
    type_effects: dict[str, dict[str, Estimate]]  # dealt at random: by type, then benchmark

    @property
    def errors(self) -> dict[tuple[str, str], float]:
        """Our gap less the published one, by rung and benchmark."""
        return {
            (rung, name): self.gaps[rung][name].mean - gap
            for rung in RUNGS
            for name, gap in published.published_gaps(rung).items()
            if name in self.benchmarks
        }


def published_shifts() -> dict[str, float]:
    private, public = map(published.published_gaps, CONTRASTS[WHOLE_EFFECT])
    return {name: private[name] - public[name] for name in public}


def _wanted(setup: Setup) -> Wanted:
    yield from ((Cell(rung), (final_gaps, run_metrics)) for rung in RUNGS)
    yield Cell("public_only"), (capabilities,)
    yield from ((Cell(name), (final_gaps,)) for name in (RANDOMIZED, *CONTRASTS[EQUAL_START_EFFECT]))
    yield from HYPOTHESIS.wanted(setup)


def _analyse(results: Results) -> Ladder:
    public = results["public_only"]
    benchmarks = scored_benchmarks(public, public["gap"])

    def by_benchmark(values: np.ndarray) -> dict[str, Estimate]:
        return {name: estimate(values[:, b]) for name, b in benchmarks.items()}

    contrasts = {
        name: by_benchmark(results[treated]["gap"] - results[control]["gap"])
        for name, (treated, control) in CONTRASTS.items()
    }
    growth = np.abs(results["private_only"]["gap"]) - np.abs(public["gap"])
    widened = known_mean(np.where(np.isnan(growth), np.nan, growth > 0), axis=0)
    surplus: dict[str, float] = dict(zip(DIMENSIONS, skill_surplus(public).tolist(), strict=True))
    pool = public.scenario.config.benchmarks
    heaviest: dict[str, str] = {
        name: DIMENSIONS[int(np.argmax(pool[b].weights))] for name, b in benchmarks.items()
    }
    kept, shifts = headline(benchmarks), published_shifts()
    known = [name for name in kept if name in shifts]
    dealt, moved = results[RANDOMIZED]["benchmark_type"], results[RANDOMIZED]["gap"] - public["gap"]
    return Ladder(
        judged=HYPOTHESIS.judge(results),
        benchmarks=list(benchmarks),
        gaps={rung: by_benchmark(results[rung]["gap"]) for rung in RUNGS},
        contrasts=contrasts,
        widening={name: float(widened[b]) for name, b in benchmarks.items()},
        hhi={rung: estimate(results[rung]["hhi_final"]) for rung in RUNGS},
        satisfaction={rung: estimate(results[rung]["market_satisfaction_final"]) for rung in RUNGS},
        surplus=surplus,
        heaviest=heaviest,
        surplus_fit=fit(
            [surplus[heaviest[name]] for name in kept],
            [contrasts[WHOLE_EFFECT][name].mean for name in kept],
        ),
        published_fit=fit(
            [published.SURPLUS[heaviest[name]] for name in known], [shifts[name] for name in known]
        ),
        type_effects={
            kind: by_benchmark(np.where(dealt == PRIVACY_TYPES.index(kind), moved, np.nan))
            for kind in PRIVACY_TYPES
            if kind != "iid_holdout"
        },
    )


STUDY = Study("The five privacy rungs, their contrasts, random types and equal starts.", _wanted, _analyse)
