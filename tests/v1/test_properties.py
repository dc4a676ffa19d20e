"""`evaleco properties`, the searches behind it, and the tasks' bars."""

import json

import numpy as np
import pytest

from evaleco_env import rollout
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.games.v1.policies.named import searched
from evaleco_env.games.v1.tasks import TASKS
from evaleco_env.studies.v1_properties import search


def test_the_command_fails_for_a_learner_that_is_no_better_than_blind(evaleco):
    result = evaleco("properties", "--seeds", 60, "--network", "blind", "--json")
    rows = {row["name"]: row for row in json.loads(result.out)["properties"]}
    learner = rows["A learner finds it: PPO ÷ blind"]
    assert result.code == 1 and not learner["holds"] and learner["measured"]["mean"] == 1
    for name in ("Feedback pays: feedback ÷ blind", "… all selfish ÷ all careful"):
        assert rows[name]["holds"] and rows[name]["measured"]["low"] < rows[name]["measured"]["high"]


def test_every_blind_plan_has_at_least_the_budget_of_its_feedback_policy():
    budgets = {(each.policy, each.agent): each.episodes for each in search.SEARCHES}
    assert all(
        spent >= budgets["feedback", agent] for (policy, agent), spent in budgets.items() if policy == "blind"
    )


@pytest.mark.parametrize(("policy", "start"), [("blind", "constant"), ("careful", "heuristic")])
def test_a_short_search_improves_on_where_it_starts(policy, start, monkeypatch):
    monkeypatch.setattr(search, "RUN_OFF_SEEDS", 10)
    short = next(each for each in search.SEARCHES if each.policy == policy)._replace(generations=10, starts=1)
    found = searched(policy, {policy: {"provider": search.run_search(Scenario.of(game="v1"), short)}})
    before, after = (
        rollout(seeds=range(200), policies={short.agent: each}, game="v1").revenue[..., 0].mean()
        for each in (start, found)
    )
    assert after > 1.03 * before


@pytest.mark.parametrize("task", [task for task in TASKS.values() if task.bar], ids=lambda task: task.name)
def test_a_tasks_bar_is_the_heuristics_median(task):
    assert task.bar == pytest.approx(
        np.median(task.measured(rollout(seeds=range(1000), task=task, record=[]))), rel=3e-3
    )
