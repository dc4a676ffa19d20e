"""Learning curves: a torch module's earlier checkpoints, scored on validation seeds."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from evaleco_env.engine.imports import split_options
from evaleco_env.engine.policy_names import is_torch_module
from evaleco_env.evaluation.benchmark.scores import Json
from evaleco_env.games.suite import SUITE
from evaleco_env.storage.checkpoints import checkpoints
from evaleco_env.storage.identity import path_of

CURVE_EPISODES, MOST_POINTS = 100, 10  # so that a curve costs no more than the benchmark itself


def learning_curve(track: str, names: list[str], score: Callable[[list[str]], Json]) -> list[Json]:
    """A point for each step at which all these training seeds have a checkpoint, if there are two or more.

    `score` gives the results of a benchmark of some names on this track.
    """
    role, stored = SUITE.tasks(track)[0].role, []
    for name in names:
        if not is_torch_module(name) or "steps" in split_options(name)[1] or not (folder := path_of(name)):
            return []
        stored.append({*checkpoints(folder).get(role, ())})
    shared, curve = sorted(set.intersection(*stored)), []
    if len(shared) > MOST_POINTS:
        shared = [shared[(place + 1) * len(shared) // MOST_POINTS - 1] for place in range(MOST_POINTS)]
    for steps in shared if len(shared) > 1 else ():
        results = score([f"{name.removesuffix(']')},steps={steps}]" for name in names])
        whole, scenarios = results["tracks"][track], results["scenarios"]
        curve.append(
            {
                "steps": steps,
                **{key: whole[key] for key in ("score", "low", "high", "status", "note") if key in whole},
                "episodes": results["episodes"],
                "scenarios": {
                    task.name: {"by_training_seed": scenarios[task.name].get("by_training_seed")}
                    for task in SUITE.tasks(track)
                },
                "policy_sha256": {
                    name: found for name, found in results["policy_sha256"].items() if is_torch_module(name)
                },
            }
        )
    return curve


def save_curves(curves: Mapping[str, list[Json]], path: Path) -> None:
    from matplotlib.figure import Figure  # slow to load
    from matplotlib.ticker import EngFormatter

    from evaleco_env.palette import provider_colour
    from evaleco_env.text_files import replacing

    figure = Figure((7, 4), dpi=130, layout="constrained")
    axes = figure.subplots()
    for track, curve in curves.items():
        colour = provider_colour(SUITE.tracks.index(track))
        steps, score, low, high = (
            np.array([point[key] for point in curve], float) for key in ("steps", "score", "low", "high")
        )
        axes.plot(steps, score, color=colour, marker=".", label=f"{track} track")
        axes.fill_between(steps, low, high, color=colour, alpha=0.15, linewidth=0)
    for level, name, dashes in ((1, "blind", "--"), (0, "random", ":")):
        axes.axhline(level, color="0.3", linestyle=dashes, linewidth=1.2, label=name)
    axes.set(xlabel="Training steps", ylabel="Score on validation seeds, with 95% band")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=5, frameon=False)
    with replacing(path) as draft:
        figure.savefig(draft)
