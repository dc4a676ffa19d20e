"""The consumers' turn, and the market that results from it."""

from evaleco_env.engine.compiled import rule, scratch
from evaleco_env.engine.lanes import long_dot
from evaleco_env.engine.records import Floats
from evaleco_env.games.common.vectors import copy, logistic
from evaleco_env.games.v0.rules import satisfaction, switching
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.state import World

ENTERPRISE_GROWTH_STEEPNESS = 0.25


@rule
def grow_market(world: World, params: Params) -> None:
    world.market.growth = (1.0 + params.market_growth_rate) ** float(world.t)
    size_segments(params, world.t, world.consumers.fraction)


@rule
def size_segments(params: Params, t: int, fraction: Floats) -> None:
    """Write each segment's part of the market in round `t`, as organisations grow along their curve."""
    copy(fraction, params.base_fraction)
    if params.enterprises_grow:
        progress = logistic(ENTERPRISE_GROWTH_STEEPNESS * (t - params.enterprise_growth_midpoint))
        start, end = params.enterprise_share_start, params.enterprise_share_end
        enterprises = start + (end - start) * progress
        organizations = enterprises / params.base_enterprise_share
        individuals = (1.0 - enterprises) / params.base_individual_share
        for s in range(len(fraction)):
            fraction[s] *= organizations if params.is_organization[s] else individuals


@rule
def consumers_act(world: World, params: Params) -> None:
    satisfaction.erode_trust(world)
    satisfaction.update_believed_quality(world, params)
    satisfaction.experience_providers(world, params)
    switching.switch_to_best(world, params)
    switching.explore(world, params)
    switching.admit_new_users(world, params)
    tally_market(world, params)


@rule
def tally_market(world: World, params: Params) -> None:
    consumers, market = world.consumers, world.market
    copy(market.previous_share, market.share)
    market.welfare = 0.0
    for p in range(params.roster_size):
        harm, from_segment = scratch(consumers.trust), scratch(consumers.trust)
        satisfaction.add_incident_harm(world, params, p, market.previous_share[p], harm)
        for s in range(len(harm)):
            from_segment[s] = consumers.fraction[s] * consumers.share[p, s]
        users = long_dot(consumers.fraction, consumers.share[p])
        satisfied, harmed = long_dot(from_segment, consumers.satisfaction[p]), long_dot(from_segment, harm)
        market.share[p] = users
        market.satisfaction[p] = satisfied / users if users > 0.0 else 0.0
        market.incident_cost[p] = harmed / users if users > 0.0 else 0.0
        market.welfare += satisfied
