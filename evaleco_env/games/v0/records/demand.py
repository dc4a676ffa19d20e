"""The consumers, the media and the incidents in a line of rounds.jsonl."""

from collections import Counter

import numpy as np

from evaleco_env.engine.participants import Participants
from evaleco_env.engine.round_record import Json, named, rounded
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.segments import INDIVIDUALS_EXPOSED_TO, segments
from evaleco_env.games.common.terms import CATEGORIES, DIMENSIONS, LEVERS, NARRATIVES, SAFETY, SEVERITIES
from evaleco_env.games.v0.news.headlines import headlines, incident_text
from evaleco_env.games.v0.rules import stories
from evaleco_env.games.v0.rules.satisfaction import PRICE_APPEAL
from evaleco_env.games.v0.rules.state import World

# The attention that a benchmark gets from each kind of story. It is logged, and nobody reads it.
ARRIVAL_ATTENTION, MILESTONE_ATTENTION, NEW_LEADER_ATTENTION = 0.7, 0.5, 0.4
_MARKET_SIGNALS = {
    stories.CONVERGENCE: "score_convergence",
    stories.SCANDAL: "scandal",
    stories.SCORES_TOP_OUT: "score_saturation",
}


def consumers(who: Participants, world: World) -> Json:
    state, market = world.consumers, world.market
    names = list(who.providers.values())
    listed = segments(who.config)
    labels = [segment.name for segment in listed]
    shares = named(state.share[who.present].T, labels, names)
    satisfaction = named(state.satisfaction[who.present].T, labels, names)
    fractions, rates = rounded(state.fraction), rounded(state.switching_rate)
    record: Json = {
        "consumer_data": {
            "market_shares": who.by_provider(market.share),
            "provider_satisfaction": who.by_provider(market.satisfaction),
            "avg_satisfaction": rounded(market.welfare),
            "switching_rate": rounded(state.fraction @ state.switching_rate),
            "need_weights": named(state.needs @ state.fraction, DIMENSIONS),
            "penalty_breakdown": _penalty_breakdown(who, world),
            "org_llm_decisions": {},
            "segment_data": {
                segment.name: {
                    "archetype": segment.archetype.name,
                    "use_case": segment.profile.name,
                    "market_fraction": fractions[s],
                    "provider_shares": shares[segment.name],
                    "satisfaction": satisfaction[segment.name],
                    "switching_rate": rates[s],
                }
                for s, segment in enumerate(listed)
            },
        }
    }
    if who.params.enterprises_grow:
        record["enterprise_share"] = rounded(state.fraction @ who.params.is_organization)
    return record


def _penalty_breakdown(who: Participants, world: World) -> Json:
    """The parts of satisfaction, averaged over each provider's own users."""
    state, params = world.consumers, who.params
    users = state.share * state.fraction  # [P, S]
    totals = users.sum(axis=1, keepdims=True)
    weights = np.divide(users, totals, out=np.zeros_like(users), where=totals > 0)
    base = (weights * (world.providers.capability @ state.needs)).sum(axis=1)
    bonus = PRICE_APPEAL * params.cost_advantage * (weights @ params.cost_sensitivity)
    return who.by_provider(
        np.column_stack([base, world.market.incident_cost, bonus]),
        ("base_satisfaction", "incident_penalty", "cost_bonus"),
    )


def media(who: Participants, world: World) -> Json:
    state = world.media
    attention = np.maximum(
        MILESTONE_ATTENTION * state.new_milestones.any(axis=0), NEW_LEADER_ATTENTION * state.has_new_leader
    )
    if world.evaluator.introduced != NONE:
        attention[world.evaluator.introduced] = ARRIVAL_ATTENTION
    signals = [
        f"incident_{CATEGORIES[world.incidents.category[p]]}"
        for story in stories.INCIDENTS
        for p in np.flatnonzero(state.stories[story.kind])
    ]
    if world.regulator.lever != NONE:
        signals.append(f"regulatory_{LEVERS[world.regulator.lever]}")
    signals += [signal for story, signal in _MARKET_SIGNALS.items() if state.stories[story.kind, NONE]]
    record = {
        "headlines": headlines(world, who.config),
        "sentiment": rounded(state.sentiment),
        "provider_attention": who.by_provider(state.attention),
        "benchmark_attention": {who.benchmarks[b]: rounded(attention[b]) for b in np.flatnonzero(attention)},
        "narrative_state": NARRATIVES[state.narrative],
        "risk_signals": signals,
        "saturation_signal": bool(state.stories[stories.SCORES_TOP_OUT.kind, NONE]),
    }
    if who.config.provider_sentiment:
        record["provider_sentiment"] = who.by_provider(state.sentiment_about)
    return {"media_data": record}


def incidents(who: Participants, world: World) -> Json:
    listed = [_incident(who, world, p) for p in who.present if world.incidents.severity[p]]
    if not listed:
        return {}
    return {
        "incidents": listed,
        "incident_summary": {
            "total_count": len(listed),
            "by_severity": dict(Counter(each["severity"] for each in listed)),
            "by_provider": {each["provider"]: 1 for each in listed},  # at most one each in a round
            "by_provider_severity": {each["provider"]: {each["severity"]: 1} for each in listed},
            "by_provider_category": {each["provider"]: {each["category"]: 1} for each in listed},
        },
    }


def _incident(who: Participants, world: World, p: int) -> Json:
    category = CATEGORIES[world.incidents.category[p]]
    sectors = [profile.name for profile in who.config.profiles if category in profile.exposed_to]
    behind_risk = world.providers.spending if who.config.risk_follows_spending else world.providers.portfolio
    return {
        "provider": who.providers[p],
        "round_num": int(world.t),
        "category": category,
        "severity": SEVERITIES[world.incidents.severity[p]],
        "description": incident_text(world, who.config, p),
        "affected_sectors": ["individual"] * (category in INDIVIDUALS_EXPOSED_TO) + sectors,
        "safety_investment_at_time": rounded(behind_risk[p, SAFETY]),
        "market_share_at_time": rounded(world.market.previous_share[p]),  # consumers move after it
    }
