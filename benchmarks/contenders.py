"""What the speed benchmarks time: environments and PPO, each as a function that plays for a moment."""

import shutil
import statistics
import subprocess
import time
import tracemalloc
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector.utils import batch_space

from evaleco_env import make_config

FIRST_RELEASE = "330d182"
TURNS = 7
SECONDS_PER_TURN = 1.0
PREPARED_ACTIONS = 16

Play = Callable[[], int]
"""Plays at least one whole episode, and returns how many environment steps that was."""


@contextmanager
def first_release() -> Iterator[Path | None]:
    """A folder with its source, or None without git or that commit."""
    with TemporaryDirectory() as folder:
        command = ["git", "archive", "-o", f"{folder}/release.zip", FIRST_RELEASE]
        if not shutil.which("git") or subprocess.run(command, cwd=Path(__file__).parent.parent).returncode:
            yield None
        else:
            shutil.unpack_archive(f"{folder}/release.zip", folder)
            yield Path(folder)


def large_world(game: str) -> dict[str, Any]:
    """Five times the providers and the rounds."""
    usual = make_config(game=game)
    names = [provider.name for provider in usual.providers]
    providers = {f"{name} {copy}": {"like": name} for copy in range(1, 5) for name in names}
    return {"providers": providers, "rounds": 5 * usual.rounds}


def parallel_episodes(env: Any) -> Play:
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


def batched_episodes(env: Any) -> Play:
    def sampled(role: str) -> np.ndarray:
        space = batch_space(batch_space(env.action_spaces[role], len(env.agents[role])), env.num_worlds)
        return np.asarray(space.sample())

    actions = cycle([{role: sampled(role) for role in env.agents} for _ in range(PREPARED_ACTIONS)])
    env.reset(seed=0)

    def play() -> int:
        steps = env.num_worlds
        while not env.step(next(actions))[2].all():  # the last step starts the next episode
            steps += env.num_worlds
        return steps

    return play


def vector_env(worlds: int, game: str = "v0", **settings: Any) -> Any:
    return gymnasium.make_vec(f"evaleco_env:EvalEco/Provider-{game}", num_envs=worlds, **settings)


def vector_episodes(env: Any, prepared_actions: int = PREPARED_ACTIONS) -> Play:
    actions = cycle([env.action_space.sample() for _ in range(prepared_actions)])
    env.reset(seed=0)

    def play() -> int:
        env.reset()
        steps, over = 0, False
        while not over:
            over = env.step(next(actions))[2].all()
            steps += env.num_envs
        return steps

    return play


def peak_bytes(worlds: int, **settings: Any) -> int:
    """The most memory that a vector environment holds, from its making to the end of an episode."""
    vector_episodes(vector_env(1, **settings))()  # what is loaded or compiled once is not counted
    tracemalloc.start()  # NumPy reports its arrays to it, and the compiled rules allocate nothing
    try:
        vector_episodes(vector_env(worlds, **settings), prepared_actions=1)()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def median_rates(contenders: Mapping[str, Play]) -> dict[str, float]:
    """Steps a second. The contenders take turns, so that a slow moment of the machine falls on all."""
    for play in contenders.values():
        play()  # compiles, or loads from the cache
    turns = [[_rate(play) for play in contenders.values()] for _ in range(TURNS)]
    return dict(zip(contenders, map(statistics.median, zip(*turns, strict=True)), strict=True))


def _rate(play: Play) -> float:
    steps, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < SECONDS_PER_TURN:
        steps += play()
    return steps / elapsed
