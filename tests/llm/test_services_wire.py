"""The real SDKs against the scripted server: what is sent, and what becomes of each kind of answer."""

import json
import socket
import time
from email.utils import formatdate

import pytest
from pytest import approx

from llm_policies.services import (
    Calls,
    FatalCallError,
    Model,
    Retries,
    current_calls,
    read_record,
)
from llm_policies.services.gate import Gate
from tests.llm.questions import AT_ONCE, CLAUDE, GPT, SCHEMA, ask, converse
from tests.llm.scripted import Fault, Says, by_prompt
from tests.llm.vendors import from_gemini

SYSTEM, USER = {"role": "system", "content": "You run a company."}, {"role": "user", "content": "Decide."}
either = pytest.mark.parametrize("model", [CLAUDE, GPT], ids=str)


@pytest.fixture
def calls(scripted, tmp_path):
    with Calls(tmp_path / "calls.jsonl", base_url=scripted.url, retries=AT_ONCE) as calls:
        yield calls


@pytest.fixture
def waits(monkeypatch):
    """The waits that were asked for, none of which is made."""
    asked = []
    monkeypatch.setattr(Gate, "pause", lambda _, seconds: asked.append(seconds))
    return asked


def test_anthropics_default_request_holds_only_model_messages_cap_and_schema(scripted, calls):
    ask(calls, Model.of())
    assert scripted.requests[0].path == "/v1/messages"
    assert scripted.requests[0].body == {
        "model": "claude-sonnet-4-6",
        "system": SYSTEM["content"],
        "messages": [USER],
        "max_tokens": 4096,
        "output_config": {"format": {"type": "json_schema", "schema": SCHEMA}},
    }


@pytest.mark.parametrize("vendor", ["openai", "gemini", "ollama", "compatible"])
def test_the_others_default_requests_do_too(vendor, scripted, calls):
    ask(calls, Model.of(f"{vendor}/some-model"))
    assert scripted.requests[0].path == "/v1/chat/completions"
    assert scripted.requests[0].body == {
        "model": "some-model",
        "messages": [SYSTEM, USER],
        "max_completion_tokens" if vendor == "openai" else "max_tokens": 4096,
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reply", "strict": True, "schema": SCHEMA},
        },
    }


def test_options_are_sent_when_the_user_sets_them(scripted, calls):
    options = {"effort": "low", "temperature": 0, "max_tokens": 64_000}
    for model in (CLAUDE, GPT):
        ask(calls, model.replace(**options, base_url=f"{scripted.url}/v1/"))
    claude, gpt = (each.body for each in scripted.requests)
    assert (claude["output_config"]["effort"], claude["temperature"]) == ("low", 0)
    assert (gpt["reasoning_effort"], gpt["temperature"], gpt["max_completion_tokens"]) == ("low", 0, 64_000)


@pytest.mark.parametrize(
    ("model", "reasons"),
    [
        (CLAUDE, ["end_turn", "max_tokens", "refusal", "end_turn"]),
        (GPT, ["stop", "length", "refusal", "stop"]),
    ],
)
def test_bad_replies_are_told_apart_and_kept_as_they_came(model, reasons, scripted, calls, tmp_path):
    scripted.queue(Says(None, thinking_tokens=9), Says('{"mo', "cut_off"), Says("No.", "refused"), "Well…")
    for round in range(4):
        ask(calls, model, round)
    recorded = read_record(tmp_path / "calls.jsonl")
    assert [each.ending for each in recorded] == ["empty", "cut_off", "refused", "finished"]
    assert [each.text for each in recorded] == ["", '{"mo', "No.", "Well…"]
    assert [each.stop_reason for each in recorded] == reasons
    assert len(scripted.requests) == 4


@pytest.mark.parametrize(
    ("model", "stop_reason", "ending"),
    [
        (CLAUDE, "model_context_window_exceeded", "cut_off"),
        (CLAUDE, "schema_enforcement_failed", "refused"),
        (GPT, "content_filter", "refused"),
    ],
)
def test_the_rarer_stop_reasons_are_no_finished_reply(model, stop_reason, ending, scripted, calls):
    scripted.queue(Says("{}", stop_reason))
    assert ask(calls, model).ending == ending


@either
def test_half_a_surrogate_pair_breaks_no_later_prompt(model, scripted, calls):
    scripted.queue("a \ud83d b")
    assert ask(calls, model, text="c \udc00 d").text == "a ? b"


def test_cached_and_thinking_tokens_are_counted_and_priced(scripted, calls):
    prices = {"input_price": 2e6, "output_price": 10e6, "cached_price": 0.2e6}  # $2 a token, and so on
    anthropic = {"input_tokens": 10, "cache_read_input_tokens": 100, "cache_creation_input_tokens": 40}
    gemini = {"prompt_tokens": 150, "completion_tokens": 2, "total_tokens": 157}
    gemini["prompt_tokens_details"] = {"cached_tokens": 100, "cache_write_tokens": 40}
    scripted.queue(
        Fault(200, body={"content": [], "usage": {**anthropic, "output_tokens": 7}}),
        Fault(200, body={"choices": [{"message": {}}], "usage": gemini}),
    )
    for vendor in ("anthropic", "gemini"):
        used = ask(calls, Model.of(vendor, **prices)).usage
        assert (used.input_tokens, used.output_tokens, used.unpriced_calls) == (150, 7, 0)
        assert used.cost == approx(10 * 2 + 100 * 0.2 + 40 * 2.5 + 7 * 10)


def test_tokens_that_a_server_leaves_out_are_estimated_and_flagged(scripted, calls, tmp_path):
    scripted.queue(Fault(200, body={"choices": [{"message": {"content": "x" * 40}}]}))
    used = ask(calls, text="y" * 400).usage
    assert used.input_tokens > 100 and used.output_tokens == 10
    assert read_record(tmp_path / "calls.jsonl")[0].flags == ("tokens_estimated",)


@pytest.mark.parametrize(("words", "read"), [(8000, 4096), (5000, 4096), (5000, 4095), (1000, 300)])
def test_a_server_that_cuts_a_prompt_short_stops_the_job(scripted, calls, tmp_path, words, read):
    scripted.queue(Says("{}", input_tokens=words * 3 // 4), Says("{}", input_tokens=read))
    ask(calls, round=1, text="word" * words + "-" * 4000)  # a thrifty tokenizer
    with pytest.raises(FatalCallError, match=f"read {read:,} tokens.*OLLAMA_CONTEXT_LENGTH"):
        ask(calls, round=2, text="word" * words)
    assert len(read_record(tmp_path / "calls.jsonl")) == 1 and calls.spent.calls == 2


@pytest.mark.parametrize(
    ("offered", "refusal"),
    [
        ("json_object", Fault(400, "This response_format type is unavailable now")),
        ("json_object", Fault(500, body={"detail": [{"loc": ["body", "response_format", "type"]}]})),
        (None, Fault(422, "Structured outputs are not supported by this model.")),
    ],
)
def test_a_server_without_schemas_is_asked_in_a_plainer_way(scripted, calls, tmp_path, offered, refusal):
    def format_of(request):
        return request.body.get("response_format", {}).get("type")

    scripted.answer = lambda request: "{}" if format_of(request) == offered else refusal
    assert [ask(calls, round=round).text for round in (1, 2)] == ["{}", "{}"]
    tried = ["json_schema", "json_object", None][: 2 if offered else 3]
    assert (
        list(map(format_of, scripted.requests)) == [*tried, offered] and calls.spent.calls == len(tried) + 1
    )
    assert {each.flags for each in read_record(tmp_path / "calls.jsonl")} == {("no_schema",)}


@pytest.mark.parametrize(("model", "requests"), [(GPT, 3), (CLAUDE, 2)], ids=str)
def test_a_refusal_of_every_format_is_fatal(scripted, calls, model, requests):
    scripted.answer = lambda _: Fault(400, "No json_schema here.")
    with pytest.raises(FatalCallError, match="No json_schema here"):
        ask(calls, model)
    assert len(scripted.requests) == requests and "output_config" not in scripted.requests[-1].body


def _spend_limit():
    details = {"error_code": "enforced_spend_limit_reached"}
    error = {"type": "rate_limit_error", "message": "Over the limit.", "details": details}
    return Fault(429, "Over the limit.", body={"type": "error", "error": error})


@either
@pytest.mark.parametrize(
    "fault",
    [
        Fault.bad_key(),
        Fault.bad_model(),
        Fault.no_quota(),
        Fault(400, "The prompt is too long."),
        Fault(402, "Pay first."),
        Fault(403, "Not in your region."),
        Fault(404, "Pull it first.", body={"error": "Pull it first."}),
        _spend_limit(),
        from_gemini(400, "API key not valid."),
        from_gemini(429, "Out for today.", {"violations": [{"quotaId": "RequestsPerDayPerProject"}]}),
        Fault.rate_limit(retry_after=3600),
    ],
    ids=lambda fault: fault.message,
)
def test_a_fatal_fault_stops_at_once_with_the_vendors_message(model, fault, scripted, calls, tmp_path):
    scripted.queue(fault)
    for round in (1, 2):
        with pytest.raises(FatalCallError, match=f"{model}.*HTTP {fault.status}: {fault.message}"):
            ask(calls, model, round)
    assert len(scripted.requests) == calls.spent.calls == 1
    assert read_record(tmp_path / "calls.jsonl") == []


def test_outside_a_job_a_mended_fault_does_not_stop_later_calls(scripted):
    model = GPT.replace(base_url=scripted.url)
    scripted.queue(Fault.bad_key())
    with pytest.raises(FatalCallError, match="No key was sent"):
        ask(current_calls(), model)
    assert ask(current_calls(), model).ending == "finished"


@either
@pytest.mark.parametrize(
    "fault",
    [
        *(Fault(status) for status in (0, 408, 409, 429, 500, 529)),
        *(Fault(200, body=body) for body in (b"{broken", {}, [], {"choices": [], "content": 5})),
        Fault(200, headers={"Content-Type": "text/html"}, body=b"<html>Sign in</html>"),
    ],
    ids=lambda fault: f"{fault.status} {fault.body}",
)
def test_a_transient_fault_is_retried_and_counted(model, fault, scripted, calls, tmp_path):
    scripted.queue(fault)
    reply = ask(calls, model)
    assert (json.loads(reply.text)["move"], reply.usage.calls, len(scripted.requests)) == ("same", 2, 2)
    assert len(read_record(tmp_path / "calls.jsonl")[0].faults) == 1


@either
def test_a_fault_that_lasts_is_a_failed_reply_after_a_bounded_number_of_requests(model, scripted, calls):
    scripted.answer = lambda _: Fault.overloaded()
    reply = ask(calls, model)
    assert (reply.ending, reply.text, reply.stop_reason) == ("failed", "", "HTTP 529: Overloaded.")
    assert len(scripted.requests) == reply.usage.calls == AT_ONCE.attempts


@either
def test_a_silent_server_times_out_and_is_hung_up_on(model, calls):
    ask(calls, model, round=0)  # which loads the SDK
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}"
        reply = ask(calls, model.replace(timeout=0.25, base_url=address))
        silent.settimeout(30)
        with silent.accept()[0] as connection:
            connection.settimeout(30)
            assert b"Decide." in connection.makefile("rb").read()  # to its end
    assert (reply.ending, reply.stop_reason) == ("failed", "No reply within 0.25 s.")


@either
def test_a_server_that_is_down_stops_the_run_and_is_no_move(model):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        calls = Calls(base_url=f"http://127.0.0.1:{deaf.getsockname()[1]}", retries=AT_ONCE)
        with calls, pytest.raises(FatalCallError, match="Cannot connect"):
            ask(calls, model)
    assert calls.spent.calls == AT_ONCE.attempts


@either
def test_a_burst_of_rate_limits_changes_no_reply(model, scripted):
    scripted.answer = by_prompt
    with Calls(base_url=scripted.url) as calls:
        calm = converse(calls, 4, model)
        scripted.queue(*[Fault.rate_limit(0.02)] * 4, calm[0], Fault.rate_limit(0.02))
        started = time.perf_counter()
        assert converse(calls, 4, model) == calm
    assert time.perf_counter() - started >= 5 * 0.02
    assert calls.spent.calls == 4 + 4 + 5 and len(set(calm)) == 4


def test_waits_double_unless_the_server_names_one(scripted, waits):
    scripted.queue(
        Fault(500),
        Fault(503, headers={"Retry-After": "soon"}),
        Fault.rate_limit(7),
        from_gemini(429, "Slow down.", {"retryDelay": "11.5s"}),
        Fault.rate_limit(formatdate(time.time() + 200, usegmt=True)),
    )
    assert ask(Calls(base_url=scripted.url)).ending == "finished"
    assert (
        0.75 <= waits[0] <= 1 and 1.5 <= waits[1] <= 2 and waits[2:4] == [7, 11.5] and 100 < waits[4] <= 200
    )


def test_the_total_wait_is_bounded(scripted, waits):
    calls = Calls(base_url=scripted.url, retries=Retries(most_wait=100))
    scripted.answer = lambda _: Fault.overloaded(40)
    assert ask(calls).ending == "failed"
    scripted.answer = lambda _: Fault.rate_limit(45)
    with pytest.raises(FatalCallError, match="Slow down"):
        ask(calls)
    assert waits == [40, 40, 45, 45]
