"""Only ecosystem_v0 has prompts. In another game a model is refused, through every door, before any call."""

from pathlib import Path

import gymnasium
import pytest

import evaleco_env
from evaleco_env import EvalEcoError, Players, Policy, ecosystem_v1, rollout
from llm_policies import Calls, LLMPolicy
from tests.llm.commands import MODEL

RIVAL = {"provider_1": MODEL}
V1 = ("--game", "v1")
OUT = ("--out", "out")


class Wrapping(Policy):
    """A user's own, which does not say what game it is for."""

    waits = True

    def __init__(self):
        self.inner = LLMPolicy("openai/good")

    def reset(self, seats):
        return self.inner.reset(seats)

    def act(self, observations, memory):
        return self.inner.act(observations, memory)


def first_move():
    env = ecosystem_v1.parallel_env()
    Players(env, RIVAL).act(env.reset(seed=0)[0])


DOORS = {
    "rollout": lambda: rollout(game="v1", policies=RIVAL),
    "object": lambda: rollout(game="v1", policies={"regulator": LLMPolicy("openai/good")}),
    "wrapped": lambda: rollout(game="v1", policies={"provider_1": Wrapping()}),
    "players": first_move,
    "parallel_env": lambda: ecosystem_v1.parallel_env(agents=["provider_0"], policies=RIVAL).reset(),
    "make": lambda: gymnasium.make("EvalEco/Provider-v1", policies=RIVAL).reset(),
    "make_vec": lambda: gymnasium.make_vec("EvalEco/Provider-v1", 2, policies=RIVAL).reset(),
    "grade": lambda: evaleco_env.grade("provider_v1", MODEL),
}
COMMANDS = {
    "run": ("run", *V1, *OUT, "--seat", f"funder={MODEL}"),
    "mode": ("run", *V1, *OUT, "--mode", "llm", "--model", "openai/good"),
    "dry_run": ("run", *V1, *OUT, "--seat", f"funder={MODEL}", "--dry-run"),
    "sweep": ("sweep", *V1, *OUT, "--seat", f"provider_0=heuristic,{MODEL}"),
    "grade": ("grade", "--task", "provider_v1", "--policy", MODEL),
    "compare": ("compare", *OUT, "--task", "provider_v1", "--policy", MODEL),
    "after_a_v0_task": ("compare", *OUT, "--task", "incumbent", "--task", "provider_v1", "--policy", MODEL),
}


def names_both(message):
    return "ecosystem_v0" in message and "ecosystem_v1" in message


@pytest.mark.parametrize("door", DOORS)
def test_python_refuses_a_model_in_v1(door, scripted):
    with Calls(base_url=scripted.url), pytest.raises(EvalEcoError) as refusal:
        DOORS[door]()
    assert names_both(str(refusal.value)) and not scripted.requests


@pytest.mark.parametrize("command", COMMANDS)
def test_commands_refuse_a_model_in_v1_and_write_nothing(command, evaleco, scripted):
    result = evaleco(*COMMANDS[command], "--base-url", scripted.url)
    assert result.code == 2 and names_both(result.err), result.err
    assert not scripted.requests and not list(Path().iterdir())


def test_training_refuses_a_model_as_an_opponent_in_v1(evaleco, scripted, monkeypatch):
    monkeypatch.setenv("LLM_BASE_URL", scripted.url)
    result = evaleco("train", *V1, *OUT, "--opponent", "provider_1=llm:compatible/good")
    assert result.code == 2 and names_both(result.err), result.err
    assert not scripted.requests
