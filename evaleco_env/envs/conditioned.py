"""Applying a condition to an existing environment."""

from typing import TypeVar

from evaleco_env.engine.config.scenario import parse_condition
from evaleco_env.engine.registry import games
from evaleco_env.envs.adapter import Adapter
from evaleco_env.errors import ConfigError

Env = TypeVar("Env")


class ConditionWrapper:
    """Call it on an environment for a new one of the same kind, with a condition added.

    The condition lives in the new environment's config, so a removed actor is really gone, and the result
    plays exactly as `condition=` would. The argument is left untouched.
    """

    def __init__(self, condition: str) -> None:
        self.condition = condition
        errors = []
        for game in games():
            try:
                parts = parse_condition(condition, game)
            except ConfigError as error:
                errors.append(error)
                continue
            self.__doc__ = (
                " ".join(game.conditions[part].description for part in parts) or "It changes nothing."
            )
            return
        raise errors[0]

    def __repr__(self) -> str:
        return f"ConditionWrapper({self.condition!r})"

    def __call__(self, env: Env) -> Env:
        if not isinstance(env, Adapter):
            raise ConfigError(
                f"Cannot apply {self.condition!r} to a {type(env).__name__}. Apply conditions first, "
                "directly to an evaleco environment, and other wrappers afterwards."
            )
        return env._rebuilt(env._simulation.spec.plus(self.condition))
