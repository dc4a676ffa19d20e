"""An episode as its client may see it. All of it comes from the client's own seats, or is public."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evaleco_env.apps.server.episodes import Episode
from evaleco_env.apps.server.replies import Json
from evaleco_env.engine.seat import Seat
from evaleco_env.engine.terms import DISCRETE_ROLES
from evaleco_env.games.common.terms import AREAS

RANGE_DIGITS = 9


def outcome(episode: Episode) -> Json:
    """A `replies.Outcome`."""
    vectors: dict[str, np.ndarray] = {}
    for role, caller in episode.simulation.callers.items():
        vectors.update(zip(caller.agents, episode.simulation.observe(role)[0], strict=True))
    first, *others = (_seat_view(episode, episode.cast[each], vectors[each]) for each in episode.setup.seats)
    return {
        "observation": {**first, "other_seats": {view["agent"]: view for view in others}},
        "reward": first["reward"],
        "done": episode.done,
    }


def stepped(session_id: str, episode: Episode, since: int = 0) -> Json:
    """A `replies.Stepped`."""
    return outcome(episode) | {
        "session_id": session_id,
        "round": episode.round,
        "step_count": episode.step_count,
        "rewards": episode.rewards,
        "trajectory": episode.points[since + 1 :],
    }


def state(session_id: str, episode: Episode) -> Json:
    """A `replies.State`."""
    setup, labels = episode.setup, episode.setup.labels
    return {
        **stepped(session_id, episode),
        **setup.as_json(),
        "episode_id": episode.label or session_id,
        "seats": setup.seats,
        "agents": [named(seat) | {"policy": labels[agent]} for agent, seat in episode.cast.items()],
        "providers": episode.cast[setup.seats[0]].provider_names,
        "benchmarks": episode.cast[setup.seats[0]].benchmark_names,
        "history": [
            {
                **point,
                "events": {agent: _events(episode, agent, t) for agent in setup.seats},
                "decisions": {a: episode.cast[a].decode(episode.played(a, t - 1)) for a in setup.seats if t},
            }
            for t, point in enumerate(episode.points)
        ],
        "shocks": [shock.model_dump(mode="json") for shock in episode.shocks],
        "messages": episode.messages,
        "notes": [
            {"round": note.round, "agent": note.agent, "text": note.text}
            for note in (episode.trace().notes if episode.done else ())
        ],
    }


def named(seat: Seat) -> Json:
    return {"agent": seat.agent, "role": seat.role, "name": seat.name}


def _events(episode: Episode, agent: str, t: int) -> list[Json]:
    return [event._asdict() for event in episode.events[t][agent]]


def _seat_view(episode: Episode, seat: Seat, vector: np.ndarray) -> Json:
    fields = {name: values.tolist() for name, values in seat.read(vector).items()}
    view = named(seat) | {
        "round": episode.round,
        "reward": episode.rewards.get(seat.agent),
        "vector": vector.tolist(),
        "fields": fields,
        "provider_order": _ring(seat.provider_names, seat.index if seat.role == "provider" else 0),
        "funder_order": _ring(seat.funder_names, seat.index if seat.role == "funder" else 0),
        "events": _events(episode, seat.agent, -1),
        "deciding": not episode.done and bool(fields.get("deciding", True)),
    }
    if seat.role in DISCRETE_ROLES:
        view["action_mask"] = mask = [int(legal) for legal in fields["legal"]]
        view["legal_moves"] = [seat.decode(move) for move, legal in enumerate(mask) if legal]
        counted = seat.layout.game.logged[seat.role]["masked_actions"]
        view["masked_actions"] = getattr(episode.simulation.engine.batch, counted).item()
    else:
        view["decision"] = (
            _plan(episode, seat, fields) if seat.role == "provider" else _allocation(seat, fields)
        )
        ends = (seat.decode(np.full(seat.layout.action_shape(seat.role), end)) for end in (-1.0, 1.0))
        view["ranges"] = _ranges(view["decision"], *ends)
    return view | episode.added_to_view(seat.agent)


def _ring(names: Sequence[str], first: int) -> list[str]:
    return [*names[first:], *names[:first]]


def _ranges(levels: Any, low: Any, high: Any) -> Any:
    """Shaped like `levels`, from the decisions at the two ends of the action space."""
    if isinstance(levels, dict):
        return {key: _ranges(level, low[key], high[key]) for key, level in levels.items()}
    return round(low, RANGE_DIGITS), round(high, RANGE_DIGITS)


def _plan(episode: Episode, seat: Seat, fields: Json) -> Json:
    """The present levels of what counts in a provider's next decision."""
    if "focus" in fields:
        focus = {name: each for name, each in zip(seat.benchmark_names, fields["focus"], strict=True) if each}
    else:  # the game does not keep it, so it is as last played
        focus = seat.decode(episode.played(seat.agent, -1) if episode.round else seat.encode({}))["focus"]
    levels: Json = {"portfolio": dict(zip(AREAS, fields["portfolio"], strict=True)), "focus": focus}
    if fields["orientation_adjustable"]:
        levels["orientation"] = fields["orientation"]
    if "declaration" in seat.layout.action_slices["provider"]:
        levels["declaration"] = fields["declared_safety"][0]
    return levels


def _allocation(seat: Seat, fields: Json) -> Json:
    """Likewise for a funder, leaving out those that it may not fund."""
    may_fund, stakes = fields["may_fund"], np.atleast_2d(fields["stakes"])[0].tolist()  # its own come first
    providers = {name: stakes[p] for p, name in enumerate(seat.provider_names) if may_fund[p]}
    evaluator = {"evaluator": stakes[-1]} if may_fund[-1] else {}
    return {"providers": providers, **evaluator, "unspent": max(0.0, 1 - sum(stakes))}
