"""Composing a config from a base world, conditions and single settings."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from evaleco_env.engine.config.edits import edit, setting_of
from evaleco_env.engine.config.files import read_world_file, users_path
from evaleco_env.errors import ConfigError, unknown_name
from evaleco_env.games.v0.config.conditions import ALIASES, CONDITIONS, DEFAULT_CONDITION
from evaleco_env.games.v0.config.schema import Config, require_complete
from evaleco_env.games.v0.config.sequences import SEQUENCES

ConfigLike = Config | Mapping[str, Any] | str | os.PathLike[str] | None
"""A whole config, or what differs from the default world: as a mapping, or as the path of a world file."""

_PRESETS = ("us", "eu")
_RUNGS = [name for name, condition in CONDITIONS.items() if condition.group == "privacy"]


@dataclass(frozen=True)
class Scenario:
    """A config, with how it was composed, so that a further condition can be checked against it."""

    base: Config
    parts: tuple[str, ...]  # registered conditions, in the registry's order
    settings: Mapping[str, Any]  # given one by one, as keywords
    asked: Config = field(init=False, compare=False, repr=False)  # the base and settings, before conditions
    config: Config = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "asked", edit(self.base, self.settings) if self.settings else self.base)
        object.__setattr__(self, "config", _apply(self.asked, self.parts, self.settings))
        require_complete(self.config)

    @classmethod
    def of(
        cls, condition: str = DEFAULT_CONDITION, config: ConfigLike = None, /, **settings: Any
    ) -> "Scenario":
        return cls(_as_config(config), parse_condition(condition), settings)

    @property
    def condition(self) -> str:
        """The one spelling that every way of writing this condition shares."""
        return "+".join(self.parts) or DEFAULT_CONDITION

    def plus(self, condition: str) -> "Scenario":
        return Scenario(self.base, parse_condition(f"{self.condition}+{condition}"), self.settings)


def make_config(condition: str = DEFAULT_CONDITION, config: ConfigLike = None, **settings: Any) -> Config:
    """The config that `condition` and `settings` make of `config`, or of the default world."""
    return Scenario.of(condition, config, **settings).config


def parse_condition(condition: str) -> tuple[str, ...]:
    """The registered conditions that `a+b` or `a__b` names, in the registry's order, the default left out."""
    if not isinstance(condition, str):
        raise ConfigError(f"A condition is a name such as 'private_only+no_regulator', not {condition!r}.")
    named = {part for word in re.split(r"\+|__", condition) for part in _parts_of(word.strip())}
    return tuple(name for name in CONDITIONS if name in named and name != DEFAULT_CONDITION)


def _parts_of(word: str) -> tuple[str, ...]:
    """Besides names, it reads the reference model's `<sequence>_<rung>` and `<condition>_<preset>`."""
    if (name := ALIASES.get(word, word)) in CONDITIONS:
        return (name,)
    for sequence in SEQUENCES:
        if word == sequence.partition("_")[0]:
            return (sequence,)
        if word.startswith(f"{sequence}_") and (rung := word.removeprefix(f"{sequence}_")) in _RUNGS:
            return sequence, rung
    stem, _, preset = word.rpartition("_")
    if stem and preset in _PRESETS and stem.rpartition("_")[2] not in _PRESETS:
        return *_parts_of(stem), preset
    spellings = [f"{sequence}_{rung}" for sequence in SEQUENCES for rung in _RUNGS]
    raise ConfigError(unknown_name("condition", word, [*CONDITIONS, *ALIASES, *spellings]))


def _as_config(config: ConfigLike) -> Config:
    if isinstance(config, Config):
        return config
    if config is None or isinstance(config, Mapping):
        return edit(Config(), config) if config else Config()
    if not isinstance(config, str | os.PathLike):
        raise ConfigError(f"config must be a Config, a mapping of settings or a file's path, not {config!r}.")
    changes = read_world_file(users_path(config))
    try:
        return edit(Config(), changes)
    except ConfigError as error:
        raise ConfigError(f"{config}: {error}") from None


def _apply(config: Config, parts: tuple[str, ...], settings: Mapping[str, Any]) -> Config:
    given = {setting_of(key) for key in settings}
    setters = {key: ("the keyword given", getattr(config, key)) for key in given}
    changes: dict[str, Any] = {}
    for part in parts:
        for key, value in CONDITIONS[part].adjustable.items():
            if (
                key not in {*given, *config.stated}
                and getattr(config, key) == Config.model_fields[key].default
            ):
                changes[key] = value
        for key, value in CONDITIONS[part].settings.items():
            if key == "shocks":
                shocks = changes.get(key, config.shocks)
                changes[key] = (*shocks, *(shock for shock in value if shock not in shocks))
                continue
            setter, earlier = setters.setdefault(key, (repr(part), value))
            if earlier != value:
                raise ConfigError(
                    f"{part!r} cannot be combined with {setter}: they set {key} to {value!r} and {earlier!r}."
                )
            changes[key] = value
    try:
        return config.replace(**changes).stating(config.stated) if changes else config
    except ConfigError as error:
        raise ConfigError(f"The condition {'+'.join(parts)!r} does not fit this world: {error}") from None
