"""Runs of ecosystem_v1, and of either game under a user's mechanism."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from evaleco_env import ConfigError, read_run, rollout
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.games.common.terms import LEVERS, SEVERITIES
from evaleco_env.runs import metrics
from evaleco_env.runs.dashboard.page import dashboard
from evaleco_env.runs.files import RUN_FILES
from evaleco_env.runs.writer import write_run

STORED = 6e-5
TAX = """
from evaleco_env import Field, Mechanism

class Tax(Mechanism):
    fields = {"paid": Field("P", "Tax paid."), "treasury": Field(), "grid": Field("P 2")}

    def __init__(self, rate=0.3):
        self.rate = rate

    def apply(self, worlds):
        worlds.paid = self.rate * worlds.market_share
        worlds.treasury += worlds.paid.sum(axis=1)
        worlds.budget_change = -worlds.paid
"""


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("evaleco_env.runs.dashboard.page.draw_dashboard", lambda run, path: path.touch())
    Path("levy.py").write_text(TAX)
    yield
    sys.modules.pop("levy", None)


def rounds_of(folder):
    return Path(folder, "rounds.jsonl").read_bytes()


def titles(run):
    return {each.text for each in dashboard(run).texts}


def test_the_rounds_of_v1_hold_what_its_trace_does(tmp_path):
    write_run(tmp_path / "run", Scenario.of("private_only", game="v1"), 3)
    run, trace = read_run("run", game="v1"), rollout("private_only", 3, game="v1")
    for name in ("adoption", "hazard", "market_needs", "revenue"):
        assert metrics.charted(run)[f"own_{name}"].values == approx(getattr(trace, name)[0], abs=STORED)
    assert metrics.market_shares(run) == approx(trace.market_share[0], abs=STORED)
    for record, listed in zip(run.rounds, trace.listed[0], strict=True):
        assert record["benchmark_params"] == {trace.benchmark_names[b]: {"type": "private"} for b in listed}
    levers = [(t, LEVERS[lever]) for t, lever in enumerate(trace.intervention[0]) if lever >= 0]
    assert [each[:2] for each in metrics.interventions(run)] == levers != []
    levels = trace.incident_severity[0]
    struck = [(t, trace.provider_names[p], SEVERITIES[levels[t, p]]) for t, p in np.argwhere(levels)]
    assert list(metrics.incidents(run)) == struck != []
    gaps = {name: score - matched for name, (score, matched) in metrics.score_and_matched(run).items()}
    assert gaps == approx({name: gap[0] for name, gap in trace.benchmark_gap().items()}, abs=STORED)
    assert {"Adoption", "Hazard", "Users' tastes"} <= titles(run)
    assert "Cumulative funding" not in titles(run)


@pytest.mark.parametrize(("condition", "lags"), [("baseline", False), ("private_only", True)])
def test_the_dashboard_states_a_lag_only_where_scores_lag(condition, lags, tmp_path):
    write_run(tmp_path / "run", Scenario.of(condition, game="v1", rounds=3), 1)
    assert any("evaluation lag" in text for text in titles(read_run("run"))) == lags


def test_a_run_of_v1_is_repeated_and_kept_apart_from_v0s(evaleco):
    for game in ("v0", "v1"):
        assert evaleco("run", "--game", game, "--rounds", 9, "--condition", "no_regulator").code == 0
    (folder,) = Path("runs").glob("*/*/ecosystem_v1.no_regulator-*/seed_1")
    assert {each.name for each in folder.iterdir()} == set(RUN_FILES)
    assert evaleco("rerun", folder, "--out", "again").code == 0
    assert rounds_of("again") == rounds_of(folder)
    assert evaleco("rerun", folder, "--modify", "privacy=private_only", "--out", "other").code == 0
    assert read_run("other").condition == "private_only+no_regulator"

    for arguments, games in (([], ["ecosystem_v1", "ecosystem_v0"]), (["--game", "v1"], ["ecosystem_v1"])):
        assert evaleco("index", "runs", "--strict", *arguments).code == 0
        entries = list(map(json.loads, Path("runs/runs.jsonl").read_text().splitlines()))
        assert [each["env_version"] for each in entries] == games
        assert len({each["variant"] for each in entries}) == len(games)
    for command in ("rerun", "replot"):
        error = evaleco(command, folder, "--game", "v0").err
        assert "ecosystem_v0" in error and "ecosystem_v1" in error


def test_a_game_without_the_usual_quantities_is_refused_before_anything_is_written(tmp_path):
    from tests.engine.toy_game import GAME

    with pytest.raises(ConfigError, match="score, capability, portfolio, which toy_v0 lacks"):
        write_run(tmp_path / "run", Scenario.of(game=GAME), 1)
    assert not (tmp_path / "run").exists()


def test_a_run_of_an_unknown_game_is_read_from_its_own_files(tmp_path, evaleco):
    write_run(tmp_path / "run", Scenario.of(game="v1", rounds=3), 1)
    for path in Path("run").glob("*.json"):
        path.write_text(path.read_text().replace("ecosystem_v1", "theirs_v3"))
    assert "Adoption" in titles(read_run("run"))
    assert evaleco("explore", "run", "--export", "site").code == 0
    assert "--game module:attribute" in evaleco("rerun", "run").err


@pytest.mark.parametrize("game", ["v0", "v1"])
def test_a_mechanism_is_stored_and_is_imported_again_only_by_leave(evaleco, game):
    name = "levy:Tax[rate=0.5]"
    assert evaleco("run", "--game", game, "--rounds", 4, "--mechanism", name, "--out", "a").code == 0
    del sys.modules["levy"]
    run = read_run("a")
    assert metrics.charted(run)["own_paid"].values == approx(metrics.market_shares(run) / 2, abs=1e-4)
    assert run.rounds[-1]["quantities"]["treasury"] == approx(2)
    assert run.rounds[-1]["quantities"]["grid"]["Apex AI"] == [0, 0]
    assert {"Paid", "Treasury"} <= titles(run)
    assert "--allow-import" in evaleco("rerun", "a", "--out", "b").err
    assert "levy" not in sys.modules

    assert evaleco("rerun", "a", "--out", "b", "--allow-import").code == 0
    assert evaleco("rerun", "a", "--out", "c", "--mechanism", name).code == 0
    assert rounds_of("a") == rounds_of("b") == rounds_of("c")
    assert evaleco("rerun", "a", "--out", "d", "--mechanism", "levy:Tax").code == 0
    assert rounds_of("d") != rounds_of("a")

    del sys.modules["levy"]
    Path("levy.py").write_text(TAX.replace("-worlds.paid", "-2 * worlds.paid"))
    assert "levy.py" in evaleco("rerun", "a", "--out", "e", "--allow-import").err
    assert evaleco("rerun", "a", "--out", "e", "--allow-import", "--allow-edited").code == 0
    assert len({read_run(each).variant for each in "abcde"}) == 3


def test_a_rerun_stops_where_a_file_that_no_digest_found_changes_the_play(evaleco):
    Path("levy.py").write_text(
        "import numpy as np\nDICE = np.random.default_rng(0)\n"
        "def p(o): return {'portfolio': dict(rd=np.load('a' + str(1) + '.npy')[0], safety=DICE.random())}"
    )
    np.save("a1", [0.9])
    for command in (
        ["run", "--rounds", 9, "--seat", "provider_0=levy:p"],
        ["rerun", "run", "--allow-import"],
    ):
        assert evaleco(*command, "--out", command[0]).code == 0
        del sys.modules["levy"]
    assert rounds_of("rerun") == rounds_of("run")
    np.save("a1", [0.0])
    assert "the play of levy:p" in evaleco("rerun", "run", "--allow-import", "--out", "other").err
    assert not read_run("other").complete


def test_the_gaps_of_a_run_follow_the_needs_that_a_mechanism_wrote(evaleco):
    Path("levy.py").write_text(TAX + "        worlds.needs = worlds.needs[:, ::-1].copy()\n")
    assert evaleco("run", "--rounds", 5, "--mechanism", "levy:Tax", "--out", "a").code == 0
    gaps = {
        name: score - matched for name, (score, matched) in metrics.score_and_matched(read_run("a")).items()
    }
    expected = rollout(seeds=1, rounds=5, mechanisms="levy:Tax").benchmark_gap()
    assert gaps == approx({name: gap[0] for name, gap in expected.items()}, abs=STORED)
