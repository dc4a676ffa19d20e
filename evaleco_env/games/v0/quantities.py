"""The true quantities of the paper's world, by name."""

from collections.abc import Mapping

from evaleco_env.engine.quantities import Quantity
from evaleco_env.games.v0.mechanisms import declared

QUANTITIES: Mapping[str, Quantity] = {
    "market_share": Quantity("market.share", "P", "Share of the market."),
    "score": Quantity("evaluator.composite", "P", "Composite score."),
    "satisfaction": Quantity("market.satisfaction", "P", "Satisfaction of the provider's own users."),
    "market_satisfaction": Quantity("market.welfare", "", "Satisfaction of all users."),
    "revenue": Quantity("providers.revenue", "P", "Revenue, in budget units."),
    "funding": Quantity("providers.funding", "P", "Funding received, in budget units."),
    "incident_severity": Quantity(
        "incidents.severity", "P", "0 none, 1 minor, 2 moderate, 3 major, 4 critical."
    ),
    "incident_cost": Quantity(
        "market.incident_cost", "P", "What incidents take off its users' satisfaction."
    ),
    "capability": Quantity("providers.capability", "P D", "True capability.", writable=(0, 1)),
    "portfolio": Quantity("providers.portfolio", "P A", "Target portfolio: R&D, safety, product."),
    "submissions": Quantity("providers.submissions", "P", "Variants submitted to the evaluator."),
    "benchmark_score": Quantity("evaluator.score", "P B", "Published scores; 0 until first scored."),
    "benchmark_scored": Quantity("evaluator.scored", "B", "1 where a benchmark is active and has scores."),
    "benchmark_status": Quantity("evaluator.status", "B", "0 unused, 1 active, 2 retired."),
    "fee_income": Quantity("evaluator.fee_income", "", "A company evaluator's fees, in budget units."),
    "sentiment": Quantity("media.sentiment", "", "Media sentiment."),
    "narrative": Quantity("media.narrative", "", "0 optimism, 1 skepticism, 2 crisis."),
    "segment_fraction": Quantity("consumers.fraction", "S", "Each segment's part of the market."),
    "funder_payoff": Quantity("funders.payoff", "F", "Each funder's default reward."),
    "intervention": Quantity(
        "regulator.lever", "", "Index of the lever that closed the round, or -1.", "move"
    ),
    "intervention_target": Quantity("regulator.target", "", "The provider that it named, or -1.", "move"),
    "public_weights": Quantity("evaluator.public_weights", "B D", "Weights as published.", "episode"),
    "scoring_weights": Quantity("evaluator.scoring_weights", "B D", "Weights as scored.", "episode"),
    "benchmark_type": Quantity("evaluator.privacy", "B", "0 public, 1 partial, 2 private, 3 iid.", "episode"),
    "needs": Quantity(
        "consumers.needs", "D S", "Each segment's needs.", "episode", writable=(0, 1), sums_to_one=True
    ),
    "budget_change": Quantity(
        "providers.budget_change",
        "P",
        "What a mechanism adds to the coming round's budget, in budget units.",
        by_default=False,
        writable=(-1e15, 1e15),
    ),
    "focus": Quantity("providers.focus", "P B", "Focus levels; 0 until it has one.", by_default=False),
    "orientation": Quantity("providers.orientation", "P", "Benchmark orientation.", by_default=False),
    "belief": Quantity("providers.belief", "P B D", "Beliefs about benchmark weights.", by_default=False),
    "attention": Quantity("media.attention", "R", "Media attention.", by_default=False),
    "trust": Quantity("consumers.trust", "S", "Trust in the leaderboard.", by_default=False, writable=(0, 1)),
    "segment_share": Quantity("consumers.share", "P S", "Shares within each segment.", by_default=False),
    **declared("quantities"),
    "masked_levers": Quantity(
        "regulator.masked_moves", "", "The regulator's masked actions so far.", "closing", False
    ),
    "masked_suite_moves": Quantity(
        "evaluator.masked_moves", "", "The evaluator's masked actions so far.", "closing", False
    ),
    "stakes": Quantity("funders.stake", "F R", "Standing allocations, as fractions.", "closing", False),
    "funder_budget": Quantity("funders.budget", "F", "The dollars that they divide.", "closing", False),
}
