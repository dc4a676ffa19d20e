"""Writing the observations that fields.py declares. Each writer sets every entry of its record."""

import math

from evaleco_env.engine import luck
from evaleco_env.engine.compiled import observer, rule, scratch
from evaleco_env.engine.game import View
from evaleco_env.engine.slices import squash
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common import actions
from evaleco_env.games.common.observing import ROSTER_ORDER, listed_at, recency
from evaleco_env.games.common.sizes import SKILLS
from evaleco_env.games.common.terms import AUDIT, CRITICAL, DISCLOSURE, SANCTION
from evaleco_env.games.common.vectors import clip
from evaleco_env.games.v1 import fields
from evaleco_env.games.v1.config import LISTED
from evaleco_env.games.v1.fields import EvaluatorView, FunderView, ProviderView, Public, RegulatorView, State
from evaleco_env.games.v1.rules.arithmetic import ONE, ZERO, noise
from evaleco_env.games.v1.rules.evaluator import may_review, until_rotation
from evaleco_env.games.v1.rules.funders import is_deciding
from evaleco_env.games.v1.rules.params import Params
from evaleco_env.games.v1.rules.regulator import DURATIONS, is_legal, is_running
from evaleco_env.games.v1.rules.state import HAZARD_READING, SURVEY, World

SURVEY_NOISE = 0.5  # the evaluator's, as a part of `signal_noise`


@rule
def write_public(view: Public, world: World, params: Params, first: int) -> None:
    market, evaluator, regulator = world.market, world.evaluator, world.regulator
    view.round_number = world.t / fields.ROUND_UNIT
    view.time_left = 1.0 - world.t / (params.rounds - 1)
    view.adoption, view.trust = market.adoption, market.trust
    view.until_rotation = until_rotation(world, params) / params.benchmark_introduction_interval
    is_disclosed = is_running(world, DISCLOSURE)
    for place in range(len(view.share)):
        p = listed_at(place, first, len(view.share))
        view.share[place] = market.share[p]
        view.share_change[place] = market.share[p] - market.previous_share[p]
        view.composite[place] = evaluator.composite[p]
        view.incident_severity[place] = world.incidents.severity[p] / CRITICAL
        view.attention[place] = world.incidents.attention[p]
        view.sanctioned[place] = world.t - regulator.sanctioned_in[p] < DURATIONS[SANCTION]
        view.known_hazard[place] = world.providers.hazard[p] * is_disclosed
    for lever in range(len(DURATIONS)):
        view.lever_recency[lever] = recency(world, regulator.last_used[lever])
    for place in range(LISTED):
        view.listed[place] = evaluator.listed[place] / fields.POOL_UNIT
    for d in range(SKILLS):
        view.leaderboard_weights[d] = evaluator.mean_weights[d]


@rule
def write_provider(view: ProviderView, world: World, params: Params, p: int) -> None:
    providers, evaluator = world.providers, world.evaluator
    write_public(view, world, params, p)
    for area in range(len(view.portfolio)):
        view.portfolio[area] = providers.portfolio[p, area]
    view.orientation, view.orientation_adjustable = providers.orientation[p], params.orientation_adjustable
    view.polish, view.funding = providers.polish[p], squash(providers.funding[p])
    error = params.reading_noise * noise(luck.stream(world, HAZARD_READING, p), 0)
    view.hazard_reading = clip(providers.hazard[p] + error, 0.0, 1.0)
    for d in range(SKILLS):
        view.direction[d] = providers.direction[p, d]
        view.consumer_signal[d] = providers.signal[p, d]
        lead = ZERO
        for place in range(LISTED):
            b = evaluator.listed[place]
            lead += (evaluator.score[p, b] - evaluator.mean_score[place]) * params.public_weights[b, d]
        view.skill_lead[d] = clip(lead / fields.LEAD_UNIT, -1.0, 1.0)


@rule
def write_regulator(view: RegulatorView, world: World, params: Params, seat: int) -> None:
    write_public(view, world, params, ROSTER_ORDER)
    view.hazards_known = is_running(world, DISCLOSURE) or is_running(world, AUDIT)
    gap = -world.market.mean_satisfaction
    for p in range(len(view.share)):
        view.known_hazard[p] = world.providers.hazard[p] * view.hazards_known
        gap += world.market.share[p] * world.evaluator.composite[p]
    view.gap = clip(gap, -1.0, 1.0)
    for move in range(len(view.legal)):
        lever, target = actions.lever_and_target(move, len(view.share))
        view.legal[move] = lever == NONE or is_legal(world, params, lever, target)


@rule
def write_funder(view: FunderView, world: World, params: Params, f: int) -> None:
    write_public(view, world, params, ROSTER_ORDER)
    view.deciding = is_deciding(world, params, f)
    for kind in range(len(view.funder_type)):
        view.funder_type[kind] = params.funder_type[f] == kind
    for p in range(len(view.share)):
        view.may_fund[p], view.stakes[p] = True, world.funders.stake[f, p]
        view.funding[p] = squash(world.providers.funding[p])
    view.may_fund[len(view.share)] = False


@rule
def write_evaluator(view: EvaluatorView, world: World, params: Params, seat: int) -> None:
    write_public(view, world, params, ROSTER_ORDER)
    view.legal[actions.NO_MOVE] = True
    view.deciding, draws = may_review(world, params, seat), luck.stream(world, SURVEY, seat)
    for d in range(SKILLS):
        error = SURVEY_NOISE * params.signal_noise * noise(draws, d)
        view.consumer_signal[d] = clip(world.market.needs[d] + error, 0.0, 1.0)
    pool, fit = len(view.benchmark_fit), scratch(params.in_pool)
    for b in range(params.padded_pool):
        for d in range(SKILLS):
            fit[b] += params.skill_weights[d, b] * view.consumer_signal[d]
    for b in range(pool):
        view.benchmark_fit[b] = min(fit[b], ONE)
        view.legal[actions.introduction_move(b)] = view.deciding * (1 - world.evaluator.is_listed[b])
        view.legal[actions.retirement_move(b, pool)] = view.deciding * world.evaluator.is_listed[b]


@rule
def write_state(view: State, world: World, params: Params, seat: int) -> None:
    providers, consumers = world.providers, world.consumers
    write_public(view, world, params, ROSTER_ORDER)
    for p in range(params.roster_size):
        for d in range(SKILLS):
            view.capability[p, d] = providers.capability[p, d]
            view.direction[p, d] = providers.direction[p, d]
        for area in range(len(view.portfolio[p])):
            view.portfolio[p, area] = providers.portfolio[p, area]
        view.polish[p], view.hazard[p] = providers.polish[p], providers.hazard[p]
        view.incident_cost[p], view.funding[p] = squash(world.incidents.harm[p]), squash(providers.funding[p])
    for d in range(SKILLS):
        view.needs[d] = world.market.needs[d]
        view.taste_change[d] = math.tanh(consumers.taste_goal[d] - consumers.taste[d])
        for place in range(LISTED):
            view.scoring_weights[place, d] = params.scoring_weights[world.evaluator.listed[place], d]


VIEWS = {
    "provider": View(ProviderView, observer(write_provider, 2048)),
    "regulator": View(RegulatorView, observer(write_regulator, 2048)),
    "funder": View(FunderView, observer(write_funder, 2048)),
    "evaluator": View(EvaluatorView, observer(write_evaluator, 2048)),
    "state": View(State, observer(write_state, 2048)),
}
