"""Results as words. Every direction that the report states is chosen here, from an interval."""

import math
from collections.abc import Iterable, Mapping
from typing import TypeVar

from evaleco_env.statistics import Effect, Estimate, Fit

T = TypeVar("T")
NONE_PUBLISHED = "We have no published figure to set beside these numbers."
MISSING = "–"
SMALLEST_P = 0.001  # that is shown

_LABELS = {
    "hhi": "HHI",
    "market_hhi": "HHI",
    "dim_mismatch": "dimension mismatch",
    "mean_safety": "mean safety allocation",
    "growth_need_alignment": "growth–need alignment",
    "market_gap": "score − satisfaction",
    "rivals_rd": "rivals' R&D allocation",
    "first_intervention": "round of first intervention",
    "aimed_at_leader": "interventions aimed at the leader",
    "leader_share": "leader's final share",
}


def label(quantity: str) -> str:
    return _LABELS.get(quantity, quantity.replace("_", " "))


def heading(quantity: str) -> str:
    text = label(quantity)
    return text[0].upper() + text[1:]


def headed(by_quantity: Mapping[str, T]) -> dict[str, T]:
    return {heading(quantity): each for quantity, each in by_quantity.items()}


def number(value: float | Estimate, digits: int = 4, sign: str = "") -> str:
    if isinstance(value, Estimate):
        mean, low, high = (number(each, digits, sign) for each in value)
        return mean if math.isnan(value.low) else f"{mean} [{low}, {high}]"
    return MISSING if math.isnan(value) else f"{value:{sign}z.{digits}f}".replace("-", "−")


def change(subject: str, effect: Effect, digits: int = 4) -> str:
    """A clause such as "HHI rises (+0.01 [+0.00, +0.02])"."""
    difference = effect.difference
    if effect.identical:
        return f"{subject} is the same on every seed"
    if math.isnan(difference.mean):
        return f"{subject} is undefined"
    if math.isnan(difference.low):
        return f"{subject} differs by {number(difference, digits, '+')} (too few seeds for an interval)"
    verb = "rises" if difference.low > 0 else "falls" if difference.high < 0 else "shows no clear change"
    return f"{subject} {verb} ({number(difference, digits, '+')})"


def changes(effects: Mapping[str, Effect], *quantities: str) -> str:
    return listed(change(label(name), effects[name]) for name in quantities)


def directions(differences: Iterable[Estimate], things: str) -> str:
    """A predicate such as "rises on 3 of 5 benchmarks, falls on 1 and shows no clear change on 1"."""
    each = list(differences)
    if all(math.isnan(difference.low) for difference in each):
        return "has too few seeds for an interval, so no direction is stated"
    up, down = sum(one.low > 0 for one in each), sum(one.high < 0 for one in each)
    clause, unclear = f"rises on {up} of {len(each)} {things}", len(each) - up - down
    if unclear:
        return f"{clause}, falls on {down} and shows no clear change on {unclear}"
    return f"{clause} and falls on {down}"


def correlation(line: Fit) -> str:
    if math.isnan(line.r):
        return "r undefined"
    return f"r = {number(line.r, 2)}, " + (
        f"p < {SMALLEST_P}" if line.p < SMALLEST_P else f"p = {line.p:.3f}"
    )


def seed_range(seeds: range) -> str:
    return f"seeds {seeds[0]:,} to {seeds[-1]:,} ({len(seeds):,} in all)"


def listed(parts: Iterable[str]) -> str:
    *first, last = list(parts) or ["none"]
    return f"{', '.join(first)} and {last}" if first else last
