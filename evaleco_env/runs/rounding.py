"""Arrays as the plain, named and rounded numbers of a run's files."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

DECIMALS = 4


def rounded(values: ArrayLike) -> Any:
    """A float, or nested lists of them."""
    return (np.round(np.asarray(values, np.float64), DECIMALS) + 0.0).tolist()  # + 0.0 turns -0.0 into 0.0


def named(values: ArrayLike, *axes: Sequence[str]) -> dict[str, Any]:
    """Rounded values as nested dicts, with one list of names for each axis."""
    return _nest(rounded(values), axes)


def _nest(values: list[Any], axes: tuple[Sequence[str], ...]) -> dict[str, Any]:
    inner = values if len(axes) == 1 else [_nest(each, axes[1:]) for each in values]
    return dict(zip(axes[0], inner, strict=True))
