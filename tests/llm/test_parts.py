"""Memory, planning and tools: ours, and a researcher's own."""

import re

import pytest

from evaleco_env import ConfigError, PolicyError
from llm_policies import Choice, LLMPolicy
from llm_policies.parts import LESSONS_KEPT
from tests.llm.listener import LLM, listen


def recalled(heard):
    return [int(month) for month in re.findall(r"^- Month (\d+) \(", heard.user, re.MULTILINE)]


def test_recent_memory_shows_the_last_memos_or_else_the_explanations():
    def answer(heard):
        return {"memo": "" if heard.asker.round == 4 else "A memo.", "explanation": "A reason.", "rd": "less"}

    _, calls = listen("provider_0", answer=answer, rounds=7)
    assert recalled(calls.at(0)) == []
    assert "- Month 3 (rd less): A memo.\n- Month 4 (rd less): A reason.\n\n" in calls.at(5).user
    assert recalled(calls.at(5)) == [3, 4]


def test_retrieval_brings_back_an_old_note_when_the_news_matches_it():
    def answer(heard):
        return {"memo": "Buy chips before any embargo." if heard.asker.round == 1 else "Steady."}

    shock = {"name": "news", "round": 11, "narrative": "An embargo on chips begins.", "narrative_rounds": 1}
    _, calls = listen("provider_0", f"{LLM}[memory=retrieval]", answer, rounds=12, shocks=[shock])
    assert recalled(calls.at(9)) == [5, 6, 7, 8]
    assert recalled(calls.at(10)) == [1, 7, 8, 9]


def test_reflection_compares_the_last_plan_with_the_outcome_and_keeps_lessons():
    def answer(heard):
        t = heard.asker.round
        replies = {
            "plan": {"plan": f"Plan {t}.", "expectation": f"Hope {t}."},
            "reflect": {"lesson": f"Lesson {t}."},
        }
        return replies.get(heard.asker.purpose)

    trace, calls = listen("provider_0", f"{LLM}[planner=reflect]", answer, rounds=9)
    assert [heard.asker.purpose for heard in calls.heard[:5]] == [
        "plan",
        "decide",
        "reflect",
        "plan",
        "decide",
    ]
    assert "In month 6 you planned: Plan 6.\nYou expected: Hope 6." in calls.at(7, "reflect").user
    assert re.findall(r"Lesson (\d)", calls.at(7).user) == [str(t) for t in range(8 - LESSONS_KEPT, 8)]
    assert "## Your plan\nPlan 7." in calls.at(7).user
    (usage,) = trace.usage["provider_0"]
    assert (usage.asked, usage.applied, usage.calls) == (8, 8, 23)


def test_a_funders_plan_waits_for_its_next_decision():
    _, calls = listen("funder_0", f"{LLM}[planner=reflect]", rounds=8)
    assert "In month 2 you planned" in calls.at(6, "reflect").user


def test_a_planner_that_gets_no_plan_does_not_pass_for_one_that_did():
    trace, calls = listen(
        "provider_0", f"{LLM}[planner=reflect]", lambda h: "No." * (h.asker.purpose == "plan") or {}
    )
    assert not trace.valid[0] and {heard.asker.purpose for heard in calls.heard} == {"plan"}
    assert "'plan' could not be used" in trace.notes[0].text


@pytest.mark.parametrize("months_ago", [0, 3, 99])
def test_a_look_up_fetches_the_report_of_that_month(months_ago):
    def answer(heard):
        return {"months_ago": months_ago} if heard.asker.purpose == "look_up" else {}

    _, calls = listen("provider_2", f"{LLM}[tools=history]", answer, rounds=7)
    fetched = "\n".join(line[2:] for line in calls.at(5).user.splitlines() if line.startswith(">"))
    report = calls.at(2).user.split("\n\n## Your notes")[0]
    assert fetched == {0: "", 3: report, 99: "Your files do not go back that far."}[months_ago]
    assert calls.heard[0].asker.purpose == "decide"  # in month 0 there is nothing to look up


def test_parts_of_ones_own_can_be_named(tmp_path, monkeypatch):
    (tmp_path / "my_parts.py").write_text(
        "def first(turn):\n    return turn.notes[:1]\n"
        "def tally(turn):\n    turn.add('Tally', f'{turn.role} {len(turn.notes)}')\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    _, calls = listen("provider_0", f"{LLM}[memory=my_parts:first,tools=my_parts:tally]", rounds=5)
    assert recalled(calls.at(3)) == [0] and "## Tally\nprovider 3" in calls.at(3).user
    with pytest.raises(PolicyError, match="Cannot load the planner 'my_parts:missing'"):
        listen("provider_0", f"{LLM}[planner=my_parts:missing]")


def test_a_planner_can_draw_several_moves_and_pick_one():
    def better_of_two(turn):
        drafts = {"first": turn.decide(), "second": turn.decide()}
        return drafts[turn.ask("pick", "Which?", {"draft": Choice("The better.", tuple(drafts))})["draft"]]

    replies = {
        "decide": {"rd": "more"},
        "decide_2": {"rd": "less", "safety": "more"},
        "pick": {"draft": "second"},
    }
    policy = LLMPolicy("compatible/test", planner=better_of_two)
    trace, _ = listen("provider_0", policy, lambda heard: replies[heard.asker.purpose], rounds=2)
    assert trace.portfolio[0, 1, 0] == pytest.approx([0.50, 0.20, 0.30])


def test_a_fault_in_a_part_is_an_error_and_never_a_fallback():
    with pytest.raises(PolicyError, match="must return a move"):
        listen("provider_0", LLMPolicy("compatible/test", planner=lambda turn: None))
    with pytest.raises(PolicyError, match="A memory must return a list of notes"):
        listen("provider_0", LLMPolicy("compatible/test", memory=lambda turn: ["text"]))
    with pytest.raises(PolicyError, match=r"provider_0.*ZeroDivisionError"):
        listen("provider_0", LLMPolicy("compatible/test", tools=lambda turn: 1 / 0))
    with pytest.raises(PolicyError, match="A tool returns nothing"):
        listen("provider_0", LLMPolicy("compatible/test", tools=lambda turn: "Lost text."))
    with pytest.raises(ConfigError, match="lower case"):
        Choice("Which?", ("First", "Second"))
