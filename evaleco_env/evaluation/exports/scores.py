"""Benchmark results as rliable's matrices and as marl-eval's JSON."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from evaleco_env.errors import ConfigError, require_name
from evaleco_env.evaluation.benchmark.results import read_results
from evaleco_env.evaluation.benchmark.scores import Json
from evaleco_env.evaluation.comparison.results import PLAYED
from evaleco_env.games.suite import SUITE

ResultsLike = Mapping[str, Any] | str | os.PathLike[str]
Many = ResultsLike | Iterable[ResultsLike]
_STEPS_APART = 0.05  # of the whole training: trainers round their checkpoints to their own batch sizes


def export_rliable(results: Many, track: str = "provider") -> dict[str, np.ndarray]:
    """By contender, the scores [training seed, scenario], in the order of `SUITE.tasks(track)`.

    `results` are those of `benchmark`, or their folders. One that has no score on the track is left out.
    """
    require_name("track", track, SUITE.tracks)
    found = {each["name"]: _matrix(each["scenarios"], track) for each in _on(track, _read(results))}
    if not found:
        raise ConfigError(f"None of these results has a score on the {track} track.")
    return found


def export_marl_eval(results: Many, *, curves: bool = True) -> Json:
    """Track, scenario, contender, run and step, with one metric: `score`.

    The steps are the learning curve, on validation seeds, and `absolute_metrics` is the benchmark's score.
    marl-eval wants the same runs and steps of all, so a policy that does not learn is repeated over both.
    Without `curves` the only step is that score, with a `step_count` of 1.
    """
    everyone = _read(results)
    for each in everyone:
        if "," in each["name"]:
            raise ConfigError(f"marl-eval takes no comma in a name. Give {each['name']!r} another.")
    found = {
        track: _track(track, scored, curves) for track in SUITE.tracks if (scored := _on(track, everyone))
    }
    if not found:
        raise ConfigError("None of these results has a score on any track.")
    return found


def _read(given: Many) -> list[Mapping[str, Any]]:
    listed = [given] if isinstance(given, Mapping | str | os.PathLike) else given
    results = [each if isinstance(each, Mapping) else read_results(each) for each in listed]
    names = [each["name"].lower() for each in results]  # as marl-eval reads them
    for each in results:
        if names.count(each["name"].lower()) > 1:
            raise ConfigError(f"Two results are called {each['name']!r}. Give each benchmark its own name.")
        if each["seeds"] != results[0]["seeds"]:
            raise ConfigError(f"{each['name']} and {results[0]['name']} were played on different seeds.")
    return results


def _on(track: str, results: list[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    return [each for each in results if each["tracks"][track]["status"] == PLAYED]


def _matrix(scenarios: Json, track: str) -> np.ndarray:
    return np.array([scenarios[task.name]["by_training_seed"] for task in SUITE.tasks(track)], float).T


def _track(track: str, results: list[Mapping[str, Any]], curves: bool) -> Json:
    learned = {each["name"]: each for each in results if each["tracks"][track]["learned"]}
    finals = {each["name"]: _matrix(each["scenarios"], track) for each in results}
    counts = {name: len(finals[name]) for name in learned}
    if len({*counts.values()}) > 1:
        raise ConfigError(f"marl-eval needs as many training seeds of each contender, not {counts}.")
    points = _curves(track, learned) if curves else {}
    usual = [point["steps"] for point in next(iter(points.values()))] if points else [1]
    found: Json = {task.name: {} for task in SUITE.tasks(track)}
    for name, final in finals.items():
        curve = [(each["steps"], _matrix(each["scenarios"], track)) for each in points.get(name, ())]
        curve = curve or [(steps, final) for steps in usual]
        for column, scenario in enumerate(found.values()):
            scenario[name] = {}
            for run in range(max(counts.values(), default=1)):
                at = run % len(final), column
                scenario[name][f"run_{run}"] = {
                    f"step_{place}": {"step_count": steps, "score": [float(scores[at])]}
                    for place, (steps, scores) in enumerate(curve, 1)
                } | {"absolute_metrics": {"score": [float(final[at])]}}
    return found


def _curves(track: str, learned: Mapping[str, Mapping[str, Any]]) -> dict[str, list[Json]]:
    curves = {name: each.get("curves", {}).get(track, []) for name, each in learned.items()}
    steps = {name: [point["steps"] for point in curve] for name, curve in curves.items()}
    advice = "Export it apart, or all without curves (curves=False, or --no-curves)."
    for name, own in steps.items():
        first, usual = next(iter(steps.items()))
        if not own or any(point["status"] != PLAYED for point in curves[name]):
            raise ConfigError(f"{name} has no whole learning curve on the {track} track. {advice}")
        if len(own) != len(usual) or not np.allclose(own, usual, 0, _STEPS_APART * usual[-1]):
            raise ConfigError(
                f"marl-eval draws all curves on one axis, but {name} has checkpoints at {own} steps and "
                f"{first} at {usual}. {advice}"
            )
    return curves
