"""A training goes on only as the job that it was."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

import pytest

from baselines import Schedule
from evaleco_env import ConfigError
from tests.compatibility.formats import SAMPLES
from training import load_policy, save_policy
from training.folder import train_into
from training.job import Training
from training.shipped import FOLDER

TINY = {"worlds": 2, "rollout_steps": 2, "steps": 12, "evaluations": 3, "evaluation_seeds": 2, "network": [2]}


@pytest.fixture(autouse=True)
def without_pictures(monkeypatch, tmp_path):
    monkeypatch.setattr("training.folder.draw_curves", lambda *_: None)
    monkeypatch.chdir(tmp_path)


def trained(progress=lambda *_: None, **game):
    game = {"settings": {"rounds": 3}, "hyperparameters": TINY} | game
    return train_into(Path("mine"), Training(**game), [0], progress)[Path("mine")]


def stopped(**game):
    def stop(place, steps, mean):
        if steps:
            raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        trained(stop, **game)


def plan(lever):
    Path("plan.json").unlink(missing_ok=True)
    Schedule("regulator", [{"lever": lever}]).save("plan.json")


def test_the_resolved_job_counts_and_not_its_spelling():
    stopped()
    with pytest.raises(ConfigError, match=r"rounds \(was 3, now 4\)"):
        trained(settings={"rounds": 4})
    steps = []
    respelt = {
        "settings": {},
        "world": {"rounds": 3},
        "reward": "share",
        "opponents": {"funder": "heuristic"},
    }
    trained(lambda place, done, mean: steps.append(done), **respelt)
    assert steps[0] == 4


def test_an_edited_opponent_stops_a_training_and_its_resume():
    game = {"opponents": {"regulator": "schedule:plan.json"}}
    plan("audit")
    with pytest.raises(ConfigError, match="not as it was"):
        trained(lambda *_: plan("advisory"), **game)
    with pytest.raises(ConfigError, match="differs in policy_files"):
        trained(**game)
    plan("audit")
    assert trained(**game).description.training["steps"] == 12


def test_an_evaluators_training_for_the_replaced_reward_does_not_go_on():
    manifest = json.loads((SAMPLES / "training_folder/v1.1/training/training.json").read_text())
    game = {"seat": "evaluator_0", "conditions": ["dynamic_evaluator"]}
    Path("mine").mkdir()
    Path("mine/training.json").write_text(json.dumps(manifest | game))
    with pytest.raises(ConfigError, match="earlier reward"):
        trained(**game)


@pytest.mark.parametrize("name", ["policy.json", "weights.npz"])
def test_saving_a_policy_never_replaces_a_file_that_is_no_policys(name):
    Path(name).write_text("{}")
    with pytest.raises(ConfigError, match=f"its own {name}"):
        save_policy(load_policy(FOLDER / "leader"), ".", overwrite=True)
    assert Path(name).read_text() == "{}"


def test_an_older_training_resumes_in_spite_of_what_a_new_one_may_not_ask(evaleco):
    sample = SAMPLES / "training_folder/v1.1"
    manifest = shutil.copytree(sample / "training", Path("mine")) / "training.json"
    idle = {"settings": {"rounds": 5, "fee_per_submission": 5}, "opponents": {"evaluator": "random"}}
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | idle))
    command = [*json.loads((sample / "command.json").read_text()), "--eval-seeds", 2]
    command += ["--set", "fee_per_submission=5", "--opponent", "evaluator=random", "--out"]
    assert evaleco(*command, "new").code == 2
    assert evaleco(*command, "mine").code == 0 and json.loads(manifest.read_text())["format_version"] == 2
