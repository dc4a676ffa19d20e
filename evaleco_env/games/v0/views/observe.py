"""Writing the observations that fields.py declares. Each writer sets every entry of its record."""

from evaleco_env.engine.compiled import observer, rule, scratch
from evaleco_env.engine.game import View
from evaleco_env.engine.records import Floats
from evaleco_env.engine.slices import squash
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common import actions
from evaleco_env.games.common.observing import ROSTER_ORDER, listed_at, one_hot, recency
from evaleco_env.games.common.sizes import SKILLS
from evaleco_env.games.common.terms import CRISIS, MINOR, NO_INCIDENT
from evaleco_env.games.common.vectors import copy, dot
from evaleco_env.games.v0.rules import funders, regulator, suite
from evaleco_env.games.v0.rules.consumers import size_segments
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.state import ACTIVE, INCIDENT_MEMORY, RETIRED, UNUSED, World
from evaleco_env.games.v0.views import fields
from evaleco_env.games.v0.views.fields import (
    EvaluatorView,
    FunderView,
    Overseer,
    ProviderBrief,
    ProviderView,
    Public,
    RegulatorView,
    State,
)


@rule
def incident_category(world: World, p: int) -> int:
    return NONE if world.incidents.severity[p] == NO_INCIDENT else int(world.incidents.category[p])


@rule
def write_public(view: Public, world: World, params: Params, first: int) -> None:
    view.round_number = world.t / fields.ROUND_UNIT
    view.time_left = 1.0 - world.t / (params.rounds - 1)
    actors = (params.enable_regulators, params.enable_funders, params.enable_media, params.enable_consumers)
    for index, takes_part in enumerate(actors):
        view.actors[index] = takes_part
    for lever in range(len(view.lever_recency)):
        view.lever_recency[lever] = recency(world, world.regulator.last_used[lever])
    market = world.market
    for place in range(len(view.share)):
        p = listed_at(place, first, len(view.share))
        view.present[place] = params.present[p]
        view.open_source[place] = params.open_source[p]
        view.share[place] = market.share[p]
        view.share_change[place] = market.share[p] - market.previous_share[p] if world.t > 0 else 0.0
        view.composite[place] = world.evaluator.composite[p]
        view.sanctioned[place] = regulator.is_sanctioned(world, p, world.t + 1)


@rule
def write_news(view: Overseer, world: World, params: Params) -> None:
    media = world.media
    view.sentiment = media.sentiment
    view.incident_signals = media.incident_signals / fields.COUNT_UNIT
    view.other_signals = media.other_signals / fields.COUNT_UNIT
    one_hot(view.narrative, media.narrative if params.enable_media else NONE)


@rule
def write_scores(target: Floats, world: World, first: int) -> None:
    evaluator, shown = world.evaluator, scratch(world.evaluator.noise)  # [B]
    copy(shown, evaluator.scored)
    for place in range(len(target)):
        p = listed_at(place, first, len(target))
        for b in range(len(shown)):
            target[place, b] = evaluator.score[p, b] * shown[b]


@rule
def write_status(target: Floats, world: World, status: int) -> None:
    for b in range(len(target)):
        target[b] = world.evaluator.status[b] == status


@rule
def write_mean_needs(target: Floats, world: World, params: Params, t: int) -> None:
    fraction = scratch(world.consumers.fraction)
    size_segments(params, t, fraction)
    for d in range(len(target)):
        target[d] = dot(fraction, world.consumers.needs[d]) if params.enable_consumers else 0.0


@rule
def write_provider_brief(view: ProviderBrief, world: World, params: Params, p: int) -> None:
    providers = world.providers
    write_public(view, world, params, p)
    copy(view.portfolio, providers.portfolio[p])
    view.safety_floor = params.safety_floor[p]
    view.orientation = providers.orientation[p]
    view.orientation_adjustable = params.orientation_adjustable
    view.incident_severity = world.incidents.severity[p] / fields.SEVERITY_UNIT
    one_hot(view.incident_category, incident_category(world, p))
    view.crisis = world.media.narrative == CRISIS
    view.targeted_recency[0] = recency(world, world.regulator.sanctioned_in[p])
    view.targeted_recency[1] = recency(world, world.regulator.investigated_in[p])
    view.funding = squash(providers.funding[p])
    copy(view.backers, world.funders.stake[:, p])
    copy(view.consumer_signal, providers.signal[p])
    for b in range(len(view.focus)):
        view.focus[b] = providers.focus[p, b] / fields.FOCUS_UNIT


@rule
def write_provider(view: ProviderView, world: World, params: Params, p: int) -> None:
    providers, evaluator = world.providers, world.evaluator
    write_provider_brief(view, world, params, p)
    for place in range(len(view.announcement)):
        one_hot(view.announcement[place], providers.latest_announcement[listed_at(place, p, len(view.share))])
    write_status(view.benchmark_active, world, ACTIVE)
    write_status(view.benchmark_retired, world, RETIRED)
    write_scores(view.score, world, p)
    for b in range(len(view.focus)):
        one_hot(view.benchmark_type[b], NONE if evaluator.status[b] == UNUSED else evaluator.privacy[b] - 1)
        has_belief = float(providers.has_belief[p, b])
        for d in range(SKILLS):
            view.belief[b, d] = providers.belief[p, b, d] * has_belief


@rule
def write_regulator(view: RegulatorView, world: World, params: Params, _: int) -> None:
    incidents = world.incidents
    write_public(view, world, params, ROSTER_ORDER)
    write_news(view, world, params)
    for p in range(len(params.present)):
        for age in range(fields.RECENT_ROUNDS):
            severity = incidents.past_severity[p, (world.t - age) % INCIDENT_MEMORY]
            view.recent_incidents[age, p] = severity / fields.SEVERITY_UNIT
        for column in range(len(view.incident_counts[p])):
            view.incident_counts[p, column] = incidents.total[p, MINOR + column] / fields.COUNT_UNIT
        one_hot(view.incident_category[p], incident_category(world, p))
        one_hot(view.announcement[p], world.providers.latest_announcement[p])
    for move in range(len(view.legal)):
        lever, target = actions.lever_and_target(move, len(params.present))
        view.legal[move] = lever == NONE or regulator.is_legal(world, params, lever, target)


@rule
def write_funder(view: FunderView, world: World, params: Params, f: int) -> None:
    write_public(view, world, params, ROSTER_ORDER)
    write_news(view, world, params)
    view.deciding = funders.is_deciding(world, params, f)
    budget = funders.decision_budget(world, params, f) if view.deciding else 0.0
    view.budget = squash(budget * funders.BUDGET_UNITS_PER_DOLLAR)
    one_hot(view.funder_type, params.funder_type[f])
    for recipient in range(len(view.may_fund)):
        view.may_fund[recipient] = funders.may_fund(params, f, recipient)
    for p in range(len(params.present)):
        view.incident_severity[p] = world.incidents.severity[p] / fields.SEVERITY_UNIT
        view.attention[p] = world.media.attention[p]
        one_hot(view.announcement[p], world.providers.announcement[p])
    for place in range(len(view.stakes)):
        other = listed_at(place, f, len(view.stakes))
        copy(view.stakes[place], world.funders.stake[other])
        view.standing_budgets[place] = squash(world.funders.budget[other] * funders.BUDGET_UNITS_PER_DOLLAR)


@rule
def write_evaluator(view: EvaluatorView, world: World, params: Params, _: int) -> None:
    evaluator = world.evaluator
    write_public(view, world, params, ROSTER_ORDER)
    view.deciding = suite.review_is_next(world, params)
    write_status(view.benchmark_active, world, ACTIVE)
    write_status(view.benchmark_retired, world, RETIRED)
    write_scores(view.score, world, ROSTER_ORDER)
    write_mean_needs(view.coming_needs, world, params, world.t + 1)
    for b in range(len(evaluator.status)):
        view.benchmark_saturated[b] = evaluator.saturated_in[b] != NONE
        copy(view.weights[b], evaluator.public_weights[b])
    for move in range(len(view.legal)):
        view.legal[move] = suite.is_legal_evaluator_move(world, params, move)


@rule
def write_state(view: State, world: World, params: Params, _: int) -> None:
    providers, market = world.providers, world.market
    write_public(view, world, params, ROSTER_ORDER)
    write_news(view, world, params)
    for p in range(len(params.present)):
        copy(view.capability[p], providers.capability[p])
        copy(view.portfolio[p], providers.portfolio[p])
        copy(view.spending[p], providers.spending[p])
        copy(view.direction[p], providers.direction[p])
        copy(view.segment_share[p], world.consumers.share[p])
        view.orientation[p] = providers.orientation[p]
        view.revenue[p] = squash(providers.revenue[p])
        view.funding[p] = squash(funders.dollars_to(world, p) * funders.BUDGET_UNITS_PER_DOLLAR)
        view.satisfaction[p] = market.satisfaction[p]
        view.incident_cost[p] = squash(market.incident_cost[p])
        view.incident_severity[p] = world.incidents.severity[p] / fields.SEVERITY_UNIT
        view.attention[p] = world.media.attention[p]
    view.crisis_pressure = squash(world.media.pressure)
    write_status(view.benchmark_active, world, ACTIVE)
    write_scores(view.score, world, ROSTER_ORDER)
    for b in range(len(view.scoring_weights)):
        copy(view.scoring_weights[b], world.evaluator.scoring_weights[b])
    write_mean_needs(view.needs, world, params, world.t)
    copy(view.trust, world.consumers.trust)


VIEWS = {
    "provider": View(ProviderView, observer(write_provider, 256)),
    "regulator": View(RegulatorView, observer(write_regulator)),
    "funder": View(FunderView, observer(write_funder, 1024)),
    "evaluator": View(EvaluatorView, observer(write_evaluator)),
    "provider_brief": View(ProviderBrief, observer(write_provider_brief, 1024), "provider"),
    "state": View(State, observer(write_state)),
}
