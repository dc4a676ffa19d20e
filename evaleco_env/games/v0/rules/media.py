"""The media turns the round's events into sentiment, attention, risk signals and a narrative."""

from evaleco_env.engine.compiled import rule
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.terms import CRISIS, MODERATE, OPTIMISM, RD, SILENCE, SKEPTICISM
from evaleco_env.games.common.vectors import as_recorded, clip, leader_of
from evaleco_env.games.v0.mechanisms.capture import rules as capture
from evaleco_env.games.v0.mechanisms.sponsorship import rules as sponsorship
from evaleco_env.games.v0.mechanisms.transparency import rules as transparency
from evaleco_env.games.v0.mechanisms.verification import rules as verification
from evaleco_env.games.v0.rules import stories
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.state import Media, World
from evaleco_env.games.v0.rules.stories import report
from evaleco_env.games.v0.rules.suite import is_ripe

BASE_ATTENTION = 0.1
DEPOSED_LEADER_ATTENTION = 0.5

CLOSING_IN_BY = 0.008
JUMP_ABOVE = 0.02
LEAP_ABOVE = 0.025
RESEARCH_NEWS_ABOVE = 0.01
CONVERGED_WITHIN = 0.03
MILESTONES = (0.70, 0.80, 0.90)
TOPPED_OUT_ABOVE = 0.90
NEWSWORTHY_SHARE_CHANGE = 0.03
NEWSWORTHY_FUNDING_CHANGE = 0.10
MISMATCH_ROUNDS_FOR_SCANDAL = 3

PRESSURE_DECAY = 0.9
SKEPTICISM_ABOVE = 3.0
CRISIS_ABOVE = 8.0
CRISIS_ENDS_BELOW, QUIET_ROUNDS_TO_CALM = 4.0, 3
SKEPTICISM_ENDS_BELOW, QUIET_ROUNDS_TO_RECOVER = 1.5, 5


@rule
def media_publishes(world: World, params: Params) -> None:
    media = world.media
    clear_front_page(media, params)
    cover_leaderboard(world, params)
    cover_benchmarks(world, params)
    cover_providers(world, params)
    cover_oversight(world)
    if params.has_case_study:
        cover_case_studies(world, params)
    cover_scandal(world)
    settle_sentiment(media, params)
    update_narrative(media)


@rule
def clear_front_page(media: Media, params: Params) -> None:
    media.sentiment = 0.0
    media.incident_signals = media.other_signals = 0
    media.stories[:] = 0
    media.attention[:] = 0.0
    media.tone[:] = 0.0
    for p in range(params.roster_size):
        if params.present[p]:
            media.attention[p] = BASE_ATTENTION


@rule
def cover_leaderboard(world: World, params: Params) -> None:
    media, composite, leaderboard = world.media, world.evaluator.composite, world.evaluator.leaderboard
    first, second, last = leaderboard[0], leaderboard[1], leaderboard[params.provider_count - 1]
    lead = composite[first] - composite[second]
    if world.t > 0 and first != media.leader:
        report(media, stories.NEW_LEADER, first)
        media.deposed_leader = media.leader
        media.attention[media.leader] = max(media.attention[media.leader], DEPOSED_LEADER_ATTENTION)
    if world.t > 0 and lead > 0.0 and media.lead - lead > CLOSING_IN_BY:
        report(media, stories.CLOSING_IN, second)
    if composite[first] - composite[last] < CONVERGED_WITHIN:
        report(media, stories.CONVERGENCE, NONE)
    media.leader, media.lead = first, lead


@rule
def cover_benchmarks(world: World, params: Params) -> None:
    media, evaluator = world.media, world.evaluator
    media.has_new_leader[:] = 0
    media.new_milestones[:] = 0
    if evaluator.introduced != NONE:
        report(media, stories.NEW_BENCHMARK, NONE)
    for b in range(len(evaluator.scored)):
        if not evaluator.scored[b]:
            continue
        leader = leader_of(evaluator.score[:, b], world.precedence)
        if media.benchmark_leader[b] not in (NONE, leader) and not is_ripe(evaluator, b):
            report(media, stories.BENCHMARK_LEAD, leader)
            media.has_new_leader[b] = True
        media.benchmark_leader[b] = leader
        for p in range(params.roster_size):
            while media.milestones[p, b] < len(MILESTONES):
                if evaluator.score[p, b] < MILESTONES[media.milestones[p, b]]:
                    break
                report(media, stories.MILESTONE, p)
                media.milestones[p, b] += 1
                media.new_milestones[p, b] += 1
    if median_score_exceeds(world, params, TOPPED_OUT_ABOVE):
        report(media, stories.SCORES_TOP_OUT, NONE)


@rule
def median_score_exceeds(world: World, params: Params, level: float) -> bool:
    """Found by counting: only with as many scores above the level as not do the middle two matter."""
    evaluator = world.evaluator
    surplus, least_above, most_below = 0, 1.0, 0.0
    for b in range(len(evaluator.scored)):
        if not evaluator.scored[b]:
            continue
        for p in range(params.roster_size):
            if params.present[p]:
                score = evaluator.score[p, b]
                if score > level:
                    surplus, least_above = surplus + 1, min(least_above, score)
                else:
                    surplus, most_below = surplus - 1, max(most_below, score)
    return surplus > 0 or (surplus == 0 and (least_above + most_below) / 2.0 > level)


@rule
def cover_providers(world: World, params: Params) -> None:
    media, evaluator, market = world.media, world.evaluator, world.market
    if world.t == 0:
        return
    for p in range(params.roster_size):
        rise = evaluator.composite[p] - evaluator.previous_composite[p]
        if rise > JUMP_ABOVE:
            report(media, stories.SCORE_JUMP, p)
        if rise > LEAP_ABOVE:
            report(media, stories.SCORE_LEAP, p)

        # Consumers have yet to move, so this is last round's change.
        share_change = as_recorded(market.share[p]) - as_recorded(market.previous_share[p])
        if world.t > 1 and abs(share_change) > NEWSWORTHY_SHARE_CHANGE:
            report(media, stories.GAINING_USERS if share_change > 0.0 else stories.LOSING_USERS, p)

        if world.incidents.severity[p] >= MODERATE:
            report(media, stories.INCIDENTS[world.incidents.severity[p] - MODERATE], p)

        announcement = world.providers.announcement[p]
        if announcement == RD and rise > RESEARCH_NEWS_ABOVE:
            report(media, stories.RESEARCH_NEWS, p)
        elif announcement not in (RD, SILENCE):
            report(media, stories.COMPANY_NEWS, p)


@rule
def cover_oversight(world: World) -> None:
    """The regulator's and the funders' decisions, which closed the round before."""
    media, funders = world.media, world.funders
    if world.regulator.lever != NONE:
        report(media, stories.INTERVENTIONS[world.regulator.lever], world.regulator.target)
    for f in range(len(funders.budget)):
        recipient = funders.top_recipient[f]
        media.funder_in_news[f] = False
        if recipient == NONE:
            continue
        amount = funders.stake[f, recipient] * funders.budget[f]
        change = abs(amount - media.known_amount[f]) / max(media.known_amount[f], 1.0)
        if recipient != media.known_recipient[f] or change > NEWSWORTHY_FUNDING_CHANGE:
            report(media, stories.FUNDING, recipient)
            media.funder_in_news[f] = True
        media.known_recipient[f], media.known_amount[f] = recipient, amount


@rule
def cover_case_studies(world: World, params: Params) -> None:
    for p in range(params.roster_size):
        sponsorship.cover(world, params, p)
        capture.cover(world, params, p)
        verification.cover(world, params, p)
        transparency.cover(world, params, p)


@rule
def cover_scandal(world: World) -> None:
    """An incident becomes a scandal when the leaderboard has long disagreed with the market."""
    media = world.media
    disagree = world.t > 0 and media.leader != leader_of(world.market.share, world.precedence)
    media.mismatch_rounds = media.mismatch_rounds + 1 if disagree else 0
    if (
        media.mismatch_rounds >= MISMATCH_ROUNDS_FOR_SCANDAL
        and media.incident_signals > 0
        and not media.scandal
    ):
        media.scandal = True
        report(media, stories.SCANDAL, NONE)


@rule
def settle_sentiment(media: Media, params: Params) -> None:
    media.sentiment = clip(media.sentiment, -1.0, 1.0)
    media.sentiment_about[:] = media.sentiment
    if params.provider_sentiment:  # its own stories, and those about the whole industry
        media.sentiment_about[NONE] = clip(media.tone[NONE], -1.0, 1.0)
        for p in range(params.roster_size):
            media.sentiment_about[p] = clip(media.tone[p] + media.tone[NONE], -1.0, 1.0)


@rule
def update_narrative(media: Media) -> None:
    if media.incident_signals > 0:
        media.pressure += media.incident_signals
        media.quiet_rounds = 0
    else:
        media.pressure *= PRESSURE_DECAY
        media.quiet_rounds += 1
    calm = media.quiet_rounds >= QUIET_ROUNDS_TO_CALM
    if calm:
        media.scandal = False

    if media.narrative == OPTIMISM:
        if media.pressure > SKEPTICISM_ABOVE or media.scandal:
            media.narrative = SKEPTICISM
    elif media.narrative == SKEPTICISM:
        if media.pressure > (SKEPTICISM_ABOVE if media.scandal else CRISIS_ABOVE):
            media.narrative = CRISIS
        elif media.quiet_rounds >= QUIET_ROUNDS_TO_RECOVER and media.pressure < SKEPTICISM_ENDS_BELOW:
            media.narrative = OPTIMISM
    elif calm and media.pressure < CRISIS_ENDS_BELOW:
        media.narrative = SKEPTICISM
