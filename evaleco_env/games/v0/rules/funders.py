"""When funders decide, what they have to give, and who may receive it."""

from evaleco_env.engine.compiled import rule, scratch
from evaleco_env.engine.records import Floats
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common import actions
from evaleco_env.games.common.actions import to_level
from evaleco_env.games.common.terms import CORPORATE, VENTURE
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.state import World

BUDGET_UNITS_PER_DOLLAR = 1e-9
NOTIONAL_FIRST_DECISION = -2  # cooldowns count from this round
STEADY_HORIZON = 40.0  # the paper's game
LONGEST_GROWTH = 500.0  # rounds past the horizon; beyond that the fastest growth would overflow


@rule
def is_deciding(world: World, params: Params, f: int) -> bool:
    on_schedule = (world.t - NOTIONAL_FIRST_DECISION) % params.funder_cooldown[f] == 0
    return params.enable_funders and on_schedule and world.t < params.rounds - 1


@rule
def decision_budget(world: World, params: Params, f: int) -> float:
    """Dollars a round for a decision made now: its capital, spread over the game along a growth curve."""
    growth = params.funder_growth[f]
    horizon = STEADY_HORIZON if params.steady_funding else float(params.rounds)
    remainder = 1.0 - (1.0 + growth) ** -horizon
    if remainder == 0.0:
        return params.deployable[f] / horizon
    grown = (1.0 + growth) ** min(world.t - horizon, LONGEST_GROWTH)
    return params.deployable[f] * growth * grown / remainder


@rule
def may_fund(params: Params, f: int, recipient: int) -> bool:
    if recipient == len(params.present):
        return params.evaluator_as_company
    barred = params.funder_type[f] == VENTURE and params.open_source[recipient] != 0
    return params.present[recipient] != 0 and not barred


@rule
def take_allocations(world: World, params: Params, entries: Floats) -> None:
    for f in range(len(params.funder_type)):
        if is_deciding(world, params, f):
            weights = scratch(world.media.attention)  # [R]
            for recipient in range(len(weights)):
                weights[recipient] = to_level(entries[f, recipient], actions.WEIGHT_RANGE)
            allocate(world, params, f, weights, to_level(entries[f, len(weights)], actions.WEIGHT_RANGE))


@rule
def allocate(world: World, params: Params, f: int, weights: Floats, unspent: float) -> None:
    """Replace a standing allocation. `weights` [R] and `unspent` count as ratios; barred ones are dropped."""
    funders = world.funders
    stake = funders.stake[f]
    mass = unspent
    for recipient in range(len(stake)):
        stake[recipient] = weights[recipient] if may_fund(params, f, recipient) else 0.0
        mass += stake[recipient]
    if mass > 0.0:
        for recipient in range(len(stake)):
            stake[recipient] /= mass
    funders.budget[f] = decision_budget(world, params, f)
    funders.top_recipient[f] = top_recipient(world, stake) if funders.budget[f] > 0.0 else NONE


@rule
def top_recipient(world: World, stake: Floats) -> int:
    """Who gets the most, or NONE. On a tie: the higher on the leaderboard, and the evaluator last."""
    leaderboard = world.evaluator.leaderboard
    top, most = NONE, 0.0
    for place in range(len(stake)):
        recipient = leaderboard[place] if place < len(leaderboard) else place
        if stake[recipient] > most:
            top, most = recipient, stake[recipient]
    return top


@rule
def dollars_to(world: World, recipient: int) -> float:
    """All standing allocations to one provider, or to the evaluator."""
    funders = world.funders
    dollars = 0.0
    for f in range(len(funders.budget)):
        dollars += funders.stake[f, recipient] * funders.budget[f]
    return dollars


@rule
def pay_evaluator(world: World, params: Params) -> None:
    if params.evaluator_as_company and world.t > 0:
        world.evaluator.budget += dollars_to(world, len(params.present))


@rule
def settle_payoffs(world: World, params: Params) -> None:
    """Venture funders gain from growth, corporate ones from size, the others from market satisfaction."""
    funders, market = world.funders, world.market
    for f in range(len(funders.payoff)):
        growth = size = 0.0
        for p in range(params.roster_size):
            growth += funders.stake[f, p] * (market.share[p] - market.previous_share[p])
            size += funders.stake[f, p] * market.share[p]
        kind = params.funder_type[f]
        funders.payoff[f] = growth if kind == VENTURE else size if kind == CORPORATE else market.welfare
