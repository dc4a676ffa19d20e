"""Inputs that chance would seldom make: very long, very deep, or built to be misread."""

import json
import tracemalloc

import pytest
import yaml

from evaleco_env import Config, EvalEcoError, make_config, make_policy
from evaleco_env.apps.cli import options
from evaleco_env.storage.spreadsheets import read_sheet
from tests.fuzz.fuzzing import save
from tests.fuzz.oversized import OVERSIZED

LONG = 100_000
DEEP = '{"a":' * LONG
HUGE = "0x" + "f" * 5000
ALIASES = "[&a0 [x], " + ", ".join(f"&a{n + 1} [{f'*a{n}, ' * 10}]" for n in range(12)) + "]"
TWINS = [{"name": "a", "round": 3, "provider": "Apex AI", "boost": 0.1}, {"name": "a", "round": 9}]

FILES = {
    "aliases": ("yaml", f"format_version: {ALIASES}", "too many values"),
    "no character": ("yaml", r'rounds: "\UFFFFFFFF"', "not valid YAML"),
    "huge number": ("toml", f"rounds = {HUGE}", "too large"),
    "huge version": ("toml", f"format_version = {HUGE}", "too large"),
    "deep table": ("toml", f"[providers.New.like{'.a' * 2000}]", "nested"),
    "half a character": (
        "json",
        r'{"providers": {"Apex AI": {"description": "\ud800"}}}',
        "half a character",
    ),
    "long list": ("json", json.dumps({"funders": {n: {} for n in range(2000)}}), "far more"),
    "twin shocks": ("json", json.dumps({"shocks": TWINS}), "needs a narrative"),
}
SETTINGS = {
    "deep": ([f"rounds={DEEP}"], "nested"),
    "repeated key": (['providers={"Apex AI": {"openness": 0, "openness": 1}}'], "appears twice"),
    "two spellings": (["providers.Apex AI.openness=0", "providers.apex ai.Openness=1"], "both set"),
    "two skills": (['providers.Apex AI.capability={"coding": 0, "Coding": 1}'], "twice"),
    "no part": (["rounds.=5"], "single setting"),
    "bad name": (["providers.Apex AI.name=[]", "providers.Mirage AI.openness=1"], "name"),
    "true as a level": (["providers.Apex AI.capability.coding=true"], "not true"),
    "two units": (["segments.enterprise_hr.population=1e12"], "one unit"),
    "next to nobody": (["segments.legal.population=1e-320"], "population: input should be greater"),
    "shock to no skill": (["shocks=" + json.dumps([TWINS[0] | {"dimensions": []}])], "dimensions"),
}
POLICIES = {
    "deep": (f"constant[action={DEEP}]", "nested"),
    "many signs": ("random[" + "=" * LONG, "Unknown policy"),
    "not finite": ("constant[rd=1e999]", "finite"),
    "unclosed": ("llm:openai/test[memory=retrieval", "options"),
    "two brackets": ("llm:openai/test[memory=retrieval][planner=reflect]", "options"),
    "number for a file": ("llm:openai/test[persona=1.50]", "path"),
    "no such home": ("llm:openai/test[persona=~nobody_at_all/persona.txt]", "no file"),
}


@pytest.mark.parametrize("case", FILES)
def test_a_world_file_is_refused_with_the_cause(case, tmp_path):
    suffix, text, cause = FILES[case]
    with pytest.raises(EvalEcoError, match=cause):
        make_config(config=save(tmp_path / f"world.{suffix}", text))


@pytest.mark.parametrize("name", OVERSIZED)
def test_an_oversized_file_is_refused_with_the_cause(name, tmp_path):
    text, cause = OVERSIZED[name]
    with pytest.raises(EvalEcoError, match=cause):
        make_config(config=save(tmp_path / f"w{name[-5:]}", text()))


@pytest.mark.parametrize(
    "name", ["flow list.yaml", "dotted key.toml", "list.toml", "list.json", "number.toml"]
)
def test_refusing_takes_little_more_memory_than_the_file(name, tmp_path):
    path = save(tmp_path / name, OVERSIZED[name][0]())
    tracemalloc.start()
    try:
        with pytest.raises(EvalEcoError):
            make_config(config=path)
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


def test_the_largest_legal_world_is_within_the_limits(tmp_path):
    world = Config().model_dump(mode="json")
    pool = [world["benchmarks"][0] | {"name": f"Benchmark {n}"} for n in range(100)]
    names = [each["name"] for each in pool]
    provider = world["providers"][0] | {"focus": dict.fromkeys(names, 1.5)}
    world |= {
        "providers": [provider | {"name": f"Lab {n}"} for n in range(60)],
        "profiles": [world["profiles"][-1] | {"name": f"Use {n}"} for n in range(100)],
        "benchmarks": pool,
        "opening_benchmarks": names[:4],
        "benchmark_sequence": names[4:],
    }
    for name, text in (("w.json", json.dumps(world, indent=2)), ("w.yaml", yaml.safe_dump(world))):
        assert make_config(config=save(tmp_path / name, text)) == Config(**world)


@pytest.mark.parametrize("case", SETTINGS)
def test_a_setting_is_refused_with_the_cause(case):
    texts, cause = SETTINGS[case]
    with pytest.raises(EvalEcoError, match=cause):
        make_config(**options.settings("--set", texts))


@pytest.mark.parametrize("case", POLICIES)
def test_a_policy_is_refused_with_the_cause(case):
    name, cause = POLICIES[case]
    with pytest.raises(EvalEcoError, match=cause):
        make_policy(name)


@pytest.mark.parametrize("path", ["~nobody_at_all/world.toml", "a\0.toml"])
def test_a_path_that_cannot_exist_is_no_file(path):
    with pytest.raises(EvalEcoError, match="no file"):
        make_config(config=path)


def test_a_template_too_deep_to_compile_is_named(tmp_path):
    path = save(tmp_path / "own.j2", "{% block rules %}{{ " + "(" * 2000 + " }}{% endblock %}")
    with pytest.raises(EvalEcoError, match=r"own\.j2 cannot be compiled"):
        make_policy(f"llm:openai/test[template={path}]")


def test_a_condition_takes_one_preset_as_its_ending():
    with pytest.raises(EvalEcoError, match="Unknown condition"):
        make_config("baseline" + "_us" * 2000)


def test_a_very_long_cell_is_no_number_and_no_date(tmp_path):
    sheet = read_sheet(save(tmp_path / "table.csv", f"name,value\nx,{'1' * LONG}x\n"), ["name"])
    assert sheet.numbers(1) == sheet.dates(1) == [None]
