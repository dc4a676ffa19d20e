"""The benchmark's trained baselines. `python -m benchmarks.suite_results` tunes and trains them."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evaleco_env import SUITE, ConfigError
from evaleco_env.errors import require_name

Tuning = dict[str, Any]
TUNING = Path(__file__).with_name("tuning.json")
"""By baseline and track, every candidate with its score on validation seeds."""

_PROVIDER: Tuning = {
    "algorithm": "ippo",
    "steps": SUITE.budget,
    "symmetry": 0.6,
    "replicas": 8,
    "log_std": -0.4,
}
SHARED: Mapping[str, Tuning] = {
    "provider": _PROVIDER | {"gamma": 0.85},
    "team": _PROVIDER | {"gamma": 0.9, "replicas": 4, "team_spirit": 1.0},
    "regulator": {
        "algorithm": "ippo",
        "steps": SUITE.budget,
        "symmetry": 0.75,
        "replicas": 8,
        "gamma": 0.9,
        "network": [32, 32],
    },
}
"""By track, what all its baselines have, unless they say otherwise."""
CANDIDATES: tuple[Tuning, ...] = (
    {"learning_rate": 0.003, "gae_lambda": 0.9},
    {"learning_rate": 0.006, "gae_lambda": 0.75},
)


def _everywhere(**tuning: Any) -> dict[str, Tuning]:
    return dict.fromkeys(SUITE.tracks, tuning)


BASELINES: Mapping[str, Mapping[str, Tuning]] = {
    "ppo": _everywhere(),
    "recurrent_ppo": _everywhere(memory=16),
    "ippo": {"provider": {"rivals": "self"}},
    "mappo": _everywhere(algorithm="mappo") | {"provider": {"algorithm": "mappo", "rivals": "self"}},
    "population": {"provider": {"rivals": "population"}},
    "open_loop": {track: {"open_loop": True, "symmetry": 0.0} for track in ("provider", "regulator")},
}
"""By the tracks that each is trained on. One without a network for the team seats its provider's there."""


def untuned(name: str, track: str) -> Tuning:
    require_name("baseline", name, BASELINES)
    require_name("track", track, SUITE.tracks)
    if track not in BASELINES[name]:
        raise ConfigError(f"The baseline {name} is trained only on the track {', '.join(BASELINES[name])}.")
    return SHARED[track] | BASELINES[name][track]


def tuned(name: str, track: str | None, task: str | None = None) -> Tuning:
    """A baseline's hyperparameters for a track, or for the track of one of the suite's scenarios."""
    own = (each for each in SUITE.tracks if task in [scenario.name for scenario in SUITE.tasks(each)])
    if not (track := track or next(own, None)):
        raise ConfigError("--baseline needs a --track, or a --task of the benchmark.")
    tuning, tried = untuned(name, track), json.loads(TUNING.read_text(encoding="utf-8"))[name][track]
    return tuning | max(tried, key=lambda each: each["validation_score"])["hyperparameters"]
