"""What `random` and the blind plans earn in each episode of the suite. `store` is for a new version."""

from functools import cache
from pathlib import Path

import numpy as np

from evaleco_env.engine.task import Task
from evaleco_env.envs.rollouts import play
from evaleco_env.games.suite import SUITE

DECIMALS = 5  # of every episode's value, an anchor's or a contender's
_PATH = Path(__file__).with_suffix(".npz")


@cache
def anchors(scenario: str, seeds: str) -> np.ndarray:
    """[random or blind, episode]."""
    with np.load(_PATH) as stored:
        return stored[f"{seeds} {scenario}"] / 10**DECIMALS


def played(task: Task, seeds: range) -> np.ndarray:
    lineups = map(task.lineup, ("random", SUITE.blind[task.name]))
    return np.round(
        [task.measured(play(task.scenario(), seeds, each, record=())) for each in lineups], DECIMALS
    )


def store(*splits: str) -> None:
    arrays = {
        f"{seeds} {task.name}": np.rint(played(task, SUITE.seeds(seeds)) * 10**DECIMALS).astype(np.int32)
        for seeds in splits
        for task in SUITE.tasks()
    }
    np.savez_compressed(_PATH, **arrays)
