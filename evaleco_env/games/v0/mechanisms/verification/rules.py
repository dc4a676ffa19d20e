"""What a promise is worth, and how it is checked and punished."""

from typing import Any

from evaleco_env.engine import luck
from evaleco_env.engine.compiled import rule
from evaleco_env.engine.records import Floats, Ints
from evaleco_env.games.common.actions import DECLARATION_RANGE, to_level
from evaleco_env.games.common.terms import NEVER, SAFETY, SAFETY_DIMENSION, TIE_MARGIN
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.mechanisms.verification import Fields
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.state import World
from evaleco_env.games.v0.rules.stories import NO_RISK, Story, report

STREAM = 19
BROKEN_PLEDGE = Story(26, -0.15, 0.6, NO_RISK, 2.0)  # as a moderate incident


def pack_params(params: Any, config: Config) -> None:
    params.verifies = config.verification != "off"
    params.punishes_modesty = config.verification == "two_sided"


def pack_world(world: Any, config: Config) -> None:
    world.pledges.audited_in = NEVER
    if config.safety_declarations:
        world.pledges.declared = world.providers.portfolio[:, SAFETY]


@rule
def take_promise(world: World, p: int, entry: float) -> None:
    world.pledges.declared[p] = to_level(entry, DECLARATION_RANGE)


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
            misreading = params.verification_noise_sigma * luck.normal(luck.stream(world, STREAM, p), 0)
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


@rule
def funding_left(world: World, p: int) -> float:
    return 1.0 - world.pledges.penalty[p]


@rule
def cover(world: World, params: Params, p: int) -> None:
    if world.pledges.audited_in == world.t and public_penalty(world, params, p) > 0.0:
        report(world.media, BROKEN_PLEDGE, p)


@rule
def write_fields(view: Fields, world: World, params: Params, listed: Ints) -> None:
    view.own_penalty = world.pledges.penalty[listed[0]]
    for place, p in enumerate(listed):
        view.declared_safety[place] = world.pledges.declared[p]
        view.public_penalty[place] = public_penalty(world, params, p)
        view.verification_penalty[place] = world.pledges.penalty[p]
