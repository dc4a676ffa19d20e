"""Language models in an episode's other seats, through the real SDK to the scripted server."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from evaleco_env import EvalEcoError
from evaleco_env.apps.server import shelf, wire
from evaleco_env.apps.server.app import create_app
from evaleco_env.apps.server.settings import Settings
from llm_policies.services import read_record
from tests.llm.scripted import Fault, Scripted, by_prompt
from tests.server.client import PATIENCE, Clock, served

pytestmark = pytest.mark.slow

RIVAL = {"provider_1": "llm"}


@pytest.fixture
def scripted():
    with Scripted(by_prompt) as server:
        yield server


def with_model(scripted, clock=None, **settings):
    return served(clock, models=(f"compatible/small[base_url={scripted.url},max_tokens=999]",), **settings)


def test_a_message_after_a_models_last_decision_is_refused(scripted):
    with with_model(scripted) as client:
        session = client.start(6, policies={"funder_0": "llm", "funder_4": "llm"})  # they decide in 2 and 8
        client.post("/inject", session_id=session, message={"agent": "funder_0", "text": "Be bold."})
        late = {"agent": "funder_4", "text": "Be bold."}
        assert "never read" in client.refused("/inject", session_id=session, message=late)


def test_persona_parts_message_and_shock_reach_the_model_and_its_notes_wait_for_the_end(scripted, tmp_path):
    persona, record = "You distrust {{ 6 * 7 }} <i>benchmarks</i>.", tmp_path / "calls.jsonl"
    seat = {"policy": "llm:compatible/small", "persona": persona, "memory": "retrieval", "planner": "reflect"}
    with with_model(scripted, record=record) as client:
        session = client.start(3, policies={"provider_1": seat})
        client.post("/inject", session_id=session, message={"agent": "provider_1", "text": "Win hospitals."})
        client.post("/inject", session_id=session, shock={"narrative": "Chips run short."})
        client.step(session)
        asked = scripted.requests[-1]
        assert (
            persona in asked.system
            and "Win hospitals." in asked.prompt
            and "Chips run short." in asked.prompt
        )
        assert 999 in asked.body.values()
        state = client.state(session)
        assert state["notes"] == [] and scripted.url not in json.dumps([state, client.get("/")])
        assert state["agents"][1]["policy"] == "llm:compatible/small[memory=retrieval,planner=reflect]"
        client.finish(session)
        assert [note["round"] for note in client.state(session)["notes"]] == [0, 1]

        calls = len(scripted.requests)
        assert calls > 2  # a reflecting planner asks more than once a decision
        report = client.post("/grader", session_id=session)
        client.post("/baseline", session_id=session, policy="rl:pretrained")
        assert report["repeated_seats"] == ["provider_1"] and report["llm_usage"]["provider_1"]["asked"] == 2
        assert len(scripted.requests) == calls == client.get("/health")["model_calls"]
    assert len(list(read_record(record))) == calls


def test_a_request_chooses_only_among_allowed_models_and_their_parts(scripted, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("Never to be read.")
    with with_model(scripted) as client:
        options = [f"persona={secret}", f"template={secret}", f"base_url={scripted.url}", "max_tokens=9"]
        for name in ["llm:compatible/large", "llm:compatible", *(f"llm[{option}]" for option in options)]:
            assert client.refused("/reset", policies={"provider_1": name}).startswith("403 forbidden_policy")
        for choice in ("llm[planner=json:loads]", {"policy": "llm", "memory": "recent,template=x"}):
            assert "Valid names" in client.refused("/reset", policies={"provider_1": choice})
        assert not scripted.requests
        client.step(client.start(policies={"provider_1": {"policy": "llm", "persona": str(secret)}}))
        assert str(secret) in scripted.requests[0].system and "Never to" not in scripted.requests[0].prompt


def test_a_fault_changes_nothing_and_the_budget_outlives_it(scripted):
    with with_model(scripted, max_calls=4) as client:
        troubled, calm = (client.start(9, policies=RIVAL) for _ in range(2))
        before = client.state(troubled)
        scripted.queue(Fault.bad_model())
        assert client.refused("/step", session_id=troubled, action={}).startswith("502 model_failed")
        assert client.state(troubled) == before
        assert client.step(troubled)["observation"] == client.step(calm)["observation"]
        client.step(calm)
        assert client.refused("/step", session_id=troubled, action={}).startswith("429 budget_spent")
        failed = client.ended(client.post("/runs", policies=RIVAL)["run_id"])
        assert (failed["status"], failed["error"]["code"]) == ("failed", "budget_spent")
        assert len(scripted.requests) == 4 and client.finish(client.start())["done"]


@pytest.mark.filterwarnings("ignore:.*became a fallback")
def test_fallbacks_get_no_grade_and_mark_a_run(scripted):
    scripted.answer = lambda request: "I would rather not say."
    with with_model(scripted) as client:
        session = client.start(2, policies=RIVAL)
        client.finish(session)
        for path in ("/grader", "/baseline"):
            report = client.post(path, session_id=session)
            assert not report["valid"] and report["measured"] is None and report["scorecard"] == []
        run_id = client.post("/runs", world={"rounds": 2}, policies=RIVAL)["run_id"]
        assert client.ended(run_id)["summary"]["valid"] is False


def test_waiting_for_a_model_holds_up_nobody_else_and_is_not_idling(scripted, monkeypatch):
    monkeypatch.setattr(shelf, "LONGEST_WAIT", 0.01)
    asked, may_answer, clock = threading.Semaphore(0), threading.Event(), Clock()

    def slowly(request):
        asked.release()
        may_answer.wait(PATIENCE)

    scripted.answer = slowly
    with with_model(scripted, clock, max_runs=1) as client, ThreadPoolExecutor(1) as pool:
        try:
            session = client.start(policies=RIVAL)
            stepping = pool.submit(client.step, session)
            run_id = client.post("/runs", world={"rounds": 3}, policies=RIVAL)["run_id"]
            assert asked.acquire(timeout=PATIENCE) and asked.acquire(timeout=PATIENCE)
            clock.now += 1e6
            assert client.finish(client.start())["done"]
            assert client.refused("/step", session_id=session, action={}).startswith("409 busy")
            assert client.refused("/runs").startswith("429 server_full")
        finally:
            may_answer.set()
        assert stepping.result()["round"] == client.state(session)["round"] == 1
        assert client.ended(run_id)["status"] == "finished"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"models": ("anthropic/any",)}, "ANTHROPIC_API_KEY"),
        ({"models": ("compatible/small[memry=recent]",)}, "Did you mean 'memory'"),
        ({"models": ("compatible/small",), "max_cost": 1}, "needs the prices"),
        ({"models": ("compatible/small", "llm:compatible/small[effort=low]")}, "allowed twice"),
    ],
)
def test_a_model_that_cannot_be_called_stops_the_start(scripted, settings, cause):
    base_url = None if "anthropic/any" in settings["models"] else scripted.url
    with pytest.raises(EvalEcoError, match=cause):
        create_app(Settings(base_url=base_url, **settings))


def test_half_a_character_in_a_note_can_still_be_sent():
    assert json.loads(wire.dump({"text": "a\ud800"})) == {"text": "a\ud800"}
