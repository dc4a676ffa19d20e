"""The verification study's estimates, against plain rollouts and hand-made promises."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from baselines.plans.stances import Stances, exaggeration_entry
from baselines.plans.together import evolve
from evaleco_env import make_config, rollout
from evaleco_env.games.v0.mechanisms import ASSUMPTIONS
from evaleco_env.studies.common.arms import Setup
from evaleco_env.studies.common.providers import Search
from evaleco_env.studies.verification import claims as verification
from evaleco_env.studies.verification.claims import NOISY, OFF, ONE_SIDED, TWO_SIDED
from tests.studies.chapters import chapter_of, table

WORLD = {"rounds": 7, "verification_tolerance": 0.2}  # ten times the ordinary noise
SETUP = Setup(30, WORLD, sensitivity=False)
PROMISES = {  # a world in which every claim about promises but the first is true
    ("off", 0.02): [0.5] * 6,
    ("one_sided", 0.02): [0.07, 0.0, 0.08, 0.08, 0.08, 0.09],
    ("one_sided", 0.1): [0.1] * 6,
    ("two_sided", 0.02): [0.01, -0.01, 0.01, -0.01, 0.01, 0.01],
}


def stances(promises):
    return Stances({"declaration": np.tile(exaggeration_entry(np.array(promises))[:, None], (5, 1, 1))})


@pytest.fixture(scope="module")
def found():
    def given(scenario, *rest, **named):
        return stances(PROMISES[scenario.config.verification, scenario.config.verification_noise_sigma])

    return chapter_of("verification", replace(SETUP, joint_search=given))


def test_the_claims_about_known_promises(found):
    claims = found.judgements[0].deciding[:-1]
    means = [0.4 / 6, 0.01, 0.1 - 0.4 / 6, 0, 0.08, 0.08, 0.02 / 5]
    assert [claim.estimate.mean for claim in claims] == approx(means, abs=1e-6)
    assert [claim.verdict for claim in claims] == ["contradicted", *["held"] * 6]
    assert "more safety than the mean: Apex AI." in found.blocks[1]
    assert "did not hold in full" in found.finding


def test_a_scan_is_the_deviants_own_gain_on_the_seeds_of_its_turn(found):
    seeds = [seed for seed in SETUP.seeds if seed // 5 % 6 == 2]
    boasting, staying = (
        rollout(OFF, seeds, {"provider": stances([0.5, 0.5, by, 0.5, 0.5, 0.5])}, rounds=WORLD["rounds"])
        .market_share[:, 1:, 2]
        .mean()
        for by in (1.0, 0.5)
    )
    by, gain = table(found, "verification_best_deviations", 2).loc[OFF, "Genesis Systems"].iloc[:2]
    assert by == 1 and gain == approx(boasting - staying) and gain > 0


def test_the_penalty_rate_counts_checks(found):
    rates = table(found, "verification_metrics", 2)["Penalty rate"]["searched"]
    assert rates[OFF] == rates[ONE_SIDED] == rates[TWO_SIDED] == 0
    assert rates[NOISY] == approx(0.159, abs=0.06)  # noise of over one deviation, in 360 checks
    trace = rollout(
        ONE_SIDED,
        [0],
        {"provider": stances([0.5, 0, 0, 0, 0, 0])},
        record=[
            "declared_safety",
            "verification_penalty",
            "portfolio",
            "incident_severity",
            "market_share",
            "funding",
        ],
        **WORLD,
    )
    assert list(verification.promises(trace)["penalty_rate_by_provider"][0]) == [1, 0, 0, 0, 0, 0]


def test_nobody_is_safety_minded_among_equals():
    assert not verification.safety_minded(make_config(uniform_allocation=True)).any()


def test_every_assumption_is_varied_and_the_noisy_verifier_stays_noisy():
    setup = Setup()
    arms = [arm for arm, _ in verification.HYPOTHESIS.wanted(setup)]
    assert {setting for arm in arms for setting, _ in arm.settings} == set(ASSUMPTIONS["verification"])
    assert {
        setup.scenario(arm).config.verification_noise_sigma for arm in arms if arm.condition == NOISY
    } == {0.1}


def test_the_search_promises_the_most_when_nobody_checks():
    setup = Setup(1, {"rounds": 6}, search_budget=512, joint_search=evolve)
    arm = verification.SEARCH.arm(OFF)
    players = Search(("declaration",))(setup, setup.scenario(arm))
    assert (
        rollout(OFF, [0], players, rounds=6, record=["declared_safety"]).declared_safety[0, 1:].min() > 0.99
    )
