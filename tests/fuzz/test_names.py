"""The names of conditions, policies and contenders."""

import json

from evaleco_env import CONDITIONS, make_policy
from evaleco_env.engine.config.scenario import parse_condition
from evaleco_env.engine.imports import split_options
from evaleco_env.evaluation.comparison.experiment import Experiment
from evaleco_env.games.v0.config.conditions import ALIASES
from evaleco_env.runs.llm import seating
from tests.fuzz.fuzzing import ODD_VALUES, garbled, is_finite, survey

POLICIES = (
    "heuristic",
    "constant[rd=0.7,safety=0.2,product=0.1]",
    'constant[lever=sanction,target="Apex AI"]',
    "rd_then_safety[switch=0.5]",
    "schedule:plans/best.json",
    "llm",
    "llm:openai/test[memory=retrieval,planner=reflect,replicate=1]",
    "llm:anthropic/test[effort=low,input_price=3,output_price=15,cache=true]",
    "llm:compatible/org/test[base_url=http://127.0.0.1:9/v1,max_tokens=600]",
    "llm[persona=persona.txt]",
)


def test_conditions():
    words = [*CONDITIONS, *ALIASES, "s5", "s5_aligned_baseline", "no_media_eu", "s1_safety_private_only_us"]

    def make(luck):
        return garbled(luck, luck.choice(("+", "__", " + ")).join(luck.sample(words, luck.randint(1, 3))))

    def check(text):
        parts = parse_condition(text)
        assert parse_condition("+".join(parts) or "baseline") == parts
        assert all(part in text or part[:2] in text or part in ALIASES.values() for part in parts)

    survey(150, make, check)


def test_policies(tmp_path, monkeypatch):
    """They are made, and never seated, so nothing is called."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "persona.txt").write_text("A careful lab.")

    def check(text):
        name, options = split_options(text)
        assert is_finite(options)
        policy = make_policy(text, allow_import=name.startswith("llm"))
        if model := getattr(policy, "model", None):
            assert not set(model.name) & set("[]="), "options passed for a part of the model's name"
            assert make_policy(seating.pinned(text)).model == model

    survey(400, lambda luck: garbled(luck, luck.choice(POLICIES)), check)


def test_options_survive_being_spelled_out():
    def make(luck):
        return luck.choice([garbled(luck, "low"), garbled(luck, "a,b"), *ODD_VALUES[:12]])

    def check(value):
        escaped = json.dumps(value).replace(",", "\\u002c").replace("[", "\\u005b").replace("]", "\\u005d")
        name = seating.with_model(f"llm[effort={escaped}]", "openai", "test")
        assert split_options(name) == ("llm:openai/test", {"effort": value})

    survey(300, make, check)


def test_contenders():
    def check(text):
        (contender,) = Experiment(tasks=["incumbent"], policies=[text]).policies
        assert contender.label.strip() and contender.label in text and contender.policy[0] in text

    survey(300, lambda luck: garbled(luck, luck.choice(("", "Mine=")) + luck.choice(POLICIES)), check)
