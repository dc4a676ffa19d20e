"""Composing a config from a base world, conditions and single settings."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from evaleco_env.engine.config.base import DEFAULT_CONDITION, GameConfig
from evaleco_env.engine.config.edits import edit, setting_of
from evaleco_env.engine.config.files import read_world_file, users_path
from evaleco_env.engine.copies import QuickCopy
from evaleco_env.engine.mechanisms import MechanismsLike, NamedMechanism, load_mechanisms
from evaleco_env.engine.registry import GameLike, game_of, get_game, one_game, refuse_others
from evaleco_env.errors import ConfigError, briefly, unknown_name

if TYPE_CHECKING:
    from evaleco_env.engine.game import Game

ConfigLike = GameConfig | Mapping[str, Any] | str | os.PathLike[str] | None
"""A whole config, or what differs from the default world: as a mapping, or as the path of a world file."""


@dataclass(frozen=True)
class Scenario(QuickCopy):
    """A config, with how it was composed, so that a further condition can be checked against it."""

    _shared = frozenset({"base", "parts", "settings", "team", "asked", "config"})

    base: Any  # like the two configs below, of its game's own class
    parts: tuple[str, ...]  # registered conditions, in the registry's order
    settings: Mapping[str, Any]  # given one by one, as keywords
    mechanisms: tuple[NamedMechanism, ...] = ()  # the user's own
    team: tuple[str, ...] = ()  # the agents that a task judges together
    asked: Any = field(init=False, compare=False, repr=False)  # the base and settings, before conditions
    config: Any = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "asked", edit(self.base, self.settings) if self.settings else self.base)
        object.__setattr__(self, "config", _apply(self.asked, self.parts, self.settings))
        self.config.require_complete()

    @classmethod
    def of(
        cls,
        condition: str = DEFAULT_CONDITION,
        config: ConfigLike = None,
        /,
        *,
        game: GameLike = None,
        mechanisms: MechanismsLike = (),
        **settings: Any,
    ) -> "Scenario":
        """It imports nothing, so the keywords may come from a file or a request."""
        base = _as_config(config, game)
        loaded = load_mechanisms(mechanisms, allow_import=False)
        return cls(base, parse_condition(condition, game_of(base)), settings, loaded)

    @property
    def game(self) -> "Game":
        return game_of(self.base)

    @property
    def condition(self) -> str:
        """The one spelling that every way of writing this condition shares."""
        return "+".join(self.parts) or DEFAULT_CONDITION

    def plus(self, condition: str) -> "Scenario":
        added = parse_condition(condition, self.game)
        return replace(self, parts=parse_condition("+".join((self.condition, *added)), self.game))


def make_config(
    condition: str = DEFAULT_CONDITION, config: ConfigLike = None, *, game: GameLike = None, **settings: Any
) -> Any:
    """The config that `condition` and `settings` make of `config`, or of the game's default world."""
    base = _as_config(config, game and get_game(game, allow_import=True))
    return Scenario(base, parse_condition(condition, game_of(base)), settings).config


def parse_condition(condition: str, game: GameLike = None) -> tuple[str, ...]:
    """The game's conditions that `a+b` or `a__b` names, in its own order, the default left out."""
    if not isinstance(condition, str):
        given = "a config; pass that as config=" if isinstance(condition, GameConfig) else briefly(condition)
        raise ConfigError(f"A condition is a name such as 'private_only+no_regulator', not {given}.")
    game, named = get_game(game), set[str]()
    for word in map(str.strip, re.split(r"\+|__", condition)):
        if word not in (DEFAULT_CONDITION, *game.conditions) and word not in game.spellings:
            refuse_others(game, "condition", word, lambda other: [*other.conditions, *other.spellings])
            raise ConfigError(unknown_name("condition", word, game.conditions))
        named.update([word] if word in game.conditions else game.spellings.get(word, ()))
    return tuple(name for name in game.conditions if name in named and name != DEFAULT_CONDITION)


def _as_config(config: ConfigLike, game: GameLike) -> GameConfig:
    if isinstance(config, GameConfig):
        one_game(game, game_of(config), "This config")
        return config
    if config is None or isinstance(config, Mapping):
        changes = dict(config or {})
        base = one_game(game, changes.pop("game", None), "This world").config()
        return edit(base, changes) if changes else base
    if not isinstance(config, str | os.PathLike):
        raise ConfigError(
            f"config must be a Config, a mapping of settings or a file's path, not {briefly(config)}."
        )
    changes = read_world_file(users_path(config))
    try:
        return _as_config(changes, game)
    except ConfigError as error:
        raise ConfigError(f"{config}: {error}") from None


def _apply(config: Any, parts: tuple[str, ...], settings: Mapping[str, Any]) -> GameConfig:
    conditions = game_of(config).conditions
    given = {setting_of(key, type(config)) for key in settings}
    setters = {key: ("the keyword given", getattr(config, key)) for key in given}
    changes: dict[str, Any] = {}
    for part in parts:
        for key, value in conditions[part].adjustable.items():
            if (
                key not in {*given, *config.stated}
                and getattr(config, key) == type(config).model_fields[key].default
            ):
                changes[key] = value
        for key, value in conditions[part].settings.items():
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
