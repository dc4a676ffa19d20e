"""Every way of playing gives the same trajectory."""

import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

from evaleco_env import CONDITIONS, EpisodeError, Players, ecosystem_v0, rollout, set_threads
from evaleco_env.envs import rollouts
from tests.envs.helpers import (
    COVERING,
    EVERY_ROLE,
    ROLES,
    STEPS,
    each_kind_of_condition,
    heuristic_episode,
    same,
    seat_env,
    vector_env,
)

SEED = 11


@each_kind_of_condition
def test_players_in_a_parallel_env_equal_a_rollout(condition):
    _, history = heuristic_episode(ecosystem_v0.parallel_env(condition), SEED)
    trace = rollout(condition, [3, SEED])
    assert len(history) == STEPS
    for agent, rewards in trace.rewards.items():
        assert [returned[1][agent] for _, returned, _ in history] == rewards[1].tolist()
    assert [returned[4]["provider_1"]["score"] for _, returned, _ in history] == trace.score[
        1, 1:, 1
    ].tolist()


@pytest.mark.parametrize(
    ("condition", "agent"),
    [(condition, "provider_2") for condition in COVERING]
    + [(EVERY_ROLE, agent) for agent in ("regulator_0", "funder_3", "evaluator_0")],
)
def test_single_seat_and_vector_envs_equal_the_parallel_env(condition, agent):
    first, history = heuristic_episode(ecosystem_v0.parallel_env(condition), SEED)
    role = agent.split("_")[0]
    single = seat_env(role, seat=agent, condition=condition)
    vector = vector_env(role, 2, seat=agent, condition=condition)
    assert same(single.reset(seed=SEED)[0], first[agent])
    assert same(vector.reset(seed=SEED - 1)[0][1], first[agent])
    for actions, returned, state in history:
        expected = [each[agent] for each in returned]
        assert same(single.step(actions[agent]), expected)
        *arrays, infos = vector.step(np.stack([actions[agent]] * 2))
        assert same([*(each[1] for each in arrays), {key: infos[key][1] for key in expected[4]}], expected)
        assert same(vector.state()[1], state)


def widened(vector, own, mixed):
    """From a game's own layout to a mixed batch's, where what another world's mechanism appends is 0."""
    wide = np.zeros(mixed.length, np.float32)
    if vector is not None:
        wide[mixed.columns(own.slices)] = vector
    return wide


def test_a_batch_of_every_condition_equals_the_parallel_envs():
    batch = ecosystem_v0.batched_env(len(CONDITIONS), list(CONDITIONS))
    envs = [ecosystem_v0.parallel_env(condition) for condition in CONDITIONS]
    games = [heuristic_episode(env, SEED + w)[1] for w, env in enumerate(envs)]
    mixed, *own = (each._simulation.engine.layout.views for each in (batch, *envs))
    batch.reset(SEED)
    for turns in zip(*games, strict=True):
        actions = {}
        for role, agents in batch.agents.items():
            actions[role] = np.zeros((len(turns), len(agents), *batch.action_spaces[role].shape))
            for w, (played, _, _) in enumerate(turns):
                for column, agent in enumerate(agents):
                    action, slot = np.ravel(played.get(agent, 0)), actions[role][w, column, ...].reshape(-1)
                    slot[: len(action)] = action  # only some worlds take a declaration
        observations, rewards, terminated, _, infos = batch.step(actions)
        observations, states = infos.get("final_obs", observations), infos.get("final_state", batch.state())
        for w, (played, returned, state) in enumerate(turns):
            assert same(states[w], widened(state, own[w]["state"], mixed["state"]))
            assert terminated[w] == returned[2]["provider_0"]
            for role, agents in batch.agents.items():
                for column, agent in enumerate(agents):
                    seen = observations[role][w, column]
                    assert batch.present[role][w, column] == (agent in played)
                    assert rewards[role][w, column] == returned[1].get(agent, 0)
                    assert same(seen, widened(returned[0].get(agent), own[w][role], mixed[role]))


def test_the_aec_form_equals_the_parallel_env():
    first, history = heuristic_episode(ecosystem_v0.parallel_env(EVERY_ROLE), SEED)
    env, turns = ecosystem_v0.env(EVERY_ROLE), dict.fromkeys(first, 0)
    env.reset(seed=SEED)
    for agent in env.agent_iter():
        t = turns[agent]
        if t:
            assert same(env.last(), [each[agent] for each in history[t - 1][1]])
        env.step(history[t][0][agent] if t < STEPS else None)
        turns[agent] += 1
    assert set(turns.values()) == {STEPS + 1}


@pytest.mark.parametrize("role", ROLES)
def test_chosen_seats_and_the_all_box_form_equal_a_rollout(role):
    env = ecosystem_v0.parallel_env(EVERY_ROLE, agents=role, continuous_actions=True)
    rewards = [returned[1][f"{role}_0"] for _, returned, _ in heuristic_episode(env, SEED)[1]]
    assert rewards == rollout(EVERY_ROLE, SEED).rewards[f"{role}_0"][0].tolist()


def test_players_start_afresh_in_each_episode_of_a_gymnasium_env():
    env = seat_env("regulator")
    players = Players(env)
    for seed in (4, 5, 4):
        observation, rewards = env.reset(seed=seed)[0], []
        for _ in range(STEPS):
            observation, reward, *_ = env.step(players.act(observation))
            rewards.append(reward)
        assert rewards == rollout(seeds=seed).rewards["regulator_0"][0].tolist()


@pytest.mark.parametrize("ending", [{"rounds": 7}, {"max_cycles": 5}], ids=["terminated", "truncated"])
@pytest.mark.parametrize("mode", AutoresetMode)
def test_each_autoreset_mode_equals_single_envs_that_are_out_of_step(mode, ending):
    conditions = ["baseline", "no_regulator+private_only", EVERY_ROLE]
    arguments = {"policies": {"provider_3": "random"}, **ending}
    vector = vector_env("provider", 3, condition=conditions, autoreset_mode=mode, **arguments)
    singles = [seat_env("provider", condition=condition, **arguments) for condition in conditions]
    vector.reset(seed=[5, 9, 2])
    for env, seed in zip(singles, [5, 9, 2], strict=True):
        env.reset(seed=seed)
    rng, ended, endings = np.random.default_rng(0), np.zeros(3, bool), 0
    for t in range(24):
        restart = np.array([False, t == 2, False]) | (ended & (mode is AutoresetMode.DISABLED))
        if restart.any():
            observations, _ = vector.reset(options={"reset_mask": restart})
            assert all(same(observations[i], singles[i].reset()[0]) for i in np.flatnonzero(restart))
        actions = rng.uniform(-1, 1, vector.action_space.shape)
        *arrays, infos = vector.step(actions)
        for i, env in enumerate(singles):
            if ended[i] and mode is AutoresetMode.NEXT_STEP:
                expected = [env.reset()[0], 0.0, False, False]
            else:
                *expected, info = env.step(actions[i])
            ended[i] = expected[2] or expected[3]
            if ended[i] and mode is AutoresetMode.SAME_STEP:
                assert same(infos["final_obs"][i], expected[0]) and infos["_final_obs"][i]
                assert infos["final_info"]["score"][i] == info["score"]
                expected[0] = env.reset()[0]
            assert same([each[i] for each in arrays], expected)
        assert ("final_obs" in infos) == (mode is AutoresetMode.SAME_STEP and ended.any())
        endings += ended.sum()
    assert endings >= 9


def test_without_autoreset_a_finished_slot_refuses_to_step():
    env = vector_env("regulator", 2, rounds=2, autoreset_mode="Disabled")
    env.reset(options={"reset_mask": np.ones(2, bool)})
    env.step([0, 0])
    with pytest.raises(EpisodeError, match="slot 0 is over"):
        env.step([0, 0])


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_a_trajectory_ignores_batch_size_position_and_threads(threads, request, monkeypatch):
    request.addfinalizer(lambda: set_threads(None))
    monkeypatch.setattr(rollouts, "WORLDS_AT_ONCE", 650)  # so: two batches of one size, then a smaller one
    set_threads(threads)
    arguments = {"policies": {"funder_1": "random", "provider_5": "random"}, "rounds": 10}
    many = rollout(EVERY_ROLE, range(1330), **arguments)
    for seed in (0, 324, 325, 649, 650, 1329):
        alone = rollout(EVERY_ROLE, seed, **arguments)
        for name, values in alone.quantities.items():
            assert same(values[0], many.quantities[name][seed]), name
