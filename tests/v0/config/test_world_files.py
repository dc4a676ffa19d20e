"""Worlds from files and mappings that state only what differs."""

import json
from pathlib import Path

import numpy as np
import pytest

from evaleco_env import Config, ConfigError, Players, ecosystem_v0, make_config, rollout
from tests.envs.helpers import run_python

EXAMPLE = Path(__file__).parents[3] / "examples" / "duopoly.toml"
DIFFERS = {"rounds": 10, "providers": {"Apex AI": {"capability": {"coding": 0.6}, "description": "Café"}}}
SAME_WORLD = {
    "toml": 'rounds = 10\n[providers."Apex AI"]\ncapability = { coding = 0.6 }\ndescription = "Café"\n',
    "yaml": "rounds: 010\nproviders:\n  Apex AI:\n    capability: {coding: 6e-1}\n    description: Café\n",
    "json": json.dumps(DIFFERS, indent=1, ensure_ascii=False),
}


def names(entries):
    return [entry.name for entry in entries]


@pytest.mark.parametrize("suffix", SAME_WORLD)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_changes_only_what_it_states_however_it_was_saved(tmp_path, suffix, encoding, newline):
    path = tmp_path / f"world.{suffix.upper()}"
    path.write_bytes(SAME_WORLD[suffix].replace("\n", newline).encode(encoding))
    roster = list(Config().providers)
    roster[1] = roster[1].replace(capability=(0.48, 0.6, 0.46, 0.55, 0.48, 0.1), description="Café")
    assert make_config(config=path) == Config(rounds=10, providers=roster)


def test_letter_case_does_not_matter():
    loud = {"ROUNDS": 10, "Providers": {"apex ai": {"Capability": {"CODING": 0.6}, "DESCRIPTION": "Café"}}}
    assert make_config(config=loud | {"Regulator_Preset": "EU"}) == make_config("eu", DIFFERS)


def test_a_whole_config_survives_being_written_out():
    config = make_config("ev1_deepseek_shock", providers=[{"name": "OpenCore", "focus": {}}, "Apex AI"])
    assert make_config(config=json.loads(config.model_dump_json())) == config


def test_the_example_lists_adds_and_removes():
    config = make_config(config=EXAMPLE)
    assert names(config.providers) == ["Orion Labs", "Challenger"]
    assert config.providers[1].capability == (0.48, 0.6, 0.46, 0.55, 0.48, 0.3)
    assert config.benchmark_sequence == (*Config().benchmark_sequence, "Data Analysis")
    assert (len(config.profiles), len(config.funders)) == (18, 5)


def test_the_schedule_and_focus_follow_the_pool():
    removed = make_config(benchmarks={"Coding Evaluation": {"remove": True}})
    assert len(removed.opening_benchmarks) == 3 and "Coding Evaluation" not in removed.providers[0].focus
    own = make_config(benchmarks=[{"name": name, "weights": {"coding": 1}} for name in "ABCDE"])
    assert (own.opening_benchmarks, own.benchmark_sequence) == (tuple("ABCD"), ("E",))
    assert "Hard Coding" not in make_config(opening_benchmarks=["Hard Coding"]).benchmark_sequence


def test_dotted_settings_reach_into_the_lists():
    settings = {"providers.Apex AI.capability.coding": 0.6, "providers.Apex AI.description": "Café"}
    assert make_config(rounds=10, **settings) == make_config(config=DIFFERS)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("w.toml", "roundz = 3", "Did you mean 'rounds'"),
        ("w.toml", '[providers."Apex AI"]\ncost_advantge = 0.1', r"Apex AI.*Did you mean 'cost_advantage'"),
        ("w.toml", '[providers."Apex A"]\ncost_advantage = 0.1', "Did you mean 'Apex AI'"),
        ("w.toml", '[providers."Apex AI"]\ncapability = { codng = 0.1 }', "Did you mean 'coding'"),
        ("w.toml", '[providers."Apex AI"]\nfocus = { "Hard Codin" = 1 }', "Did you mean 'Hard Coding'"),
        ("w.toml", '[providers."Apex AI"]\nportfolio = { rd = 0.9 }', "sum to 1"),
        ("w.toml", '[providers."Apex AI"]\ncost_advantage = true', "not true"),
        ("w.toml", '[providers.New]\nlike = "Apx AI"', "Did you mean 'Apex AI'"),
        ("w.toml", "[funders.Nobody]\nremove = true", "Unknown name 'Nobody'"),
        ("w.toml", 'providers = ["Apex AI"]', "at least 2"),
        ("w.toml", "rounds = 2001", "less than or equal to 2000"),
        ("w.toml", "rounds = 5\nRounds = 6", "both set rounds"),
        ("w.toml", "rnd_efficiency = 0,1", "not valid TOML.*line 1.*with a point"),
        ("w.toml", "format_version = 2", "format_version 2"),
        ("w.toml", '[[shocks]]\nname = "x"\nround = 3\nboost = 0.1', "must name its provider"),
        ("w.yaml", "rnd_efficiency: 0,1", "rnd_efficiency.*'0,1'.*with a point"),
        ("w.yaml", "segments: {legal: {benchmark_preferences: {codng: 1}}}", "Did you mean 'coding'"),
        ("w.yaml", "seed: 3", "not a setting of the world.*--seed"),
        ("w.yaml", "rounds: 5\nrounds: 6", "appears twice"),
        ("w.yaml", "providers:\n\t- Apex AI", "not valid YAML.*line 2"),
        ("w.yaml", "# nothing", "holds no settings"),
        ("w.json", '{"rounds": 5, "rounds": 6}', "appears twice"),
        ("w.json", '{"rnd_efficiency": NaN}', "finite"),
        ("w.json", '{"provider_configs": []}', "evaleco rerun"),
        ("w.json", json.dumps({"providers": {str(n): {"like": "Apex AI"} for n in range(55)}}), "at most 60"),
        ("w.txt", "rounds = 5", "must end in .toml"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(ConfigError, match=f"{name}.*{message}"):
        make_config(config=tmp_path / name)


def test_a_condition_that_needs_a_missing_actor_says_so():
    with pytest.raises(ConfigError, match=r"'ev1_deepseek_shock' does not fit this world.*OpenCore"):
        make_config("ev1_deepseek_shock", EXAMPLE)


def test_a_record_too_large_for_memory_is_refused_at_once():
    with pytest.raises(ConfigError, match="record="):
        rollout(seeds=range(100_000), rounds=2000)


def play_within_bounds(config, rounds):
    env = ecosystem_v0.parallel_env(config=config, rounds=rounds)
    players = Players(env, {"provider_1": "random"})
    observations, _ = env.reset(seed=0)
    steps = 0
    while env.agents:
        observations, rewards, *_ = env.step(players.act(observations))
        steps += 1
        assert np.isclose(sum(reward for agent, reward in rewards.items() if "provider" in agent), 1)
        if steps % 100 == 0 or not env.agents:
            assert all(env.observation_space(agent).contains(each) for agent, each in observations.items())
            assert env.state_space.contains(env.state())
    assert steps == rounds - 1
    return sum("provider" in agent for agent in env.possible_agents)


@pytest.mark.slow
@pytest.mark.parametrize("count", [2, 6])
def test_the_longest_game_stays_within_bounds(count):
    """An absent provider keeps its place in the roster, so neither world has a new size to compile."""
    roster = [each.replace(open_source=place >= count) for place, each in enumerate(Config().providers)]
    config = Config(providers=roster, enable_open_source=False) if count < len(roster) else Config()
    assert play_within_bounds(config, 2000) == count


@pytest.mark.slow
def test_the_smallest_and_largest_rosters_play(tmp_path):
    """As plain Python, which checks every index and takes seconds. Each size would compile for a minute."""
    code = """
from tests.v0.config.test_world_files import EXAMPLE, play_within_bounds

assert play_within_bounds(EXAMPLE, 22) == 2
assert play_within_bounds({"providers": {f"Lab {n}": {"like": "Spark AI"} for n in range(54)}}, 2) == 60
"""
    run_python(code, tmp_path, NUMBA_DISABLE_JIT="1")
