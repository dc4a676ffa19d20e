"""Each ablation, variant and evaluator mode against its control, seed for seed."""

from dataclasses import dataclass

import numpy as np

from evaleco_env.evaluation.metrics import RUN_LEVEL_METRICS, run_metrics
from evaleco_env.games.v0.config.conditions import CONDITIONS
from evaleco_env.statistics import CONFIDENCE, Effect, holm
from evaleco_env.studies.cells import Cell, Results, Setup, Study, Wanted
from evaleco_env.studies.measures import effects

METRICS = RUN_LEVEL_METRICS
CONTROLS = {
    **{name: "baseline" for name, each in CONDITIONS.items() if each.group in ("ablation", "variant")},
    "dynamic_evaluator": "public_only",  # these two make every benchmark public
    "eval_randomized_pool": "public_only",
}


@dataclass(frozen=True)
class Ablations:
    effects: dict[str, dict[str, Effect]]  # by condition, then metric
    adjusted_p: np.ndarray  # [condition, metric]: Holm's, over the whole table
    left_out: list[str]  # conditions that contradict the user's settings

    @property
    def clear(self) -> np.ndarray:
        return self.adjusted_p < 1 - CONFIDENCE


def _playable(setup: Setup) -> dict[str, str]:
    return {
        name: control
        for name, control in CONTROLS.items()
        if setup.allows(Cell(name)) and setup.allows(Cell(control))
    }


def _wanted(setup: Setup) -> Wanted:
    return [(Cell(name), (run_metrics,)) for pair in _playable(setup).items() for name in pair]


def _analyse(results: Results) -> Ablations:
    table = {
        name: effects(results[name], results[control], METRICS)
        for name, control in _playable(results.setup).items()
    }
    adjusted = holm([[effect.p for effect in row.values()] for row in table.values()])
    return Ablations(table, adjusted, [name for name in CONTROLS if name not in table])


STUDY = Study("Ablations, variants and evaluator modes, with paired effect sizes.", _wanted, _analyse)
