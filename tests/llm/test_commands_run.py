"""`run` and `rerun` with language models, through the real SDKs and a scripted server."""

import json
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from evaleco_env import ConfigError, read_run
from evaleco_env.runs.dashboard.page import dashboard
from tests.llm.commands import BAD_MODEL, MODEL, PRICED, by_model, estimated_calls, recorded, rounds_of
from tests.llm.scripted import Fault, Says, by_prompt, valid_object

ROUNDS = 5
STEPS = ROUNDS - 1


@pytest.fixture(autouse=True)
def without_dashboards(monkeypatch):
    monkeypatch.setattr("evaleco_env.apps.cli.run._draw", lambda run, path: path.touch())


@pytest.fixture
def run(evaleco, scripted):
    """By default a model plays provider_0 alone."""
    scripted.answer = by_model

    def run(*arguments, out="a", seat=MODEL):
        seated = ("--seat", f"provider_0={seat}") if seat else ()
        return evaleco(
            "run", "--rounds", ROUNDS, "--base-url", scripted.url, "--out", out, *seated, *arguments
        )

    return run


def test_llm_mode_seats_the_model_everywhere_and_the_folder_tells_all(run, scripted, monkeypatch):
    monkeypatch.setenv("LLM_API_KEY", "secret-key-123456")
    result = run("--mode", "llm", "--condition", "dynamic_evaluator", seat=None)
    assert result.code == 0, result.err
    stored = read_run("a")
    assert set(stored.config["policies"].values()) == {"llm:anthropic/claude-sonnet-4-6"}
    assert (stored.mode, stored.model, stored.metadata["llm_provider"]) == (
        "llm",
        "claude-sonnet-4-6",
        "anthropic",
    )
    assert stored.valid and stored.complete and stored.call_record == Path("a/llm_calls.jsonl")
    assert {agent.partition("_")[0] for agent in stored.usage} == {
        "provider",
        "regulator",
        "funder",
        "evaluator",
    }
    assert sum(used.calls for used in stored.usage.values()) == len(scripted.requests) == len(recorded("a"))
    assert len(stored.explanations()) == sum(used.asked for used in stored.usage.values())

    said = [
        json.loads(call.text)["explanation"] for call in recorded("a") if call.asker.agent == "provider_1"
    ]
    own = stored.explanations("provider_1")
    assert [(each.round, each.text, each.fallback) for each in own] == [
        (t, text, False) for t, text in enumerate(said, 1)
    ]
    assert own == stored.explanations("Apex AI")
    assert "Tokens in" in result.out and "Tokens in" in Path("a/game_log.md").read_text()
    assert scripted.requests[0].key == "secret-key-123456"
    assert not any(b"secret-key" in path.read_bytes() for path in Path("a").iterdir())


def test_seats_mix_models_and_families(run, scripted):
    model = "first[input_price=3,output_price=15]"
    seats = ("provider_1=llm:anthropic/second", "provider_2=random", "regulator=llm[memory=retrieval]")
    result = run("--provider", "openai", "--model", model, *(f"--seat={each}" for each in seats), seat="llm")
    assert result.code == 0, result.err
    stored = read_run("a")
    assert {(each.protocol, each.model) for each in scripted.requests} == {
        ("openai", "first"),
        ("anthropic", "second"),
    }
    assert stored.config["policies"]["regulator_0"].endswith("output_price=15,memory=retrieval]")
    assert list(stored.usage) == ["provider_0", "provider_1", "regulator_0"]
    used = stored.usage["provider_0"]
    assert used.cost == pytest.approx((3 * used.input_tokens + 15 * used.output_tokens) / 1e6, abs=1e-6)
    assert stored.model == "first+second" and "over $" in result.out  # one of the models has no price


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--mode", "llm", "--provider", "antropic", "--offline"], "Did you mean 'anthropic'"),
        (["--model", "good"], "need --mode llm"),
        (["--dry-run"], "--dry-run is for language models"),
        (["--mode", "llm", "--model", "good[memmory=recent]", "--offline"], "Did you mean 'memory'"),
        (["--mode", "llm", "--offline", "--replay", "nothing.jsonl"], "no file at nothing.jsonl"),
        (["--mode", "llm", "--offline", "--concurrency", "0"], "concurrency must be"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(evaleco, arguments, cause):
    result = evaleco("run", *arguments)
    assert (result.code, cause in result.err, list(Path().iterdir())) == (2, True, []), result.err


def test_a_missing_key_or_price_is_named_before_any_round(evaleco, run, scripted, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", scripted.url)
    assert "OPENAI_API_KEY" in evaleco("run", "--mode", "llm", "--provider", "openai").err
    assert "input_price" in run("--max-cost", 1).err
    assert not scripted.requests and not list(Path().iterdir())


def test_when_no_reply_can_be_used_no_normal_score_appears(evaleco, run, scripted):
    scripted.answer = lambda request: "No JSON here."
    result = run()
    assert result.code == 3 and "INVALID RUN" in result.out and "Share" not in result.out
    stored = read_run("a")
    assert not stored.valid and stored.usage["provider_0"].fallbacks == STEPS and "INVALID" in repr(stored)
    assert [each.fallback for each in stored.explanations()] == [True] * STEPS
    assert stored.summary["valid"] is stored.metadata["valid"] is False
    assert Path("a/game_log.md").read_text().count("INVALID RUN") == 2

    indexed = evaleco("index", ".", "--strict")
    entry = json.loads(Path("runs.jsonl").read_text())
    assert (indexed.code, entry["valid"], entry["hhi_final"], entry["llm_fallbacks"]) == (
        1,
        False,
        None,
        STEPS,
    )
    assert f"Invalid; fallbacks: {STEPS} of {STEPS}" in Path("README.md").read_text()


@pytest.mark.slow
def test_the_dashboard_marks_an_invalid_run_on_every_panel(run):
    run(seat=BAD_MODEL)
    texts = [each.text for each in dashboard(read_run("a")).texts]
    assert any(text.startswith("INVALID RUN") for text in texts) and texts.count("INVALID") == 9


def test_a_rare_fallback_is_shown_but_leaves_the_run_valid(run, scripted):
    scripted.queue("no", "no", "no")
    assert run("--rounds", 12).code == 0
    assert [each.round for each in read_run("a").explanations() if each.fallback] == [1]


@pytest.mark.parametrize(
    "fault", [Fault.bad_key(), Fault.bad_model(), Fault.no_quota()], ids=lambda f: f.code
)
def test_a_fatal_error_stops_the_run_keeps_its_rounds_and_can_be_resumed(run, scripted, fault):
    scripted.queue(None, None, fault)
    result = run()
    stored = read_run("a")
    assert result.code == 1 and fault.message in result.err and fault.message in stored.why_stopped
    assert (len(scripted.requests), len(stored.rounds), stored.complete) == (3, 2, False)
    assert stored.usage["provider_0"].fallbacks == 0
    kept = rounds_of("a")

    assert run().code == 0
    assert len(scripted.requests) == STEPS + 1 and rounds_of("a").startswith(kept)
    assert read_run("a").complete and not read_run("a").why_stopped


def test_rate_limits_leave_the_rounds_unchanged_and_concurrency_is_bounded(run, scripted):
    scripted.answer, scripted.delay = by_prompt, 0.005
    arguments = ("--seat", f"provider={MODEL}", "--concurrency", 3, "--rounds", 3)
    run(*arguments, out="calm")
    calm = len(scripted.requests)
    scripted.queue(*[Fault.rate_limit()] * 3)
    assert run(*arguments, out="limited").code == 0
    assert rounds_of("limited") == rounds_of("calm")
    assert len(scripted.requests) == 2 * calm + 3 and scripted.peak_concurrency <= 3


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_result_without_paying_twice(run, scripted):
    scripted.answer = by_prompt
    run(out="whole")
    reached, killed = threading.Event(), threading.Event()

    def hang_on_the_third(request):
        if len(scripted.requests) == STEPS + 3:
            reached.set()
            killed.wait(300)
        return by_prompt(request)

    scripted.answer = hang_on_the_third
    command = ["run", "--rounds", str(ROUNDS), "--base-url", scripted.url, "--seat", f"provider_0={MODEL}"]
    with subprocess.Popen([sys.executable, "-m", "evaleco_env", *command, "--out", "a"]) as process:
        was_reached = reached.wait(300)
        process.kill()
    killed.set()
    assert was_reached and len(recorded("a")) == 2 and not read_run("a").complete

    assert run().code == 0
    assert len(scripted.requests) == 2 * STEPS + 1  # only the call that was cut off is made again
    assert rounds_of("a") == rounds_of("whole")


def test_a_run_resumed_with_an_edited_persona_uses_no_reply_to_the_earlier_one(run, scripted):
    scripted.answer, seat = by_prompt, f"{MODEL}[persona=p.txt]"
    Path("p.txt").write_text("A careful lab.")
    run("--max-calls", 2, seat=seat)
    Path("p.txt").write_text("A reckless lab.")
    assert "persona" in run(seat=seat).err and len(scripted.requests) == 2
    assert run("--overwrite", seat=seat).code == 0 and len(scripted.requests) == 2 + STEPS
    run(seat=seat, out="fresh")
    assert rounds_of("a") == rounds_of("fresh")


def test_a_dry_run_counts_the_calls_that_are_left(run, scripted):
    dry = run("--dry-run", seat=PRICED)
    assert estimated_calls(dry) == STEPS and "tokens in" in dry.out and "$" in dry.out
    assert not scripted.requests and not list(Path().iterdir())
    run("--max-calls", 1, seat=PRICED)
    assert estimated_calls(run("--dry-run", seat=PRICED)) == STEPS - 1


@pytest.mark.parametrize("budget", [("--max-calls", 3), ("--max-tokens", 100_000), ("--max-cost", 1.5)])
def test_a_budget_counts_retries_bad_replies_and_thinking(run, scripted, budget):
    scripted.queue(Fault.rate_limit(), "not JSON")
    scripted.answer = lambda request: Says(json.dumps(valid_object(request.schema)), thinking_tokens=100_000)
    result = run(*budget, seat=PRICED)
    assert result.code == 1 and "budget" in result.err and "Sent: 3 calls" in result.err
    assert (len(scripted.requests), len(read_run("a").rounds)) == (3, 1)


def test_overwriting_asks_anew_and_keeps_the_earlier_record(run, scripted):
    run()
    first = Path("a/llm_calls.jsonl").read_bytes()
    assert "already holds a run" in run().err
    assert run("--overwrite").code == 0
    assert Path("a/replaced_llm_calls.jsonl").read_bytes() == first
    assert (len(scripted.requests), len(recorded("a"))) == (2 * STEPS, STEPS)


def test_another_run_does_not_resume_an_unfinished_one_but_may_use_its_replies(run, scripted):
    run("--max-calls", 2)
    assert "holds a different run" in run(seat=PRICED).err
    assert run("--overwrite", seat=PRICED).code == 0
    assert len(scripted.requests) == len(recorded("a")) == STEPS


def test_rerun_repeats_exactly_with_no_network_key_or_vendor_setting(evaleco, run, monkeypatch):
    monkeypatch.setenv("LLM_PROVIDER", "openai")
    run("--mode", "llm", "--model", "good[planner=reflect]", "--rounds", 3, seat=None)
    monkeypatch.delenv("LLM_PROVIDER")
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a socket was opened"))
    assert evaleco("rerun", "a", "--out", "b").code == 0
    assert evaleco("rerun", "b/config.json", "--out", "c").code == 0
    for name in ("rounds.jsonl", "summary.json", "game_log.md", "config.json"):
        assert Path("c", name).read_bytes() == Path("a", name).read_bytes()


def test_rerun_pays_only_when_it_is_changed_or_told_to(evaleco, run, scripted):
    run()

    def rerun(*arguments):
        before = len(scripted.requests)
        return evaleco("rerun", "a", "--base-url", scripted.url, *arguments), len(scripted.requests) - before

    result, sent = rerun("--modify", f"n_rounds={ROUNDS + 2}", "--out", "longer")
    assert result.code == 0 and 2 <= sent < len(recorded("longer")) == STEPS + 2
    assert rerun("--ask-again", "--out", "anew")[1] == STEPS and rounds_of("anew") != rounds_of("a")
    assert "Choose another --out" in rerun("--out", "a", "--overwrite")[0].err
    record = Path("a/llm_calls.jsonl")
    record.write_bytes(b"".join(record.read_bytes().splitlines(keepends=True)[:2]))
    result, sent = rerun("--out", "cut")
    assert (result.code, sent) == (1, 0) and "holds no reply" in result.err
    record.unlink()
    assert "--ask-again" in rerun("--out", "none")[0].err


def test_rerun_follows_its_source_and_not_an_unfinished_run_that_it_replaces(evaleco, run):
    run()
    assert run("--rounds", ROUNDS + 2, "--max-calls", STEPS, out="b").code == 1
    assert evaleco("rerun", "a", "--out", "b", "--overwrite").code == 0
    assert rounds_of("b") == rounds_of("a")


def test_a_run_that_an_outage_spoilt_is_mended_from_there_on(evaleco, run, scripted):
    scripted.queue(None, None, *[Fault.overloaded()] * 6)
    spoilt = run()
    assert spoilt.code == 3 and "no reply: 1. --retry-failed" in spoilt.err
    before = len(scripted.requests)
    assert estimated_calls(run("--retry-failed", "--dry-run")) == STEPS - 2
    assert run("--retry-failed", "--overwrite").code == 0
    assert len(scripted.requests) - before == STEPS - 2
    assert evaleco("rerun", "a", "--out", "b").code == 0 and rounds_of("b") == rounds_of("a")


def test_rerun_does_not_trust_a_stored_address(evaleco, run, scripted):
    run(seat=f"{MODEL}[base_url={scripted.url}]")
    assert "--allow-import" in evaleco("rerun", "a", "--out", "b").err
    assert evaleco("rerun", "a", "--out", "b", "--allow-import").code == 0


def test_a_users_own_llm_policy_is_recorded_and_repeated(evaleco, run, scripted):
    Path("my_llm.py").write_text(
        "from llm_policies.policy import LLMPolicy\npolicy = LLMPolicy('openai/good')\n"
    )
    assert run(seat="my_llm:policy").code == 0
    assert evaleco("rerun", "a", "--out", "b", "--allow-import").code == 0
    assert len(scripted.requests) == STEPS and rounds_of("a") == rounds_of("b")


@pytest.mark.parametrize("damaged", [["provider_0"], {"provider_0": {"asked": 4}}, {"provider_0": "many"}])
def test_damaged_usage_never_passes_for_a_valid_run(run, damaged):
    run("--rounds", 2)
    path = Path("a/metadata.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"llm_usage": damaged}))
    with pytest.raises(ConfigError, match="does not follow the run format"):
        _ = read_run("a").valid


def test_a_run_without_a_model_has_no_usage_and_no_record(evaleco):
    evaleco("run", "--rounds", 3, "--out", "a")
    stored = read_run("a")
    assert (stored.valid, stored.usage, stored.call_record, stored.explanations()) == (True, {}, None, [])
    assert "llm:VENDOR/MODEL" in evaleco("list", "policies").out
