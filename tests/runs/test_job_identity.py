"""Runs, sweeps, the index and the site know what a job was made of, and touch only their own files."""

import json
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

from evaleco_env import ConfigError, read_run, sweep
from evaleco_env.apps.explorer.private import public_policy, without_folders
from evaleco_env.runs.metrics import score_and_matched
from tests.faults import contents

SMALL = {"seeds": [1, 2], "workers": 1}
MODULE = """
from own_levels import RD

def act(observation):
    return {"portfolio": {"rd": RD, "safety": 0.2, "product": 0.1}}
"""


@pytest.fixture(autouse=True)
def no_drawing(request, monkeypatch):
    if "replot" not in request.node.name:
        monkeypatch.setattr("evaleco_env.apps.cli.run._draw", lambda run, path: path.touch())


def plan(rd, path="plan.json"):
    phases = [{"portfolio": {"rd": rd, "safety": 0.9 - rd, "product": 0.1}}]
    stored = {"format": "evaleco schedule", "version": 1, "role": "provider", "phases": phases}
    Path(path).write_text(json.dumps(stored))


@pytest.fixture
def module(evaleco):
    """Writes the user's two modules, as a new process would find them."""

    def write(rd):
        Path("own_policy.py").write_text(MODULE)
        Path("own_levels.py").write_text(f"RD = {rd}")
        shutil.rmtree("__pycache__", ignore_errors=True)  # Python misses an edit within the same second
        for name in ("own_policy", "own_levels"):
            sys.modules.pop(name, None)

    yield write
    write(0)


def edit(path, **changes):
    stored = json.loads(Path(path).read_text()) | changes
    Path(path).write_text(json.dumps({key: value for key, value in stored.items() if value != "gone"}))


def run(evaleco, out, policy="schedule:plan.json", *more):
    result = evaleco("run", "--rounds", 4, "--seat", f"provider_0={policy}", "--out", out, *more)
    assert result.code == 0, result.err


@pytest.mark.parametrize(
    ("key", "other_spelling", "first", "second"),
    [
        ("providers.Apex AI.cost_advantage", "Providers.apex ai.Cost_Advantage", 0.3, 0.9),
        ("providers.Apex AI.capability.safety", "providers.APEX AI.capability.safety", 0.3, 0.9),
        ("evaluation_lag", "Evaluation_Lag", 0, 6),
        ("rounds", "n_rounds", 10, 12),
    ],
)
def test_a_sweep_is_its_resolved_worlds(tmp_path, key, other_spelling, first, second):
    tables = [
        sweep(tmp_path / str(each), settings={other_spelling: each}, **SMALL) for each in (first, second)
    ]
    assert sweep(tmp_path / str(first), settings={key: first}, **SMALL) == tables[0]
    with pytest.raises(ConfigError, match=f"differs in world.{key.partition('.')[0]}"):
        sweep(tmp_path / str(first), settings={other_spelling: second}, **SMALL)
    varied = pd.read_csv(sweep(tmp_path / "varied", vary={other_spelling: [first, second]}, **SMALL))
    assert varied[key].tolist() == [first, first, second, second]
    assert varied.total_gap.tolist() == pd.concat(map(pd.read_csv, tables)).total_gap.tolist()
    with pytest.raises(ConfigError, match="both set and varied"):
        sweep(tmp_path / "both", settings={key: first}, vary={other_spelling: [second]}, **SMALL)


@pytest.mark.parametrize("is_finished", [True, False])
def test_a_sweep_of_version_1_is_known_by_its_rows(tmp_path, is_finished):
    def play(cost, **more):
        settings = {"providers.Apex AI.cost_advantage": cost}
        return sweep(tmp_path, vary={"rounds": [4, 5]}, settings=settings, **SMALL, **more)

    if is_finished:
        play(0.3)
    else:
        with pytest.raises(ZeroDivisionError):
            play(0.3, progress=lambda done, *_: done and 1 / 0)
    edit(tmp_path / "sweep.json", format_version=1, settings={}, worlds="gone", first_world="gone")
    before = contents(tmp_path)
    with pytest.raises(ConfigError, match="different sweep"):
        play(0.9)
    assert contents(tmp_path) == before
    assert len(pd.read_csv(play(0.3))) == 4


def test_a_sweep_notices_an_edit_to_a_module_that_the_policy_imports(evaleco, module):
    command = ("sweep", "--seeds", 2, "--workers", 1, "--seat", "provider_0=own_policy:act", "--out")
    module(0.7)
    assert evaleco(*command, "s").code == evaleco(*command, "s").code == 0
    module(0.1)
    assert "own_levels.py" in evaleco(*command, "s").err
    assert evaleco(*command, "t").code == 0
    assert pd.read_csv("s/table.csv").mean_safety[0] < pd.read_csv("t/table.csv").mean_safety[0]


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_an_edit_during_a_sweep_stops_it_and_keeps_no_row_of_the_new_policy(evaleco, workers):
    job = {"seeds": range(300), "settings": {"rounds": 3}, "policies": {"provider_0": "schedule:plan.json"}}
    plan(0.7)
    with pytest.raises(ConfigError, match=r"plan\.json"):
        sweep("s", workers=workers, progress=lambda *_: plan(0.2), **job)
    assert not list(Path("s").rglob("*.part"))


def test_rerun_refuses_an_edited_policy_and_the_index_keeps_the_two_apart(evaleco):
    plan(0.7)
    run(evaleco, "runs/first")
    assert evaleco("rerun", "runs/first", "--out", "runs/same").code == 0
    plan(0.2)
    for more in ((), ("--seed", 5)):
        result = evaleco("rerun", "runs/first", "--out", "runs/second", *more)
        assert result.code == 2 and "plan.json" in result.err and not Path("runs/second").exists()
    assert evaleco("rerun", "runs/first", "--out", "runs/second", "--allow-edited").code == 0
    assert evaleco("index").code == 0
    variants = pd.read_json("runs/runs.jsonl", lines=True).set_index("path").variant
    assert variants["first"] == variants["same"] != variants["second"]


def test_rerun_refuses_an_edited_module(evaleco, module):
    module(0.7)
    run(evaleco, "first", "own_policy:act")
    module(0.1)
    assert "own_levels.py" in evaleco("rerun", "first", "--allow-import").err


def test_a_run_that_stored_no_digests_is_known_by_its_rounds(evaleco):
    plan(0.7)
    run(evaleco, "first")
    edit("first/config.json", policy_files="gone")
    edit("first/metadata.json", policy_files="gone", variant=read_run("first").variant.rpartition("-")[0])
    assert evaleco("rerun", "first", "--out", "same").code == 0
    plan(0.2)
    assert "the play of schedule:plan.json" in evaleco("rerun", "first", "--out", "second").err


@pytest.mark.parametrize(
    "mine",
    [
        {"rounds.jsonl": "mine", "summary.json": "{}"},
        {"metadata.json": '{"experiment_id": 7}', "config.json": "{}"},
        {"dashboard.png": "mine"},
    ],
)
def test_overwrite_leaves_what_only_looks_like_a_run(evaleco, tmp_path, mine):
    for name, text in mine.items():
        Path(name).write_text(text)
    before = contents(tmp_path)
    assert "has its own" in evaleco("run", "--rounds", 2, "--out", ".", "--overwrite").err
    assert contents(tmp_path) == before


def test_a_run_leaves_another_jobs_record_of_calls(evaleco):
    Path("llm_calls.jsonl").write_text("a sweep's")
    run(evaleco, ".", "random")
    assert Path("llm_calls.jsonl").read_text() == "a sweep's"


@pytest.mark.parametrize("name", ["figure.png", "figure.pdf", "figure.svg"])
def test_replot_replaces_only_a_dashboard(evaleco, monkeypatch, name):
    monkeypatch.setattr("evaleco_env.runs.dashboard.page.PANELS", [("", lambda *_: None)] * 3)
    run(evaleco, "run", "random")
    Path(name).write_text("my paper")
    assert "is no dashboard" in evaleco("replot", "run", "--out", name, "--overwrite").err
    assert Path(name).read_text() == "my paper"
    Path(name).unlink()
    assert [evaleco("replot", "run", "--out", name, *more).code for more in ([], [], ["--overwrite"])] == [
        0,
        2,
        0,
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--seat evaluator=random", "never be used"),
        ("--condition no_regulator --seat regulator=random", "never be used"),
        ("--set verification_audit_cadence=2", "no effect"),
    ],
)
@pytest.mark.parametrize("command", ["run", "sweep"])
def test_what_no_world_of_the_job_uses_is_refused(evaleco, command, arguments, cause):
    assert cause in evaleco(command, *arguments.split(), "--out", "out").err
    assert not Path("out").exists()


def test_what_some_world_uses_is_allowed_and_a_rerun_is_checked_too(evaleco):
    settings, policies = {"verification_audit_cadence": 2, "rounds": 6}, {"regulator": "random"}
    sweep("s", ["no_regulator", "verification_on"], settings=settings, policies=policies, **SMALL)
    run(evaleco, "first", "random")
    assert "no effect" in evaleco("rerun", "first", "--modify", "verification_audit_cadence=2").err


def test_a_site_names_no_folder_and_removes_no_file_of_the_users(evaleco, tmp_path):
    home = tmp_path / "Jo Private"
    home.mkdir()
    for place, (rd, path) in enumerate([(0.7, home / "plan.json"), (0.2, "Jo Private/plan.json")]):
        plan(rd, path)
        run(evaleco, f"runs/{place}", f"schedule:{path}")
    shutil.copytree("runs/0", "runs/damaged")
    edit("runs/damaged/config.json", n_rounds=str(home / "x"))
    assert evaleco("explore", tmp_path / "runs", "--export", "site").code == 0
    for name, content in contents(Path("site")).items():
        assert not any(word in f"{name} {content}" for word in ("Jo Private", tmp_path.name)), name
    players = {each["players"] for each in json.loads(Path("site/data/index.json").read_text())["setups"]}
    assert len(players) == 2 and all(each.startswith("schedule:plan.json #") for each in players)
    Path("site/data/survey-2024010112.json").write_text("mine")
    assert evaleco("explore", "--export", "site").code == 0
    assert Path("site/data/survey-2024010112.json").exists()


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("rl:C:\\Users\\jo\\seed_0\\", "rl:seed_0"),
        ("llm:compatible//home/jo/qwen.gguf[persona=~/a b/p.txt]", "llm:compatible/qwen.gguf[persona=p.txt]"),
        ("llm:compatible/Qwen/Qwen3[base_url=http://lab.example/v1]", "llm:compatible/Qwen/Qwen3"),
        ("mine:Net[path=../jo/a.pt,rd=0.5]", "mine:Net[path=a.pt,rd=0.5]"),
    ],
)
def test_a_policys_public_name(name, shown):
    assert public_policy(name) == shown


def test_paths_leave_free_text_and_all_else_stays():
    cut = [
        "Cannot read /home/Jo B/x/w.pt: gone",
        "at C:\\Users\\jo\\w.pt",
        "model '/srv/jo/w.pt'",
        "rl:/a/b/w.pt",
    ]
    assert json.loads(without_folders(json.dumps(cut))) == [
        "Cannot read w.pt: gone",
        "at w.pt",
        "model 'w.pt'",
        "rl:w.pt",
    ]
    kept = json.dumps(
        ["R&D/safety/product 60/30/10", "a / b / c", "https://a.example/b/c", "</b></i>", "é/ü/x"]
    )
    assert without_folders(kept) == kept


def test_a_reference_run_of_homogeneous_consumers_gets_their_needs(evaleco):
    run(evaleco, "run", "heuristic", "--condition", "homogeneous_consumers")
    stored = score_and_matched(read_run("run"))
    edit("run/config.json", consumer_segments="gone")
    for name, pair in score_and_matched(read_run("run")).items():
        assert pair == pytest.approx(stored[name])
