"""Counter-based randomness: a draw is a pure function of seed, mechanism, round, actor and index.

Nothing is consumed, so two policies on one seed meet the same luck, and no draw depends on the batch.
"""

import math

import numpy as np

from evaleco_env.engine.compiled import rule
from evaleco_env.engine.records import BaseWorld

POLICY_KEY, NEXT_EPISODE, USERS_MECHANISM = 10, 11, 1000
"""The engine's own streams. A game gives its mechanisms other numbers."""

# SplitMix64 (Steele, Lea and Flood, 2014), with Stafford's constants.
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MULTIPLIERS = (np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB))
_SHIFTS = (np.uint64(30), np.uint64(27), np.uint64(31))
_SPARE_BITS = np.uint64(12)
_UNIT = 2.0**-52

# Acklam's rational approximation of the normal quantile; relative error below 1.2e-9.
_TAIL = 0.02425
_CENTRE_TOP = (
    -3.969683028665376e01, 2.209460984245205e02, -2.759285104469687e02,
    1.383577518672690e02, -3.066479806614716e01, 2.506628277459239e00,
)  # fmt: skip
_CENTRE_BOTTOM = (
    -5.447609879822406e01, 1.615858368580409e02, -1.556989798598866e02,
    6.680131188771972e01, -1.328068155288572e01, 1.0,
)  # fmt: skip
_TAIL_TOP = (
    -7.784894002430293e-03, -3.223964580411365e-01, -2.400758277161838e00,
    -2.549732539343734e00, 4.374664141464968e00, 2.938163982698783e00,
)  # fmt: skip
_TAIL_BOTTOM = (
    0.0, 7.784695709041462e-03, 3.224671290700398e-01,
    2.445134137142996e00, 3.754408661907416e00, 1.0,
)  # fmt: skip


@rule
def branch(key: np.uint64, index: int) -> np.uint64:
    """The `index`-th key under `key`. From plain Python it also takes arrays."""
    bits = key + (np.uint64(index) + np.uint64(1)) * _GOLDEN
    bits = (bits ^ (bits >> _SHIFTS[0])) * _MULTIPLIERS[0]
    bits = (bits ^ (bits >> _SHIFTS[1])) * _MULTIPLIERS[1]
    return bits ^ (bits >> _SHIFTS[2])


@rule
def stream(world: BaseWorld, mechanism: int, actor: int) -> np.uint64:
    """The key of one actor's draws for one mechanism in this round."""
    return branch(branch(branch(world.key, mechanism), world.t), actor)


@rule
def uniform(key: np.uint64, index: int) -> float:
    """Strictly between 0 and 1."""
    return (np.float64(branch(key, index) >> _SPARE_BITS) + 0.5) * _UNIT


@rule
def normal(key: np.uint64, index: int) -> float:
    return normal_quantile(uniform(key, index))


@rule
def pick(weights: tuple[float, ...], draw: float) -> int:
    """The index on which a uniform `draw` lands, each taking room in proportion to its weight."""
    mass = 0.0
    for weight in weights:
        mass += weight
    left = draw * mass
    for index in range(len(weights) - 1):
        left -= weights[index]
        if left < 0.0:
            return index
    return len(weights) - 1


@rule
def shuffle(values: np.ndarray, key: np.uint64) -> None:
    """In place. The same key puts any array of that length in the same order."""
    for last in range(len(values) - 1, 0, -1):
        chosen = int(uniform(key, last) * (last + 1))
        values[last], values[chosen] = values[chosen], values[last]


@rule
def normal_quantile(probability: float) -> float:
    offset = probability - 0.5
    if abs(offset) <= 0.5 - _TAIL:
        return (
            offset * _polynomial(_CENTRE_TOP, offset * offset) / _polynomial(_CENTRE_BOTTOM, offset * offset)
        )
    depth = math.sqrt(-2.0 * math.log(min(probability, 1.0 - probability)))
    return math.copysign(_polynomial(_TAIL_TOP, depth) / _polynomial(_TAIL_BOTTOM, depth), offset)


@rule
def _polynomial(c: tuple[float, ...], x: float) -> float:
    return ((((c[0] * x + c[1]) * x + c[2]) * x + c[3]) * x + c[4]) * x + c[5]
