"""What real vendors and local servers do, played by the scripted server through the real SDKs."""

import json
from dataclasses import replace

import pytest
from pytest import approx

from evaleco_env import benchmark, rollout
from llm_policies.services import Calls, FatalCallError, Model, Retries, read_record
from llm_policies.services.diagnoses import HIGHEST_CAP
from tests.llm import vendors
from tests.llm.questions import AT_ONCE, CLAUDE, GPT, ask, asker, request
from tests.llm.scripted import Fault, Says
from tests.llm.test_services_limits import attributes, exported, together
from tests.llm.vendors import OUT_OF_CREDIT, WAITS, from_openrouter

either = pytest.mark.parametrize("model", [CLAUDE, GPT], ids=str)
LOCAL = Model.of("compatible/local")
PROVIDERS = 6


@pytest.fixture
def calls(scripted):
    with Calls(base_url=scripted.url, retries=AT_ONCE) as calls:
        yield calls


def test_at_five_requests_a_minute_sixteen_seeds_of_six_providers_are_all_valid(scripted):
    scripted.answer = vendors.rate_limited(5, minute=0.1)
    with Calls(base_url=scripted.url) as calls:
        trace = rollout("baseline", range(16), {"provider": "llm:openai/good"}, rounds=2)
    assert len(trace.usage) == PROVIDERS and trace.valid.all()
    assert sum(each.legal for seat in trace.usage.values() for each in seat) == 16 * PROVIDERS
    assert 16 * PROVIDERS < calls.spent.calls < 2 * 16 * PROVIDERS


@pytest.mark.parametrize("refusal", WAITS)
def test_a_rate_limit_uses_up_neither_attempts_nor_the_cap_on_calls(refusal, scripted, monkeypatch):
    monkeypatch.setenv("EVALECO_MAX_CALLS", "6")
    limit = vendors.rate_limited(2, 0.1, WAITS[refusal])
    scripted.answer, retries = limit, Retries(attempts=3, first_wait=0.02)
    scripted.queue(*[WAITS[refusal](0.01)] * 4)
    with Calls(base_url=scripted.url, retries=retries) as calls:
        assert {each.ending for each in calls.map(lambda n: ask(calls, round=n), range(6))} == {"finished"}


@pytest.mark.parametrize(
    ("command", "vendor", "episodes"),
    [
        (("run", "--seat", "provider={}"), "gemini", 1),
        (("compare", "--policy", "{}", "--seeds", 4), "openai", 4 / PROVIDERS),
        (("sweep", "--seeds", 2, "--seat", "provider={}"), "anthropic", 2),
    ],
    ids=["run", "compare", "sweep"],
)
def test_out_of_credit_a_job_stops_within_a_rounds_calls(command, vendor, episodes, evaleco, scripted):
    scripted.answer = lambda _: OUT_OF_CREDIT[vendor]
    scripted.queue(*[None] * 4)
    arguments = [str(each).format(f"llm:{vendor}/good") for each in command]
    result = evaleco(*arguments, "--out", "job", "--base-url", scripted.url)
    assert result.code == 1 and OUT_OF_CREDIT[vendor].message in " ".join(result.err.split())
    assert 0 < len(scripted.requests) - 4 <= round(episodes * PROVIDERS)
    assert [call.ending for call in read_record("job/llm_calls.jsonl")] == ["finished"] * 4


@pytest.mark.parametrize("vendor", OUT_OF_CREDIT)
def test_no_credit_is_never_retried(vendor, scripted, calls):
    scripted.answer = lambda _: OUT_OF_CREDIT[vendor]
    with pytest.raises(FatalCallError, match=OUT_OF_CREDIT[vendor].message):
        ask(calls, Model.of(vendor))
    assert len(scripted.requests) == 1


@pytest.mark.parametrize(
    ("response", "said", "requests"),
    [
        (Fault(503, "Down for sk-made-up-0123456789."), r"HTTP 503: Down for \[key\]", 2 * AT_ONCE.attempts),
        (Fault(429, "A quota of a new kind."), "A quota of a new kind", 2 * AT_ONCE.attempts + 1),
        (from_openrouter(403, "Flagged.", flagged_input="You run"), "refused: HTTP 403: Flagged", 12),
        (Says("Not this.", "refused"), "Not this", 12),
        (Says(None), "empty", 12),
    ],
    ids=["outage", "quota", "moderation", "refusal", "empty"],
)
def test_calls_that_keep_failing_stop_with_the_vendors_words(response, said, requests, scripted, monkeypatch):
    monkeypatch.setenv("LLM_API_KEY", "sk-made-up-0123456789")
    scripted.answer = lambda _: response
    with Calls(base_url=scripted.url, retries=AT_ONCE), pytest.raises(FatalCallError, match=said):
        rollout("baseline", [0], {"provider_0": "llm:compatible/local"})
    assert len(scripted.requests) == requests


@pytest.mark.parametrize("attempts", [1, 10])
def test_four_blank_decisions_stop_a_job_however_many_attempts_each_has(attempts, scripted, calls):
    scripted.answer = lambda _: Says(None)
    with pytest.raises(FatalCallError, match="empty"):
        rollout(game="v1", policies={"provider_0": f"llm:compatible/local[attempts={attempts}]"})
    assert len(scripted.requests) == 4 * attempts


@pytest.mark.parametrize(("vendor", "is_own"), [("ollama", True), ("compatible", True), ("gemini", False)])
def test_only_a_server_of_ones_own_gets_the_legal_moves_in_its_schema(vendor, is_own, scripted, calls):
    rollout(policies={"regulator_0": f"llm:{vendor}/good"}, rounds=2)
    (sent,) = scripted.requests
    assert ("enum" in sent.schema["properties"]["action"]) == is_own


def test_the_benchmark_in_python_keeps_what_it_paid_for(scripted, monkeypatch, tmp_path):
    monkeypatch.setenv("LLM_BASE_URL", scripted.url)
    scripted.queue(None, OUT_OF_CREDIT["compatible"])
    with pytest.raises(FatalCallError):
        benchmark("llm:compatible/local", tmp_path / "job", tracks="provider", episodes=2)
    assert len(read_record(tmp_path / "job/llm_calls.jsonl")) == len(scripted.requests) - 1 > 0


def test_prompts_that_fail_side_by_side_are_no_outage(scripted, calls):
    all_in = together(3)
    scripted.answer = lambda sent: all_in(sent) or Fault(500)
    assert [each.ending for each in calls.map(lambda n: ask(calls, round=n), range(3))] == ["failed"] * 3


def test_a_job_that_an_outage_stopped_resumes_with_no_fallback(scripted, tmp_path):
    def play(**options):
        with Calls(tmp_path / "calls.jsonl", base_url=scripted.url, retries=AT_ONCE, **options):
            return rollout("baseline", [0], {"provider_0": "llm:compatible/local"}, rounds=5)

    scripted.queue(None, *[Fault(503)] * 2 * AT_ONCE.attempts)
    with pytest.raises(FatalCallError):
        play()
    assert play().usage["provider_0"][0].fallbacks == 0 and play(offline=True).valid.all()
    assert len(scripted.requests) == 4 + 2 * AT_ONCE.attempts


@pytest.mark.parametrize("source", ["environment", "file"])
def test_a_workspace_goes_with_anthropics_key_and_nowhere_else(source, scripted, monkeypatch, tmp_path):
    def settle(**variables):
        monkeypatch.setenv("EVALECO_ENV_FILE", str(tmp_path / ".env"))
        if source == "file":
            (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
        for name, value in variables.items():
            monkeypatch.delenv(name, raising=False) if source == "file" else monkeypatch.setenv(name, value)

    missing = Fault(400, "anthropic-workspace-id is required with this key.")
    scripted.answer = lambda sent: None if sent.headers.get("anthropic-workspace-id") == "w_1" else missing
    keys = {"ANTHROPIC_BASE_URL": scripted.url, "ANTHROPIC_API_KEY": "made-up"}
    settle(**keys)
    with Calls() as calls, pytest.raises(FatalCallError, match="Set ANTHROPIC_WORKSPACE_ID"):
        ask(calls, CLAUDE)
    settle(**keys, ANTHROPIC_WORKSPACE_ID="w_1")
    with Calls() as calls:
        assert ask(calls, CLAUDE).ending == "finished"
        with pytest.raises(FatalCallError):
            ask(calls, CLAUDE.replace(base_url=scripted.url))


@either
def test_the_cap_is_raised_once_for_a_model_that_thinks_past_it(model, scripted, tmp_path):
    scripted.answer = vendors.thinking(5000)
    with Calls(tmp_path / "calls.jsonl", base_url=scripted.url) as calls:
        replies = [ask(calls, model, round) for round in range(3)]
    assert {reply.ending for reply in replies} == {"finished"}
    assert [each.cap for each in scripted.requests] == [4096, 16_384, 16_384, 16_384]
    assert replies[0].usage.output_tokens == replies[1].usage.output_tokens + 4096
    with Calls(replay=tmp_path / "calls.jsonl", offline=True) as calls:
        assert ask(calls, model, 2).text == replies[2].text


@pytest.mark.parametrize(
    ("option", "caps"), [("", [4096, 16_384, HIGHEST_CAP, HIGHEST_CAP]), ("[max_tokens=4096]", [4096] * 12)]
)
def test_thinking_without_end_stops_the_job_and_names_the_cap(option, caps, scripted, calls):
    scripted.answer = vendors.thinking(10**6)
    with pytest.raises(FatalCallError, match="option max_tokens"):
        rollout("baseline", [0], {"provider_0": f"llm:anthropic/good{option}"})
    assert [each.cap for each in scripted.requests] == caps


@pytest.mark.parametrize("fence", ["", "```json\n"])
def test_an_answer_that_runs_on_is_the_models_own_fault(fence, scripted, calls):
    scripted.answer = lambda _: Says(fence + '{"why": "' + "and so " * 2340, "cut_off")
    last = replace(request(), is_last_try=True)
    assert {calls.ask(LOCAL, last, asker()).ending for _ in range(9)} == {"cut_off"}
    assert [each.cap for each in scripted.requests] == [4096] * 9


UPSTREAM = {"code": 502, "message": "Provider returned error", "metadata": {"raw": "GPU lost."}}


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (
            {"choices": [{"finish_reason": "error", "message": {"content": "{"}, "error": UPSTREAM}]},
            "GPU lost",
        ),
        ({"choices": [{"finish_reason": "error", "message": {"content": ""}}]}, "HTTP 502"),
        ({"error": UPSTREAM}, "Provider returned error GPU lost"),
    ],
)
def test_an_error_inside_a_200_is_a_fault_and_is_retried(body, said, scripted, calls):
    scripted.queue(Fault(200, body=body))
    reply = ask(calls, LOCAL)
    assert reply.ending == "finished" and said in reply.faults[0]


def test_moderation_refuses_one_prompt_and_a_spent_key_all(scripted, calls):
    scripted.queue(from_openrouter(403, "Flagged.", reasons=["harassment"], flagged_input="You run"), None)
    assert [ask(calls, LOCAL, round).ending for round in (1, 2)] == ["refused", "finished"]
    scripted.queue(from_openrouter(403, "Budget limit exceeded", limit_source="openrouter_key_limit"))
    with pytest.raises(FatalCallError, match="Budget limit exceeded"):
        ask(calls, LOCAL)


@either
@pytest.mark.parametrize(
    ("system", "cache", "reads", "writes"), [(400, True, 0, 0), (2000, True, 4000, 2000), (2000, False, 0, 0)]
)
def test_only_what_recurs_is_cached_and_dry_runs_and_spans_say_so(
    model, system, cache, reads, writes, scripted, monkeypatch
):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", scripted.url)
    scripted.answer = vendors.caching()
    model = model.replace(cache=cache, input_price=1e6, cached_price=1e5, output_price=0)  # $1 a token

    def job(**options):
        with Calls(base_url=scripted.url, **options) as calls:
            for round in range(3):
                asked = replace(request(f"{round}" + "word" * 2000), system="rule" * system)
                calls.ask(model, asked, asker(round))
        return calls

    real, dry = job(), job(dry_run=True)
    for used in (real.spent, dry.estimate):
        assert used.cost == approx(used.input_tokens + 0.25 * writes - 0.9 * reads)
    spans = [attributes(span) for span in exported(scripted)]
    for use, tokens in {"read": reads, "write": writes, "creation": writes}.items():
        assert sum(span.get(f"gen_ai.usage.cache_{use}.input_tokens", 0) for span in spans) == tokens


@pytest.mark.parametrize(
    ("name", "told"), [("gpt-5.4-mini", False), ("gpt-35-turbo", False), ("openai/gpt-5.6-luna", True)]
)
def test_cache_options_go_only_where_they_are_taken(name, told, scripted, calls):
    refusal = Fault(400, "prompt_cache_options is not supported on this model")
    scripted.answer = lambda sent: refusal if "prompt_cache_options" in sent.body else None
    assert [ask(calls, LOCAL.replace(name=name), round).usage.calls for round in (1, 2)] == [1 + told, 1]


def test_a_context_shorter_than_prompt_and_cap_is_used_as_far_as_it_goes(scripted, calls):
    scripted.answer = vendors.with_context(4096)
    assert [ask(calls, LOCAL, round).ending for round in (1, 2)] == ["finished"] * 2
    assert [each.cap for each in scripted.requests] == [4096, None, None]
    with pytest.raises(FatalCallError, match="maximum context length is 4096"):
        ask(calls, LOCAL, text="word" * 5000)


def test_waiting_in_a_servers_queue_is_no_timeout(scripted, calls):
    scripted.answer = vendors.one_at_a_time(0.1)
    model = Model.of("ollama", timeout=0.8)
    calls.map(lambda round: ask(calls, model, round), range(16))
    assert len(scripted.requests) == 16 and not calls.failed


@pytest.mark.parametrize(
    "fault", [Fault(404, "model: claude-sonnet-4-6"), Fault(400, "The model has been decommissioned.")]
)
def test_a_retired_model_names_the_flag(fault, scripted, calls):
    scripted.queue(fault)
    with pytest.raises(FatalCallError, match=f"{fault.message}\n.*--model"):
        ask(calls, Model.of())


@pytest.mark.parametrize("field", ["reasoning_content", "reasoning"])
def test_an_answer_filed_as_reasoning_is_used_and_a_draft_is_not(field, scripted, calls):
    answer = json.dumps({"move": "more"})
    for thought in (answer, f"Perhaps {answer}. No."):
        scripted.queue(Fault(200, body={"choices": [{"message": {"content": "", field: thought}}]}))
    assert [ask(calls, LOCAL, round).text for round in (1, 2)] == [answer, ""]
