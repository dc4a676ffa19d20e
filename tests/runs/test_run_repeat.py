import json
from pathlib import Path

import pytest

from evaleco_env import CONDITIONS
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.errors import ConfigError
from evaleco_env.runs.files import RUN_FILES
from evaleco_env.runs.reader import read_run
from evaleco_env.runs.repeat import read_repeat
from evaleco_env.runs.writer import write_run

OURS_ALONE = ("format_version", "env_version", "evaleco_version", "condition", "policies", "world", "derived")
OURS_ALONE += ("consumer_segments", "privacy", "regulator_preset", "enable_open_source", "initial_market")


def stored(folder, condition="baseline", change=None, **settings):
    write_run(folder, Scenario.of(condition, **{"rounds": 3} | settings), 7)
    config = json.loads((folder / "config.json").read_text())
    if change:
        change(config)
        (folder / "config.json").write_text(json.dumps(config))
    return folder


def rounds_of(folder):
    return Path(folder, "rounds.jsonl").read_bytes()


@pytest.mark.parametrize("condition", CONDITIONS)
def test_every_condition_comes_back_exactly(tmp_path, condition):
    repeat = read_repeat(stored(tmp_path, condition), {})
    assert repeat.scenario.config == Scenario.of(condition, rounds=3).config
    assert (repeat.scenario.condition, repeat.seed, repeat.remarks) == (condition, 7, [])


def test_a_setting_that_overrode_its_condition_comes_back(tmp_path):
    repeat = read_repeat(stored(tmp_path, "evaluator_capture", max_eval_submissions=10), {})
    assert repeat.scenario.config.max_eval_submissions == 10


@pytest.mark.slow
def test_rerun_gives_identical_rounds_from_the_config_alone(evaleco):
    Path("world.toml").write_text('[providers."Apex AI"]\ncost_advantage = 0.123456789\n')
    world = ["--config", "world.toml", "--set", "evaluation_lag=2", "--condition", "baseline_randomized"]
    assert evaleco("run", *world, "--seat", "funder=random", "--out", "a").code == 0
    assert {file.name for file in Path("a").iterdir()} == set(RUN_FILES)
    Path("world.toml").unlink()
    Path("a/config.json").rename("config.json")
    assert evaleco("rerun", "config.json", "--out", "b").code == 0
    assert rounds_of("b") == rounds_of("a")
    assert evaleco("rerun", "b", "--seed", 2, "--modify", "n_rounds=4", "--out", "c").code == 0
    assert (read_run("c").seed, len(read_run("c").rounds)) == (2, 4)


@pytest.mark.slow
def test_different_runs_do_not_meet_in_the_tree(evaleco):
    Path("world.toml").write_text("rounds = 3\nevaluation_lag = 1\n")
    variants = ["--rounds 3", "--config world.toml", "--rounds 3 --seat provider_0=random"]
    for variant in [
        *variants,
        "--rounds 3 --seat provider_1=random",
        "--rounds 3 --set enable_consumers=false",
    ]:
        assert evaleco("run", *variant.split()).code == 0
    assert len(list(Path("runs").glob("sandbox/*/baseline-*/seed_1"))) == 5
    assert "already holds a run" in evaleco("run", "--set", "rounds=3").err
    assert evaleco("rerun", next(Path("runs").glob("*/custom/*/*"))).code == 0
    assert len(list(Path("runs").glob("reruns/custom/*/seed_1"))) == 1


def test_a_change_that_undoes_a_condition_renames_the_run(tmp_path):
    changes = {"privacy": "iid_holdout", "enable_funders": False, "benchmark_introduction_cooldown": 6}
    repeat = read_repeat(stored(tmp_path, "private_only+no_media"), changes)
    assert repeat.scenario.condition == "iid_holdout+no_media"
    assert repeat.scenario.config.benchmark_introduction_interval == 6
    assert "private_only" in repeat.remarks[0]


def test_edits_to_the_file_are_honoured(tmp_path):
    def change(config):
        config.update(n_rounds=9, seed=11, evaluation_lag=0)
        config["world"]["providers"][0]["cost_advantage"] = 0.5

    repeat = read_repeat(stored(tmp_path, change=change), {})
    config = repeat.scenario.config
    assert (config.rounds, repeat.seed, config.evaluation_lag, config.providers[0].cost_advantage) == (
        9,
        11,
        0,
        0.5,
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-8"])
def test_saving_the_file_another_way_is_no_edit(tmp_path, encoding):
    file = stored(tmp_path) / "config.json"
    text = file.read_text().replace(".0,\n", ",\n")
    file.write_text(text, encoding=encoding, newline="\r\n")
    assert read_repeat(file, {}).scenario.config == Scenario.of(rounds=3).config


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda config: config["provider_configs"][0].update(cost_advantage=0.5), "world.providers"),
        (lambda config: config["benchmark_sequence"].pop(), "world.benchmark_sequence"),
        (lambda config: config.pop("funder_configs"), "world.funders"),
        (lambda config: config.update(benchmark_introduction_cooldown=8), "introduction_interval"),
        (lambda config: config.update(condition="private_only"), "condition was edited"),
        (lambda config: config.update(evaluation_lg=0), "'evaluation_lag'"),
        (lambda config: config.update(n_rounds=10**6), "2000"),
        (lambda config: config.update(seed="x"), "seed must be"),
        (lambda config: config.update(format_version=2), "format_version 2"),
        (lambda config: config.update(env_version="ecosystem_v9"), "ecosystem_v9"),
        (lambda config: config.pop("world"), "world is missing"),
        (lambda config: config["policies"].update(provder_0="heuristic"), "'provider'"),
    ],
)
def test_other_edits_are_refused_with_the_cause(tmp_path, change, message):
    with pytest.raises(ConfigError, match=message):
        read_repeat(stored(tmp_path, change=change), {})


@pytest.mark.parametrize(
    ("key", "message"), [("evaluation_lg", "'evaluation_lag'"), ("verbose", "no effect")]
)
def test_a_modification_is_never_ignored(tmp_path, key, message):
    with pytest.raises(ConfigError, match=message):
        read_repeat(stored(tmp_path), {key: 1})


@pytest.mark.slow
def test_a_stored_policy_imports_code_only_if_allowed(evaleco):
    Path("marking.py").write_text("open('imported', 'w').close()\ndef act(observation):\n    return 0\n")
    stored(Path("a"), change=lambda config: config["policies"].update(regulator_0="marking:act"))
    assert "--allow-import" in evaleco("rerun", "a", "--out", "b").err
    assert not Path("imported").exists() and not Path("b").exists()
    assert evaleco("rerun", "a", "--out", "b", "--allow-import").code == 0
    assert Path("imported").exists()


def as_the_reference_model_writes_it(config):
    for key in OURS_ALONE:
        del config[key]
    config.update(verbose=True, benchmark_noise=0.08)
    config["provider_configs"][0]["innate_traits"] = "bold"
    for shock in config["exogenous_shocks"] or ():
        shock["type"] = "deepseek_r1"
        shock["params"] = {key: shock["params"][key] for key in ("target_pct_of_leader", "dims")}


@pytest.mark.parametrize(
    "condition",
    ["baseline", "s5_aligned_private_only", "iid_holdout_eu", "dynamic_evaluator", "ev1_deepseek_shock"],
)
def test_a_reference_config_gives_the_same_world(tmp_path, condition):
    folder = tmp_path / condition / "seeds" / "seed_7"
    repeat = read_repeat(stored(folder, condition, as_the_reference_model_writes_it, rounds=28), {})
    write_run(tmp_path / "again", repeat.scenario, repeat.seed)
    assert rounds_of(tmp_path / "again") == rounds_of(folder)
    assert repeat.scenario.condition == Scenario.of(condition).condition
    assert "verbose" in repeat.remarks[1] and "provider_configs.innate_traits" in repeat.remarks[1]


def test_a_reference_run_of_language_models_is_not_passed_off_as_repeated(tmp_path):
    (tmp_path / "config.json").write_text('{"n_rounds": 5, "llm_mode": true}')
    with pytest.raises(ConfigError, match="llm_mode=false"):
        read_repeat(tmp_path, {})
    assert read_repeat(tmp_path, {"llm_mode": False}).scenario.condition == "public_only"
