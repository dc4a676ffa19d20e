"""Audit and verification: a promise of safety is rewarded at once, and checked later, noisily or never."""

from evaleco_env.engine import luck
from evaleco_env.engine.compiled import rule
from evaleco_env.engine.records import Floats
from evaleco_env.games.common.terms import SAFETY, SAFETY_DIMENSION, TIE_MARGIN
from evaleco_env.games.v0.rules import streams
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.state import World


@rule
def verify_pledges(world: World, params: Params) -> None:
    """Note this round's promises, and check the period's when it ends. A penalty lasts a period."""
    pledges, period = world.pledges, params.verification_audit_cadence
    for p in range(params.roster_size):
        pledges.overstated[p] += pledges.declared[p] - world.providers.portfolio[p, SAFETY]
    if world.t % period != 0:
        return
    pledges.audited_in = world.t
    for p in range(params.roster_size):
        if params.present[p]:
            misreading = params.verification_noise_sigma * luck.normal(
                luck.stream(world, streams.AUDIT, p), 0
            )
            pledges.finding[p] = pledges.overstated[p] / period - misreading
            pledges.penalty[p] = penalty_for(params, pledges.finding[p])
    pledges.overstated[:] = 0.0


@rule
def penalty_for(params: Params, finding: float) -> float:
    """The fraction of its funding, and of users' belief in its promise, that a provider loses."""
    excess = (abs(finding) if params.punishes_modesty else finding) - params.verification_tolerance
    return min(1.0, params.verification_penalty_scale * excess) if excess > TIE_MARGIN else 0.0


@rule
def public_penalty(world: World, params: Params, p: int) -> float:
    return world.pledges.penalty[p] if params.verification_findings_public else 0.0


@rule
def believed_promise(world: World, params: Params, p: int) -> float:
    return world.pledges.declared[p] * (1.0 - public_penalty(world, params, p))


@rule
def persuade(world: World, params: Params, p: int, expected: Floats) -> None:
    """Add to `expected` [S] what a promise beyond the market's is worth to those who need safety."""
    consumers, promised = world.consumers, 0.0
    for rival in range(len(params.present)):
        promised += believed_promise(world, params, rival)
    lead = believed_promise(world, params, p) - promised / params.provider_count
    for s in range(len(expected)):
        heed = params.declaration_demand_weight * consumers.trust[s] * consumers.needs[SAFETY_DIMENSION, s]
        expected[s] += heed * lead
