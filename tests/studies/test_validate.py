from datetime import date
from pathlib import Path

import numpy as np
import pytest

from evaleco_env import rollout
from evaleco_env.figures.report import Report, write_report
from evaleco_env.studies.validation.measures import History, Splits, record_gaps
from evaleco_env.studies.validation.real import real_side
from evaleco_env.studies.validation.results import Result
from evaleco_env.studies.validation.simulated import RECORDED, simulated_side
from evaleco_env.studies.validation.verdicts import Comparison


def monthly(name, scores, lab=""):
    return [Result(name, f"m{m}", lab, date(2023 + m // 12, m % 12 + 1, 5), s) for m, s in enumerate(scores)]


def write_table(benchmarks):
    rows = [row for name, scores in benchmarks.items() for row in monthly(name, scores)]
    lines = [f"{row.model},{row.benchmark},{row.score:.4f},{row.day}" for row in rows]
    Path("real.csv").write_text("\n".join(["model,benchmark,score,date", *lines]))


def test_small_gains_add_up_to_a_record():
    best = 0.5 + 0.004 * np.arange(8)
    assert record_gaps(best, 0.01) == [3, 3]
    assert record_gaps(best, 0) == [1] * 7
    assert record_gaps(np.array([0.56, 0.56, 0.57]), 0.01) == [2]


def test_progress_and_saturation():
    levelling = History("", np.minimum(0.03 * np.arange(25), 0.3), [])
    assert levelling.progress() == pytest.approx(15)
    assert levelling.months_to_saturation() == 15
    assert History("", 0.03 * np.arange(25), []).months_to_saturation() == np.inf


def test_progress_alone_correlates_splits_but_not_at_equal_dates():
    month, wobble = np.arange(20), 0.01 * (-1) ** np.arange(20)
    splits = Splits("", 0.03 * month + wobble, 0.03 * month - wobble, month)
    assert splits.correlation() > 0.99
    assert splits.correlation_at_equal_dates() == pytest.approx(-1)


@pytest.mark.parametrize(
    ("real", "simulated", "is_correlation", "verdict"),
    [
        ([9, 10, 50], [15], False, "agrees"),
        ([9, 10, 50], [16], False, "disagrees: simulated is higher"),
        ([9, 10, 50], [6], False, "disagrees: simulated is lower"),
        ([10, 10], [10], False, "no verdict: too little real data"),
        ([0.8], [0.85], True, "agrees"),
        ([0.8], [0.95], True, "disagrees: simulated is higher"),
        ([0.8], [], True, "no verdict: nothing simulated to compare"),
    ],
)
def test_verdicts_follow_the_criterion(real, simulated, is_correlation, verdict):
    assert Comparison("", np.array(real), np.array(simulated), is_correlation).verdict == verdict


def test_a_young_benchmark_does_not_count_as_slow_to_saturate():
    months = np.array([8, 20, 30, np.inf, np.inf, np.inf])
    young, old = [39, 39, 39, 12, 12, 12], [39] * 6
    assert Comparison("", months, months, watched=(young, old)).medians == (20, 30)


def test_real_frontiers_start_with_the_third_model_and_splits_pair_by_name():
    rising = 0.02 * np.arange(20)
    benchmarks = {"Q-Public": rising, "Q-Private": rising / 2, "short": rising[:10], "flat": 0 * rising}
    real = real_side({n: monthly(n, s, "lab") for n, s in benchmarks.items()}, [("FLAT", "short")], 15)
    assert [history.name for history in real.histories] == ["Q-Private", "flat"]
    np.testing.assert_allclose(real.histories[0].frontier, rising[2:17] / 2)
    np.testing.assert_allclose(real.histories[0].labs, [rising[2:17] / 2])
    assert [splits.name for splits in real.splits] == ["Q-Public / Q-Private"]
    assert list(real.set_aside) == ["Q-Public", "short", "flat / short"]


def test_a_model_scored_on_several_dates_opens_a_frontier_once():
    rows = monthly("Q", 0.02 * np.arange(20))
    rows[1:3] = [row._replace(model="m0") for row in rows[1:3]]
    assert real_side({"Q": rows}, [], 40).starts == {"Q": date(2023, 5, 5)}


def test_a_pair_counts_once_in_whatever_order_it_is_named():
    results = {name: monthly(name, 0.02 * np.arange(20)) for name in "abc"}
    pairs = [("b", "c"), ("a", "b"), ("c", "b")]
    for named in (pairs, pairs[::-1]):
        assert [splits.name for splits in real_side(results, named, 40).splits] == ["a / b", "c / b"]


def test_simulated_splits_are_taken_when_holdout_scores_are_published():
    trace = rollout("private_only", 0, record=RECORDED)
    simulated = simulated_side(trace)
    np.testing.assert_allclose(simulated.histories[0].frontier, trace.benchmark_score[0, :, :, 0].max(axis=1))
    assert set(simulated.splits[0].month) == set(range(0, 40, 3))
    np.testing.assert_allclose(simulated.splits[0].private[-6:], trace.benchmark_score[0, 39, :, 0])
    assert simulated_side(rollout("public_only", 0, record=RECORDED)).splits == []


@pytest.mark.slow
def test_the_verdict_on_progress_follows_the_data_and_names_stay_text(evaleco):
    names = ["<script>alert(1)</script>", "$a_$ [bold]", "c"]
    typical = np.median([h.progress() for h in simulated_side(rollout(seeds=1, record=RECORDED)).histories])
    for factor, verdict in [(1, "agrees"), (3, "disagrees: simulated is lower")]:
        write_table(dict.fromkeys(names, factor * typical / 1200 * np.arange(20)))
        result = evaleco("validate", "real.csv", "--seeds", 5, "--pair", f"c={names[1]}", "--overwrite")
        assert result.code == 0, result.err
        line = next(line for line in result.out.splitlines() if line.startswith("Frontier progress"))
        assert line.strip().endswith(f" {verdict}")
    assert "60 rows of scores: 60 kept" in result.out and f"c / {names[1]}" in result.out
    page = Path("validation.html").read_text("utf-8")
    assert "&lt;script&gt;" in page and "<script>" not in page and verdict in page


def test_too_little_data_gives_a_report_without_verdicts(evaleco):
    write_table({"Quiz": [0.5]})
    assert "no verdict on 6" in evaleco("validate", "real.csv", "--seeds", 1).out
    assert "fewer than 8 models" in Path("validation.html").read_text("utf-8")


def test_only_a_validation_report_is_replaced_and_only_when_asked(evaleco):
    write_table({"Quiz": [0.5]})
    write_report(Report("A comparison", "", []), "other.html")
    command = ("validate", Path("real.csv").absolute(), "--seeds", 1)
    assert "is no validation report" in evaleco(*command, "--out", "other.html", "--overwrite").err
    assert [evaleco(*command, *more).code for more in ((), (), ["--overwrite"])] == [0, 2, 0]
    assert str(Path.cwd()) not in Path("validation.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("real.csv --out old.html --overwrite", "is no validation report"),
        ("real.csv --lab-column rael.csv=lab", "Did you mean 'real.csv'"),
        ("real.csv --out real.csv --overwrite", ".html"),
        ("real.csv --seeds 5000", "2,000"),
        ("real.csv --scale Quiz=precent", "'percent'"),
        ("real.csv --scale Quiz=other", "No row is left"),
        ("real.csv --seeds 1 --pair Quiz=Quz", "Did you mean 'Quiz'"),
        ("nowhere.csv", "no file at nowhere.csv"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(evaleco, arguments, message):
    write_table({"Quiz": [0.5]})
    Path("old.html").write_text("mine")
    result = evaleco("validate", *arguments.split())
    assert result.code == 2 and message in result.err
    assert Path("old.html").read_text() == "mine" and not Path("validation.html").exists()
