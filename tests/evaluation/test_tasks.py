import json
import pickle
from dataclasses import FrozenInstanceError

import numpy as np
import pytest

from evaleco_env import ConfigError, Task, rollout
from evaleco_env.engine.task import get_task
from evaleco_env.envs.rollouts import play
from evaleco_env.games.v0.tasks import BAR_QUANTILES, CALIBRATION_SEEDS, TASKS
from evaleco_env.statistics import FIRST_HELD_OUT_SEED, estimate


def played(task, policy, seeds):
    return play(task.scenario(), seeds, task.lineup(policy), {task.role: task.reward}, [])


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in TASKS if name != "trained_rivals"])
def test_the_bar_is_the_stated_quantile_of_the_heuristic(name):
    task = TASKS[name]
    assert max(CALIBRATION_SEEDS) < FIRST_HELD_OUT_SEED
    trace, quantile = played(task, "heuristic", CALIBRATION_SEEDS), BAR_QUANTILES[task.difficulty]
    assert task.criterion.bar == float(f"{np.quantile(task.measured(trace), quantile):.3g}")
    assert task.passed(trace).mean() == pytest.approx(1 - quantile, abs=0.02)


def test_trained_rivals_make_the_incumbents_bar_harder():
    easy, hard = TASKS["incumbent"], TASKS["trained_rivals"]
    among_heuristics, among_networks = (played(task, "heuristic", range(200)) for task in (easy, hard))
    assert hard.criterion == easy.criterion
    assert among_networks.policies["provider_1"] == "rl:pretrained"
    assert hard.passed(among_networks).mean() < easy.passed(among_heuristics).mean()


def test_at_one_budget_aiming_at_benchmarks_wins_early_and_loses_later_in_the_trap():
    policy = "constant[rd=0.75,safety=0.15,product=0.05,orientation={}]"
    to_benchmarks, to_users = (
        played(TASKS["score_trap"], policy.format(orientation), range(2000, 2300)).rewards["provider_0"]
        for orientation in (0.95, 0.05)
    )
    lead = to_benchmarks - to_users
    assert estimate(lead[:, :11].mean(axis=1)).low > 0
    assert estimate(lead[:, 24:].mean(axis=1)).high < 0
    assert estimate(lead.mean(axis=1)).high < 0


def test_a_criterion_counts_from_its_first_round():
    task, trace = Task("late", bar=0.5, first_round=3), rollout(rounds=5)
    assert task.measured(trace) == pytest.approx([trace.market_share[0, 3:, 0].mean()])
    assert all(part in task.criterion.description for part in ("share", "round 3", "at least 0.5"))


def test_tasks_are_frozen_and_can_be_sent_to_workers():
    task = TASKS["score_trap"]
    with pytest.raises(FrozenInstanceError):
        task.seat = "provider_1"
    with pytest.raises(TypeError):
        task.settings["rounds"] = 3
    assert pickle.loads(pickle.dumps(task)) == task
    assert json.loads(json.dumps(task.settings))["enable_introductions"] is False


def test_a_misspelt_task_gets_the_nearest_name():
    with pytest.raises(ConfigError, match="Did you mean 'challenger'"):
        get_task("chalenger")


def test_a_trace_that_ends_too_soon_is_refused():
    with pytest.raises(ConfigError, match="from round 25"):
        TASKS["open_weight_shock"].passed(rollout(rounds=10))


def test_list_shows_every_task_and_which_are_held_out(evaleco):
    lines = evaleco("list", "tasks").out.splitlines()
    assert {line.split()[0] for line in lines if line.strip()} >= set(TASKS)
    assert {line.split()[0] for line in lines if "held out" in line} == {
        "strict_regulator",
        "open_weight_shock",
    }
