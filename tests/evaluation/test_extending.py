"""A user's measures, rewards, tasks, mechanisms and games, in compare, sweep and grade."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from evaleco_env import ConfigError, Measure, PolicyError, Task, compare, grade, make_policy, rollout, sweep
from evaleco_env.apps.cli.main import app
from evaleco_env.statistics import held_out_seeds
from tests.engine.test_mechanisms import Lottery
from tests.engine.toy_game import GAME, Follower

SEEDS = held_out_seeds(12)
SHORT = Task("short", settings={"rounds": 6})
TOY = "tests.engine.toy_game:GAME"


def top_share(trace):
    return trace.market_share[:, -1].max(axis=1)


def cautious(observation):
    return {"portfolio": {"rd": 0.2, "safety": 0.7, "product": 0.1}}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_compare_takes_names_functions_and_objects_and_writes_nothing():
    policies = ["heuristic", cautious, make_policy("constant[rd=0.7]")]
    results = compare(SHORT, policies, seeds=12, measures=[top_share, "final_share"])
    usual, trace = (rollout(seeds=SEEDS, policies=each, task=SHORT) for each in policies[:2])
    result = results[SHORT, "cautious"]
    np.testing.assert_allclose(result.values("top_share"), [top_share(trace)])
    np.testing.assert_allclose(result.values("final_share"), [trace.market_share[:, -1, 0]])
    difference = (SHORT.measured(trace) - SHORT.measured(usual)).mean()
    assert result.estimate(statistic="difference").mean == pytest.approx(difference)
    assert f"{result.estimate('top_share'):.3f}" in str(results)
    assert pd.DataFrame(results.episodes()).groupby("contender").size().tolist() == [12] * 3
    assert set(pd.DataFrame(results.summary()).status) == {"played"} and not list(Path().iterdir())
    with pytest.raises(ConfigError, match="Did you mean 'cautious'"):
        results["short", "cautios"]


def test_objects_of_one_name_stay_apart_and_a_list_is_training_seeds():
    def spending(rd):
        return lambda observation: {"portfolio": {"rd": rd, "safety": 0.1, "product": 0.9 - rd}}

    policies = {"low": spending(0.1), "both": [spending(0.1), spending(0.8)]}
    results = compare(SHORT, policies, seeds=12, out="out", trajectories=True)
    low, both = (results[SHORT, label].values() for label in policies)
    assert (both[0] == low[0]).all() and (both[1] != low[0]).all()
    assert len(json.loads(Path("out/manifest.json").read_text())["plays"]) == 3
    assert len(list(Path("out/trajectories").iterdir())) == 3


def doubled(worlds):
    return 2 * worlds.market_share


def test_a_reward_replaces_that_of_every_task():
    usual = compare("incumbent", "random", seeds=2)["incumbent", "random"].values()
    changed = compare("incumbent", "random", seeds=2, reward=doubled)["incumbent_custom", "random"]
    np.testing.assert_allclose(changed.values(), 2 * usual)
    name = f"{__name__}:doubled"
    flags = ["compare", "--policy", "random", "--seeds", "2", "--task", "incumbent", "--reward", name]
    assert CliRunner().invoke(app, flags).exit_code == 0
    np.testing.assert_allclose([pd.read_csv("runs/compare/episodes.csv").judged], 2 * usual, rtol=1e-5)
    Path("e.json").write_text(json.dumps({"tasks": ["incumbent"], "policies": ["random"], "reward": name}))
    assert "not been allowed" in str(CliRunner().invoke(app, ["compare", "e.json"]).exception)


def test_a_broken_contender_raises():
    with pytest.raises(PolicyError, match="ZeroDivisionError"):
        compare(SHORT, ["heuristic", lambda observation: 1 / 0], seeds=2)


def test_a_task_may_want_less_of_its_measure():
    task = Task("safe", measure="own_incidents", bar=2)
    counts = {
        name: (rollout(seeds=SEEDS, policies=name, task=task).incident_severity[:, 1:, 0] > 0).sum(axis=1)
        for name in ("benchmark_chaser", "safety_first")
    }
    chaser, safe = counts.values()
    results = compare(task, list(counts), seeds=12, cross_play=True)
    result = results["safe", "safety_first"]
    assert result.estimate("pass_rate").mean == pytest.approx((safe <= 2).mean())
    wins = ((safe < chaser) + (safe == chaser) / 2).mean()
    assert result.estimate(statistic="probability_of_improvement").mean == pytest.approx(wins) and wins > 0.5
    gains = [row for row in results.summary() if row["statistic"] == "best_response_gain"]
    assert {row["contender"] for row in gains if row["measure"] == "judged"} == {"safety_first"}
    report = grade(task, "benchmark_chaser", SEEDS[chaser.argmax()])
    assert report["criterion"] == "own_incidents of at most 2." and report["measured"] == chaser.max()
    assert report["verdict"].startswith("Fails, behind") and report["final_score"] < 100


def test_a_measure_is_left_out_where_its_quantities_are_missing():
    prizes = Measure(lambda trace: trace.prize.sum(axis=1), "prizes", reads=["prize"])
    lucky = Task("lucky", settings={"rounds": 6}, mechanisms=Lottery)
    table = pd.DataFrame(compare([SHORT, lucky], "heuristic", seeds=2, measures=prizes).episodes())
    assert table.prizes.notna().tolist() == [False, False, True, True]


def gap(trace):
    return trace.hhi[:, 0]


@pytest.mark.parametrize(
    ("measure", "message"),
    [
        (lambda trace: trace.hhi[:, 0], "a name of its own"),
        (gap, "a name of its own"),
        ({"seed": top_share}, "cannot be called 'seed'"),
        ({"x": lambda trace: 1.0}, "a number for each seed"),
        ({"x": lambda trace: trace.hhi[:, 0] * np.inf}, "infinity"),
        ({"x": lambda trace: 1 / 0}, "ZeroDivisionError"),
        ({"x": lambda trace: trace.trust[:, 0, 0]}, "must say that it reads 'trust'"),
        ({"x": lambda trace: trace.market_share.sort()}, "read-only"),
        ("hazard", "does not have"),
        ("gapp", "Did you mean 'gap'"),
        (3, "a function of a trace"),
    ],
)
def test_a_bad_measure_is_refused_before_anything_is_written(measure, message):
    for job in (
        lambda: compare(SHORT, "heuristic", measures=measure, out="out"),
        lambda: sweep("out", seeds=[1], task=SHORT, measures=measure),
        lambda: grade(SHORT, "heuristic", measures=measure),
    ):
        with pytest.raises(ConfigError, match=message):
            job()
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"bar": "high"}, "must be a number"),
        ({"measure": "hhi"}, "needs better="),
        ({"measure": top_share, "first_round": 3}, "no effect"),
        ({"better": "less"}, "lower"),
        ({"measure": "final_share", "seat": "regulator_0"}, "cannot judge regulator_0"),
    ],
)
def test_a_bad_task_is_refused(keywords, message):
    with pytest.raises(ConfigError, match=message):
        compare(Task("bad", **keywords), "heuristic")


@pytest.mark.parametrize(
    "stated",
    [
        {"tasks": ["mine:TASK"]},
        {"game": "mine:GAME"},
        {"measures": ["mine:measure"]},
        {"mechanisms": ["mine:Tax"]},
        *({"ad_hoc_tasks": [{key: "mine:thing"}]} for key in ("reward", "measure")),
        {"ad_hoc_tasks": [{"mechanisms": ["mine:Tax"]}]},
    ],
    ids=str,
)
def test_a_file_imports_nothing_unless_allowed(evaleco, stated):
    Path("mine.py").write_text("open('ran', 'w').close()")
    Path("e.json").write_text(json.dumps({"tasks": ["incumbent"], "policies": ["heuristic"], **stated}))
    assert "would import code" in evaleco("compare", "e.json").err and not Path("ran").exists()


def test_a_sweep_judges_a_task_and_reports_a_rewards_returns():
    task = Task("late", seat="provider_1", settings={"rounds": 6}, reward="score", first_round=3, bar=0.4)
    table = pd.read_csv(sweep("a", "private_only", seeds=[1, 2], task=task, policies=["heuristic", "random"]))
    trace = rollout("private_only", [1, 2], "random", task=task)
    rows = table[table.policy_provider_1 == "random"]
    np.testing.assert_allclose(rows.judged, trace.score[:, 3:, 1].mean(axis=1))
    assert rows.pass_rate.tolist() == task.passed(trace).tolist()
    table = pd.read_csv(sweep("b", seeds=[1], settings={"rounds": 6}, reward={"funder": "welfare"}))
    assert table.return_funder_2[0] == pytest.approx(
        rollout(seeds=1, rounds=6).market_satisfaction[0, 1:].sum()
    )


@pytest.mark.parametrize(
    "change",
    [
        {"measures": {"top": lambda trace: trace.market_share[:, 0].max(axis=1)}},
        {"measures": ()},
        {"mechanisms": Lottery},
        {"task": Task("short", settings={"rounds": 6}, bar=0.1)},
        {"task": Task("short", settings={"rounds": 6}, reward="score")},
    ],
    ids=["edited measure", "no measure", "mechanism", "bar", "reward"],
)
def test_what_the_user_added_is_part_of_a_sweeps_identity(change):
    job = {"seeds": [1], "task": SHORT, "measures": {"top": top_share}}
    assert sweep("s", **job) == sweep("s", **job)
    with pytest.raises(ConfigError, match="a different sweep"):
        sweep("s", **job | change)


SCRIPT = """
from evaleco_env import Field, Mechanism, Task, sweep

if __name__ == "__main__":
    class Gift(Mechanism):
        fields = {"gift": Field("P")}

        def apply(self, worlds):
            worlds.gift = worlds.uniform(6)
            worlds.budget_change += worlds.gift

    task = Task("gifts", mechanisms=Gift, reward=lambda batch: batch.gift, bar=0.5, settings={"rounds": 4})
    job = {"seeds": range(300), "task": task, "measures": {"gifts": lambda trace: trace.gift.sum(axis=1)}}
    alone, shared = (sweep(f"s{n}", workers=n, **job).read_text() for n in (1, 2))
    assert alone == shared and "gifts_Orion Labs" in alone
"""


@pytest.mark.slow
def test_workers_get_what_a_script_defines():
    Path("script.py").write_text(SCRIPT)
    subprocess.run([sys.executable, "script.py"], check=True)


@pytest.mark.parametrize("value", [1.0, np.nan])
def test_a_game_with_none_of_the_usual_measures_gets_its_report(monkeypatch, value):
    monkeypatch.setattr("evaleco_env.evaluation.comparison.arenas.MARKET", ())
    task = Task("aim", game=GAME, measure=lambda trace: np.full(len(trace.seeds), value))
    compare(task, "heuristic", seeds=2, out="toy")
    assert "means with 95% intervals" in Path("toy/report.html").read_text("utf-8")


def test_a_sweeps_mean_share_is_the_traces_to_the_last_digit():
    table = pd.read_csv(sweep("s", seeds=range(5), workers=1), dtype=str).filter(like="mean_share_")
    assert (table.map(float) == rollout(seeds=range(5)).market_share.mean(axis=1)).all(axis=None)


def test_the_toy_game_is_compared_swept_and_graded(evaleco):
    task = Task("aim", game=GAME, bar=0.5)
    results = compare(task, {"still": "constant", "follower": Follower}, seeds=12, cross_play=True, out="toy")
    trace = rollout(seeds=SEEDS, policies="constant", task=task)
    assert set(results[task, "still"].arena.measures) == {
        *("return", "mean_reward", "pass_rate", "judged", "hhi", "gini")
    }
    np.testing.assert_allclose(results[task, "still"].values("hhi"), [trace.hhi[:, -5:].mean(axis=1)])
    assert results[task, "follower"].estimate(statistic="difference").low > 0
    assert evaleco("compare", "--game", TOY, "--policy", "heuristic", "--seeds", 2).code == 0
    assert json.loads(Path("runs/compare/manifest.json").read_text())["env_version"] == "toy_v0"

    swept = ("sweep", "--seeds", 2, "--workers", 1)
    assert evaleco(*swept, "--game", TOY).code == 0
    assert pd.read_csv("runs/sweep/table.csv").mean_share_provider_0.tolist() == pytest.approx([0.5, 0.5])
    assert 'was "toy_v0", now "ecosystem_v0"' in evaleco(*swept).err
    assert grade(task, "constant")["verdict"] == "Fails, behind the heuristic."


def test_tasks_of_two_games_are_refused_with_both_named():
    for job in (
        lambda: compare(["incumbent", Task("aim", game=GAME)], "heuristic"),
        lambda: compare("incumbent", "heuristic", game=GAME),
        lambda: sweep("s", seeds=[1], task="incumbent", game=GAME),
        lambda: grade("incumbent", "heuristic", game=GAME),
    ):
        with pytest.raises(ConfigError, match=r"toy_v0.*ecosystem_v0|ecosystem_v0.*toy_v0"):
            job()
