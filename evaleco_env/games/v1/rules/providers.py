"""Providers turn money into skills and polish, and learn what users seem to need."""

import math

from evaleco_env.engine import luck
from evaleco_env.engine.compiled import rule, scratch
from evaleco_env.engine.lanes import long_dot
from evaleco_env.engine.records import Singles
from evaleco_env.games.common import actions
from evaleco_env.games.common.actions import to_level
from evaleco_env.games.common.sizes import SKILLS
from evaleco_env.games.common.terms import COMMITMENT, PRODUCT, RD, SAFETY, SAFETY_DIMENSION
from evaleco_env.games.common.vectors import clip
from evaleco_env.games.v1.focus import FOCUS_SPAN
from evaleco_env.games.v1.rules import regulator
from evaleco_env.games.v1.rules.arithmetic import ONE, exp, noise, single
from evaleco_env.games.v1.rules.params import Params
from evaleco_env.games.v1.rules.state import CONSUMER_SIGNAL, OPENING_SKILLS, World

SAFETY_FLOOR = 0.05
REVENUE_VALUE, BASE_BUDGET = 5.0, 1.0
SAFETY_RESEARCH = 0.1  # what safety spending does for the safety skill
SKILL_HEADROOM = 3.0
POLISH_SPEED = 0.3
CLEAREST_POLISH = 1.2  # at which the consumer signal would have no noise
NOTHING_HEARD = 1e-9


@rule
def draw_skills(world: World, params: Params) -> None:
    providers = world.providers
    for p in range(params.roster_size):
        draws = luck.stream(world, OPENING_SKILLS, p)
        head_start = 0.5 * luck.normal(draws, SKILLS)
        for d in range(SKILLS):
            drawn = params.capability_spread * (head_start + luck.normal(draws, d))
            providers.capability[p, d] = clip(providers.capability[p, d] + drawn, 0.0, 1.0)
            providers.felt[p, d] = providers.capability[p, d]


@rule
def take_plans(world: World, params: Params, entries: Singles) -> None:
    providers, given, focus = world.providers, scratch(params.in_pool), scratch(params.in_pool)
    committed = regulator.COMMITTED_SAFETY * regulator.is_running(world, COMMITMENT)
    for p in range(params.roster_size):
        rd = to_level(entries[p, RD], actions.RD_RANGE)
        safety = to_level(entries[p, SAFETY], (SAFETY_FLOOR, actions.MOST_SAFETY))
        product = to_level(entries[p, PRODUCT], actions.PRODUCT_RANGE)
        providers.portfolio[p, SAFETY] = safety = max(safety / (rd + safety + product), committed)
        rest = (1.0 - safety) / (rd + product)
        providers.portfolio[p, RD], providers.portfolio[p, PRODUCT] = rd * rest, product * rest
        if params.orientation_adjustable:
            providers.orientation[p] = to_level(entries[p, actions.ORIENTATION_AT], actions.ORIENTATION_RANGE)

        for b in range(len(params.public_weights)):
            given[b] = entries[p, actions.FOCUS_AT + b]
        for b in range(len(focus)):
            focus[b] = exp(single(FOCUS_SPAN) * min(max(given[b], -ONE), ONE))
        scale = ONE / long_dot(focus, params.in_pool)
        for d in range(SKILLS):
            providers.direction[p, d] = min(long_dot(focus, params.skill_weights[d]) * scale, ONE)


@rule
def develop(world: World, params: Params) -> None:
    providers, best = world.providers, scratch(world.market.needs)  # [D]
    for p in range(params.roster_size):
        for d in range(SKILLS):
            best[d] = max(best[d], providers.capability[p, d])
    for p in range(params.roster_size):
        budget = BASE_BUDGET + REVENUE_VALUE * providers.revenue[p] + providers.funding[p]
        budget, providers.budget_change[p] = max(budget + providers.budget_change[p], 0.0), 0.0
        effort = params.rnd_efficiency * math.sqrt(budget) * regulator.effort_left(world, p)
        all_skills, heard = 0.0, NOTHING_HEARD
        for d in range(SKILLS):
            all_skills += providers.capability[p, d]
            heard += providers.signal[p, d]
        orientation = providers.orientation[p]
        for d in range(SKILLS):
            skill = providers.capability[p, d]
            aim = (
                orientation * providers.direction[p, d] + (1.0 - orientation) / heard * providers.signal[p, d]
            )
            work = providers.portfolio[p, RD] * aim
            work += SAFETY_RESEARCH * providers.portfolio[p, SAFETY] * (d == SAFETY_DIMENSION)
            gain = effort * work * min(1.0 - all_skills / SKILLS, SKILL_HEADROOM * (1.0 - skill))
            drift = params.spillover * (best[d] - skill) - params.obsolescence * skill
            providers.capability[p, d] = min(skill + gain + drift, 1.0)
            providers.felt[p, d] += params.experience_speed * (
                providers.capability[p, d] - providers.felt[p, d]
            )
        providers.polish[p] += POLISH_SPEED * (
            math.sqrt(providers.portfolio[p, PRODUCT]) - providers.polish[p]
        )


@rule
def survey_users(world: World, params: Params) -> None:
    providers = world.providers
    for p in range(params.roster_size):
        draws = luck.stream(world, CONSUMER_SIGNAL, p)
        blur = params.signal_noise * (CLEAREST_POLISH - providers.polish[p])
        for d in range(SKILLS):
            providers.signal[p, d] = clip(world.market.needs[d] + blur * noise(draws, d), 0.0, 1.0)
