"""Steps a second, as ratios to MPE2's `simple_spread` with 3 agents, measured in the same run.

    python benchmarks/speed.py

MPE2 plays another game, so it is a yardstick and not a rival. The contenders take turns, and each keeps its
median. Actions are drawn beforehand; resets, observations and infos are included.
"""

import statistics
import sys
import time
from collections.abc import Callable
from itertools import cycle
from typing import Any

import gymnasium
from mpe2 import simple_spread_v4

from evaleco_env import ecosystem_v0

TURNS = 5
SECONDS_PER_TURN = 1.0
PREPARED_ACTIONS = 16
WORLDS = 1024

Episode = Callable[[], int]
"""Plays one whole episode, and returns how many environment steps that was."""


def parallel_episodes(env: Any) -> Episode:
    env.reset(seed=0)
    actions = cycle(
        [{agent: env.action_space(agent).sample() for agent in env.agents} for _ in range(PREPARED_ACTIONS)]
    )

    def play() -> int:
        env.reset()
        steps = 0
        while env.agents:
            env.step(next(actions))
            steps += 1
        return steps

    return play


def vector_episodes(env: Any) -> Episode:
    actions = cycle([env.action_space.sample() for _ in range(PREPARED_ACTIONS)])
    env.reset(seed=0)

    def play() -> int:
        env.reset()
        steps, over = 0, False
        while not over:
            over = env.step(next(actions))[2].all()
            steps += env.num_envs
        return steps

    return play


def steps_per_second(play: Episode) -> float:
    steps, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < SECONDS_PER_TURN:
        steps += play()
    return steps / elapsed


def main() -> int:
    vector_env = gymnasium.make_vec("evaleco_env:EvalEco/Provider-v0", num_envs=WORLDS)
    contenders = {  # each with the least ratio that it must reach; the yardstick is first
        "MPE2 simple_spread, 3 agents": (parallel_episodes(simple_spread_v4.parallel_env(N=3)), 1),
        "ParallelEnv, 13 agents": (parallel_episodes(ecosystem_v0.parallel_env()), 4),
        f"Vector environment, {WORLDS:,} worlds": (vector_episodes(vector_env), 15),
    }
    for play, _ in contenders.values():
        play()  # compiles, or loads from the cache
    turns = [[steps_per_second(play) for play, _ in contenders.values()] for _ in range(TURNS)]
    rates = [statistics.median(each) for each in zip(*turns, strict=True)]

    print(f"{'':36}{'steps/s':>10}{'ratio':>8}{'floor':>7}")
    missed = False
    for (name, (_, floor)), rate in zip(contenders.items(), rates, strict=True):
        ratio = rate / rates[0]
        missed |= ratio < floor
        print(f"{name:36}{rate:10,.0f}{ratio:8.1f}{floor:7}{'  MISSED' * (ratio < floor)}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
