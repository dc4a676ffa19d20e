"""The open-weight release, against the same seeds without it."""

from dataclasses import dataclass

import numpy as np

from evaleco_env.engine.trace import Trace
from evaleco_env.games.common.terms import RD
from evaleco_env.games.v0.config.conditions import CONDITIONS
from evaleco_env.statistics import Effect, Estimate, paired_effect
from evaleco_env.studies.cells import Cell, Results, Setup, Study, Wanted
from evaleco_env.studies.measures import by_round

CONTROL, SHOCKED = "public_only", "public_only+ev1_deepseek_shock"
(RELEASE,) = CONDITIONS["ev1_deepseek_shock"].settings["shocks"]
RESPONSE_ROUNDS = 3
SERIES = ("own_capability", "own_score", "own_share", "rivals_rd", "market_satisfaction", "market_hhi")


@dataclass(frozen=True)
class Shock:
    differences: dict[str, list[Estimate]]  # shocked less control, by quantity and round
    effects: dict[int, dict[str, Effect]]  # by round, then quantity; empty if the game ends too soon


def _series(trace: Trace) -> dict[str, np.ndarray]:
    """Each is [seed, round]. "Own" is the provider that makes the release."""
    own = trace.provider_names.index(RELEASE.provider)
    rivals = trace.present & (np.arange(len(trace.present)) != own)
    return {
        "own_capability": trace.capability[:, :, own].mean(axis=-1),
        "own_score": trace.score[..., own],
        "own_share": trace.market_share[..., own],
        "rivals_rd": trace.portfolio[..., RD][..., rivals].mean(axis=-1),
        "market_satisfaction": trace.market_satisfaction,
        "market_hhi": trace.hhi,
    }


def _wanted(setup: Setup) -> Wanted:
    return [(Cell(name), (_series,)) for name in (CONTROL, SHOCKED)]


def _analyse(results: Results) -> Shock:
    control, shocked = results[CONTROL], results[SHOCKED]
    last = control.scenario.config.rounds - 1
    rounds = (RELEASE.round, RELEASE.round + RESPONSE_ROUNDS, last)
    return Shock(
        differences={name: by_round(shocked[name] - control[name]) for name in SERIES},
        effects={
            t: {name: paired_effect(shocked[name][:, t], control[name][:, t]) for name in SERIES}
            for t in rounds
            if RELEASE.round <= t <= last
        },
    )


STUDY = Study("The open-weight release, against the same seeds without it.", _wanted, _analyse)
