"""One provider among five rivals of one kind, for every player and every kind."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from evaleco_env import SUITE
from evaleco_env.games.v1.policies.feedback import Feedback
from evaleco_env.studies.v1_properties.search import SEARCHES, run_search

from . import trainings
from .measurements import STRATEGIES, played

TRAINED = ("ppo", "recurrent_ppo", "ippo", "mappo", "population")
SCRIPTED = (*STRATEGIES, "reckless", "reciprocator", "opportunist")
PLAYERS = (*TRAINED, *STRATEGIES)
REPLIES = {f"reply to {rivals}": rivals for rivals in SCRIPTED if rivals != "heuristic"}
"""`feedback` is the reply to heuristics."""

Revenues = Mapping[str, Mapping[str, np.ndarray]]
"""By rivals and then by player, [training seed, episode]."""


def reply_to(rivals: str) -> Feedback:
    """The search that found `feedback`, on the same design seeds, among these rivals."""
    search = next(each for each in SEARCHES if (each.policy, each.kind) == ("feedback", "provider"))
    scenario = SUITE.tasks("provider")[0].scenario()
    return Feedback("reply", {"provider": run_search(scenario, search._replace(others={"provider": rivals}))})


def revenues(root: Path) -> Revenues:
    """Trained rivals are of the next training seed, so that no network meets itself."""
    runs: dict[str, list[Any]] = {
        name: [f"rl:{each}" for each in trainings.baseline(root, name, "provider")] for name in TRAINED
    }
    rules = {name: name for name in SCRIPTED} | {name: reply_to(each) for name, each in REPLIES.items()}
    runs |= {name: [rule] * len(trainings.SEEDS) for name, rule in rules.items()}

    def sample(player: str, rivals: str) -> np.ndarray:
        pairs = dict.fromkeys(zip(runs[player], [*runs[rivals][1:], runs[rivals][0]], strict=True))
        lineups = ({"provider": theirs, "provider_0": own} for own, theirs in pairs)
        return np.vstack([played(root, SUITE.seeds("test"), ("revenue",), policies=it) for it in lineups])

    return {
        rivals: {player: sample(player, rivals) for player in (*PLAYERS, *REPLIES)}
        for rivals in (*TRAINED, *SCRIPTED)
    }
