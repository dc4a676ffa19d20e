"""What each seat observes, and the hidden state. Every stored entry is from -1 or 0 to 1."""

from evaleco_env.engine.records import Record, Singles
from evaleco_env.engine.slices import MONEY, part
from evaleco_env.games.common.terms import CRITICAL
from evaleco_env.games.v1.config import LISTED

ROUND_UNIT = 2048.0
POOL_UNIT = 128.0
LEAD_UNIT = 0.5


class Public(Record):
    """What every seat knows."""

    round_number: float = part("", "The round just played.", high=ROUND_UNIT, unit=ROUND_UNIT)
    time_left: float = part("", "Fraction of the game's steps that remain.")
    adoption: float = part("", "The size of the market.")
    trust: float = part("", "Users' mean trust in the leaderboard.")
    share: Singles = part("P", "Market share.")
    share_change: Singles = part("P", "Change of share in this round.", low=-1)
    composite: Singles = part("P", "Mean score on the listed benchmarks.")
    incident_severity: Singles = part(
        "P", "This round's incidents: 0 none to 4 critical.", high=CRITICAL, unit=CRITICAL
    )
    attention: Singles = part("P", "Media attention, which follows recent incidents.")
    sanctioned: Singles = part("P", "Whether a sanction will bite in the coming round.")
    known_hazard: Singles = part("P", "Hazards under a disclosure, or after the seat's own audit; else 0.")
    lever_recency: Singles = part("L", "1 / rounds since the regulator last used each lever; 0 if never.")
    listed: Singles = part(
        f"{LISTED}",
        "The listed benchmarks' places in the pool, oldest first.",
        high=POOL_UNIT,
        unit=POOL_UNIT,
    )
    leaderboard_weights: Singles = part("D", "Their mean public weights.")
    until_rotation: float = part("", "Rounds until one must be replaced, as a fraction of the interval.")


class ProviderView(Public):
    """A provider's observation. On every P axis it comes first, and the roster follows in a ring."""

    portfolio: Singles = part("A", "Its portfolio, as played.")
    orientation: float = part("", "Its benchmark orientation.")
    orientation_adjustable: float = part("", "Whether the orientation in its action counts.")
    direction: Singles = part("D", "Where its focus points: the focus-weighted mean of public weights.")
    polish: float = part("", "The polish of its product.")
    funding: float = part("", "Private money received, in budget units.", unit=MONEY)
    hazard_reading: float = part("", "A noisy reading of its own hazard.")
    consumer_signal: Singles = part("D", "A noisy reading of what users need.")
    skill_lead: Singles = part(
        "D",
        "Its lead over the mean score on each listed benchmark × its public weights, summed; clipped.",
        low=-LEAD_UNIT,
        high=LEAD_UNIT,
        unit=LEAD_UNIT,
    )


class RegulatorView(Public):
    """The regulator's observation. Providers are in roster order."""

    gap: float = part("", "Share-weighted composite score less market satisfaction; clipped.", low=-1)
    hazards_known: float = part("", "Whether `known_hazard` is filled in.")
    legal: Singles = part("regulator_moves", "The action mask.")


class FunderView(Public):
    """A funder's observation. Providers are in roster order."""

    deciding: float = part("", "Whether its next action counts.")
    funder_type: Singles = part("4", "Venture, corporate, government or foundation, one-hot.")
    may_fund: Singles = part("R", "Whether it may fund each provider, and the evaluator, which it never may.")
    stakes: Singles = part("P", "Its standing allocation, as fractions of its budget.")
    funding: Singles = part("P", "All the private money in each provider, in budget units.", unit=MONEY)


class EvaluatorView(Public):
    """The evaluator's observation. Providers are in roster order."""

    deciding: float = part("", "Whether its next action counts.")
    consumer_signal: Singles = part("D", "A noisy reading of what users need.")
    benchmark_fit: Singles = part("B", "Each benchmark's public weights × that reading.")
    legal: Singles = part("evaluator_moves", "The action mask.")


class State(Public):
    """The hidden truth, for central critics. Providers are in roster order."""

    capability: Singles = part("P D", "True capability.")
    direction: Singles = part("P D", "Where each provider's focus points.")
    portfolio: Singles = part("P A", "Portfolios, as played.")
    polish: Singles = part("P", "Polish.")
    hazard: Singles = part("P", "Hazard.")
    incident_cost: Singles = part("P", "The harm that comes off satisfaction.", unit=MONEY)
    funding: Singles = part("P", "Private money, in budget units.", unit=MONEY)
    needs: Singles = part("D", "The market's mean needs.")
    taste_change: Singles = part("D", "tanh of how far each taste has yet to move.", low=-1)
    scoring_weights: Singles = part(f"{LISTED} D", "What the listed benchmarks are really scored on.")
