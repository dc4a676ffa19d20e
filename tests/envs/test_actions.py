"""Actions, masks and named decisions."""

import copy

import numpy as np
import pytest

from evaleco_env import ecosystem_v0, rollout
from tests.envs.helpers import (
    EVERY_ROLE,
    each_kind_of_condition,
    episode,
    heuristic_episode,
    idle_actions,
    random_actions,
    same,
    seat_env,
    short_game,
    started,
    vector_env,
)


def after(env, **actions):
    """What a copy returns for these actions, with everyone else idle."""
    return copy.deepcopy(env).step(idle_actions(env) | actions)


@each_kind_of_condition
def test_any_action_in_the_box_gives_valid_budgets(condition):
    rng = np.random.default_rng(0)
    shape = started(condition).action_space("provider_1").shape
    policies = {"provider": "random", "provider_1": lambda _: rng.choice([-1, 1], shape)}
    policies |= {} if condition == "no_funders" else {"funder": "random"}
    trace = rollout(
        condition, range(4), policies, record=["portfolio", "stakes"], rounds=short_game(condition, 10)
    )
    np.testing.assert_allclose(trace.portfolio[:, :, trace.present].sum(axis=-1), 1)
    assert trace.portfolio.min() >= 0 and trace.stakes.min() >= 0
    assert trace.stakes.sum(axis=-1).max() <= 1 + 1e-12


def test_slots_that_do_not_count_have_no_effect():
    env = started()
    seen = env.seat("provider_0").read(env.reset(seed=0)[0]["provider_0"])
    idle_slots = np.r_[0, 0, 0, 1, seen["focus"] == 0]  # the orientation, and benchmarks yet to arrive
    assert idle_slots.sum() == 19
    assert same(after(env, provider_0=idle_slots), after(env))
    assert not same(after(env, provider_0=1 - idle_slots), after(env))


def test_a_funder_counts_only_when_it_is_deciding():
    env, counted = ecosystem_v0.parallel_env(), []
    observations, _ = env.reset(seed=0)
    for _ in range(9):
        counted.append(not same(after(env, funder_0=np.linspace(-1, 1, 8)), after(env)))
        assert counted[-1] == env.seat("funder_0").read(observations["funder_0"])["deciding"]
        observations = env.step(idle_actions(env))[0]
    assert set(counted) == {True, False}


def test_actions_outside_the_box_are_clipped_and_their_order_is_irrelevant():
    env = started()
    actions = random_actions(env, np.random.default_rng(1))
    wild = actions | {agent: actions[agent] * 50 for agent in ("provider_0", "funder_0")}
    clipped = wild | {agent: wild[agent].clip(-1, 1) for agent in ("provider_0", "funder_0")}
    assert same(copy.deepcopy(env).step(dict(reversed(wild.items()))), env.step(clipped))


@pytest.mark.parametrize("agent", ["regulator_0", "evaluator_0"])
def test_the_mask_is_exactly_what_step_honours(agent):
    env = ecosystem_v0.parallel_env(EVERY_ROLE, agents=agent, rounds=13)
    info, rng, honoured = env.reset(seed=0)[1][agent], np.random.default_rng(0), 0
    while env.agents:
        mask, idle = info["action_mask"], after(env)[0]
        assert mask.dtype == np.int8 and mask[0] == 1
        for move in range(1, len(mask)):
            observations, *_, infos = after(env, **{agent: move})
            assert same(observations, idle) != mask[move]
            assert infos[agent]["masked_actions"] - info["masked_actions"] == 1 - mask[move]
        honoured += mask[1:].sum()
        info = env.step({agent: rng.choice(np.flatnonzero(mask))})[4][agent]
    assert honoured and info["action_mask"][0] == 1


def test_an_evaluator_cannot_spend_what_it_is_paid_in_the_same_step():
    company = {"evaluator_as_company": True, "evaluator_base_budget": 0, "benchmark_introduction_interval": 2}
    env = ecosystem_v0.parallel_env(agents="evaluator", evaluator_mode="dynamic", **company)
    env.reset(seed=0)
    mask = env.step({"evaluator_0": 0})[4]["evaluator_0"]["action_mask"]
    move = env.encode_action("evaluator_0", {"move": "introduce", "benchmark": "Advanced Math"})
    assert not mask[move] and env.step({"evaluator_0": move})[4]["evaluator_0"]["masked_actions"] == 1
    assert env.step({"evaluator_0": 0})[4]["evaluator_0"]["action_mask"][move]


def test_action_masks_equal_the_mask_in_info():
    for env in (seat_env("regulator"), vector_env("evaluator", 2)):
        mask = env.reset(seed=0)[1]["action_mask"]
        assert env.action_masks().dtype == bool and same(env.action_masks(), mask)


def test_the_all_box_form_plays_the_best_legal_entry():
    boxed = started(agents="regulator", continuous_actions=True)
    plain, rng = ecosystem_v0.parallel_env(agents="regulator"), np.random.default_rng(0)
    infos = plain.reset(seed=0)[1]
    while plain.agents:
        scores = rng.uniform(-1, 1, 17)
        move = max(np.flatnonzero(infos["regulator_0"]["action_mask"]), key=lambda move: scores[move])
        assert boxed.decode_action("regulator_0", scores) == plain.decode_action("regulator_0", move)
        *returned, infos = plain.step({"regulator_0": move})
        assert same(boxed.step({"regulator_0": scores})[:4], returned)


def test_every_heuristic_decision_survives_decoding_and_encoding():
    env = ecosystem_v0.parallel_env(EVERY_ROLE)
    for actions, _, _ in heuristic_episode(env, 3)[1]:
        for agent, action in actions.items():
            again = env.seat(agent).encode(env.decode_action(agent, action))
            np.testing.assert_allclose(again, action, atol=1e-6)


@pytest.mark.parametrize("agent", ["regulator_0", "evaluator_0"])
def test_every_move_has_a_name_of_its_own(agent):
    env = started(EVERY_ROLE)
    moves = list(range(env.action_space(agent).n))
    assert [env.encode_action(agent, env.decode_action(agent, move)) for move in moves] == moves


def test_a_seat_that_a_policy_plays_keeps_its_native_moves_in_the_all_box_form():
    env, decision = started(agents="provider", continuous_actions=True), {"lever": "audit", "target": None}
    assert env.decode_action("regulator_0", env.encode_action("regulator_0", decision)) == decision


def test_a_named_plan_is_normalised_once_and_leaves_the_rest_as_it_is():
    env = ecosystem_v0.parallel_env()
    seat = env.seat("provider_1")
    focus = seat.read(episode(env, 0, 0)[0][0]["provider_1"])["focus"]
    plan = {"portfolio": {"rd": 0.6, "safety": 0.4, "product": 0.25}, "focus": {"Coding Evaluation": 4}}
    seen = seat.read(after(env, provider_1=env.encode_action("provider_1", plan))[0]["provider_1"])
    focus[seat.benchmark_names.index("Coding Evaluation")] = 4
    np.testing.assert_allclose(seen["portfolio"], [0.48, 0.32, 0.2], atol=1e-6)
    np.testing.assert_allclose(seen["focus"], focus, atol=1e-6)


def test_a_named_allocation_may_be_in_dollars():
    env = ecosystem_v0.parallel_env()
    observations, _ = env.reset(seed=0)
    while not env.seat("funder_0").read(observations["funder_0"])["deciding"]:
        observations = env.step(idle_actions(env))[0]
    action = env.encode_action("funder_0", {"providers": {"Apex AI": 3e6, "Spark AI": 1e6}, "unspent": 4e6})
    stakes = env.seat("funder_0").read(after(env, funder_0=action)[0]["funder_0"])["stakes"]
    np.testing.assert_allclose(stakes[0], [0, 0.375, 0, 0, 0, 0.125, 0], atol=1e-6)
