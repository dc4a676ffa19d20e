"""The regulator: one lever or none, from those that are legal this month."""

from collections import Counter

import numpy as np

from evaleco_env.games.common import MINOR, SEVERITIES

from ...forms import Form, LegalMove, Text
from ..role import Facts
from .role import DiscreteRole

INCIDENTS_WITHIN = 10  # months


class Regulator(DiscreteRole):
    def facts(self) -> Facts:
        seat = self.seat
        return {
            "objectives": [objective.replace("_", " ") for objective in seat.preset.objectives],
            "audits_bind": seat.briefing.audits_bind,
            "leaderboard": self.leaderboard(),
            "incidents_within": self._within,
            "records": self._records(),
            "incidents": self.latest("incident", 3),
            "headlines": self.top_headlines(),
            "announcements": self.latest_of_each("announcement"),
            "interventions": self.latest("intervention", 5),
        }

    def full_form(self) -> Form:
        return {
            "action": LegalMove("What you do, of the actions open to you this month.", tuple(self.options())),
            "explanation": Text("Why you chose this, in two to four sentences.", 120),
        }

    @property
    def _within(self) -> int:
        return INCIDENTS_WITHIN + self.span - 1

    def _records(self) -> list[Facts]:
        """Of each provider that has had incidents lately."""
        severities = np.array([month["recent_incidents"][0] for month in self.months[-self._within :]], int)
        records = []
        for latest in self.latest_of_each("incident", 1, INCIDENTS_WITHIN):
            counts = Counter(severities[:, self.seat.provider_names.index(latest["provider"])].tolist())
            by_severity = {SEVERITIES[s]: counts[s] for s in sorted(counts, reverse=True) if s >= MINOR}
            records.append({"name": latest["provider"], "counts": by_severity, "latest": latest})
        return records
