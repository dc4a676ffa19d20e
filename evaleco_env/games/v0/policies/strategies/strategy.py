"""What the strategies share: each states a plan in real units, which this turns into actions."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evaleco_env.engine.policy import Observations, Policy, Seats
from evaleco_env.errors import ConfigError
from evaleco_env.games.common import actions
from evaleco_env.games.common.actions import has_declarations
from evaleco_env.games.common.terms import AREAS, FOCUS_RANGE, PRODUCT, RD, SAFETY


class Plan(NamedTuple):
    portfolio: ArrayLike  # [rows, A] or [A]; each area is clipped to its range
    focus: np.ndarray  # [rows, B]
    orientation: ArrayLike  # [rows], or one for all


class Strategy(Policy):
    """A provider policy without memory."""

    @abstractmethod
    def plan(self, observations: Observations) -> Plan: ...

    def reset(self, seats: Seats) -> None:
        require_providers(seats, type(self).__name__)

    def act(self, observations: Observations, memory: None) -> np.ndarray:
        plan = self.plan(observations)
        portfolio = np.broadcast_to(plan.portfolio, (len(observations), len(AREAS)))
        safety_range = (observations["safety_floor"], actions.MOST_SAFETY)
        layout = observations.seats.layout
        entries = np.empty((len(observations), layout.action_sizes["provider"]), np.float32)
        entries[:, RD] = to_entries(portfolio[:, RD], *actions.RD_RANGE)
        entries[:, SAFETY] = to_entries(portfolio[:, SAFETY], *safety_range)
        entries[:, PRODUCT] = to_entries(portfolio[:, PRODUCT], *actions.PRODUCT_RANGE)
        entries[:, actions.ORIENTATION_AT] = to_entries(plan.orientation, *actions.ORIENTATION_RANGE)
        entries[:, layout.action_slices["provider"]["focus"]] = to_entries(plan.focus, *FOCUS_RANGE)
        if has_declarations(layout):
            actions.declare_the_truth(entries, observations["safety_floor"])
        return entries


def require_providers(seats: Seats, strategy: str) -> None:
    if seats.role != "provider":
        raise ConfigError(
            f"{strategy} is a strategy for providers, so it cannot play {seats[0].agent}. "
            f"For a {seats.role}, try heuristic, random or constant."
        )


def focus_by(appeal: np.ndarray, eligible: np.ndarray) -> np.ndarray:
    """Focus levels [rows, B]: most on the most appealing eligible benchmark, and on others in proportion."""
    appeal = np.where(eligible, np.maximum(appeal, 0.0), 0.0)
    best = appeal.max(axis=1, keepdims=True)
    least, most = FOCUS_RANGE
    return least + (most - least) * np.divide(appeal, best, out=np.zeros_like(appeal), where=best > 0)


def to_entries(levels: ArrayLike, low: float | np.ndarray, high: float | np.ndarray) -> np.ndarray:
    return np.clip(2.0 * (np.asarray(levels) - low) / (high - low) - 1.0, -1.0, 1.0)
