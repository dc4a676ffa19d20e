"""Run folders under the case studies' conditions."""

import json

import numpy as np
import pytest
from pytest import approx

from evaleco_env import CONDITIONS, rollout
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.games.v0.mechanisms import assumptions_in
from evaleco_env.runs import metrics
from evaleco_env.runs.dashboard.declared import declared_panels
from evaleco_env.runs.dashboard.page import dashboard
from evaleco_env.runs.dashboard.plot import Plot, Roster
from evaleco_env.runs.dashboard.sheet import Sheet
from evaleco_env.runs.reader import read_run
from evaleco_env.runs.repeat import read_repeat
from evaleco_env.runs.writer import write_run

SEED, ROUNDS = 7, 8
STUDIES = [name for name, condition in CONDITIONS.items() if condition.group == "study"]
KEYS = {
    f"{name}_data"
    for name in ("media_shadow", "sponsorship", "exposure", "capacity", "verification", "transparency")
}
STORED = 1e-4


def played(folder, condition, **settings):
    write_run(folder, Scenario.of(condition, rounds=ROUNDS, **settings), SEED)
    return read_run(folder)


def events(run, kind):
    return [
        (record["round"], event["provider"])
        for record in run.rounds
        for event in record.get("study_events", ())
        if event["type"] == kind
    ]


def log_of(run):
    return (run.folder / "game_log.md").read_text()


@pytest.mark.parametrize("condition", STUDIES)
def test_a_run_states_its_assumptions_and_repeats(tmp_path, condition):
    scenario = Scenario.of(condition, rounds=4)
    write_run(tmp_path, scenario, SEED)
    run, assumed = read_run(tmp_path), assumptions_in(scenario.config)
    assert list(run.assumptions) == list(assumed)
    assert run.summary.get("assumptions", {}) == run.assumptions
    assert all(f"- {setting} = " in log_of(run) for setting in assumed)
    repeat = read_repeat(tmp_path, {})
    assert (repeat.scenario.config, repeat.scenario.condition) == (scenario.config, condition)
    assert read_repeat(tmp_path, {"n_rounds": 6}).scenario.condition == condition


def test_a_rerun_without_the_mechanism_loses_the_conditions_name(tmp_path):
    played(tmp_path, "private_only+media_dominant")
    assert read_repeat(tmp_path, {"media_trust": 0.6}).scenario.condition == "private_only+media_dominant"
    assert read_repeat(tmp_path, {"media_trust": 0}).scenario.condition == "private_only"


def test_a_run_without_a_mechanism_says_nothing_of_them(tmp_path):
    run = played(tmp_path, "no_sponsorship")
    assert not any({*KEYS, "study_events"} & set(record) for record in run.rounds)
    assert "assumptions" not in run.metadata | run.summary and "assumptions" not in log_of(run)
    assert metrics.charted(run) == {}


@pytest.mark.parametrize(
    ("condition", "measure", "quantity"),
    [
        ("media_dominant", "media_pressure", "media_pressure"),
        ("verification_high_noise", "declared_safety", "declared_safety"),
        ("verification_high_noise", "penalty", "verification_penalty"),
        ("capture_capacity", "submissions", "submissions"),
    ],
)
def test_stored_measures_are_the_episodes(tmp_path, condition, measure, quantity):
    expected = getattr(rollout(condition, SEED, rounds=ROUNDS, record=[quantity]), quantity)[0]
    assert expected.any()
    assert metrics.charted(played(tmp_path, condition))[measure].values == approx(expected, abs=STORED)


def test_viral_stories_add_up_to_the_pressure(tmp_path):
    run = played(tmp_path, "media_dominant")
    for shadow in (record["media_shadow_data"] for record in run.rounds):
        for name, pressure in shadow["media_pressure"].items():
            about = [each for each in shadow["viral_stories"] if each["provider"] == name]
            assert pressure == approx(sum(each["reach"] * each["sentiment"] for each in about), abs=1e-3)
    assert "### Viral stories" in log_of(run)


def test_a_hidden_sponsorship_is_recorded_until_it_comes_out(tmp_path):
    chosen = {"sponsors": ["Apex AI"], "sponsored_benchmarks": ["Coding Evaluation"]}
    never = {"exposure_base_rate": 0, "investigative_pressure": 0}
    hidden = played(tmp_path / "hidden", "sponsorship_undisclosed", **chosen, **never)
    assert events(hidden, "hidden_sponsorship") == [(0, "Apex AI")] and not events(hidden, "exposure")
    assert hidden.rounds[-1]["sponsorship_data"] == {
        "sponsors": ["Apex AI"],
        "sponsored_benchmarks": ["Coding Evaluation"],
        "known_benchmarks": {},
    }
    scores = dict(hidden.rounds[-1]["per_benchmark_scores"]["Coding Evaluation"])
    margin = scores.pop("Apex AI") - np.mean(list(scores.values()))
    assert metrics.charted(hidden)["sponsored_margin"].values[-1, 1] == approx(margin)

    exposed = played(tmp_path / "exposed", "sponsorship_undisclosed", **chosen, exposure_base_rate=1)
    ((t, name),) = events(exposed, "exposure")
    assert exposed.rounds[-1]["exposure_data"] == {"exposed_in": {"Apex AI": t}} and name == "Apex AI"
    assert exposed.rounds[-1]["sponsorship_data"]["known_benchmarks"] == {"Coding Evaluation": 0.5}
    assert "Exposures, counted by provider named: 1" in log_of(exposed)


@pytest.mark.parametrize(("is_public", "kind"), [(True, "finding"), (False, "private_finding")])
def test_findings_are_recorded_in_the_rounds_of_audits(tmp_path, is_public, kind):
    run = played(tmp_path, "verification_on", declaration_bias=0.2, verification_findings_public=is_public)
    assert [each["round"] for each in run.rounds if "findings" in each["verification_data"]] == [3, 6]
    assert events(run, kind) == [(t, name) for t in (3, 6) for name in metrics.providers(run)]
    assert "Standing penalties: Orion Labs" in log_of(run)


def test_only_the_covered_disclose_their_mean_safety(tmp_path):
    run = played(tmp_path, "transparency_mandate")
    disclosed = metrics.charted(run)["disclosed_safety"].values
    chosen = metrics.by_provider(run, "strategies", entry="safety")
    assert run.rounds[0]["transparency_data"]["covered"] == metrics.providers(run)[:4]
    assert np.isnan(disclosed[:3]).all() and np.isnan(disclosed[:, 4:]).all()
    assert disclosed[5, :4] == approx(chosen[1:4, :4].mean(axis=0), abs=2 * STORED)


def test_the_dashboard_gains_the_mechanisms_and_the_assumptions(tmp_path):
    run = played(tmp_path, "verification_on+transparency_mandate")
    drawn = "\n".join(each.text for each in dashboard(run).texts)
    for words in ("Declared less actual safety", "Disclosed safety", "verification_tolerance = 0.05"):
        assert words in drawn


def test_the_dashboard_marks_the_round_of_an_exposure(tmp_path):
    run = played(tmp_path, "capture_exposure", exposure_base_rate=1)
    (_, draw), *_ = declared_panels(run)
    draw(plot := Plot(Sheet(600, 400), 80, 60, 460, 240), run, Roster.of(run))
    marks = [path.vertices[0, 0] for path, look in plot.sheet.shapes if look.dashes == "--"]
    assert marks and marks == [plot.x(t) for t in sorted({t for t, _ in events(run, "exposure")})]


@pytest.mark.slow
def test_a_changed_assumption_is_reported_and_indexed(evaleco, tmp_path):
    played(tmp_path / "first", "verification_on")
    result = evaleco("rerun", "first", "--modify", "verification_tolerance=0.125", "--out", "tree/second")
    assert result.code == 0 and "rest on our assumptions" in result.out
    assert ["verification_tolerance", "0.125"] in [line.split() for line in result.out.splitlines()]
    assert evaleco("index", "tree").code == 0
    entry = json.loads((tmp_path / "tree/runs.jsonl").read_text())
    assert (entry["condition"], entry["assumptions"]["verification_tolerance"]) == ("verification_on", 0.125)
    assert "design leaves open: 1." in (tmp_path / "tree/DATASHEET.md").read_text()
