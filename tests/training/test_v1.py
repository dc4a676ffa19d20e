"""Training and searching in the second game."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from baselines import Schedule, search, search_together
from evaleco_env import ConfigError, rollout
from training import load_policy, train

TINY = {"worlds": 2, "rollout_steps": 2, "steps": 30, "evaluations": 1, "evaluation_seeds": 2}
TRAIN = ["train", "--eval-seeds", 2, "--set", "rounds=6", *(f"--hyper={key}={n}" for key, n in TINY.items())]


@pytest.mark.slow
@pytest.mark.parametrize("seat", ["provider_2", "provider", "regulator_0", "funder_0", "evaluator_0"])
def test_every_role_trains_and_plays_its_own_game_only(evaleco, monkeypatch, seat):
    monkeypatch.setattr("training.folder.draw_curves", lambda *_: None)
    assert "Paired difference from blind" in evaleco(*TRAIN, "--game", "v1", "--seat", seat, "--out", "o").out
    assert rollout(policies={seat: "rl:o"}, game="v1", rounds=6).welfare.all()
    with pytest.raises(ConfigError, match=r"for ecosystem_v1, .* is ecosystem_v0"):
        rollout("dynamic_evaluator", policies={seat: "rl:o"})
    in_v0 = evaleco(*TRAIN, "--condition", "dynamic_evaluator", "--seat", seat, "--out", "o")
    assert 'game (was "ecosystem_v1", now "ecosystem_v0")' in in_v0.err


@pytest.mark.slow
def test_a_provider_focuses_by_skill_unless_told_not_to(evaleco):
    assert evaleco(*TRAIN, "--task", "provider_v1", "--out", "o").code == 0
    assert load_policy("o").weights["bias_2"].shape == (10,)
    assert train(game="v1", focus_by_skill=False, rounds=6, **TINY).weights["bias_2"].shape == (26,)
    with pytest.raises(ConfigError, match="provider of ecosystem_v0 cannot focus by skill"):
        train(focus_by_skill=True)


@pytest.mark.parametrize("seat", ["provider_1", "regulator_0", "funder_0", "evaluator_0"])
def test_a_saved_schedule_names_its_game(evaleco, seat):
    small = ("--budget", 512, "--eval-seeds", 2, "--set", "rounds=6", "--phases", 2)
    assert "blind" in evaleco("search", "--game", "v1", "--seat", seat, *small, "--out", "plan.json").out
    assert json.loads(Path("plan.json").read_text())["game"] == "ecosystem_v1"
    with pytest.raises(ConfigError, match=r"for ecosystem_v1, .* is ecosystem_v0"):
        rollout("dynamic_evaluator", policies={seat: "schedule:plan.json"})


def test_a_search_finds_the_direction_that_the_reward_pays_for():
    found = search(game="v1", reward=lambda batch: batch.direction[:, :, 1], budget=4096, rounds=2)
    trace = rollout(policies={"provider_0": found}, game="v1", rounds=2)
    assert trace.direction[0, 1, 0, 1] > 0.85 * trace.public_weights[0, :, 1].max()


def test_what_names_no_game_is_v0s():
    for refused in (
        lambda: rollout(policies={"regulator": Schedule("regulator", [{"lever": "audit"}])}, game="v1"),
        lambda: search_together(["portfolio"], game="v1"),
    ):
        with pytest.raises(ConfigError, match=r"for ecosystem_v0, .* is ecosystem_v1"):
            refused()


@pytest.mark.slow
def test_the_lever_table_has_v1s_levers_and_rewards(evaleco):
    small = ("--effort", 0.05, "--eval-seeds", 20, "--symmetric-seeds", 4, "--set", "rounds=12")
    assert evaleco("levers", "--game", "v1", "--seat", "provider_0", *small, "--out", "o").code == 0
    rows = {row["lever"]: row for row in csv.DictReader(Path("o/levers.csv").read_text().splitlines())}
    assert rows["R&D"]["measure"] == "revenue" and np.sign(float(rows["R&D"]["low"])) == 1
