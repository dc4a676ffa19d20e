"""The estimates of the ladder's, capture's and sponsorship's claims, against plain rollouts."""

import numpy as np
import pytest
from pytest import approx

from evaleco_env import rollout
from evaleco_env.games.v0.config.case_studies import ASSUMPTIONS
from evaleco_env.studies import (
    STUDIES,
    capture_extensions,
    chosen_studies,
    ladder_claims,
    sponsorship,
)
from evaleco_env.studies.cells import Results, Setup
from evaleco_env.studies.exposures import around
from evaleco_env.studies.figures import CHAPTERS
from evaleco_env.studies.published import OUTLIERS

SEEDS = Setup(4).seeds


def analysed(name, **settings):
    setup = Setup(len(SEEDS), settings, search_budget=2, sensitivity=False)
    return STUDIES[name].analyse(Results(setup, chosen_studies([name])).play())


def test_series_are_lined_up_on_each_seeds_exposure():
    series = np.arange(9.0).reshape(3, 3)
    lined_up = around(series, np.array([0, 2, np.nan]), [-1, 0, 1])
    np.testing.assert_array_equal(lined_up, [[np.nan, 0, 1], [4, 5, np.nan], [np.nan] * 3])


def test_the_ladder_judges_the_size_of_the_headline_gaps():
    public, private = (
        np.abs(
            [
                gap
                for name, gap in rollout(rung, SEEDS, rounds=7).benchmark_gap().items()
                if name not in OUTLIERS
            ]
        )
        for rung in ("public_only", "private_only")
    )
    shrinks = analysed("ladder", rounds=7).judged.claims[0]
    assert shrinks.estimate.mean == approx((np.nanmean(private, axis=0) - np.nanmean(public, axis=0)).mean())


def test_without_bad_press_the_fall_in_funding_is_the_cut_and_trials_are_a_rollouts():
    found = analysed(
        "capture",
        rounds=12,
        enable_media=False,
        exposure_base_rate=0.1,
        exposure_trust_decay=0.0,
        exposure_funding_cut=0.3,
    ).extensions
    drop = found.exposure.claims[0]
    assert drop.estimate.mean == approx(-0.3) and drop.verdict == "contradicted"
    assert found.exposure.assumptions["exposure_funding_cut"] == [0.3]
    trials = (
        rollout("public_only+capture_capacity", SEEDS, rounds=12, enable_media=False)
        .submissions[:, 1:]
        .sum(axis=1)
    )
    assert found.capacity.claims[0].estimate.mean == approx((trials.max(axis=1) / trials.sum(axis=1)).mean())


def test_a_sponsors_edge_is_its_own_standing_with_sponsorship_less_that_without():
    world = {"rounds": 12, "sponsors": ["Apex AI"], "exposure_base_rate": 0.2}
    hidden = rollout("sponsorship_undisclosed", SEEDS, record=["market_share", "exposed_in"], **world)
    without = rollout("no_sponsorship", SEEDS, record=["market_share"], rounds=world["rounds"])
    edges = hidden.market_share[..., 1] - without.market_share[..., 1]
    exposures = [rounds[rounds >= 0][:1] for rounds in hidden.exposed_in[..., 1]]
    after = [edge[t : t + 6].mean() for edge, first in zip(edges, exposures, strict=True) for t in first]
    found = analysed("sponsorship", **world)
    assert after and found.by_period["sponsorship_undisclosed", "after"]["share"].mean == approx(
        np.mean(after)
    )
    assert {(claim.players, claim.counts) for claim in found.hidden.claims} == {
        ("heuristic", True),
        ("searched", False),
    }
    assert "sponsors = Apex AI;" in CHAPTERS["sponsorship"](found).caveat


def test_a_sponsorship_that_buys_nothing_gives_no_edge():
    idle = {"premium_submissions_per_round": 1, "premium_pre_access": 0, "sponsorship_fee": 0.0}
    found = analysed("sponsorship", rounds=9, disclosed_benchmark_trust=1.0, **idle)
    assert found.disclosed.verdict == "contradicted" and found.rotated.verdict == "held"


@pytest.mark.parametrize(
    ("hypotheses", "assumed"),
    [
        (
            sponsorship.HYPOTHESES,
            {*ASSUMPTIONS["sponsorship"], *ASSUMPTIONS["exposure"]} - {"exposure_trust_decay"},
        ),
        ([capture_extensions.EXPOSURE], ASSUMPTIONS["exposure"]),
        ([capture_extensions.CAPACITY], ASSUMPTIONS["capacity"]),
        ([ladder_claims.HYPOTHESIS], ["sigma_prior", "evaluation_lag"]),
    ],
)
def test_every_assumption_is_varied_in_a_way_that_fits_the_default_world(hypotheses, assumed):
    setup = Setup()
    varied = {
        setting for each in hypotheses for cell, _ in each.wanted(setup) for setting, _ in cell.settings
    }
    assert varied >= set(assumed)
