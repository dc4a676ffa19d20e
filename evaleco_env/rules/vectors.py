"""Small arithmetic that several rules share, written as loops so that nothing is allocated."""

import math

import numpy as np

from evaleco_env.rules.compiled import rule
from evaleco_env.rules.records import Floats

RECORDED_DIGITS = 1e4


@rule
def clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@rule
def logistic(value: float) -> float:
    return 1.0 / (1.0 + math.exp(min(-value, 700.0)))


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
    for i in range(len(values)):
        values[i] = values[i] / mass if mass > 0.0 else 1.0 / len(values)


@rule
def move_toward(weights: Floats, target: Floats, step: float) -> None:
    """In place: go `step` of the way to `target`, or past it, and normalise."""
    for i in range(len(weights)):
        weights[i] += step * (target[i] - weights[i])
    normalize(weights)


@rule
def argmax(values: np.ndarray) -> int:
    """The first of the largest."""
    best = 0
    for i in range(1, len(values)):
        if values[i] > values[best]:
            best = i
    return best
