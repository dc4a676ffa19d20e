"""Fast R&D leaves flaws, flaws cause incidents, and the media makes a run of them shrink the whole market."""

import math

from evaleco_env.engine import luck
from evaleco_env.engine.compiled import rule
from evaleco_env.games.common.shocks import scheduled_incident
from evaleco_env.games.common.terms import CRITICAL, MINOR, NO_INCIDENT, RD, SAFETY, SEVERITY_ODDS
from evaleco_env.games.v1.rules.params import Params
from evaleco_env.games.v1.rules.state import RISKS, World

FLAW_SIZE = 0.8  # on average
GRANT_REPAIR = 6.0  # per budget unit
BASE_INCIDENT_RATE = 0.01
INCIDENT_SIZES = (0.0, 0.025, 0.1, 0.2, 0.4)  # by severity
HARM_KEPT = ATTENTION_KEPT = 0.7
ADOPTION_SPEED = 0.2


@rule
def run_risks(world: World, params: Params) -> None:
    providers, incidents, market = world.providers, world.incidents, world.market
    alarm = 0.0
    for p in range(params.roster_size):
        draws = luck.stream(world, RISKS, p)
        repaired = params.repair_rate * providers.portfolio[p, SAFETY] + GRANT_REPAIR * providers.grants[p]
        hazard = providers.hazard[p] * max(1.0 - repaired, 0.0)
        if luck.uniform(draws, 0) < params.flaw_rate * providers.portfolio[p, RD]:
            hazard = min(hazard + FLAW_SIZE * (0.5 + luck.uniform(draws, 1)), 1.0)
        providers.hazard[p] = hazard

        severity = scheduled_incident(world, params, p)
        by_chance = severity == NO_INCIDENT and params.enable_incidents
        if by_chance and luck.uniform(draws, 2) < BASE_INCIDENT_RATE + params.incident_rate * hazard:
            severity = MINOR + luck.pick(SEVERITY_ODDS, luck.uniform(draws, 3))
        incidents.severity[p], size = severity, INCIDENT_SIZES[severity]
        incidents.harm[p] = HARM_KEPT * (incidents.harm[p] + size)
        alarm += size * (1.0 + params.media_amplification * incidents.attention[p])
        if params.enable_media:
            incidents.attention[p] = min(ATTENTION_KEPT * incidents.attention[p] + severity / CRITICAL, 1.0)
    market.adoption += ADOPTION_SPEED * (min(max(market.mean_satisfaction, 0.0), 1.0) - market.adoption)
    market.adoption *= math.exp(-params.adoption_loss * alarm)
