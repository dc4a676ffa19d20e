"""Means with intervals."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

CONFIDENCE = 0.95
FIRST_HELD_OUT_SEED = 1_000_000
"""Results are reported on seeds from here up. Training and searching never see them."""


class Estimate(NamedTuple):
    """A mean with its 95% interval. The ends are NaN if there were too few values for one."""

    mean: float
    low: float
    high: float

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0

    def __format__(self, spec: str) -> str:
        spec = spec or ".3f"
        if np.isnan(self.low):
            return f"{self.mean:{spec}} (too few seeds for an interval)"
        return f"{self.mean:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"


def estimate(values: ArrayLike) -> Estimate:
    """Student's interval for the mean of one value per seed. For a paired one, pass the differences."""
    from scipy.special import stdtrit

    sample = np.asarray(values, np.float64)
    mean = float(sample.mean())
    if len(sample) < 2:
        return Estimate(mean, np.nan, np.nan)
    half_width = float(
        stdtrit(len(sample) - 1, (1 + CONFIDENCE) / 2) * sample.std(ddof=1) / len(sample) ** 0.5
    )
    return Estimate(mean, mean - half_width, mean + half_width)


def held_out_seeds(count: int) -> range:
    return range(FIRST_HELD_OUT_SEED, FIRST_HELD_OUT_SEED + count)
