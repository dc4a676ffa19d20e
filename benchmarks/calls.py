"""Every Python interface that users call, as a play to be timed.

It uses documented names alone, so that it also runs on an earlier release. As a program it reads a line of
JSON, [call, game, settings], and answers with the CPU seconds of one unit of that call.
"""

import copy
import json
import pickle
import sys
import time
import warnings
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from contenders import Play, batched_episodes, parallel_episodes, vector_episodes

import evaleco_env
from evaleco_env import Observations, Players, Policy, wrappers

SECONDS_PER_TURN = 0.03
DECISION = {"portfolio": {"rd": 0.5, "safety": 0.3, "product": 0.2}, "orientation": 0.5}


class World(NamedTuple):
    game: str
    config: dict[str, Any]

    def make(self, form: str = "parallel_env", *arguments: Any, **keywords: Any) -> Any:
        module = import_module(f"evaleco_env.ecosystem_{self.game}")
        return getattr(module, form)(*arguments, config=self.config, **keywords)

    def seat(self, role: str = "Provider", **keywords: Any) -> Any:
        return gymnasium.make(f"EvalEco/{role}-{self.game}", config=self.config, **keywords)

    def vector(self, worlds: int, role: str = "Provider", **keywords: Any) -> Any:
        return gymnasium.make_vec(f"EvalEco/{role}-{self.game}", worlds, config=self.config, **keywords)

    def rollouts(self, seeds: int, policies: Any = None) -> Play:
        game = {} if self.game == "v0" else {"game": self.game}
        rollout = partial(evaleco_env.rollout, "baseline", range(seeds), policies, config=self.config, **game)
        return lambda: rollout().rewards["provider_0"].size

    def under_way(self, **keywords: Any) -> Any:
        env = self.make(**keywords)
        observations, players = env.reset(seed=0)[0], Players(env)
        for _ in range(10):
            observations = env.step(players.act(observations))[0]
        return env


class NewsReader(Policy):
    def act(self, observations: Observations, memory: None) -> np.ndarray:
        heard = [len(observations.events(row)) for row in range(len(observations))]
        return np.zeros((len(heard), observations.seats.layout.action_sizes["provider"]), np.float32)


def engine_steps(world: World) -> Play:
    """The yardstick: the rules alone, with the actions that the heuristics gave in round 10."""
    engine = world.under_way()._simulation.engine
    restore, steps = engine.checkpoint(), int(engine.last_round[0]) - 10

    def play() -> int:
        restore()
        for _ in range(steps):
            engine.step()
        return steps

    return play


def seat_episodes(env: Any) -> Play:
    env.action_space.seed(0)
    action = env.action_space.sample() if env.action_space.shape else 0
    env.reset(seed=0)

    def play() -> int:
        env.reset()
        steps = 1
        while not env.step(action)[2]:
            steps += 1
        return steps

    return play


def aec_episodes(env: Any) -> Play:
    env.reset(seed=0)
    actions = {agent: env.action_space(agent).sample() for agent in env.agents}

    def play() -> int:
        env.reset()
        for agent in env.agent_iter():
            env.step(None if env.last()[2] else actions[agent])
        return env.config.rounds - 1

    return play


def players_episodes(env: Any) -> Play:
    players = Players(env)

    def play() -> int:
        observations, _ = env.reset()
        while env.agents:
            observations = env.step(players.act(observations))[0]
        return env.config.rounds - 1

    return play


def once(call: Callable[..., Any], *arguments: Any) -> Play:
    def play() -> int:
        call(*arguments)
        return 1

    return play


def look_ahead(env: Any) -> Play:
    action = np.zeros(env.action_space("provider_0").shape, np.float32)
    return once(lambda: env.fork(1).step({"provider_0": action}))


def beside(world: World, policy: Any) -> Play:
    return seat_episodes(world.seat(policies={"provider_1": policy}))


PRETRAINED = {"provider": "rl:pretrained"}
CALLS: dict[str, Callable[[World], Play]] = {
    "engine": engine_steps,
    # A step of one world, with its share of resets.
    "ParallelEnv": lambda world: parallel_episodes(world.make()),
    "AEC": lambda world: aec_episodes(world.make("env")),
    "Provider id": lambda world: seat_episodes(world.seat()),
    "Regulator id": lambda world: seat_episodes(world.seat("Regulator")),
    "Funder id": lambda world: seat_episodes(world.seat("Funder")),
    "Evaluator id": lambda world: seat_episodes(world.seat("Evaluator")),
    "continuous_actions": lambda world: seat_episodes(world.seat("Regulator", continuous_actions=True)),
    "FocusBySkill": lambda world: seat_episodes(wrappers.FocusBySkill(world.seat())),
    "own reward": lambda world: seat_episodes(world.seat(reward=lambda batch: batch.market_share**2)),
    "Players": lambda world: players_episodes(world.make()),
    "events": lambda world: beside(world, NewsReader()),
    "named decision": lambda world: beside(world, lambda observation: DECISION),
    "six pretrained": lambda world: seat_episodes(world.seat("Regulator", policies=PRETRAINED)),
    "rollout, 1 seed": lambda world: world.rollouts(1),
    "vector, 8": lambda world: vector_episodes(world.vector(8)),
    "vector, 256": lambda world: vector_episodes(world.vector(256), 1),
    "batched, 8": lambda world: batched_episodes(world.make("batched_env", 8)),
    "batched, 128": lambda world: batched_episodes(world.make("batched_env", 128)),
    "rollout, 128": lambda world: world.rollouts(128),
    "six pretrained, 128": lambda world: world.rollouts(128, PRETRAINED),
    # One call.
    "make": lambda world: once(lambda: world.seat().reset(seed=0)),
    "condition wrapper": lambda world: once(wrappers.NoRegulator, world.seat()),
    "reset": lambda world: once(world.seat().reset),
    "state": lambda world: once(world.under_way().state),
    "fork": lambda world: once(world.under_way().fork, 1),
    "deepcopy": lambda world: once(copy.deepcopy, world.under_way()),
    "fork and step": lambda world: look_ahead(world.under_way(agents="provider_0")),
    "pickle": lambda world: once(lambda env: pickle.loads(pickle.dumps(env)), world.under_way()),
    "ansi": lambda world: once(world.under_way(render_mode="ansi").render),
    "rgb_array": lambda world: once(world.under_way(render_mode="rgb_array").render),
}


@cache
def prepared(request: str) -> Play:
    call, *world = json.loads(request)
    play = CALLS[call](World(*world))
    play()  # compiles, or loads from the cache
    return play


def seconds_a_unit(play: Play) -> float:
    units, start = 0, time.process_time()
    while (elapsed := time.process_time() - start) < SECONDS_PER_TURN or not units:
        units += play()
    return elapsed / units


if __name__ == "__main__":
    warnings.filterwarnings("ignore", ".* illegal moves")  # sampled actions have some
    for line in sys.stdin:
        print(seconds_a_unit(prepared(line)), flush=True)
