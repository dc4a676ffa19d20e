"""evaleco: the AI evaluation ecosystem as a PettingZoo and Gymnasium environment.

Public are the names below, and those that `ecosystem_v0` and `wrappers` export. The subpackages are internal.
"""

from evaleco_env import ecosystem_v0, wrappers
from evaleco_env.config.conditions import CONDITIONS
from evaleco_env.config.scenario import make_config
from evaleco_env.config.schema import Config
from evaleco_env.envs.players import Players
from evaleco_env.envs.registration import register_ids as _register_ids
from evaleco_env.envs.rollouts import rollout
from evaleco_env.envs.trace import Trace
from evaleco_env.errors import ActionError, ConfigError, EpisodeError, EvalEcoError, PolicyError
from evaleco_env.rules.threads import set_threads
from evaleco_env.seats.policy import Decisions, Observations, Policy, Seats
from evaleco_env.seats.policy_names import make_policy
from evaleco_env.seats.seat import Seat
from evaleco_env.seats.seeds import uniform_draws
from evaleco_env.version import __version__

__all__ = [
    "CONDITIONS",
    "ActionError",
    "Config",
    "ConfigError",
    "Decisions",
    "EpisodeError",
    "EvalEcoError",
    "Observations",
    "Players",
    "Policy",
    "PolicyError",
    "Seat",
    "Seats",
    "Trace",
    "__version__",
    "ecosystem_v0",
    "make_config",
    "make_policy",
    "rollout",
    "set_threads",
    "uniform_draws",
    "wrappers",
]

_register_ids()
