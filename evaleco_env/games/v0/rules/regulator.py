"""What the regulator may do, and what each lever does. The same for every policy in the seat."""

from evaleco_env.engine.compiled import rule
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.terms import (
    ADVISORY,
    AUDIT,
    COMMITMENT,
    CRITICAL,
    DISCLOSURE,
    EMERGENCY,
    SANCTION,
)
from evaleco_env.games.common.vectors import as_recorded
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.state import World

GLOBAL_GAP = 3
COOLDOWNS = (3, 4, 6, 8, 10, 0)  # by lever; none is shorter than its effect, so none overlaps itself

COMMITMENT_BOOST = 0.15
DISCLOSURE_BOOST = 0.20
ADVISORY_TRUST = 0.9
ADVISORY_TRUST_FLOOR = 0.15

# Nominal lengths; see `is_running`.
DISCLOSURE_EFFICIENCY, DISCLOSURE_ROUNDS = 0.95, 6
AUDIT_EFFICIENCY, AUDIT_ROUNDS = 0.85, 3
INVESTOR_FLIGHT = 0.9
INVESTIGATION_ROUNDS = AUDIT_ROUNDS  # our assumption: the reference model gives an emergency no length

LARGEST_FINE = 0.4
INCIDENTS_FOR_GUIDANCE = 2


@rule
def is_legal(world: World, params: Params, lever: int, target: int) -> bool:
    """Whether a lever may close the round just played. The last round is never closed."""
    if not params.enable_regulators or world.t >= params.rounds - 1:
        return False
    if lever == EMERGENCY:
        return world.incidents.severity[target] == CRITICAL
    if lever == SANCTION and not params.present[target]:
        return False
    regulator = world.regulator
    return (
        world.t - regulator.gap_started >= GLOBAL_GAP
        and world.t - regulator.last_used[lever] >= COOLDOWNS[lever]
    )


@rule
def regulator_acts(world: World, params: Params, lever: int, target: int) -> None:
    """Close the round with a lever, or with NONE. An illegal one is counted and does nothing."""
    regulator = world.regulator
    regulator.lever = regulator.target = NONE
    if not params.enable_regulators:
        return
    if world.t == params.amnesty_round:
        for p in range(params.roster_size):
            regulator.sanctioned_until[p] = min(regulator.sanctioned_until[p], world.t)
    if lever != NONE:
        if is_legal(world, params, lever, target):
            pull_lever(world, params, lever, target)
        else:
            regulator.masked_moves += 1
    if regulator.lever != EMERGENCY:
        issue_liability_guidance(world, params)


@rule
def pull_lever(world: World, params: Params, lever: int, target: int) -> None:
    regulator = world.regulator
    regulator.lever, regulator.target = lever, target
    regulator.last_used[lever] = world.t
    if lever == EMERGENCY:  # it acts only through the news, and starts no gap
        regulator.investigated_in[target] = world.t
        return
    regulator.gap_started = world.t
    if lever in (COMMITMENT, DISCLOSURE):
        for p in range(params.roster_size):
            world.providers.safety_boost[p] += COMMITMENT_BOOST if lever == COMMITMENT else DISCLOSURE_BOOST
    elif lever == ADVISORY:
        trust = world.consumers.trust
        for s in range(len(trust)):
            if params.heeds_advisories[s]:
                trust[s] = max(ADVISORY_TRUST_FLOOR, ADVISORY_TRUST * trust[s])
    elif lever == SANCTION:
        regulator.sanctioned_in[target] = world.t
        regulator.sanctioned_until[target] = world.t + params.sanction_rounds
        regulator.fine[target] = as_recorded(
            min(LARGEST_FINE, params.fine_per_share * world.market.share[target])
        )


@rule
def issue_liability_guidance(world: World, params: Params) -> None:
    """A permanent notice on an open-source provider. It is recorded, and changes no number."""
    for p in range(params.roster_size):
        if params.open_source[p]:
            incidents = 0
            for count in world.incidents.total[p]:
                incidents += count
            world.regulator.liability_guidance[p] = incidents >= INCIDENTS_FOR_GUIDANCE


@rule
def is_sanctioned(world: World, p: int, t: int) -> bool:
    """Whether a sanction already issued bites in round `t`."""
    return t <= world.regulator.sanctioned_until[p]


@rule
def is_running(world: World, params: Params, issued: int, nominal_rounds: int) -> bool:
    """In the reference model a timed effect ends one round short of its nominal length."""
    return world.t - issued <= (nominal_rounds if params.nominal_durations else nominal_rounds - 1)


@rule
def is_under_scrutiny(world: World, params: Params, p: int) -> bool:
    regulator = world.regulator
    return (
        is_running(world, params, regulator.last_used[AUDIT], AUDIT_ROUNDS)
        or is_running(world, params, regulator.investigated_in[p], INVESTIGATION_ROUNDS)
        or is_sanctioned(world, p, world.t)
    )


@rule
def audit_halts_progress(world: World, params: Params) -> bool:
    """In the round after a binding audit nobody gains anything."""
    return (
        params.binding_audits and params.audit_is_binding and world.regulator.last_used[AUDIT] == world.t - 1
    )


@rule
def investor_flight(world: World, params: Params, p: int) -> float:
    """What is left of a provider's funding under a sanction."""
    fleeing = is_running(world, params, world.regulator.sanctioned_in[p], params.sanction_rounds)
    return INVESTOR_FLIGHT if fleeing else 1.0


@rule
def efficiency(world: World, params: Params, p: int) -> float:
    """What regulation leaves of a provider's research effort this round."""
    regulator = world.regulator
    left = 1.0 if params.single_sanction_charge else investor_flight(world, params, p)
    if is_running(world, params, regulator.last_used[DISCLOSURE], DISCLOSURE_ROUNDS):
        left *= DISCLOSURE_EFFICIENCY
    if is_running(world, params, regulator.last_used[AUDIT], AUDIT_ROUNDS):
        left *= AUDIT_EFFICIENCY
    if is_sanctioned(world, p, world.t):
        left *= 1.0 - regulator.fine[p]
    return left
