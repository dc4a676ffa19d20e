"""The policy interface, and policies by name."""

import sys

import numpy as np
import pytest

from baselines import Constant, Random
from evaleco_env import (
    Decisions,
    EpisodeError,
    EvalEcoError,
    Players,
    Policy,
    PolicyError,
    make_policy,
    rollout,
)
from evaleco_env.engine.imports import split_options
from tests.envs.helpers import same, started

PLAN = {"portfolio": {"rd": 0.5, "safety": 0.3, "product": 0.2}}


class Counter(Policy):
    """Notes how often each row has acted. It hands out one and the same memory at every reset."""

    def __init__(self):
        self.zeros, self.calls = np.zeros(99, int), []

    def reset(self, seats):
        return self.zeros[: len(seats)]

    def act(self, observations, memory):
        memory += 1
        self.calls.append(observations)
        return Decisions(np.zeros((len(memory), 26)), dict(enumerate(memory)))


def test_notes_land_in_the_trace_and_memory_starts_afresh():
    policy = Counter()
    for _ in range(2):
        trace = rollout(seeds=[8, 3], policies={"provider_1": policy}, rounds=3)
        assert trace.notes == [(seed, t, "provider_1", str(t + 1)) for t in (0, 1) for seed in (8, 3)]


def test_players_keep_the_last_notes():
    env = started(agents="provider_2")
    players = Players(env, Counter)
    players.act(env.reset(seed=6)[0])
    assert players.notes == [(6, 0, "provider_2", "1")]


def test_seats_that_share_a_policy_are_one_batch_and_an_agents_entry_wins():
    policy = Counter()
    trace = rollout(seeds=range(2), policies={"provider_0": "random", "provider": policy}, rounds=2)
    (observations,) = policy.calls
    assert [observations.seats[row].index for row in range(len(observations))] == [1, 2, 3, 4, 5] * 2
    assert len(set(observations.seats.keys)) == 10
    np.testing.assert_allclose(observations["share"][:, 0], trace.market_share[:, 0, 1:].ravel(), atol=1e-7)
    assert [trace.policies[a] for a in ("provider_0", "provider_1", "funder_0")] == [
        "random",
        "Counter",
        "heuristic",
    ]
    with pytest.raises(EpisodeError, match="moved on"):
        observations.events(0)


def test_a_policy_hears_the_events_of_its_own_row():
    class Listener(Constant):
        def act(self, observations, memory):
            return Decisions(memory, {row: observations.events(row) for row in range(len(memory))})

    notes = rollout(seeds=[0, 5], policies={"regulator": Listener}, rounds=8).notes[-2:]
    for note in notes:
        env = started(seed=note.seed, agents="regulator", rounds=8)
        for _ in range(note.round):
            env.step({"regulator_0": 0})
        assert note.text == str(env.events("regulator_0"))
    assert notes[0].text != notes[1].text


@pytest.mark.parametrize(
    "policy",
    [
        "constant[rd=0.5, safety=0.3, product=0.2]",
        "baselines:Constant[rd=0.5,safety=0.3,product=0.2]",
        Constant(PLAN),
        lambda observation: PLAN,
        lambda observation: [2 * 0.4 / 0.65 - 1, 2 * 0.15 / 0.55 - 1, 2 * 0.15 / 0.45 - 1] + [0] * 23,
    ],
    ids=["name", "import path", "instance", "function of decisions", "function of vectors"],
)
def test_every_form_of_policy_plays(policy):
    trace = rollout(policies={"provider_0": policy}, rounds=3)
    np.testing.assert_allclose(trace.portfolio[0, 1:, 0], [[0.5, 0.3, 0.2]] * 2, atol=1e-6)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (" random ", ("random", {})),
        ("rl:runs/a[1].zip", ("rl:runs/a[1].zip", {})),
        ("rl:C:\\a b[x=true, y = two words,z=3]", ("rl:C:\\a b", {"x": True, "y": "two words", "z": 3})),
    ],
)
def test_options_are_split_off_a_name(text, parts):
    assert split_options(text) == parts


def test_a_name_imports_code_only_if_allowed(tmp_path, monkeypatch):
    (tmp_path / "my_rules.py").write_text("def idle(observation):\n    return 0\n")
    monkeypatch.syspath_prepend(tmp_path)
    for name in ("my_rules:idle", "my_rules:idle[x=1]"):
        with pytest.raises(PolicyError, match="has not been allowed"):
            make_policy(name, allow_import=False)
    assert "my_rules" not in sys.modules
    assert isinstance(make_policy("random", allow_import=False), Random)
    played = [rollout(policies={"regulator": name}).market_share for name in ("my_rules:idle", "constant")]
    assert same(*played)
    del sys.modules["my_rules"]


@pytest.mark.parametrize(
    "fault", [lambda seen: seen["shares"], lambda seen: sys.exit(3)], ids=["ours", "exit"]
)
def test_any_fault_of_a_policy_is_named_with_seat_seed_and_round(fault):
    class Faulty(Policy):
        def act(self, observations, memory):
            fault(observations)

    with pytest.raises(EvalEcoError, match=r"provider_2 \(Faulty, seed 7, round 0\)"):
        rollout(seeds=7, policies={"provider_2": Faulty()})
