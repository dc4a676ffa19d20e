"""The estimates of the ladder's, capture's and sponsorship's claims, against plain rollouts."""

import numpy as np
import pytest
from pytest import approx

from evaleco_env import rollout
from evaleco_env.games.v0.mechanisms import ASSUMPTIONS
from evaleco_env.studies.capture import extensions
from evaleco_env.studies.common.arms import Setup
from evaleco_env.studies.common.exposures import around_exposure
from evaleco_env.studies.common.published import OUTLIERS
from evaleco_env.studies.ladder import claims as ladder
from evaleco_env.studies.sponsorship import claims as sponsorship
from tests.studies.chapters import chapter_of, small, table

SEEDS = Setup(4).seeds


def analysed(name, **settings):
    return chapter_of(name, small(len(SEEDS), **settings))


def test_series_are_lined_up_on_each_seeds_exposure():
    series = np.arange(9.0).reshape(3, 3)
    lined_up = around_exposure(series, np.array([0, 2, np.nan]))
    assert [lined_up[t].mean for t in (-2, -1, 0, 1, 3)] == approx([3, 4, 2.5, 1, np.nan], nan_ok=True)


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
    shrinks = analysed("ladder", rounds=7).judgements[0].claims[0]
    assert shrinks.estimate.mean == approx((np.nanmean(private, axis=0) - np.nanmean(public, axis=0)).mean())


def test_without_bad_press_the_fall_in_funding_is_the_cut_and_trials_are_a_rollouts():
    _, exposure, capacity = analysed(
        "capture",
        rounds=12,
        enable_media=False,
        exposure_base_rate=0.1,
        exposure_trust_decay=0.0,
        exposure_funding_cut=0.3,
    ).judgements
    drop = exposure.claims[0]
    assert drop.estimate.mean == approx(-0.3) and drop.verdict == "contradicted"
    assert exposure.assumptions["exposure_funding_cut"] == [0.3]
    trials = (
        rollout("public_only+capture_capacity", SEEDS, rounds=12, enable_media=False)
        .submissions[:, 1:]
        .sum(axis=1)
    )
    assert capacity.claims[0].estimate.mean == approx((trials.max(axis=1) / trials.sum(axis=1)).mean())


def test_a_sponsors_edge_is_its_own_standing_with_sponsorship_less_that_without():
    world = {"rounds": 12, "sponsors": ["Apex AI"], "exposure_base_rate": 0.2}
    hidden = rollout("sponsorship_undisclosed", SEEDS, record=["market_share", "exposed_in"], **world)
    without = rollout("no_sponsorship", SEEDS, record=["market_share"], rounds=world["rounds"])
    edges = hidden.market_share[..., 1] - without.market_share[..., 1]
    exposures = [rounds[rounds >= 0][:1] for rounds in hidden.exposed_in[..., 1]]
    after = [edge[t : t + 6].mean() for edge, first in zip(edges, exposures, strict=True) for t in first]
    found = analysed("sponsorship", **world)
    assert after and table(found, "sponsorship_edges", 2)["Share"][
        "sponsorship_undisclosed", "after"
    ] == approx(np.mean(after))
    assert {(claim.players, claim.counts) for claim in found.judgements[0].claims} == {
        ("heuristic", True),
        ("searched", False),
    }
    assert "sponsors = Apex AI;" in found.caveat


def test_a_sponsorship_that_buys_nothing_gives_no_edge():
    idle = {"premium_submissions_per_round": 1, "premium_pre_access": 0, "sponsorship_fee": 0.0}
    found = analysed("sponsorship", rounds=9, disclosed_benchmark_trust=1.0, **idle)
    assert [each.verdict for each in found.judgements[1:]] == ["contradicted", "held"]


@pytest.mark.parametrize(
    ("hypotheses", "assumed"),
    [
        (
            sponsorship.HYPOTHESES,
            {*ASSUMPTIONS["sponsorship"], *ASSUMPTIONS["exposure"]} - {"exposure_trust_decay"},
        ),
        ([extensions.EXPOSURE], ASSUMPTIONS["exposure"]),
        ([extensions.CAPACITY], ASSUMPTIONS["capacity"]),
        ([ladder.HYPOTHESIS], ["sigma_prior", "evaluation_lag"]),
    ],
)
def test_every_assumption_is_varied_in_a_way_that_fits_the_default_world(hypotheses, assumed):
    setup = Setup()
    varied = {setting for each in hypotheses for arm, _ in each.wanted(setup) for setting, _ in arm.settings}
    assert varied >= set(assumed)
