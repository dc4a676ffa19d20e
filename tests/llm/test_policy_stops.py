"""A model that keeps falling back where nothing reports it, steps that fail, and options with no effect."""

from contextlib import nullcontext

import gymnasium
import numpy as np
import pytest

from evaleco_env import ConfigError, Players, PolicyError, ecosystem_v0, rollout
from llm_policies import BudgetError, Calls
from tests.llm.listener import LLM, Listener
from tests.llm.scripted import at_random

PROVIDER = "evaleco_env:EvalEco/Provider-v0"
RIVAL = {"provider_1": LLM}
ACTION = np.zeros(26, np.float32)


def gymnasium_steps(policies=RIVAL, episodes=1, **options):
    env = gymnasium.make(PROVIDER, policies=policies, **options)
    for seed in range(episodes):
        env.reset(seed=seed)
        while not any(env.step(ACTION)[2:4]):
            pass


def vector_steps(rounds):
    env = gymnasium.make_vec(PROVIDER, 3, policies=RIVAL, rounds=rounds)
    env.reset(seed=0)
    for _ in range(rounds - 1):
        env.step(np.stack([ACTION] * 3))


def pettingzoo_steps(rounds, seated=RIVAL, played=None):
    env = ecosystem_v0.parallel_env(agents=["provider_0"], policies=seated, rounds=rounds)
    players, (observations, _) = Players(env, played), env.reset(seed=0)
    while env.agents:
        observations, *_ = env.step(players.act(observations))


VIEWS = {
    "gymnasium": lambda rounds: gymnasium_steps(rounds=rounds),
    "vector": vector_steps,
    "pettingzoo": pettingzoo_steps,
    "players": lambda rounds: pettingzoo_steps(rounds, None, LLM),
}


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize(("rounds", "fallbacks", "is_valid"), [(2, 1, False), (11, 1, True), (11, 2, False)])
def test_an_environment_stops_just_the_episodes_that_a_run_would_mark(view, rounds, fallbacks, is_valid):
    with Listener(lambda heard: "No." if heard.asker.round < fallbacks else {}):
        assert rollout(policies=RIVAL, rounds=rounds).valid.all() == is_valid
        with nullcontext() if is_valid else pytest.raises(PolicyError, match=r"invalid.*no JSON object"):
            VIEWS[view](rounds)


def test_a_seat_that_seldom_decides_and_episodes_that_are_cut_short_are_stopped_too():
    with Listener(lambda _: "No."):
        with pytest.raises(PolicyError, match="of funder_0"):
            gymnasium_steps({"funder_0": LLM}, rounds=6)
        with pytest.raises(PolicyError, match="of provider_1"):
            gymnasium_steps(episodes=3, max_cycles=2)


@pytest.mark.slow
def test_ppo_does_not_learn_against_a_model_that_falls_back():
    sb3 = pytest.importorskip("stable_baselines3")
    with Listener(lambda _: "No.") as calls, pytest.raises(PolicyError, match="4 of 4 decisions"):
        sb3.PPO("MlpPolicy", gymnasium.make(PROVIDER, policies=RIVAL)).learn(100)
    assert len(calls.heard) == 4 * 3


def test_a_step_that_was_stopped_for_fallbacks_asks_again():
    env = gymnasium.make(PROVIDER, policies=RIVAL, rounds=2)
    with Listener(lambda _: "No.") as calls:
        env.reset(seed=0)
        with pytest.raises(PolicyError):
            env.step(ACTION)
        calls.answer = lambda _: {}
        assert env.step(ACTION)[2]


@pytest.mark.parametrize("fault", ["another seat", "the budget"])
def test_a_repeated_step_pays_once_and_keeps_its_usage(scripted, fault):
    failures = [ZeroDivisionError()] * (fault == "another seat")

    def flaky(_):
        if failures and len(scripted.requests) > 2:
            raise failures.pop()
        return {}

    scripted.answer = at_random
    env = ecosystem_v0.parallel_env(rounds=4)
    players = Players(env, {"provider_1": f"{LLM}[planner=reflect]", "provider_2": flaky})
    observations, _ = env.reset(seed=0)
    with (
        Calls(base_url=scripted.url, max_calls=3 if fault == "the budget" else None) as first,
        pytest.raises((PolicyError, BudgetError)),
    ):
        while True:
            observations, *_ = env.step(players.act(observations))
    with Calls(base_url=scripted.url) as second:
        while env.agents:
            players.act(observations)
            observations, *_ = env.step(players.act(observations))
    used, spent = players.usage["provider_1"], first.spent + second.spent
    assert (used.asked, used.calls, len(scripted.requests)) == (3, 2 + 3 + 3, 2 + 3 + 3)
    assert (used.input_tokens, used.output_tokens) == (spent.input_tokens, spent.output_tokens)


def test_a_dry_runs_stand_ins_are_not_played_when_the_decision_is_made_for_real(scripted):
    env = ecosystem_v0.parallel_env()
    players, (observations, _) = Players(env, RIVAL), env.reset(seed=0)
    for is_dry in (True, False):
        with Calls(base_url=scripted.url, dry_run=is_dry):
            players.act(observations)
    assert [note.text for note in players.notes] == ["Scripted note."]


def test_an_environments_failed_step_is_repeated_on_the_same_replies(scripted):
    failures = [ZeroDivisionError()]

    def flaky(_):
        if failures and len(scripted.requests) == 2:
            raise failures.pop()
        return {}

    scripted.answer = at_random
    env = gymnasium.make(PROVIDER, policies=RIVAL | {"provider_2": flaky})
    with Calls(base_url=scripted.url):
        env.reset(seed=0), env.step(ACTION)
        with pytest.raises(PolicyError):
            env.step(ACTION)
        env.step(ACTION), env.step(ACTION)
    assert [each.prompt.count("Scripted note") for each in scripted.requests] == [0, 1, 2]


@pytest.mark.parametrize(
    ("option", "message"), [("answer=levels", "is for providers"), ("template={}", "other roles")]
)
def test_an_option_for_none_of_a_policys_seats_is_refused(option, message, tmp_path):
    (template := tmp_path / "mine.j2").write_text("{% block results %}{% endblock %}")
    name = f"{LLM}[{option.format(template)}]"
    with Calls(dry_run=True):
        rollout(policies={"regulator": name, "provider_3": name}, rounds=2)
        with pytest.raises(ConfigError, match=f"{message}.*only the regulator"):
            rollout(policies={"regulator": name}, rounds=2)
