"""ecosystem_v1 under the official checkers, and the same trajectory however it is played."""

import copy
import pickle
from functools import partial

import gymnasium
import numpy as np
import pettingzoo
import pytest
import supersuit
from gymnasium.utils.env_checker import check_env
from pettingzoo import test as checks

from evaleco_env import ActionError, ConfigError, ecosystem_v0, ecosystem_v1, rollout, set_threads
from evaleco_env.envs import rollouts
from evaleco_env.games.v1.config import CONDITIONS
from evaleco_env.wrappers import NoRegulator, PrivateOnly, SteadyTastes
from tests.envs import test_checkers
from tests.envs.helpers import ROLES, episode, heuristic_episode, idle_actions, play_on, same
from tests.envs.test_checkers import pass_api_and_seed_tests
from tests.envs.test_processes import computed_elsewhere

pytestmark = test_checkers.pytestmark
FORMS = (ecosystem_v1.parallel_env, ecosystem_v1.env)
SEED = 11
play = partial(rollout, game="v1")


def gymnasium_id(role):
    return f"evaleco_env:EvalEco/{role.capitalize()}-v1"


@pytest.mark.parametrize(
    "arguments",
    [{"condition": name} for name in CONDITIONS] + [{"agents": "provider"}, {"continuous_actions": True}],
    ids=str,
)
def test_every_condition_and_view_passes_pettingzoos_checks(arguments):
    pass_api_and_seed_tests(*(partial(make, **arguments, rounds=6) for make in FORMS))


def test_a_whole_game_its_cap_and_its_renderings_pass_them():
    checks.api_test(ecosystem_v1.env(), num_cycles=1000)
    checks.max_cycles_test(ecosystem_v1)
    checks.render_test(ecosystem_v1.env)


@pytest.mark.parametrize("role", ROLES)
def test_gymnasiums_checker(role):
    check_env(gymnasium.make(gymnasium_id(role)).unwrapped, skip_render_check=True)


@pytest.mark.slow
@pytest.mark.parametrize("role", ROLES)
def test_sb3s_checker(role):
    pytest.importorskip("stable_baselines3.common.env_checker").check_env(gymnasium.make(gymnasium_id(role)))


def test_supersuits_padding_and_indicator_stay_in_their_space():
    env = supersuit.pad_observations_v0(ecosystem_v1.parallel_env(continuous_actions=True))
    env = supersuit.agent_indicator_v0(supersuit.pad_action_space_v0(env))
    observations, _ = env.reset(seed=0)
    while env.agents:
        assert all(env.observation_space(agent).contains(seen) for agent, seen in observations.items())
        observations = env.step({agent: env.action_space(agent).sample() for agent in env.agents})[0]


def test_wrappers_and_pettingzoos_registry_equal_the_condition():
    expected = episode(ecosystem_v1.parallel_env("private_only+no_regulator+steady_tastes"), 1, 5)
    assert same(episode(SteadyTastes(NoRegulator(PrivateOnly(ecosystem_v1.parallel_env()))), 1, 5), expected)
    if hasattr(pettingzoo, "make"):
        made = pettingzoo.make("parallel", "EvalEco/ecosystem-v1")
        assert same(episode(made, 1, 3), episode(ecosystem_v1.parallel_env(), 1, 3))


@pytest.mark.parametrize("condition", CONDITIONS)
def test_policies_fused_with_observing_play_as_they_do_from_observations(condition):
    _, history = heuristic_episode(ecosystem_v1.parallel_env(condition), SEED)
    for agent, rewards in play(condition, [3, SEED]).rewards.items():
        assert [returned[1][agent] for _, returned, _ in history] == rewards[1].tolist()


@pytest.mark.parametrize("agent", ["provider_2", "regulator_0", "funder_3", "evaluator_0"])
def test_single_seat_vector_and_batched_envs_equal_the_parallel_env(agent):
    first, history = heuristic_episode(ecosystem_v1.parallel_env(), SEED)
    role = agent.partition("_")[0]
    single, vector = (
        gymnasium.make(gymnasium_id(role), seat=agent),
        gymnasium.make_vec(gymnasium_id(role), 2, seat=agent),
    )
    batch = ecosystem_v1.batched_env(2, ["private_only", "baseline"], agents=agent)
    assert same(single.reset(seed=SEED)[0], first[agent])
    assert same(vector.reset(seed=SEED - 1)[0][1], first[agent])
    assert same(batch.reset(seed=SEED - 1)[0][role][1, 0], first[agent])
    for actions, returned, state in history:
        expected, both = [each[agent] for each in returned], np.stack([actions[agent]] * 2)
        assert same(single.step(actions[agent]), expected)
        assert same([each[1] for each in vector.step(both)[:4]], expected[:4])
        assert same(vector.state()[1], state)
        assert batch.step({role: both[:, None]})[1][role][1, 0] == expected[1]


@pytest.mark.parametrize("threads", [1, 3])
def test_a_trajectory_ignores_batch_size_position_and_threads(threads, request, monkeypatch):
    request.addfinalizer(lambda: set_threads(None))
    monkeypatch.setattr(rollouts, "WORLDS_AT_ONCE", 2100)
    set_threads(threads)
    arguments = {"policies": {"funder_1": "random", "provider_5": "blind"}, "rounds": 10}
    many = play(seeds=range(2110), **arguments)
    for seed in (0, 1049, 1050, 2099, 2109):
        for name, values in play(seeds=seed, **arguments).quantities.items():
            assert same(values[0], many.quantities[name][seed]), name


@pytest.mark.parametrize("copier", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_continues_identically_and_a_reused_env_carries_nothing_over(copier):
    env = ecosystem_v1.parallel_env(agents="provider_0")
    first = episode(env, 5, steps=9)
    twin = copier(env)
    assert same(play_on(twin), play_on(env))
    assert same(episode(env, 5, steps=9), first)


def test_the_caller_owns_what_it_gets():
    env = ecosystem_v1.parallel_env()
    env.reset(seed=0)
    returned = env.step(idle_actions(env))
    kept = copy.deepcopy(returned)
    play_on(env, 3)
    assert same(returned, kept)


@pytest.mark.slow
def test_plain_python_in_a_new_process_agrees_with_the_compiled_engine(tmp_path):
    expression = "rollout('private_only', 2, game='v1', rounds=12).quantities"
    plain = computed_elsewhere(expression, tmp_path, NUMBA_DISABLE_JIT="1")
    for name, values in play("private_only", 2, rounds=12).quantities.items():
        np.testing.assert_allclose(plain[name], values, atol=2e-4, err_msg=name)


def test_gymnasium_does_not_call_v0_out_of_date():
    gymnasium.make("evaleco_env:EvalEco/Funder-v0")  # a warning is an error here
    assert gymnasium.make(gymnasium_id("funder")).spec.id == "EvalEco/Funder-v1"


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: ecosystem_v1.parallel_env("evaluator_capture"),
        lambda: ecosystem_v0.parallel_env("steady_tastes"),
        lambda: SteadyTastes(ecosystem_v0.parallel_env()),
        lambda: play(policies={"provider_0": "safety_first"}),
        lambda: rollout(policies={"provider_0": "blind"}),
        lambda: ecosystem_v0.parallel_env(config=ecosystem_v1.Config()),
        lambda: ecosystem_v1.parallel_env(task="incumbent"),
    ],
)
def test_what_belongs_to_the_other_game_is_refused_with_both_named(mistake):
    with pytest.raises(ConfigError, match=r"ecosystem_v0.*ecosystem_v1|ecosystem_v1.*ecosystem_v0"):
        mistake()


def test_a_misspelt_policy_is_answered_with_the_names_of_each_game():
    with pytest.raises(ConfigError, match=r"mean 'feedback'.*v0[^;]*safety_first.*v1[^;]*blind"):
        play(policies={"provider_0": "feedbak"})


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"taste_spread": -1}, "taste_spread"),
        ({"taste_sprad": 1}, "taste_spread"),
        ({"evaluation_lag": 5}, "no effect"),
        ({"providers.OpenCore.openness": 0.5}, "ecosystem_v1 does not use it"),
        ({"benchmarks": [{"name": "Only", "weights": [1, 0, 0, 0, 0, 0]}]}, "at least 4"),
        ({"policies": {"regulator": "selfish"}}, "cannot play a regulator"),
    ],
)
def test_bad_input_is_named(settings, complaint):
    with pytest.raises(ConfigError, match=complaint):
        play(**settings)


def test_a_bad_action_names_its_agent_and_changes_nothing():
    env = ecosystem_v1.parallel_env()
    env.reset(seed=0)
    state = env.state()
    with pytest.raises(ActionError, match="provider_3"):
        env.step(idle_actions(env) | {"provider_3": np.full(26, np.nan, np.float32)})
    assert same(env.state(), state)


def test_a_world_file_names_its_game(tmp_path):
    path = tmp_path / "world.toml"
    path.write_text('game = "v1"\nrounds = 5\nflaw_rate = 0\n')
    trace = rollout(config=path)
    assert trace.game.id == "ecosystem_v1" and (np.diff(trace.hazard, axis=1) < 0).all()


def test_memory_of_large_observations_is_reused_only_once_nothing_refers_to_it():
    env = gymnasium.make_vec(gymnasium_id("provider"), 512)
    actions, one_row = env.action_space.sample(), env.reset(seed=0)[0][7]
    kept = one_row.copy()
    addresses = {env.step(actions)[0].ctypes.data for _ in range(6)}
    assert same(one_row, kept) and len(addresses) == 1


def test_a_failed_step_is_undone_with_the_memories_of_fused_policies():
    failures = []

    def reward(batch):
        if failures:
            raise failures.pop()
        return batch.revenue

    env, twin = (ecosystem_v1.parallel_env(agents="provider_0", reward=reward) for _ in range(2))
    assert same(episode(env, 1, steps=5), episode(twin, 1, steps=5))
    failures.append(KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        env.step(idle_actions(env))
    assert same(play_on(env), play_on(twin))
