"""`evaleco train`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from evaleco_env import ConfigError
from evaleco_env.apps.cli import options, scores, terminal
from evaleco_env.engine import DEFAULT_CONDITION, LARGEST_TRAINING_SEED, read_settings_file
from evaleco_env.text_files import unused

from .baselines import BASELINES, tuned
from .checkpoint import MANIFEST
from .job import Training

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
    reward: scores.Reward = None,
    opponent: scores.Opponents = None,
    task: scores.TaskName = None,
    track: Annotated[
        str | None, typer.Option(help="A track of the benchmark, to train on all its training scenarios.")
    ] = None,
    baseline: Annotated[
        str | None, typer.Option(help=f"For a track or its task, a tuned baseline: {', '.join(BASELINES)}.")
    ] = None,
    on_held_out: Annotated[
        bool, typer.Option("--on-held-out", help="Allow what is held out, and mark the network.")
    ] = False,
    game: options.GameName = None,
    mechanism: options.Mechanisms = None,
    config: options.ConfigFile = None,
    settings: options.Settings = None,
    algorithm: Annotated[
        str | None,
        typer.Option(help="ppo, sac, ippo or mappo.  [default: ppo, or ippo for a track or a team]"),
    ] = None,
    steps: Annotated[
        int | None, typer.Option(help="Steps to train for.  [default: by game and role]")
    ] = None,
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
    eval_seeds: scores.EvalSeeds = 1000,
    out: Annotated[Path | None, typer.Option(help="A new folder, or a stopped run's to resume it.")] = None,
) -> None:
    """Train a seat, and compare it with the game's fixed policies on held-out seeds."""
    hypers = options.settings("--hyper", hyper)
    for key, value in (("algorithm", algorithm), ("steps", steps)):
        if value is not None and hypers.setdefault(key, value) != value:
            raise ConfigError(f"--{key} and --hyper {key}= disagree; give one of them.")
    filed = {} if hyper_file is None else read_settings_file(hyper_file, "settings", "steps or network")
    training = Training(
        seat=seat,
        conditions=condition or DEFAULT_CONDITION,
        reward=reward,
        opponents=options.assignments("--opponent", opponent, "provider=rl:pretrained"),
        world=config,
        settings=options.settings("--set", settings),
        game=game,
        task=task,
        mechanisms=mechanism or (),
        track=track,
        on_held_out=on_held_out,
        hyperparameters={**(tuned(baseline, track, task) if baseline else {}), **filed, **hypers},
    )
    training.require_playable(is_new=out is None or not (out / MANIFEST).exists())
    import torch  # slow to load, so only once every name is known to be good

    from .folder import train_into

    if "OMP_NUM_THREADS" not in os.environ:
        torch.set_num_threads(1)  # more gain little on such small networks, and crawl on a busy machine
    torch.set_flush_denormal(True)
    torch.distributions.Distribution.set_default_validate_args(False)  # the game checks every action
    tuning, conditions = training.hyperparameters, "mix" if len(condition or ()) > 1 else training.condition
    folder = out or unused(TRAINING_RUNS / f"{training.name}_{conditions}_seed_{seed}")
    terminal.warn(f"Writing to {folder}. If it stops, repeat the command with --out {folder} to resume.")
    label = baseline or tuning.algorithm.upper()
    with terminal.progress(f"Training {training.name} with {label}", seeds * tuning.steps) as report:
        policies = train_into(
            folder,
            training,
            range(seed, seed + seeds),
            lambda place, done, mean: report(
                place * tuning.steps + done, f"validation {training.reward_name} {mean:.3f}"
            ),
        )
    found = {label + f" seed {each}" * (seeds > 1): f"rl:{path}" for each, path in enumerate(policies, seed)}
    scores.print_scores(training, found, eval_seeds, f"{label}, all seeds")
    if track:
        terminal.say(
            f"For its score: evaleco benchmark --policy rl:{folder} --track {track} --seeds validation"
        )
