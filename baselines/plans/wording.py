"""A schedule's decisions in a few words."""

from collections.abc import Mapping
from typing import Any

from evaleco_env import Seat
from evaleco_env.engine.compiled import with_attributes
from evaleco_env.engine.engine import pack_params
from evaleco_env.games.common.terms import AREAS
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.rules.funders import may_fund

from .schedule import Schedule

AREA_NAMES = dict(zip(AREAS, ("R&D", "safety", "product"), strict=True))
SMALLEST_SHARE_SHOWN = 0.005


def describe(schedule: Schedule, seat: Seat, config: Config) -> list[str]:
    """One line for each phase of a schedule that a search made. Budgets are in percent of their sum."""
    if seat.role == "provider":
        return [_provider_plan(decision, config) for decision in schedule.phases]
    if seat.role == "funder":
        return [_allocation(decision, seat, config) for decision in schedule.phases]
    return [" ".join(filter(None, decision.values())) for decision in schedule.phases]


def _provider_plan(decision: Mapping[str, Any], config: Config) -> str:
    text = _percentages({AREA_NAMES[area]: level for area, level in decision["portfolio"].items()})
    if config.benchmark_orientation_mode == "adjustable":
        text += f"; orientation {decision['orientation']:.2f}"
    return text + (f"; declares {decision['declaration']:.0%} safety" if "declaration" in decision else "")


def _allocation(decision: Mapping[str, Any], seat: Seat, config: Config) -> str:
    names = (*seat.provider_names, "the evaluator")
    weights = (*decision["providers"].values(), decision["evaluator"])
    params = with_attributes(pack_params(config))[0]
    given = {name: weights[r] for r, name in enumerate(names) if may_fund(params, seat.index, r)}
    return _percentages({**given, "unspent": decision["unspent"]}) or "unspent 100%"


def _percentages(weights: Mapping[str, float]) -> str:
    total = sum(weights.values())
    shown = (name for name, weight in weights.items() if weight > SMALLEST_SHARE_SHOWN * total)
    return ", ".join(f"{name} {weights[name] / total:.0%}" for name in shown)
