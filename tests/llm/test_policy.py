"""A language model on the common interface: names, loops, copies, faults and concurrency."""

import copy
import pickle
import runpy
import sys
import threading
import warnings
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from evaleco_env import ConfigError, Players, PolicyError, ecosystem_v0, make_policy, rollout
from evaleco_env.runs.llm.seating import pinned
from llm_policies import BudgetError, Calls, FallbackWarning, FatalCallError, LLMPolicy, Number, read_record
from llm_policies.naming import require_harmless
from tests.llm.listener import LLM, Listener, varied
from tests.llm.scripted import Fault, at_random, by_prompt

EVERYONE = dict.fromkeys(("provider", "regulator", "funder", "evaluator"), LLM)


def test_plain_llm_is_the_default_model_and_is_pinned_to_it(monkeypatch):
    assert str(make_policy("llm").model) == "anthropic/claude-sonnet-4-6"
    assert pinned("llm[answer=levels]") == "llm:anthropic/claude-sonnet-4-6[answer=levels]"
    monkeypatch.setenv("LLM_PROVIDER", "ollama")
    assert pinned("llm:qwen3:8b") == "llm:ollama/qwen3:8b"
    assert pinned("llm:openai/x[max_tokens=9]") == "llm:openai/x[max_tokens=9]"
    assert pinned("heuristic") == "heuristic"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("memroy=recent", "Unknown option 'memroy'. Did you mean 'memory'"),
        ("planner=reflection", "Did you mean 'reflect'"),
        ("tools=3", "tools takes a name"),
        ("answer=numbers", "steps, levels"),
        ("replicate=-1", "replicate must be a whole number"),
        ("max_tokens=0", "max_tokens"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(ConfigError, match=message):
        make_policy(f"{LLM}[{options}]")


@pytest.mark.parametrize(
    "option",
    [
        "persona=a.txt",
        "template=a.j2",
        "memory=mine:recall",
        "base_url=http://127.0.0.1:1",
        "key_variable=HOME",
    ],
)
def test_a_name_from_a_file_reads_imports_and_redirects_nothing(option):
    for name in (f"{LLM}[{option}]", f"llm[{option}]"):
        with pytest.raises(PolicyError, match="has not been allowed"):
            make_policy(name, allow_import=False)
        with pytest.raises(PolicyError, match="has not been allowed"):
            require_harmless(name)
    assert isinstance(make_policy(f"{LLM}[memory=retrieval,max_tokens=99]", allow_import=False), LLMPolicy)


def test_a_fallback_warns_where_no_usage_is_reported():
    env = gymnasium.make("evaleco_env:EvalEco/Provider-v0", policies={"provider_1": LLM})
    with Listener(lambda heard: "No." if heard.asker.round else {}):
        env.reset(seed=0)
        with warnings.catch_warnings(action="error", category=FallbackWarning):
            env.step(env.action_space.sample())
        with pytest.warns(FallbackWarning, match="compatible/test gave no usable reply"):
            env.step(env.action_space.sample())


def test_a_dry_run_gives_legal_numbers_that_its_schema_does_not_list():
    def planner(turn):
        turn.ask("many", "How many?", {f"level_{n}": Number("A level.", 1, 50) for n in range(22)})
        turn.ask("open", "How much?", {"amount": Number("An amount.", 5)})
        return turn.decide()

    with Calls(dry_run=True) as calls:
        trace = rollout(policies={"provider_0": LLMPolicy(planner=planner, answer="levels")}, rounds=2)
    assert calls.estimate.calls == 3 and trace.valid.all()


def test_a_missing_key_is_named_at_reset():
    env = gymnasium.make("evaleco_env:EvalEco/Provider-v0", policies={"regulator": "llm"})
    with pytest.raises(ConfigError, match=r"^anthropic/claude-sonnet-4-6 needs a key: set ANTHROPIC_API_KEY"):
        env.reset(seed=0)


@pytest.mark.slow
def test_a_pettingzoo_loop_plays_as_rollout_does(scripted):
    scripted.answer = by_prompt
    with Calls(base_url=scripted.url):
        trace = rollout("dynamic_evaluator", [8, 7], EVERYONE, rounds=5)
        env = ecosystem_v0.parallel_env("dynamic_evaluator", rounds=5)
        observations, _ = env.reset(seed=7)
        players = Players(env, LLM)
        while env.agents:
            observations, rewards, *_ = env.step(players.act(observations))
    assert rewards == {agent: each[1, -1] for agent, each in trace.rewards.items()}
    assert {agent: usage.input_tokens for agent, usage in players.usage.items()} == {
        agent: usages[1].input_tokens for agent, usages in trace.usage.items()
    }
    assert {agent.partition("_")[0] for agent in players.usage} == set(EVERYONE)


def test_roles_models_and_seeds_are_asked_side_by_side():
    together = threading.Barrier(2 * (6 + 1), timeout=60)  # two seeds of six providers and a regulator

    def answer(heard):
        if heard.asker.round == 1:
            together.wait()

    with Listener(answer) as calls:
        rollout(
            seeds=[1, 2],
            policies={"provider": LLM, "provider_2": "llm:openai/other", "regulator": LLM},
            rounds=3,
        )
    assert sum(heard.asker.round == 1 for heard in calls.heard) == together.parties


def test_replicates_are_separate_samples_and_each_is_replayed(scripted, tmp_path):
    def play(**calls):
        with Calls(tmp_path / "calls.jsonl", **calls):
            twice = rollout(seeds=[1, 1], policies={"provider_0": LLM}, rounds=3)
        with Calls(tmp_path / "calls.jsonl", **calls):
            other = rollout(seeds=1, policies={"provider_0": f"{LLM}[replicate=1]"}, rounds=3)
        return [note.text for note in twice.notes + other.notes]

    scripted.answer = at_random
    notes = play(base_url=scripted.url)
    assert len(scripted.requests) == 6 and notes == play(offline=True)
    assert len({call.asker.sample for call in read_record(tmp_path / "calls.jsonl")}) == 3


@pytest.mark.parametrize("error", [FatalCallError, BudgetError])
def test_a_stop_leaves_the_game_as_it_was_and_the_step_can_be_tried_again(error, scripted):
    def start():
        policies = {"provider_1": LLM, "provider_2": "llm:compatible/other"}
        env = ecosystem_v0.parallel_env(agents=["provider_0"], policies=policies)
        env.reset(seed=3)
        return env

    def step(env):
        env.step({"provider_0": np.zeros(26, np.float32)})

    def refuses_one_model(request):
        return Fault.bad_key() if error is FatalCallError and request.model == "other" else by_prompt(request)

    scripted.answer = by_prompt
    with Calls(base_url=scripted.url):
        troubled, calm = start(), start()
        step(troubled)
    before, scripted.answer = troubled.state(), refuses_one_model
    with (
        Calls(base_url=scripted.url, max_calls=1 if error is BudgetError else None),
        pytest.raises(error) as stop,
    ):
        step(troubled)
    assert "The policy of" not in str(stop.value) and (troubled.state() == before).all()

    scripted.answer = by_prompt
    with Calls(base_url=scripted.url):
        for env in (troubled, troubled, calm, calm, calm):
            step(env)
    assert (troubled.state() == calm.state()).all()


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_of_a_game_has_a_memory_of_its_own(duplicate):
    action = {"provider_0": np.zeros(26, np.float32)}
    with Listener(varied) as calls:
        env = ecosystem_v0.parallel_env(
            agents=["provider_0"], policies={"provider_1": f"{LLM}[planner=reflect]"}
        )
        env.reset(seed=1)
        env.step(action)
        twin, heard = duplicate(env), []
        for each in (env, twin):
            calls.heard = []
            each.step(action), each.step(action)
            heard.append(calls.heard)
    assert heard[0] == heard[1] and "Lessons" in heard[1][-1].user


def test_a_message_reaches_one_seats_next_prompt_and_no_other():
    with Listener() as calls:
        env = ecosystem_v0.parallel_env(rounds=8)
        observations, _ = env.reset(seed=1)
        players = Players(env, LLM)
        env.tell("provider_2", "Your board wants {{ growth }}.")
        env.tell("funder_0", "Your partners are nervous.")
        while env.agents:
            observations, *_ = env.step(players.act(observations))
    told = [(h.asker.agent, h.asker.round) for h in calls.heard if "## Messages to you" in h.user]
    assert told == [("provider_2", 0), ("funder_0", 2)]
    assert any("- Your board wants {{ growth }}." in heard.user for heard in calls.heard)
    for agent, text in (("provider_9", "Hello."), ("provider_0", " "), ("provider_0", "x" * 2001)):
        with pytest.raises(ConfigError):
            env.tell(agent, text)


def test_the_example_counts_its_calls_first_and_pays_only_when_told(scripted, tmp_path, monkeypatch, capsys):
    def run(*more):
        monkeypatch.setattr(sys, "argv", ["", "--model", "compatible/test", "--rounds", "3", *more])
        runpy.run_path(str(Path(__file__).parents[2] / "examples/llm_provider.py"), run_name="__main__")
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    assert run("--base-url", scripted.url).startswith("calls: 12\n") and not scripted.requests
    assert "compatible/test: 0." in run("--base-url", scripted.url, "--pay") and len(scripted.requests) == 12
