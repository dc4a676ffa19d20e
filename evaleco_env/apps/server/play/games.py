"""A game as the page shows it. Until it is over, all of it is public or comes from its own seats."""

from collections.abc import Iterator

from evaleco_env.apps.server import views
from evaleco_env.apps.server.play.declared import goal_of, words_of
from evaleco_env.apps.server.play.episode import PageEpisode
from evaleco_env.apps.server.play.news import news_of
from evaleco_env.apps.server.replies import Json
from evaleco_env.engine.seat import Seat
from evaleco_env.games.common.play_page import Column, Schedule
from evaleco_env.palette import provider_colour

_CHARTED = ("adoption", "hazard_reading", "consumer_signal", "leaderboard_weights", "listed")
"""Fields whose whole history the page shows, where a seat has them."""


def seat_of(seat: Seat) -> Json:
    return views.named(seat) | {"colour": provider_colour(seat.index) if seat.role == "provider" else None}


def game_view(session_id: str, episode: PageEpisode) -> Json:
    seat, state, rounds = episode.seats[0], views.state(session_id, episode), range(episode.round + 1)
    now, declared = state["observation"], seat.layout.game.play_page
    seen = _by_name(episode, seat, now)
    shown = [each for section in declared.sections for each in section(seat, seen, episode.round)]
    if declared.schedule:
        schedule = declared.schedule(episode.config, seat, seen, episode.round)
    else:
        schedule = Schedule(next((t for t in episode.turns(seat) if t > episode.round), None))
    kept = ("session_id", "game", "task", "seed", "round", "rounds", "done", "agents", "benchmarks", "shocks")
    return {key: state[key] for key in kept} | {
        **schedule._asdict(),
        "now": now,
        "history": episode.points,
        "decisions": state["history"][-1]["decisions"],
        "seen": {each.agent: _charted(episode, each) for each in episode.seats},
        "goal": goal_of(seat, episode.setup.task, not episode.why_no_bar),
        "companies": [seat_of(each) for each in episode.cast.values() if each.role == "provider"],
        "models": [_model(episode, episode.cast[agent]) for agent in episode.setup.model_seats],
        "models_left_in": episode.models_left_in,
        "news": [news_of(episode, t) for t in rounds],
        "record": {
            "notes": [each for each in shown if isinstance(each, str)],
            "columns": [each._asdict() for each in shown if isinstance(each, Column)],
        },
        "weights": now["fields"].get("weights") or getattr(seat.briefing, "public_weights", None),
        "focus_by_skill": episode.focus_by_skill,
        "dollars_per_unit": declared.dollars_per_unit,
        "scrutiny_raises_safety": getattr(episode.config, "scrutiny_safety_floor", False),
        "revealed": _revealed(episode) if episode.done else [],
        "dialogue": sorted(_dialogue(episode, state["notes"]), key=lambda line: line["round"]),
    }


def _by_name(episode: PageEpisode, seat: Seat, now: Json) -> Json:
    """The seat's fields, with those along the P axis by provider's name."""
    places = {name: now["provider_order"].index(name) for name in episode.points[0]["score"]}
    seen = dict(now["fields"])
    for key, field in seat.layout.observations[seat.role].slices.items():
        if field.axes == "P":
            seen[key] = {name: seen[key][place] for name, place in places.items()}
    return seen


def _charted(episode: PageEpisode, seat: Seat) -> Json:
    rounds = [episode.seen(seat, t) for t in range(episode.round + 1)]
    return {key: [fields[key].tolist() for fields in rounds] for key in _CHARTED if key in rounds[0]}


def _model(episode: PageEpisode, seat: Seat) -> Json:
    """`reads_in` is the next round that it decides, for which it would read a message."""
    turns = () if episode.models_left_in else episode.turns(seat)
    return seat_of(seat) | {"reads_in": next((t + 1 for t in turns if t >= episode.round), None)}


def _revealed(episode: PageEpisode) -> list[Json]:
    trace, game = episode.trace(), episode.setup.scenario.game
    present = {"P": trace.present, "D": slice(None)}
    return [
        {"name": name, "title": title, "caption": caption, "axis": axis, "series": values.T.tolist()}
        for name, (title, caption) in words_of(game)["revealed"].items()
        for axis in [game.quantities[name].axes]
        for values in [trace.quantities[name][0][:, present[axis]]]
    ]


def _dialogue(episode: PageEpisode, notes: list[Json]) -> Iterator[Json]:
    """Once it is over: each message and each model's reasoning, under the round that was being decided."""
    for message in episode.messages if episode.done else ():
        asked = (note["round"] + 1 for note in notes if note["agent"] == message["agent"])
        read_in = next((t for t in asked if t >= message["round"]), None)
        yield message | {"round": read_in or message["round"], "kind": "read" if read_in else "unread"}
    for note in notes:
        yield note | {"round": note["round"] + 1, "kind": "reasoning"}
