"""A fixed decision is played as it is stated, or refused. The engine would clip or drop parts of it."""

from collections.abc import Iterator, Mapping
from typing import Any

from evaleco_env import ActionError, Observations, Seat

TOLERANCE = 1e-6  # actions are float32


def encode_exactly(seat: Seat, decision: Mapping[str, Any]) -> Any:
    action = seat.encode(decision)
    if seat.role == "provider":
        played = dict(_levels(seat.decode(action)))
        for name, level in _levels(decision):
            if abs(level - played[name]) > TOLERANCE * max(level, 1):
                bound = f"at {'most' if level > played[name] else 'least'} {played[name]:.4g}"
                raise ActionError(f"In the decision of {seat.agent}: {name} must be {bound}, not {level:g}.")
    return action


def _levels(decision: Mapping[str, Any]) -> Iterator[tuple[str, float]]:
    yield from decision.get("portfolio", {}).items()
    yield from ((f"the focus on {name}", level) for name, level in decision.get("focus", {}).items())
    yield from (
        (key, decision[key]) for key in ("orientation", "declaration") if decision.get(key) is not None
    )


def require_effect(decision: Mapping[str, Any], observations: Observations) -> None:
    """Of what only an observation tells. A decision that `Seat.decode` made states every part, and passes."""
    seat = observations.seats[0]
    if seat.role == "provider":
        is_whole = len(decision.get("focus", ())) == len(seat.benchmark_names)
        if "orientation" in decision and not is_whole and not observations["orientation_adjustable"].any():
            raise ActionError(
                f"The orientation of {seat.agent} is fixed here, so stating one would have no effect. "
                "Add the condition bm_orientation_adjustable."
            )
    elif seat.role == "funder":
        given = decision.get("providers", {})
        weights = {name: given.get(name) for name in seat.provider_names}
        weights["the evaluator"] = decision.get("evaluator")
        is_whole = len(given) == len(seat.provider_names) and "evaluator" in decision
        for (name, weight), may in zip(weights.items(), observations["may_fund"].max(axis=0), strict=True):
            if weight and not may and not is_whole:
                raise ActionError(f"{seat.agent} may not fund {name} here, so that weight would be dropped.")
