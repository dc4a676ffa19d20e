import numpy as np
import pytest
from pytest import approx

from evaleco_env import rollout
from evaleco_env.errors import ConfigError
from evaleco_env.studies import CASES, STUDIES, cells, chosen_studies
from evaleco_env.studies.cells import Results, Setup
from evaleco_env.studies.figures import CHAPTERS
from evaleco_env.studies.shock import RELEASE

SETUP = Setup(6, sensitivity=False)


def analysed(name, setup=SETUP):
    return STUDIES[name].analyse(Results(setup, chosen_studies([name])).play())


def test_every_study_has_a_chapter():
    assert list(CHAPTERS) == list(STUDIES)


def test_groups_and_names_combine_and_the_default_searches_nothing():
    assert list(chosen_studies(["all"])) == list(STUDIES)
    assert set(chosen_studies(["cases", "shock"])) == {*CASES, "shock"}
    assert set(chosen_studies(["cases", "paper"])) == set(STUDIES)
    assert not any(cell.players for study in chosen_studies().values() for cell, _ in study.wanted(Setup()))


def test_a_cell_that_studies_share_is_played_once(monkeypatch):
    played, play = [], cells.play
    monkeypatch.setattr(
        cells,
        "play",
        lambda scenario, *rest, **named: played.append(scenario.config) or play(scenario, *rest, **named),
    )
    results = Results(
        Setup(2, {"rounds": 3}, sensitivity=False), chosen_studies(["ladder", "dynamics", "regulation"])
    ).play()
    assert len(played) == len(set(played)) == results.cell_count == 10


def test_results_do_not_depend_on_how_many_seeds_are_played_at_once(monkeypatch):
    whole = analysed("regulation").levels["hhi"]
    monkeypatch.setattr(cells, "ROUNDS_AT_ONCE", 160)
    assert analysed("regulation").levels["hhi"] == whole


def test_the_ladder_reports_a_rollouts_gaps_and_its_steps_sum_to_the_whole():
    ladder = analysed("ladder")
    for name, gaps in rollout("private_only", SETUP.seeds).benchmark_gap().items():
        assert ladder.gaps["private_only"][name].mean == approx(gaps.mean())
        steps = sum(ladder.contrasts[step][name].mean for step in ("Lag", "Mild shift", "Strong shift"))
        assert steps == approx(ladder.contrasts["Δg"][name].mean)


def test_the_rescoring_terms_account_for_the_shift_but_for_score_noise():
    found = analysed("mechanism")
    for name in found.benchmarks:
        shift, scoring, skills, matched = (term[name].mean for term in found.rescoring.values())
        assert shift == approx(scoring + skills - matched, abs=0.005)


def test_a_sequences_gap_is_the_mean_over_all_rounds():
    setup = Setup(2, {"rounds": 7})
    trace = rollout("s8_agentic_private_only", setup.seeds, rounds=7)
    expected = np.nanmean([trace.provider_gaps(t) for t in range(7)], axis=(0, 2, 3)).mean()
    assert analysed("sequences", setup)["s8_agentic"].overall["private_only"].mean == approx(expected)


def test_the_lag_matters_to_capture_only_on_a_private_rung():
    effects = analysed("capture").effects
    assert effects["public_only"] == effects["public_only, lag 0"]
    assert effects["private_only"]["hhi"].treated != effects["private_only, lag 0"]["hhi"].treated


def test_the_shock_changes_nothing_before_the_release():
    differences = analysed("shock").differences
    assert not any(each.mean for series in differences.values() for each in series[: RELEASE.round])
    assert differences["own_capability"][RELEASE.round].mean > 0


def test_ablations_leave_out_what_the_settings_contradict():
    found = analysed("ablations", Setup(2, {"rounds": 6, "market_growth_rate": 0.05}))
    assert found.left_out == ["fixed_market_size"]
    assert found.effects["bm_orientation_adjustable"]["total_gap"].identical
    assert not found.effects["aligned_benchmarks"]["total_gap"].identical


def test_a_setting_that_contradicts_a_study_is_refused_by_name():
    with pytest.raises(ConfigError, match=r"'regulation'.*regulator_preset"):
        Results(Setup(2, {"regulator_preset": "eu"}), STUDIES)


def test_a_seat_is_taken_wherever_it_exists():
    short = {"rounds": 12}
    usual = analysed("ablations", Setup(2, short)).effects["no_regulator"]["hhi"]
    seated = analysed("ablations", Setup(2, short, {"regulator_0": "random"})).effects["no_regulator"]["hhi"]
    assert seated.treated == usual.treated and seated.control != usual.control
    with pytest.raises(ConfigError, match="dynamic_evaluator"):
        Results(Setup(2, short, {"evaluator_0": "random"}), chosen_studies(["ladder"]))
