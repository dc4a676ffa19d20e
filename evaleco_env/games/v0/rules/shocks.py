"""Scheduled outside events that change a provider."""

from evaleco_env.engine.compiled import rule
from evaleco_env.games.common.terms import NO_INCIDENT
from evaleco_env.games.common.vectors import clip
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.state import World


@rule
def apply_shocks(world: World, params: Params) -> None:
    capability = world.providers.capability
    for shock in range(params.shock_count):
        if params.shock_round[shock] != world.t:
            continue
        p = params.shock_provider[shock]
        for d in range(len(capability[p])):
            if not params.shock_dimensions[shock, d]:
                continue
            best_rival = 0.0
            for rival in range(len(params.present)):
                if rival != p:
                    best_rival = max(best_rival, capability[rival, d])
            caught_up = max(capability[p, d], params.shock_catch_up[shock] * best_rival)
            capability[p, d] = clip(caught_up + params.shock_boost[shock], 0.0, params.capability_ceiling)


@rule
def scheduled_incident(world: World, params: Params, p: int) -> int:
    """The severity that a shock forces on a provider this round, or NO_INCIDENT."""
    severity = NO_INCIDENT
    for shock in range(params.shock_count):
        if params.shock_round[shock] == world.t and params.shock_provider[shock] == p:
            severity = max(severity, int(params.shock_incident[shock]))
    return severity
