"""A trainer that ignores the mask is told so, and can have the mask in its observation."""

import pickle
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo import test as checks

from evaleco_env import ConfigError, ecosystem_v1
from evaleco_env.errors import MaskedMoveWarning
from evaleco_env.wrappers import FocusBySkill, MaskInObservation

STEPS = 39
LAST_MOVE = {"regulator": 16, "evaluator": 44}  # an emergency and a retirement, which are seldom legal


def one_seat(role, **keywords):
    return gymnasium.make(f"EvalEco/{role.title()}-v1", **keywords)


def vector(role, **keywords):
    return gymnasium.make_vec(f"EvalEco/{role.title()}-v1", 2, **keywords)


def warnings_of(env, action, steps, is_vector=False):
    """The step at which each came."""
    came = []
    env.reset(seed=0)
    for step in range(1, steps + 1):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            ended = env.step(action)[2]
            if not is_vector and (all(ended.values()) if isinstance(ended, dict) else ended):
                env.reset()
        came += [(step, str(each.message)) for each in caught if each.category is MaskedMoveWarning]
    return came


@pytest.mark.parametrize("role", LAST_MOVE)
def test_every_interface_warns_once_as_the_first_episode_ends(role):
    move = LAST_MOVE[role]
    for env, action, is_vector in (
        (one_seat(role), move, False),
        (ecosystem_v1.parallel_env(agents=role), {f"{role}_0": move}, False),
        (vector(role), [move] * 2, True),
        (vector(role, autoreset_mode="SameStep"), [move] * 2, True),
        (ecosystem_v1.batched_env(2, agents=role), {role: [[move]] * 2}, True),
    ):
        ((step, text),) = warnings_of(env, action, 2 * STEPS + 2, is_vector)
        assert step <= STEPS + 1 and role in text and "continuous_actions" in text


def test_legal_play_and_the_all_box_form_are_not_warned():
    assert not warnings_of(one_seat("regulator"), 0, STEPS + 1)
    assert not warnings_of(one_seat("regulator", continuous_actions=True), np.linspace(-1, 1, 17), STEPS + 1)


def test_the_observed_mask_is_the_infos_in_every_interface():
    env = MaskInObservation(FocusBySkill(ecosystem_v1.parallel_env()))
    seen, infos = pickle.loads(pickle.dumps(env)).reset(seed=0)
    assert all(seen[agent] in env.observation_space(agent) for agent in env.possible_agents)
    for agent in ("regulator_0", "evaluator_0"):
        assert seen[agent]["action_mask"].tolist() == infos[agent]["action_mask"].tolist()

    envs = MaskInObservation(vector("regulator", autoreset_mode="SameStep"))
    seen, infos = envs.reset(seed=0)
    for _ in range(STEPS):
        assert seen in envs.observation_space and np.array_equal(seen["action_mask"], infos["action_mask"])
        seen, _, _, _, infos = envs.step(16 - seen["action_mask"][:, ::-1].argmax(axis=1))
    assert infos["final_obs"][0] in envs.single_observation_space
    assert not infos["final_info"]["masked_actions"].any()


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_it_passes_the_official_checkers():
    checks.parallel_api_test(MaskInObservation(ecosystem_v1.parallel_env(rounds=6)), num_cycles=10)
    checks.api_test(MaskInObservation(ecosystem_v1.env(rounds=6)), num_cycles=10)
    check_env(MaskInObservation(one_seat("evaluator", rounds=6)), skip_render_check=True)


def test_it_is_refused_where_it_would_do_nothing():
    for env in (one_seat("provider"), one_seat("regulator", continuous_actions=True)):
        with pytest.raises(ConfigError, match="no effect"):
            MaskInObservation(env)
    with pytest.raises(ConfigError, match="BatchedEnv"):
        MaskInObservation(ecosystem_v1.batched_env(2))
