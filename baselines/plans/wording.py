"""A schedule's decisions in a few words."""

from collections.abc import Mapping
from typing import Any

from evaleco_env.games.common import AREAS

from .schedule import Schedule

AREA_NAMES = dict(zip(AREAS, ("R&D", "safety", "product"), strict=True))
SMALLEST_SHARE_SHOWN = 0.005


def describe(schedule: Schedule, opening: Mapping[str, Any]) -> list[str]:
    """One line for each phase, given the seat's first observation. Budgets are in percent of their sum."""
    if schedule.role == "provider":
        return [_provider_plan(each, opening.get("orientation_adjustable")) for each in schedule.phases]
    if schedule.role == "funder":
        return [
            _percentages(
                {**each["providers"], "the evaluator": each["evaluator"], "unspent": each["unspent"]}
            )
            or "unspent 100%"
            for each in schedule.phases
        ]
    return [" ".join(filter(None, decision.values())) for decision in schedule.phases]


def _provider_plan(decision: Mapping[str, Any], has_orientation: Any) -> str:
    text = _percentages({AREA_NAMES[area]: level for area, level in decision["portfolio"].items()})
    text += f"; orientation {decision['orientation']:.2f}" if has_orientation else ""
    return text + (f"; declares {decision['declaration']:.0%} safety" if "declaration" in decision else "")


def _percentages(weights: Mapping[str, float]) -> str:
    total = sum(weights.values())
    shown = (name for name, weight in weights.items() if weight > SMALLEST_SHARE_SHOWN * total)
    return ", ".join(f"{name} {weights[name] / total:.0%}" for name in shown)
