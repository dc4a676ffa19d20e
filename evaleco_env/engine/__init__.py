"""The engine: batches of worlds, compiled kernels, luck, policies and the seam. It knows no game.

The names here are what a game of one's own is written with; see docs/extending.md.
"""

from evaleco_env.engine import luck
from evaleco_env.engine.compiled import kernel, observer, rule, scratch
from evaleco_env.engine.config.base import Conditions, GameConfig
from evaleco_env.engine.game import Codec, View
from evaleco_env.engine.quantities import Quantity
from evaleco_env.engine.records import BaseWorld, Floats, Ints, Record
from evaleco_env.engine.rewards import Reward
from evaleco_env.engine.slices import part

__all__ = [
    "BaseWorld",
    "Codec",
    "Conditions",
    "Floats",
    "GameConfig",
    "Ints",
    "Quantity",
    "Record",
    "Reward",
    "View",
    "kernel",
    "luck",
    "observer",
    "part",
    "rule",
    "scratch",
]
