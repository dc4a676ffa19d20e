"""Whether the simulation agrees with the real leaderboards, by one criterion that no data changes."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from evaleco_env.studies.validation.measures import ROUNDING, History, Splits
from evaleco_env.studies.validation.real import Real
from evaleco_env.studies.validation.simulated import Simulated

FACTOR = 1.5
CORRELATION_DISTANCE = 0.10
FEWEST_BENCHMARKS = 3
USUAL_RANGE = (0.05, 0.95)

CRITERION = (
    f"A measure agrees if the real and simulated medians over benchmarks are within a factor of {FACTOR}, "
    f"or for a correlation within {CORRELATION_DISTANCE:.2f}. It needs {FEWEST_BENCHMARKS} real benchmarks, "
    "or one pair of splits. This is a rule of thumb, not a test of significance."
)


@dataclass(frozen=True)
class Comparison:
    """One measure, with a value for each benchmark that has one."""

    measure: str
    real: np.ndarray
    simulated: np.ndarray
    is_correlation: bool = False
    watched: tuple[list[int], list[int]] | None = None  # for a waiting time: each benchmark's last month

    @property
    def medians(self) -> tuple[float, float]:
        if self.watched:
            return _median_wait(self.real, self.watched[0]), _median_wait(self.simulated, self.watched[1])
        return _median(self.real), _median(self.simulated)

    @property
    def usual_range(self) -> tuple[float, float]:
        """Where nine in ten simulated benchmarks lie."""
        low, high = np.quantile(self.simulated, USUAL_RANGE, method="inverted_cdf")
        return float(low), float(high)

    @property
    def verdict(self) -> str:
        real, simulated = self.medians
        if len(self.real) < (1 if self.is_correlation else FEWEST_BENCHMARKS):
            return "no verdict: too little real data"
        if len(self.simulated) == 0:
            return "no verdict: nothing simulated to compare"
        if np.isinf(real) and np.isinf(simulated):
            return "no verdict: most never get there"
        if self.is_correlation:
            agrees = abs(real - simulated) <= CORRELATION_DISTANCE
        else:
            agrees = max(real, simulated) <= FACTOR * min(real, simulated)
        return "agrees" if agrees else f"disagrees: simulated is {'higher' if simulated > real else 'lower'}"


_OF_HISTORIES = {
    "Frontier progress, points a year": History.progress,
    "Months between records": History.months_between_records,
    "Months between a lab's records": History.months_between_lab_records,
}
_OF_SPLITS = {
    "Public-private correlation": Splits.correlation,
    "Correlation at equal dates": Splits.correlation_at_equal_dates,
}


def compare(real: Real, simulated: Simulated) -> list[Comparison]:
    of_histories = [
        Comparison(name, _known(map(measure, real.histories)), _known(map(measure, simulated.histories)))
        for name, measure in _OF_HISTORIES.items()
    ]
    saturation = Comparison(
        "Months to saturation",
        _known(map(History.months_to_saturation, real.histories)),
        _known(map(History.months_to_saturation, simulated.histories)),
        watched=(_last_months(real.histories), _last_months(simulated.histories)),
    )
    of_splits = [
        Comparison(name, _known(map(measure, real.splits)), _known(map(measure, simulated.splits)), True)
        for name, measure in _OF_SPLITS.items()
    ]
    return [*of_histories, saturation, *of_splits]


def _last_months(histories: list[History]) -> list[int]:
    return [len(history.frontier) - 1 for history in histories]


def _median_wait(months: np.ndarray, watched: list[int]) -> float:
    """Kaplan and Meier's median: a benchmark that has not got there counts only while it was watched."""
    last, waiting = np.minimum(months, watched), 1.0
    for month in np.unique(months[np.isfinite(months)]):
        waiting *= 1 - (months == month).sum() / (last >= month).sum()
        if waiting <= 0.5 + ROUNDING:
            return float(month)
    return np.inf if len(months) else np.nan


def _known(values: Iterable[float]) -> np.ndarray:
    return np.array([value for value in values if not np.isnan(value)])


def _median(values: np.ndarray) -> float:
    return float(np.median(values)) if len(values) else np.nan
