"""The claims of the media shadow, the transparency mandate and eu against us, against plain rollouts."""

import numpy as np
import pytest
from pytest import approx

from evaleco_env import rollout
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.terms import DIMENSIONS, SAFETY
from evaleco_env.games.v0.config.case_studies import ASSUMPTIONS
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.statistics import Estimate
from evaleco_env.studies import STUDIES, chosen_studies, media_shadow, transparency
from evaleco_env.studies.adapting import Cast, Search
from evaleco_env.studies.cells import Results, Setup
from evaleco_env.studies.figures import CHAPTERS
from evaleco_env.studies.figures.chapter import Sheet
from evaleco_env.studies.verdicts import HEURISTIC, SEARCHED, Beyond

SEEDS, ROUNDS = Setup(5).seeds, 7
OPEN_CORE = [provider.name for provider in Config().providers].index("OpenCore")


def analysed(name):
    setup = Setup(len(SEEDS), {"rounds": ROUNDS}, search_budget=2, sensitivity=False)
    found = STUDIES[name].analyse(Results(setup, chosen_studies([name])).play())
    sheets = [block for block in CHAPTERS[name](found).blocks if isinstance(block, Sheet)]
    assert sheets and all(sheet.table().rows for sheet in sheets)  # its chapter can be made
    return found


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
    searched = Cast(Search(("portfolio",), repeats=2))
    few, many = (searched.level(np.resize([0.0, 1.0], count), Setup(count)) for count in (2, 100))
    assert many == few
    assert Cast().level(np.resize([0.0, 1.0], 100), Setup(100)).high < 1 < many.high


@pytest.mark.parametrize(
    ("study", "mechanism", "otherwise"),
    [(media_shadow, "media_shadow", set()), (transparency, "transparency", {"disclosure_is_relative"})],
)
def test_every_assumed_value_is_varied(study, mechanism, otherwise):
    variations = [vary for each in study.HYPOTHESES.values() for vary in each.variations]
    assert {name for vary in variations for name, _ in vary.settings} | otherwise == {*ASSUMPTIONS[mechanism]}


def test_the_media_shadows_estimates_are_a_rollouts_and_searches_decide_what_providers_do():
    def coding(trace):
        growth = (trace.capability[:, -1] - trace.capability[:, 0]).sum(axis=1)
        return np.mean(growth[:, DIMENSIONS.index("coding")] / growth.sum(axis=1))

    def tracking(trace):
        pairs = zip(trace.market_share.reshape(-1, 6), trace.satisfaction.reshape(-1, 6), strict=True)
        return np.mean([np.corrcoef(*pair)[0, 1] for pair in pairs])

    judged = analysed("media_shadow").judgements["divergent_weights"]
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
    assert found.investors == [Config().providers[p].name for p in investors]

    for reading, relative in (("designed", False), ("relative", True)):
        wider, narrower = (
            played(scope, disclosure_is_relative=relative).market_share[:, 1:, OPEN_CORE].mean()
            for scope in ("transparency_eu_scope", "transparency_mandate")
        )
        judged = found.judgements[reading]
        assert estimates(judged)["Being covered costs it share"] == approx(wider - narrower)
        assert [each.players for each in judged.deciding if "OpenCore" in each.words] == [SEARCHED]

    fixed = {"dynamic_consumer_market": True, "enterprise_share_start": 0.7, "enterprise_share_end": 0.7}
    after, before = (
        played(condition, **fixed).market_share[:, 1:, investors].sum(axis=-1).mean()
        for condition in ("transparency_mandate", "baseline")
    )
    assert found.by_enterprises["designed"][0.7]["investors_share"].mean == approx(after - before)


def test_each_segment_is_in_one_group_and_the_groups_shares_are_whole():
    groups = transparency.segment_groups(Config())
    assert (groups.sum(axis=0) == 1).all() and groups.any(axis=1).all()
    trace = played(
        "transparency_mandate", record=["segment_share", "segment_fraction", "market_share", "portfolio"]
    )
    assert transparency.standings(trace)["share_in_group"].sum(axis=1) == approx(1)


def test_regulations_estimates_are_eu_less_us():
    strict, light, found = played("eu"), played("us"), estimates(analysed("regulation").judgement)
    acts = [(trace.intervention != NONE).sum(axis=1).mean() for trace in (strict, light)]
    lead = [trace.market_share[:, -1].max(axis=1).mean() for trace in (strict, light)]
    assert found["The eu regulator intervenes more"] == approx(acts[0] - acts[1])
    assert found["The leader's share differs notably"] == approx(lead[0] - lead[1])
    assert acts[0] > acts[1]
