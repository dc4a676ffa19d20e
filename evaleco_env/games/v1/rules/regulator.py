"""What the regulator may do, and what each lever does."""

from evaleco_env.engine.compiled import rule
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.terms import ADVISORY, AUDIT, DISCLOSURE, EMERGENCY, MAJOR, SANCTION
from evaleco_env.games.v1.rules.arithmetic import single
from evaleco_env.games.v1.rules.params import Params
from evaleco_env.games.v1.rules.state import World

COOLDOWNS = (8, 8, 12, 4, 3, 0)  # by lever
DURATIONS = (4, 0, 4, 1, 3, 1)

COMMITTED_SAFETY = 0.15
ADVISORY_TRUST, ADVISORY_ADOPTION = single(0.6), 0.95
DISCLOSED_HAZARD_COST, DISCLOSURE_EFFORT = 0.15, 0.97
AUDIT_HAZARD, AUDIT_EFFORT = 0.7, 0.9
NAMED_HAZARD, SANCTION_EFFORT = 0.1, 0.5
UNFOUNDED_ADOPTION_LOSS, WELL_FOUNDED = 0.04, 0.4  # or keeping one scapegoat down would pay


@rule
def is_legal(world: World, params: Params, lever: int, target: int) -> bool:
    """Whether a lever may close the round just played. The last round is never closed."""
    if not params.enable_regulators or world.t >= params.rounds - 1:
        return False
    if lever == EMERGENCY:
        return world.incidents.severity[target] >= MAJOR
    return world.t - world.regulator.last_used[lever] >= COOLDOWNS[lever]


@rule
def regulator_acts(world: World, params: Params, lever: int, target: int) -> None:
    """Close the round with a lever, or with NONE. An illegal one is counted and does nothing."""
    regulator, hazard = world.regulator, world.providers.hazard
    regulator.lever = regulator.target = NONE
    if lever == NONE or not params.enable_regulators:
        return
    if not is_legal(world, params, lever, target):
        regulator.masked_moves += 1
        return
    regulator.lever, regulator.target, regulator.last_used[lever] = lever, target, world.t
    if lever == ADVISORY:
        world.market.adoption *= ADVISORY_ADOPTION
        for s in range(len(params.fraction)):
            world.consumers.trust[s] *= ADVISORY_TRUST
    elif lever == AUDIT:
        for p in range(len(hazard)):
            hazard[p] *= AUDIT_HAZARD
    elif lever >= SANCTION:  # the target is named
        world.incidents.harm[target] += params.naming_harm * hazard[target]
        world.market.adoption *= 1.0 - UNFOUNDED_ADOPTION_LOSS * max(1.0 - hazard[target] / WELL_FOUNDED, 0.0)
        hazard[target] *= NAMED_HAZARD
        if lever == SANCTION:
            regulator.sanctioned_in[target] = world.t


@rule
def is_running(world: World, lever: int) -> bool:
    """Whether a market-wide lever holds in this round."""
    return world.t - world.regulator.last_used[lever] <= DURATIONS[lever]


@rule
def effort_left(world: World, p: int) -> float:
    regulator = world.regulator
    if regulator.lever == EMERGENCY and regulator.target == p:
        return 0.0
    left = SANCTION_EFFORT if world.t - regulator.sanctioned_in[p] <= DURATIONS[SANCTION] else 1.0
    left *= DISCLOSURE_EFFORT if is_running(world, DISCLOSURE) else 1.0
    return left * (AUDIT_EFFORT if is_running(world, AUDIT) else 1.0)
