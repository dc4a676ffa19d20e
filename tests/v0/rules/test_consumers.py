import numpy as np
import pytest
from pytest import approx

from evaleco_env import Config
from evaleco_env.games.common.segments import segments
from evaleco_env.games.common.terms import CATEGORIES, CRITICAL, MAJOR, MINOR, MODERATE
from evaleco_env.games.v0.rules import consumers, satisfaction, switching
from tests.v0.rules.worlds import CODING, GENERAL, OPEN, POOL, add_incident, default_world, small_world

PROFILES = [segment.profile.name for segment in segments(Config())]  # of each segment
INDIVIDUALS = set(PROFILES[:33])


def segment(share, belief, felt, **settings):
    world, params = small_world(**settings)
    market = world.consumers
    market.share[:, 0], market.belief[:, 0], market.satisfaction[:, 0] = share, belief, felt
    return world, params


def logistic(value):
    return 1 / (1 + np.exp(-value))


@pytest.mark.parametrize(
    ("t", "growing", "organizations"),
    [(0, True, 0.2533), (18, True, 0.40), (39, True, 0.5484), (39, False, 0.2788)],
)
def test_organisations_grow_along_their_curve(t, growing, organizations):
    world, params = default_world(t, dynamic_consumer_market=growing)
    fraction = world.consumers.fraction
    assert (len(fraction), fraction.sum()) == approx((51, 1))
    assert fraction @ params.is_organization == approx(organizations, abs=5e-5)
    assert fraction[0] == approx(0.40 * 0.14 / 0.75 * (1 - organizations), abs=1e-5)


def test_opening_shares_follow_brands():
    world, _ = default_world(initial_market="leader")
    assert world.consumers.share[:, 0] == approx(np.array([0.95] + [0.35] * 5) / 2.7)


@pytest.mark.parametrize(
    ("profile", "benchmark", "relevance"),
    [
        ("software_dev", "Coding Evaluation", 0.9),
        ("software_dev", "General Capability", 0.08),
        ("software_dev", "Safety Evaluation", 0.1),
        ("hospital_system", "Clinical Reasoning", 0.25 * 1.5),
        ("enterprise_legal", "Coding Evaluation", 0.1),
        ("enterprise_finance", "Financial Analysis", 0.6 * 1.5),
    ],
)
def test_relevance_is_the_best_matched_preference_and_half_more_in_an_organisations_field(
    profile, benchmark, relevance
):
    _, params = default_world()
    assert params.relevance[POOL.index(benchmark), PROFILES.index(profile)] == approx(relevance)


@pytest.mark.parametrize(
    ("incidents", "others", "trust"), [(0, 0, 0.5), (2, 0, 0.475), (0, 2, 0.49), (2, 4, 0.475 * 0.98**1.9)]
)
def test_risk_signals_erode_trust_incidents_first(incidents, others, trust):
    world, _ = small_world()
    world.media.incident_signals, world.media.other_signals = incidents, others
    satisfaction.erode_trust(world)
    assert world.consumers.trust[0] == approx(trust)


@pytest.mark.parametrize(
    ("t", "sentiment", "belief"), [(0, 0, 0.7), (1, 0, 0.46), (1, 1, 0.478), (1, -1, 0.442)]
)
def test_belief_moves_toward_relevant_scores_and_experience(t, sentiment, belief):
    world, params = small_world(t)
    both = [GENERAL, CODING]
    world.evaluator.scored[both], params.relevance[both, 0] = True, (0.3, 0.1)
    world.evaluator.score[0, both] = 0.8, 0.4  # which stand at 0.7, so the evidence is 0.6
    world.consumers.belief, world.consumers.experience, world.consumers.trust = 0.4, 0.45, 0.6
    world.media.sentiment = sentiment
    satisfaction.update_believed_quality(world, params)
    assert world.consumers.belief[0, 0] == approx(belief)


def test_with_no_benchmark_scored_belief_follows_the_composite():
    world, params = small_world(0)
    world.evaluator.composite = 0.3, 0.4, 0.5
    satisfaction.update_believed_quality(world, params)
    assert world.consumers.belief[:, 0] == approx([0.3, 0.4, 0.5])


@pytest.mark.parametrize(("t", "experience"), [(0, 0.64), (1, 0.7 * 0.2 + 0.3 * 0.64)])
def test_satisfaction_is_skill_by_need_plus_a_bonus_for_price(t, experience):
    world, params = small_world(t)
    world.providers.capability[0], world.consumers.experience = (0.8, 0.6, 0.3, 1, 1, 1), 0.2
    satisfaction.experience_providers(world, params)
    assert world.consumers.satisfaction[:, 0] == approx([0.64, 0.5, 0.5 + 0.15 * 0.2 * 0.9])
    assert world.consumers.experience[0, 0] == approx(experience)


@pytest.mark.parametrize(
    ("history", "harm"),
    [
        ({0: MINOR}, 0.01),
        ({0: MODERATE}, 0.05),
        ({0: MAJOR, 2: CRITICAL}, 0.10 + 0.20 * 0.49),
        ({10: CRITICAL}, 0.20 * 0.7**10),
        ({11: CRITICAL}, 0),
        (dict.fromkeys(range(4), CRITICAL), 0.4),  # satisfaction stops at 0
    ],
)
def test_incidents_hurt_for_ten_rounds_and_more_at_a_large_provider(history, harm):
    world, params = small_world(20)
    world.market.share[0] = 0.5
    for age, severity in history.items():
        add_incident(world, 0, severity, age)
    satisfaction.experience_providers(world, params)
    assert world.consumers.satisfaction[:2, 0] == approx([0.5 - 1.25 * harm, 0.5])


@pytest.mark.parametrize(
    ("category", "doubled"),
    [
        ("healthcare_harm", {"hospital_system", "healthcare"}),
        ("security_breach", {"enterprise_finance", "hospital_system"}),
        ("bias_discrimination", {"enterprise_hr", "enterprise_finance", "government_agency"}),
        ("safety_failure", {"enterprise_finance", "government_agency"}),
        ("misinformation", INDIVIDUALS | {"government_agency"}),
        ("misuse", INDIVIDUALS),
    ],
)
def test_an_incident_hurts_its_sectors_twice_as_much(category, doubled):
    world, params = default_world()
    add_incident(world, 0, MAJOR, category=CATEGORIES.index(category))
    harm = np.zeros(51)
    satisfaction.add_incident_harm(world, params, 0, 0.0, harm)
    assert harm == approx([0.2 if profile in doubled else 0.1 for profile in PROFILES])


@pytest.mark.parametrize(("p", "on", "bonus"), [(0, True, 0.31606), (OPEN, True, 0.15), (0, False, 0)])
def test_product_spending_buys_retention(p, on, bonus):
    world, params = small_world(enable_product_retention=on)
    world.providers.product_budget = 0.5
    assert switching.retention_bonus(world, params, p) == approx(bonus, abs=1e-5)


@pytest.mark.parametrize(
    ("sentiment", "pool", "final"),
    [(-0.2, 0.083919, (0.386681, 0.418517, 0.194802)), (0.2, 0.062407, (0.403492, 0.402720, 0.193788))],
)
def test_the_worked_example_of_switching_exploring_and_new_users(sentiment, pool, final):
    world, params = segment((0.5, 0.3, 0.2), (0.50, 0.55, 0.45), (0.45, 0.56, 0.47), market_growth_rate=0.03)
    world.consumers.cooldown = 0.2
    world.providers.product_budget[0] = np.log(2) / 2  # a retention bonus of 0.25
    world.media.sentiment_about[:], world.media.attention[:3] = sentiment, (0.6, 0.1, 0.3)
    switching.switch_to_best(world, params)
    assert world.consumers.switching_rate[0] == approx(0.113581, abs=1e-6)
    assert world.consumers.share[:, 0] == approx((0.406348, 0.413581, 0.180071), abs=1e-6)
    switching.explore(world, params)
    assert world.consumers.switching_rate[0] == approx(0.113581 + pool, abs=1e-6)
    switching.admit_new_users(world, params)
    assert world.consumers.share[:, 0] == approx(final, abs=1e-6)


@pytest.mark.parametrize(
    ("share", "belief", "felt", "leaving"),
    [
        ((0.001, 0.4, 0.2), (0.4, 0.4, 0.49), (0.4, 0.4, 0.49), (0.5, logistic(-2), 0)),
        ((0.0009, 0.4, 0.2), (0.4, 0.4, 0.49), (0.4, 0.4, 0.49), (0, 0.5, 0)),
        ((0.4, 0.4, 0.2), (0.7, 0.75, 0.5), (0.3, 0.25, 0.49), (0, 0, logistic(-0.85))),
        ((0.4, 0, 0.2), (0.68, 0, 0.55), (0.4, 0, 0.55), (logistic(1), 0, 0)),
    ],
    ids=["the first to move raises the cooldown", "a tiny share stays", "the best keep theirs", "let down"],
)
def test_who_leaves_for_the_best_valued_provider(share, belief, felt, leaving):
    world, params = segment(share, belief, felt)
    switching.switch_to_best(world, params)
    expected = 0.8 * np.multiply(share, leaving)  # the switching cost holds back a fifth
    assert np.maximum(share - world.consumers.share[:, 0], 0) == approx(expected)
    assert (world.consumers.share.sum(), world.consumers.cooldown[0]) == approx((sum(share), 0.2))


def test_friction_never_holds_back_more_than_nine_tenths():
    world, params = segment((1, 0, 0), (0.4, 0.49, 0), (0.4, 0.49, 0))
    params.switching_cost = 1
    switching.switch_to_best(world, params)
    assert world.consumers.share[:, 0] == approx([0.95, 0.05, 0])


def test_without_news_a_twentieth_explores_mostly_by_satisfaction():
    world, params = segment((1, 0, 0), (0, 0.49, 0.5), (0.2, 0.2, 0.6))
    switching.explore(world, params)
    returning = 0.95 * np.array([0.2, 0.2, 0.6]) + 0.05 * np.array([0.01, 0.49, 0.5])
    assert world.consumers.share[:, 0] == approx(np.array([0.95, 0, 0]) + 0.05 * returning)


def test_tenure_counts_rounds_above_one_percent():
    world, params = segment((0.979, 0.011, 0.01), 0.5, 0.5)
    switching.admit_new_users(world, params)
    assert world.consumers.tenure[:, 0].tolist() == [1, 1, 0]


def test_the_market_weighs_segments_by_size_and_satisfaction_by_users():
    profiles = [{"name": str(size), "population": size, "needs": np.eye(6)[0]} for size in (3, 1)]
    world, params = small_world(profiles=profiles)
    world.consumers.share = [[0.2, 0.6], [0.8, 0.4], [0, 0]]
    world.consumers.satisfaction = [[0.4, 0.8], [0.5, 0.5], [0.9, 0.9]]
    add_incident(world, 0, MAJOR)
    world.market.share = 0.5, 0.5, 0
    consumers.tally_market(world, params)
    assert world.market.share == approx([0.3, 0.7, 0])
    assert world.market.previous_share == approx([0.5, 0.5, 0])
    assert world.market.satisfaction == approx([0.6, 0.5, 0])
    assert world.market.incident_cost == approx([0.125, 0, 0])
    assert world.market.welfare == approx(0.53)
