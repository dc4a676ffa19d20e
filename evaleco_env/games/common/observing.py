"""Small rules for writing observations."""

import numpy as np

from evaleco_env.engine.compiled import rule
from evaleco_env.engine.records import BaseWorld
from evaleco_env.games.common.terms import NEVER

ROSTER_ORDER = 0  # putting the first provider first changes nothing


@rule
def listed_at(place: int, first: int, count: int) -> int:
    """Who is at `place` in the roster turned to start at `first`. In a ring, no seat's view is special."""
    return first + place - (count if first + place >= count else 0)


@rule
def one_hot(target: np.ndarray, index: int) -> None:
    """All zeros if `index` is NONE."""
    for i in range(len(target)):
        target[i] = i == index


@rule
def recency(world: BaseWorld, last_round: int) -> float:
    return 0.0 if last_round == NEVER else 1.0 / (world.t - last_round)
