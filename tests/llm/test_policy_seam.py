"""What the environment does for any policy that waits or reports its usage."""

import contextvars
import threading

import numpy as np
import pytest

from evaleco_env import Decisions, Players, Policy, PolicyError, Usage, ecosystem_v0, rollout
from evaleco_env.engine.usage import invalid_seats, total

CALLER = contextvars.ContextVar("caller", default="nobody")


class Reporting(Policy):
    """Falls back on odd seeds."""

    waits = True

    def __init__(self, before_acting=lambda: None):
        self.before_acting = before_acting

    def act(self, observations, memory):
        self.before_acting()
        seats = observations.seats
        usage = {
            row: Usage(asked=1, legal=1 - int(seed) % 2, cost=0.5) for row, seed in enumerate(seats.seeds)
        }
        return Decisions(np.zeros((len(seats), *seats.layout.action_shape(seats.role))), {}, usage)


def test_usage_adds_up_by_seat_and_seed():
    trace = rollout(seeds=[4, 7], policies={"provider_1": Reporting()}, rounds=4)
    assert trace.usage == {"provider_1": [Usage(asked=3, legal=3, cost=1.5), Usage(asked=3, cost=1.5)]}
    assert trace.valid.tolist() == [True, False] and total(trace.usage["provider_1"]).fallbacks == 3
    assert invalid_seats({"a": Usage(asked=10, legal=9), "b": Usage(asked=10, legal=8), "c": Usage()}) == [
        "b"
    ]


def test_players_count_each_episode_afresh():
    env = ecosystem_v0.parallel_env(rounds=3)
    players = Players(env, {"regulator": Reporting()})
    for seed in (0, 2):
        observations, _ = env.reset(seed=seed)
        while env.agents:
            observations, *_ = env.step(players.act(observations))
        assert players.usage == {"regulator_0": Usage(asked=2, legal=2, cost=1.0)}


def test_waiting_policies_decide_side_by_side_in_the_callers_context():
    together, callers = threading.Barrier(2, timeout=60), []

    def meet():
        together.wait()
        callers.append(CALLER.get())

    def play():
        CALLER.set("this test")
        rollout(policies={"provider": Reporting(meet), "regulator": Reporting(meet)}, rounds=2)

    contextvars.copy_context().run(play)
    assert callers == ["this test"] * 2


def test_if_a_waiting_policy_fails_no_other_has_acted():
    acted = []
    policies = {"provider_0": lambda _: acted.append(1) or {}, "regulator": Reporting(lambda: 1 / 0)}
    with pytest.raises(PolicyError, match=r"regulator_0.*ZeroDivisionError"):
        rollout(policies=policies, rounds=2)
    assert not acted


def test_a_message_is_an_event_of_one_round():
    env = ecosystem_v0.parallel_env()
    observations, _ = env.reset(seed=0)

    def messages():
        return {agent: [e.text for e in env.events(agent) if e.kind == "message"] for agent in env.agents}

    for move_on in (lambda: env.step(Players(env).act(observations)), env.reset):
        env.tell("funder_1", "Hello.")
        assert {agent: texts for agent, texts in messages().items() if texts} == {"funder_1": ["Hello."]}
        move_on()
        assert not any(messages().values())
