"""Checking a results file against a second play of it."""

from collections.abc import Iterator
from math import isclose
from typing import Any

import numpy as np

from evaleco_env.errors import ConfigError
from evaleco_env.evaluation.benchmark.job import Job
from evaleco_env.evaluation.benchmark.leaderboard import as_row
from evaleco_env.evaluation.benchmark.results import NOT_CHOSEN, Results
from evaleco_env.storage.identity import STATE

# Another processor may differ in a last bit, and a few episodes then take another course.
SCORE_TOLERANCE, TOLERANCE, MOST_CHANGED_EPISODES = 0.01, 0.002, 0.05
_SCORES = ("score", "low", "high", "by_training_seed")
_CLAIMS = ("policy_sha256", "tracks", "scenarios", "marks", "command")
_UNCHECKED = (STATE, "note", "usage", "profile")  # of the machine, or a step function of checked scores


def job_of(claimed: Results, allow_import: bool) -> Job:
    if claimed["command"] is None and "<" in str(claimed["policies"]):
        raise ConfigError(
            f"{claimed['name']} was a program's own object, so it cannot be played again. "
            "Give the policy by name, as rl:PATH or module:attribute."
        )
    stated = {key: claimed[key] for key in ("name", "seeds", "episodes")}
    tracks = [track for track, each in claimed["tracks"].items() if each["status"] != NOT_CHOSEN]
    return Job(claimed["policies"], tracks=tracks, allow_import=allow_import, **stated)


def discrepancies(claimed: Results, played: Results) -> Iterator[str]:
    """In words, each claim that the second play does not bear out."""
    for key in _CLAIMS:
        yield from _parting(key, key, claimed.get(key), played[key])
    key = "values" if "values" in claimed else "first_values"
    for name, values in (played | as_row(played)).get(key, {}).items():
        stated = np.array(claimed.get(key, {}).get(name, ()), float)
        if (
            stated.shape != np.shape(values)
            or np.mean(~(abs(stated - values) < TOLERANCE)) > MOST_CHANGED_EPISODES
        ):
            yield f"{key}.{name}: the episodes are not those that were played"


def _parting(where: str, key: str, claimed: Any, played: Any) -> Iterator[str]:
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
