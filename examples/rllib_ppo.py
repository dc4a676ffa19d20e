"""RLlib's PPO: train on a track's training scenarios, then play the benchmark.

Its env runners and its learner run in this process, so no Ray cluster is started.
"""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core import DEFAULT_MODULE_ID, Columns
from ray.rllib.core.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.single_agent_env_runner import SingleAgentEnvRunner
from torch import Tensor, nn

from evaleco_env import SUITE, Task, benchmark
from evaleco_env.wrappers import FocusBySkill, MaskInObservation

SIZES = {"provider": (88, 10), "regulator": (81, 17)}  # of an observation, and of an action or its logits
GAMMA = {"provider": 0.8, "regulator": 0.92}
GAE_LAMBDA = 0.7
LEARNING_RATE = 2e-3
WORLDS = 32  # of each scenario
ROLLOUT = 39  # one episode
EPOCHS, MINIBATCHES, CHECKPOINTS = 3, 4, 5
FIRST_SEED = 10_000_000  # clear of the validation and test seeds


class Actor(nn.Module):
    """What the benchmark plays: a provider's mean action, or the regulator's logits. With the critic."""

    def __init__(self, role: str) -> None:
        super().__init__()
        inputs, outputs = SIZES[role]
        self.policy, self.critic = (
            nn.Sequential(nn.Linear(inputs, 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh(), nn.Linear(64, size))
            for size in (outputs, 1)
        )
        self.log_std = nn.Parameter(torch.zeros(outputs))
        self.register_buffer("mean", torch.zeros(inputs))  # buffers are saved with the weights
        self.register_buffer("scale", torch.ones(inputs))

    def standardise_by(self, observations: Tensor) -> None:
        self.mean.copy_(observations.mean(0))
        self.scale.copy_(observations.std(0) + 0.02)

    def inputs(self, observations: Tensor) -> Tensor:
        return (observations - self.mean) / self.scale

    def forward(self, observations: Tensor) -> Tensor:
        return self.policy(self.inputs(observations))

    def value(self, observations: Tensor) -> Tensor:
        return self.critic(self.inputs(observations))


class MaskedModule(TorchRLModule, ValueFunctionAPI):
    """RLlib's own modules ignore masks. To use those for the regulator, pass `continuous_actions=True`."""

    def setup(self) -> None:
        self.actor = Actor(self.model_config["role"])

    def _forward(self, batch: dict[str, Any], **_: Any) -> dict[str, Tensor]:
        seen = batch[Columns.OBS]
        outputs = self.actor(vectors(seen))
        if isinstance(seen, dict):
            return {Columns.ACTION_DIST_INPUTS: outputs.masked_fill(seen["action_mask"] == 0, -1e9)}
        return {Columns.ACTION_DIST_INPUTS: torch.cat([outputs, self.actor.log_std.expand_as(outputs)], -1)}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> Tensor:
        return self.actor.value(vectors(batch[Columns.OBS]))[:, 0]


def vectors(seen: Any) -> Any:
    return seen["observation"] if isinstance(seen, dict) else seen


def make_envs(task: Task, context: dict[str, Any]) -> gymnasium.vector.VectorEnv:
    envs = gymnasium.make_vec(f"EvalEco/{task.role.title()}-v1", context["num_envs"], task=task)
    return FocusBySkill(envs) if task.role == "provider" else MaskInObservation(envs)


def make_config(task: Task, steps: int, seed: int) -> PPOConfig:
    return (
        PPOConfig()
        .environment(partial(make_envs, task), normalize_actions=False, disable_env_checking=True)
        .env_runners(
            num_env_runners=0, num_envs_per_env_runner=WORLDS, gym_env_vectorize_mode="vector_entry_point"
        )
        .rl_module(rl_module_spec=RLModuleSpec(MaskedModule, model_config={"role": task.role}))
        .training(lr=[[0, LEARNING_RATE], [steps, 0.0]], gamma=GAMMA[task.role], lambda_=GAE_LAMBDA)
        .training(clip_param=0.2, use_kl_loss=False, grad_clip=0.5)
        .debugging(seed=seed)
    )


def train(role: str, steps: int, seed: int, folder: Path) -> int:
    """Saves checkpoints in the folder, and returns the number of illegal moves."""
    tasks, illegal = SUITE.tasks(role, held_out=False), 0
    starts = [FIRST_SEED + (seed * len(tasks) + k) * WORLDS for k in range(len(tasks))]
    configs = [make_config(task, steps, start) for task, start in zip(tasks, starts, strict=True)]
    runners = [SingleAgentEnvRunner(config=config) for config in configs]
    learner = configs[0].build_learner(spaces=runners[0].get_spaces())
    actor, batch_size = learner.module[DEFAULT_MODULE_ID].actor, len(tasks) * WORLDS * ROLLOUT
    iterations = max(steps // batch_size, 2)

    for iteration in range(1, iterations + 1):
        episodes = []
        for runner in runners:
            runner.module.actor.load_state_dict(actor.state_dict())
            episodes += runner.sample(num_timesteps=WORLDS * ROLLOUT)
        illegal += sum(each.get_infos(-1).get("masked_actions", 0) for each in episodes)
        if iteration == 1:  # the first episodes only set the scale of the inputs
            actor.standardise_by(
                torch.tensor(np.concatenate([vectors(e.get_observations()) for e in episodes]))
            )
            continue

        learner.update(
            episodes=episodes,
            timesteps={"num_env_steps_sampled_lifetime": iteration * batch_size},
            num_epochs=EPOCHS,
            minibatch_size=batch_size // MINIBATCHES,
            shuffle_batch_per_epoch=True,
        )
        if iteration * CHECKPOINTS % iterations < CHECKPOINTS:  # evenly spread, and the last
            torch.save(actor.state_dict(), folder / f"{role}_{iteration * batch_size}.pt")
    return illegal


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--role", choices=SIZES, default="provider")
    parser.add_argument("--steps", type=int, default=100_000, help="the benchmark allows 2,000,000")
    parser.add_argument("--seeds", type=int, default=1, help="training seeds")
    parser.add_argument("--episodes", type=int, default=200, help="validation seeds to score on")
    parser.add_argument("--out", type=Path, default=Path("runs/rllib"))
    args = parser.parse_args()
    if any(args.out.glob(f"seed_*/{args.role}_*.pt")):
        parser.error(f"{args.out} already holds a {args.role}. Choose another --out.")
    for seed in range(args.seeds):
        folder = args.out / f"seed_{seed}"
        folder.mkdir(parents=True, exist_ok=True)
        print(f"Illegal moves: {train(args.role, args.steps, seed, folder)}")
    policy = f"rl:{args.out}[module=rllib_ppo:Actor]"
    print(benchmark(policy, tracks=[args.role], seeds="validation", episodes=args.episodes))


if __name__ == "__main__":
    main()
