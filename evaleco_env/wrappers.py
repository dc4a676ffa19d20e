"""Every condition as a stackable wrapper: `NoRegulator(PrivateOnly(env))`.

A wrapper's name is its condition's, in CamelCase: `cadence_every_8` is `CadenceEvery8`.
`ConditionWrapper("private_only+no_regulator")` makes one for any combination.
`FocusBySkill` changes the form of providers' actions, and `MaskInObservation` that of masked observations.
"""

from dataclasses import replace
from typing import Any

import gymnasium
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils.conversions import parallel_to_aec

from evaleco_env.engine.registry import games
from evaleco_env.envs import focus_by_skill
from evaleco_env.envs.adapter import Adapter
from evaleco_env.envs.conditioned import ConditionWrapper, Env
from evaleco_env.envs.masks import MaskBeside, ParallelWithMasks, VectorWithMasks
from evaleco_env.errors import ConfigError, unknown_name
from evaleco_env.games.v0.config.conditions import ALIASES

_NAMES = [*(name for game in games() for name in game.conditions), *ALIASES]
_WRAPPERS = {name.title().replace("_", ""): ConditionWrapper(name) for name in _NAMES}
_WRAPPERS["NoOpenSource"] = _WRAPPERS["NoOpensource"]  # the condition spells it as one word

__all__ = ["ConditionWrapper", "FocusBySkill", "MaskInObservation", *_WRAPPERS]


def FocusBySkill(env: Env) -> Env:
    """A new environment of the same kind, in which a provider's focus is a direction over the six skills.

    Its action has 10 entries: the portfolio, the orientation, and the direction. Focus goes to the benchmarks
    whose public weights lie that way. It stacks with conditions in any order.
    """
    if not isinstance(env, Adapter):
        raise ConfigError(
            f"Cannot apply FocusBySkill to a {type(env).__name__}. Apply it directly to an evaleco "
            "environment, and other wrappers afterwards."
        )
    spec, game = env.simulation_spec, env.layout.game
    if not focus_by_skill.is_offered(game):
        offering = ", ".join(each.id for each in games() if focus_by_skill.is_offered(each))
        raise ConfigError(f"FocusBySkill is for {offering}, where weights are public, and not for {game.id}.")
    agents = [spec.agents] if isinstance(spec.agents, str) else spec.agents
    if not any(agent.startswith("provider") for agent in agents):
        raise ConfigError("FocusBySkill would have no effect, since the caller plays no provider.")
    return env._rebuilt(replace(spec, focus_by_skill=True))


def MaskInObservation(env: Any) -> Any:
    """The regulator and the evaluator observe `{"observation": vector, "action_mask": mask}`.

    It takes a PettingZoo or Gymnasium environment of evaleco's, after any conditions and `FocusBySkill`.
    """
    if not (isinstance(env, Adapter) and hasattr(env, "unwrapped")):
        raise ConfigError(
            f"Cannot apply MaskInObservation to a {type(env).__name__}. Apply it directly to an evaleco "
            "environment for PettingZoo or Gymnasium, and other wrappers afterwards."
        )
    if isinstance(env, AECEnv):
        return parallel_to_aec(MaskInObservation(env.env))
    callers = [caller for caller in env._simulation.callers.values() if caller.is_discrete]
    masks = {agent: MaskBeside(env.layout, caller.role) for caller in callers for agent in caller.agents}
    if not masks:
        raise ConfigError("MaskInObservation would have no effect, since the caller has no Discrete action.")
    if isinstance(env, ParallelEnv):
        return ParallelWithMasks(env, masks)
    (mask,) = masks.values()
    if isinstance(env, gymnasium.Env):
        return gymnasium.wrappers.TransformObservation(env, mask, mask.space)
    return VectorWithMasks(env, mask)


def __getattr__(name: str) -> ConditionWrapper:
    if name not in _WRAPPERS:
        raise AttributeError(unknown_name("wrapper", name, _WRAPPERS))
    return _WRAPPERS[name]


def __dir__() -> list[str]:
    return __all__
