"""A game as the page shows it: its client's state, and what the page adds from the same knowledge."""

import tomllib

from evaleco_env.apps.server import views
from evaleco_env.apps.server.episodes import Episode
from evaleco_env.apps.server.replies import Json
from evaleco_env.engine.registry import get_game, one_game
from evaleco_env.engine.seat import Seat
from evaleco_env.engine.task import Task
from evaleco_env.errors import ConfigError
from evaleco_env.games.common.play_page import Column, PlayPage
from evaleco_env.palette import provider_colour

GAME = get_game()
DECLARED: PlayPage = GAME.play_page
WORDS = tomllib.loads(DECLARED.words.read_text("utf-8"))
_AIMS = {"provider": "share", "evaluator": "accuracy", "vc": "growth", "corporate": "size"}
"""What a role's or a type of funder's default reward is. For the others it is market satisfaction."""


def goal_of(seat: Seat, task: Task | None, has_bar: bool = True) -> Json:
    task = task if task and task.seat == seat.agent else None
    return {
        "aim": _AIMS.get(seat.funder_type or seat.role, "welfare"),
        "bar": task.bar if task and has_bar else None,
        "first_round": task.first_round if task else 1,
    }


def seat_of(seat: Seat) -> Json:
    return views.named(seat) | {"colour": provider_colour(seat.index) if seat.role == "provider" else None}


def require_shown(episode: Episode) -> Seat:
    one_game(episode.setup.scenario.game, GAME, "The play page")
    seat, *others = (episode.cast[agent] for agent in episode.setup.seats)
    if others or episode.setup.reward.get(seat.role) not in (None, next(iter(GAME.rewards[seat.role]))):
        raise ConfigError("This page shows only a game of one seat, played for that seat's usual reward.")
    return seat


def game_view(session_id: str, episode: Episode) -> Json:
    seat, state = require_shown(episode), views.state(session_id, episode)
    now = state.pop("observation")
    return state | {
        "now": now,
        "goal": goal_of(seat, episode.setup.task, not episode.why_no_bar),
        "companies": [seat_of(each) for each in episode.cast.values() if each.role == "provider"],
        "models": [seat_of(episode.cast[agent]) for agent in episode.setup.model_seats],
        "news": [_news(episode, seat, t) for t in range(episode.round + 1)],
        "next_turn": next((t for t in episode.turns(seat) if t > episode.round), None),
        "record": _on_the_record(episode, seat, now),
        "dollars_per_unit": DECLARED.dollars_per_unit,
        "scrutiny_raises_safety": episode.config.scrutiny_safety_floor,
    }


def _on_the_record(episode: Episode, seat: Seat, now: Json) -> Json:
    """The sections that the game declares, read from the seat's own observation."""
    places = {name: now["provider_order"].index(name) for name in episode.points[0]["score"]}
    seen = dict(now["fields"])
    for key, field in seat.layout.observations[seat.role].slices.items():
        if field.axes == "P":
            seen[key] = {name: seen[key][place] for name, place in places.items()}
    shown = [each for section in DECLARED.sections for each in section(seat, seen, episode.round)]
    return {
        "notes": [each for each in shown if isinstance(each, str)],
        "columns": [each._asdict() for each in shown if isinstance(each, Column)],
    }


def _news(episode: Episode, seat: Seat, t: int) -> list[Json]:
    """What the person sent, then what the seat heard. Nothing is told twice."""
    sent = [(m["round"], f"To {episode.cast[m['agent']].name}: {m['text']}") for m in episode.messages]
    sent += [(s.round, f"Shock for round {s.round}: {s.narrative or s.name}") for s in episode.shocks]
    news: list[Json] = [{"kind": "sent", "text": text} for coming, text in sent if coming == t + 1]
    before = episode.events[t - 1][seat.agent] if t else []
    old_shocks = {event.text for event in before if event.kind == "shock"}
    old_shocks.update(shock.narrative for shock in episode.shocks)
    told: list[str] = []
    for kind, text, provider in episode.events[t][seat.agent]:
        is_old = kind == "shock" and text in old_shocks
        if not is_old and not any(each.startswith(text) for each in told):  # an incident adds its kind
            told.append(text)
            for name in seat.funder_names if kind == "headline" else ():
                text = text.replace(name, name.replace("_", " "))  # as the page writes Horizon_Capital
            news.append({"kind": kind, "text": text, "provider": provider})
    return news
