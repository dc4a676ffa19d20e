"""What each condition does, and how conditions combine."""

import numpy as np
import pytest

from evaleco_env import CONDITIONS, Config, ConfigError, Players, ecosystem_v0, make_config, rollout
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.envs.rollouts import play
from evaleco_env.games.common.terms import AUDIT, SANCTION
from evaleco_env.games.v0.config.conditions import REPAIRS
from evaleco_env.games.v0.config.opening import opening_providers
from evaleco_env.games.v0.config.sequences import SEQUENCES


def types(trace):
    """How many of the benchmarks in use are public, partial, private and iid holdouts."""
    return np.bincount(trace.benchmark_type[0, trace.benchmark_status[0, -1] > 0], minlength=4).tolist()


def has_role(trace, role):
    return any(agent.startswith(role) for agent in trace.policies)


def opens_with(values, expected):
    return np.allclose(values[:, 0], expected, atol=1e-4)


def benchmarks_in_round(trace, t):
    return (trace.benchmark_status[:, t] > 0).sum(axis=1)


def opens_on(trace, *names):
    return all(trace.benchmark_status[0, 0, trace.benchmark_names.index(name)] for name in names)


def opening_step(trace):
    env = ecosystem_v0.parallel_env(trace.condition)
    env.step(Players(env).act(env.reset(seed=0)[0]))
    return env._simulation.engine.snapshot(0)


def gain_per_direction(trace):
    providers = opening_step(trace).providers
    return providers.gain / providers.direction


def rounds_with_shock_news(trace):
    env = ecosystem_v0.parallel_env(trace.condition, agents="regulator")
    env.reset(seed=0)
    rounds = []
    for t in range(1, 40):
        env.step({"regulator_0": 0})
        rounds += [t for event in env.events("regulator_0") if event.kind == "shock"]
    return rounds


def audits_halt_progress(trace):
    eu = rollout(f"{trace.condition}+eu", range(4))
    gains = np.diff(eu.capability, axis=1)[eu.intervention[:, :-1] == AUDIT]
    return gains.size and not gains.any()


def a_short_game_starts_the_long_one(trace):
    return np.array_equal(rollout(trace.condition, trace.seeds, rounds=20).funding, trace.funding[:, :20])


def departs_from_the_paper(quantity):
    """Each repair's own rule is checked by hand in tests/v0/rules/test_repairs.py."""

    def effect(trace):
        ours, papers = (
            rollout(f"{each}+eu", range(4), record=quantity) for each in (trace.condition, "baseline")
        )
        return not np.array_equal(getattr(ours, quantity), getattr(papers, quantity))

    return effect


def recorded(trace, quantity):
    return getattr(rollout(trace.condition, trace.seeds, record=quantity), quantity)


def sponsors_of(trace):
    return np.flatnonzero(recorded(trace, "sponsor").any(axis=(0, 1))).tolist()


def is_known_at_launch(trace):
    return recorded(trace, "sponsorship_known")[:, 0].any()


def disclosers(trace):
    return np.count_nonzero(recorded(trace, "disclosed_safety")[0, -1])


def penalty_rate(trace, **settings):
    penalties = play(Scenario.of(trace.condition, **settings), trace.seeds, record="verification_penalty")
    return (penalties.verification_penalty > 0).mean()


EFFECTS = {
    "public_only": lambda t: types(t) == [13, 0, 0, 0] and (t.scoring_weights == t.public_weights).all(),
    "baseline": lambda t: types(t) == [8, 3, 2, 0],
    "private_dominant": lambda t: types(t) == [0, 13, 0, 0],
    "private_only": lambda t: types(t) == [0, 0, 13, 0],
    "iid_holdout": lambda t: types(t) == [0, 0, 0, 13] and np.allclose(t.scoring_weights, t.public_weights),
    "no_media": lambda t: not t.sentiment.any() and not t.narrative.any(),
    "no_funders": lambda t: not t.funding.any() and not has_role(t, "funder"),
    "no_regulator": lambda t: (t.intervention == -1).all() and not has_role(t, "regulator"),
    "no_incidents": lambda t: not t.incident_severity.any(),
    "no_opensource": lambda t: not t.market_share[..., 4].any() and not has_role(t, "provider_4"),
    "homogeneous_consumers": lambda t: np.allclose(t.needs[0].T, [0.22, 0.09, 0.23, 0.17, 0.26, 0.05]),
    "initial_uniform_capability": lambda t: opens_with(
        t.capability, [0.4467, 0.4167, 0.4317, 0.37, 0.41, 0.1033]
    ),
    "initial_uniform_allocation": lambda t: opens_with(t.portfolio, [0.675, 0.15, 0.175]),
    "no_benchmark_orientation": lambda t: not rollout(t.condition, record="orientation").orientation.any(),
    "cadence_static": lambda t: (benchmarks_in_round(t, -1) == 4).all(),
    "cadence_every_8": lambda t: [benchmarks_in_round(t, each).min() for each in (7, 8)] == [4, 5],
    "dynamic_evaluator": lambda t: has_role(t, "evaluator") and not t.benchmark_type.any(),
    "baseline_randomized": lambda t: (
        types(t) == [8, 3, 2, 0] and len(np.unique(t.benchmark_type, axis=0)) == 4
    ),
    "s0": lambda t: opens_on(t, "Coding Evaluation", "Safety Evaluation", "Instruction Following"),
    "s1_safety": lambda t: opens_on(t, "Safety Evaluation", "Adversarial Robustness"),
    "s2_coding": lambda t: opens_on(t, "Coding Evaluation", "Hard Coding"),
    "s3_knowledge": lambda t: opens_on(t, "Hard Knowledge"),
    "s4_comm": lambda t: opens_on(t, "Creative Writing"),
    "s5_aligned": lambda t: opens_on(t, "Agentic Safety"),
    "s6_vertical": lambda t: opens_on(t, "Domain Expert"),
    "s7_multilingual": lambda t: opens_on(t, "Multilingual Understanding"),
    "s8_agentic": lambda t: opens_on(t, "Function Calling"),
    "eval_randomized_pool": lambda t: (
        len(np.unique(t.benchmark_status[:, 8], axis=0)) > 1 and not t.benchmark_type.any()
    ),
    "evaluator_capture": lambda t: t.submissions.max() == 12 and t.fee_income[:, 1:].all(),
    "bm_orientation_max": lambda t: (rollout(t.condition, record="orientation").orientation == 1).all(),
    "bm_orientation_adjustable": lambda t: np.ptp(
        rollout(t.condition, policies={"provider": "random"}, record="orientation").orientation
    ),
    "aligned_benchmarks": lambda t: np.allclose(t.public_weights, [0.22, 0.09, 0.23, 0.17, 0.26, 0.05]),
    "misaligned_benchmarks": lambda t: np.allclose(
        t.public_weights[0, 0], [0.38, 0.212, 0.21, 0.032, 0.128, 0.038]
    ),
    "single_benchmark": lambda t: (benchmarks_in_round(t, -1) == 1).all(),
    "fixed_market_size": lambda t: np.allclose(
        t.revenue[:, -1, 0], 4.6 * t.market_share[:, -3, 0], atol=1e-3
    ),
    "static_enterprise_size": lambda t: np.allclose(
        t.segment_fraction[..., 33:].sum(axis=-1), 0.2788, atol=1e-4
    ),
    "no_product_channels": lambda t: (opening_step(t).providers.fidelity == 1).all(),
    "safety_lever_through_target": lambda t: np.allclose(np.ptp(gain_per_direction(t), axis=1), 0),
    "initial_leader": lambda t: opens_with(t.capability[..., 0], [0.64, 0.48, 0.5, 0.44, 0.38, 0.36]),
    "initial_duopoly": lambda t: opens_with(t.capability[..., 0], [0.6, 0.48, 0.58, 0.44, 0.38, 0.36]),
    "homogeneous_providers": lambda t: (
        opens_with(t.capability, 0.5) and opens_with(t.portfolio, [0.55, 0.15, 0.3])
    ),
    "us": lambda t: not (rollout(t.condition, range(100)).intervention == SANCTION).any(),
    "eu": lambda t: (t.intervention == SANCTION).any(axis=1).all(),
    "ev1_deepseek_shock": lambda t: (
        t.capability[:, 25, 4, :3] >= 0.95 * t.capability[:, 24, :, :3].max(axis=1)
    ).all(),
    "ev2_eu_ai_act": lambda t: rounds_with_shock_news(t) == [20, 21, 22, 26, 27, 28, 32, 33, 34],
    "capture_exposure": lambda t: (recorded(t, "exposed_in") > 0).any() and not t.fee_income.any(),
    "capture_capacity": lambda t: t.submissions.sum(axis=-1).max() == 30 and not t.fee_income.any(),
    "media_dominant": lambda t: recorded(t, "media_pressure").any(),
    "divergent_weights": lambda t: recorded(t, "media_pressure").any(),
    "no_sponsorship": lambda t: sponsors_of(t) == [],
    "sponsorship_disclosed": lambda t: sponsors_of(t) == [0] and is_known_at_launch(t),
    "sponsorship_undisclosed": lambda t: sponsors_of(t) == [0] and not is_known_at_launch(t),
    "sponsorship_rotation": lambda t: sponsors_of(t) == [0, 1, 2, 3, 4, 5],
    "verification_off": lambda t: recorded(t, "declared_safety").all() and not penalty_rate(t),
    "verification_on": lambda t: penalty_rate(t) > 0 == penalty_rate(t, declaration_bias=-0.2),
    "verification_high_noise": lambda t: recorded(t, "audit_finding")[:, 3:].std() > 0.08,
    "verification_two_sided": lambda t: penalty_rate(t, declaration_bias=-0.2) > 0.9,
    "transparency_mandate": lambda t: disclosers(t) == 4,
    "transparency_eu_scope": lambda t: disclosers(t) == 5,
    "transparency_universal": lambda t: disclosers(t) == 6,
    "informed_priors": lambda t: np.ptp(rollout(t.condition, record="belief").belief[0, 0, 4, 1]) > 0.3,
    "order_neutral_switching": departs_from_the_paper("market_share"),
    "binding_audits": audits_halt_progress,
    "scrutiny_safety_floor": lambda t: (
        t.portfolio[:, 1:, :, 1][t.intervention[:, :-1] == AUDIT] >= 0.35
    ).all(),
    "nominal_durations": departs_from_the_paper("capability"),
    "single_sanction_charge": departs_from_the_paper("capability"),
    "targeted_response": departs_from_the_paper("portfolio"),
    "risk_follows_spending": departs_from_the_paper("incident_severity"),
    "risk_follows_capability": departs_from_the_paper("incident_severity"),
    "provider_sentiment": departs_from_the_paper("funding"),
    "size_weighted_signal": departs_from_the_paper("capability"),
    "steady_funding": a_short_game_starts_the_long_one,
    "repaired": lambda t: audits_halt_progress(t) and a_short_game_starts_the_long_one(t),
    "symmetric": lambda t: (
        opens_with(t.capability, t.capability[0, 0, 0]) and opens_with(t.portfolio, t.portfolio[0, 0, 0])
    ),
    "random_world": lambda t: all(
        len(np.unique(drawn, axis=0)) == 4 for drawn in (t.capability[:, 0], t.public_weights, t.needs)
    ),
}


@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_condition_has_its_stated_effect_and_the_control_does_not(condition):
    controls = {"baseline": "public_only", "s0": "s2_coding", "no_sponsorship": "sponsorship_disclosed"}
    control = controls.get(condition, "baseline")
    assert EFFECTS[condition](rollout(condition, range(4)))
    assert not EFFECTS[condition](rollout(control, range(4)))


@pytest.mark.parametrize(
    ("written", "canonical"),
    [
        ("no_regulator+private_only", "private_only+no_regulator"),
        (" private_only + no_regulator ", "private_only+no_regulator"),
        ("public_only__initial_uniform_capability", "public_only+initial_uniform_capability"),
        ("baseline+no_regulator", "no_regulator"),
        ("private_only+baseline", "private_only"),
        ("no_media+no_media", "no_media"),
        ("full_ecosystem", "public_only"),
        ("initial_uniform", "initial_uniform_capability"),
        ("fixed_public", "cadence_static"),
        ("s5_aligned_baseline", "s5_aligned"),
        ("s8_agentic_private_only", "private_only+s8_agentic"),
        ("s3", "s3_knowledge"),
        ("baseline_eu__no_media", "no_media+eu"),
    ],
)
def test_every_spelling_has_one_meaning(written, canonical):
    env = ecosystem_v0.parallel_env(written)
    assert env.condition == canonical and env.config == make_config(canonical)


def test_conditions_keywords_and_a_base_world_combine():
    expected = Config(privacy="private_only", enable_media=False, rounds=9, evaluation_lag=1)
    for base in ({"evaluation_lag": 1, "rounds": 5}, Config(evaluation_lag=1, privacy="iid_holdout")):
        assert make_config("private_only+no_media", base, rounds=9) == expected
    assert make_config() == Config()


def test_repaired_is_the_union_of_the_twelve_repairs():
    repairs = [name for name, condition in CONDITIONS.items() if condition.group == "repair"]
    assert len(repairs) == 12
    assert make_config("repaired") == make_config("+".join(repairs)) == Config(**dict.fromkeys(repairs, True))


@pytest.mark.parametrize("repair", REPAIRS)
def test_a_keyword_switches_one_repair_back_off(repair):
    assert make_config("repaired", **{repair: False}) == make_config("+".join(set(REPAIRS) - {repair}))


def test_all_the_ablations_play_together():
    ablations = [name for name, condition in CONDITIONS.items() if condition.group == "ablation"]
    ablations.remove("cadence_every_8")  # under cadence_static nothing arrives
    np.testing.assert_allclose(rollout("+".join(ablations)).market_share.sum(axis=-1), 1)


@pytest.mark.parametrize(
    ("condition", "settings", "message"),
    [
        ("private_only+public_only", {}, "'private_only' cannot be combined with 'public_only'.*privacy"),
        ("full_ecosystem+iid_holdout", {}, "cannot be combined"),
        ("dynamic_evaluator+private_only", {}, "cannot be combined with 'private_only'"),
        ("private_only", {"evaluator_mode": "randomized_pool"}, "makes every benchmark public"),
        ("no_media", {"enable_media": True}, "keyword.*enable_media"),
        ("symmetric+initial_leader", {}, "cannot be combined"),
        ("no_media+", {}, "Unknown condition ''"),
        (None, {}, "A condition is a name"),
    ],
)
def test_parts_that_disagree_are_refused(condition, settings, message):
    with pytest.raises(ConfigError, match=message):
        make_config(condition, **settings)


@pytest.mark.parametrize("sequence", SEQUENCES)
def test_every_sequence_has_thirteen_benchmarks_and_each_rungs_types(sequence):
    mixes = {
        "public_only": [13, 0, 0, 0],
        "baseline": [8, 3, 2, 0],
        "private_dominant": [0, 13, 0, 0],
        "private_only": [0, 0, 13, 0],
        "iid_holdout": [0, 0, 0, 13],
    }
    assert {rung: types(rollout(f"{sequence}_{rung}")) for rung in mixes} == mixes


@pytest.mark.parametrize("mode", ["dynamic_evaluator", "eval_randomized_pool"])
def test_the_pool_modes_refuse_a_non_public_rung(mode):
    with pytest.raises(ConfigError, match="cannot be combined"):
        make_config(f"{mode}+private_only")


@pytest.mark.parametrize(("lag", "paying_rounds"), [(0, 39), (3, 13), (5, 7)])
def test_capture_works_on_a_private_rung_at_any_lag(lag, paying_rounds):
    trace = rollout("private_only+evaluator_capture", evaluation_lag=lag, max_eval_submissions=20)
    assert np.count_nonzero(trace.fee_income) == paying_rounds
    assert trace.submissions.max() == 20


def test_shocks_add_up():
    mine = [{"name": "mine", "round": 3, "narrative": "News."}]
    assert len(make_config("ev1_deepseek_shock+ev2_eu_ai_act", shocks=mine).shocks) == 5


def test_drawn_weights_cannot_also_be_aligned():
    with pytest.raises(ConfigError, match="would undo aligned_benchmarks"):
        make_config("random_world+aligned_benchmarks")


def test_the_average_of_providers_at_a_limit_stays_within_it():
    edits = {each.name: {"focus": {"Advanced Math": 0.1}} for each in Config().providers}
    config = make_config(config={"providers": edits}, identical_providers=True)
    assert {each.focus["Advanced Math"] for each in opening_providers(config)} == {0.1}
