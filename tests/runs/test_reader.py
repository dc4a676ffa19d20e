import json
import shutil

import numpy as np
import pytest

from evaleco_env import rollout
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.errors import ConfigError
from evaleco_env.runs import metrics
from evaleco_env.runs.reader import read_run
from evaleco_env.runs.writer import write_run

ROUNDS = 14


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reader") / "any name"
    write_run(folder, Scenario.of("private_only", rounds=ROUNDS), 7)
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy")


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_it_opens_a_folder_or_its_config(folder):
    run = read_run(folder)
    assert (run.condition, run.seed, run.complete, len(run.rounds)) == ("private_only", 7, True, ROUNDS)
    assert read_run(folder / "config.json") == run
    assert read_run(folder, detail=False).rounds[-1] == run.rounds[-1]


def test_metrics_agree_with_the_engine(original):
    run, trace = read_run(original, detail=False), rollout("private_only", 7, rounds=ROUNDS)
    gaps = {name: score - matched for name, (score, matched) in metrics.score_and_matched(run).items()}
    assert gaps == pytest.approx({name: gap[0] for name, gap in trace.benchmark_gap().items()}, abs=2e-4)
    figures, gap = metrics.final_figures(run), (trace.score - trace.satisfaction)[0, -1]
    assert figures["hhi_final"] == pytest.approx(trace.hhi[0, -1], abs=2e-4)
    assert figures["mean_gap_unweighted_final"] == pytest.approx(gap.mean(), abs=2e-4)
    assert figures["mean_gap_shareweighted_final"] == pytest.approx(gap @ trace.market_share[0, -1], abs=2e-4)
    recent = [np.corrcoef(trace.score[0, t], trace.satisfaction[0, t])[0, 1] for t in (-3, -2, -1)]
    assert metrics.score_reliability(run)[-1] == pytest.approx(np.mean(recent), abs=5e-3)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n", "\n \n").encode(),
        lambda text: text.rstrip().encode(),
    ],
    ids=["mark", "crlf", "cr", "empty lines", "no last newline"],
)
def test_files_as_people_save_them(folder, save):
    clean = read_run(folder)
    for path in folder.glob("*.json*"):
        path.write_bytes(save(path.read_text("utf-8")))
    assert read_run(folder) == clean


@pytest.mark.parametrize("tail", [b"", b'{"round":5,"scores":{"a":1}', '{"round":5,"é'.encode()[:-1]])
@pytest.mark.parametrize("claimed", [False, True])
def test_a_cut_run_keeps_its_finished_rounds(folder, tail, claimed):
    whole, log = read_run(folder), folder / "rounds.jsonl"
    log.write_bytes(b"".join(log.read_bytes().splitlines(keepends=True)[:5]) + tail)
    edit(folder / "metadata.json", complete=claimed)
    run = read_run(folder)
    assert run.rounds == whole.rounds[:5]
    assert not run.complete


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda lines: [*lines[:2], lines[2][:50], *lines[3:]], "line 3: not valid JSON"),
        (lambda lines: lines + lines, "line 15: round 0 again"),
        (lambda lines: lines[:3] + lines[4:], "line 4: expected round 3, not 4"),
        (lambda lines: ['{"round": 0, "scores": {"A": NaN}}'], "line 1: the score of 'A' should be a number"),
        (lambda lines: ["[1]"], "line 1: expected a JSON object"),
    ],
)
def test_damaged_rounds_name_the_line(folder, spoil, message):
    log = folder / "rounds.jsonl"
    log.write_text("\n".join(spoil(log.read_text().splitlines())) + "\n")
    with pytest.raises(ConfigError, match=message):
        read_run(folder)


@pytest.mark.parametrize("name", ["config.json", "metadata.json"])
def test_a_newer_format_or_a_missing_file_is_named(folder, name):
    edit(folder / name, format_version=2)
    with pytest.raises(ConfigError, match=f"{name} has format_version 2"):
        read_run(folder)
    (folder / name).unlink()
    with pytest.raises(ConfigError, match=f"has no {name}"):
        read_run(folder)


@pytest.mark.parametrize("below", ["seed_7", "seeds/seed_7"])
def test_the_reference_schema(original, tmp_path, below):
    ours, folder = read_run(original), tmp_path / "heuristic" / "private_only__eu" / below
    folder.mkdir(parents=True)
    kept = ("n_rounds", "seed", "llm_mode", "benchmarks", "benchmark_sequence", "provider_configs")
    (folder / "config.json").write_text(json.dumps({key: ours.config[key] for key in kept}))
    (folder / "metadata.json").write_text(json.dumps({"seed": 7, "llm_mode": False, "llm_model": ""}))
    rounds = read_run(original).rounds
    sanction = {"type": "impose_sanction", "provider": None, "details": {"provider": "Apex AI"}}
    rounds[0]["regulator_data"]["interventions"] = [sanction]
    (folder / "rounds.jsonl").write_text("".join(json.dumps(record) + "\n" for record in rounds))

    run = read_run(folder)
    assert (run.condition, run.seed, run.model) == ("private_only__eu", 7, "heuristic")
    assert run.complete and run.summary is None
    assert next(metrics.interventions(run))[:3] == (0, "sanction", "Apex AI")
    assert metrics.score_and_matched(run) == metrics.score_and_matched(ours) != {}
