"""/grader and /baseline."""

import numpy as np
import pytest

from evaleco_env import grade, rollout

BOLD = {"portfolio": {"rd": 0.7, "safety": 0.2, "product": 0.1}}
SHOCK = {"provider": "Orion Labs", "incident": "critical"}


@pytest.mark.parametrize(
    ("task", "action"),
    [("trained_rivals", BOLD), ("venture_funder", {"providers": {"Apex AI": 1}}), ("regulator_repaired", 2)],
)
def test_a_tasks_grade_is_the_one_that_python_gives(client, task, action):
    session = client.post("/reset", task=task, seed=3)["session_id"]
    client.finish(session, action)
    expected = grade(task, lambda _: action, 3) | {"policy": "client"}
    assert client.post("/grader", session_id=session) == expected
    assert client.post("/baseline", session_id=session) == grade(task, "heuristic", 3)


def test_a_baseline_is_what_evaleco_grade_gives(client):
    assert client.http.post("/baseline").json() == grade("incumbent", "heuristic")
    asked = client.post("/baseline", task="score_trap", policy="rl:pretrained", seed=4)
    assert asked == grade("score_trap", "rl:pretrained", 4)


def test_an_open_episode_gets_no_grade_and_no_baseline(client):
    session = client.start()
    for path in ("/grader", "/baseline"):
        assert client.refused(path, session_id=session).startswith("409 episode_open")


def test_a_custom_world_is_graded_without_a_bar_on_the_same_shocks(client):
    session = client.start(8, 2, condition="private_only", policies={"provider_1": "random"})
    client.step(session, BOLD)
    client.post("/inject", session_id=session, shock=SHOCK)
    trajectory = client.finish(session, BOLD)["trajectory"]

    def rewards_of(policy):
        policies = {"provider_0": policy, "provider_1": "random"}
        shocks = [{"name": "blow", "round": 2, **SHOCK}]
        return rollout("private_only", 2, policies, rounds=8, shocks=shocks).rewards["provider_0"][0].tolist()

    report = client.post("/grader", session_id=session)
    assert report.keys() == grade("incumbent", "heuristic").keys() | {"why_no_bar", "repeated_seats"}
    assert report["passed"] is report["final_score"] is None
    assert report["rewards"] == [point["reward"] for point in trajectory]
    assert report["counterfactual"]["rewards"] == rewards_of("heuristic")
    assert report["scorecard"][0]["heuristic"] == pytest.approx(sum(rewards_of("heuristic")))
    assert report["behaviour"]["profile"] == "research-led"
    trained = client.post("/baseline", session_id=session, policy="rl:pretrained")
    assert trained["policy"] == "rl:pretrained" and trained["rewards"] == rewards_of("rl:pretrained")
    verdict = client.post("/baseline", session_id=session)["verdict"]
    assert verdict.startswith("Level") and "as much harm" in verdict


@pytest.mark.parametrize(
    ("body", "shock", "why"),
    [
        ({}, {"provider": "Orion Labs", "boost": 1}, "injected shocks"),
        ({"policies": {"provider_1": "random"}}, None, "random plays provider_1"),
        ({"seats": ["provider_0", "provider_1"]}, None, "provider_0 alone"),
    ],
)
def test_a_task_that_was_made_easier_cannot_be_passed(client, body, shock, why):
    state = client.post("/reset", task="open_weight_shock", seed=1, **body)
    if shock:
        client.post("/inject", session_id=state["session_id"], shock=shock)
    client.finish(state["session_id"], dict.fromkeys(state["seats"], BOLD))
    report = client.post("/grader", session_id=state["session_id"])
    assert report["passed"] is None and why in report["why_no_bar"]
    assert report["measured"] == pytest.approx(np.mean(report["rewards"][24:]))


def test_the_clients_other_seats_repeat_their_actions_in_the_counterfactual(client):
    session = client.start(6, condition="dynamic_evaluator", seats=["provider_1", "evaluator"])
    client.finish(session, {"provider_1": BOLD, "evaluator_0": 0})
    report = client.post("/grader", session_id=session, seat="evaluator_0")
    usual = rollout("dynamic_evaluator", 0, {"provider_1": lambda _: BOLD}, rounds=6)
    assert report["repeated_seats"] == ["provider_1"] and report["behaviour"] is None
    assert report["counterfactual"]["rewards"] == usual.rewards["evaluator_0"][0].tolist()
    assert "Unknown seat" in client.refused("/grader", session_id=session, seat="provider_0")
    assert "its own game, task and seed" in client.refused("/baseline", session_id=session, seed=1)
