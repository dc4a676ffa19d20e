import json
import sys

import numpy as np
import pandas as pd
import pytest

from evaleco_env import Config, ConfigError, rollout
from evaleco_env.errors import MissingExtraError
from evaleco_env.evaluation.sweep import sweep
from evaleco_env.games.common.measures import measured
from evaleco_env.runs.reader import read_run

CONSTANT = "constant[rd=0.7,safety=0.2,product=0.1]"
SMALL = {"seeds": range(600), "settings": {"rounds": 3}, "workers": 1}  # three batches


class Stop(Exception):
    pass


def interrupt(folder, after):
    def progress(done, total, remark):
        if done >= after:
            raise Stop

    with pytest.raises(Stop):
        sweep(folder, progress=progress, **SMALL)


def test_each_row_is_its_rollout(evaleco):
    result = evaleco(
        *("sweep", "--out", "s", "--condition", "private_only,no_regulator", "--seeds", "7,2-3"),
        *("--vary", "evaluation_lag=0,2", "--seat", f"provider_0=heuristic,{CONSTANT}"),
        *("--set", "rounds=8", "--workers", 1),
    )
    assert result.code == 0 and "24 of 24" in result.err and "table.csv" in result.out
    table = pd.read_csv("s/table.csv")
    keys = ["condition", "evaluation_lag", "policy_provider_0"]
    cells = table.groupby(keys, sort=False)
    assert [key for key, _ in cells] == [
        (condition, lag, policy)
        for condition in ("private_only", "no_regulator")
        for lag in (0, 2)
        for policy in ("heuristic", CONSTANT)
    ]
    for (condition, lag, policy), rows in cells:
        trace = rollout(condition, [7, 2, 3], {"provider_0": policy}, rounds=8, evaluation_lag=lag)
        expected = {
            "seed": [7, 2, 3],
            **measured(trace),
            **{f"gap_{name}": gaps for name, gaps in trace.benchmark_gap().items()},
            **{
                f"mean_share_{n}": trace.market_share[..., p].mean(1)
                for p, n in enumerate(trace.provider_names)
            },
        }
        assert set(rows.dropna(axis=1, how="all")) == {*keys, *expected}
        for name, values in expected.items():
            np.testing.assert_allclose(rows[name], values, atol=1e-12, rtol=0)


def test_an_absent_provider_has_no_share(tmp_path):
    table = pd.read_csv(sweep(tmp_path, seeds=[1], vary={"enable_open_source": [True, False]}, workers=1))
    assert table.enable_open_source.tolist() == [True, False]
    assert table.filter(like="mean_share_").count(axis=1).tolist() == [6, 5]


def test_numpy_values_and_listed_seeds_are_the_same_sweep(tmp_path):
    sweep(tmp_path, seeds=np.arange(2), vary={"rounds": np.array([2, 3])}, workers=1)
    heard = []
    sweep(tmp_path, seeds=range(2), vary={"rounds": [2, 3]}, progress=lambda *news: heard.append(news))
    assert heard == [(4, 4, "already finished")]


def test_resuming_plays_only_what_is_missing_or_damaged(tmp_path):
    whole = sweep(tmp_path / "whole", **SMALL)
    interrupt(tmp_path / "cut", after=512)
    assert not (tmp_path / "cut/table.csv").exists()
    part = min((tmp_path / "cut/unfinished").iterdir())
    part.write_bytes(part.read_bytes()[:-9])
    heard = []
    resumed = sweep(tmp_path / "cut", progress=lambda done, *_: heard.append(done), **SMALL)
    assert heard == [256, 512, 600]
    assert resumed.read_bytes() == whole.read_bytes()
    assert sorted(path.name for path in resumed.parent.iterdir()) == ["sweep.json", "table.csv"]


@pytest.mark.parametrize(
    "change",
    [
        {"conditions": "private_only"},
        {"seeds": range(601)},
        {"settings": {"rounds": 4}},
        {"vary": {"evaluation_lag": [0]}},
        {"policies": {"provider": "random"}},
        {"config": {"sigma_prior": 0.2}},
        {"run_folders": True},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_different_sweep_is_refused(tmp_path, change):
    interrupt(tmp_path, after=1)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    cause = {"settings": r"world.rounds \(was 3, now 4", "config": "world.sigma_prior"}
    with pytest.raises(ConfigError, match=f"differs in {cause.get(*[next(iter(change))] * 2)}"):
        sweep(tmp_path, **{**SMALL, **change})
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"format_version": 3}, "format_version 3"),
        ({"environment": "ecosystem_v9"}, "environment"),
        ({}, "holds no sweep"),
    ],
)
def test_a_manifest_that_cannot_be_continued(tmp_path, edit, message):
    interrupt(tmp_path, after=1)
    manifest = tmp_path / "sweep.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | edit) if edit else "{")
    with pytest.raises(ConfigError, match=message):
        sweep(tmp_path, **SMALL)


def test_other_files_are_left_alone(tmp_path):
    (tmp_path / "table.csv").write_text("mine")
    for out, message in ((tmp_path, "not empty"), (tmp_path / "table.csv", "is a file")):
        with pytest.raises(ConfigError, match=message):
            sweep(out, **SMALL)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_folder_takes_one_sweep_at_a_time(tmp_path):
    with pytest.raises(ConfigError, match="Another process"):
        sweep(tmp_path, progress=lambda *_: sweep(tmp_path, **SMALL), **SMALL)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--condition baseline,privat_only", "Did you mean 'private_only'"),
        ("--condition public_only,full_ecosystem", "appears 2 times"),
        ("--condition baseline,,public_only", "empty entry"),
        ("--vary evaluation_lg=1,2", "Did you mean 'evaluation_lag'"),
        ("--vary evaluation_lag=1,-2", "evaluation_lag=-2"),
        ("--vary sigma_prior=0,0.0", "appears 2 times"),
        ("--vary sigma_prior=0,05", "with points"),
        ("--vary rounds=3,4 --set rounds=5", "both set and varied"),
        ("--vary rounds", "expects something like"),
        ("--seat provider_0=heuristic,randm", "Did you mean 'random'"),
        ("--seat provider_0=constant[rd=1", "unmatched bracket"),
        ("--seat regulator_0=random --condition baseline,no_regulator", "In no_regulator"),
        ("--seeds 0", "no seeds"),
        ("--seeds 10,000", "expects a count"),
        ("--seeds 9-3", "backwards"),
        ("--seeds 1-5,4", "seed 4 appears"),
        ("--seeds 99999999999999999999999", "at most 10,000,000"),
        ("--seeds 6000000 --vary rounds=3,4", "12,000,000 runs"),
        ("--seeds 100001 --run-folders", "100,000"),
        ("--workers 0", "from 1 to"),
        ("--workers 2 --scheduler tcp://127.0.0.1:1", "not both"),
        ("--scheduler tcp://", "looks like"),
        ("--scheduler tcp://127.0.0.1:abc", "looks like"),
        ("--scheduler http://127.0.0.1:1", "looks like"),
        ("--config absent.toml", "absent.toml"),
    ],
)
def test_bad_input_is_refused_before_any_work(evaleco, tmp_path, arguments, message):
    result = evaleco("sweep", "--out", "s", *arguments.split())
    assert result.code == 2 and message in result.err
    assert not (tmp_path / "s").exists()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"seeds": 100}, "range"),
        ({"seeds": {1, 2}}, "no order"),
        ({"policies": {"provider": [print]}}, "by name"),
        ({"vary": {"rounds": range(2, 200), "evaluation_lag": range(200)}}, "limit is 10,000"),
    ],
)
def test_bad_arguments(tmp_path, keywords, message):
    with pytest.raises(ConfigError, match=message):
        sweep(tmp_path, **{"seeds": [1], **keywords})


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(MissingExtraError, match="cluster"):
        sweep(tmp_path, seeds=[1], scheduler="tcp://127.0.0.1:1")


def test_users_names_stay_text(tmp_path):
    name, config = '=1+1,"é"/../../..', Config()
    first = config.benchmarks[0].name
    world = config.replace(
        rounds=2,
        providers=(config.providers[0].replace(name=name), *config.providers[1:]),
        benchmarks=(*config.benchmarks[:-1], config.benchmarks[-1].replace(name=name)),
        benchmark_sequence=(),
    )
    out = tmp_path / "s"
    vary = {"opening_benchmarks": [[first, name]], "capability_shift": [-0.1]}
    table = pd.read_csv(sweep(out, seeds=[1], config=world, vary=vary, run_folders=True))
    assert table[[f"mean_share_{name}", f"gap_{name}"]].notna().all(axis=None)
    assert not any(column.startswith("=") for column in table)
    assert json.loads(table.opening_benchmarks[0]) == [first, name] and table.capability_shift[0] == -0.1
    assert list(tmp_path.glob("s/runs/*/seed_1")) == [out / table.run_folder[0]]


@pytest.mark.slow
def test_run_folders_hold_the_runs_of_the_table(evaleco, tmp_path):
    (tmp_path / "world.toml").write_text("rounds = 5\n")
    assert evaleco("sweep", "--out", "s", "--seeds", 2, "--config", "world.toml", "--run-folders").code == 0
    table = pd.read_csv("s/table.csv")
    assert table.seed.tolist() == [1, 2]
    for row in table.itertuples():
        folder = tmp_path / "s" / row.run_folder
        assert read_run(folder).complete and len(list(folder.iterdir())) == 7
        rounds = (folder / "rounds.jsonl").read_text().splitlines()
        shares = json.loads(rounds[-1])["consumer_data"]["market_shares"].values()
        assert len(rounds) == 5
        assert sum(share**2 for share in shares) == pytest.approx(row.hhi_final, abs=1e-4)


def test_rows_tell_of_a_file_that_no_digest_finds(evaleco, tmp_path):
    (tmp_path / "hidden_weights.py").write_text(
        "import random\n"
        "def reads(observation):\n"
        "    return {'portfolio': {'rd': float(open('w' + 'eight').read())}}\n"
        "def draws(observation):\n"
        "    return {'portfolio': {'rd': random.uniform(0.2, 0.7)}}\n"
    )

    def swept(name, weight):
        (tmp_path / "weight").write_text(str(weight))
        flags = f"--out {name} --seeds 2 --set rounds=4 --workers 1 --seat provider_0=hidden_weights:{name}"
        return evaleco("sweep", *flags.split())

    for name in ("reads", "draws"):
        assert swept(name, 0.2).code == 0 and "already finished" in swept(name, 0.2).err
    assert "different sweep" in swept("reads", 0.7).err
