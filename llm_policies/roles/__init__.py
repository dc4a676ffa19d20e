"""What each role is told, what it is asked, and how its answer becomes a decision."""

from collections.abc import Mapping

from evaleco_env import ConfigError, Game

from . import v0, v1
from .role import Role

_BY_GAME: Mapping[str, Mapping[str, type[Role]]] = {"ecosystem_v0": v0.ROLES, "ecosystem_v1": v1.ROLES}


def roles_of(game: Game) -> Mapping[str, type[Role]]:
    if game.id not in _BY_GAME:
        raise ConfigError(f"There are prompts for {' and '.join(_BY_GAME)}, and none for {game.id}.")
    return _BY_GAME[game.id]
