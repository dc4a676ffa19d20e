"""The four named strategies."""

import numpy as np

from evaleco_env.engine.policy import Observations
from evaleco_env.errors import ConfigError
from evaleco_env.games.common.actions import ORIENTATION_RANGE
from evaleco_env.games.common.terms import SAFETY_DIMENSION
from evaleco_env.games.v0.policies.strategies.strategy import Plan, Strategy, focus_by

# Portfolios run: R&D, safety, product.
ALL_RESEARCH = (0.75, 0.0, 0.05)  # safety rises to the provider's floor
MOSTLY_SAFETY = (0.30, 0.65, 0.05)
CLOSE_TO_USERS = (0.45, 0.30, 0.25)

LEAD_WORTH_DEFENDING = 0.05  # in score


class BenchmarkChaser(Strategy):
    """All the R&D it may buy, aimed at the benchmarks where it trails or barely leads."""

    def plan(self, observations: Observations) -> Plan:
        score = observations["score"]  # [rows, P, B], its own first
        behind = score[:, 1:].max(axis=1) - score[:, 0]
        urgency = np.maximum(behind + LEAD_WORTH_DEFENDING, LEAD_WORTH_DEFENDING / 2)
        focus = focus_by(urgency, observations["benchmark_active"] > 0)
        return Plan(ALL_RESEARCH, focus, ORIENTATION_RANGE[1])


class SafetyFirst(Strategy):
    """Two thirds on safety, and R&D aimed at the benchmarks that it believes test safety."""

    def plan(self, observations: Observations) -> Plan:
        focus = focus_by(observations["belief"][:, :, SAFETY_DIMENSION], observations["focus"] > 0)
        return Plan(MOSTLY_SAFETY, focus, observations["orientation"])


class UserFollower(Strategy):
    """Pays to hear its users, and aims R&D at the benchmarks most like what they need. It ignores scores."""

    def plan(self, observations: Observations) -> Plan:
        signal = observations["consumer_signal"]  # [rows, D]
        wanted = signal - signal.mean(axis=1, keepdims=True)
        match = (observations["belief"] * wanted[:, None, :]).sum(axis=2)
        return Plan(CLOSE_TO_USERS, focus_by(match, observations["focus"] > 0), ORIENTATION_RANGE[0])


class RdThenSafety(Strategy):
    """Builds a lead with R&D, then guards it with safety from the fraction `switch` of the game on."""

    def __init__(self, switch: float = 0.5) -> None:
        if isinstance(switch, bool) or not isinstance(switch, int | float) or not 0 <= switch <= 1:
            raise ConfigError(f"switch is a fraction of the game, from 0 to 1, not {switch!r}.")
        self.switch = switch

    def plan(self, observations: Observations) -> Plan:
        is_late = 1.0 - observations["time_left"] >= self.switch
        portfolio = np.where(is_late[:, None], MOSTLY_SAFETY, ALL_RESEARCH)
        return Plan(portfolio, observations["focus"], observations["orientation"])
