"""The official checkers of PettingZoo, Gymnasium and Stable-Baselines3."""

from functools import partial

import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo import test as checks
from pettingzoo.test.state_test import state_test

from evaleco_env import ecosystem_v0
from evaleco_env.wrappers import NoRegulator, PrivateOnly
from tests.envs.helpers import (
    EVERY_ROLE,
    ROLES,
    each_kind_of_condition,
    episode,
    same,
    seat_env,
    short_game,
)

pytestmark = pytest.mark.filterwarnings(
    "error",
    "ignore::evaleco_env.errors.MaskedMoveWarning",  # some of them sample without masks
    # Mixed roles always give these four.
    "ignore:Agents have different action space sizes",
    "ignore:The class of action spaces is different between two agents",
    "ignore:Agents have different observation space sizes",
    "ignore:Observations are different shapes",
)

VIEWS = {
    "providers": {"agents": "provider"},
    "scattered": {"agents": ["funder_4", "provider_1", "regulator", "provider_4"]},
    "all-Box": {"continuous_actions": True, "condition": EVERY_ROLE},
}


def pass_api_and_seed_tests(parallel, aec):
    checks.parallel_api_test(parallel(), num_cycles=50)
    checks.api_test(aec(), num_cycles=10)
    checks.parallel_seed_test(parallel, num_cycles=10)
    checks.seed_test(aec, num_cycles=30)
    state_test(aec(), parallel(), num_cycles=3)


@each_kind_of_condition
def test_each_kind_of_condition_passes_the_api_seed_and_state_tests(condition):
    makers = (ecosystem_v0.parallel_env, ecosystem_v0.env)
    pass_api_and_seed_tests(*(partial(make, condition, rounds=short_game(condition, 6)) for make in makers))


@pytest.mark.parametrize("view", VIEWS)
def test_every_view_passes_them(view):
    makers = (ecosystem_v0.parallel_env, ecosystem_v0.env)
    pass_api_and_seed_tests(*(partial(make, **VIEWS[view], rounds=6) for make in makers))


def test_stacked_wrappers_pass_them():
    pass_api_and_seed_tests(
        lambda: NoRegulator(PrivateOnly(ecosystem_v0.parallel_env(rounds=6))),
        lambda: NoRegulator(PrivateOnly(ecosystem_v0.env(rounds=6))),
    )


def test_a_whole_game_passes_the_aec_test():
    checks.api_test(ecosystem_v0.env(EVERY_ROLE), num_cycles=1000)


def test_max_cycles():
    checks.max_cycles_test(ecosystem_v0)


def test_render():
    checks.render_test(ecosystem_v0.env)


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="PettingZoo has a registry from 1.27")
def test_pettingzoo_makes_it_by_id():
    made = pettingzoo.make("parallel", "EvalEco/ecosystem-v0", condition="no_media")
    assert same(episode(made, 1, 3), episode(ecosystem_v0.parallel_env("no_media"), 1, 3))


@pytest.mark.parametrize("continuous", [False, True])
@pytest.mark.parametrize("role", ROLES)
def test_gymnasium_checker(role, continuous):
    check_env(seat_env(role, continuous_actions=continuous).unwrapped, skip_render_check=continuous)


@pytest.mark.slow
@pytest.mark.parametrize("role", ROLES)
def test_sb3_checker(role):
    pytest.importorskip("stable_baselines3.common.env_checker").check_env(seat_env(role))
