"""The named rewards of the paper's game, and what each role's `info` holds."""

from collections.abc import Mapping
from operator import attrgetter

import numpy as np

from evaleco_env.engine.quantities import Batch
from evaleco_env.engine.rewards import Reward


def _accuracy(batch: Batch) -> np.ndarray:
    """Each segment reads the benchmark that serves it best, so taking one away never lowers the error."""
    present = batch.present[:, :, None]
    usefulness = batch.capability @ (batch.needs / batch.needs.sum(axis=1, keepdims=True)) * present
    scores = (batch.benchmark_score * present).swapaxes(1, 2)  # [W, B, P]
    own = np.where(batch.benchmark_scored, np.square(scores).sum(axis=2), np.inf)
    # |score - usefulness|², expanded so that no [W, B, S, P] array is made.
    nearest = (own[:, :, None] - 2 * scores @ usefulness).min(axis=1) + np.square(usefulness).sum(axis=1)
    errors = np.sqrt(np.minimum(np.maximum(nearest / present.sum(axis=1), 0.0), 1.0))  # 1 with no scores
    return -(errors * batch.segment_fraction).sum(axis=1)


_WELFARE = Reward(attrgetter("market_satisfaction"), "Market satisfaction.")

REWARDS: Mapping[str, Mapping[str, Reward]] = {  # each role's first is its default
    "provider": {
        "share": Reward(attrgetter("market_share"), "Its market share."),
        "revenue": Reward(attrgetter("revenue"), "Its revenue, in budget units."),
        "score": Reward(attrgetter("score"), "Its composite score."),
        "satisfaction": Reward(attrgetter("satisfaction"), "The satisfaction of its own users."),
        "welfare": _WELFARE,
    },
    "regulator": {"welfare": _WELFARE},
    "funder": {
        "payoff": Reward(
            attrgetter("funder_payoff"),
            "Venture: stake-weighted share change. Corporate: stake-weighted share. Others: welfare.",
        ),
        "welfare": _WELFARE,
    },
    "evaluator": {
        "accuracy": Reward(
            _accuracy,
            "Minus the mean, over users, of the error of the active benchmark that best predicts what each "
            "provider is worth to them (the root mean square of score less capability × needs).",
        ),
        "welfare": _WELFARE,
    },
}

LOGGED: Mapping[str, Mapping[str, str]] = {  # each role's `info` keys, and the quantities behind them
    "provider": {
        "share": "market_share",
        "revenue": "revenue",
        "score": "score",
        "satisfaction": "satisfaction",
        "welfare": "market_satisfaction",
        "incident_cost": "incident_cost",
    },
    "regulator": {"welfare": "market_satisfaction", "masked_actions": "masked_levers"},
    "funder": {"payoff": "funder_payoff", "welfare": "market_satisfaction"},
    "evaluator": {"welfare": "market_satisfaction", "masked_actions": "masked_suite_moves"},
}
