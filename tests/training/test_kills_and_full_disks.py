"""Whenever a training is stopped, nothing finished is lost and nothing half-written reads as whole."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from evaleco_env import PolicyError
from evaleco_env.evaluation.comparison.contenders import _in_folder
from tests.faults import after_each_kill, contents, room_for
from training import load_policy, save_policy
from training.folder import train_into
from training.job import Training
from training.shipped import FOLDER

TINY = {"worlds": 2, "batch_size": 4, "evaluation_seeds": 2, "network": [2]}
PPO = TINY | {"steps": 8, "evaluations": 2, "rollout_steps": 2, "epochs": 1}
SAC = TINY | {"algorithm": "sac", "steps": 2400, "worlds": 200, "evaluations": 12, "buffer_size": 4000}


@pytest.fixture(autouse=True)
def without_pictures(monkeypatch):
    monkeypatch.setattr("training.folder.draw_curves", lambda *_: None)


def trained(folder, tuning, seeds):
    """The policies, and the step at which each seed that needed training took it up."""
    starts = {}
    training = Training(settings={"rounds": 3}, hyperparameters=tuning)
    policies = train_into(folder, training, seeds, lambda place, steps, _: starts.setdefault(place, steps))
    return list(policies.values()), starts


def curve_steps(policy):
    return [point["steps"] for point in policy.description.training["curve"]]


@pytest.mark.slow
def test_a_training_killed_at_any_moment_resumes_from_its_last_evaluation(tmp_path):
    folder, reached = tmp_path / "mine", []
    for killed in after_each_kill(folder, lambda: trained(folder, PPO, [0, 1])):
        if "seed_0/policy.json" in killed:
            assert len(_in_folder(f"rl:{folder}")) == 2
        if "seed_1" in killed and "seed_1/weights.npz" not in killed:
            with pytest.raises(PolicyError, match="is unfinished"):
                load_policy(folder / "seed_1")
        policies, starts = trained(folder, PPO, [0, 1])
        reached.append((starts.get(0, 8), starts.get(1, 8)))
        assert [curve_steps(policy) for policy in policies] == [[0, 4, 8]] * 2
        left = [*folder.rglob(".*"), *folder.rglob(".*/*"), *folder.rglob("*.pt")]
        assert not [path for path in left if path.is_file() and path.stat().st_size]
    assert reached == sorted(reached) and set(reached) == {(0, 0), (4, 0), (8, 0), (8, 4), (8, 8)}


@pytest.mark.slow
def test_sac_resumes_after_its_first_updates_with_an_empty_buffer(tmp_path):
    folder = tmp_path / "mine"
    states = after_each_kill(folder, lambda: trained(folder, SAC, [0]))
    next(state for state in states if ".policy.draft/weights.npz" in state)
    (policy,), starts = trained(folder, SAC, [0])
    assert starts == {0: 2200} and curve_steps(policy) == list(range(0, 2401, 200))


@pytest.mark.slow
@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_training_on_a_full_disk_says_so_and_resumes(evaleco):
    command = ["train", "--set", "rounds=3", "--eval-seeds", 2]
    command += [f"--hyper={key}={value}" for key, value in (PPO | {"network": [64]}).items()]
    evaleco(*command, "--out", "whole")
    for room, file in ((0, "training.json"), (60_000, "unfinished.pt"), (50, "tensorboard")):
        with room_for(room):
            result = evaleco(*command, "--out", "mine")
        assert result.code == 1 and f"There is no room to write mine/{file}" in result.err
    assert evaleco(*command, "--out", "mine").code == 0
    assert Path("mine/policy.json").read_bytes() == Path("whole/policy.json").read_bytes()


def test_replacing_a_policy_never_mixes_it_with_the_earlier_one(tmp_path):
    old, new = (load_policy(FOLDER / "leader") for _ in range(2))
    new.description, new.weights["bias_0"] = new.description.replace(clip=1.0), -new.weights["bias_0"]
    save_policy(old, tmp_path)
    before = contents(tmp_path)
    for room in (100, len(before["weights.npz"]) // 2):
        with room_for(room), pytest.raises(OSError):
            save_policy(new, tmp_path, overwrite=True)
        assert contents(tmp_path) == before

    seen = set()
    for _ in after_each_kill(tmp_path, lambda: save_policy(new, tmp_path, overwrite=True)):
        with suppress(PolicyError):
            read = load_policy(tmp_path)
            has_new_weights = np.array_equal(read.weights["bias_0"], new.weights["bias_0"])
            seen.add((read.description.clip == 1.0, has_new_weights))
    assert seen == {(False, False), (True, True)}
