"""The routes on each game, and the names by which a request might reach code."""

import sys

import numpy as np
import pytest

from evaleco_env import ecosystem_v1, grade, rollout
from tests.llm.scripted import Scripted
from tests.server.client import ask, refusal, served

PLAN = {"portfolio": {"rd": 0.6, "safety": 0.3, "product": 0.1}}
SEATS = ["provider_1", "regulator_0", "funder_0", "evaluator_0"]


def names_both(said):
    return said.startswith("422") and "ecosystem_v0" in said and "ecosystem_v1" in said


def test_an_episode_of_v1_is_the_one_that_python_plays(client):
    env = ecosystem_v1.parallel_env(rounds=10, agents=SEATS)
    observations, _ = env.reset(seed=3)
    state = client.post("/reset", game="v1", seed=3, world={"rounds": 10}, seats=SEATS)
    session, schema = state["session_id"], client.get("/schema", game="v1")
    assert state["game"] == "ecosystem_v1"
    while not state["done"]:
        first, actions = state["observation"], {}
        for agent, view in {SEATS[0]: first, **first["other_seats"]}.items():
            assert view["vector"] == observations[agent].tolist()
            assert view["fields"].keys() == schema["fields"][view["role"]].keys()
            assert view["events"] == [event._asdict() for event in env.events(agent)]
            actions[agent] = view["legal_moves"][-1] if "legal_moves" in view else view["decision"]
        state = client.step(session, actions)
        observations, rewards, *_ = env.step({a: env.encode_action(a, each) for a, each in actions.items()})
        assert state["rewards"] == pytest.approx(rewards)
    assert first["ranges"]["portfolio"]["rd"] == [0.1, 0.75]
    assert len(client.state(session)["history"]) == 10
    for seat in SEATS:
        report = client.post("/grader", session_id=session, seat=seat)
        assert report["rewards"] == [point["rewards"][seat] for point in state["trajectory"]]


def test_a_task_of_v1_is_graded_as_in_python(client):
    listed = client.get("/tasks", game="v1")
    name, seed = listed["default"], 5
    assert client.post("/baseline", game="v1", seed=seed, policy="blind") == grade(name, "blind", seed)
    with client.socket() as socket:
        session = ask(socket, "reset", {"game": "v1", "seed": seed})["data"]["metadata"]["session_id"]
        while not ask(socket, "step", PLAN)["data"]["done"]:
            pass
    assert client.state(session)["task"] == name
    assert (
        client.post("/grader", session_id=session)["rewards"] == grade(name, lambda _: PLAN, seed)["rewards"]
    )


def test_a_run_of_v1_has_its_rounds(client):
    run_id = client.post("/runs", world={"game": "v1", "rounds": 5}, seed=2)["run_id"]
    progress = client.ended(run_id)
    assert (progress["status"], progress["game"]) == ("finished", "ecosystem_v1"), progress
    assert len(client.get(f"/runs/{run_id}/rounds")["rounds"]) == 5


def test_a_shock_injected_into_v1_plays_as_a_scheduled_one(client):
    shock = {"name": "leap", "provider": "Spark AI", "boost": 0.2}
    session = client.start(game="v1")
    client.post("/inject", session_id=session, shock=shock)
    shares = list(client.finish(session, PLAN)["trajectory"][-1]["market_share"].values())
    world = {"game": "v1", "rounds": 4, "policies": {"provider_0": lambda _: PLAN}}
    shocked, calm = (rollout(seeds=0, shocks=each, **world) for each in ([shock | {"round": 1}], []))
    assert np.array_equal(shares, shocked.market_share[0, -1])
    assert not np.array_equal(shares, calm.market_share[0, -1])


def test_a_mix_up_names_both_games(client):
    for body in (
        {"game": "v1", "task": "incumbent"},
        {"game": "v1", "condition": "verification_on"},
        {"game": "v1", "policies": {"provider_1": "rd_then_safety"}},
        {"game": "v0", "world": {"game": "v1"}},
        {"policies": {"provider_1": "blind"}},
    ):
        assert names_both(client.refused("/reset", **body)), body
    assert "Did you mean 'v1'" in client.refused("/reset", game="V1")


def test_a_language_model_plays_v1():
    with Scripted() as scripted, served(models=("compatible/small",), base_url=scripted.url) as client:
        client.finish(client.start(3, game="v1", policies={"provider_1": "llm"}))
        assert len(scripted.requests) == 2


def test_no_key_of_a_request_imports_code(client, tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("thing = 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    name, keys = "planted:thing", ("game", "mechanisms", "task", "reward", "measure", "condition", "config")
    bodies = [{key: value} for key in (*keys, "seats", "policy", "seat") for value in (name, [name])]
    bodies += [{"world": body} for body in bodies] + [{"policies": {"provider": name}}]
    bodies += [{"world": {"reward": {"provider": name}}}, {"game": "v1", "reward": name}]
    session = client.start(rounds=2)
    with client.socket() as socket:
        for body in bodies:
            assert ask(socket, "reset", body)["type"] == "error"
            for path in ("/reset", "/runs", "/baseline"):
                assert client.refused(path, **body)[:3] in ("403", "422")
            assert client.refused("/play/internal/games", reset=body)[:3] in ("403", "422")
            assert client.send("/play/internal/check", body).status_code in (200, 422)
            assert client.refused("/inject", session_id=session, shock=body).startswith("422")
    for path in ("/tasks", "/schema"):
        assert "would import code" in refusal(client.http.get(path, params={"game": name}))
    assert "planted" not in sys.modules
