"""Run folders under the conditions beyond the paper."""

from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from evaleco_env import rollout
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.runs import metrics
from evaleco_env.runs.reader import read_run
from evaleco_env.runs.repeat import read_repeat
from evaleco_env.runs.writer import write_run

SEED = 7


def played(folder, condition, **settings):
    write_run(folder, Scenario.of(condition, **settings), SEED)
    return read_run(folder), rollout(condition, SEED, **settings)


def table(vectors):
    return np.array([list(vector.values()) for vector in vectors])


def test_a_symmetric_run_has_identical_closed_providers(tmp_path):
    run, _ = played(tmp_path, "symmetric", rounds=3)
    unnamed = [each | {"name": ""} for each in run.config["provider_configs"]]
    assert unnamed == [unnamed[0] | {"open_source": False}] * 6
    assert [record["open_source_data"] for record in run.rounds] == [None] * 3


def test_a_random_worlds_config_describes_this_seeds_draws(tmp_path):
    run, trace = played(tmp_path, "random_world")
    config = run.config
    assert (
        table(each["capability_vector"] for each in config["provider_configs"]) == trace.capability[0, 0]
    ).all()
    assert (
        table(each["need_weights"] for each in config["consumer_segments"].values()) == trace.needs[0].T
    ).all()
    arrivals = [record["new_benchmark"]["name"] for record in run.rounds if "new_benchmark" in record]
    assert [each["name"] for each in config["benchmark_sequence"]] == arrivals
    assert arrivals != config["world"]["benchmark_sequence"]
    for each in config["benchmarks"] + config["benchmark_sequence"]:
        b, public = trace.benchmark_names.index(each["name"]), each["category_dimension_weights"]
        assert table(public.values())[0] == approx(trace.public_weights[0, b])
        scored = each.get("holdout_category_dimension_weights", public)
        assert table(scored.values())[0] == approx(trace.scoring_weights[0, b])


@pytest.mark.parametrize("condition", ["random_world", "repaired+symmetric+random_world"])
def test_the_dashboards_gaps_are_the_rollouts(tmp_path, condition):
    run, trace = played(tmp_path, condition)
    gaps = {name: score - matched for name, (score, matched) in metrics.score_and_matched(run).items()}
    assert gaps == approx({name: gap.item() for name, gap in trace.benchmark_gap().items()}, abs=2e-4)


def test_each_providers_sentiment_is_stored_only_with_that_repair(tmp_path):
    run, _ = played(tmp_path / "on", "provider_sentiment")
    sentiment = metrics.by_provider(run, "media_data", "provider_sentiment")
    struck = [
        sentiment[t, metrics.providers(run).index(name)] - np.median(sentiment[t])
        for t, name, severity in metrics.incidents(run)
        if severity != "minor"
    ]
    assert np.abs(sentiment).max() <= 1 and np.mean(struck) < 0
    run, _ = played(tmp_path / "off", "baseline", rounds=3)
    assert not any("provider_sentiment" in record["media_data"] for record in run.rounds)


@pytest.mark.parametrize(
    ("condition", "key"), [("baseline", "strategies"), ("repaired", "effective_strategies")]
)
def test_an_incident_records_the_safety_share_that_set_its_risk(tmp_path, condition, key):
    run, _ = played(tmp_path, condition)
    pairs = [
        (incident["safety_investment_at_time"], record[key][incident["provider"]]["safety"])
        for record in run.rounds
        for incident in record.get("incidents", ())
    ]
    assert pairs and all(stored == share for stored, share in pairs)


def test_a_bundle_leaves_the_name_once_all_of_it_is_off(tmp_path):
    played(tmp_path, "random_world", rounds=3)
    off = {"capability_spread": 0, "shuffle_weights": False, "shuffle_arrivals": False}
    assert read_repeat(tmp_path, off | {"needs_spread": 0.5}).scenario.condition == "random_world"
    assert read_repeat(tmp_path, off | {"needs_spread": 0}).scenario.condition == "baseline"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "seed", "settings"),
    [
        ((), SEED, {}),
        (("--seed", 8), 8, {}),
        (("--modify", "provider_sentiment=false"), SEED, {"provider_sentiment": False}),
    ],
)
def test_rerun_gives_what_a_fresh_run_would(evaleco, options, seed, settings):
    condition = "repaired+symmetric+random_world"
    write_run(Path("first"), Scenario.of(condition, rounds=8), SEED)
    write_run(Path("fresh"), Scenario.of(condition, rounds=8, **settings), seed)
    assert evaleco("rerun", "first", "--out", "again", *options).code == 0
    first, again, fresh = map(read_run, ("first", "again", "fresh"))
    assert (again.config, again.rounds, again.variant) == (fresh.config, fresh.rounds, fresh.variant)
    assert (again.rounds == first.rounds) == (not options)
    assert (again.variant == first.variant) == (not settings)
