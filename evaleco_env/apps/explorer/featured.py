"""The declared quantities that the pages give a place of their own, and a measure that follows from them.

They are known by name and unit, as the core schema's are, so any game that declares one has it shown. A field
of a user's mechanism is never in percent.
"""

from collections.abc import Mapping
from statistics import fmean

from evaleco_env.engine.round_record import Json, Series, at
from evaleco_env.runs import metrics
from evaleco_env.runs.reader import Run

SIZE, FLAWS, TASTES, FIT = "own_adoption", "own_hazard", "own_market_needs", "leaderboard_fit"
REWARDS = {"mean_welfare": "own_welfare", "mean_revenue": "own_revenue"}
"""A comparison also has their running means, which are what a policy is judged by."""
MINOR = ("own_funding", "own_grants")
"""The stage shows these as ribbons, so their charts are left to the menu. Their sums hardly vary."""
FIRST = (*REWARDS, SIZE, FLAWS, FIT)
"""In a comparison they come before the measures that every game has."""

_ROLES = {  # the page's name for it, its axes and its title
    SIZE: ("size", "", "Market size"),
    FLAWS: ("flaws", "P", "Hidden flaws"),
    TASTES: ("tastes", "D", "Users' tastes"),
}
_MEANINGS = {
    SIZE: "Adoption: the part of all possible users who use AI. Any incident shrinks it",
    FLAWS: "Hazard, which makes incidents likely. R&D adds to it and safety repairs it",
}


def roles(run: Run) -> dict[str, str]:
    """The key of the run's `size`, `flaws` and `tastes`, where it has them."""
    stored = {key: (each.axes, each.unit) for key, each in metrics.stored_series(run).items()}
    return {role: key for key, (role, axes, _) in _ROLES.items() if stored.get(key) == (axes, "percent")}


def own_series(run: Run) -> dict[str, Series]:
    stored, keys = metrics.stored_series(run), roles(run).values()
    for key in keys:
        stored[key] = stored[key]._replace(
            title=_ROLES[key][2], meaning=_MEANINGS.get(key, stored[key].meaning)
        )
    if TASTES in keys:
        meaning = "How far the listed benchmarks weigh the skills as users do"
        stored[FIT] = Series("Leaderboard fit", meaning, "percent", _fit, "")
    return stored


def running_means(stored: Mapping[str, Series]) -> dict[str, Series]:
    return {
        mean: each._replace(
            title=f"Mean {each.title.lower()}", meaning=f"{each.meaning}, over the rounds played so far"
        )
        for mean, key in REWARDS.items()
        if (each := stored.get(key))
    }


def charted(run: Run) -> dict[str, metrics.Charted]:
    return metrics.charted(run, run.record.series | own_series(run))


def _fit(record: Json) -> float | None:
    """The overlap of their mean public weights with users' tastes: 1 less the total variation distance."""
    listed, tastes = record.get("benchmark_dimension_weights"), at("quantities", "market_needs")(record)
    if not listed or not tastes:
        return None
    return sum(min(taste, fmean(each[skill] for each in listed.values())) for skill, taste in tastes.items())
