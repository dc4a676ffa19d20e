"""What the benchmark must not let pass: a forged claim, a slip in a name, a failure in a stated role."""

import json

import numpy as np
import pytest

from evaleco_env import SUITE, ConfigError, PolicyError, benchmark
from evaleco_env.evaluation.benchmark import Results, leaderboard
from evaleco_env.evaluation.benchmark.replay import discrepancies
from tests.evaluation.test_benchmark import Idle

FIRST = "regulator_mixed"


@pytest.fixture(scope="module")
def played():
    results = benchmark("feedback", tracks="regulator", episodes=40)
    results["curves"] = {"regulator": [{"steps": 5, "score": 0.5}]}
    results["scenarios"][FIRST]["usage"] = {"regulator_0": {"legal": 3, "seconds": 1.0}}
    return results


def changed(results, path, change):
    holder = copy = Results(json.loads(results.text()))
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = change(holder[path[-1]])
    return copy


@pytest.mark.parametrize(
    ("path", "change"),
    [
        (("values", FIRST), lambda runs: np.add(runs, 0.0015).tolist()),
        (("values", FIRST, 0, 0), lambda value: 100),
        (("values", FIRST), lambda runs: [[1], [1, 2]]),
        (("values",), lambda values: 3),
        (("curves", "regulator", 0, "score"), lambda score: 0.6),
        (("curves", "regulator"), lambda points: points * 2),
        (("tracks", "regulator", "profile", "4"), lambda part: 1.0),
        (("scenarios", FIRST, "usage", "regulator_0", "legal"), lambda count: 4),
        (("first_seed",), lambda seed: 3),
        (("suite", "version"), lambda version: 7),
    ],
)
def test_a_forged_claim_is_named(played, path, change):
    found = discrepancies(changed(played, path, change), played)
    assert found and all(each.startswith(path[0]) for each in found)


@pytest.mark.parametrize(
    ("path", "by"),
    [
        (("values", FIRST, 0, 0), 0.003),
        (("curves", "regulator", 0, "score"), 0.005),
        (("scenarios", FIRST, "usage", "regulator_0", "seconds"), 5),
    ],
)
def test_another_machines_figures_hold_as_results_and_as_a_row(played, path, by):
    claimed = changed(played, path, lambda value: value + by)
    assert not discrepancies(claimed, played) and not discrepancies(leaderboard.as_row(claimed), played)


def test_no_row_is_stored_that_cannot_be_checked_or_shown(tmp_path, monkeypatch):
    monkeypatch.setattr(leaderboard, "ROWS", tmp_path / "rows")
    with pytest.raises(ConfigError, match="own object"):
        leaderboard.add(benchmark(Idle(), tracks="regulator", episodes=1))
    damaged = benchmark("random", tracks="regulator", episodes=1)
    del damaged["tracks"]["regulator"]["learned"]
    with pytest.raises(ConfigError, match="damaged"):
        leaderboard.add(damaged)
    assert not leaderboard.entries()


@pytest.mark.parametrize("slip", ["rl:typo", "careful"])
def test_a_policy_that_fits_none_of_its_own_tracks_is_refused_at_once(slip, tmp_path):
    with pytest.raises(PolicyError, match=f"{slip} applies to no track"):
        benchmark({"provider": "heuristic", "regulator": slip}, tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("over", [0, 1])
def test_a_last_rollout_that_teaches_nothing_is_not_over_the_budget(over):
    network = Idle(steps=SUITE.budget + 1920, hyperparameters={"steps": SUITE.budget + over})
    marks = benchmark(network, tracks="regulator", episodes=1)["marks"]
    assert sum("budget" in mark for mark in marks) == over
