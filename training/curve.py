"""The picture of validation reward against training steps."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from evaleco_env.evaluation import ALL_PROVIDERS
from evaleco_env.palette import provider_colour
from evaleco_env.statistics import validation_seeds
from evaleco_env.text_files import replacing

from .job import Training
from .network import TrainedPolicy

MOST_SEEDS_NAMED = 9  # three rows of the legend, with the yardsticks
_DASHES = {"blind": "-", "heuristic": "--", "random": ":"}


def draw_curves(training: Training, policies: Sequence[TrainedPolicy], path: Path) -> None:
    tuning = training.hyperparameters
    figure = Figure((7, 4), dpi=130, layout="constrained")
    axes = figure.subplots()
    for place, policy in enumerate(policies):
        made = policy.description.training
        steps, mean, low, high = (
            [point[key] for point in made["curve"]] for key in ("steps", "mean", "low", "high")
        )
        label = f"training seed {made['seed']}" if len(policies) <= MOST_SEEDS_NAMED else None
        axes.plot(steps, mean, color=provider_colour(place), marker=".", label=label)
        axes.fill_between(steps, low, high, color=provider_colour(place), alpha=0.15, linewidth=0)
    for name in training.yardsticks:
        level = training.mean_rewards(name, validation_seeds(tuning.evaluation_seeds)).mean()
        axes.axhline(level, color="0.3", linestyle=_DASHES[name], linewidth=1.2, label=name)
    seat = "self-play, each seat against heuristics" if training.name == ALL_PROVIDERS else training.name
    axes.set(
        title=f"{tuning.algorithm.upper()}, {seat}\nin {training.game.id} under {training.condition}",
        xlabel="Training steps",
        ylabel=f"Mean {training.reward_name} per step\n{tuning.evaluation_seeds} validation seeds, 95% band",
    )
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    with replacing(path) as draft:
        figure.savefig(draft)
