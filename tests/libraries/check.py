"""RLlib, rliable, marl-eval and cffconvert, whose versions clash with ours: `make libraries-check`."""

import json
import os
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from evaleco_env import SUITE, benchmark
from evaleco_env.errors import MaskedMoveWarning

os.environ |= {"RAY_ENABLE_AUTO_CONNECT": "0", "MPLBACKEND": "agg"}
ROOT = Path(__file__).parents[2]


@pytest.fixture
def ray(monkeypatch):
    """Starting Ray would reach for the network, so nothing here may."""
    import ray

    def refuse(*arguments, **keywords):
        raise AssertionError("Ray was about to start.")

    monkeypatch.setattr(ray, "init", refuse)
    monkeypatch.setattr(ray._private.worker, "init", refuse)
    yield ray
    assert not ray.is_initialized()


@pytest.mark.filterwarnings("error::evaleco_env.errors.MaskedMoveWarning")
@pytest.mark.parametrize("role", ["provider", "regulator"])
def test_the_rllib_example_trains_with_no_illegal_move(ray, role, tmp_path, monkeypatch, capsys):
    monkeypatch.syspath_prepend(ROOT / "examples")
    arguments = ["--role", role, "--steps", "16000", "--episodes", "20", "--out", str(tmp_path)]
    monkeypatch.setattr(sys, "argv", ["rllib_ppo.py", *arguments])
    runpy.run_path(str(ROOT / "examples/rllib_ppo.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert "Illegal moves: 0\n" in printed and SUITE.tasks(role)[-1].name in printed
    first, second, *_ = (torch.load(path) for path in tmp_path.glob("seed_0/*.pt"))
    assert not first["policy.0.weight"].equal(second["policy.0.weight"])


@pytest.mark.parametrize("continuous", [False, True])
def test_stock_rllib_is_warned_of_illegal_moves_and_the_cure_works(ray, continuous, recwarn):
    from ray.rllib.algorithms.ppo import PPOConfig
    from ray.rllib.env.single_agent_env_runner import SingleAgentEnvRunner

    config = PPOConfig().environment("EvalEco/Regulator-v1", env_config={"continuous_actions": continuous})
    runner = SingleAgentEnvRunner(config=config.env_runners(num_env_runners=0).debugging(seed=0))
    illegal = sum(each.get_infos(-1)["masked_actions"] for each in runner.sample(num_episodes=3))
    warned = [each for each in recwarn if each.category is MaskedMoveWarning]
    assert (bool(illegal), len(warned)) == ((False, 0) if continuous else (True, 1))


@pytest.fixture
def results(evaleco):
    """Of a torch module with three training seeds and two checkpoints, and of the heuristic, in folders."""
    for seed in range(3):
        Path(f"linear/seed_{seed}").mkdir(parents=True)
        for steps in (1000, 2000):
            torch.manual_seed(seed + steps)
            torch.save(torch.nn.Linear(88, 10).state_dict(), f"linear/seed_{seed}/provider_{steps}.pt")
    policies = {
        "mine": "rl:linear[module=torch.nn:Linear,in_features=88,out_features=10]",
        "rules": "heuristic",
    }
    return {
        name: benchmark(policy, name, name=name, tracks="provider", seeds="validation", episodes=10)
        for name, policy in policies.items()
    }


def test_rliable_reads_the_matrices(evaleco, results):
    from rliable import library, metrics

    assert evaleco("export", "rliable", "mine", "rules", "--out", "scores.npz").code == 0
    matrices = dict(np.load("scores.npz"))
    means, intervals = library.get_interval_estimates(
        matrices, lambda scores: np.array([metrics.aggregate_mean(scores)]), reps=200
    )
    for name, each in results.items():
        assert means[name][0] == pytest.approx(each["tracks"]["provider"]["score"], abs=1e-4)
    assert intervals["mine"][0] < means["mine"] < intervals["mine"][1]
    assert metrics.probability_of_improvement(matrices["rules"], matrices["mine"]) > 0.5


def test_marl_eval_reads_and_draws_the_curves(evaleco, results):
    from marl_eval.plotting_tools import plotting
    from marl_eval.utils import data_processing_utils as processing
    from marl_eval.utils.diagnose_data_errors import DiagnoseData

    assert evaleco("export", "marl-eval", "mine", "rules", "--out", "scores.json").code == 0
    raw = json.loads(Path("scores.json").read_text())
    assert all(DiagnoseData(raw).check_data()["provider"].values())
    processed = processing.data_process_pipeline(raw, [])
    finals, curves = processing.create_matrices_for_rliable(processed, "provider", [])  # plotting needs it
    assert plotting.plot_single_task(processed, "provider", SUITE.tasks("provider")[0].name, "score", [])
    for name, each in results.items():
        assert finals["mean_score"][name].mean() == pytest.approx(
            each["tracks"]["provider"]["score"], abs=1e-4
        )
    stored = [point["score"] for point in results["mine"]["curves"]["provider"]]
    assert curves["mean_score"]["mine"].mean(axis=(0, 1)) == pytest.approx(stored, abs=1e-4)


def test_the_citation_is_valid():
    from cffconvert import Citation

    Citation((ROOT / "CITATION.cff").read_text("utf-8")).validate()
