"""The policies that a request may name: built-in ones and allowed models, never a file or a module."""

from typing import NamedTuple

from evaleco_env.apps.server.bodies import PolicyBody
from evaleco_env.apps.server.models import Models
from evaleco_env.apps.server.refusals import Refusal
from evaleco_env.engine.imports import split_options
from evaleco_env.engine.policy import PolicyLike
from evaleco_env.engine.policy_names import DEFAULT_POLICY, is_llm, named_policies
from evaleco_env.errors import ConfigError, require_name
from evaleco_env.storage.identity import PRETRAINED


class Player(NamedTuple):
    """Who fills a seat that the client does not hold."""

    label: str
    policy: PolicyLike

    @classmethod
    def named(cls, name: str) -> "Player":
        return cls(name, name)

    @property
    def is_model(self) -> bool:
        return is_llm(self.label)


HEURISTIC = Player.named(DEFAULT_POLICY)


def built_in_names() -> list[str]:
    return [*named_policies(), PRETRAINED]


def player_of(choice: PolicyBody, models: Models) -> Player:
    name, options = split_options(choice.policy)
    parts = choice.model_dump(include={"memory", "planner"}, exclude_none=True)
    if is_llm(choice.policy):
        return Player(*models.policy(name, options | parts, choice.persona))
    if ":" in name and name != PRETRAINED:
        raise Refusal(
            "forbidden_policy",
            f"A request may not name a file or a module, as {name!r} does. "
            f"The policies are: {', '.join(built_in_names() + models.names)}.",
        )
    require_name("policy", name, built_in_names() + models.names)
    if parts or choice.persona:
        raise ConfigError(f"Only a language model has a persona, a memory or a planner; {name!r} has none.")
    if not (label := choice.policy.strip()).isprintable():  # it goes into a downloaded world's comment
        raise ConfigError(f"A policy's name is one line of printable text, not {label!r}.")
    return Player.named(label)
