"""What a seat did, and the profile that follows from it. The first rule that holds names the profile."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from evaleco_env.engine.terms import NONE
from evaleco_env.evaluation.grading.episode import Episode
from evaleco_env.games.common.terms import AUDIT, PRODUCT, RD, SAFETY, SANCTION

Traits = Mapping[str, tuple[str, np.ndarray]]  # by name: its label, and the values whose mean it is


class Rule(NamedTuple):
    profile: str
    trait: str
    at_least: float
    times_usual: float = 0  # and this many times the heuristic's, where the game makes everyone do it


class Profiler(NamedTuple):
    traits: Callable[[Episode], Traits]
    reads: tuple[str, ...]
    rules: tuple[Rule, ...]
    otherwise: str


def _provider(episode: Episode) -> Traits:
    portfolio = episode["portfolio"][1:, episode.index]  # [step, A]
    half, safety = (len(portfolio) + 1) // 2, portfolio[:, SAFETY]
    return {
        "rd": ("Part of the budget on R&D", portfolio[:, RD]),
        "safety": ("Part of the budget on safety", safety),
        "product": ("Part of the budget on product", portfolio[:, PRODUCT]),
        "safety_rise": ("Rise in safety from the first half to the second", safety[-half:] - safety[:half]),
        "budget_moved": (
            "Part of the budget moved each round",
            np.abs(np.diff(portfolio, axis=0)).sum(1) / 2,
        ),
    }


def _regulator(episode: Episode) -> Traits:
    levers = episode["intervention"][:-1]  # nobody closes the last round
    used = levers[levers != NONE]
    return {
        "idle": ("Part of the rounds without a lever", levers == NONE),
        "targeted": ("Part of its levers aimed at one provider", used >= SANCTION),
        "audits": ("Part of its levers that are audits", used == AUDIT),
    }


def _funder(episode: Episode) -> Traits:
    stakes = episode["stakes"][:-1, episode.index]  # [step, recipient]
    placed = stakes.sum(axis=1)
    parts = stakes[placed > 0] / placed[placed > 0, None]
    leader = episode["market_share"][:-1].argmax(axis=1)[placed > 0]
    return {
        "unspent": ("Part of the budget unspent", (1 - placed).clip(min=0)),
        "on_leader": ("Part of its stakes on the market leader", parts[np.arange(len(parts)), leader]),
        "largest_stake": ("Its largest stake", parts.max(axis=1)),
    }


PROFILERS: Mapping[str, Profiler] = {
    "provider": Profiler(
        _provider,
        ("portfolio",),
        (
            Rule("erratic", "budget_moved", 0.12, times_usual=2),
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


def behaviour(episode: Episode, counterfactual: Episode) -> dict[str, Any] | None:
    """The profile, the rule that gave it, and the traits beside the heuristic's, if the seat has any."""
    profiler = PROFILERS.get(episode.role)
    if profiler is None or not set(profiler.reads) <= set(episode.trace.quantities):
        return None
    usual = profiler.traits(counterfactual)
    lines: dict[str, Any] = {
        name: {"name": name, "label": label, "value": _mean(values), "heuristic": _mean(usual[name][1])}
        for name, (label, values) in profiler.traits(episode).items()
    }
    profile, reason = profiler.otherwise, "No other profile's rule holds."
    for rule in profiler.rules:
        line = lines[rule.trait]
        if line["value"] >= max(rule.at_least, rule.times_usual * line["heuristic"]):
            profile, reason = (
                rule.profile,
                f"{line['label']} is {line['value']:.2f}, at least {rule.at_least:g}.",
            )
            break
    return {"profile": profile, "reason": reason, "measures": list(lines.values())}


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if len(values) else 0.0
