"""From episodes' values to scores, profiles and probabilities of improvement."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from evaleco_env import statistics
from evaleco_env.errors import ConfigError
from evaleco_env.evaluation.benchmark.anchors import anchors
from evaleco_env.evaluation.comparison.results import FEWEST_EPISODES, PLAYED
from evaleco_env.games.suite import SUITE
from evaleco_env.statistics import Estimate

Json = dict[str, Any]
BESIDE = ("welfare", "incidents", "gap", "illegal_moves")
THRESHOLDS = [quarter / 4 for quarter in range(-4, 17)]
NO_SCORE: Json = dict.fromkeys(("score", "low", "high"))


def number(value: Any) -> float | None:
    return None if np.isnan(value) else round(float(value), 6) + 0.0


def score_of(names: Sequence[str], values: Mapping[str, Any], seeds: str) -> Json:
    """The mean score of these scenarios, its interval, and each training seed's."""
    sample = np.array([values[name] for name in names])
    random, blind = np.stack([anchors(name, seeds) for name in names], axis=1)
    (score, *ends), runs = statistics.normalised_score(sample, random, blind)
    low, high = map(number, ends) if sample.shape[-1] >= FEWEST_EPISODES else (None, None)
    return {"score": number(score), "low": low, "high": high, "by_training_seed": [*map(number, runs)]}


def track_of(track: str, scenarios: Mapping[str, Json], values: Mapping[str, Any], seeds: str) -> Json:
    """Leaving out a scenario in which a contender failed would flatter it, so the track then has no score."""
    own = {task.name: scenarios[task.name] for task in SUITE.tasks(track)}
    for name, each in own.items():
        if each["status"] != PLAYED:
            return NO_SCORE | {
                "status": each["status"],
                "note": each["note"] and f"On {name}: {each['note']}",
            }
    halves = {
        key: score_of([task.name for task in SUITE.tasks(track, held_out)], values, seeds)
        for key, held_out in (("training", False), ("held_out", True))
    }
    return {
        **score_of(list(own), values, seeds),
        "status": PLAYED,
        **halves,
        **{key: number(np.mean([each[key] for each in own.values()])) for key in BESIDE},
        "profile": profile_of(track, scenarios),
    }


def profile_of(track: str, scenarios: Mapping[str, Json]) -> Json:
    runs = np.array([scenarios[task.name]["by_training_seed"] for task in SUITE.tasks(track)])
    return {f"{threshold:g}": number(np.mean(runs > threshold)) for threshold in THRESHOLDS}


def probability_of_improvement(results: Mapping[str, Any], other: Mapping[str, Any], track: str) -> Estimate:
    """That one contender beats another in a random scenario, with random training seeds, on the same episode.

    It is taken on the episodes that both played. A tie counts half.
    """
    names = [task.name for task in SUITE.tasks(track)]
    for each in (results, other):
        if not set(names) <= set(each.get("values", ())):
            raise ConfigError(f"The results of {each['name']} do not hold the episodes of the {track} track.")
    if results["seeds"] != other["seeds"]:
        raise ConfigError(f"{results['name']} and {other['name']} were played on different seeds.")
    count = min(results["episodes"], other["episodes"])
    ours, theirs = (
        np.array([each["values"][name] for name in names])[..., :count] for each in (results, other)
    )
    return statistics.probability_of_improvement(ours, theirs)
