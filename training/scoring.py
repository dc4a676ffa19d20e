"""Scoring a policy in the game that it is trained for, always against frozen opponents."""

from collections.abc import Iterable

import numpy as np

from evaleco_env.engine.policy import PolicyLike
from evaleco_env.envs.rollouts import play

from .recipe import Training


def mean_rewards(training: Training, policy: PolicyLike, seeds: Iterable[int]) -> np.ndarray:
    """The mean reward per step on each seed, averaged over the conditions.

    Shares sum to 1, so a self-play network is not scored against itself: it takes each seat in turn, with
    the heuristic in the other providers', and the seats are averaged too.
    """
    seeds, reward = list(seeds), {training.role: training.reward_name}
    return np.mean(
        [
            play(scenario, seeds, {**training.opponents, agent: policy}, reward, ())
            .rewards[agent]
            .mean(axis=1)
            for scenario in training.scenarios
            for agent in training.agents
        ],
        axis=0,
    )
