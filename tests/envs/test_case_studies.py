"""The case studies' conditions as seats meet them: actions, observations, events and heuristics."""

import numpy as np
import pytest
from pytest import approx

from baselines import Constant
from evaleco_env import ActionError, ConfigError, ecosystem_v0, make_config, rollout
from evaleco_env.games.v0.mechanisms import ASSUMPTIONS, MECHANISMS, assumptions_in
from tests.envs.helpers import idle_actions, same, started
from tests.v0.policies.sitting import Sitting

ALL_AT_ONCE = (
    "media_dominant+sponsorship_undisclosed+verification_on+transparency_mandate"
    "+capture_exposure+capture_capacity"
)
PLEDGES = ["declared_safety", "portfolio", "verification_penalty"]


def seen(env, agent):
    seat = env.seat(agent)
    return seat.read(env._simulation.observe(seat.role)[0, seat.index])


def kinds(env, agent):
    return {event.kind for event in env.events(agent)}


def test_the_declaration_is_the_last_entry_of_the_action_and_everyone_sees_it():
    env = started("verification_on")
    assert env.action_space("provider_1").shape == (27,)
    actions = idle_actions(env) | {"provider_1": env.encode_action("provider_1", {"declaration": 0.75})}
    assert actions["provider_1"][-1] == 0.5
    env.step(actions)
    assert seen(env, "funder_0")["declared_safety"] == approx([0.5, 0.75, 0.5, 0.5, 0.5, 0.5])
    assert seen(env, "provider_1")["declared_safety"][0] == approx(0.75)
    assert env.decode_action("provider_1", env.encode_action("provider_1", {}))["declaration"] == approx(0.75)


def test_a_declaration_is_refused_where_nobody_makes_one():
    with pytest.raises(ActionError, match="Unknown key 'declaration'"):
        started().encode_action("provider_0", {"declaration": 0.3})


@pytest.mark.parametrize("policy", ["rl:pretrained", "benchmark_chaser", Constant(safety=0.3)])
def test_a_policy_that_knows_nothing_of_declarations_tells_the_truth(policy):
    trace = rollout("verification_on", 0, {"provider_0": policy}, record=PLEDGES, rounds=5)
    assert trace.declared_safety[0, :, 0] == approx(trace.portfolio[0, :, 0, 1], abs=1e-6)


def test_the_heuristic_declares_its_rolling_allocation_plus_its_bias():
    trace = rollout("verification_off", 3, record=PLEDGES, declaration_bias=0.1)
    safety = trace.portfolio[0, :, :, 1]
    rolling = [safety[max(0, t - 2) : t + 1].mean(axis=0) for t in range(1, 40)]
    assert trace.declared_safety[0, 1:] == approx(np.add(rolling, 0.1), abs=1e-6)
    assert not trace.verification_penalty.any()


@pytest.mark.parametrize(("pressure", "product"), [(-0.4, 0.24), (0.2, 0.18)])
def test_the_heuristic_answers_media_pressure_as_it_does_a_trend(pressure, product):
    decision = Sitting("provider_0", "media_dominant").decide(
        portfolio=[0.6, 0.2, 0.2], safety_floor=0.15, media_pressure=[pressure, 1, 0, 0, 0, 0]
    )
    assert list(decision["portfolio"].values()) == approx([0.8 - product, 0.2, product], abs=1e-6)


def test_a_heuristic_funder_credits_a_disclosure_before_a_promise():
    government = [funder.type for funder in make_config().funders].index("gov")
    decision = Sitting(f"funder_{government}", "transparency_mandate+verification_off").decide(
        deciding=1,
        funder_type=[0, 0, 1, 0],
        may_fund=[1, 1, 1, 0, 0, 0, 0],
        disclosed_safety=[0.2, 0, 0, 0, 0, 0],
        declared_safety=[0.9, 0.5, 0, 0, 0, 0],
    )
    scores = np.array([0.1 + 0.3 * 0.2, 0.1 + 0.3 * 0.5, 0.1])
    assert list(decision["providers"].values())[:3] == approx(scores / scores.sum(), abs=1e-6)


@pytest.mark.parametrize(("recency", "lever"), [(1, "audit"), (1 / 4, "audit"), (1 / 5, "none")])
def test_an_exposed_sponsor_brings_on_an_audit_for_four_rounds(recency, lever):
    legal = np.isin(np.arange(17), [0, 4])
    decision = Sitting("regulator_0", "sponsorship_undisclosed", exposure_audit_pressure=0.9).decide(
        lever_recency=0.1, legal=legal, known_sponsor=1, exposure_recency=recency
    )
    assert decision["lever"] == lever


def test_only_the_sponsor_knows_of_a_hidden_sponsorship():
    secret = started("sponsorship_undisclosed", exposure_base_rate=0, investigative_pressure=0)
    for agent in secret.agents:
        view = seen(secret, agent)
        assert not view["known_sponsor"].any() and not view["known_sponsored"].any()
        assert np.any(view.get("own_sponsorship")) == ("sponsorship" in kinds(secret, agent))
        assert ("sponsorship" in kinds(secret, agent)) == (agent == "provider_0")
    told = started("sponsorship_disclosed")
    assert seen(told, "provider_2")["known_sponsor"].tolist() == [0, 0, 0, 0, 1, 0]
    assert "sponsorship" in kinds(told, "regulator_0")


@pytest.mark.parametrize("public", [True, False])
def test_a_private_finding_reaches_only_its_provider(public):
    env = started("verification_on", verification_findings_public=public, verification_audit_cadence=1)
    modest = {
        f"provider_{p}": env.encode_action(f"provider_{p}", {"declaration": int(p == 1)}) for p in range(6)
    }
    env.step(idle_actions(env) | modest)
    told = [agent for agent in env.agents if "finding" in kinds(env, agent)]
    assert told == (env.agents if public else ["provider_1"])
    assert (
        seen(env, "provider_1")["own_penalty"] == 1 and seen(env, "funder_0")["public_penalty"][1] == public
    )


def test_every_viral_story_has_words_and_only_providers_get_them():
    env, heard = started(ALL_AT_ONCE, seed=2, exposure_base_rate=0.2), set()
    while env.agents:
        viral = [event.text for event in env.events("provider_0") if event.kind == "viral"]
        assert len(viral) == (env._simulation.engine.snapshot(0).virality.kind >= 0).sum()
        assert "viral" not in kinds(env, "funder_0")
        heard |= kinds(env, "provider_0")
        env.step(idle_actions(env))
    assert heard >= {"viral", "sponsorship", "exposure", "finding", "disclosure"}


def test_a_mixed_batch_plays_each_study_as_it_would_alone():
    conditions = ["baseline", *ALL_AT_ONCE.split("+"), "sponsorship_rotation", ALL_AT_ONCE]

    def shares(condition, seeds):
        env = ecosystem_v0.batched_env(len(seeds), condition, agents="regulator")
        env.reset(seeds)
        for _ in range(20):
            env.step({"regulator": np.zeros((len(seeds), 1), int)})
        return env._simulation.engine.batch.market_share

    for condition, together in zip(conditions, shares(conditions, [7] * len(conditions)), strict=True):
        assert same(shares(condition, [7])[0], together)


def test_a_keyword_or_world_may_set_what_only_a_condition_makes_valid():
    assert make_config("media_dominant", media_trust=0.5).leaderboard_trust == 0.2
    assert make_config("capture_capacity", {"evaluator_capacity": 12}).evaluator_capacity == 12


def test_assumptions_are_listed_only_for_mechanisms_that_are_on():
    assert assumptions_in(make_config("no_sponsorship+repaired+evaluator_capture")) == {}
    assert assumptions_in(make_config("capture_capacity")) == {
        "evaluator_capacity": 30,
        "capacity_rule": "by_spending",
    }
    everything = make_config(ALL_AT_ONCE)
    assert everything.mechanisms == MECHANISMS
    assert set(assumptions_in(everything)) == {name for names in ASSUMPTIONS.values() for name in names}


@pytest.mark.parametrize(
    ("condition", "settings", "message"),
    [
        ("media_dominant+no_media", {}, "media_trust does nothing unless enable_media"),
        ("media_dominant+divergent_weights", {}, "cannot be combined"),
        ("media_dominant", {"leaderboard_trust": 0.5}, "must sum to at most 1"),
        ("verification_on+verification_off", {}, "cannot be combined"),
        ("baseline", {"verification": "one_sided"}, "unless safety_declarations"),
        ("baseline", {"capture_exposure": True}, "unless evaluator_as_company"),
        ("capture_capacity", {"evaluator_capacity": 5}, "each of the 6 providers needs a trial"),
        ("sponsorship_disclosed", {"sponsors": ["Orion"]}, "sponsors: Unknown provider 'Orion'"),
        ("sponsorship_disclosed+no_opensource", {"sponsors": ["OpenCore"]}, "Unknown provider 'OpenCore'"),
        ("sponsorship_disclosed", {"sponsored_benchmarks": ["Chess"]}, "Unknown benchmark 'Chess'"),
    ],
)
def test_settings_that_cannot_work_are_refused(condition, settings, message):
    with pytest.raises(ConfigError, match=message):
        make_config(condition, **settings)
