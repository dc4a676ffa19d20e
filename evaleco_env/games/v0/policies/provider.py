"""The heuristic provider shifts its portfolio after incidents, share trends and crises. Its focus stays."""

from typing import Annotated, Any

import numpy as np

from evaleco_env.engine.compiled import kernel, rule
from evaleco_env.engine.policy import Observations, Seats
from evaleco_env.engine.records import Floats, Record, dtype_of
from evaleco_env.games.common import actions
from evaleco_env.games.common.actions import has_declarations, to_entry
from evaleco_env.games.common.terms import FOCUS_RANGE, PRODUCT, RD, SAFETY
from evaleco_env.games.common.vectors import as_recorded, total
from evaleco_env.games.v0.views import fields
from evaleco_env.games.v0.views.fields import ProviderBrief

INCIDENT_PRESSURE = (0.0, 0.01, 0.04, 0.08, 0.12)  # by severity
MOST_PRESSURE = 0.25
ACTS_ON_PRESSURE_ABOVE = 0.005
PRESSURE_KEPT = 0.4

TREND_ROUNDS = 2
NOTABLE_TREND = 0.02
PRODUCT_PUSH = 0.03  # from R&D, when share falls
RESEARCH_PUSH = 0.02  # from product, when it rises
CRISIS_PUSH = 0.04

TARGETED_ROUNDS = 5
PUSH_PER_INTERVENTION = 0.02
MOST_TARGETED_PUSH = 0.06


class Memory(Record):
    pressure: float
    shares: Annotated[Floats, f"{TREND_ROUNDS}"]  # a ring, indexed by round
    responds_to_targeting: bool
    targeted: Annotated[Floats, f"{TARGETED_ROUNDS}"]  # likewise
    media_push: float  # from R&D to product, in answer to this round's viral stories
    earlier_safety: float  # its allocation in the round before the one just played


def new_memory(seats: Seats) -> np.ndarray:
    memory = np.zeros(len(seats), dtype_of(Memory, seats.layout.sizes))
    memory["responds_to_targeting"] = seats.each(lambda seat: seat.briefing.targeted_response)
    return memory


def act(observations: Observations, memory: np.ndarray) -> np.ndarray:
    entries = np.empty((len(observations), observations.seats.layout.action_sizes["provider"]), np.float32)
    seats = observations.seats
    if observations.has("media_pressure"):
        response = seats.each(lambda seat: seat.briefing.studies.media_pressure_response)
        memory["media_push"] = -response * observations["media_pressure"][:, 0]
    _plan_all(observations.records, memory, entries)
    if has_declarations(seats.layout):
        entries[:, -1] = actions.declaration_entry(declare(observations, memory, entries))
    return entries


def declare(observations: Observations, memory: np.ndarray, entries: np.ndarray) -> np.ndarray:
    """Its rolling safety allocation, the coming round's included, and a little optimism."""
    before, now = memory["earlier_safety"].copy(), observations["portfolio"][:, SAFETY]
    memory["earlier_safety"] = now
    coming = actions.planned_safety(entries, observations["safety_floor"])
    rolling = np.where(observations["round_number"] > 0, (before + now + coming) / 3, (now + coming) / 2)
    return rolling + observations.seats.each(lambda seat: seat.briefing.studies.declaration_bias)


@kernel(rows_per_thread=2048)
def _plan_all(start: int, stop: int, views: Any, memories: Any, entries: Floats) -> None:
    for row in range(start, stop):
        plan(views[row], memories[row], entries[row])


@rule
def plan(view: ProviderBrief, memory: Memory, entries: Floats) -> None:
    """Encoding clips each area to its range, and the engine then divides by the sum."""
    to_safety = incident_response(view, memory) + (CRISIS_PUSH if view.crisis else 0.0)
    if memory.responds_to_targeting:
        to_safety += targeting_response(view, memory)
    to_product = trend_response(view, memory) + memory.media_push
    limits = actions.area_ranges(np.float64(view.safety_floor))
    entries[RD] = to_entry(np.float64(view.portfolio[RD]) - to_safety - to_product, limits[RD])
    entries[SAFETY] = to_entry(np.float64(view.portfolio[SAFETY]) + to_safety, limits[SAFETY])
    entries[PRODUCT] = to_entry(np.float64(view.portfolio[PRODUCT]) + to_product, limits[PRODUCT])
    entries[actions.ORIENTATION_AT] = to_entry(np.float64(view.orientation), actions.ORIENTATION_RANGE)
    for b in range(len(view.focus)):
        entries[actions.FOCUS_AT + b] = to_entry(np.float64(view.focus[b]) * fields.FOCUS_UNIT, FOCUS_RANGE)


@rule
def incident_response(view: ProviderBrief, memory: Memory) -> float:
    """What it moves from R&D to safety. The pressure of an incident fades over the following rounds."""
    severity = int(view.incident_severity * fields.SEVERITY_UNIT)
    memory.pressure = moved = min(MOST_PRESSURE, memory.pressure + INCIDENT_PRESSURE[severity])
    if moved <= ACTS_ON_PRESSURE_ABOVE:
        return 0.0
    memory.pressure = moved * PRESSURE_KEPT
    return moved


@rule
def targeting_response(view: ProviderBrief, memory: Memory) -> float:
    """What it moves from R&D to safety in the five rounds after it learns of a lever aimed at it."""
    t = int(view.round_number * fields.ROUND_UNIT)
    memory.targeted[t % TARGETED_ROUNDS] = max(view.targeted_recency[0], view.targeted_recency[1]) == 1.0
    return min(MOST_TARGETED_PUSH, PUSH_PER_INTERVENTION * total(memory.targeted))


@rule
def trend_response(view: ProviderBrief, memory: Memory) -> float:
    """What it moves from R&D to product, which is negative when its share is rising."""
    t = int(view.round_number * fields.ROUND_UNIT)
    share = as_recorded(np.float64(view.share[0]))
    trend = as_recorded(share - memory.shares[t % TREND_ROUNDS])
    memory.shares[t % TREND_ROUNDS] = share
    if t < TREND_ROUNDS or abs(trend) <= NOTABLE_TREND:
        return 0.0
    return PRODUCT_PUSH if trend < 0.0 else -RESEARCH_PUSH
