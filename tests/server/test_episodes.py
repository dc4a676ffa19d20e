"""An episode over HTTP is the one in Python, and shows only what its seats may see."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import numpy as np
import pytest
from pydantic import TypeAdapter

from evaleco_env import TASKS, ecosystem_v0, rollout
from evaleco_env.apps.server import replies
from tests.server.client import refusal

MANUAL = Path(__file__).parents[2] / "docs/server.md"
CAUTIOUS = {"portfolio": {"rd": 0.4, "safety": 0.5, "product": 0.1}}


def views_of(reply):
    observation = reply["observation"]
    return {observation["agent"]: observation, **observation["other_seats"]}


def assert_equal(reply, env, observations):
    views = views_of(reply)
    assert views.keys() == observations.keys()
    for agent, view in views.items():
        assert view["vector"] == observations[agent].tolist()
        assert view["fields"] == {k: v.tolist() for k, v in env.seat(agent).read(observations[agent]).items()}
        assert view["events"] == [event._asdict() for event in env.events(agent)]


def test_the_index_lists_the_documented_routes_and_limits_and_sends_a_browser_to_play(client):
    index = client.get("/")
    documented = re.findall(r"`((?:GET|POST|DELETE) /\S*)`", MANUAL.read_text("utf-8"))
    assert {*index["routes"], "GET /play", "GET /openapi.json"} == set(documented)
    assert index["limits"]["max_episodes"] >= 200 and index["models"] == []
    assert client.http.get("/", headers={"Accept": "text/html"}).headers["location"] == "/play"
    assert [task["name"] for task in client.get("/tasks")["tasks"]] == list(TASKS)


def test_a_reset_needs_no_body_and_draws_a_seed_that_javascript_can_hold(client):
    first, second = (client.http.post("/reset").json() for _ in range(2))
    assert (first["task"], first["round"], first["reward"], first["done"]) == ("incumbent", 0, None, False)
    assert first["seed"] != second["seed"] and 2**52 <= first["seed"] < 2**53
    assert client.post("/reset", seed=first["seed"])["observation"] == first["observation"]


def test_a_client_can_ask_for_only_the_new_part_of_the_trajectory(client):
    session, points, sizes = client.start(rounds=30, game="v1"), [], []
    for seen in range(29):
        response = client.send("/step", {"session_id": session, "action": {}, "since": seen})
        points += response.json()["trajectory"]
        sizes.append(len(response.content))
    assert points == client.state(session)["trajectory"] and sizes[-1] < 1.5 * sizes[5]


def test_a_whole_episode_equals_the_one_in_python(client):
    env = ecosystem_v0.parallel_env("private_only", agents="provider_0")
    observations, _ = env.reset(seed=11)
    reply = client.post("/reset", task="all_private", seed=11)
    random, earned = np.random.default_rng(0), []
    while env.agents:
        assert not reply["done"]
        action = random.uniform(-1.2, 1.2, 26)
        reply = client.step(reply["session_id"], action.tolist())
        observations, rewards, *_ = env.step({"provider_0": action})
        assert_equal(reply, env, observations)
        earned.append(rewards["provider_0"])
        assert reply["reward"] == earned[-1]
        assert [point["reward"] for point in reply["trajectory"]] == earned
    assert reply["done"] and reply["round"] == 39 and not reply["observation"]["deciding"]


def test_several_seats_of_every_role_equal_python_by_vector_or_by_name(client):
    seats = ["funder_1", "evaluator_0", "provider_4", "regulator_0", "provider_1"]
    policies = {"provider": "random", "provider_0": "safety_first"}
    env = ecosystem_v0.parallel_env("dynamic_evaluator", agents=seats, policies=policies, rounds=10)
    observations, _ = env.reset(seed=5)
    session = client.start(10, 5, condition="dynamic_evaluator", seats=seats, policies=policies)
    reply = client.state(session)
    while env.agents:
        views = views_of(reply)
        named = {
            "funder_1": {"providers": {"Apex AI": 0.7}, "unspent": 0.3},
            "evaluator_0": views["evaluator_0"]["legal_moves"][-1],
            "regulator_0": views["regulator_0"]["legal_moves"][-1],
            "provider_4": CAUTIOUS,
        }
        reply = client.step(session, named | {"provider_1": [0.5] * 26})
        actions = {agent: env.encode_action(agent, decision) for agent, decision in named.items()}
        observations, rewards, *_ = env.step(actions | {"provider_1": np.full(26, 0.5)})
        assert_equal(reply, env, observations)
        assert reply["rewards"] == rewards and reply["reward"] == rewards["funder_1"]
    state = client.state(session)
    assert state["seats"] == seats and views_of(state)["regulator_0"]["masked_actions"] == 0
    assert any(past["decisions"]["evaluator_0"]["benchmark"] for past in state["history"][1:])
    assert TypeAdapter(replies.State).validate_python(state) == state  # it drops undeclared keys


def test_the_orders_name_the_axes_of_the_fields(client):
    session = client.start(8, seats=["provider_2", "funder"])
    backs = {f"funder_{f}": {"providers": {"Apex AI": 1}, "unspent": f} for f in range(6)}
    reply = client.finish(session, {"provider_2": {}} | backs)
    views = views_of(reply)
    unspent = {view["name"]: view["decision"].get("unspent") for view in views.values()}
    assert len(set(unspent.values())) > 3
    for view in views.values():
        shares = dict(zip(view["provider_order"], view["fields"]["share"], strict=True))
        assert shares == pytest.approx(reply["trajectory"][-1]["market_share"], abs=1e-6)
        if view["role"] == "funder":
            for name, stakes in zip(view["funder_order"], view["fields"]["stakes"], strict=True):
                assert 1 - sum(stakes) == pytest.approx(unspent[name], abs=1e-6)


def test_ranges_and_the_standing_decision_have_the_shape_of_a_decision(client):
    session = client.start(seats=["provider_0", "funder_0"])
    views = views_of(client.state(session))
    provider, funder = views["provider_0"], views["funder_0"]
    assert provider["ranges"]["portfolio"]["rd"] == [0.1, 0.75] and "orientation" not in provider["ranges"]
    assert provider["ranges"]["focus"].keys() == provider["decision"]["focus"].keys()
    assert "OpenCore" not in funder["ranges"]["providers"]  # a venture funder may not back it
    client.step(session, {agent: view["decision"] for agent, view in views.items()})
    adjustable = client.start(world={"benchmark_orientation_mode": "adjustable"})
    assert client.step(adjustable, {"orientation": 0.3})["observation"]["decision"][
        "orientation"
    ] == pytest.approx(0.3)


def test_a_masked_move_does_nothing_and_is_counted(client):
    masked, idle = (client.start(seats="regulator") for _ in range(2))
    move = client.state(masked)["observation"]["action_mask"].index(0)
    seen = client.step(masked, move)["observation"]
    assert seen["masked_actions"] == 1 and seen["vector"] == client.step(idle, 0)["observation"]["vector"]


def test_hidden_state_changes_nothing_that_an_open_episode_shows(client):
    """Nothing that a regulator sees depends on what a benchmark still to come will measure."""
    states = []
    for weights in ([1, 0, 0, 0, 0, 0], [0, 0, 0, 0, 1, 0]):
        world = {"benchmarks": {"Scientific Reasoning": {"weights": weights}}}
        session = client.start(8, world=world, seats="regulator", episode_id="one")
        states.append(client.state(session) | {"session_id": None})
    assert states[0] == states[1]
    assert not any(word in json.dumps(states[0]) for word in ("capability", "satisfaction", "weights"))


def test_an_injected_shock_is_the_same_as_a_scheduled_one(client):
    shock = {"provider": "Spark AI", "boost": 0.3, "incident": "major", "narrative": "<b>A leak</b> ✓"}
    injected = client.start(6)
    scheduled = client.start(6, world={"shocks": [{"name": "leak", "round": 2, **shock}]})
    untouched = client.start(6)
    client.step(injected)
    heard = client.post("/inject", session_id=injected, shock=shock)["observation"]["events"]
    assert heard[0] == {"kind": "shock", "text": shock["narrative"], "provider": "Spark AI"}
    for session in (injected, scheduled, untouched):
        client.finish(session)
    assert client.state(injected)["history"] == client.state(scheduled)["history"]
    assert client.state(injected)["trajectory"] != client.state(untouched)["trajectory"]


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        ([0.0] * 25, "shape (26,)"),
        ([float("nan")] * 26, "nan at index 0"),
        ([[0.0], [0.0, 1.0]], "array of numbers"),
        ("more", "array of numbers"),
        (None, "array of numbers"),
        ({"portfolio": {"safty": 0.5}}, "Did you mean 'safety'"),
        ({"portfolio": {"rd": "0.5"}}, "rd must be a number"),
        ({"portfolio": {"rd": float("inf")}}, "rd must be a number"),
        ({"lever": "audit"}, "Unknown key 'lever'"),
        ({"provider_1": {}}, "Unknown seat 'provider_1'"),
    ],
)
def test_a_bad_action_names_its_cause_and_changes_nothing(client, action, cause):
    session = client.start(policies={"provider": "random"})
    before = client.state(session)
    said = client.refused("/step", session_id=session, action=action)
    assert said.startswith("422 bad_action") and cause in said
    assert client.state(session) == before
    fresh = client.start(policies={"provider": "random"})
    assert client.step(session)["observation"] == client.step(fresh)["observation"]


def test_with_several_seats_one_bad_action_plays_none(client):
    session = client.start(seats=["provider_0", "regulator"])
    before = client.state(session)
    for action, cause in [
        ({"provider_0": CAUTIOUS}, "no action for regulator_0"),
        ({"provider_0": CAUTIOUS, "regulator_0": 99}, "regulator_0 must be a whole number"),
        ({"provider_0": CAUTIOUS, "regulator_0": 0.5}, "regulator_0 must be a whole number"),
        ([0.0] * 26, "keyed by provider_0, regulator_0"),
    ]:
        assert cause in client.refused("/step", session_id=session, action=action)
    assert client.state(session) == before


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({}, "either a shock or a message"),
        ({"shock": {}}, "needs a narrative"),
        ({"shock": {"narrative": "x", "round": 3}}, "the coming round, 1"),
        ({"shock": {"narrative": "x" * 2001}}, "at most 2,000"),
        ({"shock": {"provider": "Apx AI", "boost": 0.1}}, "Did you mean 'Apex AI'"),
        ({"shock": {"provider": "OpenCore", "boost": 0.1}}, "Unknown provider"),  # absent here
        ({"shock": {"provider": "Apex AI", "boost": 7}}, "boost"),
        ({"message": {"agent": "provider_1", "text": "Hello"}}, "played by heuristic"),
        ({"message": {"agent": "nobody", "text": "Hello"}}, "Unknown agent"),
    ],
)
def test_a_bad_injection_is_refused(client, given, cause):
    session = client.start(world={"enable_open_source": False})
    before = client.state(session)
    said = client.refused("/inject", session_id=session, **given)
    assert said.startswith("422") and cause in said and client.state(session) == before


def test_the_engines_limit_on_shocks_holds_for_injected_ones(client):
    session = client.start(
        world={"shocks": [{"name": f"s{n}", "round": 1, "narrative": "x"} for n in range(32)]}
    )
    assert "32 shocks already" in client.refused("/inject", session_id=session, shock={"narrative": "y"})


def test_nothing_is_played_after_the_end_or_twice_or_on_an_unknown_id(client):
    session = client.start(3)
    client.post("/step", session_id=session, action={}, round=0)
    assert client.refused("/step", session_id=session, action={}, round=0).startswith("409 wrong_round")
    client.finish(session)
    before = client.state(session)
    assert client.refused("/step", session_id=session, action={}).startswith("409 episode_over")
    assert client.refused("/inject", session_id=session, shock={"narrative": "x"}).startswith("409")
    assert client.state(session) == before == client.get("/state", session_id=session)
    assert client.refused("/step", session_id="nope", action={}).startswith("404 unknown_id")
    assert refusal(client.http.get("/state/nope")).startswith("404 unknown_id")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"task": "incumbant"}, "Did you mean 'incumbent'"),
        ({"sed": 1}, "Did you mean 'seed'"),
        ({"seed": -1}, "seed"),
        ({"seed": True}, "seed"),
        ({"seed": 1.5}, "seed"),
        ({"seed": 2**63}, "seed"),
        ({"condition": "privat_only"}, "Did you mean 'private_only'"),
        ({"task": "incumbent", "world": {"rounds": 5}}, "its own world"),
        ({"task": "incumbent", "reward": "score"}, "its own reward"),
        ({"reward": "fame"}, "Unknown provider reward"),
        ({"world": {"round": 5}}, "Did you mean 'rounds'"),
        ({"world": {"format_version": 2}}, "format_version 2"),
        ({"world": {"fee_per_submission": 5}}, "needs evaluator_as_company=true"),
        ({"world": {"consumer_signal_in_prompt": False}}, "needs a language model"),
        ({"world": {"shocks": [{"name": "a", "round": 40, "narrative": "Late."}]}}, "after the last"),
        ({"world": {"enable_media": True}, "condition": "no_media"}, "without the condition 'no_media'"),
        ({"policies": {"evaluator": "random"}}, "only under the condition 'dynamic_evaluator'"),
        ({"policies": {f"funder{n}": "random" for n in ("", *(f"_{n}" for n in range(6)))}}, "no seat"),
        ({"world": {"providers": 3}}, "expected a list"),
        ({"seats": []}, "seats"),
        ({"seats": ["evaluator"]}, "only under the condition 'dynamic_evaluator'"),
        ({"seats": ["regulator"], "condition": "no_regulator"}, "does not take part"),
        ({"policies": {"provider_0": "random"}}, "played by the client"),
        ({"policies": {"provider_9": "random"}}, "Unknown agent"),
        ({"policies": {"provider_1": "randm"}}, "Did you mean 'random'"),
        ({"policies": {"provider_1": "constant[rd=lots]"}}, "rd"),
        ({"policies": {"provider_1": "constant[lever=audit]"}}, "lever"),
        ({"policies": {"provider_1": "rd_then_safety[switch=x]"}}, "switch"),
        ({"policies": {"regulator": "safety_first"}}, "regulator"),
        ({"policies": {"funder": "rl:pretrained"}}, "no network for a funder"),
        ({"policies": {"provider_1": {"policy": "random", "persona": "Bold"}}}, "Only a language model"),
    ],
)
def test_a_bad_reset_names_its_cause_and_opens_nothing(client, body, cause):
    before = client.get("/health")
    said = client.refused("/reset", **body)
    assert said.startswith("422") and cause in said and client.get("/health") == before


def test_input_that_a_route_would_drop_is_refused(client):
    session = client.start()
    assert "'seed'" in refusal(client.http.post("/reset?seed=3"))
    assert "twice" in refusal(client.http.get("/state", params={"session_id": ["other", session]}))
    assert "no body" in refusal(client.http.request("GET", f"/state/{session}", json={"seat": "regulator"}))
    shock = {"narrative": "A story.", "dimensions": ["coding"]}
    assert "needs catch_up or boost" in client.refused("/inject", session_id=session, shock=shock)
    with client.socket() as socket:
        socket.send(json.dumps({"type": "reset", "seed": 3}))
        assert "'seed' belongs under `data`" in json.loads(socket.recv())["data"]["message"]


def test_the_reward_can_be_chosen(client):
    reply = client.step(client.start(reward="score"))
    assert reply["reward"] == reply["trajectory"][0]["score"]["Orion Labs"]


def test_simultaneous_episodes_do_not_mix(client):
    count = 16
    together = Barrier(count)

    def play(seed):
        session = client.start(6, seed)
        together.wait()
        return [point["reward"] for point in client.finish(session, [0.0] * 26)["trajectory"]]

    with ThreadPoolExecutor(count) as pool:
        played = list(pool.map(play, range(count)))
    trace = rollout(seeds=range(count), policies={"provider_0": lambda _: np.zeros(26)}, rounds=6)
    assert played == trace.rewards["provider_0"].tolist()


def test_simultaneous_steps_of_one_episode_take_turns(client):
    raced, calm = client.start(9), client.start(9)
    with ThreadPoolExecutor(8) as pool:
        rounds = pool.map(lambda _: client.step(raced)["round"], range(8))
        assert sorted(rounds) == list(range(1, 9))
    assert client.state(raced)["trajectory"] == client.finish(calm)["trajectory"]
