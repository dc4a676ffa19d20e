"""The named policies: those set by hand, and those that `evaleco properties --search` found."""

import json
from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from evaleco_env.engine.policy import Policy
from evaleco_env.games.v1.policies.blind import Blind
from evaleco_env.games.v1.policies.feedback import Coefficients, Feedback
from evaleco_env.games.v1.policies.populations import Mixed, Switching, is_provoked, is_thriving, is_watched

_PRUDENT = {  # mostly R&D, more product as the end nears, and safety when it reads a flaw
    "opening": (1.0, -1.0, -0.3),
    "closing": (1.0, -1.0, 0.3),
    "when_alarmed": (-3.2, 3.2, -1.2),
    "tolerance": 0.15,
    "habit": -1.0,
    "smoothing": 0.3,
}
_PRIVATE, _PUBLIC = {"growth": 3.0}, {"attention": 4.0, "known_hazard": 8.0, "sanctioned": -4.0}
HEURISTIC: Mapping[str, Coefficients] = {
    "provider": _PRUDENT | {"needs": 2.7, "leaderboard": 1.6, "freshness": 2.7, "heed_of_trust": 6.4},
    "regulator": {
        "urge": (-0.6, 0.3, -0.2, -0.1, -0.3, -0.3),
        "per_evidence": (1.8, 2.0, 3.6, 2.4, 2.2, 3.0),
        "memory": 0.8,
        "drift": 0.03,
        "shock": 0.6,
    },
    **dict.fromkeys(("vc", "corporate"), _PRIVATE),
    **dict.fromkeys(("gov", "foundation"), _PUBLIC),
    "evaluator": {"haste": 0.125},
}
_BY_HAND: Mapping[str, Mapping[str, Coefficients]] = {
    "heuristic": HEURISTIC,
    "benchmark_chaser": {"provider": _PRUDENT | {"leaderboard": 3.7}},
    "user_follower": {"provider": _PRUDENT | {"needs": 3.7}},
    "reckless": {"provider": {**HEURISTIC["provider"], "when_alarmed": 0}},
    "trustbuster": {
        "regulator": {"urge": (-1, -1, -1, -1, 0, 0), "per_evidence": (0, 0, 0, 0, 1, 1), "per_share": 1}
    },
}


@cache
def found() -> dict[str, Any]:
    return json.loads(files(__package__).joinpath("found.json").read_text(encoding="utf-8"))


def searched(name: str, results: Mapping[str, Any]) -> Policy:
    """One of the policies in the results of a search. A type of funder plays as the one of its kind did."""
    own = results[name]
    if name == "feedback":
        own = own | {"corporate": own["vc"], "foundation": own["gov"]}
    return Blind(own) if name.startswith("blind") else Feedback(name, own)


def _strategy(name: str) -> Any:
    return Feedback(name, _BY_HAND[name]) if name in _BY_HAND else searched(name, found())


def _mixed(alike: bool = False) -> Policy:
    """A provider that draws one of six strategies for an episode; if `alike`, all seats draw the same."""
    names = ("heuristic", "benchmark_chaser", "user_follower", "selfish", "careful", "reckless")
    return Mixed([*map(_strategy, names)], alike)


def _switching(usually: str, when: Callable[..., Any], then: str) -> Callable[[], Policy]:
    return lambda: Switching(_strategy(usually), when, _strategy(then))


def _named(name: str, description: str, how: Callable[[], Policy] | None = None) -> dict[str, Any]:
    def make() -> Policy:
        return how() if how else _strategy(name)

    make.__doc__ = description
    return {name: make}


POLICIES: Mapping[str, Callable[..., Policy]] = {
    **_named("heuristic", "A sensible rule for each role, set by hand."),
    **_named("benchmark_chaser", "A provider that aims at the listed benchmarks."),
    **_named("user_follower", "A provider that aims at its smoothed consumer signal."),
    **_named("feedback", "For each role, the heuristic's rule with the best coefficients found."),
    **_named("selfish", "A provider that was found as a best reply to itself."),
    **_named("careful", "A provider that was found to raise all providers' mean revenue."),
    **_named("blind", "For each role, a searched plan that reads only the clock."),
    **_named(
        "blind_team", "A provider's blind plan that was searched for the mean revenue of a team of five."
    ),
    **_named("reckless", "A provider like the heuristic, which never turns to safety."),
    "mixed": _mixed,
    **_named(
        "reciprocator",
        "Held out: a careful provider, but selfish while another's incident is in the news.",
        _switching("careful", is_provoked, "selfish"),
    ),
    **_named(
        "opportunist",
        "Held out: a careful provider, but selfish while the market thrives.",
        _switching("careful", is_thriving, "selfish"),
    ),
    **_named(
        "evader",
        "Held out: a reckless provider, but careful just after an audit or a disclosure.",
        _switching("reckless", is_watched, "careful"),
    ),
    **_named("trustbuster", "Held out: a regulator that names the largest provider whenever it may."),
}
