"""Quick arithmetic. A plain Python number would widen a float32, and so halve the speed of a loop."""

from collections.abc import Callable

import numpy as np

from evaleco_env.engine import luck
from evaleco_env.engine.compiled import rule

single: Callable[[float], float] = np.float32  # type: ignore[assignment]
ZERO, ONE = single(0), single(1)

_SQUARINGS = 6
_PART, _HALF, _SIXTH, _24TH, _LARGEST = map(single, (2**-_SQUARINGS, 1 / 2, 1 / 6, 1 / 24, 30))
_QUARTER_BITS, _QUARTER = 16, 2**16 - 1


@rule
def exp(value: float) -> float:
    """To 4 digits for |value| <= 10, and level beyond 30. It compiles to vector instructions."""
    x = min(max(value, -_LARGEST), _LARGEST) * _PART
    result = ONE + x * (ONE + x * (_HALF + x * (_SIXTH + x * _24TH)))
    for _ in range(_SQUARINGS):
        result *= result
    return result


@rule
def noise(key: np.uint64, index: int) -> float:
    """Nearly normal, with mean 0 and variance 1, at a quarter of the cost: the sum of four uniform draws."""
    bits, total = np.int64(luck.branch(key, index)), np.int64(0)
    for quarter in range(4):
        total += (bits >> quarter * _QUARTER_BITS) & _QUARTER
    return float(total - 2 * _QUARTER) * (3**0.5 / _QUARTER)
