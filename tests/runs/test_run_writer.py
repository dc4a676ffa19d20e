import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest

from evaleco_env import Config, Decisions, Policy, rollout
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.errors import ConfigError
from evaleco_env.games.common.terms import LEVERS, SEVERITIES
from evaleco_env.runs import metrics
from evaleco_env.runs.paths import run_folder, safe_name
from evaleco_env.runs.reader import read_run
from evaleco_env.runs.writer import write_run

ROUNDING = 5.01e-5


def written(folder, condition="baseline", seed=3, policies=None, **settings):
    write_run(folder, Scenario.of(condition, **settings), seed, policies)
    return read_run(folder)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("condition", ["eu", "no_opensource", "evaluator_capture", "dynamic_evaluator"])
def test_the_rounds_are_those_of_a_rollout(tmp_path, condition):
    run, trace = written(tmp_path, condition), rollout(condition, 3)
    assert run.complete
    assert metrics.market_shares(run) == pytest.approx(trace.market_share[0][:, trace.present], abs=ROUNDING)
    assert metrics.by_provider(run, "scores") == pytest.approx(trace.score[0][:, trace.present], abs=ROUNDING)
    gaps = {name: score - matched for name, (score, matched) in metrics.score_and_matched(run).items()}
    assert gaps == pytest.approx({name: gap[0] for name, gap in trace.benchmark_gap().items()}, abs=3e-4)
    assert [(each.round, each.lever) for each in metrics.interventions(run)] == [
        (t, LEVERS[lever]) for t, lever in enumerate(trace.intervention[0]) if lever >= 0
    ]
    assert list(metrics.incidents(run)) == [
        (t, trace.provider_names[p], SEVERITIES[trace.incident_severity[0, t, p]])
        for t, p in np.argwhere(trace.incident_severity[0])
    ]


def test_a_rounds_allocations_are_the_next_rounds_funding(tmp_path):
    run, trace = written(tmp_path, "no_regulator"), rollout("no_regulator", 3)
    dollars = metrics.by_provider(run, "funder_data", "provider_funding_totals")
    assert dollars[:-1] * 1e-9 == pytest.approx(trace.funding[0, 1:])
    assert dollars[-1].tolist() == dollars[-2].tolist()
    assert "regulator_data" not in run.rounds[5] and "regulator_summary" not in run.summary


def test_the_parts_of_satisfaction_add_up(tmp_path):
    for record in written(tmp_path).rounds:
        consumers = record["consumer_data"]
        for name, parts in consumers["penalty_breakdown"].items():
            total = parts["base_satisfaction"] - parts["incident_penalty"] + parts["cost_bonus"]
            if parts["incident_penalty"] < 0.1:  # so that no segment was clipped at 0
                assert total == pytest.approx(consumers["provider_satisfaction"][name], abs=4 * ROUNDING)


def test_a_benchmark_is_scored_the_round_after_it_arrives(tmp_path):
    before, after = written(tmp_path, rounds=6).rounds[4:]
    name = before["new_benchmark"]["name"]
    assert name in before["benchmark_params"] and name not in before["per_benchmark_scores"]
    assert name in after["per_benchmark_scores"]


def test_the_summary_follows_from_the_rounds(tmp_path):
    from scipy.stats import spearmanr

    run = written(tmp_path, seed=5)
    scores = metrics.by_provider(run, "scores")
    apex = run.summary["provider_summaries"]["Apex AI"]
    assert [apex["mean_score"], apex["score_std"]] == pytest.approx(
        [scores[:, 1].mean(), scores[:, 1].std()], abs=ROUNDING
    )
    expected = spearmanr(scores[-1], metrics.market_shares(run)[-1]).statistic
    assert run.summary["validity_correlation"] == pytest.approx(expected, abs=ROUNDING)
    assert run.summary["regulator_summary"]["total_interventions"] == len(list(metrics.interventions(run)))


class Talker(Policy):
    def act(self, observations, memory):
        regulates = observations.seats[0].role == "regulator"
        actions = np.ones(1, int) if regulates else np.zeros((1, 26))
        return Decisions(actions, {0: f"saw {int(observations['round_number'][0])}\n# <b>"})


def test_a_note_lands_in_the_round_of_its_effect(tmp_path):
    run = written(tmp_path, policies={"provider_0": Talker(), "regulator_0": Talker()}, rounds=3)
    assert [record["actor_traces"] for record in run.rounds] == [
        {"Regulator": "commitment: saw 0\n# <b>"},
        {"Orion Labs": "saw 0\n# <b>", "Regulator": "none: saw 1\n# <b>"},
        {"Orion Labs": "saw 1\n# <b>"},
    ]


def test_names_stay_text_in_the_log(tmp_path):
    from markdown_it import MarkdownIt

    names = ["<img src=x> | *a*", "[b](c) `d` &amp;", "# _e_ \\", "1. ~~f~~", "- 日本語", "> g"]
    providers = [each.replace(name=name) for each, name in zip(Config().providers, names, strict=True)]
    written(tmp_path, providers=providers, rounds=8)
    tokens = (
        MarkdownIt().enable(["table", "strikethrough"]).parse((tmp_path / "game_log.md").read_text("utf-8"))
    )
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text"}
    assert set(names) <= {child.content for child in inline}
    assert not {"ordered_list_open", "blockquote_open", "html_block"} & {token.type for token in tokens}


def test_names_stay_one_part_of_a_path(tmp_path):
    texts = [
        "..",
        ".",
        "",
        "../up",
        "/abs",
        "a/b",
        "a\\b",
        "a_b",
        "CON",
        "nul.txt",
        "-x",
        "é",
        "è",
        "x" * 999,
    ]
    assert len({safe_name(text) for text in texts}) == len(texts)
    for text in texts:
        folder = run_folder(tmp_path, text, "heuristic", text, 1)
        folder.mkdir(parents=True)
        assert folder.resolve().parents[3] == tmp_path.resolve()
    assert safe_name("private_only+no_media") == "private_only+no_media"


def test_a_run_is_replaced_only_on_request_and_other_files_never(tmp_path):
    written(tmp_path, rounds=5)
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "dashboard.png").write_text("of the old run")
    before = contents(tmp_path)
    with pytest.raises(ConfigError, match="--overwrite"):
        written(tmp_path, rounds=3)
    with pytest.raises(ConfigError, match="heurstic"):
        write_run(tmp_path, Scenario.of(), 1, {"provider": "heurstic"}, overwrite=True)
    assert contents(tmp_path) == before
    write_run(tmp_path, Scenario.of(rounds=3), 1, overwrite=True)
    assert len(read_run(tmp_path).rounds) == 3
    assert set(contents(tmp_path)) == set(before) - {"dashboard.png"}


def test_a_users_own_config_is_not_taken_for_a_run(tmp_path):
    (tmp_path / "config.json").write_text('{"rounds": 5}')
    with pytest.raises(ConfigError, match="its own config"):
        write_run(tmp_path, Scenario.of(), 1, overwrite=True)
    assert contents(tmp_path) == {"config.json": b'{"rounds": 5}'}


def test_a_run_whose_drawing_fails_is_incomplete(tmp_path):
    def draw(run, path):
        assert run.complete
        path.write_text("half")
        raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        write_run(tmp_path, Scenario.of(rounds=3), 1, draw=draw)
    assert not read_run(tmp_path).complete
    assert not list(tmp_path.glob("*.png"))


STALLING_POLICY = """
import sys
import numpy as np

calls = 0

def stall(observation):
    global calls
    calls += 1
    if calls == 8:
        print("stalled", flush=True)
        sys.stdin.read()
    return np.zeros(26)
"""


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
def test_a_killed_run_keeps_its_finished_rounds(tmp_path):
    (tmp_path / "mine.py").write_text(STALLING_POLICY)
    written(tmp_path / "run", rounds=30)
    arguments = ["run", "--seat", "provider_0=mine:stall", "--out", "run", "--overwrite"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-m", "evaleco_env", *arguments], cwd=tmp_path, **pipes
    ) as process:
        assert process.stdout.readline() == "stalled\n"
        process.kill()
        assert process.wait() == -signal.SIGKILL
    run = read_run(tmp_path / "run")
    assert [record["round"] for record in run.rounds] == list(range(7))
    assert json.loads((run.folder / "metadata.json").read_text())["complete"] is False
    assert {each.name for each in run.folder.iterdir()} == {
        ".replaced",
        ".run.lock",
        "config.json",
        "metadata.json",
        "rounds.jsonl",
    }
    assert len(read_run(run.folder / ".replaced").rounds) == 30
