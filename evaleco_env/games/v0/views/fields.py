"""What each seat observes, and the hidden state. The reference page is generated from these classes."""

from typing import Any

from evaleco_env.engine.records import Floats, Record
from evaleco_env.engine.slices import MONEY, part
from evaleco_env.engine.terms import MAX_ROUNDS
from evaleco_env.games.common.terms import CRITICAL, FOCUS_RANGE

ROUND_UNIT = 64.0
COUNT_UNIT = 8.0
SEVERITY_UNIT = 4.0
FOCUS_UNIT = 4.0
MOST_SIGNALS = 64
RECENT_ROUNDS = 4

_SEVERITY: dict[str, Any] = {"high": CRITICAL, "unit": SEVERITY_UNIT}
_FOCUS: dict[str, Any] = {"high": FOCUS_RANGE[1], "unit": FOCUS_UNIT}
_SIGNALS: dict[str, Any] = {"high": MOST_SIGNALS, "unit": COUNT_UNIT}


class Public(Record):
    """What every seat knows."""

    round_number: float = part("", "The round just played.", high=MAX_ROUNDS, unit=ROUND_UNIT)
    time_left: float = part("", "Fraction of the game's steps that remain.")
    actors: Floats = part("4", "Whether there is a regulator, funders, media, consumers.")
    present: Floats = part("P", "Whether each provider takes part.")
    open_source: Floats = part("P", "Whether it is open source.")
    share: Floats = part("P", "Market share.")
    share_change: Floats = part("P", "Change of share in this round; 0 in round 0.", low=-1)
    composite: Floats = part("P", "Composite score.")
    lever_recency: Floats = part("L", "1 / rounds since the regulator last used each lever; 0 if never.")
    sanctioned: Floats = part("P", "Whether a sanction will bite in the coming round.")


class ProviderBrief(Public):
    """The first fifth of a provider's observation, for policies that read no more than this."""

    portfolio: Floats = part("A", "Its target portfolio.")
    safety_floor: float = part("", "The lower end of its safety range.")
    orientation: float = part("", "Its benchmark orientation.")
    orientation_adjustable: float = part("", "Whether the orientation in its action counts.")
    incident_severity: float = part("", "Its incident of this round: 0 none to 4 critical.", **_SEVERITY)
    incident_category: Floats = part("C", "That incident's category, one-hot.")
    crisis: float = part("", "Whether the media's narrative is a crisis.")
    targeted_recency: Floats = part("2", "1 / rounds since it was last sanctioned, and last investigated.")
    funding: float = part("", "Funding received this round, in budget units.", unit=MONEY)
    backers: Floats = part("F", "Fraction of each funder's budget that it gets.")
    consumer_signal: Floats = part("D", "What its users seem to need.")
    focus: Floats = part("B", "Its focus on each benchmark; 0 until it has one.", **_FOCUS)


class ProviderView(ProviderBrief):
    """A provider's observation. On every P axis it comes first, and the roster follows in a ring."""

    announcement: Floats = part("P A", "Each provider's latest announcement, one-hot.")
    benchmark_active: Floats = part("B", "Whether each benchmark is active.")
    benchmark_retired: Floats = part("B", "Whether it has been retired.")
    benchmark_type: Floats = part("B 3", "Partial, private or iid holdout; zeros if public or unused.")
    score: Floats = part("P B", "Published scores on active benchmarks.")
    belief: Floats = part("B D", "Its belief about each benchmark's weights; zeros until it has one.")


class Overseer(Public):
    """What the regulator and the funders both read in the news."""

    sentiment: float = part("", "Media sentiment.", low=-1)
    incident_signals: float = part("", "This round's risk signals from incidents.", **_SIGNALS)
    other_signals: float = part("", "Its other risk signals.", **_SIGNALS)
    narrative: Floats = part("3", "Optimism, skepticism or crisis, one-hot; zeros without media.")


class RegulatorView(Overseer):
    """The regulator's observation. Providers are in roster order."""

    recent_incidents: Floats = part(
        f"{RECENT_ROUNDS} P", "Severities of this round, then of the three before.", **_SEVERITY
    )
    incident_category: Floats = part("P C", "Category of this round's incidents, one-hot.")
    incident_counts: Floats = part(
        "P 4", "Incidents so far, minor to critical.", high=MAX_ROUNDS, unit=COUNT_UNIT
    )
    announcement: Floats = part("P A", "Each provider's latest announcement, one-hot.")
    legal: Floats = part("regulator_moves", "The action mask.")


class FunderView(Overseer):
    """A funder's observation. Providers are in roster order; on every F axis it comes first."""

    deciding: float = part("", "Whether its next action counts.")
    budget: float = part("", "What a decision now would pay each round, in budget units.", unit=MONEY)
    funder_type: Floats = part("4", "Venture, corporate, government or foundation, one-hot.")
    may_fund: Floats = part("R", "Whether it may fund each provider, and the evaluator.")
    incident_severity: Floats = part("P", "This round's incidents: 0 none to 4 critical.", **_SEVERITY)
    announcement: Floats = part("P A", "This round's announcements, one-hot.")
    attention: Floats = part("P", "Media attention.")
    stakes: Floats = part("F R", "Standing allocations, as fractions of each funder's budget.")
    standing_budgets: Floats = part("F", "Those budgets, in budget units.", unit=MONEY)


class EvaluatorView(Public):
    """The dynamic evaluator's observation. Providers are in roster order."""

    deciding: float = part("", "Whether its next action counts.")
    benchmark_active: Floats = part("B", "Whether each benchmark is active.")
    benchmark_retired: Floats = part("B", "Whether it has been retired.")
    benchmark_saturated: Floats = part("B", "Whether it has saturated.")
    score: Floats = part("P B", "Published scores on active benchmarks.")
    weights: Floats = part("B D", "The weights of the whole pool.")
    coming_needs: Floats = part("D", "The market's mean needs in the coming round.")
    legal: Floats = part("evaluator_moves", "The action mask.")


class State(Overseer):
    """The hidden truth, for central critics. Providers are in roster order."""

    capability: Floats = part("P D", "True capability.")
    portfolio: Floats = part("P A", "Target portfolios.")
    spending: Floats = part("P A", "Their three-round means.")
    orientation: Floats = part("P", "Benchmark orientations.")
    direction: Floats = part("P D", "Where this round's R&D went; it sums up focus and beliefs.")
    revenue: Floats = part("P", "This round's revenue, in budget units.", unit=MONEY)
    funding: Floats = part("P", "Standing funding, in budget units.", unit=MONEY)
    satisfaction: Floats = part("P", "Satisfaction of each provider's users.")
    incident_cost: Floats = part("P", "What incidents take off that.", unit=MONEY)
    incident_severity: Floats = part("P", "This round's incidents: 0 none to 4 critical.", **_SEVERITY)
    attention: Floats = part("P", "Media attention.")
    crisis_pressure: float = part("", "Pressure toward a crisis.", unit=MONEY)
    benchmark_active: Floats = part("B", "Whether each benchmark is active.")
    score: Floats = part("P B", "Published scores on active benchmarks.")
    scoring_weights: Floats = part("B D", "What each benchmark is really scored on.")
    needs: Floats = part("D", "The market's mean needs.")
    trust: Floats = part("S", "Each segment's trust in the leaderboard.")
    segment_share: Floats = part("P S", "Shares within each segment.")
