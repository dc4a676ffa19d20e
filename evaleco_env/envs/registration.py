"""The ids under which Gymnasium and PettingZoo find the environments."""

import gymnasium
import pettingzoo

from evaleco_env.games.common.terms import ROLES

PETTINGZOO_ID = "EvalEco/ecosystem-v0"


def register_ids() -> None:
    for role in ROLES:
        defaults = {"seat": f"{role}_0"} | ({"condition": "dynamic_evaluator"} if role == "evaluator" else {})
        gymnasium.register(
            f"EvalEco/{role.capitalize()}-v0",
            entry_point="evaleco_env.envs.single_seat:SeatEnv",
            vector_entry_point="evaleco_env.envs.vector:SeatVectorEnv",
            kwargs=defaults,
            # The environment makes these checks itself, and unwrapped it can take condition wrappers.
            order_enforce=False,
            disable_env_checker=True,
        )
    if hasattr(pettingzoo, "register"):  # from version 1.27
        pettingzoo.register("parallel", PETTINGZOO_ID, "evaleco_env.ecosystem_v0:parallel_env")
        pettingzoo.register("aec", PETTINGZOO_ID, "evaleco_env.ecosystem_v0:env")
