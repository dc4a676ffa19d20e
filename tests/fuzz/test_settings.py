"""Settings on the command line, and the files that people write: worlds, experiments, rubrics, prompts."""

import json
from pathlib import Path

import yaml

from evaleco_env import Config, make_config
from evaleco_env.apps.cli import options
from evaleco_env.evaluation.comparison.arenas import arenas_of
from evaleco_env.evaluation.comparison.experiment import read_experiment
from evaleco_env.games.common.segments import segments
from evaleco_env.games.v0.config import opening
from llm_policies import LLMPolicy
from llm_policies.judge.rubric import SHIPPED, load_rubric
from tests.fuzz.fuzzing import SCRAPS, garbled, is_finite, leaves, save, spoilt, survey

EXAMPLE = (Path(__file__).parents[2] / "examples" / "duopoly.toml").read_text("utf-8")
WORLD = {
    "format_version": 1,
    "rounds": 12,
    "regulator_preset": "eu",
    "providers": {
        "Apex AI": {"capability": {"coding": 0.6}, "focus": {"Hard Coding": 2}, "description": "Café"},
        "Newcomer": {"like": "Mirage AI", "portfolio": [0.5, 0.25, 0.25], "name": "Newcomer"},
        "Spark AI": {"remove": True},
    },
    "benchmarks": {"Hard Coding": {"weights": [0, 1, 0, 0, 0, 0], "tags": ["coding"], "samples": 50}},
    "segments": {"legal": {"population": 2, "benchmark_preferences": {"coding": 0.5}}},
    "funders": [{"name": "Angel", "type": "vc", "capital": 1e6}],
    "opening_benchmarks": ["Hard Coding", "Safety Evaluation"],
    "shocks": [
        {"name": "leap", "round": 3, "provider": "Apex AI", "boost": 0.1, "dimensions": ["coding"]},
        {"name": "news", "round": 4, "narrative": "A story."},
    ],
}
EXPERIMENT = {
    "format_version": 1,
    "tasks": ["incumbent"],
    "ad_hoc_tasks": [{"name": "own", "settings": {"rounds": 5}, "others": {"funder": "random"}}],
    "seeds": 20,
    "policies": ["heuristic", {"label": "Two", "policy": ["random", "constant"]}],
}
DOTTED = (
    "providers.Apex AI.cost_advantage=0.3",
    "providers.Apex AI.capability.coding=0.6",
    "providers.Apex AI.focus.Hard Coding=2",
    'providers.Apex AI.focus={"Hard Coding": 2}',
    "segments.legal.needs=[0, 0, 1, 0, 0, 0]",
    'shocks=[{"name": "a", "round": 3, "narrative": "b"}]',
)


def require_legal(config):
    stored = config.model_dump(mode="json")
    assert is_finite(stored)
    assert make_config(config=json.loads(json.dumps(stored, ensure_ascii=False).encode())) == config
    assert len(opening.opening_providers(config)) >= 2 and segments(config)


def as_file(luck, stated, toml):
    """A suffix and a text, with a slip in the values or in the typing."""
    suffix = luck.choice(("json", "yaml", "toml"))
    if suffix == "toml":
        return suffix, garbled(luck, toml)
    dump = json.dumps if suffix == "json" else yaml.safe_dump
    return suffix, dump(spoilt(luck, stated)) if luck.random() < 0.6 else garbled(luck, dump(stated))


def test_set_options():
    simple = [f"{key}={value}" for key, value in Config() if not isinstance(value, tuple)]

    def make(luck):
        texts = [luck.choice(DOTTED if luck.random() < 0.5 else simple) for _ in range(luck.randint(1, 2))]
        key, _, value = texts.pop().partition("=")
        value = luck.choice((value, value, luck.choice(SCRAPS)))
        return [*texts, garbled(luck, f"{key}={value}")]

    survey(150, make, lambda texts: require_legal(make_config(config=options.settings("--set", texts))))


def test_every_default_can_be_typed_as_it_is_listed():
    typed = [f"{key}={value}" for key, value in Config() if not isinstance(value, tuple)]
    assert make_config(**options.settings("--set", typed)) == Config()


def test_worlds_as_mappings():
    world = {key: value for key, value in WORLD.items() if key != "format_version"}

    def check(changes):
        require_legal(config := make_config(config=changes))
        if isinstance(changes, dict) and isinstance(providers := changes.get("providers"), dict):
            stated = [entry for entry in providers.values() if "remove" not in str(entry).casefold()]
            assert not any(isinstance(leaf, bool) for leaf in leaves(stated)), "true was read as 1"
            assert len({name.casefold() for name in providers}) == len(providers), "one edit hid another"
            assert all(shock.boost == 0 or shock.dimensions for shock in config.shocks)

    survey(100, lambda luck: spoilt(luck, world), check)


def test_world_files(tmp_path):
    def check(file):
        require_legal(make_config(config=save(tmp_path / f"world.{file[0]}", file[1])))

    survey(80, lambda luck: as_file(luck, WORLD, EXAMPLE), check)


def test_experiment_files(tmp_path):
    toml = (
        'tasks = ["incumbent"]\nad_hoc_tasks = [{ config = "w.toml" }]\npolicies = ["random", "B=constant"]\n'
    )

    def check(file):
        experiment = read_experiment(save(tmp_path / f"study.{file[0]}", file[1]))
        assert arenas_of(experiment, allow_import=False) and 1 <= experiment.seeds <= 20_000
        json.dumps(experiment.model_dump(mode="json"), allow_nan=False)

    survey(100, lambda luck: as_file(luck, EXPERIMENT, toml), check)


def test_rubrics(tmp_path):
    stated, toml = load_rubric("motive").model_dump(), SHIPPED["motive"].read_text("utf-8")

    def check(file):
        rubric = load_rubric(str(save(tmp_path / f"rubric.{file[0]}", file[1])))
        assert rubric.instructions().encode() and len(rubric.labels) >= 2
        assert all(label == label.strip().casefold() for label in rubric.labels)

    survey(100, lambda luck: as_file(luck, stated, toml), check)


def test_templates(tmp_path):
    source = "{% block rules %}{{ super() }}{% if (month > 1) %}{{ name | upper }}{% endif %}{% endblock %}\n"

    def check(text):
        LLMPolicy("openai/test", template=save(tmp_path / "own.j2", text))
        assert "endblock" in text

    survey(100, lambda luck: garbled(luck, source), check)
