"""The heuristic evaluator introduces the benchmark that best covers what the suite neglects."""

import numpy as np

from evaleco_env.engine.policy import Observations, Seats
from evaleco_env.games.common.actions import NO_MOVE, introduction_move
from evaleco_env.games.common.terms import TIE_MARGIN


def new_memory(seats: Seats) -> None:
    return None


def act(observations: Observations, memory: None) -> np.ndarray:
    if not observations["deciding"].any():
        return np.full(len(observations), NO_MOVE)
    weights = observations["weights"]  # [rows, B, D]
    coverage = (observations["benchmark_active"][:, :, None] * weights).sum(axis=1)
    shortfall = np.maximum(0, observations["coming_needs"] - coverage / coverage.sum(axis=1, keepdims=True))
    moves = introduction_move(0) + np.arange(weights.shape[1])
    available = observations.action_mask[:, moves]
    fit = np.where(available, (weights * shortfall[:, None]).sum(axis=2), -1.0)
    earliest_best = (fit >= fit.max(axis=1, keepdims=True) - TIE_MARGIN).argmax(axis=1)
    return np.where(available.any(axis=1), moves[earliest_best], NO_MOVE)
