"""Policies that ignore the world: one acts at random, the other always does the same."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from evaleco_env import ActionError, ConfigError, Observations, Policy, Seat, Seats, uniform_draws
from evaleco_env.engine import DISCRETE_ROLES, GamesOwn
from evaleco_env.games.common import AREAS

from .decisions import TOLERANCE, encode_exactly, require_effect
from .plans.schedule import when_legal


class Heuristic(GamesOwn):
    """The rule that the game gives each role, deciding from observations alone."""

    def __init__(self) -> None:
        super().__init__("heuristic")


class Random(Policy):
    """Uniform over the action box, or over the legal moves. The episode's seed fixes its choices."""

    def act(self, observations: Observations, memory: None) -> np.ndarray:
        seats = observations.seats
        draws = uniform_draws(seats.keys, observations["round_number"], seats.layout.action_sizes[seats.role])
        if seats.role in DISCRETE_ROLES:
            return (draws * observations.action_mask).argmax(axis=1)
        return (2 * draws - 1).astype(np.float32)


class Constant(Policy):
    """The same action in every round; by default the centre of the box, or no move.

    Give an action, a named decision, or the parts of one as keywords: `Constant(rd=0.7, safety=0.2,
    product=0.1)` or `Constant(lever="audit")`. A regulator or an evaluator moves whenever its move is legal.
    """

    def __init__(self, action: Any = None, **decision: Any) -> None:
        if action is not None and decision:
            raise ConfigError("Give a constant policy an action or the parts of a decision, not both.")
        if portfolio := {area: decision.pop(area) for area in AREAS if area in decision}:
            if "portfolio" in decision:
                raise ConfigError("Give a constant policy a portfolio or its areas, not both.")
            decision["portfolio"] = portfolio
        self.action = decision or action

    def reset(self, seats: Seats) -> np.ndarray:
        return seats.each(self._action_for)

    def act(self, observations: Observations, memory: np.ndarray) -> np.ndarray:
        if observations.role in DISCRETE_ROLES:
            return when_legal(memory, observations.action_mask)
        if isinstance(self.action, Mapping) and not observations["round_number"].any():
            require_effect(self.action, observations)
        return memory

    def _action_for(self, seat: Seat) -> np.ndarray:
        dtype = np.int64 if seat.role in DISCRETE_ROLES else np.float32
        if self.action is None:
            return np.zeros(seat.layout.action_shape(seat.role), dtype)
        if isinstance(self.action, Mapping):
            return np.asarray(encode_exactly(seat, self.action), dtype)
        seat.decode(self.action)  # raises unless it is an action for this seat
        if seat.role not in DISCRETE_ROLES and np.abs(self.action).max() > 1 + TOLERANCE:
            raise ActionError(f"The entries of a constant action of {seat.agent} must be from -1 to 1.")
        return np.asarray(self.action, dtype)
