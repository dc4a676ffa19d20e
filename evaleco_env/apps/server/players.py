"""The policies that a request may name: built-in ones and allowed models, never a file or a module."""

from typing import NamedTuple

from evaleco_env.apps.server.bodies import PolicyBody
from evaleco_env.apps.server.models import Models
from evaleco_env.apps.server.refusals import Refusal
from evaleco_env.engine.game import Game
from evaleco_env.engine.imports import split_options
from evaleco_env.engine.policy import PolicyLike
from evaleco_env.engine.policy_names import DEFAULT_POLICY, is_llm, named_policies
from evaleco_env.engine.registry import refuse_others
from evaleco_env.errors import ConfigError, unknown_name
from evaleco_env.storage.identity import PRETRAINED


class Player(NamedTuple):
    """Who fills a seat that the client does not hold."""

    label: str
    policy: PolicyLike
    persona: str | None = None  # as the request gave it

    @property
    def is_model(self) -> bool:
        return is_llm(self.label)


HEURISTIC = Player(DEFAULT_POLICY, DEFAULT_POLICY)


def built_in_names(game: Game) -> list[str]:
    return [*named_policies(game), PRETRAINED]


def player_of(choice: PolicyBody, models: Models, game: Game) -> Player:
    name, options = split_options(choice.policy)
    parts = choice.model_dump(include={"memory", "planner"}, exclude_none=True)
    if is_llm(choice.policy):
        return Player(*models.policy(name, options | parts, choice.persona), choice.persona)
    known = built_in_names(game) + models.names
    if ":" in name and name != PRETRAINED:
        said = f"A request may not name a file or a module, as {name!r} does."
        raise Refusal("forbidden_policy", f"{said} The policies are: {', '.join(known)}.")
    if name not in known:
        refuse_others(game, "policy", name, built_in_names)
        raise ConfigError(unknown_name("policy", name, known))
    if parts or choice.persona:
        raise ConfigError(f"Only a language model has a persona, a memory or a planner; {name!r} has none.")
    if not (label := choice.policy.strip()).isprintable():  # it goes into a downloaded world's comment
        raise ConfigError(f"A policy's name is one line of printable text, not {label!r}.")
    return Player(label, label)
