"""Input is honoured, or else refused."""

import json
import pickle

import pytest

from evaleco_env import CONDITIONS, Config, ConfigError, make_config
from evaleco_env.engine.config.edits import names_a_setting, value_of
from evaleco_env.engine.config.effects import require_effective
from evaleco_env.engine.config.scenario import Scenario
from tests.v0.config.test_world_files import EXAMPLE

DEFAULT = Config()
SHOCK = {"name": "leap", "round": 20, "provider": "OpenCore", "boost": 0.1}
NEW = {"New": {"weights": {"coding": 1}}}
ORGANISATIONS = [each for each in DEFAULT.profiles if each.consumer_class == "organization"]
REFUSED = [
    ("baseline", {"fee_per_submission": 5}, "fee_per_submission .* evaluator_as_company=true"),
    ("public_only", {"evaluation_lag": 0}, "evaluation_lag .* holdout"),
    ("baseline", {"providers.Apex AI.discretionary_budget": 5}, r"providers\.Apex AI\.discretionary_budget"),
    ("no_opensource", {"providers.OpenCore.cost_advantage": 0.1}, "enable_open_source=true"),
    ("no_funders", {"funders": {"AISI_Fund": {"remove": True}}}, "enable_funders=true"),
    (
        "baseline",
        {"funders": {"Slow": {"like": "AISI_Fund", "cooldown": 41}}},
        r"funders\.Slow .* more rounds",
    ),
    (
        "baseline",
        {"segments": {each.name: {"population": each.population * 2} for each in ORGANISATIONS}},
        "class",
    ),
    ("baseline", {"shocks": [SHOCK], "rounds": 20}, r"shocks\.leap .* rounds above 20"),
    ("baseline", {"shocks": [SHOCK, SHOCK | {"round": 40}]}, r"leap \(number 2\)"),
    ("no_opensource", {"shocks": [SHOCK]}, "its provider to take part"),
    ("baseline", {"benchmarks": NEW, "rounds": 8}, r"benchmarks\.New"),
    ("s1_safety", {"benchmarks": NEW}, r"benchmarks\.New"),
    ("no_media", {"enable_media": True}, "without the condition 'no_media'"),
    ("eu", {"regulator_preset": "us"}, "without the condition 'eu'"),
    ("ev1_deepseek_shock", {"rounds": 25}, "'ev1_deepseek_shock'"),
    ("ev2_eu_ai_act", {"rounds": 20}, "'ev2_eu_ai_act'"),
    ("eu+no_regulator", {}, "'eu' .* enable_regulators=true"),
    ("us+binding_audits", {}, "regulator_preset=eu"),
    ("random_world", dict.fromkeys(CONDITIONS["random_world"].adjustable, 0), "switch all of it off"),
]
ACCEPTED = [
    ("baseline", EXAMPLE),
    ("baseline", {"rounds": 2}),
    ("baseline", {"shocks": [SHOCK], "rounds": 21}),
    ("ev2_eu_ai_act", {"rounds": 21}),
    ("baseline", {"providers": {"Copy": {"like": "Mirage AI"}}}),
    ("baseline", {"providers": [*DEFAULT.providers, DEFAULT.providers[3].replace(name="Copy")]}),
    ("baseline", {"benchmarks": {each.name: {"noise_sigma": 0} for each in DEFAULT.benchmarks}}),
    ("baseline", dict(CONDITIONS["repaired"].adjustable)),
    ("baseline", make_config("repaired")),
    ("no_media", {"enable_media": False}),
    ("repaired+no_regulator", {}),
    *((condition, None) for condition in CONDITIONS),
]


@pytest.mark.parametrize(("condition", "world", "cause"), REFUSED)
def test_what_has_no_effect_is_refused_with_what_it_needs(condition, world, cause):
    scenario = Scenario.of(condition, world)
    for each in (scenario, pickle.loads(pickle.dumps(scenario))):
        with pytest.raises(ConfigError, match=cause):
            require_effective([each])


@pytest.mark.parametrize(("condition", "world"), ACCEPTED)
def test_what_has_an_effect_is_accepted(condition, world):
    require_effective([Scenario.of(condition, world)])


def test_one_world_that_uses_it_is_enough():
    idle = Scenario.of(fee_per_submission=0.01)
    require_effective([idle, Scenario.of("evaluator_capture", fee_per_submission=0.01)])
    require_effective([idle.plus("evaluator_capture")])
    require_effective([Scenario.of("evaluator_capture", make_config(fee_per_submission=0.01))])
    with pytest.raises(ConfigError, match="fee_per_submission"):
        require_effective([Scenario.of(fee_per_submission=0.05), idle])


def test_a_prompts_setting_needs_a_reader():
    scenarios = [Scenario.of(consumer_signal_in_prompt=False)]
    require_effective(scenarios)
    with pytest.raises(ConfigError, match="language model"):
        require_effective(scenarios, prompts=False)


def test_a_dump_opens_whatever_it_holds_but_a_change_to_it_is_checked():
    config = make_config("ev1_deepseek_shock", rounds=5, fee_per_submission=5)
    dump = json.loads(config.model_dump_json())
    scenarios = [Scenario.of("baseline", dump), Scenario.of("ev1_deepseek_shock", Config(**dump))]
    for scenario in scenarios:
        require_effective([scenario])
        assert scenario.config == config
    require_effective(
        [Scenario.of("baseline", make_config("sponsorship_rotation").model_dump(), sponsorship="none")]
    )
    assert make_config("random_world", dump).capability_spread == 0.05
    with pytest.raises(ConfigError, match=r"^early_access_factor[^\n]*$"):
        require_effective([Scenario.of("baseline", dump, early_access_factor=0.1)])


@pytest.mark.parametrize(
    ("condition", "key"), [(each.name, key) for each in CONDITIONS.values() for key in each.adjustable]
)
def test_a_stated_default_holds_against_a_conditions_adjustable_value(condition, key):
    stated = {key: getattr(DEFAULT, key)}
    if key == "leaderboard_trust":
        stated["media_trust"] = 0.1  # the two may not exceed 1
    for world in (stated, make_config(**stated), Config(**stated), DEFAULT.replace(**stated)):
        assert getattr(make_config(condition, world), key) == stated[key]


def test_a_stated_default_rung_is_refused_like_any_other_where_all_is_public():
    with pytest.raises(ConfigError, match="makes every benchmark public"):
        make_config(evaluator_mode="dynamic", privacy="baseline")


def test_new_weights_are_what_a_holdout_scores():
    def safety(**changes):
        return make_config(benchmarks={"Safety Evaluation": changes}).benchmarks[2]

    coding, usual = (0, 1, 0, 0, 0, 0), DEFAULT.benchmarks[2]
    assert safety(weights=coding).holdout_anchor is None
    assert safety(weights=coding, holdout_anchor=usual.holdout_anchor).holdout_anchor == usual.holdout_anchor
    assert safety(weights=usual.weights) == usual


def test_a_key_is_read_as_it_was_typed():
    assert value_of(DEFAULT, "N_rounds") == 40
    assert value_of(DEFAULT, "Providers.apex ai.Capability.Safety") == 0.55
    assert value_of(DEFAULT, "segments.legal.benchmark_preferences.Writing") == 0.2
    assert all(map(names_a_setting, ("Rounds", "condition", "providers.Apex AI.openness")))
    assert not any(map(names_a_setting, ("options", "render_mode", 3)))
