"""What a language model and its server send back, and the record of it."""

import json
from contextlib import suppress

import numpy as np
import pytest

from evaleco_env import ecosystem_v0, ecosystem_v1
from llm_policies import Calls, Choice, Model, Number, Text, forms, read_record
from llm_policies.prompter import Prompter
from llm_policies.replies import BadReply, parse_object
from llm_policies.services import FatalCallError, Retries
from tests.fuzz.fuzzing import garbled, is_finite, save, spoilt, survey
from tests.llm.questions import ask
from tests.llm.scripted import Fault, Scripted, valid_object

WRAPPINGS = ("{}", "```json\n{}\n```", "Here is my answer:\n{}\nI hope that helps.")
BODIES = {
    "openai": {
        "model": "test",
        "choices": [{"message": {"content": "{}", "refusal": None}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 9, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 2}},
    },
    "anthropic": {
        "model": "test",
        "content": [{"type": "thinking"}, {"type": "text", "text": "{}"}],
        "stop_reason": "end_turn",
        "usage": {"input_tokens": 9, "output_tokens": 5, "cache_read_input_tokens": 2},
    },
}
ERROR = {"error": {"message": "Slow down.", "code": "rate_limit", "details": [{"retryDelay": "0s"}]}}


def as_text(luck, value):
    return json.dumps(spoilt(luck, value)) if luck.random() < 0.6 else garbled(luck, json.dumps(value))


@pytest.fixture(scope="module", params=["v0", "v1"])
def roles(request):
    """Of every kind, each with its observation, at a step where it has a choice."""
    env = (
        ecosystem_v0.parallel_env("dynamic_evaluator")
        if request.param == "v0"
        else ecosystem_v1.parallel_env()
    )
    found = {}
    observations, _ = env.reset(seed=0)
    for _ in range(4):
        for agent, observation in observations.items():
            seat = env.seat(agent)
            for answer in ("steps", "levels"):
                role = Prompter(answer=answer).role(seat, (), observation, ())
                if role.has_a_choice():
                    found[seat.role, answer] = role, observation, env.action_space(agent)
        observations, *_ = env.step({agent: 0 * env.action_space(agent).sample() for agent in env.agents})
    assert len(found) == 2 * 4
    return list(found.values())


def test_replies(roles):
    played = []

    def make(luck):
        role, observation, space = luck.choice(roles)
        reply = valid_object(forms.full_schema_of(role.form), luck)
        return luck.choice(WRAPPINGS).format(as_text(luck, reply)), role, observation, space

    def check(case):
        text, role, observation, space = case
        try:
            given = parse_object(text)
            values = role.reader.read(given)
            move = role.read(given)
        except BadReply:
            return
        for key, field in role.form.items():
            if isinstance(field, Number):
                assert values[key] == given[key] and not isinstance(given[key], bool)
            assert not isinstance(field, Choice) or values[key] in field.options
            assert not isinstance(field, Text) or not set(values[key].encode()) & {*range(32), 127}
        try:
            action = role.action(move.decision, observation)
        except ValueError as error:
            raise AssertionError("a legal reply could not be played") from error
        assert space.contains(action)
        assert np.ndim(action) or role.now["legal"][action]
        played.append(action)

    survey(1000, make, check)
    assert len(played) > 70


def test_a_servers_answers(tmp_path):
    """Through the real SDKs. Whatever is recorded must be readable again."""

    def make(luck):
        vendor, status = luck.choice(list(BODIES)), luck.choice((200, 200, 200, 400, 429, 500))
        body = as_text(luck, BODIES[vendor] if status == 200 else ERROR).encode(errors="replace")
        wait = luck.choice(("0", "nan", "-1", "1e999", "soon", "Wed, 21 Oct 99999 07:28:00 GMT"))
        return vendor, Fault(status, headers={"Retry-After": wait}, body=body)

    def check(case):
        record = tmp_path / "calls.jsonl"
        record.unlink(missing_ok=True)
        server.queue(case[1])
        with Calls(record, base_url=server.url, retries=Retries(attempts=1)) as calls:
            reply = ask(calls, Model.of(f"{case[0]}/test", input_price=3, output_price=15))
        assert is_finite(vars(reply.usage)) and reply.usage.cost >= 0
        assert [call.text for call in read_record(record)] == [reply.text]

    with Scripted() as server:
        survey(40, make, check)


def test_records(tmp_path):
    with Scripted() as server, Calls(tmp_path / "good.jsonl", base_url=server.url) as calls:
        ask(calls)
    call = json.loads((tmp_path / "good.jsonl").read_text())
    outcome = {"version": 1, "kind": "outcome", "key": call["key"], "outcome": {"legal": True}}

    def make(luck):
        lines = [json.dumps(call), json.dumps(outcome)]
        at = luck.choice((0, 0, 1))
        lines[at] = as_text(luck, (call, outcome)[at])
        return "\n".join(lines) + luck.choice(("", "\n"))

    def check(text):
        record = save(tmp_path / "calls.jsonl", text)
        for each in read_record(record):
            assert isinstance(each.text, str)
            assert all(0 <= float(amount) < np.inf for amount in vars(each.usage).values())
        with Calls(replay=record, offline=True) as calls, suppress(FatalCallError):
            ask(calls)

    survey(300, make, check)
