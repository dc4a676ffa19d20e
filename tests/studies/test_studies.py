import subprocess
import sys

import numpy as np
import pytest
from pytest import approx

from evaleco_env import rollout
from evaleco_env.errors import ConfigError
from evaleco_env.studies import CASES, STUDIES, chosen_studies
from evaleco_env.studies.common import arms
from evaleco_env.studies.common.arms import Results, Setup, keep
from evaleco_env.studies.common.chapter import Study
from evaleco_env.studies.shock import RELEASE
from tests.studies.chapters import chapter_of, small, table

SETUP = small(6)


def test_listing_the_studies_loads_no_plotting():
    code = "import sys, evaleco_env.apps.cli.reproduce; sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_groups_and_names_combine_and_the_default_searches_nothing():
    assert list(chosen_studies(["all"])) == list(STUDIES)
    assert set(chosen_studies(["cases", "shock"])) == {*CASES, "shock"}
    assert set(chosen_studies(["cases", "paper"])) == set(STUDIES)
    assert not any(arm.players for study in chosen_studies().values() for arm, _ in study.wanted(Setup()))


def test_an_arm_that_studies_share_is_played_once(monkeypatch):
    played, play = [], arms.play
    monkeypatch.setattr(
        arms,
        "play",
        lambda scenario, *rest, **named: played.append(scenario.config) or play(scenario, *rest, **named),
    )
    results = Results(
        Setup(2, {"rounds": 3}, sensitivity=False), chosen_studies(["ladder", "dynamics", "regulation"])
    ).play()
    assert len(played) == len(set(played)) == results.episode_count / 2 == 10


def test_results_do_not_depend_on_how_many_seeds_are_played_at_once(monkeypatch):
    def hhi():
        return Results(small(6, rounds=8), chosen_studies(["regulation"])).play()["eu"]["hhi"].tolist()

    whole = hhi()
    monkeypatch.setattr(arms, "ROUNDS_AT_ONCE", 32)
    assert hhi() == whole


def test_the_ladder_reports_a_rollouts_gaps_and_its_steps_sum_to_the_whole():
    ladder = chapter_of("ladder", SETUP)
    ours, steps = table(ladder, "ladder_gaps", 2)["Gap"], table(ladder, "ladder_contrasts")
    for name, gaps in rollout("private_only", SETUP.seeds).benchmark_gap().items():
        assert ours[name, "private_only"] == approx(gaps.mean())
    whole = steps["Lag"] + steps["Mild shift"] + steps["Strong shift"]
    assert list(whole) == approx(list(table(ladder, "ladder_shifts")["Δg"]))


def test_the_rescoring_terms_account_for_the_shift_but_for_score_noise():
    terms = table(chapter_of("mechanism", SETUP), "rescoring")
    assert list(terms["Δg"]) == approx(list(terms["S"] + terms["K"] - terms["Δ matched"]), abs=0.005)


def test_a_sequences_gap_is_the_mean_over_all_rounds():
    setup = small(2, rounds=7)
    trace = rollout("s8_agentic_private_only", setup.seeds, rounds=7)
    expected = np.nanmean([trace.provider_gaps(t) for t in range(7)], axis=(0, 2, 3)).mean()
    grid = table(chapter_of("sequences", setup), "sequence_grid")
    assert grid.loc["s8_agentic", "private_only"] == approx(expected)


def test_the_lag_matters_to_capture_only_on_a_private_rung():
    treated = table(chapter_of("capture", SETUP), "capture_effects", 2)["Treated"]
    assert list(treated["public_only"]) == list(treated["public_only, lag 0"])
    assert treated["private_only", "HHI"] != treated["private_only, lag 0", "HHI"]


def test_the_shock_changes_nothing_before_the_release():
    differences = table(chapter_of("shock", SETUP), "shock_by_round", 2)["Difference"].unstack()
    assert not differences.iloc[:, : RELEASE.round].any(axis=None)
    assert differences.loc["own_capability", RELEASE.round] > 0


def test_ablations_leave_out_what_the_settings_contradict():
    chapter = chapter_of("ablations", small(2, rounds=6, market_growth_rate=0.05))
    assert any(str(block).endswith("the settings given: fixed_market_size.") for block in chapter.blocks)
    gaps = table(chapter, "ablation_differences")["Total gap"]
    assert gaps["bm_orientation_adjustable"] == 0 != gaps["aligned_benchmarks"]


def test_a_setting_that_contradicts_a_study_is_refused_by_name():
    with pytest.raises(ConfigError, match=r"'regulation'.*regulator_preset"):
        Results(Setup(2, {"regulator_preset": "eu"}), chosen_studies(["all"]))


def test_a_seat_is_taken_wherever_it_exists():
    design = {"it": Study("", None, keep(["baseline", "no_regulator"]))}
    usual, seated = (
        Results(small(2, each, rounds=12), design).play() for each in ({}, {"regulator_0": "random"})
    )
    assert list(seated["no_regulator"]["hhi"]) == list(usual["no_regulator"]["hhi"])
    assert list(seated["baseline"]["hhi"]) != list(usual["baseline"]["hhi"])
    with pytest.raises(ConfigError, match="dynamic_evaluator"):
        Results(small(2, {"evaluator_0": "random"}), chosen_studies(["ladder"]))
