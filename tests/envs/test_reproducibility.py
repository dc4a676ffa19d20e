"""Seeds, copies and who owns which array."""

import copy
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from evaleco_env import ecosystem_v0, rollout
from tests.envs.helpers import (
    EVERY_ROLE,
    each_kind_of_condition,
    episode,
    every_condition,
    play_on,
    random_actions,
    same,
    seat_env,
    started,
    vector_env,
)

COPIERS = {"deepcopy": copy.deepcopy, "pickle": lambda env: pickle.loads(pickle.dumps(env))}


@each_kind_of_condition
def test_a_reused_env_repeats_a_seed_and_carries_nothing_over(condition):
    used, fresh = (ecosystem_v0.parallel_env(condition, agents="provider_0") for _ in range(2))
    first = episode(used, 7)
    following = episode(used, None)
    assert same(following, episode(fresh, used.episode_seed))
    assert not same(following, first)
    assert same(episode(used, 7), first)


def test_unseeded_resets_continue_the_stream_of_the_last_seed():
    def seeds(env, first):
        return [(env.reset(seed=seed), env.episode_seed)[1] for seed in (first, None, None)]

    a, b = started(), started(steps=3)
    assert seeds(a, 1) == seeds(b, 1)
    assert len({*seeds(a, 1), *seeds(a, 2)}) == 6
    assert started(seed=None).episode_seed != started(seed=None).episode_seed


@pytest.mark.parametrize("seed", [np.int32(3), np.uint64(3), np.array(3)], ids=repr)
def test_numpy_numbers_are_seeds(seed):
    assert started(seed=seed).episode_seed == rollout(seeds=seed, rounds=2).seeds.item() == 3


def test_global_generators_are_untouched():
    def states():
        return random.getstate(), np.random.get_state()  # noqa: NPY002

    before = states()
    rollout(seeds=range(2), policies={"provider": "random"}, privacy="baseline_randomized")
    episode(ecosystem_v0.parallel_env(), None)
    assert same(states(), before)


@pytest.mark.parametrize("seed", [None, 0])
def test_vector_slots_differ_from_each_other_and_from_their_last_episode(seed):
    env = vector_env("provider", 8, rounds=2)
    firsts = [env.reset(seed=seed)[0]]
    for _ in range(2):
        env.step(np.zeros(env.action_space.shape))
        firsts.append(env.step(np.zeros(env.action_space.shape))[0])
    assert len(np.unique(np.concatenate(firsts), axis=0)) == 24


def test_changing_one_mechanism_leaves_the_draws_of_the_others_alone():
    # With nothing to buy and no breakthroughs, skills stand still, and scores show the evaluator's noise.
    still = {"seeds": range(8), "rnd_efficiency": 0, "breakthrough_probability": 0, "rounds": 12}
    plain = rollout(**still)
    changed = rollout("no_incidents+no_media", policies={"funder": "random", "regulator": "random"}, **still)
    assert same(plain.benchmark_score, changed.benchmark_score)
    assert not same(plain.market_share, changed.market_share)

    alone = {"seeds": range(64), "policies": {"provider": "constant", "regulator": "constant"}, "rounds": 2}
    incidents = rollout(**alone).incident_severity
    assert incidents.any() and same(incidents, rollout("private_only", **alone).incident_severity)


@every_condition
@pytest.mark.parametrize("copier", COPIERS)
def test_a_copy_continues_identically_and_independently(condition, copier):
    env = started(condition, steps=9, agents="provider_1")
    twin, state = COPIERS[copier](env), env.state()
    future = play_on(twin, 12)
    assert same(env.state(), state)
    assert same(play_on(env, 12), future)
    assert same(episode(env, None, 2), episode(twin, None, 2))


@pytest.mark.parametrize("copier", COPIERS)
@pytest.mark.parametrize(
    ("make", "action"),
    [
        (lambda: seat_env("regulator"), 1),
        (lambda: vector_env("regulator", 2, rounds=8), [1, 2]),
        (lambda: ecosystem_v0.batched_env(2, agents="regulator", rounds=8), {"regulator": [[1], [2]]}),
        (lambda: ecosystem_v0.env(agents="regulator"), 1),
    ],
    ids=["single seat", "vector", "batched", "AEC"],
)
def test_every_kind_of_env_can_be_copied_and_forked(make, action, copier):
    def steps(env, count):
        return [(env.step(action), env.state()) for _ in range(count)]

    env = make()
    env.reset(seed=1)
    steps(env, 4)
    twin, forked = COPIERS[copier](env), env.fork(99)
    future = steps(env, 6)
    assert same(steps(twin, 6), future)
    assert not same(steps(forked, 6), future)


def test_a_fork_keeps_the_present_and_changes_the_luck():
    env = started(steps=5)
    assert same(env.fork(1).state(), env.state())
    first, again, other, own = (play_on(env.fork(seed), 5) for seed in (1, 1, 2, 0))
    assert same(first, again) and not same(first, other)
    assert same(own, play_on(env, 5))


def test_a_fork_does_not_foresee_a_random_rival():
    env = started(steps=2, agents="provider_0", policies={"provider_1": "random"})
    forked = env.fork(1)
    rivals = [
        env.seat("provider_0").layout.state.read(play_on(e, 1)[0][-1], "portfolio") for e in (env, forked)
    ]
    assert same(rivals[0][0], rivals[1][0]) and not same(rivals[0][1], rivals[1][1])


def spoil(value):
    if isinstance(value, np.ndarray):
        value[...] = 1
    elif isinstance(value, dict | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            spoil(each)
        if isinstance(value, dict):
            value.clear()


@pytest.mark.parametrize(
    ("make", "act"),
    [
        (lambda: ecosystem_v0.parallel_env(EVERY_ROLE, rounds=9), random_actions),
        (lambda: seat_env("provider", rounds=9), lambda env, rng: rng.uniform(-3, 3, 26)),
        (lambda: vector_env("regulator", 2, rounds=4), lambda env, rng: rng.integers(5, size=2)),
        (
            lambda: vector_env("funder", 2, rounds=4, autoreset_mode="SameStep"),
            lambda env, rng: rng.uniform(-3, 3, (2, 8)),
        ),
        (
            lambda: ecosystem_v0.batched_env(2, agents="funder", rounds=4),
            lambda env, rng: {"funder": rng.uniform(-3, 3, (2, 6, 8))},
        ),
    ],
    ids=["parallel", "single seat", "vector", "same-step vector", "batched"],
)
def test_the_caller_owns_what_it_gives_and_gets(make, act):
    env, vandalised, rng = make(), make(), np.random.default_rng(0)
    kept = [env.reset(seed=0)]
    copies = [pickle.dumps(kept[0])]
    spoil(vandalised.reset(seed=0))
    for _ in range(8):
        actions = act(env, rng)
        given = copy.deepcopy(actions)
        kept.append((env.step(actions), env.state()))
        copies.append(pickle.dumps(kept[-1]))
        assert same(actions, given)
        returned = vandalised.step(given), vandalised.state()
        assert same(returned[0][:4], kept[-1][0][:4])
        spoil((returned, given))
    assert [pickle.dumps(each) for each in kept] == copies


def test_an_aec_caller_may_reuse_its_action_buffer():
    def state(pass_on):
        env, buffer = ecosystem_v0.env(agents="provider"), np.zeros(26)
        env.reset(seed=0)
        for turn in range(6):
            buffer[0] = turn / 6
            env.step(pass_on(buffer))
        return env.state()

    assert same(state(np.asarray), state(np.copy))


def test_concurrent_callers_do_not_disturb_each_other():
    def shares(start):
        return rollout(seeds=range(start, start + 64), rounds=12).market_share

    with ThreadPoolExecutor(4) as pool:
        assert same(list(pool.map(shares, range(8))), list(map(shares, range(8))))
