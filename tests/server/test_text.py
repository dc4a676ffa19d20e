"""The text environment over HTTP and OpenEnv's protocol."""

import json
import sys

import pytest

from evaleco_env import grade, rollout
from llm_policies import Calls, LLMPolicy, parallel_text_env, text_env
from tests.llm.scripted import Scripted
from tests.llm.test_text_env import GOOD, SEATS, WORLDS, unreliable
from tests.server.client import PATIENCE, served

pytestmark = pytest.mark.filterwarnings("ignore::llm_policies.FallbackWarning")
SHOWN = ("messages", "schema", "fault", "fallback", "funnel")


@pytest.mark.slow
@pytest.mark.usefixtures("validate")
@pytest.mark.parametrize(
    ("game", "options"), [("v0", {"answer": "levels"}), ("v1", {"decide_every": 2, "attempts": 2})]
)
def test_one_model_plays_one_trajectory_in_python_as_a_policy_and_over_openenv(client, game, options):
    from openenv.core import GenericEnvClient

    policy = LLMPolicy(unreliable, **options)
    with Calls():
        trace = rollout(seeds=3, policies={"provider_0": policy}, game=game, rounds=14)
    local = text_env(game=game, rounds=14, penalty=0.5, **options)
    (prompt, info), reward, faults = local.reset(seed=3), None, 0
    with GenericEnvClient(base_url=client.url, message_timeout_s=PATIENCE).sync() as env:
        result = env.reset(game=game, seed=3, world={"rounds": 14}, text={"penalty": 0.5, **options})
        while True:
            seen = result.observation
            assert (seen["prompt"], result.reward, result.done) == (prompt, reward, not prompt)
            assert [seen[key] for key in (*SHOWN, "round")] == [info[key] for key in (*SHOWN, "round")]
            if result.done:
                break
            result = env.step({"action": unreliable(seen["messages"], seen["schema"])})
            prompt, reward, _, _, info = local.step(unreliable(info["messages"], info["schema"]))
            faults += bool(info["fault"])
        state = env.state()
    shares = [list(point["market_share"].values()) for point in state["trajectory"]]
    assert faults and shares == trace.market_share[0, 1:].tolist()
    assert [point["reward"] for point in state["trajectory"]] == trace.rewards["provider_0"][0].tolist()
    assert seen["funnel"] == {stage: getattr(trace.usage["provider_0"][0], stage) for stage in seen["funnel"]}


@pytest.mark.parametrize("game", WORLDS)
def test_every_seat_plays_over_http_as_in_python(client, game):
    options = {"decide_every": 2, "explain": True, "memory": "retrieval", "persona": "{{ 7 * 7 }} is text."}
    local = parallel_text_env(WORLDS[game], game=game, rounds=9, agents=SEATS, **options)
    (prompts, infos), rewards = local.reset(seed=1), {}
    reply = client.post(
        "/reset", game=game, condition=WORLDS[game], world={"rounds": 9}, seed=1, seats=SEATS, text=options
    )
    assert options["persona"] in reply["observation"]["prompt"]
    while not reply["done"]:
        views = {SEATS[0]: reply["observation"], **reply["observation"]["other_seats"]}
        assert {agent: view["prompt"] for agent, view in views.items()} == prompts
        replies = {a: unreliable(it["messages"], it["schema"]) for a, it in views.items() if it["deciding"]}
        reply = client.step(reply["session_id"], replies)
        prompts, rewards, _, _, infos = local.step(replies)
        assert reply["rewards"] == rewards
    assert not local.agents and reply["observation"]["funnel"] == infos[SEATS[0]]["funnel"]


def test_a_task_is_graded_as_a_policys_and_fallbacks_make_it_invalid(client):
    session = client.post("/reset", game="v1", seed=5, text={"decide_every": 10})["session_id"]
    task = client.state(session)["task"]
    client.finish(session, GOOD)
    with Calls():
        expected = grade(task, LLMPolicy(lambda messages, schema: GOOD, decide_every=10), 5)
    report = client.post("/grader", session_id=session)
    assert report["valid"] and all(report[key] == expected[key] for key in ("rewards", "final_score"))

    session = client.start(game="v1", text=True)
    client.finish(session, "No.")
    assert not client.post("/grader", session_id=session)["valid"]
    assert client.post("/baseline", session_id=session)["valid"]


def test_any_text_is_a_reply_and_nothing_else_is(client):
    session = client.start(game="v1", text=True)
    before = client.state(session)
    for action in (json.loads(GOOD), [0.0], 3, None, {"provider_1": GOOD}):
        assert client.refused("/step", session_id=session, action=action).startswith("422 bad_action")
    assert "its `world`" in client.refused("/inject", session_id=session, shock={"boost": 0.1})
    assert client.state(session) == before
    cut_short = {"session_id": session, "action": '{"rd": "\ud83d', "step_count": 0}
    reply = client.post("/step", **cut_short)
    assert reply["observation"]["fault"] and (reply["round"], reply["step_count"]) == (0, 1)
    assert client.refused("/step", **cut_short).startswith("409 wrong_round")
    assert reply["observation"].keys() <= client.get("/schema")["observation"]["properties"].keys()


def test_no_option_calls_a_model_imports_code_or_reads_a_file(tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("def thing(turn):\n    return []\n")
    (secret := tmp_path / "secret").write_text("Kept from clients.")
    monkeypatch.syspath_prepend(tmp_path)
    with Scripted() as scripted, served(models=("compatible/small",), base_url=scripted.url) as client:
        for key in ("memory", "teacher", "template", "planner", "tools", "answer", "model", "penalty"):
            for value in ("planted:thing", str(secret), "llm"):
                assert client.refused("/reset", game="v1", text={key: value}).startswith("422"), key
        for bad in ({"decide_every": 0}, {"decide_every": 2**63}, {"attempts": 11}, {"penalty": -1}, "yes"):
            assert client.refused("/reset", game="v1", text=bad).startswith("422"), bad
        prompt = client.post("/reset", game="v1", text={"persona": str(secret)})["observation"]["prompt"]
        assert str(secret) in prompt and secret.read_text() not in prompt
        said = client.refused("/reset", game="v1", text=True, policies={"provider_1": "llm"})
        assert said.startswith("403 forbidden_policy")
        assert not scripted.requests and "planted" not in sys.modules
