"""The named policies: those set by hand, and those that `evaleco properties --search` found."""

import json
from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from evaleco_env.engine.policy import Policy
from evaleco_env.games.v1.policies.blind import Blind
from evaleco_env.games.v1.policies.feedback import Coefficients, Feedback

_PRUDENT = {  # mostly R&D, more product as the end nears, and safety when it reads a flaw
    "opening": (1.0, -1.0, -0.3),
    "closing": (1.0, -1.0, 0.3),
    "when_alarmed": (-3.2, 3.2, -1.2),
    "tolerance": 0.15,
    "habit": -1.0,
    "smoothing": 0.3,
}
_REPAIRS = {"attention": 4.0, "known_hazard": 4.0}
HEURISTIC: Mapping[str, Coefficients] = {
    "provider": _PRUDENT | {"needs": 2.7, "leaderboard": 1.6, "freshness": 2.7, "heed_of_trust": 6.4},
    "regulator": {
        "urge": (-0.6, 0.3, -0.2, -0.1, -0.3, -0.3),
        "per_evidence": (1.8, 2.0, 3.6, 2.4, 2.2, 3.0),
        "memory": 0.8,
        "drift": 0.03,
        "shock": 0.6,
    },
    "vc": {"growth": 2.0},
    "corporate": {"share": 4.0},
    "gov": _REPAIRS,
    "foundation": _REPAIRS,
    "evaluator": {"haste": 0.125},
}
CHASER = {"provider": _PRUDENT | {"leaderboard": 3.7}}
FOLLOWER = {"provider": _PRUDENT | {"needs": 3.7}}


@cache
def found() -> dict[str, Any]:
    return json.loads(files(__package__).joinpath("found.json").read_text(encoding="utf-8"))


def searched(name: str, results: Mapping[str, Any]) -> Policy:
    """One of the policies in the results of a search."""
    if name == "blind":
        return Blind(results[name])
    return Feedback(name, {**HEURISTIC, **results[name]} if name == "feedback" else results[name])


POLICIES: Mapping[str, Callable[..., Policy]] = {
    "heuristic": lambda: Feedback("heuristic", HEURISTIC),
    "benchmark_chaser": lambda: Feedback("benchmark_chaser", CHASER),
    "user_follower": lambda: Feedback("user_follower", FOLLOWER),
    "feedback": lambda: searched("feedback", found()),
    "selfish": lambda: searched("selfish", found()),
    "careful": lambda: searched("careful", found()),
    "blind": lambda: searched("blind", found()),
}
