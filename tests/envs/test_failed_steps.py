"""A step is all or nothing: repeated after a failure, it gives the episode that nothing broke."""

import threading

import numpy as np
import pytest

from evaleco_env import EpisodeError, EvalEcoError, Players, Policy, PolicyError, ecosystem_v0
from tests.envs.helpers import STEPS, same, seat_env, vector_env


class Flaky(Policy):
    """Counts its decisions in a memory of the given kind, and fails once, after it has counted."""

    def __init__(self, fault=None, kind=float, at=10):
        self.fault, self.kind, self.at, self.calls = fault, kind, at, 0

    def reset(self, seats):
        if self.fault == "reset" and self.calls and self.at:
            self.at = 0
            raise TimeoutError("once")
        memory = np.zeros(len(seats), self.kind)
        if self.kind is object:
            for row in range(len(seats)):
                memory[row] = []
        return memory

    def act(self, observations, memory):
        self.calls += 1
        if self.kind is object:
            for seen in memory:
                seen.append(1)
        else:
            memory += 1
        counts = np.array([len(each) for each in memory]) if self.kind is object else memory
        actions = np.sin(counts[:, None] * np.arange(1, 9))
        if self.calls == self.at and self.fault in FAULTS:
            return FAULTS[self.fault](actions)
        return actions


def raising(error):
    def fail(_):
        raise error

    return fail


FAULTS = {
    "raises": raising(TimeoutError()),
    "interrupt": raising(KeyboardInterrupt()),
    "nan": lambda actions: actions * np.nan,
    "shape": lambda actions: actions[:, 1:],
}


def stubbornly(step, steps):
    history, failures = [], 0
    while len(history) < steps:
        try:
            history.append(step())
        except (EvalEcoError, KeyboardInterrupt, ZeroDivisionError):
            failures += 1
            assert failures == 1
    return history, failures


def single(**arguments):
    env = seat_env("provider", **arguments)
    env.reset(seed=3)
    return stubbornly(lambda: env.step(np.zeros(26, np.float32)), STEPS)


def vector(mode):
    def play(**arguments):
        env = vector_env("provider", 3, autoreset_mode=mode, **arguments)
        env.reset(seed=3)
        return stubbornly(lambda: env.step(np.zeros((3, 26)))[:4], STEPS + 5)

    return play


def batched(**arguments):
    env = ecosystem_v0.batched_env(3, agents="provider", **arguments)
    env.reset(seed=3)
    return stubbornly(lambda: env.step({"provider": np.zeros((3, 6, 26))}), STEPS + 5)


def with_players(**arguments):
    env = ecosystem_v0.parallel_env(agents=["provider", "regulator"], **arguments)
    players, seen = Players(env), [env.reset(seed=3)[0]]

    def step():
        seen[0], *rest = env.step(players.act(seen[0]))
        return seen[0], rest

    return stubbornly(step, STEPS)


AUTORESETTING = [vector("NextStep"), vector("SameStep"), batched]
VIEWS = [single, with_players, *AUTORESETTING]


@pytest.mark.parametrize("play", VIEWS)
@pytest.mark.parametrize("kind", [float, object])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_policy_fails_once(play, kind, fault):
    unbroken, _ = play(policies={"funder_5": Flaky(None, kind)})
    repeated, failures = play(policies={"funder_5": Flaky(fault, kind)})
    assert failures == 1 and same(repeated, unbroken)


@pytest.mark.parametrize("play", AUTORESETTING)
def test_a_policy_fails_to_start_the_next_episode(play):
    repeated, failures = play(policies={"funder_5": Flaky("reset")})
    assert failures == 1 and same(repeated, play(policies={"funder_5": Flaky()})[0])


@pytest.mark.parametrize("play", VIEWS)
def test_a_reward_function_fails_once(play):
    calls = []

    def reward(batch):
        calls.append(1)
        return batch.market_share + 0 / (len(calls) - 10)

    repeated, failures = play(reward=reward)
    assert failures == 1 and same(repeated, play(reward="share")[0])


def test_one_of_the_players_fails_once():
    def play(policy):
        env = ecosystem_v0.parallel_env()
        players, seen = Players(env, {"funder_5": policy}), [env.reset(seed=3)[0]]

        def step():
            seen[0] = env.step(players.act(seen[0]))[0]
            return seen[0]

        return stubbornly(step, STEPS)

    repeated, failures = play(Flaky("raises"))
    assert failures == 1 and same(repeated, play(Flaky())[0])


def test_a_memory_that_cannot_be_copied_plays_but_is_never_played_twice():
    class Locked(Flaky):
        def reset(self, seats):
            memory = super().reset(seats)
            memory[0].append(threading.Lock())
            return memory

    env, action = seat_env("provider", policies={"funder_5": Locked("raises", object, at=2)}), np.zeros(26)
    env.reset(seed=0)
    env.step(action)
    with pytest.raises(PolicyError):
        env.step(action)
    with pytest.raises(EpisodeError, match="cannot be copied"):
        env.step(action)
    env.reset()
    env.step(action)


def test_an_interrupt_among_heuristics_alone_is_never_played_twice(monkeypatch):
    env, action = seat_env("provider"), np.zeros(26)
    env.reset(seed=0)
    with monkeypatch.context() as patch:
        patch.setattr(env._simulation.engine, "step", lambda: FAULTS["interrupt"](None))
        with pytest.raises(KeyboardInterrupt):
            env.step(action)
    with pytest.raises(EpisodeError, match="reset"):
        env.step(action)
    env.reset(seed=0)
    env.step(action)
