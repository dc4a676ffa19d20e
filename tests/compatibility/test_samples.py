"""What earlier releases stored still opens, with the values that it had."""

import csv
import json
import re
import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from evaleco_env import grade, make_config, read_run, rollout, sweep
from llm_policies import Calls, read_record
from tests.compatibility.formats import (
    CHECKSUMS,
    FORMATS,
    SAMPLES,
    checksums,
    current_sample,
    stored_samples,
    versions,
)
from tests.compatibility.sources import ROOT, sources
from tests.llm.scripted import Scripted, by_prompt
from training import load_policy

ROUNDED = 2e-4  # stored figures have 4 decimals, and another processor may round the other way
WORDS_OF_PROSE = 4  # shorter texts are names
NEWER = 99
JUDGE = ["--model", "compatible/sample"]
LOAD_POLICY = ["grade", "--task", "incumbent", "--policy"]
OPENED = set()  # the formats that a test below opens


@pytest.fixture
def sample(request, tmp_path, monkeypatch):
    """The test works in a copy of the stored folder, and only `replot` spends time on a dashboard."""
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    if source := next(tmp_path.glob("source.json"), None):
        shutil.copytree(SAMPLES / read_json(source) / "run", "runs/run")
    if "replot" not in request.node.name:
        monkeypatch.setattr("evaleco_env.runs.dashboard.page.draw_dashboard", lambda run, path: path.touch())
    return request.param


def opens(name):
    """Runs a test on each stored version of a format."""
    OPENED.add(name)
    return pytest.mark.parametrize("sample", stored_samples(name), indirect=True, ids=lambda each: each.name)


@pytest.fixture
def command(evaleco):
    def succeed(*arguments):
        result = evaleco(*arguments)
        assert result.code == 0, result.err
        return result.out

    return succeed


def read_json(path):
    return json.loads(Path(path).read_bytes())


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def read_csv(path):
    def value(cell):
        return float(cell) if re.fullmatch(r"-?[\d.]+(e[-+]?\d+)?", cell) else cell

    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return [{column: value(cell) for column, cell in row.items()} for row in csv.DictReader(file)]


def edit(path, pattern, replacement):
    text, count = re.subn(pattern, replacement, Path(path).read_text("utf-8"))
    assert count, f"{path} has no {pattern}"
    Path(path).write_text(text, "utf-8")


def as_if_by(release, *paths):
    for path in paths:
        edit(path, r'("evaleco(?:_version)?": )"[^"]*"', rf'\1"{release}"')


def assert_keeps(now, stored, where="it", but=()):
    """Every stored value is still there. Keys may be added, prose reworded and versions raised."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            if key not in but and not key.endswith("version"):
                assert key in now, f"{where} has lost {key!r}"
                assert_keeps(now[key], value, f"{where}[{key!r}]", but)
    elif isinstance(stored, list):
        assert len(now) == len(stored), where
        for place, value in enumerate(stored):
            assert_keeps(now[place], value, f"{where}[{place}]", but)
    elif isinstance(stored, float):
        assert now == pytest.approx(stored, rel=1e-6, abs=ROUNDED), where
    elif isinstance(stored, str) and len(stored.split()) >= WORDS_OF_PROSE:
        assert isinstance(now, str) and now, where
    else:
        assert now == stored, where


def assert_plays_the_stored_game():
    stored = read_json("game.json")
    trace = rollout(**stored.pop("arguments"))
    played = {"share": trace.market_share, "portfolio": trace.portfolio, "lever": trace.intervention}
    assert_keeps({key: each.tolist() for key, each in played.items()}, stored)
    return trace


@pytest.mark.parametrize("name", FORMATS)
def test_every_version_has_a_sample_and_a_test(name):
    assert current_sample(name).is_dir(), "run `python -m tests.compatibility.store_samples`"
    stored = zip(*(each.name.removeprefix("v").split(".") for each in stored_samples(name)), strict=True)
    for newest, found in zip(versions(name), stored, strict=True):
        assert set(map(int, found)) == set(range(1, newest + 1))
    assert name in OPENED


def test_every_version_in_the_source_is_that_of_a_listed_format():
    declared = {
        f"{module}:{name}"
        for module, code in sources().items()
        for name in re.findall(r"^(?:\w+, )*(\w*VERSION)\b[^=\n]*= ", code, re.MULTILINE)
    }
    others = {name for name in declared if name.endswith(("ENV_VERSION", "API_VERSION", "MODEL_VERSION"))}
    assert declared - others == {constant for each in FORMATS.values() for constant in each}


def test_no_sample_has_been_edited():
    for folder in SAMPLES.glob("*/v*"):
        assert checksums(folder) == (folder / CHECKSUMS).read_text(), folder


def test_the_docs_give_each_format_its_version():
    page = (ROOT / "docs/compatibility.md").read_text("utf-8")
    listed = dict(re.findall(r"^\|.*\| `(\w+)/(v[\d.]+)` \|$", page, re.MULTILINE))
    assert listed == {name: current_sample(name).name for name in FORMATS}


@opens("run")
def test_a_run_is_read_and_repeated(sample, command):
    as_if_by("0.0.1", "run/config.json", "run/metadata.json")
    run = read_run("run")
    assert (run.condition, run.seed, run.complete) == ("private_only+verification_on", 7, True)
    assert run.assumptions["verification_audit_cadence"] == 3
    assert_keeps(run.rounds, read_lines("run/rounds.jsonl"))
    assert_keeps(run.summary, read_json("run/summary.json"))
    command("rerun", "run", "--out", "again")
    assert_keeps(read_lines("again/rounds.jsonl"), run.rounds)
    for name in ("config.json", "summary.json", "ground_truth.json"):
        assert_keeps(read_json(f"again/{name}"), read_json(f"run/{name}"), name, but=["derived"])


@opens("run")
def test_replot_draws_a_run(sample, command):
    command("replot", "run", "--out", "dashboard.svg")
    picture = Path("dashboard.svg").read_text("utf-8")
    assert "private_only+verification_on" in picture and "Orion Labs" in picture


@opens("run_of_v1")
def test_a_run_of_v1_is_read_indexed_explored_and_repeated(sample, command):
    run = read_run("run", game="v1")
    assert (run.condition, run.seed, run.complete) == ("private_only", 7, True)
    assert_keeps(run.rounds, read_lines("run/rounds.jsonl"))
    command("index", "run", "--out", "registry", "--strict")
    assert "Runs: 1;" in command("explore", "run", "--export", "site")
    command("rerun", "run", "--out", "again")
    assert_keeps(read_lines("again/rounds.jsonl"), run.rounds)
    for name in ("config.json", "summary.json", "ground_truth.json"):
        assert_keeps(read_json(f"again/{name}"), read_json(f"run/{name}"), name, but=["derived"])


@opens("llm_run")
def test_a_language_models_run_is_read_and_repeated_offline(sample, command):
    as_if_by("0.0.1", "finished/config.json", "finished/metadata.json")
    run = read_run("finished")
    replies = [json.loads(call.text)["explanation"] for call in read_record(run.call_record)]
    assert [each.text for each in run.explanations("provider_0")] == replies
    assert (run.valid, run.model, run.usage["provider_0"].legal) == (True, "sample", 2)
    command("rerun", "finished", "--out", "again")
    assert_keeps(read_lines("again/rounds.jsonl"), run.rounds)
    assert_keeps(read_json("again/summary.json"), run.summary)


@opens("llm_run")
def test_a_stopped_run_resumes_and_pays_only_for_the_rest(sample, command):
    as_if_by("0.0.1", "stopped/config.json", "stopped/metadata.json")
    run = read_run("stopped")
    assert (run.complete, len(run.rounds)) == (False, 1) and "budget" in run.why_stopped
    with Scripted(by_prompt) as server:
        command(*read_json("command.json"), "--out", "stopped", "--base-url", server.url, "--same-model")
    assert len(server.requests) == 1
    assert_keeps(read_run("stopped").rounds, read_lines("finished/rounds.jsonl"))


@opens("call_record")
def test_recorded_replies_of_every_role_are_replayed(sample):
    recorded = read_record("llm_calls.jsonl")
    assert {call.asker.agent for call in recorded} == {"provider_0", "regulator_0", "funder_0", "evaluator_0"}
    assert all(call.outcome["legal"] for call in recorded)
    with Calls(replay=["llm_calls.jsonl"], offline=True) as calls:
        assert assert_plays_the_stored_game().valid.all()
    assert calls.replayed.calls == len(recorded)


@opens("call_record")
def test_a_record_makes_training_data(sample):
    chats = [call.messages for call in read_record("llm_calls.jsonl") if call.outcome.get("applied")]
    assert {messages[-1]["role"] for messages in chats} == {"assistant"}


@opens("settings")
def test_a_written_world_is_read(sample):
    config = make_config(config="world.toml")
    assert (config.rounds, config.regulator_preset) == (60, "eu")
    leader, challenger = config.providers
    assert (leader.name, challenger.name, challenger.cost_advantage) == ("Orion Labs", "Challenger", 0.4)
    assert challenger.capability == (0.48, 0.6, 0.46, 0.55, 0.48, 0.3)
    added = config.benchmarks[-1]
    assert (added.name, added.weights) == ("Data Analysis", (0.4, 0.4, 0, 0, 0, 0.2))
    assert (config.profiles[-1].name, config.profiles[-1].population) == ("analyst", 0.1)
    assert len(config.funders) == 5 and "Horizon_Capital" not in [each.name for each in config.funders]
    assert [(each.round, each.incident) for each in config.shocks] == [(20, "critical")]


@opens("settings")
def test_a_downloaded_world_is_read(sample):
    import yaml

    stored = yaml.safe_load(Path("world.yaml").read_bytes())
    assert [each["name"] for each in stored["providers"]] == ["Orion Labs", "Newcomer"]
    assert_keeps(make_config(config="world.yaml").model_dump(mode="json"), stored)


@opens("settings")
def test_hyperparameters_are_read(sample, command):
    command("train", "--hyper-file", "hyperparameters.json", "--eval-seeds", 2, "--out", "trained")
    assert_keeps(read_json("trained/training.json")["hyperparameters"], read_json("hyperparameters.json"))


@opens("sweep_folder")
def test_a_finished_sweep_is_known_again(sample):
    as_if_by("0.0.1", "finished/sweep.json")
    remarks = []
    table = sweep("finished", **read_json("arguments.json"), progress=lambda *said: remarks.append(said))
    assert remarks == [(8, 8, "already finished")]
    assert table.read_bytes() == (sample / "finished/table.csv").read_bytes()


@opens("sweep_folder")
def test_a_stopped_sweep_resumes(sample):
    as_if_by("0.0.1", "stopped/sweep.json")
    remarks = []
    table = sweep("stopped", **read_json("arguments.json"), progress=lambda *said: remarks.append(said))
    assert remarks[0] == (2, 8, "resuming")
    assert_keeps(read_csv(table), read_csv("finished/table.csv"))


@opens("experiment")
def test_an_experiment_gives_the_stored_comparison(sample, command):
    stored = SAMPLES / "comparison/v1.1/comparison"
    shutil.copytree(stored, "comparison")
    command("compare", "experiment.toml", "--out", "comparison", "--overwrite")
    assert_keeps(
        read_json("comparison/manifest.json"),
        read_json(stored / "manifest.json"),
        but=["evaleco", "bootstrap"],
    )
    for name in ("episodes.csv", "summary.csv"):
        now = [row for row in read_csv(f"comparison/{name}") if row.get("measure") != "judged"]
        assert_keeps(now, read_csv(stored / name), name, but=["low", "high"])
    for path in (stored / "trajectories").iterdir():
        with np.load(path) as before, np.load(f"comparison/trajectories/{path.name}") as now:
            assert_keeps(*({key: each[key].tolist() for key in each} for each in (now, before)), path.name)


@opens("comparison")
def test_a_comparisons_trajectories_play_again(sample):
    manifest, episodes = read_json("comparison/manifest.json"), read_csv("comparison/episodes.csv")
    assert len(manifest["plays"]) == 4
    for play in manifest["plays"]:
        task, others = manifest["tasks"][play["task"]], dict(play["lineup"])
        del others[task["seat"]]
        with np.load(Path("comparison", play["trajectories"])) as stored:
            returns = [row["return"] for row in episodes if row["play"] == play["play"]]
            assert stored["rewards"].sum(axis=1) == pytest.approx(returns)
            game = {key: task[key] for key in ("seat", "reward", "config")}
            env = gymnasium.make("evaleco_env:EvalEco/Provider-v0", policies=others, **game)
            observation, _ = env.reset(seed=int(stored["seeds"][0]))
            for step, action in enumerate(stored["actions"][0]):
                assert observation == pytest.approx(stored["observations"][0, step], abs=1e-5)
                observation, reward, is_over, _, _ = env.step(action)
                assert reward == pytest.approx(stored["rewards"][0, step])
                assert is_over == stored["terminations"][0, step]


@opens("benchmark")
def test_a_benchmarks_results_hold_when_played_again(sample, command):
    command("leaderboard", "--check", "benchmark")


@opens("policy")
def test_trained_policies_load_and_act(sample):
    description = load_policy("provider").description
    assert (description.role, description.frames, description.training["steps"]) == ("provider", 2, 32)
    assert_plays_the_stored_game()


@opens("training_folder")
def test_a_stopped_training_resumes(sample, command):
    import torch

    curve = torch.load("training/seed_1/unfinished.pt", weights_only=True)["curve"]
    assert [point["steps"] for point in curve] == [0, 8, 16]
    command(*read_json("command.json"), "--eval-seeds", 2, "--out", "training")
    resumed = load_policy("training/seed_1").description.training
    assert resumed["curve"][:3] == curve and resumed["steps"] == 32
    assert len(list(Path("training/seed_1/tensorboard").iterdir())) == 2
    assert logged_steps("training/seed_1/tensorboard") == [0, 8, 16, 24, 32]
    assert checksums(Path("training/seed_0")) == checksums(sample / "training/seed_0")
    if Path("ippo").exists():
        curve = torch.load("ippo/seed_1/unfinished.pt", weights_only=True)["curve"]
        command(*read_json("ippo.json"), "--eval-seeds", 2, "--out", "ippo")
        resumed = load_policy("ippo/seed_1").description.training
        assert resumed["curve"][:3] == curve and resumed["steps"] == 32


def logged_steps(folder):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    return [each.step for each in EventAccumulator(folder).Reload().Scalars("validation/mean_reward")]


@opens("schedule")
def test_a_saved_plan_plays(sample):
    trace = assert_plays_the_stored_game()
    for phase, played in zip(read_json("plan.json")["phases"], trace.portfolio[0, [1, -1], 0], strict=True):
        levels = np.array([phase["portfolio"][area] for area in ("rd", "safety", "product")])
        assert played == pytest.approx(levels / levels.sum(), abs=1e-5)


@opens("levers")
def test_a_lever_table_keeps_its_columns(sample, command):
    command(*read_json("command.json"), "--out", "again")
    (now,), (stored,) = read_csv("again/levers.csv"), read_csv("levers/levers.csv")
    assert stored.keys() <= now.keys() and stored["gain"] == pytest.approx(stored["best"] - stored["minimum"])
    for column in ("rules", "seat", "lever", "measure", "seeds", "minimum", "minimum_plan"):
        assert now[column] == stored[column]  # the rest is what a search found, which may improve


@opens("rubric")
def test_a_rubric_is_that_of_the_stored_study(sample, command):
    shutil.copytree(SAMPLES / "judge_study/v1.1/study", "study")
    # A study refuses any rubric but the one that it was fixed with.
    assert "about 0 calls" in command("judge", "study", "--rubric", "parity.toml", *JUDGE, "--dry-run")


@opens("judge_study")
def test_a_study_is_judged_again_from_its_record(sample, command):
    (stored,) = (sample / "study/judges").iterdir()
    now = Path("study/judges", stored.name)
    (now / "ratings.csv").unlink()
    assert "Agreed on 20 of 20" in command("judge", "study", *JUDGE, "--offline")
    assert_keeps(read_json(now / "verdict.json"), read_json(stored / "verdict.json"), but=["low"])
    assert_keeps(read_csv(now / "ratings.csv"), read_csv(stored / "ratings.csv"))


@opens("grade")
def test_a_grade_is_given_again(sample):
    stored = read_json("grade.json")
    assert_keeps(grade(stored["task"], stored["policy"], stored["seed"]), stored)


@opens("reproduction")
def test_a_reproduction_is_made_again_in_place(sample, command):
    command(*read_json("command.json"), "--overwrite")
    assert_keeps(*(read_json(each / "reproduction/reproduction.json") for each in (Path(), sample)))
    for name in ("shock_effects.csv", "shock_by_round.csv"):
        now, stored = (read_csv(each / "reproduction/tables" / name) for each in (Path(), sample))
        assert_keeps(now, stored, name, but=["Difference low", "Difference high"])


@opens("validation")
def test_a_validation_report_is_made_again(sample, command):
    command(*read_json("command.json"), "--overwrite")
    now, stored = ((each / "validation.html").read_text("utf-8") for each in (Path(), sample))
    assert f'<meta name="evaleco-report-version" content="{versions("validation")[0]}">' in now
    now, stored = (re.findall(r"<td[^>]*>([\d.]+)</td>", page) for page in (now, stored))
    assert "30.0" in stored and set(stored) <= set(now)  # 0.05 every two months, in points a year


@opens("registry")
def test_a_registry_is_updated_and_remembers_its_licence(sample, command):
    command("index", "runs", "--out", "registry", "--strict")
    now, stored = (read_json(each / "registry/manifest.json") for each in (Path(), sample))
    assert (now["name"], now["license"]) == ("Sample", "MIT")
    assert_keeps(now, stored, but=["generated_at", "generator"])
    assert_keeps(*(read_lines(each / "registry/runs.jsonl") for each in (Path(), sample)))


@opens("site")
def test_an_exported_site_is_updated(sample, command):
    assert "Runs: 1; unchanged: 0" in command("explore", "runs", "--export", "site")
    stored = list((sample / "site/data").rglob("*.json"))
    assert len(stored) == 3
    for path in stored:
        retitled = path.read_text("utf-8").replace(
            '"Score gap","meaning":"Mean', '"Absolute gap","meaning":"Mean'
        )
        assert_keeps(read_json(path.relative_to(sample)), json.loads(retitled), path.name)


READERS = [  # a format, a file of it, and a command that reads the file; COMMAND is the sample's own
    ("run", "run/config.json", ["rerun", "run", "--out", "again"]),
    ("run", "run/config.json", ["replot", "run"]),
    ("run", "run/metadata.json", ["replot", "run"]),
    ("llm_run", "finished/llm_calls.jsonl", ["rerun", "finished", "--out", "again"]),
    ("llm_run", "stopped/metadata.json", ["COMMAND", "--out", "stopped", "--offline"]),
    ("settings", "world.yaml", ["run", "--config", "world.yaml"]),
    ("settings", "hyperparameters.json", ["train", "--hyper-file", "hyperparameters.json"]),
    ("sweep_folder", "stopped/sweep.json", ["sweep", "--out", "stopped"]),
    ("experiment", "experiment.toml", ["compare", "experiment.toml"]),
    (
        "comparison",
        "comparison/manifest.json",
        ["compare", "--policy", "random", "--out", "comparison", "--overwrite"],
    ),
    ("benchmark", "benchmark/results.json", ["leaderboard", "benchmark"]),
    ("policy", "provider/policy.json", [*LOAD_POLICY, "rl:provider"]),
    ("training_folder", "training/training.json", ["COMMAND", "--out", "training"]),
    ("schedule", "plan.json", [*LOAD_POLICY, "schedule:plan.json"]),
    ("rubric", "parity.toml", ["judge", ".", "--rubric", "parity.toml"]),
    ("judge_study", "study/study.json", ["judge", "study", *JUDGE, "--offline"]),
    ("judge_study", "study/sealed_labels.json", ["judge", "study", *JUDGE, "--offline"]),
    ("judge_study", "study/judges/*/verdict.json", ["judge", "study", *JUDGE, "--offline"]),
    ("reproduction", "reproduction/reproduction.json", ["COMMAND", "--overwrite"]),
    ("registry", "registry/manifest.json", ["index", "runs", "--out", "registry"]),
    ("registry", "registry/runs.jsonl", ["index", "runs", "--out", "registry"]),
    ("site", "site/evaleco-site.json", ["explore", "runs", "--export", "site"]),
]


def assert_refused(evaleco, arguments, folder):
    if arguments[0] == "COMMAND":
        arguments = [*read_json("command.json"), *arguments[1:]]
    before = checksums(Path(folder)) if Path(folder).is_dir() else None
    result = evaleco(*arguments)
    assert result.code and re.search(rf"version (is )?{NEWER}\b|a newer evaleco", result.err), result.err
    assert before is None or checksums(Path(folder)) == before


@pytest.mark.parametrize(
    ("sample", "file", "arguments"),
    [pytest.param(current_sample(name), *rest, id=f"{name}-{rest[0]}") for name, *rest in READERS],
    indirect=["sample"],
)
def test_a_newer_version_is_refused_and_left_as_it_is(sample, file, arguments, evaleco):
    (path,) = Path().glob(file)
    edit(path, r'(\b(?:format_|registry_|site_)?version"? ?[:=] ?)\d+', rf"\g<1>{NEWER}")
    assert_refused(evaleco, arguments, path.parts[0])


@pytest.mark.parametrize("sample", [current_sample("training_folder")], indirect=True, ids=["unfinished.pt"])
def test_a_newer_checkpoint_is_refused(sample, evaleco):
    import torch

    path = "training/seed_1/unfinished.pt"
    torch.save(torch.load(path, weights_only=True) | {"format_version": NEWER}, path)
    assert_refused(evaleco, ["COMMAND", "--out", "training"], "training")
