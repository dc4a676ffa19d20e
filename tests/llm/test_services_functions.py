"""A function from messages to text as the model."""

import json
import sys
import threading
import time

import pytest

from evaleco_env import ConfigError, rollout
from llm_policies import BudgetError, Calls, FatalCallError, LLMPolicy, Model, read_record
from tests.llm.questions import ask
from tests.llm.scripted import valid_object


def stands_still(messages, schema):
    return json.dumps(valid_object(schema)) if len(messages) > 2 else "Let me think."


def play(model, **options):
    with Calls(**options) as calls:
        return rollout("baseline", [0], {"provider_0": LLMPolicy(model)}, rounds=3).usage["provider_0"][
            0
        ], calls


def test_it_has_the_record_the_budget_and_the_funnel_and_needs_no_sdk(tmp_path, monkeypatch):
    for module in ("anthropic", "openai", "opentelemetry.trace"):
        monkeypatch.setitem(sys.modules, module, None)
    record, model = tmp_path / "calls.jsonl", Model.of(stands_still, name="step-1")
    with pytest.raises(BudgetError):
        play(model, record=record, max_calls=3)
    usage, calls = play(model, record=record)
    assert (usage.asked, usage.legal, usage.calls, calls.spent.calls) == (2, 2, 4, 1) and usage.input_tokens
    assert [call.outcome["legal"] for call in read_record(record)] == [False, True] * 2
    assert play(model, replay=record, offline=True)[0].legal == 2


def test_another_checkpoint_behind_a_function_with_no_name_does_not_get_its_replies(tmp_path):
    weights = ["first"]
    model = Model.of(lambda _: weights[0])
    with Calls(tmp_path / "calls.jsonl") as calls:
        assert ask(calls, model) == ask(calls, model)
    weights[0] = "second"
    with Calls(tmp_path / "calls.jsonl") as calls, pytest.raises(FatalCallError, match="name="):
        ask(calls, model)
    for options in ({"same_model": True}, {"offline": True}):
        assert ask(Calls(tmp_path / "calls.jsonl", **options), model).text == "first"


def test_it_gets_the_chat_and_another_function_does_not_get_its_replies(tmp_path):
    with Calls(tmp_path / "calls.jsonl") as calls:
        reply = ask(calls, Model.of(lambda messages: " ".join(each["role"] for each in messages)))
        assert reply.text == "system user"
        assert ask(calls, Model.of(lambda messages: "Mine.", name="other")).text == "Mine."
        with pytest.raises(FatalCallError, match="other code"):
            ask(calls, Model.of(lambda messages: "Mine."))


def test_it_is_called_one_at_a_time_unless_it_says_otherwise():
    busy, barrier = threading.Lock(), threading.Barrier(3, timeout=30)

    def alone(_):
        assert busy.acquire(blocking=False)
        time.sleep(0.01)
        busy.release()
        return "{}"

    with Calls() as calls:
        for model in (Model.of(alone), Model.of(lambda _: str(barrier.wait()), concurrency=3)):
            assert len(calls.map(lambda round, model=model: ask(calls, model, round), range(6))) == 6


@pytest.mark.parametrize(("function", "said"), [(lambda _: 1 / 0, "ZeroDivisionError"), (list, "not a list")])
def test_an_error_in_it_is_no_move(function, said):
    with pytest.raises(FatalCallError, match=said):
        play(function)


def test_an_option_that_it_would_not_get_is_refused():
    with pytest.raises(ConfigError, match="temperature"):
        Model.of(stands_still, temperature=0)
