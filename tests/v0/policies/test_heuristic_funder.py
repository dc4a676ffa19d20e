import numpy as np
import pytest
from pytest import approx

from evaleco_env.games.common.terms import CRITICAL, FUNDER_TYPES, MAJOR, MINOR, MODERATE
from tests.v0.policies.sitting import Sitting

AGENTS = {"vc": "funder_0", "corporate": "funder_2", "gov": "funder_4", "foundation": "funder_5"}


def allocation(kind, *earlier, company=False, condition="baseline", key=0, **seen):
    """Weights on the six providers, the evaluator and money unspent, after some rounds of only watching."""
    sitting = Sitting(AGENTS[kind], condition, key)
    for t, watched in enumerate(earlier):
        sitting.decide(round_number=t, **watched)
    usual = {
        "funder_type": [each == kind for each in FUNDER_TYPES],
        "may_fund": [1, 1, 1, 1, kind != "vc", 1, company],
    }
    decision = sitting.decide(round_number=len(earlier), deciding=1, **usual | seen)
    return [*decision["providers"].values(), decision["evaluator"], decision["unspent"]]


def first(*values):
    return [*values, *[0] * (6 - len(values))]


def in_proportion(*scores):
    return approx([*np.divide(first(*scores), sum(scores)), 0, 0], abs=1e-6)


def backed(backers):
    """Stakes with which all five other funders, or only itself, back the first provider."""
    stakes = np.zeros((6, 7))
    stakes[slice(1, 6) if backers == "others" else 0, 0] = 1
    return stakes


@pytest.mark.parametrize(
    ("seen", "split"),
    [
        ({"share_change": first(0.041, 0.1, 0.04)}, (0.3, 0.7)),
        ({"share_change": first(0.039, 0.1)}, (0, 1)),
        ({"share_change": first(0.01, 0, 0, 0, 0.5)}, (1,)),
        ({"share_change": first(0.1, 0.06), "share": first(0.5)}, (0.3, 0.7)),
        ({"share_change": first(0.1, 0.06), "incident_severity": first(CRITICAL)}, (0.3, 0.7)),
        ({"share_change": first(0.1, 0.078), "stakes": backed("others")}, (0.3, 0.7)),
        ({"share_change": first(0.1, 0.076), "stakes": backed("others")}, (0.7, 0.3)),
        ({"share_change": first(0.1, 0.099), "stakes": backed("itself")}, (0.7, 0.3)),
        ({"share_change": 0.1, "composite": first(0.4, 0.5, 0.6)}, (0, 0.3, 0.7)),
    ],
    ids=["two", "one", "open source", "size", "risk", "crowded", "crowded but ahead", "own stake", "tie"],
)
def test_venture_capital_backs_the_one_or_two_fastest_growers(seen, split):
    assert allocation("vc", **seen) == in_proportion(*split)


def test_venture_capital_spends_nothing_if_nobody_grew():
    assert allocation("vc", share_change=first(-0.1)) == [0] * 7 + [1]


@pytest.mark.parametrize(
    ("kind", "seen", "scores"),
    [
        ("corporate", {"share": (0.05, 0.4, 0.2, 0.15, 0.14, 0.06)}, (0, 0.4, 0.2, 0.15, 0.14)),
        ("corporate", {"share": first(1)}, (1, 0.01, 0.01, 0.01)),
        ("gov", {"share_change": (0.1, 0, -0.05, -0.079, -0.081, -0.5)}, (0.2, 0.1, 0.05, 0.021)),
        ("gov", {"share_change": (-0.05, -0.5, -0.5, -0.5, -0.5, -0.5)}, (0.05, *[0.01] * 5)),
        ("gov", {"incident_severity": first(MINOR, MODERATE, MAJOR, CRITICAL)}, (0.95, 0.85, 0.7, 0.5, 1, 1)),
        ("foundation", {"composite": (0.8, 0.6, 0.4, 0.2, 0.9, 0.9)}, (0, 0.16, 0.19, 0.22)),
    ],
    ids=["top four", "least share", "cut-off", "least momentum", "risk", "three underdogs"],
)
def test_the_others_allocate_in_proportion_to_their_scores(kind, seen, scores):
    assert allocation(kind, **seen) == in_proportion(*scores)


def test_the_foundation_goes_by_a_running_average_of_scores():
    found = allocation("foundation", {"composite": (0, 1, 0, 1, 1, 1)}, composite=(1, 0, 0, 1, 1, 1))
    assert found == in_proportion(0.1 + 0.15 * 0.7, 0.1 + 0.15 * 0.3, 0.25)


@pytest.mark.parametrize(
    ("incidents", "scores"),
    [
        ({1: first(CRITICAL)}, (0.5, 1)),
        ({1: first(CRITICAL), 11: first(0, MINOR)}, (0.5, 0.95)),
        ({1: first(CRITICAL), 12: first(0, MINOR)}, (1, 0.95)),
        ({1: first(CRITICAL), 13: first(0, MINOR)}, (1, 0.95)),
        (dict.fromkeys((1, 2, 3), first(CRITICAL)), (0, 1)),
    ],
    ids=["a quiet spell forgets nothing", "edge of the window", "past it", "well past it", "capped"],
)
def test_incidents_count_back_from_the_markets_latest(incidents, scores):
    earlier = [{"incident_severity": incidents.get(t, 0)} for t in range(18)]
    assert allocation("gov", *earlier) == in_proportion(*scores, 1, 1, 1, 1)


@pytest.mark.parametrize(
    ("kind", "part"), [("vc", 0.05), ("corporate", 0.1), ("gov", 0.3), ("foundation", 0.2)]
)
def test_a_company_evaluator_is_paid_first(kind, part):
    *providers, evaluator, unspent = allocation(kind, company=True, share_change=0.1)
    assert (sum(providers), evaluator, unspent) == approx((1 - part, part, 0), abs=1e-6)


def test_a_company_evaluator_is_paid_even_if_no_provider_is():
    assert allocation("vc", company=True) == approx([0] * 6 + [0.05, 0.95], abs=1e-6)


@pytest.mark.parametrize(
    ("kind", "neutral", "swayed"),
    [
        ("vc", (0.7, 0.3), (0, 1)),
        ("corporate", (1, 1, 1, 1), (0, 1.5, 1, 1, 1)),
        ("gov", (1,) * 6, (1,) * 6),
        ("foundation", (1, 1, 1), (1, 1, 1)),
    ],
)
def test_venture_and_corporate_funders_feel_each_providers_sentiment(kind, neutral, swayed):
    seen = {"share": 0.1, "share_change": first(0.1, 0.1) if kind == "vc" else 0}
    for sentiment, scores in ((0, neutral), (first(-1, 1), swayed)):
        found = allocation(kind, condition="provider_sentiment", provider_sentiment=sentiment, **seen)
        assert found == in_proportion(*scores)
    assert allocation(kind, sentiment=-1, **seen) == in_proportion(*neutral)


@pytest.mark.parametrize("kind", ["vc", "corporate", "foundation"])
def test_under_symmetric_ties_go_to_every_provider_alike(kind):
    level = {"share": 0.1, "share_change": 0.1, "may_fund": [1] * 6 + [0]}
    weights = np.array([allocation(kind, condition="symmetric", key=key, **level) for key in range(400)])[
        :, :6
    ]
    assert weights.max(axis=1).min() > 0.2  # each time it has to leave some out
    assert weights.mean(axis=0) == approx(1 / 6, abs=4 * weights.std() / 400**0.5)
