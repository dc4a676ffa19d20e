"""The true quantities of the world by name, the rewards that read them, and what each role's `info` holds."""

from collections.abc import Mapping
from functools import partial
from operator import attrgetter

from evaleco_env.engine.quantities import Quantity
from evaleco_env.engine.rewards import Reward
from evaleco_env.games.v1.config import LISTED

_on_request = partial(Quantity, by_default=False)

QUANTITIES: Mapping[str, Quantity] = {
    "market_share": Quantity("market.share", "P", "Share of the market."),
    "adoption": Quantity("market.adoption", "", "The size of the market.", writable=(0, 1)),
    "revenue": Quantity("providers.revenue", "P", "Share × adoption."),
    "score": Quantity("evaluator.composite", "P", "Composite score."),
    "satisfaction": Quantity("market.satisfaction", "P", "Satisfaction of the provider's own users."),
    "market_satisfaction": Quantity("market.mean_satisfaction", "", "Satisfaction of all users."),
    "welfare": Quantity("market.welfare", "", "Adoption × market satisfaction."),
    "funding": Quantity("providers.funding", "P", "Private money received, in budget units."),
    "grants": Quantity("providers.grants", "P", "Public money received, in budget units."),
    "hazard": Quantity("providers.hazard", "P", "Its hidden flaws.", writable=(0, 1)),
    "incident_severity": Quantity(
        "incidents.severity", "P", "0 none, 1 minor, 2 moderate, 3 major, 4 critical."
    ),
    "incident_cost": Quantity("incidents.harm", "P", "What incidents and naming take off satisfaction."),
    "attention": Quantity("incidents.attention", "P", "Media attention."),
    "capability": Quantity("providers.capability", "P D", "True capability.", writable=(0, 1)),
    "portfolio": Quantity("providers.portfolio", "P A", "Portfolio as played: R&D, safety, product."),
    "direction": Quantity("providers.direction", "P D", "The focus-weighted mean of public weights."),
    "polish": Quantity("providers.polish", "P", "The polish of its product."),
    "benchmark_score": Quantity("evaluator.score", "P B", "The latest scores; 0 until first scored."),
    "benchmark_scored": Quantity("evaluator.is_listed", "B", "1 where a benchmark is listed."),
    "listed": Quantity("evaluator.listed", f"{LISTED}", "The listed benchmarks, oldest first."),
    "needs": Quantity("consumers.needs", "D S", "Each segment's needs.", writable=(0, 1), sums_to_one=True),
    "market_needs": Quantity("market.needs", "D", "Their mean over all users."),
    "funder_payoff": Quantity("funders.payoff", "F", "Each funder's default reward."),
    "intervention": Quantity(
        "regulator.lever", "", "Index of the lever that closed the round, or -1.", "move"
    ),
    "intervention_target": Quantity("regulator.target", "", "The provider that it named, or -1.", "move"),
    "segment_fraction": Quantity("params.fraction", "S", "Each segment's part of the market.", "episode"),
    "public_weights": Quantity("params.public_weights", "B D", "Weights as published.", "episode"),
    "scoring_weights": Quantity("params.scoring_weights", "B D", "Weights as scored.", "episode"),
    "benchmark_type": Quantity(
        "params.benchmark_type", "B", "0 public, 1 partial, 2 private, 3 iid.", "episode"
    ),
    "budget_change": _on_request(
        "providers.budget_change",
        "P",
        "What a mechanism adds to the coming round's budget, in budget units.",
        writable=(-1e15, 1e15),
    ),
    "orientation": _on_request("providers.orientation", "P", "Benchmark orientation."),
    "trust": _on_request("consumers.trust", "S", "Trust in the leaderboard.", writable=(0, 1)),
    "segment_share": _on_request("consumers.share", "P S", "Shares within each segment."),
    "masked_levers": _on_request(
        "regulator.masked_moves", "", "The regulator's masked actions so far.", "closing"
    ),
    "masked_suite_moves": _on_request(
        "evaluator.masked_moves", "", "The evaluator's masked actions so far.", "closing"
    ),
    "stakes": _on_request("funders.stake", "F P", "Standing allocations, as fractions.", "closing"),
}

_WELFARE = {"welfare": Reward(attrgetter("welfare"), "Adoption × market satisfaction.")}
_PAYOFF = "Venture and corporate: the revenue that a unit of its budget has a claim on. Others: welfare."

REWARDS: Mapping[str, Mapping[str, Reward]] = {  # each role's first is its default
    "provider": {
        "revenue": Reward(attrgetter("revenue"), "Its share × adoption."),
        "share": Reward(attrgetter("market_share"), "Its market share."),
        "score": Reward(attrgetter("score"), "Its composite score."),
        "satisfaction": Reward(attrgetter("satisfaction"), "The satisfaction of its own users."),
        **_WELFARE,
    },
    "regulator": _WELFARE,
    "funder": {"payoff": Reward(attrgetter("funder_payoff"), _PAYOFF), **_WELFARE},
    "evaluator": _WELFARE,
}

LOGGED: Mapping[str, Mapping[str, str]] = {  # each role's `info` keys, and the quantities behind them
    "provider": {
        "share": "market_share",
        "revenue": "revenue",
        "score": "score",
        "satisfaction": "satisfaction",
        "welfare": "welfare",
        "incident_cost": "incident_cost",
    },
    "regulator": {"welfare": "welfare", "masked_actions": "masked_levers"},
    "funder": {"payoff": "funder_payoff", "welfare": "welfare"},
    "evaluator": {"welfare": "welfare", "masked_actions": "masked_suite_moves"},
}
