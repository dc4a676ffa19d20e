"""Small arithmetic that several rules share, written as loops so that nothing is allocated."""

import math

import numpy as np

from evaleco_env.rules.compiled import rule
from evaleco_env.rules.records import Floats, Ints

RECORDED_DIGITS = 1e4
LARGEST_LOGIT = 20.0

_EXP_SQUARINGS = 8
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(8, -1, -1))


@rule
def clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@rule
def exp(value: float) -> float:
    """To 13 digits for |value| <= 20. Unlike `math.exp`, it compiles to vector instructions."""
    reduced = value / 2**_EXP_SQUARINGS
    result = 0.0
    for term in range(len(_EXP_SERIES)):
        result = result * reduced + _EXP_SERIES[term]
    for _ in range(_EXP_SQUARINGS):
        result *= result
    return result


@rule
def logistic(value: float) -> float:
    return 1.0 / (1.0 + exp(-clip(value, -LARGEST_LOGIT, LARGEST_LOGIT)))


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
    """In place: go `step` of the way to `target`, or past it, and normalise."""
    for i in range(len(weights)):
        weights[i] += step * (target[i] - weights[i])
    normalize(weights)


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
