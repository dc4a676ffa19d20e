"""Policies by name: `heuristic`, `constant[rd=0.7,safety=0.2]`, `rl:PATH` or `package.module:attribute`."""

import inspect
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from typing import Any

import numpy as np

from evaleco_env import plugins
from evaleco_env.engine.game import Game
from evaleco_env.engine.imports import build, import_named, is_import_path, split_options
from evaleco_env.engine.policy import FunctionPolicy, Observations, Policy, PolicyLike, Seats
from evaleco_env.engine.registry import GameLike, games, get_game, refuse_others
from evaleco_env.errors import ConfigError, MissingExtraError, briefly, unknown_name

DEFAULT_POLICY = "heuristic"
FAMILIES = {
    "rl": "training.shipped:trained_policy",
    "schedule": "baselines.plans.schedule:load_schedule",
    "llm": "llm_policies.naming:llm_policy",
}
"""Prefixes, and the function that takes whatever follows the colon."""


class GamesOwn(Policy):
    """The policy of this name in whichever game it is seated in."""

    def __init__(self, name: str, options: Mapping[str, Any] | None = None) -> None:
        self._name, self._options, self._made = name, dict(options or {}), dict[str, Policy]()

    def __repr__(self) -> str:
        return self._name

    def of(self, game: Game) -> Policy:
        if game.id not in self._made:
            if self._name not in game.policies:
                refuse_others(game, "policy", self._name, lambda other: other.policies)
            self._made[game.id] = _build(game.policies[self._name], self._name, self._options)
        return self._made[game.id]

    def reset(self, seats: Seats) -> np.ndarray | None:
        return self.of(seats.layout.game).reset(seats)

    def act(self, observations: Observations, memory: Any) -> Any:
        return self.of(observations.seats.layout.game).act(observations, memory)


def named_policies(game: GameLike = None) -> dict[str, Callable[..., Policy]]:
    """The game's own, and those that can play any game."""
    return {**get_game(game).policies, **plugins.load("baselines:NAMED_POLICIES")}


def make_policy(policy: PolicyLike, *, allow_import: bool = True) -> Policy:
    """A `Policy` from a name, a function of one observation, a policy class or a policy.

    Pass `allow_import=False` for a name that came from a file or a request: it then never runs other code.
    """
    if isinstance(policy, str):
        return _from_name(policy, allow_import)
    if inspect.isclass(policy) and hasattr(policy, "act"):
        policy = _build(policy, policy.__name__, {})
    if isinstance(policy, Policy):
        return policy
    if hasattr(policy, "act"):
        raise ConfigError(
            f"{policy!r} has `act` but no `reset`. Add one, or inherit from evaleco_env.Policy."
        )
    if type(policy).__module__.startswith("torch.nn."):
        raise ConfigError(
            "A torch module is no policy by itself. Give training.TorchPolicy(provider=module)."
        )
    if callable(policy):
        return FunctionPolicy(policy)
    raise ConfigError(
        f"A policy is a name, a function of one observation or a Policy, not {briefly(policy)}."
    )


def is_llm(name: str) -> bool:
    """Whether a name is `llm` or `llm:MODEL`, with or without options."""
    return split_options(name)[0].partition(":")[0] == "llm"


def is_torch_module(name: str) -> bool:
    """Whether a name is `rl:FOLDER[module=FILE:CLASS]`, with or without further options."""
    bare, options = split_options(name)
    return bare.startswith("rl:") and "module" in options


def require_allowed(name: str, allow_import: bool) -> None:
    """For a name with a path, whose files are read later: it too may import code."""
    if is_torch_module(name) and not allow_import:
        import_named(name, allowed=False)


def _from_name(text: str, allow_import: bool) -> Policy:
    name, options = split_options(text)
    family, colon, argument = name.partition(":")
    if is_torch_module(text):
        require_allowed(text, allow_import)
        if not find_spec("torch"):
            raise MissingExtraError.of("train", "A torch module")
        return _build(plugins.load("training.modules:load_modules"), name, options, argument)
    if is_llm(text) and not allow_import:
        plugins.load("llm_policies.naming:require_harmless")(text)
    if is_llm(text) or (colon and family in FAMILIES):
        return _build(plugins.load(FAMILIES[family]), name, options, argument)
    if is_import_path(name):
        found = import_named(name, allowed=allow_import)
        return make_policy(_build(found, name, options) if options else found, allow_import=False)
    if having := [game for game in games() if name in game.policies]:
        policy = GamesOwn(name, options)
        if len(having) == 1 or not options:
            policy.of(having[0])  # a bad option is refused now
        return policy
    named = named_policies()
    if name not in named:
        raise ConfigError(_unknown_policy(name))
    return _build(named[name], name, options)


def _unknown_policy(name: str) -> str:
    """The game is not known yet, so each one's names are given."""
    forms = ["rl:PATH", "schedule:PATH", "llm:VENDOR/MODEL", "package.module:attribute"]
    shared = [*plugins.load("baselines:NAMED_POLICIES"), *forms]
    every = dict.fromkeys([*shared, *(each for game in games() for each in game.policies)])
    own = (f"in {game.id}, {', '.join(game.policies)}" for game in games() if game.policies)
    return f"{unknown_name('policy', name, every)} Valid names: {'; '.join([', '.join(shared), *own])}."


def _build(factory: Callable[..., Any], name: str, options: dict[str, Any], *arguments: str) -> Policy:
    return build(factory, f"the policy {name!r}", options, *arguments)
