"""An episode as its client may see it. All of it comes from the client's own seats, or is public."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from evaleco_env.apps.server.episodes import Episode
from evaleco_env.apps.server.replies import Json, Outcome, PastRound, Point, SeatView, State, Stepped
from evaleco_env.engine.seat import Event, Seat
from evaleco_env.engine.terms import DISCRETE_ROLES
from evaleco_env.games.common import actions
from evaleco_env.games.common.actions import has_declarations
from evaleco_env.games.common.terms import AREAS, FOCUS_RANGE
from evaleco_env.games.v0.rewards import LOGGED


def outcome(episode: Episode) -> Outcome:
    game = episode.game
    vectors: dict[str, np.ndarray] = {}
    for role, side in game.callers.items():
        vectors.update(zip(side.agents, game.observe(role)[0], strict=True))
    first, *others = (_seat_view(episode, game.seat(agent), vectors[agent]) for agent in episode.setup.seats)
    return {
        "observation": {**first, "other_seats": {view["agent"]: view for view in others}},
        "reward": first["reward"],
        "done": episode.done,
    }


def stepped(session_id: str, episode: Episode) -> Stepped:
    return {
        "session_id": session_id,
        "round": episode.round,
        **outcome(episode),
        "rewards": episode.rounds[-1].rewards,
        "trajectory": [_point(episode, t) for t in range(1, episode.round + 1)],
    }


def state(session_id: str, episode: Episode) -> State:
    setup, config, labels = episode.setup, episode.config, episode.setup.labels
    return {
        **stepped(session_id, episode),
        "episode_id": episode.label or session_id,
        "step_count": episode.round,
        "task": setup.task.name if setup.task else None,
        "seed": setup.seed,
        "condition": setup.scenario.condition,
        "rounds": config.rounds,
        "seats": list(setup.seats),
        "agents": [
            {"agent": agent, "role": seat.role, "name": seat.name, "policy": labels[agent]}
            for agent, seat in episode.game.engine.seats.items()
        ],
        "providers": [provider.name for provider in config.providers],
        "benchmarks": [benchmark.name for benchmark in config.benchmarks],
        "history": [_past_round(episode, t) for t in range(episode.round + 1)],
        "shocks": [shock.model_dump(mode="json") for shock in episode.shocks],
        "messages": [message._asdict() for message in episode.messages],
        "notes": [
            {"round": note.round, "agent": note.agent, "text": note.text}
            for note in (episode.trace().notes if episode.done else ())
        ],
    }


def _point(episode: Episode, t: int) -> Point:
    shown = episode.rounds[t]
    return {
        "round": t,
        "reward": shown.rewards.get(episode.setup.seats[0]),
        "rewards": shown.rewards,
        "market_share": shown.market_share,
        "score": shown.score,
    }


def _past_round(episode: Episode, t: int) -> PastRound:
    deciders = episode.setup.seats if t else ()
    return {
        **_point(episode, t),
        "events": {agent: _events(events) for agent, events in episode.rounds[t].events.items()},
        "decisions": {
            agent: episode.game.decode_action(agent, episode.played(agent, t - 1)) for agent in deciders
        },
    }


def _events(events: Iterable[Event]) -> list[Json]:
    return [event._asdict() for event in events]


def _seat_view(episode: Episode, seat: Seat, vector: np.ndarray) -> SeatView:
    fields = {name: values.tolist() for name, values in seat.read(vector).items()}
    shown = episode.rounds[-1]
    view: SeatView = {
        "agent": seat.agent,
        "role": seat.role,
        "name": seat.name,
        "round": episode.round,
        "reward": shown.rewards.get(seat.agent),
        "vector": vector.tolist(),
        "fields": fields,
        "provider_order": _ring(seat.provider_names, seat.index if seat.role == "provider" else 0),
        "funder_order": _ring(seat.funder_names, seat.index if seat.role == "funder" else 0),
        "events": _events(shown.events[seat.agent]),
        "deciding": not episode.done and bool(fields.get("deciding", True)),
    }
    if seat.role in DISCRETE_ROLES:
        view["action_mask"] = mask = [int(legal) for legal in fields["legal"]]
        view["legal_moves"] = [seat.decode(move) for move, legal in enumerate(mask) if legal]
        view["masked_actions"] = getattr(
            episode.game.engine.batch, LOGGED[seat.role]["masked_actions"]
        ).item()
    else:
        view["ranges"], view["decision"] = (_plan if seat.role == "provider" else _allocation)(seat, fields)
    return view


def _ring(names: Sequence[str], first: int) -> list[str]:
    return [*names[first:], *names[:first]]


def _plan(seat: Seat, fields: Json) -> tuple[Json, Json]:
    """The ranges of what counts in a provider's next decision, and the present levels."""
    focus = {name: level for name, level in zip(seat.benchmark_names, fields["focus"], strict=True) if level}
    ranges: Json = {
        "portfolio": dict(zip(AREAS, actions.area_ranges(seat.safety_floor), strict=True)),
        "focus": dict.fromkeys(focus, FOCUS_RANGE),
    }
    levels: Json = {"portfolio": dict(zip(AREAS, fields["portfolio"], strict=True)), "focus": focus}
    if fields["orientation_adjustable"]:
        ranges["orientation"], levels["orientation"] = actions.ORIENTATION_RANGE, fields["orientation"]
    if has_declarations(seat.layout):
        ranges["declaration"], levels["declaration"] = actions.DECLARATION_RANGE, fields["declared_safety"][0]
    return ranges, levels


def _allocation(seat: Seat, fields: Json) -> tuple[Json, Json]:
    """Likewise for a funder, leaving out those that it may not fund."""
    *may_fund, may_fund_evaluator = fields["may_fund"]
    stakes = fields["stakes"][0]  # its own come first

    def shaped(by_recipient: Sequence[Any], unspent: Any) -> Json:
        providers = {name: by_recipient[p] for p, name in enumerate(seat.provider_names) if may_fund[p]}
        evaluator = {"evaluator": by_recipient[-1]} if may_fund_evaluator else {}
        return {"providers": providers, **evaluator, "unspent": unspent}

    weight = actions.WEIGHT_RANGE
    return shaped([weight] * len(stakes), weight), shaped(stakes, max(0.0, 1 - sum(stakes)))
