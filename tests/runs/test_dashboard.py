import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.image import imread

from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.errors import ConfigError
from evaleco_env.palette import provider_colour
from evaleco_env.runs.dashboard import panels
from evaleco_env.runs.dashboard.page import dashboard, draw_dashboard
from evaleco_env.runs.dashboard.plot import Plot, Roster
from evaleco_env.runs.dashboard.sheet import HALF_CAPITAL, INK, Sheet
from evaleco_env.runs.reader import read_run
from evaleco_env.runs.writer import write_run

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")


def played(folder, condition="baseline", rounds=12, **settings):
    write_run(folder, Scenario.of(condition, rounds=rounds, **settings), 3)
    return read_run(folder)


def texts(sheet):
    return [each.text for each in sheet.texts]


def panel(draw, run):
    draw(plot := Plot(Sheet(600, 400), 80, 60, 460, 240), run, Roster.of(run))
    return plot.sheet


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return played(tmp_path_factory.mktemp("dashboard") / "run")


def test_panels_show_the_stored_numbers(run):
    """As a reader would take them off the axis."""
    assert set("abcdefghi") <= set(texts(dashboard(run)))
    sheet = panel(panels.score_and_satisfaction, run)
    ticks = [each for each in sheet.texts if each.text.startswith("0.") and each.look.colour == INK]
    scale = np.polyfit(
        [each.y + HALF_CAPITAL * each.size for each in ticks], [float(t.text) for t in ticks], 1
    )
    market = [record["consumer_data"] for record in run.rounds]
    score = [
        sum(share * record["scores"][name] for name, share in data["market_shares"].items())
        for record, data in zip(run.rounds, market, strict=True)
    ]
    drawn_score, drawn_satisfaction = (
        np.polyval(scale, path.vertices[:, 1])
        for path, look in sheet.shapes
        if look.colour == INK and len(path) == len(run.rounds)
    )
    np.testing.assert_allclose(drawn_score, score, atol=2e-4)
    np.testing.assert_allclose(drawn_satisfaction, [data["avg_satisfaction"] for data in market])


@pytest.mark.parametrize(
    ("setting", "remark"),
    [
        ("enable_consumers", "This run has no consumers"),
        ("enable_funders", "This run has no funders"),
        ("enable_media", "This run has no media"),
        ("enable_regulators", "This run has no regulator"),
    ],
)
def test_an_absent_actor_is_named(tmp_path, setting, remark):
    drawn = texts(dashboard(played(tmp_path, rounds=2, **{setting: False})))
    assert {text for text in drawn if text.startswith("This run has no")} == {remark}


def test_a_provider_keeps_its_colour_when_another_is_absent(tmp_path):
    sheet = panel(panels.market_share, played(tmp_path, enable_open_source=False, single_benchmark=True))
    colours = [look.fill for _, look in sheet.shapes if look.fill]
    assert colours == [provider_colour(p) for p in (0, 1, 2, 3, 5)]


@pytest.mark.slow
def test_names_stay_text(run, tmp_path):
    name = r"_$\nope{$ <b>"
    text = json.dumps([run.config, run.rounds])
    for old in ("Apex AI", "Coding Evaluation"):
        text = text.replace(old, json.dumps(name)[1:-1])
    config, rounds = json.loads(text)
    renamed = replace(run, config=config, rounds=rounds)
    assert name in texts(dashboard(renamed))
    draw_dashboard(renamed, tmp_path / "d.png")
    draw_dashboard(renamed, tmp_path / "d.svg")
    assert imread(tmp_path / "d.png").shape[:2] == (2080, 3120)


@pytest.mark.slow
def test_replot_draws_a_killed_run_from_its_folder(run, evaleco, tmp_path):
    folder = shutil.copytree(run.folder, tmp_path / "moved")
    (folder / "rounds.jsonl").write_text(json.dumps(run.rounds[0]) + '\n{"round": 1, "sco')
    result = evaleco("replot", folder)
    assert result.code == 0 and "1 of 12 rounds" in result.err
    assert imread(folder / "dashboard.png").std() > 0.1
    assert any("INCOMPLETE" in text for text in texts(dashboard(read_run(folder))))


@pytest.mark.slow
def test_replot_replaces_another_file_only_if_asked(run, evaleco, tmp_path):
    (out := tmp_path / "figure.pdf").write_text("mine")
    assert "is no dashboard" in evaleco("replot", run.folder, "--out", out, "--overwrite").err
    assert out.read_text() == "mine"
    draw_dashboard(run, out)
    assert "--overwrite" in evaleco("replot", run.folder, "--out", out).err
    assert evaleco("replot", run.folder, "--out", out, "--overwrite").code == 0
    assert out.read_bytes().startswith(b"%PDF")


def test_a_failure_leaves_the_old_picture(run, tmp_path):
    (path := tmp_path / "dashboard.png").write_text("old")
    rounds = [{k: v for k, v in record.items() if k != "capability_vectors"} for record in run.rounds]
    with pytest.raises(ConfigError, match="'capability_vectors' is missing"):
        draw_dashboard(replace(run, rounds=rounds), path)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"
