"""The precautionary regulator against the light-touch one, with the balanced one between them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from evaleco_env.engine.terms import NONE
from evaleco_env.engine.trace import Trace
from evaleco_env.evaluation.metrics import run_metrics
from evaleco_env.games.common.terms import LEVERS, SEVERITIES
from evaleco_env.statistics import Effect, Estimate, Trajectory, estimate, trajectory
from evaleco_env.studies.cells import Cell, Results, Setup, Study, Wanted
from evaleco_env.studies.measures import effects, market_series
from evaleco_env.studies.verdicts import (
    Above,
    Beyond,
    Claim,
    Expected,
    Hypothesis,
    Judgement,
    Variation,
    difference,
)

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

NOTABLE = Beyond(0.01)  # for a quantity that runs from 0 to 1
_OUTCOMES = {
    "The number of incidents differs notably": ("incidents", Beyond(1)),
    "Skill growth differs notably": ("capability_growth", NOTABLE),
    "The leader's share differs notably": ("leader_share", NOTABLE),
    "HHI differs notably": ("hhi", NOTABLE),
    "Satisfaction differs notably": ("mean_satisfaction", NOTABLE),
}
_ASIDES: dict[str, tuple[str, Expected]] = {  # these follow from the heuristics' fixed rules
    "The eu regulator intervenes more": ("interventions", Above()),
    "Safety allocation differs notably": ("mean_safety", NOTABLE),
}
_REPAIRS = (  # those that bear on what a lever does
    "binding_audits",
    "scrutiny_safety_floor",
    "nominal_durations",
    "single_sanction_charge",
    "targeted_response",
)


@dataclass(frozen=True)
class Regulation:
    judgement: Judgement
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


def _cells(setup: Setup, vary: Variation) -> Wanted:
    return [(vary(PRESETS[preset]), (run_metrics, _oversight)) for preset in ("us", "eu")]


def _claims(results: Results, vary: Variation) -> Iterator[Claim]:
    strict, light = results[vary(PRESETS["eu"])], results[vary(PRESETS["us"])]
    for words, (metric, expected) in (_OUTCOMES | _ASIDES).items():
        yield Claim(words, difference(strict[metric], light[metric]), expected, counts=words in _OUTCOMES)


HYPOTHESIS = Hypothesis(
    "Precautionary and light-touch regulation lead to markets that differ notably in incidents, skill "
    "growth, concentration and satisfaction.",
    _cells,
    _claims,
    [Variation(condition=name) for name in (*_REPAIRS, "repaired")],
)


def _wanted(setup: Setup) -> Wanted:
    yield from ((cell, (run_metrics, market_series, _oversight)) for cell in PRESETS.values())
    yield from HYPOTHESIS.wanted(setup)


def _analyse(results: Results) -> Regulation:
    cells = {preset: results[cell] for preset, cell in PRESETS.items()}
    return Regulation(
        judgement=HYPOTHESIS.judge(results),
        levels={name: {preset: estimate(cell[name]) for preset, cell in cells.items()} for name in METRICS},
        effects=effects(cells["eu"], cells["us"], METRICS),
        series={name: {preset: trajectory(cell[name]) for preset, cell in cells.items()} for name in SERIES},
    )


STUDY = Study("The EU preset against the US one.", _wanted, _analyse)
