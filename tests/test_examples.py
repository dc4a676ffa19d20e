"""Runs each example as a script, on a small budget."""

import json
import re
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

from evaleco_env import ecosystem_v0, rollout

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[1] / "examples"
HELD_OUT = 1_000_000
STEPS = 39


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs an example in an empty folder. Gives its names, and the numbers of each `label: ...` line."""
    monkeypatch.chdir(tmp_path)

    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        names = runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        lines = re.findall(r"^(.+): (.+)$", capsys.readouterr().out, re.MULTILINE)
        return names, {label: [float(x) for x in re.findall(r"-?[\d.]+", rest)] for label, rest in lines}

    return run


def mean_reward(policy, episodes, seat="provider_0", condition="baseline"):
    return rollout(condition, range(HELD_OUT, HELD_OUT + episodes), {seat: policy}).rewards[seat].mean()


def test_own_policy(run):
    names, printed = run("own_policy.py", "--seeds", 20)
    assert printed["heuristic"] == pytest.approx([mean_reward("heuristic", 20)], abs=1e-3)
    assert printed["cautious"] == pytest.approx([mean_reward(names["cautious"], 20)], abs=1e-3)
    assert len({share for (share,) in printed.values()}) == 3


def test_sb3_saves_the_policy_that_it_scores(run):
    names, printed = run("sb3_ppo.py", 2_000)
    assert 2_000 <= names["model"].num_timesteps < 4_000
    assert printed["Mean share of provider_0"] == pytest.approx([mean_reward("rl:my_policy", 200)], abs=1e-3)


def test_multi_agent_loop(run):
    _, printed = run("multi_agent_loop.py", "--seed", 3)
    assert run("multi_agent_loop.py", "--seed", 3)[1] == printed
    assert printed.pop("masked moves") == [0]
    assert list(printed) == ecosystem_v0.parallel_env().possible_agents
    assert sum(printed[f"provider_{i}"][0] for i in range(6)) == pytest.approx(STEPS, abs=0.01)


def test_mappo_learns_and_is_scored_among_heuristics(run):
    _, untrained = run("mappo.py", "--iterations", 0, "--episodes", 100)
    _, trained = run("mappo.py", "--iterations", 12, "--episodes", 100)
    assert trained["provider_0 share"][0] > untrained["provider_0 share"][0]
    for label, (learned, heuristic, difference, low, high) in trained.items():
        assert heuristic == pytest.approx(
            mean_reward("heuristic", 100, label.split()[0], "repaired"), abs=1e-4
        )
        assert difference == pytest.approx(learned - heuristic, abs=2e-4)
        assert low < difference < high


def test_mappo_trains_every_network_on_legal_moves():
    mappo = runpy.run_path(str(EXAMPLES / "mappo.py"))
    before, after = (mappo["train"]("repaired", 4, iterations, 0) for iterations in (0, 1))
    for name, weights in after.state_dict().items():
        assert weights.isfinite().all() and not weights.equal(before.state_dict()[name]), name

    env = ecosystem_v0.batched_env(4, "repaired", agents=mappo["ROLES"])
    env.reset(seed=0)
    played = mappo["collect"](env, after)
    assert played.rewards.shape == (STEPS, 4, 7)
    assert not played.legal.all()
    assert played.legal.gather(-1, played.actions["regulator"][..., None]).all()


@pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL is tested")
def test_torchrl_checks_specs_and_collects_whole_episodes(run):
    names, printed = run("torchrl_rollouts.py", "--episodes", 1)
    assert printed[f"provider [1, {STEPS}, 6, 1]"] == pytest.approx([1 / 6], abs=1e-3)

    batch = names["collect"](episodes=2, seed=0)
    assert batch["next", "terminated"][..., 0].nonzero().tolist() == [[0, STEPS - 1], [1, STEPS - 1]]
    assert not batch["regulator", "action_mask"].all()
    assert not batch["next", "regulator", "info", "masked_actions"].any()
    assert not np.array_equal(*batch["state"].numpy())
    assert batch["state"].equal(names["collect"](episodes=2, seed=0)["state"])


def test_chat_data_is_as_good_as_the_policy_and_is_never_written_over(run):
    names, printed = run("chat_data.py", "--episodes", 4)
    rows = [json.loads(line) for line in Path("chats.jsonl").read_text().splitlines()]
    assert len(rows) == 4 * STEPS
    assert [turn["role"] for turn in rows[0]["prompt"] + rows[0]["completion"]] == [
        "system",
        "user",
        "assistant",
    ]
    own = rollout(
        seeds=range(names["FIRST_SEED"], names["FIRST_SEED"] + 4), task="provider_v1", policies="feedback"
    )
    assert printed["mean return"] == pytest.approx([own.revenue[:, 1:, 0].sum(axis=1).mean()], rel=0.15)
    with pytest.raises(SystemExit):
        run("chat_data.py")
