"""Providers that are made of others: drawn from several strategies, or switching between two."""

from collections.abc import Callable, Sequence

import numpy as np

from evaleco_env.engine.policy import Observations, Policy, Seats
from evaleco_env.engine.seeds import policy_keys, uniform_draws
from evaleco_env.games.common.terms import LEVERS
from evaleco_env.games.v1.policies.feedback import Feedback

PROVOKING_ATTENTION = 0.3  # more than a minor incident draws
THRIVING_ADOPTION = 0.4
WATCHED_ROUNDS = 2
_WATCHING = [LEVERS.index(lever) for lever in ("disclosure", "audit")]


class Mixed(Feedback):
    """Each seat draws one of the strategies for an episode, so that a seat's number says nothing of it."""

    def __init__(self, strategies: Sequence[Feedback], alike: bool) -> None:
        super().__init__("mixed", {})
        self.strategies, self.alike = strategies, alike

    def reset(self, seats: Seats) -> np.ndarray:
        keys, zeros = seats.keys, np.zeros(len(seats), np.int64)
        if self.alike and seats.seeds is not None:
            keys = policy_keys(seats.seeds, seats.role, zeros)
        draws = uniform_draws(keys, zeros, 1)[:, 0]
        memories = np.stack([each.reset(seats) for each in self.strategies])
        return memories[(draws * len(memories)).astype(int), np.arange(len(seats))]


class Switching(Policy):
    """Plays `then` in the rounds in which `when` holds, and `usually` in the others."""

    game_id = Feedback.game_id

    def __init__(self, usually: Feedback, when: Callable[[Observations], np.ndarray], then: Feedback) -> None:
        self.strategies, self.when = (usually, then), when

    def reset(self, seats: Seats) -> np.ndarray:
        return np.stack([each.reset(seats) for each in self.strategies], axis=1)

    def act(self, observations: Observations, memory: np.ndarray) -> np.ndarray:
        switched, rows = self.when(observations).astype(int), np.arange(len(memory))
        playing = memory[rows, switched]
        actions = self.strategies[0].act(observations, playing)  # the coefficients are in the memory
        memory["estimate"] = playing["estimate"][:, None]
        return actions


def is_provoked(observations: Observations) -> np.ndarray:
    return observations["attention"][:, 1:].max(axis=1) > PROVOKING_ATTENTION


def is_thriving(observations: Observations) -> np.ndarray:
    return observations["adoption"] > THRIVING_ADOPTION


def is_watched(observations: Observations) -> np.ndarray:
    return observations["lever_recency"][:, _WATCHING].max(axis=1) >= 1 / WATCHED_ROUNDS
