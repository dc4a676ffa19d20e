"""Concurrency, budgets, dry runs and spans."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from pytest import approx

from evaleco_env import Usage
from evaleco_env.errors import ConfigError
from llm_policies.services import BudgetError, Calls, FatalCallError, current_calls, read_record
from tests.llm.questions import AT_ONCE, CLAUDE, GPT, ask, converse
from tests.llm.scripted import Fault, Says

PATIENCE = 30  # seconds; only a failing test waits that long
PRICED = GPT.replace(input_price=1000, output_price=2000)


def together(count):
    """An `answer` that waits until so many requests are in."""
    barrier = threading.Barrier(count, timeout=PATIENCE)

    def answer(_):
        barrier.wait()

    return answer


def test_calls_overlap_up_to_the_limit_however_many_threads_ask(scripted):
    scripted.answer = together(3)
    with Calls(base_url=scripted.url, concurrency=3) as calls:
        calls.map(lambda team: calls.map(lambda row: ask(calls, round=4 * team + row), range(4)), range(3))
    assert (scripted.peak_concurrency, len(scripted.requests)) == (3, 12)


def test_map_keeps_order_and_context():
    with Calls() as calls:
        assert calls.map(lambda n: (n, current_calls()), range(40)) == [(n, calls) for n in range(40)]
        assert calls.map(str, []) == []
    assert current_calls() is not calls


def test_a_fatal_fault_keeps_the_replies_in_flight_and_sends_no_more(scripted, tmp_path):
    all_in, stopped = together(3), threading.Event()

    def answer(request):
        all_in(request)
        return Fault.no_quota() if "Decide 1" in request.prompt else stopped.wait(PATIENCE) and None

    def play(row):
        try:
            ask(calls, round=row, text=f"Decide {row}")
        finally:
            stopped.set()
        ask(calls, round=row, text="And then?")

    scripted.answer = answer
    calls = Calls(tmp_path / "calls.jsonl", base_url=scripted.url, concurrency=3)
    with calls, pytest.raises(FatalCallError, match="quota"):
        calls.map(play, range(9))
    assert len(scripted.requests) == 3
    assert sorted(each.asker.round for each in read_record(tmp_path / "calls.jsonl")) == [0, 2]


def test_an_interrupt_ends_waits_and_still_records_what_was_sent(scripted, tmp_path):
    all_in, released = threading.Barrier(3, timeout=PATIENCE), threading.Event()

    def answer(request):
        all_in.wait()
        return Fault.rate_limit(200) if "Wait" in request.prompt else released.wait(PATIENCE) and None

    scripted.answer = answer
    with ThreadPoolExecutor() as pool:
        with pytest.raises(KeyboardInterrupt), Calls(tmp_path / "c.jsonl", base_url=scripted.url) as calls:
            sent, waiting = pool.submit(converse, calls, 2), pool.submit(ask, calls, text="Wait.")
            all_in.wait()
            raise KeyboardInterrupt
        released.set()
        assert all("interrupted" in str(each.exception(PATIENCE)) for each in (sent, waiting))
    assert (len(scripted.requests), len(read_record(tmp_path / "c.jsonl"))) == (2, 1)


def test_a_budget_of_calls_is_exact_and_counts_retries(scripted):
    scripted.queue(Fault.rate_limit(), Fault(500))
    calls = Calls(base_url=scripted.url, max_calls=5, retries=AT_ONCE)
    with calls, pytest.raises(BudgetError, match="5 calls"):
        calls.map(lambda round: ask(calls, round=round), range(12))
    assert len(scripted.requests) == calls.spent.calls == 5


@pytest.mark.parametrize("model", [CLAUDE, GPT], ids=str)
@pytest.mark.parametrize("budget", [{"max_tokens": 3500}, {"max_cost": 6.5}], ids=str)
def test_a_budget_counts_thinking_and_bad_replies_and_is_passed_by_one_call_at_most(model, budget, scripted):
    scripted.answer = lambda _: Says(None, "cut_off", input_tokens=50, thinking_tokens=950)
    model = model.replace(max_tokens=950, input_price=1000, output_price=2000)
    with Calls(base_url=scripted.url, **budget) as calls, pytest.raises(BudgetError):
        calls.map(lambda round: ask(calls, model, round), range(16))
    assert len(scripted.requests) == 4
    assert (calls.spent.output_tokens, calls.spent.cost) == (3800, approx(4 * 1.95))


def test_a_budget_with_room_leaves_calls_side_by_side_and_one_just_met_is_no_error(scripted):
    scripted.answer = together(4)
    with Calls(base_url=scripted.url, max_tokens=100_000, max_calls=4) as calls:
        calls.map(lambda round: ask(calls, round=round), range(4))
    assert scripted.peak_concurrency == 4


def test_a_budget_in_dollars_needs_prices(scripted):
    with Calls(base_url=scripted.url, max_cost=1) as calls:
        calls.require_ready(PRICED)
        for attempt in (calls.require_ready, lambda model: ask(calls, model)):
            with pytest.raises(ConfigError, match="input_price"):
                attempt(GPT)
    assert scripted.requests == []


@pytest.mark.parametrize(
    "bad", [{"concurrency": 0}, {"max_calls": -1}, {"max_tokens": 1.5}, {"max_cost": float("nan")}], ids=str
)
def test_a_bad_limit_is_named(bad):
    with pytest.raises(ConfigError, match=next(iter(bad))):
        Calls(**bad)


def test_a_dry_run_counts_and_neither_sends_nor_writes(scripted, tmp_path):
    with Calls(tmp_path / "calls.jsonl", base_url=scripted.url, dry_run=True, max_calls=1) as calls:
        replies = [ask(calls, PRICED, round, "word" * 1000) for round in range(3)]
    assert json.loads(replies[0].text)["move"] == "same"
    guess = calls.estimate
    assert guess.calls == 3 and 3000 < guess.input_tokens < 3300 and guess.output_tokens > 0
    assert guess.cost == approx(guess.input_tokens / 1000 + guess.output_tokens / 500)
    assert (scripted.requests, calls.spent, list(tmp_path.iterdir())) == ([], Usage(), [])


def test_a_dry_run_of_a_resumed_job_counts_what_is_left(scripted, tmp_path):
    with Calls(tmp_path / "calls.jsonl", base_url=scripted.url) as calls:
        converse(calls, 2)
    before = (tmp_path / "calls.jsonl").read_bytes()
    with Calls(tmp_path / "calls.jsonl", dry_run=True) as dry:
        converse(dry, 5)
    assert (dry.replayed.calls, dry.estimate.calls, (tmp_path / "calls.jsonl").read_bytes()) == (2, 3, before)


def exported(server):
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

    batches = [
        each for body in server.exports for each in ExportTraceServiceRequest.FromString(body).resource_spans
    ]
    return [span for batch in batches for scope in batch.scope_spans for span in scope.spans]


def attributes(span):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in span.attributes}


def test_each_call_is_one_span_exported_where_the_variables_say(scripted, tmp_path, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", scripted.url)
    monkeypatch.setenv("LLM_API_KEY", "sk-made-up-0123456789")
    echo = "Not sk-made-up-0123456789."
    scripted.queue(Fault(500, echo), Says("Private.", input_tokens=11, output_tokens=3), Fault(401, echo))
    with Calls(tmp_path / "calls.jsonl", base_url=scripted.url, retries=AT_ONCE) as calls:
        ask(calls, CLAUDE)
        ask(calls, CLAUDE)  # replayed
        with pytest.raises(FatalCallError):
            ask(calls, GPT)
    good, bad = exported(scripted)
    assert (good.name, len(good.events), bad.status.code) == ("chat claude-sonnet-4-6", 1, 2)
    expected = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "anthropic",
        "gen_ai.agent.name": "provider_0",
        "gen_ai.usage.input_tokens": 11,
        "gen_ai.usage.output_tokens": 3,
        "evaleco.requests": 2,
    }
    assert attributes(good).items() >= expected.items()
    assert attributes(bad)["error.type"] == "FatalCallError"
    assert not any(word in b"".join(scripted.exports) for word in (b"sk-made-up", b"Private", b"Decide"))


def test_a_programs_own_tracer_provider_gets_the_spans_under_its_own(scripted, monkeypatch):
    from opentelemetry import trace
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    provider, kept = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(kept))
    monkeypatch.setattr(trace, "get_tracer_provider", lambda: provider)  # the real one can be set only once
    with Calls(base_url=scripted.url) as calls, provider.get_tracer("user").start_as_current_span("study"):
        calls.map(lambda round: ask(calls, CLAUDE, round), range(2))
    *chats, study = kept.get_finished_spans()
    assert [each.parent.span_id for each in chats] == [study.context.span_id] * 2


@pytest.mark.parametrize(("name", "value"), [("OTEL_TRACES_EXPORTER", "none"), ("OTEL_SDK_DISABLED", "true")])
def test_export_can_be_switched_off(name, value, scripted, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", scripted.url)
    monkeypatch.setenv(name, value)
    with Calls(base_url=scripted.url) as calls:
        ask(calls)
    assert scripted.exports == []


def test_a_missing_exporter_is_named_beforehand(scripted, monkeypatch):
    monkeypatch.setenv("OTEL_TRACES_EXPORTER", "pigeon")
    with pytest.raises(ConfigError, match=r"'pigeon'.*console"):
        Calls(base_url=scripted.url).require_ready(GPT)
