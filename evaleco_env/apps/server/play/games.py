"""A game as the page shows it. Like any client's view, it holds only what the seat may know."""

from evaleco_env.apps.server.episodes import Episode
from evaleco_env.apps.server.play import words
from evaleco_env.apps.server.play.situations import situation_of
from evaleco_env.apps.server.replies import Json
from evaleco_env.engine.seat import Seat
from evaleco_env.engine.task import Task
from evaleco_env.errors import ConfigError
from evaleco_env.games.v0.config.opening import present_providers
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.rewards import REWARDS
from evaleco_env.games.v0.rules.params import sizes_of
from evaleco_env.palette import provider_colour

_AIMS = {"provider": "share", "evaluator": "accuracy", "vc": "growth", "corporate": "size"}
"""What a role's or a type of funder's default reward is. For the others it is market satisfaction."""


def goal_of(seat: Seat, task: Task | None) -> Json:
    return {
        "aim": _AIMS.get(seat.funder_type or seat.role, "welfare"),
        "bar": task.criterion.bar if task else None,
        "first_round": task.criterion.first_round if task else 1,
    }


def suits_the_trained(config: Config) -> bool:
    """Whether the shipped networks fit, which they do only at the sizes that they were trained on."""
    return sizes_of(config) == sizes_of(Config())


def game_view(episode: Episode) -> Json:
    setup, config, game = episode.setup, episode.config, episode.game
    seat = game.seat(setup.seats[0])
    usual_reward = next(iter(REWARDS[seat.role]))
    if len(setup.seats) > 1 or setup.reward.get(seat.role, usual_reward) != usual_reward:
        raise ConfigError("This page shows only a game of one seat, played for that seat's usual reward.")
    present = present_providers(config)
    goal = goal_of(seat, setup.task if setup.task and setup.task.seat == seat.agent else None)
    last_decision = seat.decode(episode.played(seat.agent, episode.round - 1)) if episode.round else None
    return {
        "title": words.task_words(setup.task)[0] if setup.task else "Your own world",
        "is_task": setup.task is not None,
        "was_shocked": bool(episode.shocks),
        "suits_the_trained": suits_the_trained(config),
        "rounds": config.rounds,
        "done": episode.done,
        "seat": {
            "role": seat.role,
            "name": seat.name,
            "index": present.index(seat.index) if seat.role == "provider" else None,  # among `providers`
        },
        "goal": goal | {"bar": None} if episode.why_no_bar else goal,
        "providers": [{"name": config.providers[p].name, "colour": provider_colour(p)} for p in present],
        "models": [{"agent": agent, "name": game.seat(agent).name} for agent in setup.model_seats],
        "history": [_round(episode, seat, t) for t in range(episode.round + 1)],
        "now": situation_of(episode, seat),
        "last_decision": last_decision,
        "notes": [
            {"round": note.round, "name": game.seat(note.agent).name, "text": note.text}
            for note in (episode.trace().notes if episode.done else ())
        ],
    }


def _round(episode: Episode, seat: Seat, t: int) -> Json:
    shown = episode.rounds[t]
    return {
        "share": list(shown.market_share.values()),
        "score": list(shown.score.values()),
        "reward": shown.rewards.get(seat.agent),
        "incident": any(event.kind == "incident" for event in shown.events[seat.agent]),
        "news": _news(episode, seat, t),
    }


def _news(episode: Episode, seat: Seat, t: int) -> list[Json]:
    """What the person sent, then what the seat heard. Nothing is told twice."""
    news: list[Json] = [
        {"kind": "sent", "text": f"To {episode.game.seat(message.agent).name}: {message.text}"}
        for message in episode.messages
        if message.round == t + 1
    ]
    news += [
        {"kind": "sent", "text": f"Shock for round {shock.round}: {shock.narrative or shock.name}"}
        for shock in episode.shocks
        if shock.round == t + 1
    ]
    before = episode.rounds[t - 1].events[seat.agent] if t else []
    old_shocks = {event.text for event in before if event.kind == "shock"}
    old_shocks.update(shock.narrative for shock in episode.shocks)
    told: list[str] = []
    for event in episode.rounds[t].events[seat.agent]:
        is_old = event.kind == "shock" and event.text in old_shocks
        if not is_old and not any(text.startswith(event.text) for text in told):  # an incident adds its kind
            told.append(event.text)
            text = _with_spaces(event.text, seat.funder_names) if event.kind == "headline" else event.text
            news.append({"kind": event.kind, "text": text, "provider": event.provider})
    return news


def _with_spaces(text: str, names: tuple[str, ...]) -> str:
    """The page writes Horizon_Capital as Horizon Capital."""
    for name in names:
        text = text.replace(name, name.replace("_", " "))
    return text
