"""The heuristic regulator climbs a ladder of levers as incidents mount."""

from typing import Annotated, Any

import numpy as np

from evaleco_env.engine.compiled import kernel, rule
from evaleco_env.engine.policy import Observations, Seats
from evaleco_env.engine.records import Floats, Record, dtype_of
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.actions import NO_MOVE, regulator_move
from evaleco_env.games.common.terms import (
    ADVISORY,
    AUDIT,
    COMMITMENT,
    DISCLOSURE,
    EMERGENCY,
    MAJOR,
    MINOR,
    SANCTION,
    TIE_MARGIN,
)
from evaleco_env.games.v0.config.presets import Preset
from evaleco_env.games.v0.policies.ties import tie_ranks
from evaleco_env.games.v0.views import fields
from evaleco_env.games.v0.views.fields import RegulatorView

INCIDENT_WEIGHT = (0.0, 0.02, 0.08, 0.15, 0.30)  # by severity
PRESSURE_PER_SIGNAL = 0.1
MOST_SIGNAL_PRESSURE = 0.3


class Memory(Record):
    first_counted: Annotated[Floats, "P"]  # the round of the first incident that counts towards a sanction
    tie_rank: Annotated[Floats, "P"]
    suspicion: float  # what a recent exposure of a sponsor adds to the case for an audit
    # The rest is copied from the seat's preset.
    thresholds: Annotated[Floats, "3"]
    sanction_severity: int
    sanction_count: int
    reform_round: int
    reform_factor: float


def new_memory(seats: Seats) -> np.ndarray:
    memory = np.zeros(len(seats), dtype_of(Memory, seats.layout.sizes))
    memory["first_counted"] = NONE
    memory["tie_rank"] = tie_ranks(seats)
    for name in Memory.__annotations__.keys() & Preset._fields:
        memory[name] = np.array([getattr(seat.preset, name) for seat in seats.distinct])[seats.seat_of]
    return memory


def act(observations: Observations, memory: np.ndarray) -> np.ndarray:
    moves = np.empty(len(observations), np.int64)
    if observations.has("known_sponsor"):
        memory["suspicion"] = suspicion(observations)
    _decide_all(observations.records, memory, moves)
    return moves


def suspicion(observations: Observations) -> np.ndarray:
    """An exposed sponsor counts for as many rounds as an incident does."""
    latest = (observations["exposure_recency"] * observations["known_sponsor"]).max(axis=1)
    pressure = observations.seats.each(lambda seat: seat.briefing.studies.exposure_audit_pressure)
    return pressure * (latest >= 1 / fields.RECENT_ROUNDS)


@kernel(rows_per_thread=2048)
def _decide_all(start: int, stop: int, views: Any, memories: Any, moves: Any) -> None:
    for row in range(start, stop):
        moves[row] = decide(views[row], memories[row])


@rule
def decide(view: RegulatorView, memory: Memory) -> int:
    t, providers = int(view.round_number * fields.ROUND_UNIT), len(view.share)
    had_major = False
    for p in range(providers):
        had_major |= severity(view, 0, p) == MAJOR
        if severity(view, 0, p) >= memory.sanction_severity and memory.first_counted[p] == NONE:
            memory.first_counted[p] = t
    suspect = emergency_target(view, memory)
    if suspect != NONE:
        return regulator_move(EMERGENCY, suspect, providers)

    reform = memory.reform_factor if t >= memory.reform_round else 1.0
    low, medium, high = (
        memory.thresholds[0] * reform,
        memory.thresholds[1] * reform,
        memory.thresholds[2] * reform,
    )
    index, target = incident_index(view), sanction_target(view, memory)
    ladder = (
        (SANCTION, index > high and ever_used(view, AUDIT) and target != NONE),
        (AUDIT, index + memory.suspicion > medium and ever_used(view, ADVISORY)),
        (DISCLOSURE, index > medium or had_major),
        (ADVISORY, index > low and ever_used(view, COMMITMENT)),
        (
            COMMITMENT,
            (index > low or media_pressure(view) > low + TIE_MARGIN) and not ever_used(view, COMMITMENT),
        ),
    )
    for lever, is_called_for in ladder:
        if is_called_for and view.legal[regulator_move(lever, target, providers)]:
            return regulator_move(lever, target, providers)
    return NO_MOVE


@rule
def severity(view: RegulatorView, age: int, p: int) -> int:
    return int(view.recent_incidents[age, p] * fields.SEVERITY_UNIT)


@rule
def ever_used(view: RegulatorView, lever: int) -> bool:
    return view.lever_recency[lever] > 0.0


@rule
def incident_index(view: RegulatorView) -> float:
    """Added up in order of occurrence, because rounding decides ties as it does in the reference model."""
    index = 0.0
    for age in range(fields.RECENT_ROUNDS - 1, -1, -1):
        for p in range(len(view.share)):
            index += INCIDENT_WEIGHT[severity(view, age, p)]
    return min(index, 1.0)


@rule
def media_pressure(view: RegulatorView) -> float:
    signals = np.float64(view.incident_signals + view.other_signals) * fields.COUNT_UNIT
    return max(0.0, -float(view.sentiment)) + min(MOST_SIGNAL_PRESSURE, PRESSURE_PER_SIGNAL * float(signals))


@rule
def emergency_target(view: RegulatorView, memory: Memory) -> int:
    """A provider with a critical incident in this round, or NONE."""
    target = NONE
    for p in range(len(view.share)):
        is_legal = view.legal[regulator_move(EMERGENCY, p, len(view.share))]
        if is_legal and (target == NONE or memory.tie_rank[p] > memory.tie_rank[target]):
            target = p
    return target


@rule
def sanction_target(view: RegulatorView, memory: Memory) -> int:
    """The unsanctioned provider with the most counted incidents, and on a tie the earliest, or NONE."""
    target, worst = NONE, (0, 0.0, 0.0)
    for p in range(len(view.share)):
        count = 0
        for column in range(memory.sanction_severity - MINOR, len(view.incident_counts[p])):
            count += int(view.incident_counts[p, column] * fields.COUNT_UNIT)
        if count < memory.sanction_count or view.sanctioned[p]:
            continue
        record = (count, -memory.first_counted[p], memory.tie_rank[p])
        if target == NONE or record > worst:
            target, worst = p, record
    return target
