"""The claims of the media shadow, the transparency mandate and eu against us, against plain rollouts."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from evaleco_env import rollout
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.terms import DIMENSIONS, SAFETY
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.mechanisms import ASSUMPTIONS
from evaleco_env.statistics import Estimate
from evaleco_env.studies import chosen_studies
from evaleco_env.studies.common.arms import Arm, Setup
from evaleco_env.studies.common.claims import Beyond
from evaleco_env.studies.common.providers import HEURISTIC, HEURISTICS, SEARCHED, Search
from evaleco_env.studies.common.wording import listed
from evaleco_env.studies.transparency import claims as transparency
from tests.studies.chapters import chapter_of, small, table

SEEDS, ROUNDS = Setup(5).seeds, 7
OPEN_CORE = [provider.name for provider in Config().providers].index("OpenCore")


def analysed(name):
    chapter = chapter_of(name, small(len(SEEDS), rounds=ROUNDS))
    assert all(block.rows for block in chapter.section().blocks if hasattr(block, "rows"))
    return chapter


def played(condition, **settings):
    return rollout(condition, SEEDS, rounds=ROUNDS, **settings)


def estimates(judged, players=HEURISTIC):
    return {claim.words: claim.estimate.mean for claim in judged.claims if claim.players == players}


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [(2, 3, "held"), (-3, -2, "held"), (-0.5, 0.5, "contradicted"), (0.5, 2, "unclear"), (-2, 2, "unclear")],
)
def test_a_claim_without_a_direction_needs_its_whole_interval_outside_the_margin(low, high, verdict):
    assert Beyond(1).verdict(Estimate((low + high) / 2, low, high)) == verdict


def test_more_seeds_do_not_narrow_the_interval_between_searches():
    searched = Search(("portfolio",), repeats=2)
    few, many = (searched.level(np.resize([0.0, 1.0], count)) for count in (2, 100))
    assert many == few
    assert HEURISTICS.level(np.resize([0.0, 1.0], 100)).high < 1 < many.high


@pytest.mark.parametrize(
    ("study", "otherwise"),
    [("media_shadow", set()), ("transparency", {"disclosure_is_relative"})],
)
def test_every_assumed_value_is_varied(study, otherwise):
    variations = [vary for each in chosen_studies([study])[study].hypotheses for vary in each.variations]
    assert {name for vary in variations for name, _ in vary.settings} | otherwise == {*ASSUMPTIONS[study]}


def test_the_media_shadows_estimates_are_a_rollouts_and_searches_decide_what_providers_do():
    def coding(trace):
        growth = (trace.capability[:, -1] - trace.capability[:, 0]).sum(axis=1)
        return np.mean(growth[:, DIMENSIONS.index("coding")] / growth.sum(axis=1))

    def tracking(trace):
        pairs = zip(trace.market_share.reshape(-1, 6), trace.satisfaction.reshape(-1, 6), strict=True)
        return np.mean([np.corrcoef(*pair)[0, 1] for pair in pairs])

    judged = analysed("media_shadow").judgements[1]
    treated, control, found = played("divergent_weights"), played("baseline"), estimates(judged)
    assert found["Coding takes more of the growth"] == approx(coding(treated) - coding(control), abs=1e-6)
    assert found["Share tracks satisfaction less well"] == approx(tracking(treated) - tracking(control))
    assert [each.words for each in judged.deciding if each.players == HEURISTIC] == [
        "Share tracks satisfaction less well"
    ]
    assert estimates(judged, SEARCHED)["Safety allocation falls"] != found["Safety allocation falls"]


def test_the_mandates_estimates_are_a_rollouts_under_each_reading():
    found = analysed("transparency")
    spent = played("baseline").portfolio[:, 1:, :4, SAFETY].mean(axis=(0, 1))
    investors = np.flatnonzero(spent > spent.mean())
    assert f"no mandate: {listed(Config().providers[p].name for p in investors)}." in found.blocks[0]

    for judged, relative in zip(found.judgements, (False, True), strict=True):
        wider, narrower = (
            played(scope, disclosure_is_relative=relative).market_share[:, 1:, OPEN_CORE].mean()
            for scope in ("transparency_eu_scope", "transparency_mandate")
        )
        assert estimates(judged)["Being covered costs it share"] == approx(wider - narrower)
        assert [each.players for each in judged.deciding if "OpenCore" in each.words] == [SEARCHED]

    fixed = {"dynamic_consumer_market": True, "enterprise_share_start": 0.7, "enterprise_share_end": 0.7}
    after, before = (
        played(condition, **fixed).market_share[:, 1:, investors].sum(axis=-1).mean()
        for condition in ("transparency_mandate", "baseline")
    )
    assert table(found, "transparency_enterprises", 2)["Investors' share"]["designed", "70%"] == approx(
        after - before
    )


def test_each_segment_is_in_one_group_and_the_groups_shares_are_whole():
    groups = transparency.segment_groups(Config())
    assert (groups.sum(axis=0) == 1).all() and groups.any(axis=1).all()
    trace = played(
        "transparency_mandate", record=["segment_share", "segment_fraction", "market_share", "portfolio"]
    )
    assert transparency.standings(trace)["share_in_group"].sum(axis=1) == approx(1)


def test_regulations_estimates_are_eu_less_us():
    strict, light, found = played("eu"), played("us"), estimates(analysed("regulation").judgements[0])
    acts = [(trace.intervention != NONE).sum(axis=1).mean() for trace in (strict, light)]
    lead = [trace.market_share[:, -1].max(axis=1).mean() for trace in (strict, light)]
    assert found["The eu regulator intervenes more"] == approx(acts[0] - acts[1])
    assert found["The leader's share differs notably"] == approx(lead[0] - lead[1])
    assert acts[0] > acts[1]


def test_a_provider_that_the_user_seats_keeps_its_policy():
    setup = replace(small(1, {"provider_2": "heuristic"}, rounds=3), search_budget=8)
    players = Search(("declaration",))(setup, setup.scenario(Arm("verification_off")))
    heuristic, mixed = (
        rollout("verification_off", [0], each, rounds=2, record=["declared_safety"]).declared_safety[0, 1]
        for each in ({}, players)
    )
    assert list(np.flatnonzero(heuristic == mixed)) == [2]


def test_values_are_averaged_within_the_search_that_played_their_seed():
    assert Search(("focus",), repeats=2).independent(np.array([1, 10, 3, np.nan, 5])) == approx([3, 10])
