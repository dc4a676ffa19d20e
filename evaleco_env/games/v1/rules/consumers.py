"""Users' tastes shift, and they choose by what they have felt and by the leaderboard."""

from evaleco_env.engine import luck
from evaleco_env.engine.compiled import rule, scratch
from evaleco_env.engine.lanes import long_dot
from evaleco_env.games.common.sizes import SKILLS
from evaleco_env.games.common.terms import DISCLOSURE
from evaleco_env.games.v1.rules.arithmetic import ONE, ZERO, exp, single
from evaleco_env.games.v1.rules.params import Params
from evaleco_env.games.v1.rules.regulator import DISCLOSED_HAZARD_COST, is_running
from evaleco_env.games.v1.rules.state import TASTES, World

TASTE_SPEED = 0.3
TRUST_SPEED = single(0.3)
NOBODY = 1e-30  # a share


@rule
def shift_tastes(world: World, params: Params) -> None:
    """Needs are in proportion to a profile's own × exp(taste), so each round scales them by the change."""
    consumers, draws = world.consumers, luck.stream(world, TASTES, 0)
    has_new_goals = world.t == 0 or luck.uniform(draws, SKILLS) < params.taste_shift_probability
    growth = scratch(consumers.taste)
    for d in range(SKILLS):
        if has_new_goals:
            consumers.taste_goal[d] = params.taste_spread * luck.normal(draws, d)
        change = single((TASTE_SPEED if world.t else 1.0) * (consumers.taste_goal[d] - consumers.taste[d]))
        consumers.taste[d] += change
        growth[d] = exp(change)
    for s in range(len(consumers.trust)):
        mass = ZERO
        for d in range(SKILLS):
            mass += consumers.needs[d, s] * growth[d]
        scale = ONE / mass
        for d in range(SKILLS):
            consumers.needs[d, s] = min(consumers.needs[d, s] * growth[d] * scale, ONE)
    for d in range(SKILLS):
        world.market.needs[d] = min(long_dot(consumers.needs[d], params.fraction), ONE)


@rule
def consumers_choose(world: World, params: Params) -> None:
    providers, consumers, market, score = (
        world.providers,
        world.consumers,
        world.market,
        world.evaluator.score,
    )
    a, b, c = world.evaluator.listed[0], world.evaluator.listed[1], world.evaluator.listed[2]
    heed_a, heed_b = scratch(consumers.trust), scratch(consumers.trust)  # the rest goes to c
    for s in range(len(consumers.trust)):
        scale = ONE / (params.relevance[a, s] + params.relevance[b, s] + params.relevance[c, s])
        heed_a[s], heed_b[s] = params.relevance[a, s] * scale, params.relevance[b, s] * scale

    appeal, usefulness = scratch(consumers.share), scratch(consumers.share)
    all_appeal, letdown = scratch(consumers.trust), scratch(consumers.trust)
    sharpness, warning = (
        single(params.choice_sharpness),
        DISCLOSED_HAZARD_COST * is_running(world, DISCLOSURE),
    )
    for p in range(params.roster_size):
        market.satisfaction[p] = params.polish_value * providers.polish[p] - world.incidents.harm[p]
        # Taking off what is usual changes no choice, and keeps `exp` where it is exact.
        extras = single(market.satisfaction[p] - warning * providers.hazard[p] - market.mean_satisfaction)
        on_a, on_b, on_c = score[p, a], score[p, b], score[p, c]
        for s in range(len(consumers.trust)):
            useful = felt = ZERO
            for d in range(SKILLS):
                useful += consumers.needs[d, s] * providers.capability[p, d]
                felt += consumers.needs[d, s] * providers.felt[p, d]
            standing = on_c + heed_a[s] * (on_a - on_c) + heed_b[s] * (on_b - on_c)
            appeal[p, s] = exp(sharpness * (felt + consumers.trust[s] * (standing - felt) + extras))
            all_appeal[s] += appeal[p, s]
            usefulness[p, s] = useful * params.fraction[s]
            letdown[s] += consumers.share[p, s] * (standing - useful)

    for s in range(len(consumers.trust)):
        all_appeal[s] = ONE / all_appeal[s]
        deserved = params.opening_trust[s] / (ONE + max(letdown[s], ZERO))
        consumers.trust[s] += TRUST_SPEED * (deserved - consumers.trust[s])
    market.trust = min(long_dot(consumers.trust, params.fraction), ONE)

    market.mean_satisfaction = 0.0
    for p in range(params.roster_size):
        shares = consumers.share[p]
        for s in range(len(consumers.trust)):
            shares[s] += params.mobility[s] * (appeal[p, s] * all_appeal[s] - shares[s])
        share = min(long_dot(shares, params.fraction), ONE)
        market.previous_share[p], market.share[p] = market.share[p], share
        market.satisfaction[p] += long_dot(shares, usefulness[p]) / max(share, NOBODY)
        market.mean_satisfaction += share * market.satisfaction[p]
        providers.revenue[p] = share * market.adoption
    market.welfare = market.adoption * market.mean_satisfaction
