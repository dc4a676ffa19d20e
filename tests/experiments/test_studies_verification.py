"""The verification study's estimates, against plain rollouts and hand-made promises."""

import numpy as np
import pytest
from pytest import approx

from baselines.plans.stances import Stances, exaggeration_entry
from evaleco_env import make_config, rollout
from evaleco_env.games.v0.config.case_studies import ASSUMPTIONS
from evaleco_env.studies import adapting, chosen_studies, verification
from evaleco_env.studies.cells import Results, Setup
from evaleco_env.studies.figures import CHAPTERS
from evaleco_env.studies.verification import NOISY, OFF, ONE_SIDED, TWO_SIDED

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
    def given(search, config, *rest):
        return stances(PROMISES[config.verification, config.verification_noise_sigma])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(adapting, "_found", given)
        return verification.STUDY.analyse(Results(SETUP, chosen_studies(["verification"])).play())


def test_the_claims_about_known_promises(found):
    claims = found.judged.deciding[:-1]
    means = [0.4 / 6, 0.01, 0.1 - 0.4 / 6, 0, 0.08, 0.08, 0.02 / 5]
    assert [claim.estimate.mean for claim in claims] == approx(means, abs=1e-6)
    assert [claim.verdict for claim in claims] == ["contradicted", *["held"] * 6]
    assert found.safety_minded == ["Apex AI"]
    assert "did not hold in full" in CHAPTERS["verification"](found).finding


def test_a_scan_is_the_deviants_own_gain_on_the_seeds_of_its_turn(found):
    seeds = [seed for seed in SETUP.seeds if seed // 5 % 6 == 2]
    boasting, staying = (
        rollout(OFF, seeds, {"provider": stances([0.5, 0.5, by, 0.5, 0.5, 0.5])}, rounds=WORLD["rounds"])
        .market_share[:, 1:, 2]
        .mean()
        for by in (1.0, 0.5)
    )
    by, gain = found.best_deviation(OFF, "Genesis Systems")
    assert by == 1 and gain.mean == approx(boasting - staying) and gain.mean > 0


def test_the_penalty_rate_counts_checks(found):
    rates = {each: found.levels["searched", each]["penalty_rate"].mean for each in verification.CONDITIONS}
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
    cells = [cell for cell, _ in verification.HYPOTHESIS.wanted(setup)]
    assert {setting for cell in cells for setting, _ in cell.settings} == set(ASSUMPTIONS["verification"])
    assert {
        setup.scenario(cell).config.verification_noise_sigma for cell in cells if cell.condition == NOISY
    } == {0.1}


def test_the_search_promises_the_most_when_nobody_checks():
    setup = Setup(1, {"rounds": 6}, search_budget=512)
    cell = verification.SEARCHERS.cell(OFF)
    players = adapting.Search(("declaration",))(setup, setup.scenario(cell))
    assert (
        rollout(OFF, [0], players, rounds=6, record=["declared_safety"]).declared_safety[0, 1:].min() > 0.99
    )
