"""The games that this process knows, by id and by config."""

from collections.abc import Callable, Container
from typing import TYPE_CHECKING, Union

from evaleco_env.engine.config.base import GameConfig
from evaleco_env.engine.imports import import_named, is_import_path
from evaleco_env.errors import ConfigError, unknown_name

if TYPE_CHECKING:
    from evaleco_env.engine.game import Game

GameLike = Union["Game", str, None]
"""A game, its id, or the version alone of one of evaleco's own, as in "v0". None is the first of those."""

_games: dict[str, "Game"] = {}


def add_game(game: "Game") -> None:
    """It may replace one whose config class has the same name, as when a notebook's cell is run again."""
    for known in games():
        is_redefined = known.id == game.id and repr(known.config) == repr(game.config)
        if not is_redefined and (known.id == game.id or known.config is game.config):
            raise ConfigError(
                f"The game {game.id} needs an id and a config class of its own, not {known.id}'s."
            )
    _games[game.id] = game


def games() -> list["Game"]:
    return list(_games.values())


def get_game(game: GameLike = None, *, allow_import: bool = False) -> "Game":
    first = games()[0]
    if game is None or isinstance(game, type(first)):
        return game or first
    if isinstance(game, str):
        if found := _games.get(game) or _games.get(f"{first.name}_{game}"):
            return found
        if is_import_path(game):
            return import_named(game, "game", allow_import, type(first))
    raise ConfigError(
        unknown_name("game", game, [each.id.removeprefix(f"{first.name}_") for each in games()])
    )


def game_of(config: GameConfig | type[GameConfig]) -> "Game":
    model = config if isinstance(config, type) else type(config)
    by_config = {game.config: game for game in _games.values()}
    for base in model.__mro__:
        if base in by_config:
            return by_config[base]
    raise ConfigError(f"{model.__name__} is not the config of any game.")


def one_game(asked: GameLike, stated: GameLike, what: str) -> "Game":
    """The game that was asked for, which `what` must be made for if it says."""
    game = get_game(stated if asked is None else asked)
    if stated is not None and get_game(stated).id != game.id:
        raise ConfigError(f"{what} is for {get_game(stated).id}, and the game here is {game.id}.")
    return game


def refuse_others(game: "Game", kind: str, name: str, names: Callable[["Game"], Container[str]]) -> None:
    """For a name that `game` lacks: say so if another has it."""
    for other in games():
        if other.id != game.id and name in names(other):
            raise ConfigError(f"The {kind} {name!r} belongs to {other.id}; {game.id} does not have it.")
