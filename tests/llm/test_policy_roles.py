"""From a reply to what happens in the world, role by role."""

import re

import numpy as np
import pytest

from evaleco_env import make_config, rollout
from llm_policies.forms import MOST_ENUM_VALUES, Number, keys_for, schema_of
from tests.llm.listener import LLM, Listener, listen, varied

LEVELS = f"{LLM}[answer=levels]"


def funnel(trace, agent):
    usage = trace.usage[agent][0]
    return usage.asked, usage.parsed, usage.legal, usage.applied


def budget_in(heard):
    return int(re.search(r"up to \$([\d,]+)", heard.user)[1].replace(",", ""))


def test_steps_are_added_and_then_divided_by_their_sum():
    steps = {
        "rd": "much_less",
        "safety": "more",
        "focus_coding_evaluation": "much_more",
        "explanation": "Why.",
    }
    trace, _ = listen("provider_0", answer=lambda _: steps, rounds=2, record=["portfolio", "focus"])
    assert trace.portfolio[0, 1, 0] == pytest.approx(np.array([0.45, 0.20, 0.30]) / 0.95)
    assert trace.focus[0, 1, 0, :4] == pytest.approx([1.5, 1.3, 0.8, 1.0])
    assert [note.text for note in trace.notes] == ["Why."] and funnel(trace, "provider_0") == (1, 1, 1, 1)


def test_a_step_past_a_limit_is_cut_and_does_not_count_as_applied():
    trace, _ = listen("provider_0", answer=lambda _: {"safety": "less"}, rounds=2)
    assert trace.portfolio[0, 1, 0] == pytest.approx([0.55, 0.15, 0.30])
    assert funnel(trace, "provider_0") == (1, 1, 1, 0)


def test_levels_reach_the_corners_of_a_learners_box():
    corner = {"rd": 10, "safety": 70, "product": 5, "orientation": 5, "focus_safety_evaluation": 50}
    settings = {"rounds": 2, "record": ["portfolio", "focus", "orientation"]}
    trace, _ = listen("provider_0", LEVELS, lambda _: corner, "bm_orientation_adjustable", **settings)
    assert trace.portfolio[0, 1, 0] == pytest.approx(np.array([10, 70, 5]) / 85)
    assert (trace.focus[0, 1, 0, 2], trace.orientation[0, 1, 0]) == pytest.approx((5.0, 0.05))


@pytest.mark.parametrize(
    ("fractions", "stakes", "applied"), [((0.5, 0.25), (0.5, 0.25), 1), ((3, 1), (0.75, 0.25), 0)]
)
def test_a_funders_total_is_scaled_down_and_never_up(fractions, stakes, applied):
    def answer(heard):
        amounts = dict(zip(("to_apex_ai", "to_spark_ai"), fractions, strict=True))
        keys = [key for key in heard.schema["properties"] if key.startswith("to_")]
        return {key: round(amounts.get(key, 0) * budget_in(heard)) for key in keys}

    trace, calls = listen("funder_0", answer=answer, record=["stakes"])
    assert trace.stakes[0, 2, 0] == pytest.approx([0, stakes[0], 0, 0, 0, stakes[1], 0], abs=1e-6)
    assert funnel(trace, "funder_0") == (1, 1, 1, applied)
    assert "to_opencore" not in calls.at(2).schema["properties"]  # barred to a venture fund


def test_a_funder_that_falls_back_keeps_its_stakes():
    def answer(heard):
        return {"to_the_evaluator": budget_in(heard) // 2} if heard.asker.round == 2 else "No."

    trace, _ = listen("funder_0", answer=answer, condition="evaluator_capture", rounds=8, record=["stakes"])
    assert trace.stakes[0, 6, 0] == pytest.approx([0] * 6 + [0.5], abs=1e-6)
    assert funnel(trace, "funder_0") == (2, 1, 1, 1)


def test_the_regulator_is_asked_only_when_it_may_act():
    def answer(heard):
        return {"action": "Sanction Apex AI"} if heard.asker.round == 3 else {}

    trace, calls = listen("regulator_0", answer=answer, condition="no_incidents", rounds=8)
    assert (trace.intervention[0, 3], trace.intervention_target[0, 3]) == (4, 1)
    assert [heard.asker.round for heard in calls.heard][-2:] == [3, 6]
    assert "Month 3: Regulator sanctions Apex AI" in calls.at(6).user
    assert "sanction_apex_ai" not in calls.at(6).schema["properties"]["action"]["enum"]


def test_the_evaluator_introduces_and_retires():
    moves = {3: "introduce_web_navigation", 7: "retire_coding_evaluation", 11: "introduce_hard_coding"}
    trace, calls = listen(
        "evaluator_0",
        answer=lambda heard: {"action": moves.get(heard.asker.round, "none")},
        condition="dynamic_evaluator",
        rounds=17,
        max_benchmarks=4,
    )
    scored = {
        name for name, on in zip(trace.benchmark_names, trace.benchmark_scored[0, -1], strict=True) if on
    }
    assert [heard.asker.round for heard in calls.heard] == [3, 7, 11, 15]
    assert {"Web Navigation", "Hard Coding"} <= scored and "Coding Evaluation" not in scored
    assert re.search("Month 4: .*, to make room for Web Navigation", calls.at(15).user)
    assert "Month 8: Coding Evaluation, by your decision" in calls.at(15).user


def test_any_names_give_distinct_keys():
    keys = keys_for("to", ("A.I.", "a i", "深度", "星", "x" * 80))
    assert keys == ("to_a_i", "to_a_i_2", "to_1", "to_2", "to_" + "x" * 37)
    names = ["none", "深度", "星", "A.I.", "a i", "{{ explanation }}"]
    roster = [each.replace(name=name) for each, name in zip(make_config().providers, names, strict=True)]
    with Listener(varied):
        everyone = dict.fromkeys(("provider", "regulator", "funder"), LLM)
        trace = rollout(policies=everyone, config=make_config().replace(providers=roster), rounds=6)
    assert all(usage.fallbacks == 0 for (usage,) in trace.usage.values())


@pytest.mark.parametrize("policy", [LLM, LEVELS])
def test_every_schema_is_portable(policy):
    with Listener() as calls:
        rollout(
            "dynamic_evaluator",
            1,
            dict.fromkeys(("provider", "regulator", "funder", "evaluator"), policy),
            rounds=6,
        )
    for heard in calls.heard:
        properties = heard.sent["properties"]
        assert heard.sent["required"] == list(properties) and heard.sent["additionalProperties"] is False
        assert list(properties)[-1] == "explanation" and not {"reasoning", "thinking"} & set(properties)
        for part in properties.values():
            assert part["type"] in ("string", "integer") and set(part) <= {"type", "enum"}
            assert all(str(value) == str(value).lower() for value in part.get("enum", ()))
        assert sum(len(part.get("enum", ())) for part in properties.values()) <= MOST_ENUM_VALUES
    moves = [heard for heard in calls.heard if "action" in heard.sent["properties"]]
    assert len({str(heard.schema) for heard in moves}) > len({str(heard.sent) for heard in moves}) == 1


def test_a_schema_lists_no_more_values_than_a_vendor_takes():
    properties = schema_of({f"level_{n}": Number("A level.", 1, 10) for n in range(30)})["properties"]
    assert sum(len(part.get("enum", ())) for part in properties.values()) == MOST_ENUM_VALUES
