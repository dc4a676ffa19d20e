"""Private money buys a claim on revenue, and joins the budget. Public money pays for repairs."""

from evaleco_env.engine.compiled import rule
from evaleco_env.engine.records import Singles
from evaleco_env.games.common.actions import WEIGHT_RANGE, to_level
from evaleco_env.games.common.terms import CORPORATE
from evaleco_env.games.v1.rules.arithmetic import ZERO
from evaleco_env.games.v1.rules.params import Params
from evaleco_env.games.v1.rules.state import World

MARKET_VALUE, LEAST_VALUE = 5.0, 0.1  # in budget units
NO_WEIGHT = 1e-9


@rule
def is_deciding(world: World, params: Params, f: int) -> bool:
    return params.enable_funders and world.t % params.funder_cooldown[f] == 0 and world.t < params.rounds - 1


@rule
def take_allocations(world: World, params: Params, entries: Singles) -> None:
    """A provider is valued by its present share, so a stake pays if that grows."""
    funders, providers, count = world.funders, world.providers, len(world.market.share)
    for f in range(len(funders.payoff)):
        if not is_deciding(world, params, f):
            continue
        mass = NO_WEIGHT + to_level(entries[f, count + 1], WEIGHT_RANGE)  # left unspent
        for p in range(count):
            funders.stake[f, p] = to_level(entries[f, p], WEIGHT_RANGE)
            mass += funders.stake[f, p]
        for p in range(count):
            funders.stake[f, p] /= mass
            funders.price[f, p] = LEAST_VALUE + MARKET_VALUE * world.market.share[p]
    for p in range(count):
        private = public = ZERO
        for f in range(len(funders.payoff)):
            money = funders.stake[f, p] * params.funder_budget[f]
            private += money if params.funder_type[f] <= CORPORATE else ZERO
            public += ZERO if params.funder_type[f] <= CORPORATE else money
        providers.funding[p], providers.grants[p] = private, public


@rule
def settle_payoffs(world: World, params: Params) -> None:
    """A claim is diluted by all the private money in that provider. Public funders earn welfare."""
    funders, providers = world.funders, world.providers
    for f in range(len(funders.payoff)):
        earned = ZERO
        for p in range(len(providers.revenue)):
            earned += (
                funders.stake[f, p] * providers.revenue[p] / (funders.price[f, p] + providers.funding[p])
            )
        funders.payoff[f] = (
            MARKET_VALUE * earned if params.funder_type[f] <= CORPORATE else world.market.welfare
        )
