"""What a provider's focus entries mean, and how a direction over the skills becomes them."""

import math

import numpy as np

from evaleco_env.games.common.decisions import FocusScale

LEAST_FOCUS, MOST_FOCUS = 0.01, 5.0
FOCUS_SPAN = math.log(MOST_FOCUS / LEAST_FOCUS) / 2  # a level is in proportion to exp(this × its entry)
SKILL_GAIN = 1.5  # entry lost per unit by which a benchmark lies less that way than the best one


def _to_entry(level: float) -> float:
    return 1 + math.log(max(level, LEAST_FOCUS) / MOST_FOCUS) / FOCUS_SPAN


def _to_level(entry: float) -> float:
    return MOST_FOCUS * math.exp(FOCUS_SPAN * (min(max(entry, -1.0), 1.0) - 1))


GEOMETRIC = FocusScale(_to_entry, _to_level, unnamed=-1.0)


def focus_by_skill(direction: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Focus entries [..., B] for a direction [..., D], given the pool's public weights [..., B, D].

    The benchmark that lies most that way gets the highest level. A direction of all zeros gives equal focus.
    """
    along = np.einsum("...d,...bd->...b", direction, weights)  # unlike a product by BLAS, alike in any batch
    return np.maximum(1 + SKILL_GAIN * (along - along.max(axis=-1, keepdims=True)), -1).astype(np.float32)
