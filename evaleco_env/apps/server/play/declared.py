"""The games that can be played on the page, and what they declare for it."""

import tomllib
from functools import cache

from evaleco_env.apps.server.replies import Json
from evaleco_env.engine.game import Game
from evaleco_env.engine.registry import games
from evaleco_env.engine.seat import Seat
from evaleco_env.engine.task import Task
from evaleco_env.errors import require_name


def playable_games() -> dict[str, Game]:
    return {game.id: game for game in games() if game.play_page}


def playable(game_id: str) -> Game:
    require_name("game", game_id, playable_games())
    return playable_games()[game_id]


@cache
def words_of(game: Game) -> Json:
    return tomllib.loads(game.play_page.words.read_text("utf-8"))


def goal_of(seat: Seat, task: Task | None, has_bar: bool = True) -> Json:
    aims = words_of(seat.layout.game)["aims"]
    return {
        "aim": aims.get(seat.funder_type or seat.role, aims["other"]),
        "bar": task.bar if task and has_bar else None,
        "first_round": task.first_round if task else 1,
    }
