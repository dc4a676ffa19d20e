"""MAPPO on the batched multi-agent API, in plain torch: providers and the regulator learn together.

The providers share one actor, and the regulator's is masked. Actors see only their own observations, while
the critic sees `state()`. Shares sum to 1, so self-play's mean reward says nothing about progress: each actor
is scored among frozen heuristics, on seeds that training never met.
"""

import argparse
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.distributions import Categorical, Distribution, Independent, Normal

from evaleco_env import Observations, Policy, ecosystem_v0, rollout
from evaleco_env.statistics import estimate

ROLES = ("provider", "regulator")
FIRST_HELD_OUT_SEED = 1_000_000
HIDDEN = 64
LEARNING_RATE = 1e-3
GAMMA = 0.99
GAE_LAMBDA = 0.9
CLIP = 0.2
EPOCHS = 3
MINIBATCHES = 4
MAX_GRADIENT_NORM = 0.5
EPSILON = 1e-8


def network(inputs: int, outputs: int) -> nn.Sequential:
    """An MLP whose outputs start near 0."""
    layers = [nn.Linear(inputs, HIDDEN), nn.Linear(HIDDEN, HIDDEN), nn.Linear(HIDDEN, outputs)]
    for layer, gain in zip(layers, (2**0.5, 2**0.5, 0.01), strict=True):
        nn.init.orthogonal_(layer.weight, gain)
        nn.init.zeros_(layer.bias)
    return nn.Sequential(layers[0], nn.Tanh(), layers[1], nn.Tanh(), layers[2])


class Agents(nn.Module):
    """An actor for each role, and a central critic with a value for each seat, providers first."""

    def __init__(self, env: Any) -> None:
        super().__init__()
        sizes = {role: space.shape[0] for role, space in env.observation_spaces.items()}
        levers = env.action_spaces["provider"].shape[0]
        self.provider = network(sizes["provider"], levers)
        self.log_std = nn.Parameter(torch.full((levers,), -0.5))
        self.regulator = network(sizes["regulator"], env.action_spaces["regulator"].n)
        self.critic = network(env.state_space.shape[0], sum(len(env.agents[role]) for role in ROLES))

    def distribution(self, role: str, observations: Tensor, legal: Tensor | None) -> Distribution:
        """`legal` is the regulator's mask. A provider's sample may leave the box: the environment clips."""
        if role == "provider":
            return Independent(Normal(self.provider(observations), self.log_std.exp()), 1)
        return Categorical(logits=self.regulator(observations).masked_fill(~legal, -torch.inf))


class Frozen(Policy):
    """The actors' most likely actions, as a policy for any provider's seat or the regulator's."""

    def __init__(self, agents: Agents) -> None:
        self.agents = agents

    @torch.no_grad()
    def act(self, observations: Observations, memory: None) -> np.ndarray:
        role = observations.role
        legal = torch.tensor(observations.action_mask) if role == "regulator" else None
        return self.agents.distribution(role, torch.tensor(observations.vectors), legal).mode.numpy()


class Experience(NamedTuple):
    """One episode of every world. All tensors start with [step, world]."""

    observations: dict[str, Tensor]  # by role: [..., agent, entry]
    actions: dict[str, Tensor]  # by role: [..., agent, lever] or [..., agent]
    legal: Tensor  # [..., 1, move]
    states: Tensor  # [..., entry]
    log_probs: Tensor  # [..., seat]
    rewards: Tensor  # [..., seat]


@torch.no_grad()
def collect(env: Any, agents: Agents) -> Experience:
    observations, infos = env.reset()  # with no seed, episodes get seeds far above the held-out ones
    steps, ended = [], False
    while not ended:
        seen = {role: torch.tensor(observations[role]) for role in ROLES}
        legal = torch.tensor(infos["regulator"]["action_mask"], dtype=torch.bool)
        state = torch.tensor(env.state())
        choices = {role: agents.distribution(role, seen[role], legal) for role in ROLES}
        actions = {role: choices[role].sample() for role in ROLES}
        log_probs = torch.cat([choices[role].log_prob(actions[role]) for role in ROLES], dim=-1)
        observations, rewards, terminated, _, infos = env.step({r: a.numpy() for r, a in actions.items()})
        earned = torch.cat([torch.tensor(rewards[role], dtype=torch.float32) for role in ROLES], dim=-1)
        steps.append(Experience(seen, actions, legal, state, log_probs, earned))
        ended = terminated.all()  # the worlds have one length, and so end together
    seen, actions, *rest = zip(*steps, strict=True)
    by_role = [
        {role: torch.stack([step[role] for step in part]) for role in ROLES} for part in (seen, actions)
    ]
    return Experience(*by_role, *map(torch.stack, rest))


def estimate_advantages(rewards: Tensor, values: Tensor) -> Tensor:
    """GAE over [step, world, seat]. The last round ends the game, so nothing is bootstrapped beyond it."""
    advantages = torch.zeros_like(rewards)
    running = next_value = torch.zeros_like(rewards[0])
    for step in reversed(range(len(rewards))):
        running = rewards[step] + GAMMA * next_value - values[step] + GAMMA * GAE_LAMBDA * running
        advantages[step], next_value = running, values[step]
    return advantages


def update(agents: Agents, optimizer: torch.optim.Optimizer, played: Experience) -> None:
    # Seats earn on very different scales. Measure each against the other worlds, so that returns are near 1.
    rewards = played.rewards - played.rewards.mean(dim=1, keepdim=True)
    rewards /= rewards.sum(dim=0).std(dim=0) + EPSILON
    with torch.no_grad():
        values = agents.critic(played.states)
    advantages = estimate_advantages(rewards, values)
    targets = advantages + values
    advantages = (advantages - advantages.mean(dim=(0, 1))) / (advantages.std(dim=(0, 1)) + EPSILON)

    steps, worlds, _ = rewards.shape
    for _ in range(EPOCHS):
        for rows in torch.randperm(steps * worlds).chunk(MINIBATCHES):
            at = (rows // worlds, rows % worlds)
            log_probs = [
                agents.distribution(role, played.observations[role][at], played.legal[at]).log_prob(
                    played.actions[role][at]
                )
                for role in ROLES
            ]
            ratio = (torch.cat(log_probs, dim=-1) - played.log_probs[at]).exp()
            gain = torch.min(ratio * advantages[at], ratio.clamp(1 - CLIP, 1 + CLIP) * advantages[at])
            value_loss = (agents.critic(played.states[at]) - targets[at]).square().mean()
            optimizer.zero_grad()
            (value_loss / 2 - gain.mean()).backward()
            nn.utils.clip_grad_norm_(agents.parameters(), MAX_GRADIENT_NORM)
            optimizer.step()


def train(condition: str, worlds: int, iterations: int, seed: int) -> Agents:
    torch.manual_seed(seed)
    env = ecosystem_v0.batched_env(worlds, condition, agents=ROLES)  # heuristics play the other roles
    env.reset(seed=seed * worlds)  # starts the stream of seeds; these episodes are not played
    agents = Agents(env)
    optimizer = torch.optim.Adam(agents.parameters(), LEARNING_RATE, eps=1e-5)
    for _ in range(iterations):
        update(agents, optimizer, collect(env, agents))
    return agents


def evaluate(agents: Agents, condition: str, episodes: int) -> None:
    """Prints each actor's reward per step, and its paired difference from the heuristic in that seat."""
    seeds = range(FIRST_HELD_OUT_SEED, FIRST_HELD_OUT_SEED + episodes)
    heuristics = rollout(condition, seeds, record=[]).rewards
    print(f"Among heuristics, on {episodes} held-out seeds, with Student's 95% intervals")
    for seat, reward in (("provider_0", "share"), ("regulator_0", "welfare")):
        learned = rollout(condition, seeds, {seat: Frozen(agents)}, record=[]).rewards[seat].mean(axis=1)
        heuristic = heuristics[seat].mean(axis=1)
        print(
            f"{seat} {reward}: MAPPO {learned.mean():.4f}, heuristic {heuristic.mean():.4f}, "
            f"difference {estimate(learned, heuristic):+.4f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--condition", default="repaired", help="any condition that has a regulator")
    parser.add_argument("--worlds", type=int, default=64)
    parser.add_argument("--iterations", type=int, default=60, help="each plays one episode in every world")
    parser.add_argument("--episodes", type=int, default=500, help="held-out seeds to evaluate on")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if min(arguments.worlds, arguments.episodes) < 2:
        parser.error("--worlds and --episodes must be at least 2, to have a spread")
    agents = train(arguments.condition, arguments.worlds, arguments.iterations, arguments.seed)
    evaluate(agents, arguments.condition, arguments.episodes)


if __name__ == "__main__":
    main()
