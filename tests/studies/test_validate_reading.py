"""Every table here is made up, in the shape of the real ones."""

from datetime import date
from itertools import permutations

import pytest

from evaleco_env.errors import ConfigError
from evaleco_env.storage.spreadsheet_cells import DecimalMark
from evaleco_env.studies.validation import findings, reading
from evaleco_env.studies.validation.labs import lab_of
from evaleco_env.studies.validation.reading import Hints, read_leaderboards
from evaleco_env.studies.validation.results import Reason
from evaleco_env.studies.validation.scales import OTHER, PERCENT

EPOCH = {
    "model_versions.csv": "\ufeffid,Model,Version release date,Hugging Face developer id,Notes\n"
    'orca-1,Orca,2023-01-15,whales,"two\nlines"\nheron-1,Heron,2024-02-01,,\nundated,,,,\n',
    "benchmarks_runs.csv": "\ufeffid,task,model,Best score (across scorers),started_at,Status\n"
    "a,Quiz,orca-1,0.250,17 November 2025 4:28pm,Success\nb,Quiz,orca-1,0.300,,Success\n"
    "c,Quiz,heron-1,0.900,,Error\nd,Quiz,undated,0.5,,Success\ne,Quiz,stranger,0.5,,Success\n",
    "external_benchmark_essay.csv": "\ufeffid,Name,Shots,Win rate,Tokens,Model version\n"
    "a,Heron,5,77.0%,12,heron-1\nb,Other,5,50.0%,40,\n",
    "other.csv": "city,people\nBern,1\n",
    "flags.csv": "benchmark,is_math,benchmark_release_date\nQuiz,TRUE,2020/01/02\n",
    "students.csv": "model,distilled\norca-1,TRUE\n",
    "all_models.csv": 'Model,Task,Organization,Publication date,Parameters\n"Orca" 1,Chat,Whales,2023,7,7\n',
    "README.md": "# Results\n\n| File | Holds |\n",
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


@pytest.fixture
def outside(epoch):
    def read(name, header, cells, **hints):
        path = epoch / f"external_benchmark_{name}.csv"
        path.write_text(f"Model version,{header}\norca-1,{cells}\n")
        return read_leaderboards([path], Hints(**hints))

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
    (skipped,) = boards.remarks
    assert ": README.md, all_models.csv, flags.csv, other.csv, students.csv." in skipped


def test_a_shells_pattern_reads_like_the_folder(epoch):
    assert read_leaderboards(sorted(epoch.iterdir(), reverse=True)) == read_leaderboards([epoch])


def test_a_named_table_without_scores_is_refused_outside_epochs_folder(plain, tmp_path):
    plain("a,Quiz,0.5,2024-01-01")
    (tmp_path / "mine.csv").write_text("Modell,Ergebnis\na,1\n")
    with pytest.raises(ConfigError, match=r"mine\.csv has no column 'model'"):
        read_leaderboards(tmp_path.iterdir())


def test_a_damaged_leaderboard_in_epochs_folder_is_not_skipped(epoch):
    (epoch / "external_benchmark_essay.csv").write_text("Modle version,Score\norca-1,50%\n")
    with pytest.raises(ConfigError, match=r"external_benchmark_essay\.csv has no column"):
        read_leaderboards([epoch])


def test_the_order_of_files_and_rows_plays_no_part(tmp_path):
    versions = "id,Version release date,Hugging Face developer id"
    tables = {
        "a/model_versions.csv": [versions, "orca,2023-01-01,whales", "ORCA,2023-01-01,", "orca,,"],
        "b/model_versions.csv": [versions, "heron,2024-01-01,birds"],
        "a/quiz.csv": ["Model version,Score", "orca,50%"],
        "b/Quiz.csv": ["Model version,Score", "heron,60%"],
        "c/plain.csv": [
            "model,benchmark,score,date,lab",
            "x,QUIZ,0.5,2024-05-01,",
            "x,quiz,0.5,2024-05-01,Lab",
        ],
    }
    seen = []
    for step in (1, -1):
        for name, (header, *rows) in tables.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text("\n".join([header, *rows[::step]]))
        for paths in permutations(tmp_path / name for name in list(tables)[2:]):
            boards = read_leaderboards(paths)
            seen.append((boards.results, findings.row_listings(boards)[0]))
    assert all(each == seen[0] for each in seen)
    assert [(row.model, row.lab) for row in seen[0][0]["QUIZ"]] == [
        ("orca", "whales"),
        ("heron", "birds"),
        ("x", "lab"),
    ]


def test_two_release_dates_for_one_model_are_refused(epoch):
    with (epoch / "model_versions.csv").open("a") as file:
        file.write("Heron-1,Heron,2024-03-01,,\n")
    with pytest.raises(ConfigError, match="released on 2024-02-01 and 2024-03-01"):
        read_leaderboards([epoch])


@pytest.mark.parametrize(
    ("name", "header", "cells", "expected"),
    [
        ("metr", "CI_high,Time horizon,average_score", "90,45,0.4", [0.4]),
        ("cadeval", "Total tasks,Overall pass (%),Render (%)", "50,40%,90%", [0.4]),
        ("fictionlivebench", "0 token score,120k token score", "100%,40%", [0.4]),
        ("the_agent_company", "% Score,% Resolved", "50%,40%", [0.4]),
        ("lech_mazur_writing", "Mean score", "8.5", []),
        ("new", "Cost per run,Lines,Accuracy", "0.5,70,40%", [0.4]),
        ("new", "Accuracy SE,Accuracy mean,Shots", "2%,40%,5", [0.4]),
    ],
)
def test_the_score_is_the_headline_figure(outside, name, header, cells, expected):
    assert scores(outside(name, header, cells)) == expected


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Easy,Hard", "90%,40%"),
        ("Easy score,Hard", "0.9,0.4"),
        ("Score,Overall", "90,40"),
        ("% Score,% Resolved", "50%,40%"),
        ("Accuracy,EM", "0.5,0.4"),
        ("Task success,Step accuracy", "0.4,0.9"),
        ("Duration", "40"),
        ("Error rate", "40%"),
    ],
)
def test_a_doubtful_score_column_is_asked_for(outside, header, cells):
    with pytest.raises(ConfigError, match=r'--score-column "external_benchmark_new\.csv=COLUMN"'):
        outside("new", header, cells)


def test_a_named_column_is_told_from_one_that_differs_in_punctuation(outside):
    hint = {"external_benchmark_new.csv": "% score"}
    assert scores(outside("new", "Score,% Score", "90,40", score_columns=hint)) == [0.4]


def test_epochs_submitters_and_dates_of_submission_are_not_used(outside, epoch):
    boards = outside("new", "Score,Organization,Date", "40%,A university,2025-06-01")
    assert boards.results["new"] == [("new", "orca-1", "whales", date(2023, 1, 15), 0.4)]
    (epoch / "model_versions.csv").unlink()
    with pytest.raises(ConfigError, match="no release dates"):
        outside("new", "Score,Date", "40%,2025-06-01")


def test_a_decimal_comma_for_other_files_leaves_epochs_alone(outside):
    assert scores(outside("new", "Score", "88.000", decimal=DecimalMark.COMMA)) == [0.88]


@pytest.mark.parametrize("heading", ["Organization", "provider"])
def test_an_organisation_is_the_lab_only_where_the_models_bear_it_out(plain, heading):
    def labs(first, **hints):
        rows = f"gemini-9,Quiz,0.5,2024-01-01,{first}", "orca,Quiz,0.6,2024-02-01,Whales"
        boards = plain(*rows, header=f"model,benchmark,score,date,{heading}", **hints)
        return [result.lab for result in boards.results["Quiz"]]

    assert labs("Google DeepMind") == ["google", "whales"]
    for doubtful in ("A university", ""):
        with pytest.raises(ConfigError, match=r'ambiguous.*--lab-column "plain.csv=COLUMN"'):
            labs(doubtful)
    assert labs("A university", lab_columns={"plain.csv": "none"}) == ["google", ""]
    assert labs("A university", lab_columns={"plain.csv": heading}) == ["a university", "whales"]


def test_a_models_best_part_does_not_stand_for_its_score(plain):
    rows = "a,Quiz,0.5,2024-01-01,private", "a,Quiz,0.9,2024-01-01,public"
    with pytest.raises(ConfigError, match="line 3: 'public' is a second split"):
        plain(*rows, header="model,benchmark,score,date,split")


def test_ratings_and_scores_past_100_are_not_taken_for_percentages(plain):
    marks = "a,Quiz,6.5,2024-01-01", "b,Quiz,8,2024-02-01"
    with pytest.raises(ConfigError, match=r"line 3: '8'.*--scale \"Quiz=10\""):
        plain(*marks)
    assert scores(plain(*marks, scales={"Quiz": 10})) == [0.65, 0.8]
    assert scores(plain(*marks, scales={"Quiz": OTHER})) == []
    with pytest.raises(ConfigError, match=r"line 4: '137'.*--scale \"Quiz=other\""):
        plain(*marks, "c,Quiz,137,2024-03-01")


def test_a_scale_that_could_not_be_honoured_is_refused(plain):
    with pytest.raises(ConfigError, match="is a percentage, against --scale"):
        plain("a,Quiz,50%,2024-01-01", scales={"Quiz": 10})
    with pytest.raises(ConfigError, match="twice"):
        plain("a,Quiz,50,2024-01-01", scales={"Quiz": PERCENT, "quiz": OTHER})


def test_too_much_input_is_refused(plain, epoch, monkeypatch):
    with pytest.raises(ConfigError, match="limit of 1,000 benchmarks"):
        plain(*(f"a,Quiz {n},0.5,2024-01-01" for n in range(1001)))
    monkeypatch.setattr(reading, "MOST_BYTES", 300)
    with pytest.raises(ConfigError, match="in all"):
        read_leaderboards([epoch])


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
    assert scores(plain(*rows, scales={"quiz": PERCENT})) == [0.0085, 0.85]


@pytest.mark.parametrize(
    ("header", "message"),
    [("model,benchmark,scroe,date", "Is 'scroe' meant"), ("model,benchmark,score,date,labs", "--lab-column")],
)
def test_a_misspelt_heading_is_an_error(plain, header, message):
    with pytest.raises(ConfigError, match=message):
        plain("a,Quiz,0.5,2024-01-01" + ",Whales" * ("labs" in header), header=header)


@pytest.mark.parametrize(
    ("model", "uploader", "lab"),
    [
        ("GPT-9", "", "openai"),
        ("host/Qwen9", "Qwen", "alibaba"),
        ("gpt-j", "", ""),
        ("orca", "meta-llama", "meta"),
        ("Llama-9-Tulu", "allenai", "allenai"),
        ("Llama-9-Nemotron", "", ""),
        ("Llama-9", "someone", ""),
    ],
)
def test_labs_come_from_family_names_and_uploaders(model, uploader, lab):
    assert lab_of(model, uploader) == lab


@pytest.mark.parametrize("header", ["date,release date", "release date,date"])
def test_a_model_is_dated_by_its_release_and_not_by_its_evaluation(tmp_path, header):
    days = ",".join("2025-06-01" if name == "date" else "2023-02-01" for name in header.split(","))
    (path := tmp_path / "scores.csv").write_text(f"model,benchmark,score,{header}\norca,Quiz,0.5,{days}\n")
    assert [each.day for each in read_leaderboards([path]).results["Quiz"]] == [date(2023, 2, 1)]
