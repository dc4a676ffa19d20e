"""The record: replaying, resuming, separate samples, and damaged files."""

import json
import socket
import threading

import numpy as np
import pytest

from evaleco_env import Usage
from evaleco_env.errors import ConfigError
from llm_policies.services import BudgetError, Calls, FatalCallError, read_record
from tests.llm.questions import AT_ONCE, CLAUDE, GPT, SCHEMA, ask, asker, converse, request
from tests.llm.scripted import Fault, Scripted, at_random


@pytest.fixture
def record(tmp_path):
    return tmp_path / "out" / "calls.jsonl"


@pytest.fixture
def job(scripted, record):
    scripted.answer = at_random
    return lambda **options: Calls(record, base_url=scripted.url, **options)


def test_a_record_is_replayed_and_copied_with_no_key_and_no_socket(
    job, scripted, record, tmp_path, monkeypatch
):
    scripted.queue(*[Fault.overloaded()] * 6)
    with job() as calls:
        first = [ask(calls, CLAUDE, round) for round in range(3)]
    monkeypatch.setattr(socket, "socket", None)
    with Calls(tmp_path / "copy.jsonl", replay=record, offline=True) as again:
        assert [ask(again, CLAUDE, round) for round in range(3)] == first
    assert first[0].ending == "failed"
    assert (again.spent, again.replayed.calls) == (Usage(), calls.spent.calls)
    assert (tmp_path / "copy.jsonl").read_bytes() == record.read_bytes()


@pytest.mark.parametrize(
    "other",
    [{"text": "Decide!"}, {"round": 2}, {"model": CLAUDE}, {"model": GPT.replace(effort="high")}],
    ids=["prompt", "asker", "model", "option"],
)
def test_offline_another_question_is_fatal(other, job, record):
    with job() as calls:
        reply = ask(calls)
    with Calls(replay=[record], offline=True) as again:
        assert ask(again, GPT.replace(input_price=1, output_price=1, timeout=5)) == reply
        with pytest.raises(FatalCallError, match=r"no reply of .* provider_0"):
            ask(again, **other)


def test_a_failed_call_is_asked_again_only_on_request_and_its_reply_then_stands(job, scripted, record):
    def said(**options):
        with job(retries=AT_ONCE, **options) as calls:
            replies = [ask(calls, round=round) for round in range(2)]
            calls.judged(asker(1), legal=replies[1].ending != "failed")
        return replies, calls.spent.calls, calls.failed

    scripted.queue(None, *[Fault.overloaded()] * 6)
    first = said()[0]
    assert said() == (first, 0, 1)
    failed_again, sent, _ = said(retry_failed=True)
    assert sent == 3 and said(offline=True)[0] == failed_again
    assert read_record(record)[1].outcome == {"legal": False}
    mended, sent, failed = said(retry_failed=True)
    assert (mended[0], mended[1].ending, sent, failed) == (first[0], "finished", 1, 0)
    assert said(offline=True) == said(retry_failed=True) == (mended, 0, 0)
    assert [call.text for call in read_record(record)] == [reply.text for reply in mended]
    with pytest.raises(ConfigError, match="offline"):
        job(offline=True, retry_failed=True)


@pytest.mark.parametrize("how", ["record", "replay"])
@pytest.mark.parametrize("mode", [{}, {"dry_run": True}, {"offline": True}], ids=str)
def test_replies_from_another_server_stop_the_job_unless_it_is_said_to_be_the_same(job, record, how, mode):
    with job() as calls:
        reply = ask(calls)
    assert ask(job(**mode)) == ask(Calls(replay=record, offline=True)) == reply
    with Scripted() as other:
        moved = {how: record, "base_url": other.url, **mode}
        with pytest.raises(FatalCallError, match=r"another address.*--same-model"):
            ask(Calls(**moved))
        assert ask(Calls(**moved, same_model=True)) == reply and not other.requests


def test_another_model_at_the_same_address_does_not_join_a_record(job, record, scripted):
    def served_by(name):
        return Fault(200, body={"model": name, "choices": [{"message": {"content": "{}"}}]})

    scripted.queue(served_by("small.gguf"), *[served_by("large.gguf")] * 2)
    ask(job(), round=1)
    with pytest.raises(FatalCallError, match=r"came from 'small.gguf'.*answers as 'large.gguf'"):
        ask(job(), round=2)
    assert len(read_record(record)) == 1
    ask(job(same_model=True), round=2)


def test_a_recorded_reply_to_a_cut_prompt_is_never_used(job, record, scripted):
    scripted.queue("To half of it.", "To all of it.")
    ask(job())
    record.write_text(record.read_text().replace('"flags": []', '"flags": ["prompt_cut"]'))
    with pytest.raises(FatalCallError, match="had cut its prompt"):
        ask(job(offline=True))
    assert ask(job()).text == ask(job(offline=True)).text == "To all of it."
    assert [call.text for call in read_record(record)] == ["To all of it."]


def test_two_jobs_cannot_pay_into_one_record_at_once(job, scripted):
    with job() as first:
        ask(first, round=1)
        with pytest.raises(ConfigError, match="Another process is writing"):
            ask(job(), round=2)
    ask(job(), round=2)
    assert len(scripted.requests) == 2


def test_a_job_stopped_by_its_budget_goes_on_with_a_new_one(job, scripted):
    with job(max_calls=3) as calls, pytest.raises(BudgetError):
        converse(calls, 5)
    with job(max_calls=2) as calls:
        converse(calls, 5)
    assert len(scripted.requests) == 5


@pytest.mark.parametrize(("cut", "paid_again"), [(1, 0), (2, 1), (300, 1), (-5, 1)])
def test_a_torn_last_line_costs_that_call_alone(cut, paid_again, job, record):
    with job() as calls:
        first = converse(calls, 3)
    *whole, last = record.read_bytes().splitlines(keepends=True)
    record.write_bytes(b"".join(whole) + last[:-cut])
    with job() as calls:
        assert converse(calls, 4)[:2] == first[:2]
    assert calls.spent.calls == 1 + paid_again
    assert len([json.loads(line) for line in record.read_text().splitlines()]) == 4


@pytest.mark.parametrize(
    ("spoil", "named"),
    [
        (lambda text: text[:50] + "\n" + text, "line 1, is damaged"),
        (lambda text: text + text.replace('"version": 1', '"version": 2'), "format_version 2"),
        (lambda text: text.replace('"finished"', '"fine"'), "'ending'"),
        (lambda text: text.replace('"assistant"', '"user"'), "do not end with the reply"),
        (lambda text: text.replace('"calls": 1', '"calls": -1'), "'usage'"),
        (lambda text: text.replace("\n", "\r") * 2, "line 1, is damaged"),
        (lambda _: "my only notes", "no record of calls"),
    ],
)
def test_a_damaged_or_foreign_file_is_named_and_left_alone(spoil, named, job, record):
    with job() as calls:
        ask(calls)
    record.write_bytes(spoilt := spoil(record.read_text()).encode())
    with pytest.raises(ConfigError, match=named):
        job()
    assert record.read_bytes() == spoilt


def test_a_record_that_an_editor_saved_still_replays(job, record):
    with job() as calls:
        first = converse(calls, 2)
    record.write_bytes(record.read_text().replace("\n", "\r\n\r\n").encode("utf-8-sig"))
    assert converse(Calls(replay=record, offline=True), 2) == first


def test_a_missing_replay_and_an_unwritable_record_show_before_anything_is_paid(job, scripted, record):
    with pytest.raises(ConfigError, match="no record of calls at"):
        job(replay=record)
    record.parent.write_text("a file where the folder should be")
    with job() as calls, pytest.raises(FatalCallError, match="Cannot write the record"):
        ask(calls)
    assert scripted.requests == []


def episode(calls):
    return calls.ask(GPT, request(), asker(sample=calls.next_sample("provider_0", 7))).text


def test_replicates_are_separate_samples_that_a_repeat_finds_again(job, scripted):
    scripted.queue("one", "two", "three")
    for _ in range(2):
        with job() as calls:
            assert [episode(calls) for _ in range(3)] == ["one", "two", "three"]
            assert (calls.next_sample("provider_1", 7), calls.next_sample("provider_0", 8)) == (0, 0)
    assert len(scripted.requests) == 3


def test_a_scope_finds_its_replies_though_earlier_scopes_are_skipped(job, scripted, record):
    def cell(label):
        with calls.scope("sweep"), calls.scope(label):
            return [episode(calls), episode(calls)]

    with job() as calls:
        _, second = calls.map(cell, ["a", "b"])
    with job(offline=True) as calls:
        assert cell("b") == cell("b") == second
    assert len(scripted.requests) == 4
    assert {each.scope for each in read_record(record)} == {("sweep", "a"), ("sweep", "b")}


def test_one_question_from_many_threads_is_paid_once(job, scripted):
    start = threading.Barrier(4, timeout=30)
    scripted.delay = 0.05
    with job() as calls:
        replies = calls.map(lambda _: (start.wait(), ask(calls))[1], range(4))
    assert (len(set(replies)), len(scripted.requests)) == (1, 1)


def test_the_record_is_chat_data_with_each_replys_outcome(job, scripted, record):
    scripted.queue("Zürich\u2028東京", "prose")
    for _ in range(2):  # a resumed job says it all again
        with job() as calls:
            converse(calls, 2)
            calls.judged(asker(1), legal=np.True_, decision={"levels": np.array([0.5, np.nan])})
            calls.judged(asker(2), legal=False, fault="no JSON")
    lines = [json.loads(line) for line in record.read_text().splitlines()]
    assert [(line["version"], line["kind"]) for line in lines] == [(1, "call")] * 2 + [(1, "outcome")] * 2
    assert lines[0]["messages"] == [
        {"role": "system", "content": "You run a company."},
        {"role": "user", "content": "Nothing yet."},
        {"role": "assistant", "content": "Zürich\u2028東京"},
    ]
    good, bad = read_record(record)
    assert (good.asker, good.model, good.schema) == (asker(1), "openai/gpt-6-luna", SCHEMA)
    assert good.outcome == {"legal": True, "decision": {"levels": [0.5, "NaN"]}}
    assert bad.outcome == {"legal": False, "fault": "no JSON"}
