"""`evaleco train`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from evaleco_env import ConfigError
from evaleco_env.apps.cli import options, terminal
from evaleco_env.engine.config.files import read_settings_file, read_world_file
from evaleco_env.engine.seeds import LARGEST_TRAINING_SEED
from evaleco_env.engine.task import get_task
from evaleco_env.statistics import estimate, held_out_seeds
from evaleco_env.text_files import unused

from .checkpoint import MANIFEST
from .extra import require_extra
from .network import TrainedPolicy
from .recipe import SELF_PLAY, Training
from .scoring import mean_rewards

TRAINING_RUNS = Path("runs/training")
MOST_TRAINING_SEEDS = 100


def train(
    seat: Annotated[
        str | None,
        typer.Option(help="The agent to train, or `provider` for self-play.  [default: provider_0]"),
    ] = None,
    condition: Annotated[
        list[str] | None, typer.Option(help="A condition. Repeat it for a mix.  [default: baseline]")
    ] = None,
    reward: Annotated[str | None, typer.Option(help="The seat's reward; see `evaleco list`.")] = None,
    opponent: Annotated[
        list[str] | None, typer.Option(metavar="AGENT=POLICY", help="A frozen policy for an agent or a role.")
    ] = None,
    task: Annotated[
        str | None, typer.Option(help="Take seat, condition, reward and opponents from a task.")
    ] = None,
    config: options.ConfigFile = None,
    settings: options.Settings = None,
    algorithm: Annotated[str | None, typer.Option(help="ppo or sac.  [default: ppo]")] = None,
    steps: Annotated[int | None, typer.Option(help="Steps to train for.  [default: 600000]")] = None,
    hyper: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="A hyperparameter, such as frames=4. Repeatable."),
    ] = None,
    hyper_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Hyperparameters in TOML, YAML or JSON.")
    ] = None,
    seed: Annotated[
        int,
        typer.Option(min=0, max=LARGEST_TRAINING_SEED - MOST_TRAINING_SEEDS, help="The first training seed."),
    ] = 0,
    seeds: Annotated[int, typer.Option(min=1, max=MOST_TRAINING_SEEDS, help="How many training seeds.")] = 1,
    eval_seeds: Annotated[int, typer.Option(min=2, max=100_000, help="Held-out seeds to compare on.")] = 1000,
    out: Annotated[Path | None, typer.Option(help="A new folder, or a stopped run's to resume it.")] = None,
) -> None:
    """Train a seat, and compare it with the heuristic and a random policy on held-out seeds."""
    opponents = options.assignments("--opponent", opponent, "provider=rl:pretrained")
    game = _given(seat=seat, conditions=condition or None, reward=reward, opponents=opponents or None)
    if task is not None:
        if game:
            raise ConfigError("A task fixes the seat, condition, reward and opponents; give it or them.")
        game = _game_of(task)
    game["settings"] = {**game.get("settings", {}), **options.settings("--set", settings)}
    game["world"] = {} if config is None else read_world_file(config)
    flags, hypers = _given(algorithm=algorithm, steps=steps), options.settings("--hyper", hyper)
    for key, value in flags.items():
        if hypers.setdefault(key, value) != value:
            raise ConfigError(f"--{key} and --hyper {key}= disagree; give one of them.")
    filed = {} if hyper_file is None else read_settings_file(hyper_file, "settings", "steps or network")
    game["hyperparameters"] = {**filed, **hypers}
    training = Training(**game)
    if out is None or not (out / MANIFEST).exists():  # what an earlier release began may go on
        training.require_effect()
    training.require_opponents()
    require_extra()
    import torch  # slow to load, so only once every name is known to be good

    from .folder import train_into

    if "OMP_NUM_THREADS" not in os.environ:
        torch.set_num_threads(1)  # more gain little on such small networks, and crawl on a busy machine
    tuning, folder = training.hyperparameters, out or _new_folder(training, seed)
    terminal.warn(f"Writing to {folder}. If it stops, repeat the command with --out {folder} to resume.")
    title = f"Training {training.seat} with {tuning.algorithm.upper()}"
    with terminal.progress(title, seeds * tuning.steps) as report:
        policies = train_into(
            folder,
            training,
            range(seed, seed + seeds),
            lambda place, done, mean: report(
                place * tuning.steps + done, f"validation {training.reward_name} {mean:.3f}"
            ),
        )
    _print_comparison(training, policies, eval_seeds)


def _given(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _game_of(name: str) -> dict[str, Any]:
    task = get_task(name)
    if task.held_out:
        raise ConfigError(f"The task {name!r} is held out from training; it tests how a policy transfers.")
    return {
        "seat": task.seat,
        "conditions": [task.condition],
        "reward": task.reward,
        "opponents": dict(task.others),
        "settings": dict(task.settings),
    }


def _new_folder(training: Training, seed: int) -> Path:
    conditions = training.scenarios[0].condition if len(training.conditions) == 1 else "mix"
    return unused(TRAINING_RUNS / f"{training.seat}_{conditions}_seed_{seed}")


def _print_comparison(training: Training, policies: Mapping[Path, TrainedPolicy], eval_seeds: int) -> None:
    algorithm, seeds = training.hyperparameters.algorithm.upper(), held_out_seeds(eval_seeds)
    learned = {
        algorithm + (f" seed {policy.description.training['seed']}" if len(policies) > 1 else ""): policy
        for policy in policies.values()
    }
    players: dict[str, Any] = {**learned, "heuristic": "heuristic", "random": "random"}
    results = {name: mean_rewards(training, player, seeds) for name, player in players.items()}
    if len(learned) > 1:  # [training seed, episode], so that the interval covers the luck of training too
        results = {f"{algorithm}, all seeds": np.array([results[name] for name in learned]), **results}
    heuristic = results["heuristic"]
    gains = {name: estimate(means, heuristic) for name, means in results.items() if name != "heuristic"}
    who = "Each provider in turn, against heuristics," if training.seat == SELF_PLAY else training.seat
    terminal.table(
        f"{who} under {', '.join(training.conditions)}, on {eval_seeds:,} held-out seeds (95% intervals)",
        ["Policy", f"Mean {training.reward_name} per step", "Paired difference from heuristic"],
        [
            [name, f"{estimate(means):.4f}", f"{gains[name]:+.4f}" if name in gains else ""]
            for name, means in results.items()
        ],
    )
    for name, path in zip(learned, policies, strict=True):
        verdict = (
            "cannot be told from"
            if not gains[name].excludes_zero
            else "beats"
            if gains[name].mean > 0
            else "loses to"
        )
        terminal.say(f"{name} {verdict} the heuristic. Play it as rl:{path}")
