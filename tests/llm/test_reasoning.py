"""Replies as reasoning models and local servers write them. A draft is never played."""

import json

import pytest

from evaleco_env import rollout
from evaleco_env.runs.llm.calling import replaying_episode
from llm_policies import Calls, FatalCallError, asking
from llm_policies.replies import BadReply, parse_object
from tests.llm.scripted import Fault, valid_object

DRAFT, ANSWER = '{"rd": "more"}', '{"rd": "same"}'
MARKS = [
    ("<think>", "</think>"),
    ("<THINKING>\n", "\n</Thinking >"),
    ('<reasoning effort="high">', "</reasoning>"),
    ("<thought>", "</thought>"),
    ("<thinking_process>", "</thinking_process>"),
    ("<inner_monologue>", "</inner_monologue>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|><|begin_of_solution|>"),
    (
        "<|channel|>analysis<|message|>",
        "<|end|><|start|>assistant<|channel|>final <|constrain|>json<|message|>",
    ),
    ("analysis", "assistantfinal"),
    ("<|channel>thought\n", "<channel|>"),
    ("Here is my thought process:", "Here is my response:"),
]


@pytest.mark.parametrize(("opening", "closing"), MARKS)
@pytest.mark.parametrize(
    "thought", [f"Perhaps {DRAFT}. No.", 'Form: {"rd": ...}', f"{DRAFT} {DRAFT[:-1]}, ..."]
)
def test_only_what_follows_the_reasoning_is_the_answer(opening, closing, thought):
    for start in (opening, ""):
        assert parse_object(f"{start}{thought}{closing}\n```json\n{ANSWER}\n```") == {"rd": "same"}
        with pytest.raises(BadReply, match="no JSON object"):
            parse_object(f"{start}{thought}{closing}I change nothing.")
    with pytest.raises(BadReply, match="no JSON object"):
        parse_object(f"{opening}{thought}")


@pytest.mark.parametrize(("opening", "closing"), MARKS)
def test_a_mark_inside_a_string_is_text(opening, closing):
    for memo in (opening, closing, f"{opening} {DRAFT} {closing}"):
        said = json.dumps({"memo": memo}, ensure_ascii=False)
        assert parse_object(said) == parse_object(f"{opening}{said}{closing}{said}") == {"memo": memo}
        with pytest.raises(BadReply):
            parse_object(f"{opening}{said} Or {DRAFT}")


@pytest.mark.parametrize(
    "text",
    [
        f"<think>{DRAFT}</think><think>{DRAFT}</think><answer>{ANSWER}</answer>",
        f"<think><think>{DRAFT}</think>{DRAFT}</think>{ANSWER}",
        f"{ANSWER}<reasoning>Not {DRAFT}</reasoning>",
        f"<think/>{ANSWER}",
        f'<think>{{"rd": "mo</think>{ANSWER}',
        f"Analysis: it is calm. {ANSWER}",
    ],
)
def test_several_blocks_and_odd_ones(text):
    assert parse_object(text) == {"rd": "same"}


@pytest.mark.parametrize(
    "text",
    [
        f"<think><reflection>Hm.</reflection>{DRAFT}",
        f"<think>Hm.</think>{DRAFT} or {ANSWER}",
        f"{DRAFT}<think>No.</think>{ANSWER}",
        f'{{"memo": "</think>", "draft": {DRAFT}, ...',
        f"<|channel|>analysis<|message|>Hm.<|end|><|channel|>commentary<|message|>{DRAFT}",
    ],
)
def test_no_move_is_guessed(text):
    with pytest.raises(BadReply):
        parse_object(text)


def play(scripted, message, finish="stop", **calls):
    """`message(draft, answer)` is the server's. Gives the legal decisions, and whether R&D ever moved."""

    def respond(request):
        hold = valid_object(request.schema)
        said = message(json.dumps(hold | {"rd": "much_more"}), json.dumps(hold))
        return Fault(200, body={"choices": [{"message": said, "finish_reason": finish}]})

    scripted.answer = respond
    cap = "" if finish == "stop" else "[max_tokens=600]"  # or it is raised to the highest, and the job stops
    with Calls(base_url=scripted.url, **calls) as opened, opened.scope("job"):
        trace = rollout(seeds=0, policies={"provider_0": f"llm:compatible/test{cap}"}, rounds=3)
    return trace.usage["provider_0"][0].legal, bool(abs(trace.portfolio[0, -1, 0, 0] - 0.55) > 1e-6)


def thinking(text):
    return {"type": "thinking", "thinking": [{"type": "text", "text": text}]}


@pytest.mark.parametrize(
    ("message", "finish", "legal"),
    [
        (lambda draft, answer: {"content": "", "reasoning_content": answer}, "stop", 2),
        (lambda draft, answer: {"content": None, "reasoning": f"```json\n{answer}\n```\n"}, "stop", 2),
        (lambda draft, answer: {"content": answer, "reasoning_content": draft}, "stop", 2),
        (lambda draft, answer: {"content": [thinking(draft), {"type": "text", "text": answer}]}, "stop", 2),
        (lambda draft, answer: {"content": [thinking(draft)]}, "stop", 0),
        (lambda draft, answer: {"content": "", "reasoning_content": f"Perhaps {draft}. No."}, "stop", 0),
        (lambda draft, answer: {"content": "I change nothing.", "reasoning": draft}, "stop", 0),
        (lambda draft, answer: {"content": "", "reasoning_content": draft}, "length", 0),
        (lambda draft, answer: {"content": f"Perhaps {draft}"}, "abort", 0),
    ],
)
def test_where_a_server_puts_the_answer(scripted, message, finish, legal):
    assert play(scripted, message, finish) == (legal, False)


def recorded_without_regard_to_reasoning(scripted, monkeypatch, record, text):
    """As the first release read replies."""
    with monkeypatch.context() as patch:
        patch.setattr(asking, "parse_object", lambda said: parse_object(said.replace("think>", "")))
        return play(scripted, lambda *both: {"content": text.format(*both)}, record=record)


def test_a_reply_that_was_refused_when_it_was_recorded_stays_refused(scripted, monkeypatch, tmp_path):
    record, copy, extract = (tmp_path / name for name in "abc")
    then = recorded_without_regard_to_reasoning(scripted, monkeypatch, record, "<think>{}</think>{}")
    replaying_episode(record, "job", 0, extract)
    for source in ({"replay": record, "record": copy}, {"replay": copy}, {"replay": extract}):
        assert play(scripted, None, offline=True, **source) == then == (0, False)


def test_a_draft_that_was_played_when_it_was_recorded_is_not_played_again(scripted, monkeypatch, tmp_path):
    record = tmp_path / "calls.jsonl"
    assert recorded_without_regard_to_reasoning(scripted, monkeypatch, record, "<think>{}</think>") == (
        2,
        True,
    )
    with pytest.raises(FatalCallError, match="only a draft"):
        play(scripted, None, replay=record, offline=True)
