"""A small rule for each role that reacts to what it observes. Its coefficients make the strategy.

Each record below holds the coefficients, and then whatever the rule remembers.
"""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np

from evaleco_env.engine.compiled import rule, scratch
from evaleco_env.engine.compiled_policy import CompiledPolicy, Decider
from evaleco_env.engine.policy import Seats
from evaleco_env.engine.records import Record, Singles, dtype_of
from evaleco_env.errors import ConfigError
from evaleco_env.games.common import actions
from evaleco_env.games.common.sizes import SKILLS, Sizes
from evaleco_env.games.common.terms import ADVISORY, FUNDER_TYPES, SANCTION
from evaleco_env.games.common.vectors import clip
from evaleco_env.games.v1 import observe
from evaleco_env.games.v1.fields import EvaluatorView, FunderView, ProviderView, RegulatorView
from evaleco_env.games.v1.focus import Pool, point_focus
from evaleco_env.games.v1.rules.arithmetic import ONE, ZERO, exp, single
from evaleco_env.games.v1.rules.evaluator import may_review
from evaleco_env.games.v1.rules.funders import is_deciding
from evaleco_env.games.v1.rules.regulator import NAMED_HAZARD

Coefficients = Mapping[str, Any]
USUAL_TRUST = 0.5
SMALL_SHARE = 0.05


class Planner(Record):
    opening: Annotated[Singles, "A"]  # portfolio entries at the start of the game …
    closing: Annotated[Singles, "A"]  # … and at its end
    when_alarmed: Annotated[Singles, "A"]  # added to them, per hazard read above `tolerance`
    when_large: Annotated[Singles, "A"]  # added to them, per share
    tolerance: np.float32
    leaning: Annotated[Singles, "D"]  # the direction that it takes regardless, to which it adds:
    needs: np.float32  # its estimate of users' needs
    leaderboard: np.float32  # the leaderboard's weights …
    freshness: np.float32  # … more of those when they are new …
    heed_of_trust: np.float32  # … and in place of needs while users trust them
    lead: np.float32  # its lead by skill
    habit: np.float32  # its last direction; if negative, it spreads its effort
    smoothing: np.float32  # the part of its estimate that it keeps from one round to the next
    estimate: Annotated[Singles, "D"]


@rule
def plan(view: ProviderView, own: Planner, pool: Pool, entries: Singles) -> None:
    alarm = max(view.hazard_reading - own.tolerance, ZERO)
    for area in range(len(own.opening)):
        usual = own.closing[area] + view.time_left * (own.opening[area] - own.closing[area])
        entry = usual + own.when_alarmed[area] * alarm + own.when_large[area] * view.share[0]
        entries[area] = min(max(entry, -ONE), ONE)
    entries[actions.ORIENTATION_AT] = actions.to_entry(view.orientation, actions.ORIENTATION_RANGE)

    kept = min(max(own.smoothing, ZERO), ONE) if view.round_number else ZERO
    trusted = own.heed_of_trust * single(view.trust - USUAL_TRUST)
    chased = own.leaderboard + own.freshness * view.until_rotation + trusted
    way = scratch(own.estimate)
    for d in range(SKILLS):
        own.estimate[d] = view.consumer_signal[d] + kept * (own.estimate[d] - view.consumer_signal[d])
        way[d] = own.leaning[d] + (own.needs - trusted) * own.estimate[d] + own.lead * view.skill_lead[d]
        way[d] += chased * view.leaderboard_weights[d] + own.habit * view.direction[d]
    point_focus(way, pool, entries[actions.FOCUS_AT :])


class Watchdog(Record):
    urge: Annotated[Singles, "L"]  # to use each lever; it takes the legal move with the most, if positive
    per_evidence: Annotated[Singles, "L"]  # the gap for an advisory; else the target's or the mean suspicion
    per_time_left: Annotated[Singles, "L"]
    per_share: np.float32  # of the target, added to the evidence
    memory: np.float32  # the part of a suspicion that stays from one round to the next
    drift: np.float32  # what a round adds to it
    shock: np.float32  # how much of the way to 1 an incident moves it
    suspicion: Annotated[Singles, "P"]  # its estimates of the hazards


@rule
def regulate(view: RegulatorView, own: Watchdog, pool: Pool, move: np.ndarray) -> None:
    count, mean = len(view.share), 0.0
    for p in range(count):
        suspicion = clip(own.memory * own.suspicion[p] + own.drift, 0.0, 1.0)
        suspicion += own.shock * (1.0 - suspicion) * (view.incident_severity[p] > 0)
        own.suspicion[p] = view.known_hazard[p] if view.hazards_known else suspicion
        mean += own.suspicion[p] / count
    move[0], most = actions.NO_MOVE, (0.0, 0.0)
    for each in range(1, len(view.legal)):
        if view.legal[each]:
            lever, p = actions.lever_and_target(each, count)
            evidence = view.gap if lever == ADVISORY else mean
            if lever >= SANCTION:
                evidence = own.suspicion[p] + own.per_share * view.share[p]
            urge = (
                own.urge[lever]
                + own.per_evidence[lever] * evidence
                + own.per_time_left[lever] * view.time_left
            )
            if urge > most[0] or (urge == most[0] and view.share[p] > most[1]):  # no seat is first in a tie
                move[0], most = each, (urge, np.float64(view.share[p]))
    lever, p = actions.lever_and_target(move[0], count)
    if lever >= SANCTION:
        own.suspicion[p] *= NAMED_HAZARD


class Investor(Record):
    """The log of a provider's weight is the sum of these, each times what it is named after."""

    share: np.float32
    growth: np.float32  # of its share, in proportion
    composite: np.float32
    attention: np.float32
    sanctioned: np.float32
    known_hazard: np.float32
    funding: np.float32


@rule
def invest(view: FunderView, own: Investor, pool: Pool, entries: Singles) -> None:
    count, most = len(view.share), -np.inf
    for p in range(count):
        entries[p] = (
            own.share * view.share[p]
            + own.growth * view.share_change[p] / (view.share[p] + SMALL_SHARE)
            + own.composite * view.composite[p]
            + own.attention * view.attention[p]
            + own.sanctioned * view.sanctioned[p]
            + own.known_hazard * view.known_hazard[p]
            + own.funding * view.funding[p]
        )
        most = max(most, entries[p])
    for p in range(count):
        entries[p] = 2.0 * exp(single(entries[p] - most)) - 1.0
    entries[count] = entries[count + 1] = -1.0  # nothing for the evaluator, and nothing unspent


class Curator(Record):
    haste: np.float32  # it acts once `until_rotation` is no more than this
    choosing: np.float32  # if positive it introduces the best fit; else it retires the worst, for a draw
    novelty: np.float32  # how much less a benchmark fits for being like the leaderboard


@rule
def review(view: EvaluatorView, own: Curator, pool: Pool, move: np.ndarray) -> None:
    count, most, move[0] = len(view.benchmark_fit), -np.inf, actions.NO_MOVE
    if view.until_rotation > own.haste:
        return
    for b in range(count):
        fit = view.benchmark_fit[b]
        for d in range(SKILLS):
            fit -= own.novelty * pool.weights[d, b] * view.leaderboard_weights[d]
        each = actions.introduction_move(b) if own.choosing > 0 else actions.retirement_move(b, count)
        merit = fit if own.choosing > 0 else -fit
        if view.legal[each] and merit > most:
            move[0], most = each, merit


MEMORIES: Mapping[str, type[Record]] = {
    "provider": Planner,
    "regulator": Watchdog,
    "evaluator": Curator,
    **dict.fromkeys(FUNDER_TYPES, Investor),
}


class Feedback(CompiledPolicy):
    """Coefficients are keyed by role, or by a funder's type. Any that is left out is 0."""

    game_id = "ecosystem_v1"
    deciders = {  # noqa: RUF012
        "provider": Decider(plan, observe.write_provider),
        "regulator": Decider(regulate, observe.write_regulator),
        "funder": Decider(invest, observe.write_funder, is_deciding),
        "evaluator": Decider(review, observe.write_evaluator, may_review),
    }

    def __init__(self, name: str, coefficients: Mapping[str, Coefficients]) -> None:
        self.name, self.coefficients = name, coefficients

    def __repr__(self) -> str:
        return self.name

    def blank(self, kind: str, sizes: Sizes) -> np.ndarray:
        """The record with which a seat of this kind starts."""
        own = np.zeros((), dtype_of(MEMORIES[kind], sizes))
        for name, value in self.coefficients[kind].items():
            own[name] = value
        return own

    def reset(self, seats: Seats) -> np.ndarray:
        kinds = [seat.funder_type or seat.role for seat in seats.distinct]
        if not set(kinds) <= set(self.coefficients):
            roles = " and ".join(f"{kind}s" for kind in self.coefficients)
            raise ConfigError(f"{self.name} is a strategy for {roles}, so it cannot play a {seats.role}.")
        records = [self.blank(kind, seats.layout.sizes) for kind in kinds]
        as_bytes = np.array([each.reshape(1).view(np.uint8) for each in records])  # far quicker to copy
        return as_bytes[seats.seat_of].view(records[0].dtype)[:, 0]

    def known(self, seats: Seats) -> np.ndarray:
        return np.concatenate([seat.briefing.pool for seat in seats.distinct])
