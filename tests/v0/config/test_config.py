"""`Config`: frozen, storable and validated."""

import pickle
import re

import numpy as np
import pytest

from evaleco_env import CONDITIONS, Config, ConfigError, make_config
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.envs.rollouts import play


def roster(**changes):
    first, *others = Config().model_dump()["providers"]
    return {"providers": [first | changes, *others]}


@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_config_survives_json_and_pickle(condition):
    config = make_config(condition)
    copies = [Config.model_validate_json(config.model_dump_json()), pickle.loads(pickle.dumps(config))]
    assert {config, *copies, Config(**config.model_dump())} == {config}


def test_a_config_changes_only_by_copy():
    config = Config()
    with pytest.raises(ValueError, match="frozen"):
        config.rounds = 3
    with pytest.raises(TypeError, match="replace"):
        config.providers[0].focus["Hard Coding"] = 1
    assert (config.replace(rounds=3).rounds, config.rounds) == (3, 40)


def test_a_vector_may_be_given_by_name():
    config = Config(**roster(portfolio={"product": 0.4, "rd": 0.6}))
    assert config.providers[0].portfolio == (0.6, 0, 0.4)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rounds": 1}, "rounds: input should be greater than or equal to 2 (got 1)"),
        ({"rounds": 2.5}, "rounds: input should be a valid integer"),
        ({"rnd_efficiency": float("nan")}, "rnd_efficiency: input should be a finite number"),
        ({"regulator_preset": "uk"}, "'us', 'balanced' or 'eu' (got 'uk')"),
        ({"evaluaton_lag": 1}, "Did you mean 'evaluation_lag'"),
        ({"max_benchmarks": 3}, "fewer than the 4 opening_benchmarks"),
        ({"opening_benchmarks": ["Safety Eval"]}, "Did you mean 'Safety Evaluation'"),
        (
            {"opening_benchmarks": ["Hard Coding"], "benchmark_sequence": ["Hard Coding"]},
            "'Hard Coding' appears 2 times",
        ),
        ({"providers": []}, "providers: tuple should have at least 2 items"),
        ({"shocks": [{"name": "a", "round": 3, "boost": 0.1}]}, "shocks['a']: a shock with catch_up, boost"),
        ({"shocks": [{"name": "a", "round": 3, "boost": 0.1, "provider": "Orion"}]}, "mean 'Orion Labs'"),
        (roster(capability=[0.5] * 5), "providers['Orion Labs']: capability: expected 6 numbers"),
        (
            roster(portfolio=[55, 15, 30]),
            "providers['Orion Labs']: portfolio[0]: input should be less than or equal to 1",
        ),
        (roster(portfolio=[0.5, 0.5, 0.5]), "sum to 1 (these sum to 1.5)"),
        (roster(opensource=True), "['Orion Labs']: Unknown setting 'opensource'. Did you mean 'open_source'"),
        (roster(name="Apex AI"), "'Apex AI' appears 2 times"),
        (roster(name="two\nlines"), "printable characters on one line"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_value_is_named_with_what_was_expected(settings, message):
    with pytest.raises(ConfigError, match=re.escape(message)):
        make_config(**settings)


NEEDED = {
    "media_trust": {"leaderboard_trust": 0},
    "capture_exposure": {"evaluator_as_company": True},
    "evaluator_capacity": {"evaluator_as_company": True},
    "verification": {"safety_declarations": True},
}


def extremes():
    """Each switch flipped, each choice taken, and each number at its limits."""
    for name, field in Config.model_json_schema()["properties"].items():
        if field.get("type") == "boolean":
            values = [not field["default"]]
        else:
            values = field.get("enum") or [field[end] for end in ("minimum", "maximum") if end in field]
        yield from ((name, value) for value in values if (name, value) != ("max_benchmarks", 1))


@pytest.mark.parametrize(("name", "value"), list(extremes()))
def test_a_setting_at_its_limit_still_plays(name, value):
    trace = play(Scenario.of(**{name: value}, **NEEDED.get(name, {})), range(2))
    assert [key for key, values in trace.quantities.items() if not np.isfinite(values).all()] == []
    np.testing.assert_allclose(trace.market_share.sum(axis=-1), 1)
