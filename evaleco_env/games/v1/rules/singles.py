"""Arithmetic that stays in float32, where a plain Python number would widen it and halve its speed."""

import numpy as np

from evaleco_env.engine.compiled import rule

single = np.float32
ZERO, ONE = single(0), single(1)

_SQUARINGS = 6
_PART, _HALF, _SIXTH, _24TH, _LARGEST = map(single, (2**-_SQUARINGS, 1 / 2, 1 / 6, 1 / 24, 30))


@rule
def exp(value: single) -> single:
    """To 4 digits for |value| <= 10, and level beyond 30. It compiles to vector instructions."""
    x = min(max(value, -_LARGEST), _LARGEST) * _PART
    result = ONE + x * (ONE + x * (_HALF + x * (_SIXTH + x * _24TH)))
    for _ in range(_SQUARINGS):
        result *= result
    return result
