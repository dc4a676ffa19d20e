"""The paper's model of the AI evaluation ecosystem, as a multi-agent game.

Six providers split a budget over R&D, safety and product, and choose which benchmarks to focus on. An
evaluator scores them; consumers, the media, a regulator and six funders react. A game has 40 rounds, and
so 39 steps. docs/reference.md lists every observation, action and reward, and docs/environment.md
the arguments.
"""

from evaleco_env.envs.registration import register_game
from evaleco_env.games.v0.game import GAME

__all__ = ["batched_env", "env", "parallel_env"]

_forms = register_game(GAME, "EvalEco")
parallel_env, env, batched_env = _forms.parallel_env, _forms.env, _forms.batched_env
