"""Conditions as wrappers."""

import gymnasium
import pytest
from pettingzoo.utils import BaseParallelWrapper

from evaleco_env import ConfigError, ecosystem_v0, wrappers
from evaleco_env.wrappers import ConditionWrapper, NoMedia, NoRegulator, PrivateOnly, PublicOnly
from tests.envs.helpers import episode, every_condition, play_on, same, seat_env, started, vector_env


@every_condition
def test_a_wrapper_equals_its_condition(condition):
    wrapper = getattr(wrappers, condition.title().replace("_", ""))
    wrapped, direct = wrapper(ecosystem_v0.parallel_env()), ecosystem_v0.parallel_env(condition)
    assert wrapped.config == direct.config and wrapper.__doc__
    assert same(episode(wrapped, 2, 10), episode(direct, 2, 10))


def test_wrappers_stack_in_any_order_and_keep_the_other_arguments():
    arguments = {
        "reward": "score",
        "policies": {"funder": "random"},
        "max_cycles": 7,
        "regulator_preset": "eu",
    }
    base = ecosystem_v0.parallel_env(agents=iter(["provider"]), render_mode="ansi", **arguments)
    expected = episode(ecosystem_v0.parallel_env("private_only+no_media", agents="provider", **arguments), 1)
    both = ConditionWrapper("no_media+private_only")
    for env in (NoMedia(PrivateOnly(base)), PrivateOnly(NoMedia(NoMedia(base))), both(base)):
        assert env.condition == "private_only+no_media" and env.render_mode == "ansi"
        assert same(episode(env, 1), expected)


def test_a_wrapper_leaves_its_argument_alone_and_really_removes_an_agent():
    env = started(steps=3)
    wrapped = NoRegulator(env)
    episode(wrapped, 5, 2)
    assert same(play_on(env, 3), play_on(started(steps=3), 3))
    assert "regulator_0" not in wrapped.unwrapped.possible_agents
    with pytest.raises(ConfigError, match="does not take part"):
        wrapped.action_space("regulator_0")


@pytest.mark.parametrize(
    "make",
    [
        ecosystem_v0.env,
        lambda condition: seat_env("funder", condition=condition),
        lambda condition: vector_env("provider", 2, condition=[condition, f"{condition}+no_incidents"]),
        lambda condition: ecosystem_v0.batched_env(2, condition),
    ],
    ids=["AEC", "single seat", "vector", "batched"],
)
def test_every_kind_of_env_takes_wrappers(make):
    wrapped, direct = PrivateOnly(make("no_media")), make("no_media+private_only")
    assert type(wrapped) is type(direct)
    assert same(wrapped.reset(seed=1), direct.reset(seed=1)) and same(wrapped.state(), direct.state())


def test_a_wrapped_envs_spec_makes_it_again():
    assert gymnasium.make(PrivateOnly(seat_env("provider")).spec).condition == "private_only"


@pytest.mark.parametrize(
    ("wrap", "message"),
    [
        (lambda: NoMedia(BaseParallelWrapper(ecosystem_v0.parallel_env())), "Apply conditions first"),
        (lambda: NoMedia(seat_env("provider", max_episode_steps=3)), "Apply conditions first"),
        (lambda: PublicOnly(PrivateOnly(ecosystem_v0.env())), "cannot be combined"),
        (lambda: NoRegulator(seat_env("regulator")), "'regulator_0' does not take part"),
    ],
)
def test_a_wrapper_that_cannot_apply_says_why(wrap, message):
    with pytest.raises(ConfigError, match=message):
        wrap()
