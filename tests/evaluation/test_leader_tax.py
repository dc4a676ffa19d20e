"""examples/leader_tax.py, as a script and from every command."""

import json
import runpy
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from evaleco_env import rollout
from evaleco_env.statistics import held_out_seeds

pytestmark = pytest.mark.slow
EXAMPLE = Path(__file__).parents[2] / "examples/leader_tax.py"
TASK = "--task leader_tax:TAXED"
PARTS = "--mechanism leader_tax:LeaderTax --reward leader_tax:net_share"
MEASURE = "--measure leader_tax:rounds_taxed"


@pytest.fixture
def run(evaleco, tmp_path):
    shutil.copy(EXAMPLE, tmp_path)

    def command(line):
        result = evaleco(*line.split())
        assert result.code == 0, result.err
        return result.out

    yield command
    sys.modules.pop("leader_tax", None)


def by_hand(seeds, policy="heuristic"):
    """The seat's mean share after tax, and the rounds in which it led."""
    share = rollout(
        seeds=seeds, policies={"provider_0": policy}, mechanisms="leader_tax:LeaderTax"
    ).market_share
    leads = share[..., 0] == share.max(axis=-1)
    return (share[..., 0] * np.where(leads, 0.5, 1))[:, 1:].mean(axis=1), leads.sum(axis=1)


def test_it_is_short_and_trains_and_compares(monkeypatch, capsys):
    pytest.importorskip("stable_baselines3")
    assert len(EXAMPLE.read_text("utf-8").splitlines()) < 60
    monkeypatch.setattr(sys, "argv", ["leader_tax.py", "6000"])
    names = runpy.run_path(str(EXAMPLE), run_name="__main__")
    assert "tax_rate" in {part.name for part in names["network"].description.observation}
    result = names["results"]["taxed", "PPO"]
    trace = rollout(seeds=held_out_seeds(200), policies=names["network"], task=names["TAXED"])
    np.testing.assert_allclose(result.values(), [trace.rewards["provider_0"].mean(axis=1)])
    assert f"{result.estimate('rounds_taxed'):.3f}" in capsys.readouterr().out
    taxed, free = (rollout(seeds=range(50), mechanisms=each) for each in (names["LeaderTax"], ()))
    assert taxed.hhi[:, -1].mean() < free.hhi[:, -1].mean()


@pytest.mark.parametrize("world", [TASK, PARTS])
def test_train_and_compare(run, world):
    pytest.importorskip("stable_baselines3")
    run(f"train {world} --steps 6000 --eval-seeds 10 --out net")
    run(f"compare {world} {MEASURE} --policy rl:net --seeds 4")
    table = pd.read_csv("runs/compare/episodes.csv")
    np.testing.assert_allclose(
        [table.judged, table.rounds_taxed], by_hand(held_out_seeds(4), table.policy[0])
    )
    assert "tax_rate" in next(Path("net").rglob("policy.json")).read_text()


@pytest.mark.parametrize(("world", "column"), [(TASK, "return"), (PARTS, "return_provider_0")])
def test_sweep_in_workers(run, world, column):
    run(f"sweep {world} {MEASURE} --condition baseline,private_only --seeds 2 --workers 2")
    table = pd.read_csv("runs/sweep/table.csv")[:2]
    np.testing.assert_allclose([table[column] / 39, table["rounds_taxed_Orion Labs"]], by_hand([1, 2]))


@pytest.mark.parametrize(("world", "has_bar"), [(TASK, True), (f"--task incumbent {PARTS}", False)])
def test_grade(run, world, has_bar):
    arguments = f"grade {world} {MEASURE} --policy safety_first --seed 3"
    report, (share, rounds) = json.loads(run(f"{arguments} --json")), by_hand(3, "safety_first")
    assert [report["measured"], report["scorecard"][-1]["value"]] == pytest.approx([*share, *rounds])
    assert report["passed"] == (share[0] >= 0.2 if has_bar else None) and "rounds_taxed" in run(arguments)
