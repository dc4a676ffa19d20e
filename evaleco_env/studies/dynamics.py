"""The five rungs over time: the market's gap, the first provider's path, and safety."""

from dataclasses import dataclass

import numpy as np

from evaleco_env.engine.trace import Trace
from evaleco_env.games.common.terms import MAJOR
from evaleco_env.statistics import Effect, Fit, Trajectory, fit, paired_effect, trajectory
from evaleco_env.studies.cells import Cell, Results, Setup, Study, Wanted
from evaleco_env.studies.measures import market_series
from evaleco_env.studies.published import RUNGS

SERIES = ("market_gap", "incident_exposure", "safety_allocation", "safety_capability")


@dataclass(frozen=True)
class Dynamics:
    series: dict[str, dict[str, Trajectory]]  # by quantity, then rung
    privacy_effects: dict[str, Effect]  # on each quantity's all-round mean: private_only against public_only
    provider: str  # the first of the roster, whom the rest describe
    seeds: range
    share: dict[str, np.ndarray]  # by rung: [seed, round]
    severity: dict[str, np.ndarray]  # the same
    incident_fit: Fit  # its final share on its count of major and critical incidents, under baseline


def _first_provider(trace: Trace) -> dict[str, np.ndarray]:
    return {"first_share": trace.market_share[..., 0], "first_severity": trace.incident_severity[..., 0]}


def _wanted(setup: Setup) -> Wanted:
    return [(Cell(rung), (market_series, _first_provider)) for rung in RUNGS]


def _analyse(results: Results) -> Dynamics:
    public, baseline, private = (results[rung] for rung in ("public_only", "baseline", "private_only"))
    return Dynamics(
        series={name: {rung: trajectory(results[rung][name]) for rung in RUNGS} for name in SERIES},
        privacy_effects={
            name: paired_effect(private[name].mean(axis=1), public[name].mean(axis=1)) for name in SERIES
        },
        provider=baseline.scenario.config.providers[0].name,
        seeds=results.setup.seeds,
        share={rung: results[rung]["first_share"] for rung in RUNGS},
        severity={rung: results[rung]["first_severity"] for rung in RUNGS},
        incident_fit=fit((baseline["first_severity"] >= MAJOR).sum(axis=1), baseline["first_share"][:, -1]),
    )


STUDY = Study("The gap over time, path dependence and safety outcomes, by rung.", _wanted, _analyse)
