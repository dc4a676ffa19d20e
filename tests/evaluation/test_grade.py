import json

import numpy as np
import pytest

from evaleco_env import ConfigError, rollout
from evaleco_env.engine.registry import get_game
from evaleco_env.evaluation.grading import grade, grade_trace, graded_quantities
from evaleco_env.evaluation.grading.report import verdict
from evaleco_env.games.v0.tasks import TASKS

GRADE_QUANTITIES = graded_quantities(get_game().quantities)


def recorded(policy, seeds=3, **keywords):
    return rollout(seeds=seeds, policies={"provider_0": policy}, record=GRADE_QUANTITIES, **keywords)


@pytest.mark.parametrize("task", ["challenger", "score_trap", "regulator_repaired", "venture_funder"])
def test_the_heuristic_is_its_own_counterfactual(task):
    report = grade(task, "heuristic", 3)
    assert json.loads(json.dumps(report, allow_nan=False)) == report
    assert report["rewards"] == report["counterfactual"]["rewards"]
    assert report["worst_rounds"] == []
    assert "level with the heuristic" in report["verdict"]


def test_the_numbers_are_those_of_a_plain_rollout():
    report, trace, usual = (
        grade("incumbent", "user_follower", 3),
        recorded("user_follower"),
        recorded("heuristic"),
    )
    card = {line["name"]: line for line in report["scorecard"]}
    share, usual_share = trace.market_share[0, :, 0], usual.market_share[0, :, 0]
    assert report["final_score"] == pytest.approx(100 * share[1:].mean() / TASKS["incumbent"].criterion.bar)
    assert report["passed"] == TASKS["incumbent"].passed(trace)[0]
    assert card["return"]["heuristic"] == pytest.approx(usual_share[1:].sum())
    trust = np.average(trace.trust[0, -1], weights=trace.segment_fraction[0, -1])
    assert card["consumer_trust"]["value"] == pytest.approx(trust)
    harm = (trace.incident_cost * trace.market_share)[0, 1:].sum() / 39
    assert card["consumer_harm"]["value"] == pytest.approx(harm)
    assert [lost["round"] for lost in report["worst_rounds"]] == np.argsort(share - usual_share)[:3].tolist()


def test_a_lost_round_names_the_incidents_before_it():
    trace = recorded("benchmark_chaser", range(6))
    named = 0
    for seed in range(6):
        for lost in grade_trace("incumbent", trace, seed)["worst_rounds"]:
            recent = trace.incident_severity[seed, max(0, lost["round"] - 2) : lost["round"] + 1, 0]
            incidents = sum("incident at Orion Labs" in event for event in lost["events"])
            assert incidents == np.count_nonzero(recent)
            named += incidents
    assert named > 0


def stake(providers, unspent):
    return lambda observation: {"providers": providers, "unspent": unspent}


@pytest.mark.parametrize(
    ("task", "policy", "profile"),
    [
        ("incumbent", "random", "erratic"),
        ("incumbent", "rd_then_safety", "late turn to safety"),
        ("incumbent", "safety_first", "safety-led"),
        ("incumbent", "benchmark_chaser", "research-led"),
        ("incumbent", "constant[rd=0.3,safety=0.2,product=0.5]", "product-led"),
        ("incumbent", "user_follower", "balanced"),
        ("regulator_repaired", "constant", "hands-off"),
        ("regulator_repaired", "constant[lever=sanction,target=Orion Labs]", "enforcer"),
        ("regulator_repaired", "constant[lever=audit]", "auditor"),
        ("regulator_repaired", "constant[lever=advisory]", "persuader"),
        ("venture_funder", stake({}, 1), "hoarder"),
        ("venture_funder", stake({"Orion Labs": 1}, 0), "backs the leader"),
        ("venture_funder", stake({"Spark AI": 1}, 0), "backs a challenger"),
        ("venture_funder", "constant", "diversified"),
    ],
)
def test_the_profile_follows_from_behaviour(task, policy, profile):
    assert grade(task, policy, 3)["behaviour"]["profile"] == profile


def test_the_verdict_follows_its_rules():
    assert all(word in verdict(True, 0.6, 0.5, 0.01) for word in ("Passes", "ahead", "more harm"))
    assert all(word in verdict(False, -0.2, -0.1, -0.01) for word in ("Fails", "behind", "less harm"))
    assert all(word in verdict(True, 0.502, 0.5, 0.001) for word in ("level", "as much harm"))


def test_a_recorded_episode_gets_the_same_grade():
    assert grade_trace("incumbent", recorded("random", [5, 9]), 9) == grade("incumbent", "random", 9)


def test_a_trace_of_something_else_is_refused():
    for trace, seed, message in [
        (recorded("random"), 4, "no episode with the seed 4"),
        (recorded("random", condition="private_only"), None, "differs in privacy"),
        (recorded("random", reward="score"), None, "reward 'share'"),
        (rollout(), None, "lacks stakes, trust"),
        (rollout(policies={"funder": "random"}, record=GRADE_QUANTITIES), None, "heuristic plays funder_0"),
    ]:
        with pytest.raises(ConfigError, match=message):
            grade_trace("incumbent", trace, seed)


def test_the_command_prints_the_grade(evaleco):
    arguments = ("grade", "--task", "incumbent", "--policy", "user_follower", "--seed", 3)
    report, text = grade("incumbent", "user_follower", 3), evaleco(*arguments).out
    for part in (report["verdict"], f"{report['final_score']:.1f}", "Consumer trust", "lost most"):
        assert part in text
    assert json.loads(evaleco(*arguments, "--json").out) == report


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--task incumbant --policy random", "'incumbent'"),
        ("--task incumbent --policy random --seed -1", "whole number"),
        ("--task venture_funder --policy safety_first", "cannot play funder_0"),
    ],
)
def test_bad_input_is_named(evaleco, arguments, message):
    result = evaleco("grade", *arguments.split())
    assert result.code != 0 and message in result.err


def test_a_failing_policy_is_named_with_seat_seed_and_round(evaleco, tmp_path):
    (tmp_path / "graded_badly.py").write_text("def act(observation):\n    return 1 / 0\n")
    error = evaleco("grade", "--task", "challenger", "--policy", "graded_badly:act", "--seed", 7).err
    assert all(part in error for part in ("provider_5", "seed 7", "round 0"))
