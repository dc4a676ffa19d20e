"""TorchRL's collectors, GAE and PPO loss: train on a track's training scenarios, then play the benchmark."""

import argparse
from pathlib import Path

import gymnasium
import torch
from tensordict.nn import TensorDictModule, TensorDictSequential
from torch import Tensor, nn
from torchrl.collectors import Collector
from torchrl.data import LazyTensorStorage, ReplayBuffer, SamplerWithoutReplacement
from torchrl.envs import GymWrapper
from torchrl.modules import IndependentNormal, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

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


class Head(nn.Module):
    """The actor's policy or its critic. TorchRL's loss wants two modules that share no parameter."""

    def __init__(self, actor: Actor, part: str) -> None:
        super().__init__()
        self.inputs, self.layers = actor.inputs, getattr(actor, part)
        self.log_std = actor.log_std if part == "policy" else None

    def forward(self, observations: Tensor) -> tuple[Tensor, ...]:
        outputs = self.layers(self.inputs(observations))
        return (outputs,) if self.log_std is None else (outputs, self.log_std.exp().expand_as(outputs))


def make_envs(task: Task, seed: int) -> GymWrapper:
    envs = gymnasium.make_vec(f"EvalEco/{task.role.title()}-v1", WORLDS, task=task, autoreset_mode="Disabled")
    wrapper = FocusBySkill if task.role == "provider" else MaskInObservation
    wrapped = GymWrapper(wrapper(envs), categorical_action_encoding=True)
    wrapped.set_seed(seed)
    return wrapped


def make_policy(actor: Actor, role: str) -> ProbabilisticActor:
    network = TensorDictModule(Head(actor, "policy"), ["observation"], ["output", "scale"])
    if role == "provider":  # a sample may leave the box: the environment clips it
        kind, keys = IndependentNormal, {"loc": "output", "scale": "scale"}
    else:
        kind, keys = MaskedCategorical, {"logits": "output", "mask": "legal"}
        network = TensorDictSequential(
            network, TensorDictModule(lambda mask: mask > 0, ["action_mask"], ["legal"])
        )
    return ProbabilisticActor(network, keys, distribution_class=kind, return_log_prob=True)


def train(role: str, steps: int, seed: int, folder: Path) -> int:
    """Saves checkpoints in the folder, and returns the number of illegal moves."""
    torch.manual_seed(seed)
    actor, tasks, illegal = Actor(role), SUITE.tasks(role, held_out=False), 0
    policy = make_policy(actor, role)
    critic = TensorDictModule(Head(actor, "critic"), ["observation"], ["state_value"])
    envs = [make_envs(task, FIRST_SEED + (seed * len(tasks) + k) * WORLDS) for k, task in enumerate(tasks)]
    collectors = [
        Collector(each, policy, frames_per_batch=WORLDS * ROLLOUT, auto_register_policy_transforms=False)
        for each in envs
    ]
    batch_size = len(tasks) * WORLDS * ROLLOUT
    buffer = ReplayBuffer(storage=LazyTensorStorage(batch_size), sampler=SamplerWithoutReplacement())
    advantage = GAE(gamma=GAMMA[role], lmbda=GAE_LAMBDA, value_network=critic, average_gae=True)
    ppo = ClipPPOLoss(policy, critic, entropy_bonus=False, loss_critic_type="l2")
    optimizer = torch.optim.Adam(actor.parameters(), LEARNING_RATE, eps=1e-5)
    iterations = max(steps // batch_size, 2)

    for iteration, *batches in zip(range(1, iterations + 1), *collectors, strict=False):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - (iteration - 1) / iterations)
        batch = torch.cat(batches)  # [world, step]
        if role == "regulator":
            illegal += int((batch["action_mask"].gather(-1, batch["action"][..., None]) == 0).sum())
        if iteration == 1:  # the first episodes only set the scale of the inputs
            actor.standardise_by(batch["observation"].flatten(0, 1))
            continue

        with torch.no_grad():
            buffer.extend(advantage(batch).reshape(-1))
        for _ in range(EPOCHS * MINIBATCHES):
            losses = ppo(buffer.sample(batch_size // MINIBATCHES))
            optimizer.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"]).backward()
            nn.utils.clip_grad_norm_(actor.parameters(), 0.5)
            optimizer.step()
        if iteration * CHECKPOINTS % iterations < CHECKPOINTS:  # evenly spread, and the last
            torch.save(actor.state_dict(), folder / f"{role}_{iteration * batch_size}.pt")
    return illegal


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--role", choices=SIZES, default="provider")
    parser.add_argument("--steps", type=int, default=200_000, help="the benchmark allows 2,000,000")
    parser.add_argument("--seeds", type=int, default=1, help="training seeds")
    parser.add_argument("--episodes", type=int, default=200, help="validation seeds to score on")
    parser.add_argument("--out", type=Path, default=Path("runs/torchrl"))
    args = parser.parse_args()
    if any(args.out.glob(f"seed_*/{args.role}_*.pt")):
        parser.error(f"{args.out} already holds a {args.role}. Choose another --out.")
    for seed in range(args.seeds):
        folder = args.out / f"seed_{seed}"
        folder.mkdir(parents=True, exist_ok=True)
        print(f"Illegal moves: {train(args.role, args.steps, seed, folder)}")
    policy = f"rl:{args.out}[module=torchrl_ppo:Actor]"
    print(benchmark(policy, tracks=[args.role], seeds="validation", episodes=args.episodes))


if __name__ == "__main__":
    main()
