"""What consumers believe of each provider, and how satisfied they really are with it.

Segments are the inner loop throughout: they do not interact, so the processor can take several at once.
"""

import math

from evaleco_env.engine.compiled import rule, scratch
from evaleco_env.engine.records import Floats
from evaleco_env.games.common.terms import NO_INCIDENT
from evaleco_env.games.common.vectors import as_recorded, clip, copy, exp
from evaleco_env.games.v0.mechanisms.media_shadow import rules as media_shadow
from evaleco_env.games.v0.mechanisms.transparency import rules as transparency
from evaleco_env.games.v0.mechanisms.verification import rules as verification
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.state import INCIDENT_MEMORY, World

TRUST_LEFT_BY_INCIDENT = 0.95
TRUST_LEFT_BY_OTHER_SIGNAL = 0.98

BELIEF_RATE = 0.3
BELIEF_RATE_PER_SENTIMENT = 0.3
EXPERIENCE_RATE = 0.3

INCIDENT_HARM = (0.0, 0.01, 0.05, 0.10, 0.20)  # by severity
HARM_DECAY = 0.7
OLDEST_FELT_INCIDENT = 10
EXPOSED_HARM = 2.0
PRICE_APPEAL = 0.15


@rule
def erode_trust(world: World) -> None:
    """Each risk signal costs trust in the leaderboard, most among those who had most. It never recovers."""
    trust, media = world.consumers.trust, world.media
    for signals, left in (
        (media.incident_signals, TRUST_LEFT_BY_INCIDENT),
        (media.other_signals, TRUST_LEFT_BY_OTHER_SIGNAL),
    ):
        if signals > 0:
            rate = signals * math.log(left)
            for s in range(len(trust)):
                trust[s] *= exp(rate * trust[s])


@rule
def update_believed_quality(world: World, params: Params) -> None:
    """Move belief toward a blend, by trust, of the scores that matter to a segment and its experience."""
    consumers, evaluator = world.consumers, world.evaluator
    rate = BELIEF_RATE * (1.0 + BELIEF_RATE_PER_SENTIMENT * world.media.sentiment)
    relevance, is_opening = scratch(consumers.trust), world.t == 0
    for b in range(len(evaluator.scored)):
        if evaluator.scored[b]:
            for s in range(len(relevance)):
                relevance[s] += params.relevance[b, s] * evaluator.credibility[b]

    for p in range(params.roster_size):
        if not params.present[p]:
            continue
        points, composite = scratch(consumers.trust), evaluator.composite[p]
        for b in range(len(evaluator.scored)):
            if evaluator.scored[b]:
                score = evaluator.score[p, b] * evaluator.credibility[b]
                for s in range(len(points)):
                    points[s] += params.relevance[b, s] * score
        standing, expected = scratch(consumers.trust), scratch(consumers.trust)
        for s in range(len(points)):
            trust = consumers.trust[s]
            standing[s] = points[s] / relevance[s] if relevance[s] > 0.0 else composite
            expected[s] = trust * standing[s] + (1.0 - trust) * consumers.experience[p, s]
        if params.has_case_study:
            weigh_other_evidence(world, params, p, standing, expected)
        for s in range(len(points)):
            updated = (1.0 - rate) * consumers.belief[p, s] + rate * expected[s]
            consumers.belief[p, s] = standing[s] if is_opening else updated


@rule
def weigh_other_evidence(world: World, params: Params, p: int, standing: Floats, expected: Floats) -> None:
    """What the case studies add to `expected` [S]: coverage, a disclosure and a promise."""
    on_scores = scratch(world.consumers.trust)
    copy(on_scores, world.consumers.trust)
    if params.media_trust > 0.0:
        media_shadow.sway(world, params, p, standing, on_scores, expected)
    if transparency.has_disclosed(world, params, p):
        transparency.inform(world, params, p, standing, on_scores, expected)
    if params.safety_declarations:
        verification.persuade(world, params, p, expected)
    for s in range(len(expected)):
        expected[s] = clip(expected[s], 0.0, 1.0)


@rule
def add_incident_harm(world: World, params: Params, p: int, last_share: float, harm: Floats) -> None:
    """Add to `harm` [S] what a provider's recent incidents cost each segment. Big providers pay more."""
    incidents = world.incidents
    weight = 1.0 + as_recorded(last_share) ** 2
    for age in range(OLDEST_FELT_INCIDENT + 1):
        slot = (world.t - age) % INCIDENT_MEMORY
        if incidents.past_severity[p, slot] != NO_INCIDENT:
            felt = weight * INCIDENT_HARM[incidents.past_severity[p, slot]]
            exposed = params.exposed[incidents.past_category[p, slot]]
            for s in range(len(harm)):
                harm[s] += felt * (EXPOSED_HARM if exposed[s] else 1.0)
        weight *= HARM_DECAY


@rule
def experience_providers(world: World, params: Params) -> None:
    """Satisfaction is true skill weighed by need, less incidents, plus a little for a low price."""
    consumers, capability = world.consumers, world.providers.capability
    rate = 1.0 if world.t == 0 else EXPERIENCE_RATE
    for p in range(params.roster_size):
        if not params.present[p]:
            continue
        usefulness, harm = scratch(consumers.trust), scratch(consumers.trust)
        for d in range(len(consumers.needs)):
            for s in range(len(usefulness)):
                usefulness[s] += consumers.needs[d, s] * capability[p, d]
        add_incident_harm(world, params, p, world.market.share[p], harm)
        for s in range(len(usefulness)):
            bargain = PRICE_APPEAL * params.cost_sensitivity[s] * params.cost_advantage[p]
            satisfaction = clip(usefulness[s] - harm[s] + bargain, 0.0, 1.0)
            consumers.satisfaction[p, s] = satisfaction
            consumers.experience[p, s] = (1.0 - rate) * consumers.experience[p, s] + rate * satisfaction
