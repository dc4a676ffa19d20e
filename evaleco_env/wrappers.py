"""Every condition as a stackable wrapper: `NoRegulator(PrivateOnly(env))`.

A wrapper's name is its condition's, in CamelCase: `cadence_every_8` is `CadenceEvery8`.
`ConditionWrapper("private_only+no_regulator")` makes one for any combination.
"""

from evaleco_env.engine.registry import games
from evaleco_env.envs.conditioned import ConditionWrapper
from evaleco_env.errors import unknown_name
from evaleco_env.games.v0.config.conditions import ALIASES

_NAMES = [*(name for game in games() for name in game.conditions), *ALIASES]
_WRAPPERS = {name.title().replace("_", ""): ConditionWrapper(name) for name in _NAMES}
_WRAPPERS["NoOpenSource"] = _WRAPPERS["NoOpensource"]  # the condition spells it as one word

__all__ = ["ConditionWrapper", *_WRAPPERS]


def __getattr__(name: str) -> ConditionWrapper:
    if name not in _WRAPPERS:
        raise AttributeError(unknown_name("wrapper", name, _WRAPPERS))
    return _WRAPPERS[name]


def __dir__() -> list[str]:
    return __all__
