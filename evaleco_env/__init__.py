"""evaleco: the AI evaluation ecosystem as a PettingZoo and Gymnasium environment.

Public are the names below, and those that the games and `wrappers` export. The subpackages are internal.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING, Any

from evaleco_env import ecosystem_v0, ecosystem_v1, wrappers
from evaleco_env.engine.config.scenario import make_config
from evaleco_env.engine.game import Game
from evaleco_env.engine.measure import Measure
from evaleco_env.engine.mechanisms import Field, Mechanism
from evaleco_env.engine.policy import Decisions, Observations, Policy, Seats
from evaleco_env.engine.policy_names import make_policy
from evaleco_env.engine.seat import Seat
from evaleco_env.engine.seeds import uniform_draws
from evaleco_env.engine.task import Task
from evaleco_env.engine.threads import set_threads
from evaleco_env.engine.trace import Trace
from evaleco_env.engine.usage import Usage
from evaleco_env.envs.players import Players
from evaleco_env.envs.registration import register_game
from evaleco_env.envs.rollouts import rollout
from evaleco_env.errors import (
    ActionError,
    ConfigError,
    EpisodeError,
    EvalEcoError,
    MechanismError,
    PolicyError,
)
from evaleco_env.games.common.measures import MEASURES
from evaleco_env.games.common.sizes import Sizes
from evaleco_env.games.suite import SUITE
from evaleco_env.games.v0.config.conditions import CONDITIONS
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.tasks import TASKS
from evaleco_env.version import __version__

if TYPE_CHECKING:
    from evaleco_env.evaluation.benchmark import benchmark
    from evaleco_env.evaluation.comparison import compare
    from evaleco_env.evaluation.exports import export_marl_eval, export_minari, export_rliable
    from evaleco_env.evaluation.grading import grade
    from evaleco_env.evaluation.sweep import sweep
    from evaleco_env.runs.dashboard.page import draw_dashboard
    from evaleco_env.runs.reader import read_run

__all__ = [
    "CONDITIONS",
    "MEASURES",
    "SUITE",
    "TASKS",
    "ActionError",
    "Config",
    "ConfigError",
    "Decisions",
    "EpisodeError",
    "EvalEcoError",
    "Field",
    "Game",
    "Measure",
    "Mechanism",
    "MechanismError",
    "Observations",
    "Players",
    "Policy",
    "PolicyError",
    "Seat",
    "Seats",
    "Sizes",
    "Task",
    "Trace",
    "Usage",
    "__version__",
    "benchmark",
    "compare",
    "draw_dashboard",
    "ecosystem_v0",
    "ecosystem_v1",
    "export_marl_eval",
    "export_minari",
    "export_rliable",
    "grade",
    "make_config",
    "make_policy",
    "read_run",
    "register_game",
    "rollout",
    "set_threads",
    "sweep",
    "uniform_draws",
    "wrappers",
]

_ON_FIRST_USE = {
    "benchmark": "evaluation.benchmark",
    "compare": "evaluation.comparison",
    "draw_dashboard": "runs.dashboard.page",
    "export_marl_eval": "evaluation.exports",
    "export_minari": "evaluation.exports",
    "export_rliable": "evaluation.exports",
    "grade": "evaluation.grading",
    "read_run": "runs.reader",
    "sweep": "evaluation.sweep",
}


def __getattr__(name: str) -> Any:
    """The tools, which an environment alone should not wait for."""
    if name not in _ON_FIRST_USE:
        raise AttributeError(f"module 'evaleco_env' has no attribute {name!r}")
    return getattr(_import_module(f"evaleco_env.{_ON_FIRST_USE[name]}"), name)
