"""The benchmark game: the same ecosystem, redesigned so that a policy must look before it acts.

Users' tastes shift, the leaderboard rotates, fast R&D leaves hidden flaws, and any incident shrinks the whole
market. It is a designed game, and makes no empirical claim. docs/v1.md defines it, and docs/environment.md
lists the arguments.
"""

import warnings

from evaleco_env.envs.registration import register_game
from evaleco_env.games.v1.config import Config
from evaleco_env.games.v1.game import GAME

__all__ = ["Config", "batched_env", "env", "parallel_env"]

_forms = register_game(GAME, "EvalEco")
parallel_env, env, batched_env = _forms.parallel_env, _forms.env, _forms.batched_env

# Gymnasium takes a higher version for a replacement, and v0 is another game.
warnings.filterwarnings("ignore", r".*The environment EvalEco/\w+-v0 is out of date", DeprecationWarning)
