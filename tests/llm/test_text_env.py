"""The text environments, and that a model plays the same game through them as through `LLMPolicy`."""

import copy
import json
import pickle
import random
import subprocess
import sys

import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test

from evaleco_env import ActionError, ConfigError, EpisodeError, PolicyError, Usage, rollout, wrappers
from llm_policies import Calls, LLMPolicy, batched_text_env, parallel_text_env, read_record, text_env
from llm_policies.replies import LONGEST_REPLY
from tests.llm.test_v1 import PLAN

GOOD = json.dumps(PLAN)
SEATS = ("provider_1", "regulator_0", "funder_0", "evaluator_0")
WORLDS = {"v0": "dynamic_evaluator", "v1": "baseline"}


def unreliable(messages, schema):
    """A model that depends on its prompt alone. Many of its replies are bad."""
    luck = random.Random(str(messages))
    if luck.random() < 0.45:
        return luck.choice(["", "No.", '{"rd": ', '{"a": "\ud83d"}'])
    values = {"integer": lambda: luck.randint(1, 60), "string": lambda: luck.choice(["none", "audit"])}
    keys = schema["properties"].items()
    return json.dumps({key: luck.choice(it.get("enum") or [values[it["type"]]()]) for key, it in keys})


@pytest.mark.parametrize("game", WORLDS)
@pytest.mark.parametrize("options", [{}, {"decide_every": 3, "attempts": 1}])
def test_a_model_plays_one_trajectory_either_way_with_its_bad_replies(game, options, tmp_path):
    world = {"game": game, "rounds": 14}
    with Calls(tmp_path / "calls.jsonl"):
        policies = dict.fromkeys(SEATS, LLMPolicy(unreliable, **options))
        trace = rollout(WORLDS[game], 3, policies, **world)
    recorded = read_record(tmp_path / "calls.jsonl")

    env = parallel_text_env(WORLDS[game], agents=SEATS, reward={"provider": "share"}, **world, **options)
    (_, infos), asked, earned = env.reset(seed=3), [], 0.0
    while env.agents:
        owed = {agent: info for agent, info in infos.items() if info["messages"]}
        asked += [info["messages"] for info in owed.values()]
        replies = {agent: unreliable(info["messages"], info["schema"]) for agent, info in owed.items()}
        _, rewards, _, _, infos = env.step(replies)
        earned += rewards["provider_1"]
        assert env.batch.market_share[0] == pytest.approx(
            trace.market_share[0, infos["provider_1"]["round"]], abs=1e-7
        )
    assert sorted(asked, key=str) == sorted((call.messages[:-1] for call in recorded), key=str)
    assert earned == pytest.approx(trace.market_share[0, 1:, 1].sum())
    funnels = [(Usage(**infos[agent]["funnel"]), trace.usage[agent][0]) for agent in SEATS]
    for stage in ("asked", "parsed", "legal", "applied"):
        assert all(getattr(here, stage) == getattr(there, stage) for here, there in funnels)
    assert any(0 < here.fallbacks < here.asked for here, _ in funnels)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("game", WORLDS)
def test_the_libraries_own_checks_pass(game):
    check_env(text_env(game=game, rounds=4), skip_render_check=True)
    parallel_api_test(parallel_text_env(game=game, rounds=3, attempts=2), num_cycles=10)


def test_it_needs_no_vendors_sdk_and_no_key():
    program = (
        "import sys; sys.modules.update(anthropic=None, openai=None, dotenv=None, opentelemetry=None)\n"
        "import os; [os.environ.pop(name) for name in list(os.environ) if 'KEY' in name]\n"
        "from llm_policies import text_env\n"
        "env = text_env(task='provider_v1'); env.reset(seed=0)\n"
        f"assert env.step({GOOD!r})[4]['funnel']['legal']"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_bad_reply_is_penalised_and_asked_again_and_at_last_things_stay_as_they_are():
    env = text_env(game="v1", penalty=2, attempts=2)
    first, _ = env.reset(seed=0)
    prompt, reward, _, _, info = env.step("Hello.")
    assert (reward, info["round"], info["fallback"]) == (-2, 0, False)
    assert prompt.startswith(first) and info["fault"] in prompt and len(info["messages"]) == 4
    _, reward, _, _, info = env.step("{}")
    assert info["fallback"] and info["round"] == 1 and reward == pytest.approx(info["revenue"] - 2)
    _, reward, _, _, info = env.step(GOOD)
    assert not info["fault"] and reward == info["revenue"] and Usage(**info["funnel"]).fallbacks == 1


@pytest.mark.parametrize("piece", ["a", '{"', '{"a":', '{"a": 1 ', "<think ", "[", "{}", "{ ", "9", "\0"])
def test_a_hostile_reply_is_just_a_bad_one(piece):
    env = text_env(game="v1")
    env.reset(seed=0)
    for reply in ('{"rd": ' + piece * 20_000, piece * (LONGEST_REPLY + 1)):
        prompt, _, _, _, info = env.step(reply)
        assert info["fault"] and len(prompt) < 5000


def test_the_callers_own_mistakes_are_errors_that_change_nothing():
    env = batched_text_env(2, game="v1", rounds=2)
    with pytest.raises(EpisodeError):
        env.step([GOOD, GOOD])
    env.reset(seed=0)
    for replies in ([GOOD, PLAN], [GOOD], "ab"):
        with pytest.raises(ActionError):
            env.step(replies)
    assert env.step([GOOD, "No."])[2] == [True, False]
    prompts, rewards, terminated, _, _ = env.step([None, GOOD])
    assert prompts == ["", ""] and rewards[0] == 0 < rewards[1] and all(terminated)
    for wrong in ({"penalty": -1}, {"decide_every": 0}, {"seat": "provider"}, {"planner": "reflect"}):
        with pytest.raises(ConfigError):
            text_env(game="v1", **wrong)
    with pytest.raises(ConfigError, match="No decision"):
        text_env(game="v1", seat="evaluator_0", enable_introductions=False).reset()


def test_rewards_before_a_seats_first_turn_are_not_lost():
    env = text_env(task="evaluator_v1", rounds=12, decide_every=2)
    prompt, info = env.reset(seed=4)
    assert info["round"] == 3
    earned = 0.0
    while prompt:
        prompt, reward, *_ = env.step('{"move": "none", "benchmark": 0}')
        earned += reward
    idle = {"provider": "benchmark_chaser", "evaluator": lambda _: 0}
    assert earned == pytest.approx(rollout(game="v1", seeds=4, policies=idle, rounds=12).welfare[0, 1:].sum())


def test_a_group_shares_its_past_and_its_randomness_and_a_fork_only_its_past():
    env = text_env(game="v1", decide_every=4, teacher="feedback")
    env.reset(seed=0)
    env.step(GOOD)
    env.step("No.")  # copies are taken in the middle of a question
    group, fork, copies = env.group(3), env.fork(9), [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    prompts, rewards, *_ = group.step([GOOD, GOOD, json.dumps(PLAN | {"knowledge": 99})])
    step = env.step(GOOD)
    assert (prompts[0], rewards[0]) == (prompts[1], rewards[1]) == step[:2] and rewards[2] != rewards[0]
    assert all(each.step(GOOD) == step for each in copies) and fork.step(GOOD)[0] != step[0]
    assert len(set(group.fork(20).step([GOOD] * 3)[0])) == 3

    batch = batched_text_env(3, game="v1")
    assert len(set(batch.reset(seed=[7] * 3)[0])) == 1
    assert batch.reset(seed=5)[0][2] == text_env(game="v1").reset(seed=7)[0]


def test_conditions_wrap_the_parallel_form_and_messages_reach_the_next_prompt():
    env = wrappers.ConditionWrapper("no_regulator")(parallel_text_env(game="v1", agents="provider_0"))
    env.reset(seed=0)
    env.tell("provider_0", "Win hospitals.")
    assert "Win hospitals." in env.step({"provider_0": GOOD})[0]["provider_0"]
    assert not env.config.enable_regulators


def test_a_condition_wraps_the_single_form_and_a_wrapper_of_arrays_is_refused():
    wrapped, given = wrappers.PrivateOnly(text_env(game="v1")), text_env("private_only", game="v1")
    assert wrapped.reset(seed=0) == given.reset(seed=0) != text_env(game="v1").reset(seed=0)
    assert wrapped.step(GOOD) == given.step(GOOD)
    for env in (given, given.parallel):
        with pytest.raises(ConfigError, match="by skill already"):
            wrappers.FocusBySkill(env)


def test_the_schema_of_a_regulator_of_v0_lists_its_legal_moves():
    prompt, info = text_env(seat="regulator_0").reset(seed=0)
    assert f"One of: {', '.join(info['schema']['properties']['action']['enum'])}." in prompt


@pytest.mark.parametrize("game", WORLDS)
@pytest.mark.parametrize("seat", SEATS)
def test_a_reply_written_from_an_action_reads_back_as_that_action(game, seat):
    options = {"answer": "levels"} if seat == "provider_1" else {}
    env = text_env(WORLDS[game], game=game, seat=seat, teacher="heuristic", rounds=9, **options)
    prompt, info = env.reset(seed=2)
    while prompt:
        prompt, *_, info = env.step(info["teacher_reply"])
    own = rollout(WORLDS[game], 2, game=game, rounds=9)
    assert info["funnel"]["legal"] == info["funnel"]["asked"] > 0
    assert env.parallel.batch.capability[0] == pytest.approx(own.capability[0, -1], abs=0.02)


def test_a_step_that_a_rival_breaks_can_be_repeated_and_loses_nothing():
    calls = iter(range(1000))

    def rival(observation, fails_at=7):
        if next(calls) == fails_at:
            raise OSError("The server is down.")
        return {}

    steady, shaky = (
        batched_text_env(3, game="v1", decide_every=4, policies={"provider_1": each})
        for each in (lambda _: {}, rival)
    )
    steady.reset(seed=0), shaky.reset(seed=0)
    replies = ["No.", GOOD, GOOD]
    with pytest.raises(PolicyError):
        shaky.step(replies)
    assert shaky.step(replies) == steady.step(replies)
