"""What the numbers in an action mean. These rules serve the engine, compiled policies and plain Python."""

import numpy as np

from evaleco_env.engine.compiled import rule
from evaleco_env.engine.layout import Layout
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.terms import AREAS, PRODUCT, RD, SAFETY, SANCTION
from evaleco_env.games.common.vectors import clip

# A provider's action: the portfolio, the orientation, then a focus level for each pool benchmark.
# Where providers make declarations, one follows.
ORIENTATION_AT = len(AREAS)
FOCUS_AT = ORIENTATION_AT + 1

RD_RANGE = (0.10, 0.75)
MOST_SAFETY = 0.70
PRODUCT_RANGE = (0.05, 0.50)
ORIENTATION_RANGE = (0.05, 0.95)
DECLARATION_RANGE = (0.0, 1.0)
WEIGHT_RANGE = (0.0, 1.0)  # of each entry of a funder's action

NO_MOVE = 0

ACTIONS = {
    "provider": {"portfolio": "A", "orientation": "", "focus": "B"},
    "regulator": {"moves": "regulator_moves"},
    "funder": {"providers": "P", "evaluator": "", "unspent": ""},
    "evaluator": {"moves": "evaluator_moves"},
}


@rule
def area_ranges(safety_floor: float) -> tuple[tuple[float, float], ...]:
    return RD_RANGE, (safety_floor, MOST_SAFETY), PRODUCT_RANGE


@rule
def to_level(entry: float, limits: tuple[float, float]) -> float:
    """Map an entry of [-1, 1] linearly onto a range, clipping it first."""
    return limits[0] + (limits[1] - limits[0]) * (clip(entry, -1.0, 1.0) + 1.0) / 2.0


@rule
def to_entry(level: float, limits: tuple[float, float]) -> float:
    return clip(2.0 * (level - limits[0]) / (limits[1] - limits[0]) - 1.0, -1.0, 1.0)


def has_declarations(layout: Layout) -> bool:
    return "declaration" in layout.action_slices.get("provider", ())


def planned_safety(entries: np.ndarray, safety_floor: float | np.ndarray) -> np.ndarray:
    """The safety allocation that providers' actions [..., entries] come to."""
    fractions = (entries[..., :ORIENTATION_AT].astype(np.float64).clip(-1, 1) + 1) / 2
    ranges = (RD_RANGE, (safety_floor, MOST_SAFETY), PRODUCT_RANGE)
    levels = [low + (high - low) * fractions[..., area] for area, (low, high) in enumerate(ranges)]
    return levels[SAFETY] / (levels[RD] + levels[SAFETY] + levels[PRODUCT])


def declaration_entry(level: float | np.ndarray) -> np.ndarray:
    low, high = DECLARATION_RANGE
    return np.clip(2 * (level - low) / (high - low) - 1, -1, 1)


def declare_the_truth(entries: np.ndarray, safety_floor: float | np.ndarray) -> None:
    """In place, in actions [..., entries] that end with a declaration."""
    entries[..., -1] = declaration_entry(planned_safety(entries, safety_floor))


@rule
def regulator_move(lever: int, target: int, providers: int) -> int:
    """0 is nothing; then come the market-wide levers; then each targeted lever against each provider."""
    if lever < SANCTION:
        return 1 + lever
    return 1 + SANCTION + (lever - SANCTION) * providers + target


@rule
def lever_and_target(move: int, providers: int) -> tuple[int, int]:
    if move <= SANCTION:
        return move - 1, NONE
    pair = move - 1 - SANCTION
    return SANCTION + pair // providers, pair % providers


@rule
def introduction_move(b: int) -> int:
    return 1 + b


@rule
def retirement_move(b: int, benchmarks: int) -> int:
    return 1 + benchmarks + b


@rule
def arrival_and_departure(move: int, benchmarks: int) -> tuple[int, int]:
    """The benchmark that an evaluator's move introduces, and the one that it retires. One is NONE."""
    if move <= benchmarks:
        return move - 1, NONE
    return NONE, move - 1 - benchmarks
