"""Every table here is made up, in the shape of the real ones."""

from datetime import date

import pytest

from evaleco_env.errors import ConfigError
from evaleco_env.experiments.validation.labs import lab_of
from evaleco_env.experiments.validation.reading import Hints, read_leaderboards
from evaleco_env.experiments.validation.results import Reason
from evaleco_env.experiments.validation.scales import Scale

EPOCH = {
    "model_versions.csv": "\ufeffid,Model,Version release date,Hugging Face developer id,Notes\n"
    'orca-1,Orca,2023-01-15,whales,"two\nlines"\nheron-1,Heron,2024-02-01,,\nundated,,,,\n',
    "benchmarks_runs.csv": "\ufeffid,task,model,Best score (across scorers),started_at,Status\n"
    "a,Quiz,orca-1,0.250,17 November 2025 4:28pm,Success\nb,Quiz,orca-1,0.300,,Success\n"
    "c,Quiz,heron-1,0.900,,Error\nd,Quiz,undated,0.5,,Success\ne,Quiz,stranger,0.5,,Success\n",
    "external_benchmark_essay.csv": "\ufeffid,Name,Shots,Win rate,Tokens,Model version\n"
    "a,Heron,5,77.0%,12,heron-1\nb,Other,5,50.0%,40,\n",
    "other.csv": "city,people\nBern,1\n",
}


@pytest.fixture
def epoch(tmp_path):
    for name, text in EPOCH.items():
        (tmp_path / name).write_text(text, "utf-8")
    return tmp_path


@pytest.fixture
def plain(tmp_path):
    def read(*rows, header="model,benchmark,score,date", **hints):
        (tmp_path / "plain.csv").write_text("\n".join([header, *rows]), "utf-8")
        return read_leaderboards([tmp_path / "plain.csv"], Hints(**hints))

    return read


def scores(boards):
    return [result.score for results in boards.results.values() for result in results]


def test_epochs_files_are_joined_on_release_dates(epoch):
    boards = read_leaderboards([epoch, epoch / "benchmarks_runs.csv"])
    assert boards.results == {
        "essay": [("essay", "heron-1", "", date(2024, 2, 1), 0.77)],
        "Quiz": [("Quiz", "orca-1", "whales", date(2023, 1, 15), 0.3)],
    }
    assert [(account.rows, account.used, account.left_out) for account in boards.accounts] == [
        (5, 1, {Reason.REPEAT: [2], Reason.FAILED_RUN: [4], Reason.NO_DATE: [5], Reason.UNLISTED: [6]}),
        (2, 1, {Reason.NO_MODEL: [3]}),
    ]
    remarks = " ".join(boards.remarks)
    assert "other.csv" in remarks and "taken to be 'Win rate'" in remarks


def test_the_score_column_can_be_named(epoch):
    file = epoch / "external_benchmark_essay.csv"
    assert scores(read_leaderboards([file], Hints(score_columns={file.name: "tokens"}))) == [0.12]
    with pytest.raises(ConfigError, match="Did you mean"):
        read_leaderboards([file], Hints(score_columns={"external_benchmark_esay.csv": "tokens"}))


def test_missing_release_dates_are_asked_for(epoch):
    (epoch / "model_versions.csv").unlink()
    with pytest.raises(ConfigError, match=r"model_versions\.csv"):
        read_leaderboards([epoch])


def test_every_row_of_a_plain_table_is_accounted_for(plain):
    boards = plain(
        *("a,Quiz,50,2024-01-01", "A,QUIZ.,40,2024-01-01", "b,,50,2024-01-01", "c,Quiz,,2024-01-01"),
        *("d,Quiz,high,2024-01-01", "e,Quiz,-3,2024-01-01", "f,Quiz,50,soon", "g,Elo,1200,2024-01-01"),
    )
    assert scores(boards) == [0.5]
    assert boards.accounts[0].left_out == {
        Reason.REPEAT: [3],
        Reason.NO_BENCHMARK: [4],
        Reason.NO_SCORE: [5],
        Reason.BAD_SCORE: [6],
        Reason.OFF_SCALE: [7, 9],
        Reason.BAD_DATE: [8],
    }


@pytest.mark.parametrize("written", [("0.851", "0"), ("85.1", "0"), ("85.1%", "0%")])
def test_scales_give_one_result(plain, written):
    assert scores(plain(f"a,Quiz,{written[0]},2024-01-01", f"b,Quiz,{written[1]},2024-02-01")) == [0.851, 0]


@pytest.mark.parametrize("other", ["b,Quiz,85,2024-02-01", "b,Quiz,85%,2024-02-01", "b,Test,85,2024-02-01"])
def test_mixed_scales_are_asked_about(plain, other):
    rows = ("a,Quiz,0.85,2024-01-01", other)
    with pytest.raises(ConfigError, match=r"line 2: '0.85'.*--scale \"Quiz=percent\""):
        plain(*rows)
    assert scores(plain(*rows, scales={"quiz": Scale.PERCENT})) == [0.0085, 0.85]


@pytest.mark.parametrize(
    ("header", "message"),
    [("model,benchmark,scroe,date", "Is 'scroe' meant"), ("model,benchmark,score,date,labs", "mean 'lab'")],
)
def test_a_misspelt_heading_is_an_error(plain, header, message):
    with pytest.raises(ConfigError, match=message):
        plain("a,Quiz,0.5,2024-01-01", header=header)


def test_labs_come_from_family_names():
    assert [lab_of(model) for model in ("GPT-9", "host/Qwen9", "gpt-j", "orca")] == [
        "OpenAI",
        "Alibaba",
        "",
        "",
    ]
