"""`evaleco train`."""

from itertools import count
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

import training
from evaleco_env import ConfigError, rollout
from evaleco_env.cli import options, terminal
from evaleco_env.config.conditions import DEFAULT_CONDITION
from evaleco_env.envs.single_seat import SeatEnv
from evaleco_env.experiments.statistics import estimate, held_out_seeds
from evaleco_env.seats.policy import PolicyLike
from evaleco_env.seats.rewards import REWARDS
from evaleco_env.seats.seeds import LARGEST_TRAINING_SEED

DEFAULT_STEPS = 600_000
TRAINING_RUNS = Path("runs/training")


def train(
    seat: Annotated[str, typer.Option(help="The agent to train; heuristics play the others.")] = "provider_0",
    condition: options.Condition = DEFAULT_CONDITION,
    reward: Annotated[str | None, typer.Option(help="The seat's reward; see `evaleco list`.")] = None,
    steps: Annotated[int, typer.Option(min=1, help="Steps to train for.")] = DEFAULT_STEPS,
    seed: Annotated[int, typer.Option(min=0, max=LARGEST_TRAINING_SEED, help="The training seed.")] = 0,
    eval_seeds: Annotated[int, typer.Option(min=2, max=100_000, help="Held-out seeds to compare on.")] = 1000,
    out: Annotated[Path | None, typer.Option(help="A new folder for the policy.")] = None,
) -> None:
    """Train a seat with PPO, and compare it with the heuristic and a random policy on held-out seeds."""
    env = SeatEnv(seat, condition, reward=reward)  # any bad name is found before torch loads
    role = env.seat(seat).role
    reward = reward or next(iter(REWARDS[role]))
    learn = training.train
    folder = _claim_folder(out, f"{seat}_{env.condition}_seed_{seed}")

    with terminal.progress(f"Training {seat} with PPO", steps) as report:
        policy = learn(
            seat,
            condition,
            reward=reward,
            steps=steps,
            seed=seed,
            progress=lambda done, mean: report(done, f"{reward} {mean:.3f}"),
        )
    training.save_policy(policy, folder)

    seeds = held_out_seeds(eval_seeds)

    def mean_rewards(player: PolicyLike) -> np.ndarray:
        return (
            rollout(condition, seeds, {seat: player}, reward={role: reward}, record=())
            .rewards[seat]
            .mean(axis=1)
        )

    results = {
        "PPO": mean_rewards(policy),
        "heuristic": mean_rewards("heuristic"),
        "random": mean_rewards("random"),
    }
    terminal.table(
        f"{seat} under {env.condition}, on {eval_seeds:,} held-out seeds (95% intervals)",
        ["Policy", f"Mean {reward} per step", "Paired difference from heuristic"],
        [
            [
                name,
                f"{estimate(means):.3f}",
                "" if name == "heuristic" else f"{estimate(means - results['heuristic']):+.3f}",
            ]
            for name, means in results.items()
        ],
    )
    gain = estimate(results["PPO"] - results["heuristic"])
    verdict = "cannot be told from" if not gain.excludes_zero else "beats" if gain.mean > 0 else "loses to"
    terminal.say(f"PPO {verdict} the heuristic. Play it as rl:{folder}")


def _claim_folder(out: Path | None, name: str) -> Path:
    """Made before training, so that a folder that cannot be written costs no time."""
    if out is None:
        candidates = (TRAINING_RUNS / (name if n == 1 else f"{name}_{n}") for n in count(1))
        out = next(folder for folder in candidates if not folder.exists())
    if out.is_dir() and any(out.iterdir()):
        raise ConfigError(f"{out} is not empty; choose a new folder, so that nothing is overwritten.")
    out.mkdir(parents=True, exist_ok=True)
    return out
