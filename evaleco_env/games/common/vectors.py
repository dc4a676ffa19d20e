"""Small arithmetic that several rules share, written as loops so that nothing is allocated."""

import numpy as np

from evaleco_env.engine.compiled import rule, scratch
from evaleco_env.engine.records import Floats, Ints
from evaleco_env.games.common.sizes import SKILLS

RECORDED_DIGITS = 1e4
LARGEST_LOGIT = 20.0

_EXP_SQUARINGS = 5
_EXP_PADE = (1.0, 1 / 2, 5 / 44, 1 / 66, 1 / 792, 1 / 15840, 1 / 665280)  # by power


@rule
def clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@rule
def exp(value: float) -> float:
    """To 13 digits for |value| <= 20. Unlike `math.exp`, it compiles to vector instructions."""
    top, bottom = _exp_as_ratio(value)
    return top / bottom


@rule
def logistic(value: float) -> float:
    top, bottom = _exp_as_ratio(clip(value, -LARGEST_LOGIT, LARGEST_LOGIT))
    return top / (top + bottom)


@rule
def _exp_as_ratio(value: float) -> tuple[float, float]:
    """Padé's approximant for a small part of the value, squared back up."""
    c, x = _EXP_PADE, value / 2**_EXP_SQUARINGS
    x2 = x * x
    even = c[0] + c[2] * x2 + (c[4] + c[6] * x2) * (x2 * x2)
    odd = x * (c[1] + c[3] * x2 + c[5] * (x2 * x2))
    top, bottom = even + odd, even - odd
    for _ in range(_EXP_SQUARINGS):
        top, bottom = top * top, bottom * bottom
    return top, bottom


@rule
def as_recorded(value: float) -> float:
    """Rounded to 4 decimals. The reference model reads earlier rounds' shares from its own log."""
    return np.rint(value * RECORDED_DIGITS) / RECORDED_DIGITS


@rule
def total(values: Floats) -> float:
    result = 0.0
    for i in range(len(values)):
        result += values[i]
    return result


@rule
def dot(left: Floats, right: Floats) -> float:
    result = 0.0
    for i in range(len(left)):
        result += left[i] * right[i]
    return result


@rule
def copy(target: np.ndarray, source: np.ndarray) -> None:
    for i in range(len(target)):
        target[i] = source[i]


@rule
def normalize(values: Floats) -> None:
    """In place: drop negative entries and scale to a sum of 1. All zeros become uniform."""
    mass = 0.0
    for i in range(len(values)):
        values[i] = max(values[i], 0.0)
        mass += values[i]
    if mass == 0.0:
        values[:] = 1.0
        mass = len(values)
    scale = 1.0 / mass
    for i in range(len(values)):
        values[i] *= scale


@rule
def move_toward(weights: Floats, target: Floats, step: float) -> None:
    """In place: move `weights` [D] by `step` of the way to `target`, or past it, and normalise."""
    moved = scratch(SKILLS)
    for d in range(SKILLS):
        moved[d] = weights[d] + step * (target[d] - weights[d])
    normalize(moved)
    copy(weights, moved)


@rule
def leader_of(values: Floats, precedence: Ints) -> int:
    """The provider with the largest value; on a tie, the first in `precedence`."""
    best = 0
    for p in precedence:
        if p == precedence[0] or values[p] > values[best]:
            best = p
    return best


@rule
def argmax(values: np.ndarray) -> int:
    """The first of the largest."""
    best = 0
    for i in range(1, len(values)):
        if values[i] > values[best]:
            best = i
    return best
