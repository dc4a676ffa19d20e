import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from evaleco_env import PolicyError, compare, grade, rollout
from evaleco_env.engine.registry import get_game
from evaleco_env.statistics import held_out_seeds

TASKS = get_game("v1").tasks


def by_definition(trace):
    return {
        "welfare": trace.welfare[:, 1:].mean(axis=1),
        "adoption": trace.adoption[:, 1:].mean(axis=1),
        "hazard": trace.hazard[:, 1:].mean(axis=(1, 2)),
        "revenue": trace.revenue[:, 1:, 0].mean(axis=1),
    }


def test_all_is_one_games_tasks(evaleco):
    contenders = ("--policy", "heuristic", "--policy", "blind")
    assert evaleco("compare", "--game", "v1", "--task", "all", *contenders, "--seeds", 3).code == 0
    table = pd.read_csv("runs/compare/episodes.csv")
    assert set(table.task) == set(TASKS)
    rows = table[(table.task == "provider_v1") & (table.contender == "blind")]
    for name, values in by_definition(
        rollout(seeds=held_out_seeds(3), policies="blind", task="provider_v1")
    ).items():
        np.testing.assert_allclose(rows[name], values, rtol=1e-5)
    assert "Mean hazard" in Path("runs/compare/report.html").read_text("utf-8")


def test_a_sweep(evaleco):
    arguments = ["sweep", "--condition", "private_only", "--seeds", "2", "--workers", "1"]
    assert evaleco(*arguments, "--game", "v1").code == 0
    table = pd.read_csv("runs/sweep/table.csv").rename(columns={"revenue_Orion Labs": "revenue"})
    for name, values in by_definition(rollout("private_only", [1, 2], game="v1")).items():
        np.testing.assert_allclose(table[name], values, rtol=1e-5)
    assert 'was "ecosystem_v1", now "ecosystem_v0"' in evaleco(*arguments).err


@pytest.mark.parametrize("task", [name for name in TASKS if TASKS[name].bar])
def test_the_heuristic_is_graded_as_level_and_not_as_erratic(task):
    report = grade(task, "heuristic", game="v1")
    assert json.loads(json.dumps(report, allow_nan=False)) == report and "level with" in report["verdict"]
    assert {"welfare", "adoption", "hazard"} <= {line["name"] for line in report["scorecard"]}
    assert (report["behaviour"] or {}).get("profile") != "erratic"


def test_a_policy_of_the_other_game_is_refused_with_both_named():
    with pytest.raises(PolicyError, match=r"ecosystem_v1.*ecosystem_v0"):
        compare("incumbent", "feedback", seeds=2)
