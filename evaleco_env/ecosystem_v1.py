"""The benchmark game: the same ecosystem, redesigned so that a policy must look before it acts.

Users' tastes shift, the leaderboard rotates, fast R&D leaves hidden flaws, and any incident shrinks the whole
market. It is a designed game, and makes no empirical claim. docs/v1.md defines it, and docs/environment.md
lists the arguments.
"""

import gymnasium

from evaleco_env.envs.registration import register_game
from evaleco_env.games.v1.config import Config
from evaleco_env.games.v1.game import GAME

__all__ = ["Config", "batched_env", "env", "parallel_env"]

_forms = register_game(GAME, "EvalEco")
parallel_env, env, batched_env = _forms.parallel_env, _forms.env, _forms.batched_env

# Gymnasium would take these for replacements of v0's ids, which are another game, and call those out of date.
for _role in GAME.actions:
    gymnasium.spec(f"EvalEco/{_role.capitalize()}-v1").version = None
