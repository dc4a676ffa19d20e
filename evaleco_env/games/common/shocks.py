"""Scheduled outside events: how they are packed, what they do to a provider, and what seats hear of them."""

from collections.abc import Iterable
from typing import Annotated, Any

from evaleco_env.engine.compiled import rule
from evaleco_env.engine.records import Floats, Ints, Record, Small
from evaleco_env.engine.seat import Event
from evaleco_env.games.common.actor_settings import ActorSettings
from evaleco_env.games.common.sizes import SKILLS
from evaleco_env.games.common.terms import DIMENSIONS, MAX_SHOCKS, NO_INCIDENT, SEVERITIES
from evaleco_env.games.common.vectors import clip


class ShockParams(Record):
    shock_count: int  # of those that change a provider
    shock_round: Annotated[Ints, f"{MAX_SHOCKS}"]
    shock_provider: Annotated[Ints, f"{MAX_SHOCKS}"]
    shock_dimensions: Annotated[Small, f"{MAX_SHOCKS} D"]
    shock_catch_up: Annotated[Floats, f"{MAX_SHOCKS}"]
    shock_boost: Annotated[Floats, f"{MAX_SHOCKS}"]
    shock_incident: Annotated[Small, f"{MAX_SHOCKS}"]


def pack_shocks(params: Any, config: ActorSettings, present: Iterable[int]) -> None:
    places = {config.providers[p].name: p for p in present}
    for shock in config.shocks:
        if shock.provider in places:
            index = params.shock_count
            params.shock_count += 1
            params.shock_round[index] = shock.round
            params.shock_provider[index] = places[shock.provider]
            params.shock_dimensions[index] = [dimension in shock.dimensions for dimension in DIMENSIONS]
            params.shock_catch_up[index] = shock.catch_up
            params.shock_boost[index] = shock.boost
            params.shock_incident[index] = SEVERITIES.index(shock.incident)


@rule
def apply_shocks(world: Any, params: ShockParams, ceiling: float) -> None:
    capability = world.providers.capability
    for shock in range(params.shock_count):
        if params.shock_round[shock] != world.t:
            continue
        p = params.shock_provider[shock]
        for d in range(SKILLS):
            if not params.shock_dimensions[shock, d]:
                continue
            best_rival = 0.0
            for rival in range(len(capability)):
                if rival != p:
                    best_rival = max(best_rival, capability[rival, d])
            caught_up = max(capability[p, d], params.shock_catch_up[shock] * best_rival)
            capability[p, d] = clip(caught_up + params.shock_boost[shock], 0.0, ceiling)


@rule
def scheduled_incident(world: Any, params: ShockParams, p: int) -> int:
    """The severity that a shock forces on a provider this round, or NO_INCIDENT."""
    severity = NO_INCIDENT
    for shock in range(params.shock_count):
        if params.shock_round[shock] == world.t and params.shock_provider[shock] == p:
            severity = max(severity, int(params.shock_incident[shock]))
    return severity


def shock_events(config: ActorSettings, t: int) -> list[Event]:
    return [
        Event("shock", shock.narrative, shock.provider)
        for shock in config.shocks
        if shock.narrative and shock.round <= t < shock.round + shock.narrative_rounds
    ]
