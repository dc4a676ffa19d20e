"""The engine: batches of worlds, compiled kernels, luck, policies and the seam. It knows no game.

The names here are what games and policy packages are written with; see docs/extending.md.
"""

from evaleco_env.engine import luck
from evaleco_env.engine.compiled import kernel, observer, rule, scratch
from evaleco_env.engine.config.base import DEFAULT_CONDITION, Conditions, GameConfig
from evaleco_env.engine.config.edits import names_a_setting
from evaleco_env.engine.config.effects import require_effective
from evaleco_env.engine.config.files import read_settings_file, users_path
from evaleco_env.engine.config.frozen import Fraction, Frozen
from evaleco_env.engine.config.scenario import ConfigLike, Scenario
from evaleco_env.engine.game import Codec, View
from evaleco_env.engine.imports import import_named, is_import_path, split_options
from evaleco_env.engine.lanes import affine
from evaleco_env.engine.layout import Layout
from evaleco_env.engine.lineup import Policies, policy_label
from evaleco_env.engine.mechanisms import MechanismsLike
from evaleco_env.engine.policy_names import GamesOwn
from evaleco_env.engine.quantities import Quantity
from evaleco_env.engine.records import BaseWorld, Floats, Ints, Record
from evaleco_env.engine.registry import GameLike, get_game, one_game
from evaleco_env.engine.rewards import Reward, RewardChoice
from evaleco_env.engine.seat import Event, seats_of, select_agents
from evaleco_env.engine.seeds import (
    FIRST_DERIVED_SEED,
    LARGEST_SEED,
    LARGEST_TRAINING_SEED,
    as_seeds,
    following_seeds,
)
from evaleco_env.engine.slices import part
from evaleco_env.engine.task import get_task
from evaleco_env.engine.terms import DISCRETE_ROLES, ROLES
from evaleco_env.engine.usage import MOST_FALLBACKS, total
from evaleco_env.engine.validation import as_numbers

__all__ = [
    "DEFAULT_CONDITION",
    "DISCRETE_ROLES",
    "FIRST_DERIVED_SEED",
    "LARGEST_SEED",
    "LARGEST_TRAINING_SEED",
    "MOST_FALLBACKS",
    "ROLES",
    "BaseWorld",
    "Codec",
    "Conditions",
    "ConfigLike",
    "Event",
    "Floats",
    "Fraction",
    "Frozen",
    "GameConfig",
    "GameLike",
    "GamesOwn",
    "Ints",
    "Layout",
    "MechanismsLike",
    "Policies",
    "Quantity",
    "Record",
    "Reward",
    "RewardChoice",
    "Scenario",
    "View",
    "affine",
    "as_numbers",
    "as_seeds",
    "following_seeds",
    "get_game",
    "get_task",
    "import_named",
    "is_import_path",
    "kernel",
    "luck",
    "names_a_setting",
    "observer",
    "one_game",
    "part",
    "policy_label",
    "read_settings_file",
    "require_effective",
    "rule",
    "scratch",
    "seats_of",
    "select_agents",
    "split_options",
    "total",
    "users_path",
]
