"""Playing and comparing environments."""

import os
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from evaleco_env import CONDITIONS, Players, ecosystem_v0, make_config
from evaleco_env.engine.layout import layout_for
from evaleco_env.engine.seat import seats_of

ROOT = Path(__file__).resolve().parents[2]
EVERY_ROLE = "dynamic_evaluator"  # the condition under which all four roles are agents
ROLES = ("provider", "regulator", "funder", "evaluator")
STEPS = 39


def _kind(name):
    """What the adapters can tell apart: who plays, the vectors' form, and whether a shock comes."""
    config = make_config(name)
    return CONDITIONS[name].group, tuple(seats_of(config)), layout_for([config]), bool(config.shocks)


# One of each kind. Every condition's own dynamics are in tests/golden and tests/v0.
COVERING = list({_kind(name): name for name in reversed(CONDITIONS)}.values())
every_condition = pytest.mark.parametrize("condition", CONDITIONS)
each_kind_of_condition = pytest.mark.parametrize("condition", COVERING)


def short_game(condition, rounds):
    """That many rounds, or as many as the condition's first shock needs."""
    return max([rounds, *(shock.round + 1 for shock in make_config(condition).shocks[:1])])


def seat_env(role, **arguments):
    return gymnasium.make(f"evaleco_env:EvalEco/{role.capitalize()}-v0", **arguments)


def vector_env(role, num_envs, **arguments):
    return gymnasium.make_vec(f"evaleco_env:EvalEco/{role.capitalize()}-v0", num_envs, **arguments)


def started(condition="baseline", seed=0, steps=0, **arguments):
    env = ecosystem_v0.parallel_env(condition, **arguments)
    env.reset(seed=seed)
    play_on(env, steps)
    return env


def random_actions(env, rng):
    """Masks are ignored."""
    return {
        agent: rng.uniform(-1, 1, space.shape).astype(np.float32) if space.shape else rng.integers(space.n)
        for agent, space in env.action_spaces.items()
    }


def idle_actions(env):
    return {agent: np.zeros(space.shape, space.dtype) for agent, space in env.action_spaces.items()}


def play_on(env, steps=STEPS):
    """What a ParallelEnv returns, and its state, on each step of one fixed series of random actions."""
    rng, history = np.random.default_rng(0), []
    while env.agents and len(history) < steps:
        history.append((*env.step(random_actions(env, rng)), env.state()))
    return history


def episode(env, seed, steps=STEPS):
    return [env.reset(seed=seed), *play_on(env, steps)]


def heuristic_episode(env, seed):
    """The first observations, then (actions, what `step` returned, state) for each step."""
    players, history = Players(env), []
    first = observations = env.reset(seed=seed)[0]
    while env.agents:
        actions = players.act(observations)
        returned = env.step(actions)
        observations = returned[0]
        history.append((actions, returned, env.state()))
    return first, history


def same(a, b):
    """Exact equality of nested dicts, lists and arrays."""
    if isinstance(a, dict):
        return a.keys() == b.keys() and all(same(a[key], b[key]) for key in a)
    if isinstance(a, list | tuple):
        return len(a) == len(b) and all(map(same, a, b))
    return np.array_equal(a, b) if isinstance(a, np.ndarray) else a == b


def run_python(code, cwd=ROOT, **variables):
    environment = {**os.environ, "PYTHONPATH": str(ROOT), **variables}
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=cwd, env=environment, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stderr
    return done
