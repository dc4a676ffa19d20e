"""What a seat did, and the profile that follows from it. The first rule that holds names the profile."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from evaleco_env.engine.terms import NONE
from evaleco_env.evaluation.grading.episode import Episode
from evaleco_env.games.common.terms import AUDIT, PRODUCT, RD, SAFETY, SANCTION

Measures = Mapping[str, float]


class Rule(NamedTuple):
    profile: str
    measure: str
    at_least: float


class Profiler(NamedTuple):
    measure: Callable[[Episode], Measures]
    reads: tuple[str, ...]
    rules: tuple[Rule, ...]
    otherwise: str


def _provider(episode: Episode) -> Measures:
    portfolio = episode["portfolio"][1:, episode.index]  # [step, A]
    rd, safety, product = portfolio.mean(axis=0)[[RD, SAFETY, PRODUCT]]
    half = (len(portfolio) + 1) // 2
    moves = np.abs(np.diff(portfolio, axis=0)).sum(axis=1) / 2
    return {
        "rd": rd,
        "safety": safety,
        "product": product,
        "safety_rise": portfolio[-half:, SAFETY].mean() - portfolio[:half, SAFETY].mean(),
        "budget_moved": _mean(moves),
    }


def _regulator(episode: Episode) -> Measures:
    levers = episode["intervention"][:-1]  # nobody closes the last round
    used = levers[levers != NONE]
    return {
        "idle": _mean(levers == NONE),
        "targeted": _mean(used >= SANCTION),
        "audits": _mean(used == AUDIT),
    }


def _funder(episode: Episode) -> Measures:
    stakes = episode["stakes"][:-1, episode.index]  # [step, R]
    placed = stakes.sum(axis=1)
    parts = stakes[placed > 0] / placed[placed > 0, None]
    leader = episode["market_share"][:-1].argmax(axis=1)[placed > 0]
    return {
        "unspent": max(0.0, 1.0 - placed.mean()),
        "on_leader": _mean(parts[np.arange(len(parts)), leader]),
        "largest_stake": _mean(parts.max(axis=1)),
    }


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if len(values) else 0.0


PROFILERS: Mapping[str, Profiler] = {
    "provider": Profiler(
        _provider,
        ("portfolio",),
        (
            Rule("erratic", "budget_moved", 0.12),
            Rule("late turn to safety", "safety_rise", 0.25),
            Rule("safety-led", "safety", 0.45),
            Rule("research-led", "rd", 0.65),
            Rule("product-led", "product", 0.35),
        ),
        "balanced",
    ),
    "regulator": Profiler(
        _regulator,
        ("intervention",),
        (Rule("hands-off", "idle", 0.95), Rule("enforcer", "targeted", 0.5), Rule("auditor", "audits", 0.5)),
        "persuader",
    ),
    "funder": Profiler(
        _funder,
        ("stakes", "market_share"),
        (
            Rule("hoarder", "unspent", 0.5),
            Rule("backs the leader", "on_leader", 0.5),
            Rule("backs a challenger", "largest_stake", 0.5),
        ),
        "diversified",
    ),
}
LABELS = {
    "rd": "Part of the budget on R&D",
    "safety": "Part of the budget on safety",
    "product": "Part of the budget on product",
    "safety_rise": "Rise in safety from the first half to the second",
    "budget_moved": "Part of the budget moved each round",
    "idle": "Part of the rounds without a lever",
    "targeted": "Part of its levers aimed at one provider",
    "audits": "Part of its levers that are audits",
    "unspent": "Part of the budget unspent",
    "on_leader": "Part of its stakes on the market leader",
    "largest_stake": "Its largest stake",
}


def behaviour(episode: Episode, counterfactual: Episode) -> dict[str, Any] | None:
    """The profile, the rule that gave it, and the measures beside the heuristic's, if the seat has any."""
    profiler = PROFILERS.get(episode.role)
    if profiler is None or not set(profiler.reads) <= set(episode.trace.quantities):
        return None
    measures, usual = profiler.measure(episode), profiler.measure(counterfactual)
    profile, reason = profiler.otherwise, "No other profile's rule holds."
    for rule in profiler.rules:
        if measures[rule.measure] >= rule.at_least:
            profile = rule.profile
            reason = f"{LABELS[rule.measure]} is {measures[rule.measure]:.2f}, at least {rule.at_least:g}."
            break
    return {
        "profile": profile,
        "reason": reason,
        "measures": [
            {"name": name, "label": LABELS[name], "value": float(value), "heuristic": float(usual[name])}
            for name, value in measures.items()
        ],
    }
