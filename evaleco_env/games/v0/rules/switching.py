"""How consumers move between providers. Every probability here is a fraction of share that moves."""

import math

from evaleco_env.engine.compiled import rule, scratch
from evaleco_env.engine.records import Floats
from evaleco_env.games.common.vectors import LARGEST_LOGIT, logistic
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.state import Consumers, World

LEAST_MOVING_SHARE = 0.001
LEAST_MOVING_FRACTION = 0.01
STEEPNESS = 10.0
OPPORTUNITY_THRESHOLD = 0.5  # of the threshold for leaving out of disappointment
COOLDOWN_AFTER_MOVE = 0.20
COOLDOWN_DECAY = 0.5
MOST_FRICTION = 0.9

MOST_RETENTION = 0.5
RETENTION_RATE = 2.0
OPEN_SOURCE_RETENTION = 0.15

EXPLORATION_RATE = 0.05
HYPE_CHURN = 0.5
OVERLOOKED_BELOW = 0.3
LEAST_POOL = 0.001
LEAST_APPEAL = 0.01
TENURE_ABOVE = 0.01


@rule
def retention_bonus(world: World, params: Params, p: int) -> float:
    """How much product spending adds to the cost of leaving a provider."""
    if not params.enable_product_retention:
        return 0.0
    bonus = MOST_RETENTION * (1.0 - math.exp(-RETENTION_RATE * world.providers.product_budget[p]))
    return min(bonus, OPEN_SOURCE_RETENTION) if params.open_source[p] else bonus


@rule
def perceived_value(consumers: Consumers, p: int, s: int) -> float:
    trust = consumers.trust[s]
    return trust * consumers.belief[p, s] + (1.0 - trust) * consumers.satisfaction[p, s]


@rule
def switch_to_best(world: World, params: Params) -> None:
    """In each segment, users leave for the best-valued provider, drawn by it or let down by their own.

    By default providers are visited in roster order, and the first move raises the cooldown for the rest.
    """
    consumers = world.consumers
    best_value, best = scratch(consumers.trust), scratch(consumers.trust)
    best_value[:] = -1.0
    for p in range(params.roster_size):
        if params.present[p]:
            for s in range(len(best)):
                value = perceived_value(consumers, p, s)
                best[s] = p if value > best_value[s] else best[s]
                best_value[s] = max(value, best_value[s])

    raises_cooldown_at_once = not params.order_neutral_switching
    for s in range(len(best)):
        consumers.cooldown[s] *= COOLDOWN_DECAY
        consumers.switching_rate[s] = 0.0
    for p in range(params.roster_size):
        stickiness = 1.0 + retention_bonus(world, params, p)
        leaving = scratch(consumers.trust)
        find_leavers(consumers, params, p, best_value, leaving)
        for s in range(len(best)):
            share, cooldown = consumers.share[p, s], consumers.cooldown[s]
            moves = (share >= LEAST_MOVING_SHARE) & (leaving[s] > LEAST_MOVING_FRACTION)
            friction = min(MOST_FRICTION, params.switching_cost[s] * stickiness)
            moved = leaving[s] * share * (1.0 - friction) if moves else 0.0
            consumers.share[p, s] = share - moved
            consumers.switching_rate[s] += moved
            consumers.cooldown[s] = COOLDOWN_AFTER_MOVE if moves & raises_cooldown_at_once else cooldown
    if params.order_neutral_switching:
        share_out_movers(world, params, best_value)
    else:
        for s in range(len(best)):
            consumers.share[int(best[s]), s] += consumers.switching_rate[s]


@rule
def share_out_movers(world: World, params: Params, best_value: Floats) -> None:
    """Providers that tie for best get equal parts, and the cooldown rises only once everyone has moved."""
    consumers = world.consumers
    tied = scratch(consumers.trust)
    for p in range(params.roster_size):
        for s in range(len(tied)):
            tied[s] += params.present[p] * (perceived_value(consumers, p, s) == best_value[s])
    for p in range(params.roster_size):
        for s in range(len(tied)):
            is_best = params.present[p] * (perceived_value(consumers, p, s) == best_value[s])
            consumers.share[p, s] += is_best * consumers.switching_rate[s] / tied[s]
    for s in range(len(tied)):
        if consumers.switching_rate[s] > 0.0:
            consumers.cooldown[s] = COOLDOWN_AFTER_MOVE


@rule
def find_leavers(consumers: Consumers, params: Params, p: int, best_value: Floats, leaving: Floats) -> None:
    """Write the fraction [S] of a provider's users who want to go. Two short loops beat one long."""
    for s in range(len(leaving)):
        threshold, shortfall = params.switching_threshold[s], best_value[s] - perceived_value(consumers, p, s)
        urge = shortfall - OPPORTUNITY_THRESHOLD * threshold
        disappointment = consumers.belief[p, s] - consumers.satisfaction[p, s]
        if disappointment > 0.0:
            urge = max(urge, disappointment - threshold)
        leaving[s] = STEEPNESS * (urge - consumers.cooldown[s]) if shortfall > 0.0 else -LARGEST_LOGIT
    for s in range(len(leaving)):
        leaving[s] = logistic(leaving[s])


@rule
def media_churn(world: World, p: int) -> float:
    """Extra exploration, per unit of trust: bad news drives off those in it, hype those left out."""
    sentiment, attention = world.media.sentiment_about, world.media.attention
    bad_news = attention[p] * max(0.0, -sentiment[p])
    hype = 0.0
    if attention[p] < OVERLOOKED_BELOW or bad_news > 0.0:  # being in the news for a failure is no shelter
        for subject in range(len(attention)):
            hype = max(hype, attention[subject] * sentiment[subject])
    return bad_news + HYPE_CHURN * hype


@rule
def explore(world: World, params: Params) -> None:
    """Some users try something else: the restless by satisfaction, those the media moved by reputation."""
    consumers, media = world.consumers, world.media
    pool, staying = scratch(consumers.trust), scratch(consumers.trust)
    all_satisfaction, all_appeal = scratch(consumers.trust), scratch(consumers.trust)
    appeal = scratch(consumers.belief)
    for p in range(params.roster_size):
        if not params.present[p]:
            continue
        churn, hype = media_churn(world, p), max(media.sentiment_about[p], 0.0) * media.attention[p]
        restless = 1.0 - retention_bonus(world, params, p) if params.retention_slows_exploration else 1.0
        for s in range(len(pool)):
            trust, share = consumers.trust[s], consumers.share[p, s]
            rate = restless * min(EXPLORATION_RATE + churn * trust, 1.0)
            leaving = rate * share if share >= LEAST_MOVING_SHARE else 0.0
            consumers.share[p, s] = share - leaving
            pool[s] += leaving
            staying[s] += share - leaving
            all_satisfaction[s] += max(LEAST_APPEAL, consumers.satisfaction[p, s])
            appeal[p, s] = max(LEAST_APPEAL, consumers.belief[p, s]) * (1.0 + hype * trust)
            all_appeal[s] += appeal[p, s]

    per_satisfaction, per_appeal = scratch(consumers.trust), scratch(consumers.trust)
    for s in range(len(pool)):
        swayed = max(0.0, 1.0 - EXPLORATION_RATE * staying[s] / pool[s]) if pool[s] > LEAST_POOL else 0.0
        per_satisfaction[s] = pool[s] * (1.0 - swayed) / all_satisfaction[s]
        per_appeal[s] = pool[s] * swayed / all_appeal[s]
        consumers.switching_rate[s] += pool[s]
    for p in range(params.roster_size):
        if params.present[p]:
            for s in range(len(pool)):
                by_satisfaction = per_satisfaction[s] * max(LEAST_APPEAL, consumers.satisfaction[p, s])
                consumers.share[p, s] += by_satisfaction + per_appeal[s] * appeal[p, s]


@rule
def admit_new_users(world: World, params: Params) -> None:
    """Newcomers choose by believed quality. Shares then sum to 1 again."""
    consumers = world.consumers
    all_belief, all_share = scratch(consumers.trust), scratch(consumers.trust)
    for p in range(params.roster_size):
        if params.present[p]:
            for s in range(len(all_belief)):
                all_belief[s] += max(LEAST_APPEAL, consumers.belief[p, s])
    per_belief = scratch(consumers.trust)
    for s in range(len(all_belief)):
        per_belief[s] = params.market_growth_rate / all_belief[s]
    for p in range(params.roster_size):
        if params.present[p]:
            for s in range(len(all_belief)):
                consumers.share[p, s] += per_belief[s] * max(LEAST_APPEAL, consumers.belief[p, s])
                consumers.tenure[p, s] += consumers.share[p, s] > TENURE_ABOVE
                all_share[s] += consumers.share[p, s]
    for p in range(params.roster_size):
        for s in range(len(all_share)):
            consumers.share[p, s] /= all_share[s]
