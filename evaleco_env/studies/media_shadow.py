"""Consumers who follow viral coverage, against consumers who follow benchmarks."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from evaleco_env.engine.trace import Trace
from evaleco_env.evaluation.metrics import run_metrics
from evaleco_env.games.common.terms import DIMENSIONS, SAFETY
from evaleco_env.statistics import Estimate
from evaleco_env.studies.adapting import Cast, Search, touched
from evaleco_env.studies.cells import Results, Setup, Study, Wanted
from evaleco_env.studies.measures import users_lot
from evaleco_env.studies.verdicts import (
    Above,
    Below,
    Claim,
    Expected,
    Hypothesis,
    Judgement,
    Variation,
    varying,
)

CONTROL = "baseline"
SEARCH = Search(("portfolio", "focus"), repeats=5)
CASTS = (Cast(SEARCH), Cast())
GROWTH = tuple(f"{skill}_growth" for skill in DIMENSIONS)
GROWTH_PARTS = tuple(f"{skill}_part_of_growth" for skill in DIMENSIONS)
OUTCOMES = (
    "growth_need_alignment",
    "planned_safety",
    "incidents",
    "welfare",
    "share_tracks_satisfaction",
    "hhi",
)

_OF_PROVIDERS: dict[str, tuple[str, Expected]] = {
    "Agentic skill takes more of the growth": ("agentic_part_of_growth", Above()),
    "Coding takes more of the growth": ("coding_part_of_growth", Above()),
    "Knowledge takes less of the growth": ("knowledge_part_of_growth", Below()),
    "Growth matches users' needs less well": ("growth_need_alignment", Below()),
    "Safety allocation falls": ("planned_safety", Below()),
}
_OF_THE_MARKET = {"Share tracks satisfaction less well": ("share_tracks_satisfaction", Below())}
_VARIATIONS = varying(media_tone_weight=(0, 1), media_reach=["uniform"], media_pressure_response=(0, 0.3))


@dataclass(frozen=True)
class MediaShadow:
    judgements: dict[str, Judgement]  # by condition
    levels: dict[str, dict[tuple[str, str], Estimate]]  # by metric, then (players, condition)
    changes: dict[str, dict[tuple[str, str], Estimate]]  # likewise, from the control


def building(trace: Trace) -> dict[str, np.ndarray]:
    """What the mean provider builds and spends over the game. Each is [seed]."""
    growth = (trace.capability[:, -1] - trace.capability[:, 0])[:, trace.present].mean(axis=1)  # [seed, D]
    with np.errstate(invalid="ignore"):
        parts = growth / growth.sum(axis=1, keepdims=True)
    return {
        **dict(zip(GROWTH, growth.T, strict=True)),
        **dict(zip(GROWTH_PARTS, parts.T, strict=True)),
        "planned_safety": trace.portfolio[:, 1:, trace.present, SAFETY].mean(axis=(1, 2)),
    }


def _cells(condition: str, setup: Setup, vary: Variation) -> Wanted:
    for cast in touched(CASTS, vary, "media_pressure_response"):
        for cell in (cast.cell(CONTROL), vary(cast.cell(condition))):
            yield cell, (run_metrics, building, users_lot)


def _claims(condition: str, results: Results, vary: Variation) -> Iterator[Claim]:
    for words, (metric, expected) in (_OF_PROVIDERS | _OF_THE_MARKET).items():
        for cast in touched(CASTS, vary, "media_pressure_response"):
            treated, control = results[vary(cast.cell(condition))], results[cast.cell(CONTROL)]
            change = cast.change(treated[metric], control[metric], results.setup)
            yield Claim(words, change, expected, cast.name, bool(cast.search) or words in _OF_THE_MARKET)


def _hypothesis(condition: str, *variations: Variation) -> Hypothesis:
    words = (
        f"Under {condition}, providers build too much agentic and coding skill and too little knowledge, "
        "spend less on safety, and win share that satisfaction does not explain."
    )
    return Hypothesis(
        words, partial(_cells, condition), partial(_claims, condition), (*_VARIATIONS, *variations)
    )


HYPOTHESES = {
    "media_dominant": _hypothesis("media_dominant"),  # it has no weight that the floor would lift
    "divergent_weights": _hypothesis("divergent_weights", *varying(media_weight_floor=[0.05])),
}


def _wanted(setup: Setup) -> Wanted:
    for hypothesis in HYPOTHESES.values():
        yield from hypothesis.wanted(setup)


def _analyse(results: Results) -> MediaShadow:
    setup, metrics = results.setup, (*GROWTH, *GROWTH_PARTS, *OUTCOMES)
    found = MediaShadow(
        judgements={condition: hypothesis.judge(results) for condition, hypothesis in HYPOTHESES.items()},
        levels={metric: {} for metric in metrics},
        changes={metric: {} for metric in metrics},
    )
    for cast in CASTS:
        control = results[cast.cell(CONTROL)]
        for condition in (CONTROL, *HYPOTHESES):
            played, key = results[cast.cell(condition)], (cast.name, condition)
            for metric in metrics:
                found.levels[metric][key] = cast.level(played[metric], setup)
                if condition != CONTROL:
                    found.changes[metric][key] = cast.change(played[metric], control[metric], setup)
    return found


STUDY = Study("Consumers follow viral coverage while funders follow benchmarks.", _wanted, _analyse)
