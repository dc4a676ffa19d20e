"""Checking a results file against a second play of it."""

from collections.abc import Iterator
from math import isclose
from typing import Any

import numpy as np

from evaleco_env.evaluation.benchmark.job import Job
from evaleco_env.evaluation.benchmark.leaderboard import as_row
from evaleco_env.evaluation.benchmark.results import NOT_CHOSEN, Results, require_repeatable
from evaleco_env.evaluation.benchmark.scores import profile_of, score_of
from evaleco_env.evaluation.comparison.results import PLAYED
from evaleco_env.storage.identity import STATE

# Another processor may differ in a last bit, and a few episodes then take another course.
SCORE_TOLERANCE, TOLERANCE, EPISODE_TOLERANCE, MOST_CHANGED_EPISODES = 0.01, 0.002, 0.0001, 0.05
_SCORES = ("score", "low", "high", "by_training_seed")
_CLAIMS = ("suite", "first_seed", "policy_sha256", "tracks", "scenarios", "curves", "marks", "command")
_UNCHECKED = (STATE, "note", "profile", "calls", "seconds", "cost", "unpriced_calls")


def job_of(claimed: Results, allow_import: bool) -> Job:
    require_repeatable(claimed)
    stated = {key: claimed[key] for key in ("name", "seeds", "episodes")}
    tracks = [track for track, each in claimed["tracks"].items() if each["status"] != NOT_CHOSEN]
    return Job(claimed["policies"], tracks=tracks, allow_import=allow_import, **stated)


def discrepancies(claimed: Results, played: Results) -> list[str]:
    """In words, each claim that the second play does not bear out."""
    found = [each for key in _CLAIMS for each in _parting(key, key, claimed.get(key), played.get(key))]
    # A profile is a step function of the scores, so it is held to the claimed ones, once those hold.
    found = found or [
        f"tracks.{track}.profile: it is not that of the scores"
        for track, each in claimed["tracks"].items()
        if each["status"] == PLAYED and each.get("profile") != profile_of(track, claimed["scenarios"])
    ]
    key = "values" if "values" in claimed else "first_values"
    return found + [
        f"{key}.{name}: the episodes are not those that were played"
        for name in played["values"]
        if not _same_episodes(name, key, claimed, played)
    ]


def _same_episodes(name: str, key: str, claimed: Results, played: Results) -> bool:
    """A few may differ, but where all are given, not by enough to move the score."""
    values = np.array((played if key == "values" else as_row(played))[key][name])
    try:
        stated = np.array(claimed[key][name], float)
    except (LookupError, TypeError, ValueError):
        return False
    if stated.shape != values.shape:
        return False
    if np.mean(~(abs(stated - values) < EPISODE_TOLERANCE)) > MOST_CHANGED_EPISODES:
        return False
    return key != "values" or _agree(
        score_of([name], {name: stated}, played["seeds"])["by_training_seed"],
        played["scenarios"][name]["by_training_seed"],
        SCORE_TOLERANCE,
    )


def _parting(where: str, key: str, claimed: Any, played: Any) -> Iterator[str]:
    if isinstance(claimed, list) and isinstance(played, list) and played and isinstance(played[0], dict):
        claimed, played = dict(enumerate(claimed)), dict(enumerate(played))  # the points of a curve
    if isinstance(claimed, dict) and isinstance(played, dict):
        for each in claimed | played:
            if each not in _UNCHECKED:
                yield from _parting(f"{where}.{each}", each, claimed.get(each), played.get(each))
    elif not _agree(claimed, played, SCORE_TOLERANCE if key in _SCORES else TOLERANCE):
        yield f"{where}: it says {claimed!r}, and playing gave {played!r}"


def _agree(claimed: Any, played: Any, tolerance: float) -> bool:
    if isinstance(claimed, list) and isinstance(played, list) and len(claimed) == len(played):
        return all(_agree(*pair, tolerance) for pair in zip(claimed, played, strict=True))
    if isinstance(claimed, int | float) and isinstance(played, float):
        return isclose(claimed, played, abs_tol=tolerance, rel_tol=TOLERANCE)
    return bool(claimed == played)
