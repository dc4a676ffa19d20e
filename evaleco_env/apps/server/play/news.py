"""The news of a round. Every story stands in the round in which it takes effect or is heard."""

import re
from collections.abc import Iterator

import numpy as np

from evaleco_env.apps.server.play.episode import PageEpisode
from evaleco_env.apps.server.replies import Json
from evaleco_env.engine.seat import Event, Seat

_PENALTIES = ("intervention", "finding", "exposure")
_NOTICEABLE = 0.005  # of a budget


def news_of(episode: PageEpisode, t: int) -> list[Json]:
    """`urgent` marks a story that someone who keeps a decision for several rounds would stop for."""
    sent = [m for m in episode.messages if m["round"] == t + 1]
    events = [Event("sent", f"To {episode.cast[m['agent']].name}: {m['text']}") for m in sent]
    if t == episode.models_left_in:
        events.append(Event("sent", "The heuristic takes over from the language models."))
    news = [each._asdict() | {"urgent": False} for each in events]
    news += [each._asdict() | {"urgent": is_urgent} for each, is_urgent in _shocks(episode, t)]
    for seat in episode.seats:
        if text := _overruled(episode, seat, t):
            is_new = not _overruled(episode, seat, t - 1)
            news.append({"kind": "overruled", "text": text, "provider": seat.name, "urgent": is_new})
    return news + list(_stories(episode, t))


def _shocks(episode: PageEpisode, t: int) -> Iterator[tuple[Event, bool]]:
    """A provider hears of the world's own a round ahead."""
    seat, injected = episode.seats[0], {shock.narrative for shock in episode.shocks}

    def heard(t: int) -> list[Event]:
        events = episode.events[t][seat.agent] if t >= 0 else []
        return [each for each in events if each.kind == "shock" and each.text not in injected]

    def new_in(t: int) -> list[Event]:
        return [each for each in heard(t) if each not in heard(t - 1)]

    for shock in episode.shocks:
        if shock.round == t:
            yield Event("shock", shock.narrative or shock.name, shock.provider), False
    if seat.role == "provider":
        yield from ((each, False) for each in new_in(t - 1))
        yield from ((each._replace(kind="warning"), True) for each in new_in(t))
    else:
        yield from ((each, True) for each in new_in(t))


def _overruled(episode: PageEpisode, seat: Seat, t: int) -> str:
    if seat.role != "provider" or t < 1:
        return ""
    asked = np.array([*seat.decode(episode.played(seat.agent, t - 1))["portfolio"].values()])
    played = episode.seen(seat, t)["portfolio"]
    if np.abs(asked / asked.sum() - played).max() < _NOTICEABLE:
        return ""
    rd, safety, product = played
    split = f"R&D {rd:.0%}, safety {safety:.0%}, product {product:.0%}"
    return f"The regulator's minimum for safety changed the budget that {seat.name} played: {split}."


def _stories(episode: PageEpisode, t: int) -> Iterator[Json]:
    """Nothing is told twice."""
    seat, told = episode.seats[0], list[str]()
    own = {each.name for each in episode.seats if each.role == "provider"}
    for kind, text, provider in episode.events[t][seat.agent]:
        if kind == "shock" or any(each.startswith(text) for each in told):  # an incident adds its kind
            continue
        told.append(text)
        is_urgent = bool(re.search(seat.layout.game.play_page.urgent, text))
        is_urgent |= kind in _PENALTIES and provider in own
        for name in seat.funder_names if kind == "headline" else ():
            text = text.replace(name, name.replace("_", " "))  # as the page writes Horizon_Capital
        yield {"kind": kind, "text": text, "provider": provider, "urgent": is_urgent}
