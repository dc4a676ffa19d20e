"""The games that pin each id. A change that alters one needs a new id beside the old.

`python -m tests.golden.games` stores the games of new ids and conditions, and never replaces one.
"""

import json
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np

from evaleco_env import ecosystem_v0, ecosystem_v1, rollout
from evaleco_env.games.v1.focus import focus_by_skill
from evaleco_env.games.v1.policies.blind import Blind
from evaleco_env.games.v1.policies.named import found

MODULES = {"v0": ecosystem_v0, "v1": ecosystem_v1}
YARDSTICKS = ("heuristic", "benchmark_chaser", "user_follower", "feedback", "selfish", "careful", "blind")
SEED = 2024
OBSERVED_STEPS = [0, 1, 12, 39]
GOLDEN_RATIO = (1 + 5**0.5) / 2


def scripted(space, step, seat, mask):
    """A varied action that depends on no library's random numbers. Every other move is a legal one."""
    spread = ((step * 97 + seat * 31 + np.arange(space.shape[0] if space.shape else 1)) * GOLDEN_RATIO) % 1
    if space.shape:
        return (2 * spread - 1).astype(np.float32)
    moves = np.flatnonzero(mask) if step % 2 else np.arange(space.n)
    return moves[int(spread[0] * len(moves))]


def summary(observations, rewards, infos, spaces):
    """Some observations in full, and a sum of each that weighs every entry differently."""
    observations = np.array(observations)
    weights = 1 + (np.arange(observations.shape[1]) * GOLDEN_RATIO) % 1
    return {
        "observations": observations[OBSERVED_STEPS],
        "weighted observations": observations @ weights / weights.sum(),
        "rewards": np.array(rewards),
        "infos": np.array([np.hstack([info[key] for key in sorted(info)]) for info in infos]),
        "bounds": np.hstack([[space.low, space.high] for space in spaces]),
    }


def gymnasium_game(name):
    env = gymnasium.make(f"evaleco_env:{name}")
    observation, info = env.reset(seed=SEED)
    observations, rewards, infos, is_over = [observation], [], [info], False
    while not is_over:
        action = scripted(env.action_space, len(rewards), 0, info.get("action_mask"))
        observation, reward, is_over, _, info = env.step(action)
        observations.append(observation)
        rewards.append(reward)
        infos.append(info)
    return summary(observations, rewards, infos, [env.observation_space])


def pettingzoo_game(version):
    """tests/envs shows that the AEC and batched forms equal this one."""
    env = MODULES[version].parallel_env()
    observations, rewards, infos = [], [], []

    def keep(seen, told):
        observations.append(np.hstack([*seen.values(), env.state()]))
        infos.append({(agent, key): value for agent, info in told.items() for key, value in info.items()})
        return told

    told = keep(*env.reset(seed=SEED))
    while env.agents:
        actions = {
            agent: scripted(env.action_space(agent), len(rewards), seat, told[agent].get("action_mask"))
            for seat, agent in enumerate(env.agents)
        }
        seen, paid, _, _, told = env.step(actions)
        rewards.append(list(paid.values()))
        keep(seen, told)
    return summary(observations, rewards, infos, [*env.observation_spaces.values(), env.state_space])


def heuristic_game(version, condition, policies=None):
    """The last round of two games, which depends on all before it, and the layouts under the condition."""
    trace = rollout(condition, [SEED, SEED + 1], policies, game=version)
    env = MODULES[version].parallel_env(condition)
    first = {agent.partition("_")[0]: seen for agent, seen in env.reset(seed=SEED)[0].items()}
    ends = {
        name: getattr(trace, name)[:, -1] for name in ("market_share", "score", "satisfaction", "funding")
    }
    return ends | {"lengths": np.array([len(each) for each in (*first.values(), env.state())])}


class StoredPlans(Blind):
    """What the stored game of `blind` plays. The plans of that name are pinned by the benchmark's anchors."""

    def __init__(self):
        super().__init__(found()["blind"] | json.loads(Path(__file__).with_name("blind.json").read_bytes()))

    def planned(self, observations):
        planned = super().planned(observations)
        if observations.role != "provider":
            return planned
        return np.hstack([planned[:, :3], focus_by_skill(observations.seats[0], planned[:, 3:])])


def games_of(version):
    ids = [name for name in gymnasium.registry if name.startswith("EvalEco/") and name.endswith(version)]
    game = MODULES[version].GAME
    games = {
        f"EvalEco/ecosystem-{version}": partial(pettingzoo_game, version),
        **{name: partial(gymnasium_game, name) for name in ids},
        **{f"condition {name}": partial(heuristic_game, version, name) for name in game.conditions},
    }
    for name in YARDSTICKS if version == "v1" else ():
        roles = game.actions if name in ("feedback", "blind") else ["provider"]
        seated = dict.fromkeys(roles, StoredPlans() if name == "blind" else name)
        games[f"policy {name}"] = partial(heuristic_game, version, "baseline", seated)
    return games


def path_of(version):
    return Path(__file__).with_name(f"{version}.npz")


def stored_games(version):
    games = {}
    if path_of(version).exists():
        with np.load(path_of(version)) as arrays:
            for key in arrays:
                game, part = key.split(": ")
                games.setdefault(game, {})[part] = arrays[key]
    return games


if __name__ == "__main__":
    for version in MODULES:
        games = stored_games(version)
        if new := {name: play() for name, play in games_of(version).items() if name not in games}:
            parts = {
                f"{name}: {key}": each for name, game in (games | new).items() for key, each in game.items()
            }
            np.savez_compressed(path_of(version), **parts)
