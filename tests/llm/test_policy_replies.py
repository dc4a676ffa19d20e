"""Bad replies, through the real SDKs: retried, counted, recorded, and never played."""

import json

import numpy as np
import pytest

from evaleco_env import rollout
from llm_policies import Calls, read_record
from llm_policies.asking import ATTEMPTS
from llm_policies.replies import BadReply, parse_object
from tests.llm.scripted import Says, valid_object

MODELS = ["llm:anthropic/test", "llm:openai/test"]
OPENING = [0.55, 0.15, 0.30]


def play(server, policy, agent="provider_0", rounds=2, condition="baseline", **calls):
    with Calls(base_url=server.url, **calls):
        return rollout(condition, 1, {agent: policy}, rounds=rounds)


@pytest.mark.parametrize(
    "text",
    [
        '{"a": "}"}',
        '```json\n{"a": "}"}\n```',
        'I pick {one} of them:\n{\n "a": "}"\n}\nThat is all :-}',
        '{"a": "}"} Again: {"a":"}"}',
    ],
)
def test_an_object_is_found_in_fences_and_prose(text):
    assert parse_object(text) == {"a": "}"}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "I would impose an audit.",
        '{"action": "audit"} or rather {"action": "none"}',
        '{"action": "audit", "action": "none"}',
        '{"action": "audit"} or rather {"action": "no',
        '{"draft": {"action": "audit"}, "final": ',
        '{"a":' * 100_000,
    ],
    ids=range(7),
)
def test_nothing_is_guessed(text):
    with pytest.raises(BadReply):
        parse_object(text)


@pytest.mark.parametrize("model", MODELS)
def test_a_fenced_reply_in_the_wrong_case_is_played(model, scripted):
    scripted.answer = lambda request: "Here:\n```json\n{}\n```".format(
        json.dumps(valid_object(request.schema) | {"safety": "Much More", "rd": "MUCH_LESS"})
    )
    trace = play(scripted, model)
    assert trace.portfolio[0, 1, 0] == pytest.approx([0.45, 0.25, 0.30]) and len(scripted.requests) == 1


@pytest.mark.parametrize("model", MODELS)
def test_four_kinds_of_bad_reply_are_kept_apart_and_retried(model, scripted, tmp_path):
    scripted.queue(Says(""), Says('{"rd": "mo', "cut_off"), Says("I decline.", "refused"), "More safety!")
    trace = play(scripted, model, rounds=3, record=tmp_path / "calls.jsonl")
    calls = read_record(tmp_path / "calls.jsonl")
    assert [(call.ending, call.text, call.outcome["parsed"]) for call in calls[:4]] == [
        ("empty", "", False),
        ("cut_off", '{"rd": "mo', False),
        ("refused", "I decline.", False),
        ("finished", "More safety!", False),
    ]
    assert len({call.outcome["fault"] for call in calls[:4]}) == 4 and all(call.stop_reason for call in calls)
    assert calls[4].outcome["applied"] and calls[4].outcome["decision"]["rd"] == "same"
    assert [message["role"] for message in scripted.requests[4].messages] == ["user", "assistant", "user"]
    assert "It holds no JSON object." in scripted.requests[4].messages[-1]["content"]
    (usage,) = trace.usage["provider_0"]
    assert (usage.asked, usage.parsed, usage.legal, usage.calls) == (2, 1, 1, 5)
    assert [note.text.startswith("Fallback: ") for note in trace.notes] == [True, False]


@pytest.mark.parametrize(
    ("agent", "options", "change"),
    [
        ("provider_0", "", {"rd": "double"}),
        ("provider_0", "", {"rd": None}),
        ("provider_0", "", {"rd": ...}),
        ("provider_0", "", {"focus_made_up": "more"}),
        ("provider_0", "", {"explanation": ["why"]}),
        ("provider_0", "[answer=levels]", {"rd": 76}),
        ("provider_0", "[answer=levels]", {"rd": 0.6}),
        ("provider_0", "[answer=levels]", {"rd": float("nan")}),
        ("funder_0", "", {"to_apex_ai": -5}),
        ("funder_0", "", {"to_apex_ai": float("inf")}),
        ("funder_0", "", {"to_apex_ai": 10**400}),
        ("funder_0", "", {"to_apex_ai": True}),
        ("funder_0", "", {"to_opencore": 5_000_000}),
        ("regulator_0", "", {"action": "sanction_acme"}),
        ("regulator_0", "", {"action": "emergency_apex_ai"}),
        ("evaluator_0", "", {"action": "retire_web_navigation"}),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_illegal_reply_is_counted_and_never_played(agent, options, change, scripted):
    def answer(request):
        whole = valid_object(request.schema) | change
        return {key: value for key, value in whole.items() if value is not ...}

    scripted.answer = answer
    with Calls(base_url=scripted.url):
        settings = {"rounds": 5, "record": ["portfolio", "stakes", "intervention", "benchmark_scored"]}
        seated = {agent: MODELS[1] + options}
        trace = rollout("dynamic_evaluator+no_incidents", 1, seated, **settings)
    (usage,) = trace.usage[agent]
    assert usage.asked == usage.parsed == usage.fallbacks > 0 and usage.calls == ATTEMPTS * usage.asked
    assert all(next(iter(change)) in note.text for note in trace.notes)
    unmoved = {
        "provider_0": np.allclose(trace.portfolio[0, :, 0], OPENING),
        "funder_0": not trace.stakes[0, :, 0].any(),
        "regulator_0": (trace.intervention == -1).all(),
        "evaluator_0": (trace.benchmark_scored[0, -1] == trace.benchmark_scored[0, 0]).all(),
    }
    assert unmoved[agent]


def test_when_no_reply_can_be_used_the_run_is_invalid(scripted):
    scripted.answer = lambda _: "No."
    trace = play(scripted, MODELS[0], rounds=4)
    (usage,) = trace.usage["provider_0"]
    assert (usage.asked, usage.parsed, usage.fallbacks, usage.calls) == (3, 0, 3, 9)
    assert not trace.valid[0] and "1 INVALID" in repr(trace)


@pytest.mark.parametrize(("fallbacks", "valid"), [(1, True), (2, False)])
def test_the_limit_is_a_tenth_of_a_seats_decisions(fallbacks, valid, scripted):
    scripted.queue(*["No."] * ATTEMPTS * fallbacks)
    assert play(scripted, MODELS[1], rounds=11).valid.tolist() == [valid]


def test_half_a_character_in_a_reply_does_not_stop_the_run(scripted, tmp_path):
    scripted.answer = lambda request: (
        valid_object(request.schema) | {"memo": "\ud83d", "explanation": "\ud83d!"}
    )
    trace = play(scripted, MODELS[1], rounds=3, record=tmp_path / "calls.jsonl")
    assert [note.text for note in trace.notes] == ["?!", "?!"]
