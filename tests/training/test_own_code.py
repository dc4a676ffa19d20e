"""A user's rewards, mechanisms and tasks reach `train`, `make_vec_env`, `search` and `levers`."""

import csv
import sys
from importlib import import_module
from pathlib import Path

import pytest

from baselines import search
from evaleco_env import rollout
from training import load_policy, make_vec_env, train

MODULE = """
from evaleco_env import Field, Mechanism, Task

class Tally(Mechanism):
    fields = {"tally": Field("P", "Its latest spending on product.", seen_by="provider")}

    def apply(self, worlds):
        worlds.tally[:] = worlds.portfolio[:, :, 2]

def tallied(batch):
    return batch.tally

TASK = Task("tallied", seat="provider_1", mechanisms=Tally, reward=tallied, settings={"rounds": 3})
"""
TINY = {"worlds": 2, "rollout_steps": 2, "steps": 12, "evaluations": 1, "evaluation_seeds": 2}
TRAIN = ["train", "--eval-seeds", 2, "--out", "out", *(f"--hyper={key}={n}" for key, n in TINY.items())]
IN_PARTS = ["--seat", "provider_1", "--set", "rounds=3", "--mechanism", "own:Tally"]


@pytest.fixture
def own(tmp_path, monkeypatch):
    (tmp_path / "own.py").write_text(MODULE)
    monkeypatch.chdir(tmp_path), monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("training.folder.draw_curves", lambda *_: None)
    yield import_module("own")
    del sys.modules["own"]


def test_in_python(own):
    policy = train(task=own.TASK, **TINY)
    assert policy.description.observation[-1].name == "tally"
    assert policy.description.training["seat"] == "provider_1"
    assert make_vec_env(2, task=own.TASK).reset().shape == (2, len(policy.weights["mean"]))
    found = search(task=own.TASK, budget=2048)
    assert rollout(policies=found, task=own.TASK).rewards["provider_1"].mean() > 0.6


def test_a_training_is_the_same_job_as_a_task_or_in_parts_and_no_other(own, evaleco):
    assert "Mean tallied per step" in evaleco(*TRAIN, "--task", "own:TASK").out
    assert load_policy("out").description.training["mechanisms"] == ["own:Tally"]
    assert evaleco(*TRAIN, *IN_PARTS, "--reward", "own:tallied").code == 0
    assert "differs in reward" in evaleco(*TRAIN, *IN_PARTS).err
    assert "mechanisms" in evaleco(*TRAIN, *IN_PARTS[:4]).err
    Path("own.py").write_text(MODULE.replace(":, 2]", ":, 1]"))
    del sys.modules["own"]
    assert "own.py" in evaleco(*TRAIN, "--task", "own:TASK").err


def test_search_and_levers_on_the_command_line(own, evaleco):
    result = evaleco("search", *IN_PARTS, "--reward", "own:tallied", "--budget", 512, "--eval-seeds", 9)
    assert "The schedule beats the heuristic" in result.out
    small = ("--effort", 0.05, "--eval-seeds", 2, "--symmetric-seeds", 0)
    assert evaleco("levers", "--task", "own:TASK", *small, "--out", "out").code == 0
    rows = {row["lever"]: row for row in csv.DictReader(Path("out/levers.csv").read_text().splitlines())}
    assert (rows["product"]["seat"], rows["product"]["measure"]) == ("provider_1", "tallied")
    assert float(rows["product"]["gain"]) > 0.3
