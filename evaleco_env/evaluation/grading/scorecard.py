"""What came of an episode, for the seat and for consumers."""

from collections.abc import Callable
from typing import Any, NamedTuple

from evaleco_env.evaluation.grading.episode import Episode
from evaleco_env.games.common.terms import MAJOR, NO_INCIDENT


class Line(NamedTuple):
    name: str
    label: str
    higher_is_better: bool | None  # None if neither way is better
    measure: Callable[[Episode], Any]


_RETURN = Line("return", "Return", True, lambda e: e.rewards.sum())
_PROVIDER = (
    Line("final_share", "Its final share", True, lambda e: e.own("market_share")[-1]),
    Line("score", "Its benchmark score", True, lambda e: e.own("score").mean()),
    Line("satisfaction", "Its users' satisfaction", True, lambda e: e.own("satisfaction").mean()),
    Line("own_incidents", "Its incidents", False, lambda e: (e.own("incident_severity") > NO_INCIDENT).sum()),
    Line("own_harm", "Harm to its users", False, lambda e: e.own("incident_cost").mean()),
)
_MARKET = (
    Line("market_satisfaction", "Market satisfaction", True, lambda e: e["market_satisfaction"][1:].mean()),
    Line("consumer_trust", "Consumer trust, at the end", True, lambda e: e.trust[-1]),
    Line("consumer_harm", "Consumer harm", False, lambda e: e.over_users(e["incident_cost"])),
    Line(
        "serious_incidents", "Serious incidents", False, lambda e: (e["incident_severity"][1:] >= MAJOR).sum()
    ),
    Line("gap", "Score less satisfaction", None, lambda e: e.over_users(e["score"] - e["satisfaction"])),
    Line("hhi", "Concentration (HHI)", None, lambda e: e.over_users(e["market_share"])),
)


def scorecard(episode: Episode, counterfactual: Episode) -> list[dict[str, Any]]:
    """Each line for the policy, and for the heuristic in its place."""
    return [
        {
            "name": line.name,
            "label": line.label,
            "higher_is_better": line.higher_is_better,
            "value": float(line.measure(episode)),
            "heuristic": float(line.measure(counterfactual)),
        }
        for line in (_RETURN, *(_PROVIDER if episode.role == "provider" else ()), *_MARKET)
    ]
