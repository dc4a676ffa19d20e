"""One episode of the PettingZoo parallel API: the regulator plays by hand, and heuristics play the rest."""

import argparse

from evaleco_env import Players, ecosystem_v0

REGULATOR = "regulator_0"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed

    env = ecosystem_v0.parallel_env("baseline")
    players = Players(env, "heuristic")
    levers = env.action_space(REGULATOR)
    levers.seed(seed)

    observations, infos = env.reset(seed=seed)
    returns = dict.fromkeys(env.agents, 0.0)
    while env.agents:
        actions = players.act(observations)
        actions[REGULATOR] = levers.sample(infos[REGULATOR]["action_mask"])  # any legal move
        observations, rewards, _terminated, _truncated, infos = env.step(actions)
        for agent, reward in rewards.items():
            returns[agent] += reward

    print("Returns")
    for agent, total in returns.items():
        print(f"{agent}: {total:.3f}")
    print(f"masked moves: {infos[REGULATOR]['masked_actions']}")


if __name__ == "__main__":
    main()
