"""What is measured. Real and simulated leaderboards take one form and go through the same functions."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evaleco_env.statistics import correlation

FEWEST_MONTHS = 12
RECORD_MARGIN = 0.01
SATURATION_MONTHS = 6
SATURATION_GAIN = 0.04  # the paper's 0.02 a round over two rounds, which in its validation last 91 days
ROUNDING = 1e-9


@dataclass(frozen=True)
class History:
    """One benchmark's best scores so far, by month."""

    name: str
    frontier: np.ndarray  # [month]
    labs: list[np.ndarray]  # each [month], from the lab's first score on

    def progress(self) -> float:
        """Points a year."""
        return float(100 * 12 * (self.frontier[-1] - self.frontier[0]) / (len(self.frontier) - 1))

    def months_between_records(self, margin: float = RECORD_MARGIN) -> float:
        return _mean(record_gaps(self.frontier, margin))

    def lab_gaps(self, margin: float = RECORD_MARGIN) -> list[int]:
        return [gap for best in self.labs for gap in record_gaps(best, margin)]

    def months_between_lab_records(self) -> float:
        return _mean(self.lab_gaps())

    def months_to_saturation(self) -> float:
        """When the frontier has first all but stalled for half a year. Infinite if it never has."""
        gains = self.frontier[SATURATION_MONTHS:] - self.frontier[:-SATURATION_MONTHS]
        stalled = np.flatnonzero(gains < SATURATION_GAIN - ROUNDING)
        return float(stalled[0] + SATURATION_MONTHS) if len(stalled) else np.inf


class Splits(NamedTuple):
    """The same models' scores on a public and a private split."""

    name: str
    public: np.ndarray  # [model]
    private: np.ndarray  # [model]
    month: np.ndarray  # [model]

    def correlation(self) -> float:
        return float(correlation(self.public, self.private))

    def correlation_at_equal_dates(self) -> float:
        """What remains when each split's linear trend over time is taken out."""
        if len(self.month) == 0:
            return np.nan
        time = np.column_stack([np.ones(len(self.month)), self.month - self.month.mean()])
        scores = np.column_stack([self.public, self.private])
        residuals = scores - time @ np.linalg.lstsq(time, scores, rcond=None)[0]
        return float(correlation(*residuals.T))


def record_gaps(best: np.ndarray, margin: float) -> list[int]:
    """Months between records. The first score is one, and so is any that beats the last by `margin`."""
    gaps, held_since = [], 0
    scores = best.tolist()
    for month, score in enumerate(scores):
        if score - scores[held_since] >= max(margin - ROUNDING, ROUNDING):
            gaps.append(month - held_since)
            held_since = month
    return gaps


def _mean(gaps: list[int]) -> float:
    return sum(gaps) / len(gaps) if gaps else np.nan
