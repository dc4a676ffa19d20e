"""The dynamic evaluator: at each review it introduces a benchmark, retires one, or does neither."""

from itertools import pairwise

import numpy as np

from ...diary import Month
from ...forms import Form, LegalMove, Text
from ..role import Facts
from .role import DiscreteRole

RETIREMENTS_LISTED = 5


class Evaluator(DiscreteRole):
    def facts(self) -> Facts:
        now, seat = self.now, self.seat
        last_review = self.last_asked or self.months[0]
        offered = [each["benchmark"] for each in self.options().values() if each["move"] == "introduce"]
        return {
            "most_benchmarks": seat.briefing.max_benchmarks,
            "since": last_review.number,
            "suite": [
                self._standing(b, last_review) for b in np.flatnonzero(now["benchmark_active"]).tolist()
            ],
            "correlation": _rank_correlation(now["composite"][self.present], now["share"][self.present]),
            "retirements": self._retirements()[-RETIREMENTS_LISTED:],
            "pool": [self._entry(seat.benchmark_names.index(name)) for name in offered],
            "headlines": self.top_headlines(),
            "interventions": self.latest("intervention", 4),
        }

    def full_form(self) -> Form:
        return {
            "action": LegalMove("What you do at this review.", tuple(self.options())),
            "explanation": Text("Why you chose this.", 180),
        }

    def _entry(self, b: int) -> Facts:
        briefing = self.seat.briefing
        return {
            "name": self.seat.benchmark_names[b],
            "description": briefing.benchmark_descriptions[b],
            "tags": list(briefing.benchmark_tags[b]),
        }

    def _standing(self, b: int, last_review: Month) -> Facts:
        """The change is since the last review, or since the benchmark's first scores if those came later."""
        later = [
            month["score"][self.present, b] for month in self.months if month.number >= last_review.number
        ]
        scores = [each for each in later if each.any()]
        return {
            **self._entry(b),
            "arrival": self.arrival(b),
            "mean": float(scores[-1].mean()) if scores else None,
            "change": float((scores[-1] - scores[0]).mean()) if scores else None,
            "spread": float(np.ptp(scores[-1])) if scores else None,
        }

    def _retirements(self) -> list[Facts]:
        names, retirements = self.seat.benchmark_names, []
        for before, month in pairwise(self.months):
            arrived = np.flatnonzero(month["benchmark_active"] > before["benchmark_active"])
            for b in np.flatnonzero(month["benchmark_retired"] > before["benchmark_retired"]):
                replaced_by = names[arrived[0]] if len(arrived) else None
                retirements.append({"name": names[b], "month": month.number, "replaced_by": replaced_by})
        return retirements


def _rank_correlation(first: np.ndarray, second: np.ndarray) -> float | None:
    """Spearman's, or None if either side is all ties.

    Records find a reply by its prompt, in which `statistics.rank_correlation` would round 0.125 otherwise.
    """
    ranks = [np.sign(values[:, None] - values).sum(axis=1) for values in (first, second)]
    return float(np.corrcoef(*ranks)[0, 1]) if all(each.any() for each in ranks) else None
