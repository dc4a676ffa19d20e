"""TorchRL's PettingZoo wrapper: pass its spec check, then collect whole episodes of random legal actions."""

import argparse

import torch
from tensordict import TensorDictBase
from torchrl.envs import PettingZooWrapper, check_env_specs

from evaleco_env import ecosystem_v0


def collect(episodes: int, seed: int) -> TensorDictBase:
    """A batch of [episode, step], with a group of agents for each role and the hidden truth in `state`."""
    env = PettingZooWrapper(ecosystem_v0.parallel_env(), return_state=True, categorical_actions=True)
    check_env_specs(env)
    env.set_seed(seed)
    torch.manual_seed(seed)  # torch draws the actions
    # A rollout stops when its episode does. Pass `policy=` to play a network of your own.
    return torch.stack([env.rollout(max_steps=1_000) for _ in range(episodes)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=4)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    batch = collect(arguments.episodes, arguments.seed)
    print("Mean reward per step")
    for role in ("provider", "regulator", "funder"):
        rewards = batch["next", role, "reward"]  # [episode, step, agent, 1]
        print(f"{role} {list(rewards.shape)}: {rewards.mean():.3f}")


if __name__ == "__main__":
    main()
