import json
import re

import pandas as pd
import pytest
from pytest import approx

from evaleco_env import ConfigError, rollout
from evaleco_env.apps.cli.main import main
from evaleco_env.figures.report import Picture, Report, Section, Table, render_report
from evaleco_env.figures.style import new_figure, styled
from evaleco_env.statistics import Estimate, held_out_seeds
from evaleco_env.studies import chosen_studies, sequences
from evaleco_env.studies.common.arms import Results, Setup
from evaleco_env.studies.common.sheets import Sheet
from evaleco_env.studies.report import folder
from evaleco_env.studies.report.page import cautions


def reproduce(out, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["reproduce", "--no-sensitivity", "--out", str(out), *arguments])
    return stop.value.code


@pytest.fixture(autouse=True)
def one_real_pdf(monkeypatch):
    """Embedding fonts is half of a report's cost, so only the figure with the most symbols gets them."""
    real = folder.figure_bytes

    def pdf(figure, kind):
        return real(figure, kind) if "Δg against" in figure.axes[-1].get_title("left") else b""

    monkeypatch.setattr(folder, "figure_bytes", pdf)


@pytest.mark.slow
def test_the_whole_reproduction(tmp_path):
    assert reproduce(tmp_path, "--seeds", "6") == 0
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "too few for reliable intervals" in page and "variation" not in page
    assert all(link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)', page))
    assert page.count("<img") == len(list(tmp_path.glob("figures/*.pdf"))) == 18
    assert b"/FontFile2" in (tmp_path / "figures/privacy_gap.pdf").read_bytes()  # TrueType, not Type 3
    assert "Searches of" not in page and "called searched" not in page
    for table in re.findall(r"tables/\w+\.csv", page):
        assert len(pd.read_csv(tmp_path / table))
    row = (
        pd.read_csv(tmp_path / "tables/ladder_gaps.csv", index_col=[0, 1])
        .loc["Advanced Math"]
        .loc["baseline"]
    )
    assert row["Gap"] == approx(
        rollout("baseline", held_out_seeds(6)).benchmark_gap()["Advanced Math"].mean()
    )
    assert row["Published"] == 0.0403
    assert f"{row['Gap']:.4f}" in page


@pytest.mark.slow
def test_one_seed_of_a_bare_short_game_states_no_direction(tmp_path, monkeypatch):
    monkeypatch.setattr(sequences, "SEQUENCES", list(sequences.SEQUENCES)[:3])  # the rest are more panels
    changes = ["--set", "rounds=2", "--set", "enable_incidents=false", "--seat", "provider_0=random"]
    assert reproduce(tmp_path, "--seeds", "1", *changes) == 0
    page = re.sub(r'src="[^"]*"', "", (tmp_path / "report.html").read_text("utf-8"))
    assert "too few for an interval" in page and "ends before the release" in page
    assert "This is a variation" in page and "provider_0=random" in page
    assert "include the policies that you seated" in page
    assert not re.search(r"\b(rises|falls) (\(|on \d)|\bnan\b|>(held|contradicted)<", page)


@pytest.mark.slow
def test_a_folder_is_replaced_only_when_asked_and_keeps_the_users_files(tmp_path, capsys):
    assert reproduce(tmp_path, "one_run") == 0
    (tmp_path / "figures/mine.pdf").write_text("mine")
    before = (tmp_path / "report.html").read_bytes()
    assert reproduce(tmp_path, "shock", "--seeds", "2") == 2
    assert "--overwrite" in capsys.readouterr().err
    assert (tmp_path / "report.html").read_bytes() == before
    assert reproduce(tmp_path, "shock", "--seeds", "2", "--overwrite") == 0
    assert {path.name for path in tmp_path.glob("figures/*")} == {"mine.pdf", "shock.pdf", "shock.svg"}
    assert json.loads((tmp_path / "reproduction.json").read_text())["studies"] == ["shock"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["lader"], "Did you mean 'ladder'"),
        (["case"], "Did you mean 'cases'"),
        (["--search-budget", "0"], "search budget"),
        (["--seeds", "0"], "from 1 to 5,000"),
        (["--seeds", "5001"], "from 1 to 5,000"),
        (["--set", "rounds=2000"], "at most 100 seeds"),
        (["--set", "evaluation_lagg=1"], "evaluation_lag'"),
        (["--set", "privacy=private_only"], "'ladder'"),
        (["--seat", "provider_0=randm"], "random"),
        (["ladder", "--seat", "evaluator=random"], "would never be used"),
        (["one_run", "--set", "fee_per_submission=5"], "would have no effect"),
        (["ladder", "--set", "fee_per_submission=5"], "would have no effect"),
        (["shock", "--set", "rounds=10"], "would have no effect"),
        (["ladder", "--search-budget", "100"], "would have no effect"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(tmp_path, capsys, arguments, message):
    assert reproduce(tmp_path / "out", *arguments) != 0
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("study", "budget", "warned"), [("sponsorship", 8, 1), ("sponsorship", 2000, 0), ("shock", 8, 0)]
)
def test_a_small_search_is_warned_of_where_there_is_one(study, budget, warned):
    results = Results(Setup(search_budget=budget, sensitivity=False), chosen_studies([study]))
    assert ["Searches of 8 episodes" in each for each in cautions(results)] == [True] * warned


@pytest.mark.parametrize("name", ["report.html", "reproduction.json", "tables/shock_effects.csv"])
def test_a_users_file_in_the_way_is_never_replaced(tmp_path, capsys, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    assert reproduce(tmp_path, "shock", "--seeds", "2", "--overwrite") == 2
    assert name in capsys.readouterr().err and (tmp_path / name).read_text() == "mine"


def test_a_setting_needs_only_one_arm_that_it_changes():
    setup = Setup(settings={"fee_per_submission": 0.02})
    Results(setup, chosen_studies(["ladder", "capture"])).require_effective(prompts=False)
    with pytest.raises(ConfigError, match="fee_per_submission"):
        Results(setup, chosen_studies(["ladder"])).require_effective(prompts=False)


def test_a_file_is_no_folder(tmp_path, capsys):
    (tmp_path / "file").write_text("kept")
    assert reproduce(tmp_path / "file/inner", "--overwrite") == 2
    assert "is a file" in capsys.readouterr().err


def test_names_stay_text_on_the_page_and_in_figures():
    name = '"><script>$\\nosuch$'
    with styled():
        figure, axes = new_figure()
        axes.set_title(name)
    blocks = [name, Table(name, [name], [[name]]), Picture(name, figure)]
    page = render_report(Report(name, name, [Section(name, blocks)]))
    assert "<script" not in page and page.count("&lt;script&gt;") == 10


def test_names_stay_text_in_a_spreadsheet_and_numbers_stay_numbers():
    sheet = Sheet("name", ["Who", "Gap"], [["=1+1", Estimate(-0.5, float("nan"), float("nan"))]])
    assert sheet.csv().decode("utf-8-sig") == "Who,Gap,Gap low,Gap high\n'=1+1,-0.5,,\n"


def test_nested_values_become_rows_or_columns():
    values = {"a": {"x": 1, "y": 2}, "b": {"x": 3, "y": 4}}
    assert Sheet.long("", [], {("k", 0): values}).rows[-1] == ["k", 0, "b", "y", 4]
    wide, columns = Sheet.wide("", ["Key"], values), Sheet.columns("", "Key", values)
    assert [wide.header, *wide.rows] == [["Key", "x", "y"], ["a", 1, 2], ["b", 3, 4]]
    assert [columns.header, *columns.rows] == [["Key", "a", "b"], ["x", 1, 3], ["y", 2, 4]]
