"""Named decisions, such as {"lever": "sanction", "target": "Apex AI"}, to actions and back."""

import math
import reprlib
import sys
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from evaleco_env.engine.seat import Seat
from evaleco_env.engine.terms import DISCRETE_ROLES, NONE
from evaleco_env.errors import ActionError, briefly, unknown_name
from evaleco_env.games.common import actions
from evaleco_env.games.common.actions import has_declarations, to_entry, to_level
from evaleco_env.games.common.terms import AREAS, FOCUS_RANGE, LEVERS, SANCTION

NOTHING = "none"
_KEYS = {
    "provider": ("portfolio", "orientation", "focus"),
    "regulator": ("lever", "target"),
    "funder": ("providers", "evaluator", "unspent"),
    "evaluator": ("move", "benchmark"),
}


class FocusScale(NamedTuple):
    """Between a focus level and its entry."""

    to_entry: Callable[[float], float]
    to_level: Callable[[float], float]
    unnamed: float  # the entry of a benchmark whose level neither the decision nor the observation gives


LINEAR = FocusScale(partial(to_entry, limits=FOCUS_RANGE), partial(to_level, limits=FOCUS_RANGE), 0.0)


def encode(
    seat: Seat, decision: Mapping[str, Any], observation: np.ndarray | None, scale: FocusScale = LINEAR
) -> Any:
    try:
        declares = seat.role == "provider" and has_declarations(seat.layout)
        _require_keys("key", decision, _KEYS[seat.role] + ("declaration",) * declares)
        if seat.role == "provider":
            return _encode_plan(seat, decision, observation, scale)
        return {"regulator": _encode_lever, "funder": _encode_allocation, "evaluator": _encode_move}[
            seat.role
        ](seat, decision)
    except ActionError as error:
        raise ActionError(f"In the decision of {seat.agent}: {error}") from None


def decode(seat: Seat, action: Any, scale: FocusScale = LINEAR) -> dict[str, Any]:
    if seat.role in DISCRETE_ROLES:
        return (_decode_lever if seat.role == "regulator" else _decode_move)(seat, int(action))
    if seat.role == "provider":
        return _decode_plan(seat, action.tolist(), scale)
    return _decode_allocation(seat, action.tolist())


def _encode_plan(
    seat: Seat, decision: Mapping[str, Any], observation: np.ndarray | None, scale: FocusScale
) -> np.ndarray:
    """Whatever neither the decision nor the observation gives is the middle of its range, or the truth."""
    entries = np.zeros(seat.layout.action_sizes["provider"], np.float32)
    focus_at = seat.layout.action_slices["provider"]["focus"]
    entries[focus_at] = scale.unnamed
    portfolio, focus = decision.get("portfolio", {}), decision.get("focus", {})
    _require_keys("budget area", portfolio, AREAS)
    _require_keys("benchmark", focus, seat.benchmark_names)
    orientation, declaration = decision.get("orientation"), decision.get("declaration")
    if observation is not None:
        held = partial(_held, seat, seat.checked_observation(observation))
        if len(portfolio) < len(AREAS):
            portfolio = dict(zip(AREAS, held("portfolio"), strict=True)) | dict(portfolio)
        if "focus" in seat.layout.observations["provider"].slices:
            entries[focus_at] = _held_entries(scale, tuple(held("focus")))
        orientation = held("orientation") if orientation is None else orientation
        if has_declarations(seat.layout) and declaration is None:
            declaration = held("declared_safety")[0]

    ranges = actions.area_ranges(seat.safety_floor)
    for area, level in portfolio.items():
        at = AREAS.index(area)
        entries[at] = to_entry(_number(area, level, 1), ranges[at])
    if orientation is not None:
        level = _number("orientation", orientation, 1)
        entries[actions.ORIENTATION_AT] = to_entry(level, actions.ORIENTATION_RANGE)
    for name, level in focus.items():
        at = actions.FOCUS_AT + seat.benchmark_names.index(name)
        entries[at] = scale.to_entry(_number(f"the focus on {name}", level, FOCUS_RANGE[1]))
    if declaration is not None:
        entries[-1] = actions.declaration_entry(_number("declaration", declaration, 1))
    elif has_declarations(seat.layout):
        actions.declare_the_truth(entries, seat.safety_floor)
    return entries


@lru_cache(maxsize=256)
def _held_entries(scale: FocusScale, levels: tuple[float, ...]) -> np.ndarray:
    """A focus that is held comes back round after round."""
    checked = (_number("a focus level of the observation", level, FOCUS_RANGE[1]) for level in levels)
    return np.array([scale.to_entry(level) if level else scale.unnamed for level in checked])


def _held(seat: Seat, observation: np.ndarray, field: str) -> Any:
    return seat.layout.observations[seat.role].read(observation, field).tolist()


def _decode_plan(seat: Seat, entries: list[float], scale: FocusScale) -> dict[str, Any]:
    portfolio = map(to_level, entries, actions.area_ranges(seat.safety_floor))
    focus = map(scale.to_level, entries[seat.layout.action_slices["provider"]["focus"]])
    decision = {
        "portfolio": dict(zip(AREAS, portfolio, strict=True)),
        "orientation": to_level(entries[actions.ORIENTATION_AT], actions.ORIENTATION_RANGE),
        "focus": dict(zip(seat.benchmark_names, focus, strict=True)),
    }
    if has_declarations(seat.layout):
        decision["declaration"] = to_level(entries[-1], actions.DECLARATION_RANGE)
    return decision


def _encode_allocation(seat: Seat, decision: Mapping[str, Any]) -> np.ndarray:
    """Only ratios count, so weights above 1, such as dollars, are scaled down together."""
    given = decision.get("providers", {})
    _require_keys("provider", given, seat.provider_names)
    named = [(name, given.get(name, 0.0)) for name in seat.provider_names]
    named += [(key, decision.get(key, 0.0)) for key in ("evaluator", "unspent")]
    weights = np.array([_number(name, weight, math.inf) for name, weight in named])
    return (weights / max(weights.max(), 1.0) * 2 - 1).astype(np.float32)


def _decode_allocation(seat: Seat, entries: list[float]) -> dict[str, Any]:
    *providers, evaluator, unspent = (to_level(entry, actions.WEIGHT_RANGE) for entry in entries)
    return {
        "providers": dict(zip(seat.provider_names, providers, strict=True)),
        "evaluator": evaluator,
        "unspent": unspent,
    }


def _encode_lever(seat: Seat, decision: Mapping[str, Any]) -> int:
    lever = _index("lever", decision.get("lever", NOTHING), (NOTHING, *LEVERS)) - 1
    target = decision.get("target")
    if (lever >= SANCTION) != (target is not None):
        raise ActionError(f"{' and '.join(LEVERS[SANCTION:])} need a target, and no other lever takes one.")
    p = NONE if target is None else _index("provider", target, seat.provider_names)
    return actions.regulator_move(lever, p, len(seat.provider_names))


def _decode_lever(seat: Seat, move: int) -> dict[str, Any]:
    lever, target = actions.lever_and_target(move, len(seat.provider_names))
    return {
        "lever": NOTHING if lever == NONE else LEVERS[lever],
        "target": None if target == NONE else seat.provider_names[target],
    }


def _encode_move(seat: Seat, decision: Mapping[str, Any]) -> int:
    move = decision.get("move", NOTHING)
    _index("move", move, (NOTHING, "introduce", "retire"))
    if (move != NOTHING) != (decision.get("benchmark") is not None):
        raise ActionError("introduce and retire need a benchmark, and no other move takes one.")
    if move == NOTHING:
        return actions.NO_MOVE
    b = _index("benchmark", decision["benchmark"], seat.benchmark_names)
    if move == "introduce":
        return actions.introduction_move(b)
    return actions.retirement_move(b, len(seat.benchmark_names))


def _decode_move(seat: Seat, move: int) -> dict[str, Any]:
    arrival, departure = actions.arrival_and_departure(move, len(seat.benchmark_names))
    if arrival != NONE:
        return {"move": "introduce", "benchmark": seat.benchmark_names[arrival]}
    if departure != NONE:
        return {"move": "retire", "benchmark": seat.benchmark_names[departure]}
    return {"move": NOTHING, "benchmark": None}


def _index(kind: str, name: Any, valid: tuple[str, ...]) -> int:
    if not isinstance(name, str) or name not in valid:
        raise ActionError(unknown_name(kind, name, valid))
    return valid.index(name)


def _require_keys(kind: str, mapping: Any, valid: tuple[str, ...]) -> None:
    if not isinstance(mapping, (dict, Mapping)):  # the first is quicker to rule in
        raise ActionError(f"expected a mapping keyed by {kind}, not {briefly(mapping)}.")
    for key in mapping:
        _index(kind, key, valid)


def _number(what: str, value: Any, most: float) -> float:
    is_number = type(value) is float or (isinstance(value, Real) and not isinstance(value, bool))
    if not is_number or not 0 <= value <= min(most, sys.float_info.max):
        expected = "of at least 0" if most == math.inf else f"from 0 to {most:g}"
        raise ActionError(f"{what} must be a number {expected}, not {reprlib.repr(value)}.")
    return float(value)
