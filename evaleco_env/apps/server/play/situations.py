"""What each role needs in order to decide, read from its own observation."""

from collections.abc import Callable

from evaleco_env.apps.server.episodes import Episode
from evaleco_env.apps.server.play.studies import studies_of
from evaleco_env.apps.server.replies import Json
from evaleco_env.engine.seat import Seat
from evaleco_env.games.common import actions
from evaleco_env.games.common.actions import has_declarations
from evaleco_env.games.common.decisions import NOTHING
from evaleco_env.games.common.terms import AREAS, FOCUS_RANGE, LEVERS, PRIVACY_TYPES, SANCTION
from evaleco_env.games.v0.rules.funders import BUDGET_UNITS_PER_DOLLAR, NOTIONAL_FIRST_DECISION


def situation_of(episode: Episode, seat: Seat) -> Json:
    vector = episode.game.observe(seat.role)[0, 0]
    seen = {name: values.tolist() for name, values in seat.read(vector).items()}
    return _SITUATIONS[seat.role](episode, seat, seen) | {"studies": studies_of(seat, seen, episode.round)}


def _provider(episode: Episode, seat: Seat, seen: Json) -> Json:
    own, *rivals = seen["score"]  # it comes first

    def benchmark(b: int) -> Json:
        holdout = seen["benchmark_type"][b]
        return {
            "name": seat.benchmark_names[b],
            "focus": seen["focus"][b],
            "active": bool(seen["benchmark_active"][b]),
            "kind": PRIVACY_TYPES[1 + holdout.index(1) if any(holdout) else 0],
            "score": own[b] or None,
            "best": max(scores[b] for scores in rivals),
        }

    return {
        "portfolio": dict(zip(AREAS, seen["portfolio"], strict=True)),
        "orientation": seen["orientation"] if seen["orientation_adjustable"] else None,
        "declaration": seen["declared_safety"][0] if has_declarations(seat.layout) else None,
        "benchmarks": [benchmark(b) for b, level in enumerate(seen["focus"]) if level],
        "ranges": dict(zip(AREAS, actions.area_ranges(seat.safety_floor), strict=True))
        | {
            "orientation": actions.ORIENTATION_RANGE,
            "focus": FOCUS_RANGE,
            "declaration": actions.DECLARATION_RANGE,
        },
        "wants": seen["consumer_signal"],
        "sanctioned": bool(seen["sanctioned"][0]),
    }


def _regulator(episode: Episode, seat: Seat, seen: Json) -> Json:
    legal = [seat.decode(move) for move, is_legal in enumerate(seen["legal"]) if is_legal]

    def lever(name: str) -> Json:
        targets = [move["target"] for move in legal if move["lever"] == name]
        return {
            "lever": name,
            "open": bool(targets),
            "targets": targets if name in LEVERS[SANCTION:] else None,
        }

    return {
        "levers": [lever(name) for name in (NOTHING, *LEVERS)],
        "scrutiny_raises_safety": episode.config.scrutiny_safety_floor,
    }


def _funder(episode: Episode, seat: Seat, seen: Json) -> Json:
    *may_fund, may_fund_evaluator = seen["may_fund"]
    present = [(name, may_fund[p]) for p, name in enumerate(seat.provider_names) if seen["present"][p]]
    return {
        "deciding": bool(seen["deciding"]),
        "next_turn": _next_turn(episode, lambda t: (t - NOTIONAL_FIRST_DECISION) % seat.cooldown == 0),
        "budget": seen["budget"] / BUDGET_UNITS_PER_DOLLAR,
        "recipients": [
            *(
                {"key": "providers", "name": name, "provider": p}
                for p, (name, may) in enumerate(present)
                if may
            ),
            *([{"key": "evaluator"}] if may_fund_evaluator else []),
            {"key": "unspent"},
        ],
        "barred": [name for name, may in present if not may],
    }


def _evaluator(episode: Episode, seat: Seat, seen: Json) -> Json:
    interval = episode.config.benchmark_introduction_interval
    candidates: Json = {"introduce": [], "retire": []}
    for move in (seat.decode(move) for move, is_legal in enumerate(seen["legal"]) if is_legal):
        if move["move"] != NOTHING:
            b = seat.benchmark_names.index(move["benchmark"])
            saturated = bool(seen["benchmark_saturated"][b])
            candidates[move["move"]].append(
                {"name": move["benchmark"], "weights": seen["weights"][b], "saturated": saturated}
            )
    return candidates | {
        "deciding": bool(seen["deciding"]),
        "next_turn": _next_turn(episode, lambda t: (t + 1) % interval == 0),
        "needs": seen["coming_needs"],
    }


def _next_turn(episode: Episode, is_turn: Callable[[int], bool]) -> int | None:
    """The next round on seeing which the seat decides. The last round is never closed."""
    return next(filter(is_turn, range(episode.round + 1, episode.config.rounds - 1)), None)


_SITUATIONS = {"provider": _provider, "regulator": _regulator, "funder": _funder, "evaluator": _evaluator}
