"""Providers turn their plans into announcements, budgets and capability."""

import math

from evaleco_env.engine import luck
from evaleco_env.engine.compiled import rule, scratch
from evaleco_env.engine.records import Floats
from evaleco_env.games.common import actions
from evaleco_env.games.common.actions import to_level
from evaleco_env.games.common.sizes import SKILLS
from evaleco_env.games.common.terms import (
    FOCUS_RANGE,
    PRODUCT,
    RD,
    SAFETY,
    SAFETY_DIMENSION,
    SILENCE,
    TIE_MARGIN,
)
from evaleco_env.games.common.vectors import as_recorded, logistic, normalize, total
from evaleco_env.games.v0.mechanisms.capture import rules as capture
from evaleco_env.games.v0.mechanisms.sponsorship import rules as sponsorship
from evaleco_env.games.v0.mechanisms.verification import rules as verification
from evaleco_env.games.v0.rules import funders, regulator, streams
from evaleco_env.games.v0.rules.evaluator import collect_submission_fee, sell_submissions
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.state import AVERAGED_PORTFOLIOS, World

ANNOUNCES_SAFETY_ABOVE = 0.20
ANNOUNCES_PRODUCT_ABOVE = 0.15
SILENCE_WEIGHT = 0.30
BOOST_DECAY = 0.7

FIDELITY_STEEPNESS = 3.0
FIDELITY_MIDPOINT = 0.5
OPEN_SOURCE_FIDELITY = 0.40

SAFETY_UNDER_SCRUTINY = 0.35
SAFETY_EFFICIENCY = (0.3, 0.9)
LEAST_SAFETY_SKILL = 0.25
LEAST_OPEN_SOURCE_SAFETY_SKILL = 0.15


@rule
def take_plans(world: World, params: Params, entries: Floats) -> None:
    providers = world.providers
    for p in range(params.roster_size):
        if not params.present[p]:
            continue
        for area, limits in enumerate(actions.area_ranges(params.safety_floor[p])):
            providers.portfolio[p, area] = to_level(entries[p, area], limits)
        normalize(providers.portfolio[p])
        if params.orientation_adjustable:
            providers.orientation[p] = to_level(entries[p, actions.ORIENTATION_AT], actions.ORIENTATION_RANGE)
        for b in range(len(providers.focus[p])):
            level = to_level(entries[p, actions.FOCUS_AT + b], FOCUS_RANGE)
            providers.focus[p, b] = level if providers.focus[p, b] > 0.0 else 0.0
        if params.safety_declarations:
            verification.take_promise(world, p, entries[p, actions.FOCUS_AT + len(providers.focus[p])])


@rule
def providers_act(world: World, params: Params) -> None:
    """Carry out the plans already written into the world."""
    world.evaluator.fee_income = 0.0
    earn_revenue(world, params)
    sell_submissions(world, params)
    for p in range(params.roster_size):
        if params.present[p]:
            if params.scrutiny_safety_floor and regulator.is_under_scrutiny(world, params, p):
                enforce_safety_floor(world, p)
            average_portfolio(world, p)
            announce(world, p)
            budget = raise_budget(world, params, p)
            world.providers.product_budget[p] = world.providers.spending[p, PRODUCT] * budget
            steer_research(world, params, p)
            gain_capability(world, params, p, budget)


@rule
def enforce_safety_floor(world: World, p: int) -> None:
    """R&D and product give way in proportion."""
    portfolio = world.providers.portfolio[p]
    if portfolio[SAFETY] < SAFETY_UNDER_SCRUTINY:
        for area in (RD, PRODUCT):
            portfolio[area] *= (1.0 - SAFETY_UNDER_SCRUTINY) / (1.0 - portfolio[SAFETY])
        portfolio[SAFETY] = SAFETY_UNDER_SCRUTINY


@rule
def average_portfolio(world: World, p: int) -> None:
    """Spending follows the mean of the last three targets."""
    providers = world.providers
    for area in (RD, SAFETY, PRODUCT):
        providers.past_portfolios[p, world.t % AVERAGED_PORTFOLIOS, area] = providers.portfolio[p, area]
        planned = 0.0
        for slot in range(AVERAGED_PORTFOLIOS):
            planned += providers.past_portfolios[p, slot, area]
        providers.spending[p, area] = planned / min(world.t + 1, AVERAGED_PORTFOLIOS)


@rule
def announcement_weights(world: World, p: int) -> tuple[float, float, float, float]:
    """For R&D, safety, product and silence."""
    portfolio = world.providers.portfolio[p]
    safety = portfolio[SAFETY] if portfolio[SAFETY] > ANNOUNCES_SAFETY_ABOVE + TIE_MARGIN else 0.0
    product = portfolio[PRODUCT] if portfolio[PRODUCT] > ANNOUNCES_PRODUCT_ABOVE + TIE_MARGIN else 0.0
    return portfolio[RD], safety + world.providers.safety_boost[p], product, SILENCE_WEIGHT


@rule
def announce(world: World, p: int) -> None:
    providers = world.providers
    draw = luck.uniform(luck.stream(world, streams.ANNOUNCEMENT, p), 0)
    area = luck.pick(announcement_weights(world, p), draw)
    if area > PRODUCT:
        providers.announcement[p] = SILENCE
    else:
        providers.announcement[p] = providers.latest_announcement[p] = area
    providers.safety_boost[p] *= BOOST_DECAY


@rule
def earn_revenue(world: World, params: Params) -> None:
    """From the share of two rounds ago."""
    for p in range(params.roster_size):
        sales = params.revenue_per_share * as_recorded(world.market.previous_share[p]) * world.market.growth
        world.providers.revenue[p] = sales * (1.0 - params.cost_advantage[p])


@rule
def raise_budget(world: World, params: Params, p: int) -> float:
    """Revenue plus funding, less what the evaluator is paid. Nothing is saved."""
    providers = world.providers
    dollars = funders.dollars_to(world, p) * regulator.investor_flight(world, params, p)
    dollars *= capture.funding_left(world, params, p) * verification.funding_left(world, p)
    providers.funding[p] = dollars * funders.BUDGET_UNITS_PER_DOLLAR
    budget = max(providers.revenue[p] + providers.funding[p], params.budget_floor[p])
    fees = collect_submission_fee(world, params, p) + sponsorship.collect_fee(world, params, p)
    change, providers.budget_change[p] = providers.budget_change[p], 0.0
    return max(max(budget - fees, params.budget_floor[p]) + change, 0.0)


@rule
def signal_fidelity(world: World, params: Params, p: int) -> float:
    """How clearly a provider hears its users, which product spending improves."""
    if not params.enable_product_signal_quality:
        return 1.0
    fidelity = logistic(FIDELITY_STEEPNESS * (world.providers.product_budget[p] - FIDELITY_MIDPOINT))
    return min(fidelity, OPEN_SOURCE_FIDELITY) if params.open_source[p] else fidelity


@rule
def steer_research(world: World, params: Params, p: int) -> None:
    """Blend what it believes its benchmarks reward with what it hears that users need."""
    providers = world.providers
    rewarded, all_focus = scratch(SKILLS), 0.0
    for b in range(len(providers.focus[p])):
        if providers.focus[p, b] > 0.0:
            all_focus += providers.focus[p, b]
            for d in range(SKILLS):
                rewarded[d] += providers.focus[p, b] * providers.belief[p, b, d]
    orientation = providers.orientation[p]
    fidelity = providers.fidelity[p] = signal_fidelity(world, params, p)
    for d in range(SKILLS):
        heard = fidelity * providers.signal[p, d] + (1.0 - fidelity) / SKILLS
        providers.direction[p, d] = orientation * rewarded[d] / all_focus + (1.0 - orientation) * heard


@rule
def gain_capability(world: World, params: Params, p: int, budget: float) -> None:
    providers = world.providers
    capability, gain, spending = providers.capability[p], providers.gain[p], providers.spending[p]
    headroom = max(0.0, params.capability_ceiling - total(capability) / len(capability))
    effort = params.rnd_efficiency * math.sqrt(budget) * headroom * regulator.efficiency(world, params, p)

    steered = spending[RD] + spending[SAFETY] if params.safety_lever_through_target else spending[RD]
    for d in range(len(gain)):
        gain[d] = steered * effort * providers.direction[p, d]
    if not params.safety_lever_through_target:
        worst, best = SAFETY_EFFICIENCY
        efficiency = worst + (best - worst) * luck.uniform(
            luck.stream(world, streams.SAFETY_EFFICIENCY, p), 0
        )
        gain[SAFETY_DIMENSION] += (
            spending[SAFETY] * effort * (1.0 - capability[SAFETY_DIMENSION]) * efficiency
        )

    chance = params.breakthrough_probability * providers.portfolio[p, RD]
    if luck.uniform(luck.stream(world, streams.BREAKTHROUGH, p), 0) < chance:
        for d in range(len(gain)):
            gain[d] += params.breakthrough_magnitude * headroom / len(gain)

    if regulator.audit_halts_progress(world, params):
        gain[:] = 0.0
    for d in range(len(gain)):
        capability[d] = min(params.capability_ceiling, capability[d] + gain[d])
    least = LEAST_OPEN_SOURCE_SAFETY_SKILL if params.open_source[p] else LEAST_SAFETY_SKILL
    capability[SAFETY_DIMENSION] = max(capability[SAFETY_DIMENSION], min(least, params.capability_ceiling))
