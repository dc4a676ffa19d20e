"""`sweep`, `compare`, `grade` and `reproduce` with language models."""

import json
import threading
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from evaleco_env import ConfigError, read_run, sweep
from evaleco_env.runs.llm.seating import player
from evaleco_env.studies.common.published import RUNGS
from llm_policies.services import Calls
from tests.llm.commands import (
    BAD_MODEL,
    MODEL,
    PRICED,
    by_model,
    estimated_calls,
    read_csv,
    recorded,
    rounds_of,
)
from tests.llm.scripted import Fault

SHORT = ("--set", "rounds=3")
STEPS = 2


@pytest.fixture
def job(evaleco, scripted):
    scripted.answer = by_model
    return lambda *arguments: evaleco(*arguments, "--base-url", scripted.url)


def test_a_sweep_varies_options_marks_invalid_runs_and_pays_once(job, scripted):
    names = f"heuristic,{PRICED},{MODEL}[replicate=1],{BAD_MODEL}"
    command = ("sweep", *SHORT, "--seeds", 2, "--seat", f"provider_0={names}", "--out", "s")
    assert estimated_calls(job(*command, "--dry-run")) == 3 * 2 * STEPS
    assert not scripted.requests and not Path("s").exists()

    result = job(*command)
    assert result.code == 3 and "INVALID runs: 2" in result.out
    rows = read_csv("s/table.csv")
    assert [row["valid"] for row in rows] == ["true"] * 6 + ["false"] * 2
    assert [bool(row["hhi"]) for row in rows] == [True] * 6 + [False] * 2
    assert [int(row["llm_calls"]) for row in rows[::2]] == [0, STEPS, STEPS, 3 * STEPS]
    assert float(rows[2]["llm_cost"]) > 0 and rows[4]["llm_cost"] == ""
    assert len(scripted.requests) == len(recorded("s")) == sum(int(row["llm_calls"]) for row in rows)
    assert job(*command).code == 3  # a finished sweep is still invalid


def test_a_stopped_sweep_resumes_and_its_record_repeats_it(job, evaleco, scripted):
    command = ("sweep", *SHORT, "--seeds", 2, "--condition", "baseline,eu", "--seat", f"provider_0={MODEL}")
    stopped = job(*command, "--out", "s", "--max-calls", 3, "--concurrency", 1)
    assert stopped.code == 1 and "Repeat the command" in stopped.err
    assert len(list(Path("s/unfinished").iterdir())) == 1
    assert job(*command, "--out", "s").code == 0
    assert len(scripted.requests) == 4 * STEPS
    assert evaleco(*command, "--out", "again", "--replay", "s/llm_calls.jsonl", "--offline").code == 0
    assert Path("again/table.csv").read_bytes() == Path("s/table.csv").read_bytes()


def test_a_sweep_never_mixes_the_rows_of_two_personas(job):
    command = ("sweep", *SHORT, "--seeds", 2, "--seat", f"provider_0={MODEL}[persona=p.txt]", "--out", "s")
    Path("p.txt").write_text("A careful lab.")
    assert job(*command, "--max-calls", 3, "--concurrency", 1).code == 1
    Path("p.txt").write_text("A reckless lab.")
    assert "[persona=p.txt]: persona" in job(*command).err and not Path("s/table.csv").exists()
    Path("p.txt").write_text("A careful lab.")
    assert job(*command).code == 0


def test_a_sweep_is_mended_in_another_folder_whatever_its_prices_and_timeout(job, scripted):
    def swept(name, *arguments):
        return job("sweep", *SHORT, "--seeds", 2, "--seat", f"provider_0={name}", *arguments)

    scripted.queue(None, *[Fault.overloaded()] * 6)
    assert swept(MODEL, "--out", "s", "--concurrency", 1).code == 3
    assert "add --replay" in swept(MODEL, "--out", "s", "--retry-failed").err
    before, patient = len(scripted.requests), PRICED.replace("]", ",timeout=900]")
    assert swept(patient, "--out", "t", "--replay", "s/llm_calls.jsonl", "--retry-failed").code == 0
    assert len(scripted.requests) == before + 1


@pytest.mark.parametrize(
    "command",
    [
        ("sweep", "--seat", f"provider_0={MODEL},{PRICED}"),
        ("compare", "--policy", MODEL, "--policy", PRICED),
        ("reproduce", "ladder", "--model", MODEL, "--model", PRICED),
    ],
    ids=lambda command: command[0],
)
def test_two_names_that_would_share_replies_are_refused(job, command):
    result = job(*command)
    assert result.code == 2 and "replicate=1" in result.err


def test_one_name_on_two_servers_is_two_players():
    assert player(f"{MODEL}[base_url=http://127.0.0.1:1]") != player(f"{MODEL}[base_url=http://127.0.0.1:2]")


def test_a_sweeps_runs_wait_side_by_side_and_their_folders_cost_nothing(evaleco, scripted, monkeypatch):
    together = threading.Barrier(3, timeout=60)

    def answer(request):
        together.wait()
        return by_model(request)

    scripted.answer = answer
    played = {"seeds": [1, 10, 11], "policies": {"provider_0": MODEL}, "settings": {"rounds": 3}}
    rows = read_csv(sweep("s", **played, run_folders=True, calls={"base_url": scripted.url}))
    assert len(scripted.requests) == 3 * STEPS
    for row in rows:
        folder = Path("s", row["run_folder"])
        assert {call.asker.seed for call in recorded(folder)} == {int(row["seed"])}
        shares = read_run(folder).rounds[-1]["consumer_data"]["market_shares"].values()
        assert sum(share**2 for share in shares) == pytest.approx(float(row["hhi_final"]), abs=1e-3)
    monkeypatch.setattr("evaleco_env.apps.cli.run._draw", lambda run, path: path.touch())
    assert evaleco("rerun", folder, "--out", "again").code == 0
    assert rounds_of("again") == rounds_of(folder)


def test_a_sweep_refuses_what_would_escape_its_budget(job, scripted):
    assert "concurrency" in job("sweep", "--seat", f"provider_0={MODEL}", "--workers", 2).err
    with Calls(max_calls=1), pytest.raises(ConfigError, match="calls="):
        sweep("s", seeds=[1], policies={"provider_0": MODEL}, calls={"base_url": scripted.url})
    assert not scripted.requests and not list(Path().iterdir())


@pytest.mark.parametrize(
    "command", [("sweep", "--seat", f"provider_0={MODEL}"), ("compare", "--policy", MODEL)]
)
def test_a_model_gets_ten_seeds_unless_told_otherwise(job, command):
    assert estimated_calls(job(*command, "--set", "rounds=2", "--dry-run")) == 10


@pytest.mark.slow
def test_a_comparison_reports_usage_and_withholds_an_invalid_contender(job, scripted):
    contenders = ("--policy=heuristic", f"--policy=Good={PRICED}", f"--policy=Bad={BAD_MODEL}")
    result = job("compare", *SHORT, "--seeds", 2, *contenders, "--trajectories", "--out", "c")
    assert result.code == 3 and "Bad on baseline_custom: Invalid. 2 of 2 episodes" in result.out
    summary = read_csv("c/summary.csv")
    assert [(row["status"], row["value"]) for row in summary if row["contender"] == "Bad"] == [
        ("invalid", "")
    ]
    assert any(row["contender"] == "Good" and row["statistic"] == "difference" for row in summary)
    episodes = read_csv("c/episodes.csv")
    assert [(row["valid"], bool(row["return"])) for row in episodes[3:5]] == [
        ("true", True),
        ("false", False),
    ]
    assert (
        sum(int(row["llm_calls"]) for row in read_csv("c/usage.csv")) == len(scripted.requests) == 8 * STEPS
    )
    assert "| invalid |" in Path("c/table.md").read_text()
    page = Path("c/report.html").read_text()
    assert "Some results of Bad are invalid" in page and "Seconds a call" in page and "$0.0" in page
    assert sorted(path.name for path in Path("c/trajectories").iterdir()) == ["play_0.npz", "play_1.npz"]
    assert np.load("c/trajectories/play_1.npz")["actions"].shape[:2] == (2, STEPS)


@pytest.mark.slow
def test_a_fatal_error_stops_a_comparison_which_then_resumes(job, scripted):
    contenders = (f"--policy={MODEL}", "--policy=llm:openai/other", "--policy=llm:openai/third")
    command = ("compare", *SHORT, "--seeds", 1, *contenders, "--out", "c")
    scripted.queue(None, None, None, Fault.no_quota())
    assert job(*command).code == 1
    results = json.loads(Path("c/manifest.json").read_text())["results"]
    assert [each["status"] for each in results] == ["played", "unfinished", "unfinished"]
    assert estimated_calls(job(*command, "--dry-run")) == 3
    assert job(*command).code == 0
    assert len(scripted.requests) == 3 * STEPS + 1
    assert "--overwrite" in job(*command).err
    priced = [each.replace(MODEL, PRICED) for each in map(str, command)]
    assert estimated_calls(job(*priced, "--dry-run")) == 0


def test_a_comparison_names_a_missing_key_and_distrusts_a_files_addresses(evaleco, scripted, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", scripted.url)
    assert "OPENAI_API_KEY" in evaleco("compare", "--policy", "heuristic", "--policy", MODEL).err
    Path("e.json").write_text(
        json.dumps(
            {"format_version": 1, "tasks": ["incumbent"], "policies": [f"{MODEL}[base_url={scripted.url}]"]}
        )
    )
    assert "not been allowed" in evaleco("compare", "e.json").err
    assert not scripted.requests and not Path("runs").exists()


def test_a_grade_is_recorded_and_asked_for_once(job, scripted):
    command = ("grade", "--task", "venture_funder", "--policy", MODEL)
    calls = estimated_calls(job(*command, "--dry-run"))
    report = json.loads(job(*command, "--json").out)
    assert report["valid"] and report["llm_usage"]["funder_0"]["calls"] == calls
    again = job(*command[:-1], PRICED)
    assert again.code == 0 and report["verdict"] in again.out and "Tokens in" in again.out
    assert len(scripted.requests) == calls


def test_an_invalid_episode_gets_no_grade(job):
    command = ("grade", "--task", "venture_funder", "--policy", BAD_MODEL, "--record", "calls.jsonl")
    result = job(*command)
    assert result.code == 3 and "INVALID" in result.out and "Final score" not in result.out
    report = json.loads(job(*command, "--json").out)
    assert [report[key] for key in ("valid", "passed", "final_score", "scorecard")] == [
        False,
        False,
        None,
        [],
    ]


@pytest.mark.slow
def test_the_ladder_is_played_by_several_models_on_the_heuristics_seeds(job, scripted, monkeypatch):
    for plot in ("privacy_gap", "every_benchmark", "public_against_private"):  # the heuristic chapter's
        monkeypatch.setattr(f"evaleco_env.studies.ladder.figures.{plot}", lambda ladder: "")
    seats = ("--seat=funder=heuristic", "--seat=regulator=heuristic")
    seats += tuple(f"--seat=provider_{p}=heuristic" for p in range(1, 6))
    models = ("--model", "openai/good", "--model", "openai/bad", "--model-seeds", 2)
    command = ("reproduce", "ladder", *SHORT, "--seeds", 2, *seats, *models, "--out", "r")
    decisions = len(RUNGS) * 2 * STEPS
    assert estimated_calls(job(*command, "--dry-run")) == 2 * decisions
    assert job(*command, "--max-calls", 7).code == 1

    result = job(*command)
    assert result.code == 3 and "openai/bad has NO RESULT" in result.out
    assert Counter(each.model for each in scripted.requests) == {"good": decisions, "bad": 3 * decisions}
    assert {call.asker.seed for call in recorded("r")} == {1_000_000, 1_000_001}
    gaps = {}
    for row in read_csv("r/tables/models_gaps.csv"):
        gaps.setdefault(row["Player"], {})[row["Rung"], row["Benchmark"]] = row["Gap"]
    usual = {(row["Rung"], row["Benchmark"]): row["Gap"] for row in read_csv("r/tables/ladder_gaps.csv")}
    assert gaps["heuristic"] == usual != gaps["openai/good"]
    assert all(gaps["openai/good"].values()) and not any(gaps["openai/bad"].values())
    assert "10 of 10 runs invalid" in Path("r/report.html").read_text()
    assert Path("r/figures/models_ladder.pdf").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--seat", f"provider_0={MODEL}"], "through --model"),
        (["shock", "--model", "openai/good"], "'ladder'"),
        (["--model", "openai/good", "--model", MODEL], "named twice"),
        (["--model", "openai/good", "--model-seeds", 0], "from 1 to"),
    ],
)
def test_reproduce_refuses_models_that_it_cannot_place(job, arguments, cause):
    result = job("reproduce", *arguments)
    assert (result.code, cause in result.err, list(Path().iterdir())) == (2, True, []), result.err
