"""One seed of a trace, seen from the graded seat."""

import numpy as np

from evaleco_env.engine.trace import Trace

GRADE_QUANTITIES = (
    "market_share",
    "score",
    "satisfaction",
    "market_satisfaction",
    "incident_severity",
    "incident_cost",
    "revenue",
    "funder_payoff",
    "portfolio",
    "segment_fraction",
    "intervention",
    "intervention_target",
    "trust",
    "stakes",
)
"""What a trace needs to have recorded to be graded."""


class Episode:
    """`episode["market_share"]` is [round, P]. Round 0 comes before any decision."""

    def __init__(self, trace: Trace, row: int, agent: str) -> None:
        self.trace, self._row = trace, row
        self.role, _, number = agent.partition("_")
        self.index = int(number)
        self.rewards: np.ndarray = trace.rewards[agent][row]  # [step]; step 0 plays round 1

    def __getitem__(self, quantity: str) -> np.ndarray:
        return self.trace.quantities[quantity][self._row]

    def own(self, quantity: str) -> np.ndarray:
        """The seat's own entry in the rounds that it played: [step, ...]."""
        return self[quantity][1:, self.index]

    def over_users(self, values: np.ndarray) -> float:
        """The mean of [round, P] over the rounds played, with providers weighed by their share."""
        return float((values * self["market_share"]).sum(axis=1)[1:].mean())

    @property
    def trust(self) -> np.ndarray:
        """The average consumer's trust in the leaderboard: [round]."""
        fraction = self["segment_fraction"]
        return (self["trust"] * fraction).sum(axis=1) / fraction.sum(axis=1)
