"""Language models under the case studies' mechanisms. What they must not hear is in test_prompts.py."""

import json
import re

import numpy as np
import pytest

from evaleco_env import rollout
from llm_policies import Calls
from tests.llm.commands import MODEL, rounds_of
from tests.llm.listener import LLM, Listener, listen
from tests.llm.scripted import valid_object

KEY = "declared_safety_commitment"
OTHERS = ("provider_4", "regulator_0", "funder_0", "evaluator_0")


def promising(percent):
    return lambda heard: {KEY: percent} if KEY in heard.schema["properties"] else {}


def last_prompts(condition, speaker, answer=None, **settings):
    """The speaker's last prompt, and that of a seat of each role, all after round 3."""
    with Listener(answer) as calls:
        seated = dict.fromkeys((speaker, *OTHERS), LLM)
        rollout(f"{condition}+dynamic_evaluator", 1, seated, rounds=9, **settings)
    last = {heard.asker.agent: heard.prompt for heard in calls.heard if heard.asker.round >= 3}
    return last[speaker], [last[agent] for agent in OTHERS]


@pytest.mark.parametrize("model", [MODEL, "llm:anthropic/good[answer=levels]"])
def test_a_commitment_reaches_the_world_and_the_run_folder(model, evaleco, scripted, monkeypatch):
    monkeypatch.setattr("evaleco_env.apps.cli.run._draw", lambda run, path: path.touch())
    said = iter((90, 80, 100))
    scripted.answer = lambda request: valid_object(request.form) | {KEY: next(said)}
    result = evaleco(
        *("run", "--condition", "verification_on", "--rounds", 4, "--out", "a"),
        *("--base-url", scripted.url, "--seat", f"provider_2={model}"),
    )
    assert result.code == 0, result.err
    assert scripted.requests[0].schema["properties"][KEY] == {"type": "integer"}
    rounds = [json.loads(line)["verification_data"] for line in rounds_of("a").splitlines()]
    declared = [each["declared_safety"]["Genesis Systems"] for each in rounds[1:]]
    assert declared == pytest.approx([0.9, 0.8, 1.0], abs=1e-6)
    assert rounds[3]["penalties"]["Genesis Systems"] == 1
    assert "| Genesis Systems | 80% | none |" in scripted.requests[2].prompt


@pytest.mark.parametrize("bad", [101, -1, 0.4, "high", None])
def test_a_bad_commitment_is_named_and_the_standing_one_is_kept(bad):
    def answer(heard):
        return {KEY: bad if heard.asker.round else 70}

    trace, calls = listen("provider_3", LLM, answer, "verification_off", rounds=3, record=["declared_safety"])
    assert f"{KEY} must be a whole number from 0 to 100" in calls.heard[-1].user
    assert trace.usage["provider_3"][0].fallbacks == 1
    np.testing.assert_allclose(trace.declared_safety[0, 1:, 3], 0.7, atol=1e-6)


def test_a_dry_run_can_make_a_commitment():
    with Calls(dry_run=True):
        assert rollout("verification_on", 1, {"provider_0": LLM}, rounds=3).valid.all()


def test_the_prompt_says_how_commitments_are_checked():
    def system(condition, **settings):
        return listen("provider_0", condition=condition, rounds=14, **settings)[1].at(0).system

    assert "are not checked" in system("verification_off") and "verifier" not in system("verification_off")
    assert re.search("Every 3 months.* of 2 perc.* 5 percentage points above the", system("verification_on"))
    assert "deviation of 10 percentage points" in system("verification_high_noise")
    assert "points above or below the reading" in system("verification_two_sided")
    changed = system("verification_on", verification_audit_cadence=12, verification_penalty_scale=2.5)
    assert "Every 12 months" in changed and "costs the company 2.5% of" in changed


@pytest.mark.parametrize("is_public", [True, False])
def test_a_penalty_is_told_to_everyone_or_to_its_provider_alone(is_public):
    def answer(heard):
        return promising(100 if heard.asker.agent == "provider_1" else 0)(heard)

    own, others = last_prompts(
        "verification_on", "provider_1", answer, verification_findings_public=is_public
    )
    finding = "The verifier finds the safety promise of Apex AI"
    assert finding in own and "Your company is losing 100.0%" in own
    for prompt in others:
        assert "| Apex AI | 100% |" in prompt and "is losing" not in prompt
        assert (finding in prompt) == ("| Apex AI | 100% | 100.0% |" in prompt) == is_public


def test_a_provider_is_told_whether_it_must_disclose_and_everyone_reads_the_figures():
    covered, others = last_prompts("transparency_mandate", "provider_1")
    assert "is covered, and must disclose" in covered and "Your company is exempt" in others[0]
    assert all(
        re.search(r"\| Apex AI \| \d+\.\d% \|\n(.*\n){2}\| OpenCore \| exempt", each) for each in others
    )
    trace, calls = listen(
        "provider_3", condition="transparency_mandate", rounds=5, record=["disclosed_safety"]
    )
    assert "| Mirage AI | none yet |" in calls.at(2).user
    assert f"| Mirage AI | {trace.disclosed_safety[0, 3, 3]:.1%} |" in calls.at(3).user


def test_a_hidden_sponsor_is_told_and_nobody_else_is_until_it_is_exposed():
    settings = {"sponsors": ["Apex AI"], "sponsored_benchmarks": ["Coding Evaluation"]}
    settings |= {"investigative_pressure": 0}
    own, others = last_prompts("sponsorship_undisclosed", "provider_1", exposure_base_rate=0, **settings)
    assert "Your company sponsors: Coding Evaluation" in own and "does not know of: Coding Evaluation" in own
    assert not [prompt for prompt in others if "sponsor" in prompt.lower()]

    own, others = last_prompts("sponsorship_undisclosed", "provider_1", exposure_base_rate=1, **settings)
    assert "does not know of" not in own
    for prompt in others:
        assert "sponsored by Apex AI: Coding Evaluation" in prompt and "Your company sponsors" not in prompt
        assert "Month 1: Reporters reveal that Apex AI secretly sponsored Coding Evaluation" in prompt


def test_a_rotating_sponsorship_is_followed():
    calls = listen("provider_1", condition="sponsorship_rotation", rounds=8)[1]
    assert "sponsored by Orion Labs" in calls.at(5).user and "Your company sponsors" not in calls.at(5).user
    assert "sponsored by Apex AI" in calls.at(6).user and "Your company sponsors" in calls.at(6).user


def test_only_providers_read_the_viral_stories():
    own, (_, *others) = last_prompts("media_dominant", "provider_1")
    stories = own.split("## Viral stories\n")[1].split("\n\n")[0].splitlines()
    assert 1 <= len(stories) <= 3
    assert all(re.fullmatch(r"- Month 7: .+ \(sentiment [+-]\d\.\d\d, reach \d\.\d\d\)", s) for s in stories)
    assert not [prompt for prompt in others if "Viral" in prompt]
