"""Incidents: at most one per provider and round, likelier with more users and less safety."""

import math

from evaleco_env.engine import luck
from evaleco_env.engine.compiled import rule
from evaleco_env.games.common.shocks import scheduled_incident
from evaleco_env.games.common.terms import MAJOR, MINOR, NO_INCIDENT, SAFETY, SAFETY_DIMENSION, SEVERITY_ODDS
from evaleco_env.games.common.vectors import as_recorded, clip
from evaleco_env.games.v0.rules import regulator, streams
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.state import INCIDENT_MEMORY, World

BASE_RATE = 0.20
RATE_PER_PAST_INCIDENT = 0.02  # for each major or critical one in the 15 rounds before
MOST_ADDED_RATE = 0.10
SAFETY_PROTECTION = 1.5
BASE_EXPOSURE = 0.3
EXPOSURE_PER_SHARE = 1.5
SANCTION_CAUTION = 0.75
PROBABILITY_RANGE = (0.02, 0.50)

NEUTRAL_SAFETY_SKILL = 0.37  # the default roster's opening mean; at this skill, risk is as in the paper
OPEN_WEIGHT_EROSION = 0.50

CATEGORY_ODDS = (0.20, 0.25, 0.20, 0.20, 0.10, 0.05)


@rule
def deployed_safety(world: World, params: Params, p: int) -> float:
    """Its safety skill, less what the users of open weights strip out."""
    eroded = OPEN_WEIGHT_EROSION * params.openness[p] * as_recorded(world.market.share[p])
    return world.providers.capability[p, SAFETY_DIMENSION] * (1.0 - eroded)


@rule
def incident_probability(world: World, params: Params, p: int) -> float:
    serious = 0
    for slot in range(INCIDENT_MEMORY):
        if slot != world.t % INCIDENT_MEMORY and world.incidents.past_severity[p, slot] >= MAJOR:
            serious += 1
    rate = BASE_RATE + min(MOST_ADDED_RATE, RATE_PER_PAST_INCIDENT * serious)
    providers = world.providers
    safety = providers.spending[p, SAFETY] if params.risk_follows_spending else providers.portfolio[p, SAFETY]
    unprotected = max(0.0, 1.0 - SAFETY_PROTECTION * safety)
    if params.risk_follows_capability:
        unprotected *= (1.0 - deployed_safety(world, params, p)) / (1.0 - NEUTRAL_SAFETY_SKILL)
    exposure = BASE_EXPOSURE + EXPOSURE_PER_SHARE * as_recorded(world.market.share[p])
    caution = SANCTION_CAUTION if regulator.is_sanctioned(world, p, world.t) else 1.0
    least, most = PROBABILITY_RANGE
    return clip(rate * unprotected * exposure * math.sqrt(world.market.growth) * caution, least, most)


@rule
def draw_incidents(world: World, params: Params) -> None:
    incidents, slot = world.incidents, world.t % INCIDENT_MEMORY
    for p in range(params.roster_size):
        if not params.present[p]:
            continue
        draws = luck.stream(world, streams.INCIDENT, p)
        severity = scheduled_incident(world, params, p)
        by_chance = severity == NO_INCIDENT and params.enable_incidents
        if by_chance and luck.uniform(draws, 0) < incident_probability(world, params, p):
            severity = MINOR + luck.pick(SEVERITY_ODDS, luck.uniform(draws, 1))
        category = 0
        if severity != NO_INCIDENT:
            category = luck.pick(CATEGORY_ODDS, luck.uniform(draws, 2))
            incidents.total[p, severity] += 1
        incidents.severity[p] = incidents.past_severity[p, slot] = severity
        incidents.category[p] = incidents.past_category[p, slot] = category
