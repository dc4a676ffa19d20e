import http.client
import json
import shutil
import socket
import sys
from contextlib import closing
from urllib.parse import urlsplit
from urllib.request import urlopen

import numpy as np
import pytest

from evaleco_env import rollout
from evaleco_env.apps.explorer import examples, hosting
from evaleco_env.apps.explorer.catalogue import run_id
from evaleco_env.apps.explorer.site import build_site
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.errors import ConfigError
from evaleco_env.palette import PROVIDER_COLOURS
from evaleco_env.runs.writer import write_run
from tests.server.command import until_interrupted
from tests.web.sites import HUGE_SEED, ROUNDS, SEEDS, edit, serving, write_study


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return write_study(tmp_path_factory.mktemp("study"))


@pytest.fixture(scope="module")
def site(study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    build_site(study, folder)
    return folder


@pytest.fixture
def tree(study, tmp_path):
    return shutil.copytree(study / "plain", tmp_path / "runs")


def index_of(site):
    return json.loads((site / "data/index.json").read_text())


def setup_with(site, path):
    return next(each for each in index_of(site)["setups"] if path in [run["path"] for run in each["runs"]])


def series_with(site, path):
    return json.loads((site / f"data/setups/{setup_with(site, path)['id']}.json").read_text())["runs"]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_measures_are_those_of_the_same_episodes_in_python(site):
    trace, runs = rollout(seeds=SEEDS, rounds=ROUNDS), series_with(site, "plain/1")
    incidents = (trace.incident_severity > 0).cumsum(axis=1)
    assert incidents.any()
    expected = {
        ("market", "leader_share"): trace.market_share.max(axis=2),
        ("market", "gap"): np.abs(trace.score - trace.satisfaction).mean(axis=2),
        ("market", "score"): trace.score.mean(axis=2),
        ("market", "incidents"): incidents.sum(axis=2),
        ("providers", "share"): trace.market_share.swapaxes(1, 2),
        ("providers", "gap"): (trace.score - trace.satisfaction).swapaxes(1, 2),
        ("providers", "incidents"): incidents.swapaxes(1, 2),
    }
    for (subject, measure), values in expected.items():
        assert np.array([run[subject][measure] for run in runs]) == pytest.approx(values, abs=2e-4)
    last = setup_with(site, "plain/1")["last"]
    assert last["shares"] == pytest.approx(trace.market_share[:, -1].mean(axis=0), abs=1e-4)
    for subject, listed in index_of(site)["measures"].items():
        assert [measure["key"] for measure in listed if not measure["is_study"]] == list(runs[0][subject])


def test_invalid_unfinished_and_repeated_runs_are_listed_but_never_pooled(site):
    runs = [run for setup in index_of(site)["setups"] for run in setup["runs"]]
    faults = {run["path"]: run["fault"] for run in runs if "fault" in run}
    assert faults == {"model/2": "invalid", "killed": "incomplete", "spare copy": "repeat"}
    assert [run["id"] for run in series_with(site, "killed")] == [run_id(f"plain/{seed}") for seed in SEEDS]
    (valid,) = series_with(site, "model/2")
    assert setup_with(site, "model/2")["last"]["gap"] == valid["market"]["gap"][-1]
    assert {path.stem for path in site.glob("data/*.json")} == {"index", *(run["id"] for run in runs)}


def test_a_setup_says_who_played_and_what_was_changed(site):
    assert setup_with(site, "random/1")["players"] == "random as Apex AI"
    assert setup_with(site, "empty_market")["changes"] == ["3 rounds", "enable_consumers=false"]
    closed = setup_with(site, "closed/2")
    assert closed["runs"][-1]["seed"] == str(HUGE_SEED)
    assert closed["providers"][-1] == {"name": "Spark AI", "colour": PROVIDER_COLOURS[5]}
    assert len(closed["providers"]) == 5


def test_runs_in_different_worlds_are_never_pooled(tmp_path):
    for seed, boost in enumerate((0.1, 0.2, 0.2)):
        shock = {"name": "leap", "round": 1, "provider": "Apex AI", "dimensions": ["coding"], "boost": boost}
        write_run(tmp_path / f"runs/{seed}", Scenario.of("baseline", rounds=2, shocks=[shock]), seed)
    build_site(tmp_path / "runs", tmp_path / "site")
    first, second = (setup_with(tmp_path / "site", path) for path in "01")
    assert (len(first["runs"]), len(second["runs"])) == (1, 2)
    assert first["changes"] != second["changes"] and first["changes"][1].startswith("own shocks")
    assert set(first["differences"]) ^ set(second["differences"]) == {"leap.boost=0.1", "leap.boost=0.2"}


def test_a_world_is_told_by_its_file_and_by_what_differs(evaleco, tmp_path, monkeypatch):
    monkeypatch.setattr("evaleco_env.runs.dashboard.page.draw_dashboard", lambda run, path: path.touch())
    (world := tmp_path / "private folder/mine.toml").parent.mkdir()
    world.write_text('rounds = 2\n[providers."Apex AI"]\ncapability = { coding = 0.9 }')
    assert evaleco("run", "--config", world, "--set", "evaluation_lag=1", "--out", "runs/a").code == 0
    build_site(tmp_path / "runs", site := tmp_path / "site")
    setup = setup_with(site, "a")
    assert setup["world_file"] == "mine.toml"
    assert setup["differences"] == ["2 rounds", "evaluation_lag=1", "Apex AI.capability.coding=0.9"]
    assert not [name for name, content in contents(site).items() if b"private folder" in content]


def test_a_site_does_not_say_where_it_was_built(study, site):
    assert not [name for name, content in contents(site).items() if str(study).encode() in content]


def test_a_second_build_reads_what_changed_and_keeps_the_users_files(tree, tmp_path):
    site = tmp_path / "site"
    assert build_site(tree, site).reused == 0
    (site / "CNAME").write_text("mine")
    (site / "data/mine.json").write_text("mine")
    shutil.rmtree(tree / "1")
    write_run(tree / "2", Scenario.of("eu", rounds=2), 2, overwrite=True)
    assert build_site(tree, site).reused == 1
    (site / f"data/{run_id('3')}.json").unlink()
    assert build_site(tree, site).reused == 1

    build_site(tree, tmp_path / "fresh")
    (site / "CNAME").unlink()
    (site / "data/mine.json").unlink()
    assert contents(site) == contents(tmp_path / "fresh")


def test_an_interrupted_build_leaves_the_earlier_site_and_is_carried_on(tree, tmp_path):
    def interrupt(done, total, remark):
        raise KeyboardInterrupt

    site = tmp_path / "site"
    build_site(tree, site)
    before = contents(site)
    (tree / "1").rename(tree / "0")
    with pytest.raises(KeyboardInterrupt):
        build_site(tree, site, interrupt)
    assert before.items() <= contents(site).items()
    assert build_site(tree, site).reused == 3


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("rounds.jsonl", lambda text: "", "no finished round"),
        ("rounds.jsonl", lambda text: "oops\n" + text, "line 1"),
        ("rounds.jsonl", lambda text: text.replace('"market_shares":{', '"market_shares":7,"x":{'), "format"),
        ("metadata.json", lambda text: text.replace('"format_version": 1', '"format_version": 9'), "Upgrade"),
        ("metadata.json", lambda text: text.replace('"policies": {', '"policies": 7, "x": {'), "format"),
    ],
)
def test_a_damaged_run_is_skipped_with_a_warning(tree, evaleco, name, damage, cause):
    path = tree / "2" / name
    path.write_text(damage(path.read_text()))
    result = evaleco("explore", "--export", "site")
    assert result.code == 0 and "Warning: skipped 2." in result.err and cause in result.err
    index = index_of(tree.parent / "site")
    assert [run["path"] for run in index["setups"][0]["runs"]] == ["1", "3"]
    assert [each["path"] for each in index["skipped"]] == ["2"]


def test_a_single_folder_in_the_reference_schema_is_a_tree(tree, tmp_path):
    folder = shutil.copytree(tree / "1", tmp_path / "private_only__eu/seed_7")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps({k: config[k] for k in ("n_rounds", "provider_configs")}))
    (folder / "metadata.json").write_text(json.dumps({"seed": 7, "llm_mode": True, "llm_model": "a-model"}))
    build_site(folder, tmp_path / "site")
    index = index_of(tmp_path / "site")
    assert index["conditions"][0]["groups"] == ["privacy", "regulation"]
    assert index["setups"][0]["players"] == "a-model"


def test_bad_folders_are_refused_and_left_as_they_were(tree, evaleco, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/index.html").write_text("mine")
    build_site(tree, tmp_path / "newer")
    edit(tmp_path / "newer/evaleco-site.json", site_version=2)
    before = contents(tmp_path)
    for arguments, cause in (
        (["--export", "notes"], "holds no explorer site"),
        (["--export", "notes/index.html"], "is a file"),
        (["--export", "newer"], "Upgrade evaleco"),
        (["--export", "site", "--port", 0], "keep one"),
        (["rnus"], "rnus is not a folder"),
        (["rnus", "--export", "site"], "rnus is not a folder"),
        (["notes", "--export", "site"], "no runs under notes"),
    ):
        result = evaleco("explore", *arguments)
        assert result.code == 2 and cause in result.err
    assert contents(tmp_path) == before


@pytest.mark.slow
def test_with_no_runs_it_plays_the_heuristics_and_the_trained_policy_once(evaleco, tmp_path, monkeypatch):
    monkeypatch.setattr(examples, "SEEDS", examples.SEEDS[:1])
    monkeypatch.setattr(examples, "CONDITIONS", examples.CONDITIONS[:1])
    assert "Playing example runs" in evaleco("explore", "--export", "site").out
    players = [setup["players"] for setup in index_of(tmp_path / "site")["setups"]]
    assert players == ["heuristic", "rl:pretrained as Orion Labs"] * 2
    assert {path.name for path in (tmp_path / "runs").iterdir()} == {"examples", "ecosystem_v1.examples"}
    assert "Runs: 4; unchanged: 4" in evaleco("explore", "--examples", "--export", "site").out


def test_the_server_gives_the_site_and_nothing_else(site):
    def get(path, **headers):
        with closing(http.client.HTTPConnection(urlsplit(url).netloc)) as connection:
            connection.request("GET", path, headers=headers)
            response = connection.getresponse()
            return response.status, response.getheader("Content-Type")

    with serving(site) as url:
        assert get("/") == (200, "text/html")
        assert get("/static/dom.js", Host="localhost:1") == (200, "text/javascript")
        assert get("/", Host="elsewhere.example")[0] == 403
        note = f"{run_id('plain/1')}.json"
        assert (site / ".build" / note).is_file()
        for path in ("/data/", f"/.build/{note}", f"/%2ebuild/{note}", "/%00"):
            assert get(path)[0] == 404


def test_a_busy_port_is_an_error_only_if_it_was_asked_for(site, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setattr(hosting, "USUAL_PORT", port)
        with hosting.site_server(site) as server:
            assert server.server_address[0] == "127.0.0.1" and server.server_port != port
        with pytest.raises(ConfigError, match=f"port {port}"):
            hosting.site_server(site, port)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_the_command_serves_opens_a_browser_and_stops_on_an_interrupt(tree, monkeypatch):
    monkeypatch.setenv("BROWSER", "echo opened %s")
    with until_interrupted("explore", tree, "--port", "0") as process:
        url = next(line for line in process.stdout if line.startswith("opened")).split()[1]
        with urlopen(f"{url}data/index.json") as response:
            assert len(json.load(response)["setups"][0]["runs"]) == len(SEEDS)
    assert process.returncode == 0
