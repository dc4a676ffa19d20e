"""The precautionary regulator against the light-touch one, with the balanced one between them."""

from dataclasses import dataclass

import numpy as np

from evaleco_env.config.terms import LEVERS, NONE, SEVERITIES
from evaleco_env.envs.trace import Trace
from evaleco_env.experiments.metrics import run_metrics
from evaleco_env.experiments.statistics import Effect, Estimate, Trajectory, estimate_known, trajectory
from evaleco_env.experiments.studies.cells import Cell, Results, Setup, Study, Wanted
from evaleco_env.experiments.studies.measures import effects, market_series

PRESETS = {
    "us": Cell("us"),
    "balanced": Cell("baseline", (("regulator_preset", "balanced"),)),
    "eu": Cell("eu"),
}
INCIDENTS = tuple(f"{severity}_incidents" for severity in SEVERITIES[1:])
METRICS = (
    "interventions",
    *LEVERS,
    "first_intervention",
    "aimed_at_leader",
    "incidents",
    *INCIDENTS,
    "mean_safety",
    "capability_growth",
    "leader_share",
    "hhi",
    "mean_satisfaction",
)
SERIES = ("interventions_so_far", "safety_allocation")


@dataclass(frozen=True)
class Regulation:
    levels: dict[str, dict[str, Estimate]]  # by metric, then preset
    effects: dict[str, Effect]  # eu against us, by metric
    series: dict[str, dict[str, Trajectory]]  # by quantity, then preset


def _oversight(trace: Trace) -> dict[str, np.ndarray]:
    acted, severity = trace.intervention != NONE, trace.incident_severity
    growth = trace.capability[:, -1] - trace.capability[:, 0]
    return {
        "interventions": acted.sum(axis=1),
        "interventions_so_far": acted.cumsum(axis=1),  # [seed, round]; the rest are [seed]
        **{lever: (trace.intervention == index).sum(axis=1) for index, lever in enumerate(LEVERS)},
        "first_intervention": np.where(acted.any(axis=1), acted.argmax(axis=1), np.nan),
        "aimed_at_leader": (acted & (trace.intervention_target == trace.market_share.argmax(axis=-1))).sum(
            axis=1
        ),
        "incidents": (severity > 0).sum(axis=(1, 2)),
        **{name: (severity == level).sum(axis=(1, 2)) for level, name in enumerate(INCIDENTS, start=1)},
        "capability_growth": growth[:, trace.present].mean(axis=(1, 2)),
        "leader_share": trace.market_share[:, -1].max(axis=-1),
    }


def _wanted(setup: Setup) -> Wanted:
    return [(cell, (run_metrics, market_series, _oversight)) for cell in PRESETS.values()]


def _analyse(results: Results) -> Regulation:
    cells = {preset: results[cell] for preset, cell in PRESETS.items()}
    return Regulation(
        levels={
            name: {preset: estimate_known(cell[name]) for preset, cell in cells.items()} for name in METRICS
        },
        effects=effects(cells["eu"], cells["us"], METRICS),
        series={name: {preset: trajectory(cell[name]) for preset, cell in cells.items()} for name in SERIES},
    )


STUDY = Study("The EU preset against the US one.", _wanted, _analyse)
