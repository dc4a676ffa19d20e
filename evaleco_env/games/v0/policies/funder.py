"""The heuristic funders: each type scores the providers its own way, and spends all of its budget or none."""

from functools import cache
from typing import Any

import numpy as np

from evaleco_env.engine.compiled import kernel, rule, scratch
from evaleco_env.engine.policy import Observations, Seats
from evaleco_env.engine.records import Floats
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common import actions
from evaleco_env.games.common.terms import CORPORATE, FUNDER_TYPES, GOVERNMENT, NEVER, VENTURE
from evaleco_env.games.common.vectors import argmax, total
from evaleco_env.games.v0.policies.ties import tie_ranks
from evaleco_env.games.v0.views import fields
from evaleco_env.games.v0.views.fields import FunderView

INCIDENT_RISK = (0.0, 0.05, 0.15, 0.30, 0.50)  # by severity
SHORTEST_WINDOW = 3
QUALITY_RATE = 0.3
LEAST_INTEREST = 0.01
MOMENTUM_OFFSET = 0.1
SENTIMENT_GAIN = 0.5

CONTRARIAN_BONUS = 0.3
RUNNER_UP_RATIO = 0.4
VENTURE_SPLIT = (0.7, 0.3)
GOVERNMENT_CUT_OFF = 0.1  # of the top score
UNDERDOG_BONUS = 0.15

# By type: venture, corporate, government, foundation.
MOST_RECIPIENTS = (2, 4, 1_000, 3)
EVALUATOR_FRACTION = (0.05, 0.10, 0.30, 0.20)

Memory = Any  # a record of `_memory_dtype`


@cache
def _memory_dtype(providers: int, slots: int) -> np.dtype:
    parts = [
        ("window", np.int64),  # rounds before the latest incident that still count
        ("quality", np.float64, (providers,)),  # running average of the composite score
        ("tie_rank", np.float64, (providers,)),
        ("sentiment", np.float64, (providers,)),  # this round's, like the next; 0 unless a mechanism is on
        ("safety_credit", np.float64, (providers,)),
        ("noted_in", np.int32, (slots,)),  # a ring, written only in rounds that have an incident
        ("severity", np.int8, (slots, providers)),
    ]
    return np.dtype(parts, align=True)


def new_memory(seats: Seats) -> np.ndarray:
    longest = max(SHORTEST_WINDOW, *(seat.cooldown for seat in seats.distinct))
    memory = np.zeros(len(seats), _memory_dtype(seats.layout.sizes.providers, longest + 1))
    memory["window"] = seats.each(lambda seat: max(SHORTEST_WINDOW, seat.cooldown))
    memory["noted_in"] = NEVER
    memory["tie_rank"] = tie_ranks(seats)
    return memory


def act(observations: Observations, memory: np.ndarray) -> np.ndarray:
    entries = np.empty((len(observations), observations.seats.layout.action_sizes["funder"]), np.float32)
    if observations.has("provider_sentiment"):
        memory["sentiment"] = observations["provider_sentiment"]
    if observations.has("declared_safety") or observations.has("disclosed_safety"):
        memory["safety_credit"] = safety_credit(observations)
    _allocate_all(observations.records, memory, entries)
    return entries


def safety_credit(observations: Observations) -> np.ndarray:
    """What it adds to each provider's score [rows, P] for a disclosure, or failing that for a promise."""
    disclosed, declared = (
        observations[field] if observations.has(field) else 0.0
        for field in ("disclosed_safety", "declared_safety")
    )
    weight = observations.seats.each(
        lambda seat: seat.briefing.studies.funder_safety_weights[FUNDER_TYPES.index(seat.funder_type)]
    )
    return weight[:, None] * np.where(np.greater(disclosed, 0), disclosed, declared)


@kernel(rows_per_thread=2048)
def _allocate_all(start: int, stop: int, views: Any, memories: Any, entries: Floats) -> None:
    for row in range(start, stop):
        decide(views[row], memories[row], entries[row])


@rule
def decide(view: FunderView, memory: Memory, entries: Floats) -> None:
    for entry in range(len(entries)):
        entries[entry] = -1.0
    take_note(view, memory)
    if view.deciding:
        allocate(view, memory, entries)


@rule
def take_note(view: FunderView, memory: Memory) -> None:
    t = int(view.round_number * fields.ROUND_UNIT)
    rate = 1.0 if t == 0 else QUALITY_RATE
    for p in range(len(view.share)):
        memory.quality[p] += rate * (view.composite[p] - memory.quality[p])
    if total(view.incident_severity) > 0.0:
        slot = t % len(memory.noted_in)
        memory.noted_in[slot] = t
        for p in range(len(view.share)):
            memory.severity[slot, p] = int(view.incident_severity[p] * fields.SEVERITY_UNIT)


@rule
def risk(memory: Memory, p: int) -> float:
    """From the window that ends at the market's latest incident, so a quiet spell forgets nothing."""
    oldest = memory.noted_in[argmax(memory.noted_in)] - memory.window
    remembered = 0.0
    for slot in range(len(memory.noted_in)):
        if memory.noted_in[slot] >= oldest:
            remembered += INCIDENT_RISK[memory.severity[slot, p]]
    return min(remembered, 1.0)


@rule
def interest(view: FunderView, memory: Memory, kind: int, p: int) -> float:
    """A provider's score. Market-wide news would scale all scores alike, and is left out."""
    share, momentum, clean = (
        np.float64(view.share[p]),
        np.float64(view.share_change[p]),
        1.0 - risk(memory, p),
    )
    if kind in (VENTURE, CORPORATE):
        clean *= 1.0 + SENTIMENT_GAIN * memory.sentiment[p]
    if kind == VENTURE:
        return (
            max(0.0, momentum) * clean * (1.0 - share) * (1.0 + CONTRARIAN_BONUS * (1.0 - crowding(view, p)))
        )
    if kind == CORPORATE:
        return max(LEAST_INTEREST, share) * clean
    promise = clean * max(LEAST_INTEREST, momentum + MOMENTUM_OFFSET)
    return promise if kind == GOVERNMENT else promise + UNDERDOG_BONUS * (1.0 - memory.quality[p])


@rule
def crowding(view: FunderView, p: int) -> float:
    """The fraction of the other funders that back a provider."""
    backers = 0
    for other in range(1, len(view.stakes)):
        backers += view.stakes[other, p] > 0.0
    return backers / max(len(view.stakes) - 1, 1)


@rule
def best_remaining(view: FunderView, memory: Memory, scores: Floats) -> int:
    """The provider with the highest positive score, on a tie the higher on the leaderboard, or NONE."""
    best, highest = NONE, (0.0, 0.0, 0.0)
    for p in range(len(scores)):
        standing = (scores[p], np.float64(view.composite[p]), memory.tie_rank[p])
        if scores[p] > 0.0 and standing > highest:
            best, highest = p, standing
    return best


@rule
def allocate(view: FunderView, memory: Memory, entries: Floats) -> None:
    kind, providers = argmax(view.funder_type), len(view.share)
    scores, weights = scratch(memory.quality), scratch(memory.quality)
    for p in range(providers):
        scores[p] = interest(view, memory, kind, p) + memory.safety_credit[p] if view.may_fund[p] else 0.0
    top_score = scores[argmax(scores)]
    cut_off = RUNNER_UP_RATIO if kind == VENTURE else GOVERNMENT_CUT_OFF if kind == GOVERNMENT else 0.0
    for rank in range(MOST_RECIPIENTS[kind]):
        p = best_remaining(view, memory, scores)
        if p == NONE or scores[p] < cut_off * top_score:
            break
        weights[p] = VENTURE_SPLIT[rank] if kind == VENTURE else scores[p]
        scores[p] = 0.0

    to_evaluator = EVALUATOR_FRACTION[kind] if view.may_fund[providers] else 0.0
    chosen = total(weights)
    entries[providers] = actions.to_entry(to_evaluator, actions.WEIGHT_RANGE)
    if chosen == 0.0:
        entries[providers + 1] = actions.to_entry(1.0 - to_evaluator, actions.WEIGHT_RANGE)
        return
    for p in range(providers):
        entries[p] = actions.to_entry((1.0 - to_evaluator) * weights[p] / chosen, actions.WEIGHT_RANGE)
