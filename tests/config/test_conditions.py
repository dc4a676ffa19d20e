"""What each condition does, and how conditions combine."""

import numpy as np
import pytest

from evaleco_env import CONDITIONS, Config, ConfigError, ecosystem_v0, make_config, rollout


def types(trace):
    """How many of the benchmarks in use are public, partial, private and iid holdouts."""
    return np.bincount(trace.benchmark_type[0, trace.benchmark_status[0, -1] > 0], minlength=4).tolist()


def has_role(trace, role):
    return any(agent.startswith(role) for agent in trace.policies)


def opens_with(values, expected):
    return np.allclose(values[:, 0], expected, atol=1e-4)


def benchmarks_in_round(trace, t):
    return (trace.benchmark_status[:, t] > 0).sum(axis=1)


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
}


@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_condition_has_its_stated_effect_and_the_control_does_not(condition):
    control = "public_only" if condition == "baseline" else "baseline"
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


def test_all_the_ablations_play_together():
    ablations = [name for name, condition in CONDITIONS.items() if condition.group == "ablation"]
    np.testing.assert_allclose(rollout("+".join(ablations)).market_share.sum(axis=-1), 1)


@pytest.mark.parametrize(
    ("condition", "settings", "message"),
    [
        ("private_only+public_only", {}, "'private_only' cannot be combined with 'public_only'.*privacy"),
        ("full_ecosystem+iid_holdout", {}, "cannot be combined"),
        ("dynamic_evaluator+private_only", {}, "cannot be combined with 'private_only'"),
        ("private_only", {"evaluator_mode": "randomized_pool"}, "makes every benchmark public"),
        ("no_media", {"enable_media": True}, "keyword.*enable_media"),
        ("no_media+", {}, "Unknown condition ''"),
        (None, {}, "A condition is a name"),
    ],
)
def test_parts_that_disagree_are_refused(condition, settings, message):
    with pytest.raises(ConfigError, match=message):
        make_config(condition, **settings)
