"""PPO in one file, in CleanRL's style: train on a track's training scenarios, then play the benchmark."""

import argparse
from pathlib import Path

import gymnasium
import numpy as np
import torch
from torch import Tensor, nn
from torch.distributions import Categorical, Distribution, Independent, Normal

from evaleco_env import SUITE, Task, benchmark
from evaleco_env.wrappers import FocusBySkill

SIZES = {"provider": (88, 10), "regulator": (81, 17)}  # of an observation, and of an action or its logits
GAMMA = {"provider": 0.8, "regulator": 0.92}
GAE_LAMBDA = 0.7
LEARNING_RATE = 2e-3
WORLDS = 32  # of each scenario
ROLLOUT = 39  # one episode
EPOCHS, MINIBATCHES, CHECKPOINTS = 3, 4, 5
FIRST_SEED = 10_000_000  # clear of the validation and test seeds
CLIP = 0.2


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


def make_envs(task: Task) -> gymnasium.vector.VectorEnv:
    envs = gymnasium.make_vec(f"EvalEco/{task.role.title()}-v1", WORLDS, task=task, autoreset_mode="SameStep")
    return FocusBySkill(envs) if task.role == "provider" else envs


def distribution(actor: Actor, role: str, observations: Tensor, masks: Tensor) -> Distribution:
    if role == "provider":  # a sample may leave the box: the environment clips it
        return Independent(Normal(actor(observations), actor.log_std.exp(), validate_args=False), 1)
    return Categorical(logits=actor(observations).masked_fill(masks == 0, -torch.inf), validate_args=False)


def stacked(results: list[tuple]) -> tuple[Tensor, Tensor]:
    """The observations and masks of all scenarios. A provider has no mask."""
    masks = [each[-1].get("action_mask", np.ones((WORLDS, 1))) for each in results]
    return torch.tensor(np.concatenate([each[0] for each in results])), torch.tensor(np.concatenate(masks))


def train(role: str, steps: int, seed: int, folder: Path) -> int:
    """Saves checkpoints in the folder, and returns the number of illegal moves."""
    torch.manual_seed(seed)
    envs = [make_envs(task) for task in SUITE.tasks(role, held_out=False)]
    starts = [FIRST_SEED + (seed * len(envs) + k) * WORLDS for k in range(len(envs))]
    seen, mask = stacked([each.reset(seed=start) for each, start in zip(envs, starts, strict=True)])
    actor, batch_size, illegal = Actor(role), len(envs) * WORLDS * ROLLOUT, 0
    optimizer = torch.optim.Adam(actor.parameters(), LEARNING_RATE, eps=1e-5)
    iterations = max(steps // batch_size, 2)

    for iteration in range(1, iterations + 1):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - (iteration - 1) / iterations)
        rollout = []
        for _ in range(ROLLOUT):
            with torch.no_grad():
                choice = distribution(actor, role, seen, mask)
                action = choice.sample()
            results = [each.step(part.numpy()) for each, part in zip(envs, action.split(WORLDS), strict=True)]
            reward, done = (torch.tensor(np.concatenate([r[at] for r in results])).float() for at in (1, 2))
            illegal += sum(np.sum(r[-1].get("final_info", {}).get("masked_actions", 0)) for r in results)
            rollout.append((seen, mask, action, choice.log_prob(action), reward, done))
            seen, mask = stacked(results)
        observations, masks, actions, log_probs, rewards, dones = map(torch.stack, zip(*rollout, strict=True))
        if iteration == 1:  # the first episodes only set the scale of the inputs
            actor.standardise_by(observations.flatten(0, 1))
            continue

        with torch.no_grad():
            values = actor.value(torch.cat([observations, seen[None]]))[..., 0]
        advantages, running = torch.zeros_like(rewards), 0
        for t in reversed(range(ROLLOUT)):
            discount = GAMMA[role] * (1 - dones[t])
            surprise = rewards[t] + discount * values[t + 1] - values[t]
            advantages[t] = running = surprise + discount * GAE_LAMBDA * running
        returns = advantages + values[:-1]
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)

        for _ in range(EPOCHS):
            for rows in torch.randperm(batch_size).chunk(MINIBATCHES):
                at = rows % ROLLOUT, rows // ROLLOUT
                choice = distribution(actor, role, observations[at], masks[at])
                ratio = (choice.log_prob(actions[at]) - log_probs[at]).exp()
                gain = torch.min(ratio * advantages[at], ratio.clamp(1 - CLIP, 1 + CLIP) * advantages[at])
                value_loss = (actor.value(observations[at])[:, 0] - returns[at]).square().mean()
                optimizer.zero_grad()
                (value_loss - gain.mean()).backward()
                nn.utils.clip_grad_norm_(actor.parameters(), 0.5)
                optimizer.step()
        if iteration * CHECKPOINTS % iterations < CHECKPOINTS:  # evenly spread, and the last
            torch.save(actor.state_dict(), folder / f"{role}_{iteration * batch_size}.pt")
    return illegal


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--role", choices=SIZES, default="provider")
    parser.add_argument("--steps", type=int, default=600_000, help="the benchmark allows 2,000,000")
    parser.add_argument("--seeds", type=int, default=1, help="training seeds")
    parser.add_argument("--episodes", type=int, default=200, help="validation seeds to score on")
    parser.add_argument("--out", type=Path, default=Path("runs/cleanrl"))
    args = parser.parse_args()
    if any(args.out.glob(f"seed_*/{args.role}_*.pt")):
        parser.error(f"{args.out} already holds a {args.role}. Choose another --out.")
    for seed in range(args.seeds):
        folder = args.out / f"seed_{seed}"
        folder.mkdir(parents=True, exist_ok=True)
        print(f"Illegal moves: {train(args.role, args.steps, seed, folder)}")
    policy = f"rl:{args.out}[module=cleanrl_ppo:Actor]"
    print(benchmark(policy, tracks=[args.role], seeds="validation", episodes=args.episodes))


if __name__ == "__main__":
    main()
