"""The results page's picture: how each baseline learns, and what it scores."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.ticker import EngFormatter

from evaleco_env import SUITE
from evaleco_env.evaluation.benchmark import Results
from evaleco_env.evaluation.benchmark.anchors import anchors
from evaleco_env.figures.style import MUTED, figure_bytes, new_figure, styled
from evaleco_env.palette import provider_colour
from training import load_policy
from training.baselines import BASELINES

from .trainings import NETWORKS


def _curves(name: str, track: str) -> tuple[list[int], np.ndarray]:
    """Steps, and [training seed, evaluation] on the score's scale."""
    made = [load_policy(each).description.training for each in sorted((NETWORKS / name / track).iterdir())]
    episodes = made[0]["hyperparameters"]["evaluation_seeds"]
    stored = [anchors(task.name, "validation")[:, :episodes] for task in SUITE.tasks(track, held_out=False)]
    random, blind = np.mean(stored, axis=(0, 2))
    means = np.array([[point["mean"] for point in each["curve"]] for each in made])
    return [point["steps"] for point in made[0]["curve"]], (means - random) / (blind - random)


@styled()
def draw(rows: Mapping[str, Results], path: Path) -> None:
    figure, axes = new_figure(2, len(SUITE.tracks), height=4.8)
    names = [*BASELINES, "heuristic", "feedback"]
    for track, learning, scores in zip(SUITE.tracks, *axes, strict=True):
        for place, name in enumerate(names):
            colour = provider_colour(place) if name in BASELINES else "black"
            if track in BASELINES.get(name, ()):
                steps, curves = _curves(name, track)
                learning.plot(steps, curves.mean(axis=0), color=colour)
                learning.fill_between(steps, curves.min(0), curves.max(0), color=colour, alpha=0.15, lw=0)
            found = rows[name]["tracks"][track]
            for half, shift, face in (("training", -0.16, colour), ("held_out", 0.16, "white")):
                if each := found.get(half):
                    scores.plot([each["low"], each["high"]], [place + shift] * 2, color=colour)
                    scores.plot(each["score"], place + shift, "o", color=colour, markerfacecolor=face)
        learning.axhline(1, color=MUTED, linestyle=":")
        learning.set(title=track.capitalize(), xlabel="Training steps")
        learning.set_ylim(bottom=0)
        learning.xaxis.set_major_formatter(EngFormatter(sep=""))
        scores.axvline(1, color=MUTED, linestyle=":")
        scores.set(xlabel="Test score: ● training, ○ held out", ylim=(len(names) - 0.5, -0.5))
        scores.set_yticks(range(len(names)), names if track == SUITE.tracks[0] else [""] * len(names))
        scores.grid(axis="y")
    axes[0, 0].set_ylabel("Score on 100 validation seeds\nmean and range of training seeds")
    path.write_bytes(figure_bytes(figure, "png"))
