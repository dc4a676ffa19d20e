"""`repaired`, `symmetric` and `random_world` in whole games."""

import numpy as np
import pytest
from pytest import approx

from evaleco_env import Config, PolicyError, ecosystem_v0, rollout
from evaleco_env.engine.layout import layout_for
from tests.envs.helpers import STEPS, same, started
from training.network import Description, TrainedPolicy, action_parts, observation_parts

WORLDS = 3000
FOUR_SIGMAS = 4 * (5 / 36 / WORLDS) ** 0.5  # of how often one provider in six is chosen
NOISELESS = {each.name: {"noise_sigma": 0} for each in Config().benchmarks}  # identical providers then tie
DRAWS = {
    "capability_spread": ("providers", "capability"),
    "needs_spread": ("consumers", "needs"),
    "shuffle_weights": ("evaluator", "scoring_weights"),
    "shuffle_arrivals": ("evaluator", "queue"),
}


def idle(env):
    return {
        role: np.zeros((env.num_worlds, len(env.agents[role]), *space.shape), space.dtype)
        for role, space in env.action_spaces.items()
    }


def opened(condition, seeds, **settings):
    env = ecosystem_v0.batched_env(len(seeds), condition, **settings)
    env.reset(list(seeds))
    return env


def worlds(env):
    return env._simulation.engine.worlds


def drawn(env):
    return {setting: worlds(env)[actor][field].copy() for setting, (actor, field) in DRAWS.items()}


def test_provider_sentiment_is_appended_only_when_on_and_moves_no_other_slice():
    off, on = (layout_for([Config(provider_sentiment=each)]).views for each in (False, True))
    for view in off:
        appended = ["provider_sentiment"] * (view in ("funder", "state"))
        assert list(on[view].slices) == [*off[view].slices, *appended]
        assert all(on[view].slices[name] == each for name, each in off[view].slices.items())
        assert on[view].length == off[view].length + 6 * len(appended)


def test_a_funder_sees_each_providers_sentiment():
    env = started("provider_sentiment", steps=5)
    seen = env.seat("funder_3").read(env._simulation.observe("funder")[0, 3])["provider_sentiment"]
    assert np.ptp(seen) > 0 and seen == approx(worlds(env)["media"]["sentiment_about"][0, :6])


def test_a_mixed_batch_plays_each_world_as_it_would_alone():
    conditions = ["baseline", "repaired", "symmetric", "random_world"]

    def states(condition, seeds):
        env = opened(condition, seeds, agents="regulator")
        for _ in range(STEPS - 1):
            env.step(idle(env))
        return env.state()

    for w, together in enumerate(states(conditions, range(8))):
        (alone,) = states(conditions[w % 4], [w])
        assert same(together[: len(alone)], alone) and not together[len(alone) :].any()


def funder_network(config):
    """An untrained network, made for that config's slices."""
    layout, rng = layout_for([config]), np.random.default_rng(0)
    parts = {"observation": observation_parts(layout, "funder"), "action": action_parts(layout, "funder")}
    inputs, outputs = layout.observations["funder"].length, layout.action_sizes["funder"]
    weights = {
        "mean": np.zeros(inputs),
        "scale": np.ones(inputs),
        "weight_0": rng.normal(0, 0.1, (inputs, outputs)),
        "bias_0": np.zeros(outputs),
    }
    description = Description(role="funder", layers=1, activation="tanh", clip=10, **parts)
    return TrainedPolicy(description, {name: each.astype(np.float32) for name, each in weights.items()})


def test_a_network_binds_its_slices_by_name_with_and_without_the_appended_one():
    def final_state(condition, config):
        env = opened(condition, [0, 1], agents="regulator", policies={"funder": funder_network(config)})
        for _ in range(12):
            env.step(idle(env))
        assert worlds(env)["funders"]["stake"].any()
        return env.state()[0]

    alone = final_state("baseline", Config())
    assert same(final_state(["baseline", "repaired"], Config())[: len(alone)], alone)
    with pytest.raises(PolicyError, match="needs the observation slice 'provider_sentiment'"):
        final_state("baseline", Config(provider_sentiment=True))


@pytest.mark.parametrize("condition", ["symmetric", "symmetric+random_world"])
def test_symmetric_seats_open_with_the_same_view_but_for_their_own_noisy_signal(condition):
    env = ecosystem_v0.parallel_env(condition, benchmarks=NOISELESS)
    observations, _ = env.reset(seed=0)
    seats = [env.seat(f"provider_{p}") for p in range(6)]
    views = [seat.read(observations[f"provider_{p}"]) for p, seat in enumerate(seats)]
    assert len({seat.safety_floor for seat in seats}) == 1
    for view in views[1:]:
        assert [name for name in view if not same(view[name], views[0][name])] == ["consumer_signal"]
    assert views[0]["share"] == approx(1 / 6) and not views[0]["open_source"].any()


@pytest.mark.parametrize("by_chance", [False, True])
def test_exact_ties_go_to_every_provider_equally_often_or_else_to_the_first(by_chance):
    settings = {"identical_providers": True, "order_neutral_switching": True, "random_tie_breaks": by_chance}
    env = opened(
        "baseline", range(WORLDS), **settings, benchmarks=NOISELESS, funders={"TechVentures": {"cooldown": 2}}
    )
    played = worlds(env)
    assert not np.ptp(played["evaluator"]["composite"], axis=1).any()
    assert not np.ptp(played["market"]["share"], axis=1).any()
    winners = [played["media"]["leader"].copy(), played["media"]["benchmark_leader"][:, 0].copy()]
    runner_up = played["evaluator"]["leaderboard"][:, 1].copy()
    env.step(idle(env))  # the first funder splits its money evenly
    winners.append(played["funders"]["top_recipient"][:, 0])
    for place, chosen in [*((0, each) for each in winners), (1, runner_up)]:
        expected = np.full(6, 1 / 6) if by_chance else np.eye(6)[place]
        assert np.bincount(chosen, minlength=6) / WORLDS == approx(expected, abs=FOUR_SIGMAS)


@pytest.mark.slow
def test_symmetric_heuristic_shares_are_equal_within_a_hundredth():
    shares = rollout("symmetric", range(10_000), record="market_share").market_share.mean(axis=(0, 1))
    assert np.ptp(shares) < 0.01, shares  # four standard errors; switching in roster order gives 0.06


@pytest.mark.parametrize("setting", DRAWS)
def test_each_draw_varies_by_seed_and_leaves_the_others_alone(setting):
    paper = drawn(opened("baseline", range(4)))
    alone = drawn(opened("baseline", range(4), **{setting: getattr(started("random_world").config, setting)}))
    assert [name for name in DRAWS if not same(alone[name], paper[name])] == [setting]
    assert len(np.unique(alone[setting], axis=0)) == 4
    assert same(alone[setting], drawn(opened("random_world", range(4)))[setting])


def test_a_seeds_draws_are_the_same_in_any_batch_and_after_autoreset():
    env = opened("random_world", [5, 6, 7], rounds=3)
    first = drawn(env)
    for name, values in drawn(opened(["baseline", "random_world"], [0, 7, 1, 5])).items():
        assert same(values[1::2], first[name][[2, 0]])
    for _ in range(2):
        env.step(idle(env))
    assert same(drawn(env), drawn(opened("random_world", env.episode_seeds.tolist())))
    assert not any(same(values, first[name]) for name, values in drawn(env).items())


@pytest.mark.parametrize(
    "settings", [{}, {"needs_spread": 5, "capability_spread": 1}], ids=["usual", "widest"]
)
def test_drawn_worlds_are_valid_ones(settings):
    paper, trace = rollout(rounds=2), rollout("random_world", range(200), rounds=2, **settings)
    for name, axis in (("public_weights", -1), ("scoring_weights", -1), ("needs", -2)):
        assert getattr(trace, name).min() >= 0
        np.testing.assert_allclose(getattr(trace, name).sum(axis=axis), 1)
    assert 0 <= trace.capability.min() <= trace.capability.max() <= 1
    shifts = [np.sort(each.scoring_weights - each.public_weights) for each in (trace, paper)]
    assert (shifts[0] == shifts[1]).all()  # a holdout is dealt in the same order as its public weights


def test_the_same_benchmarks_arrive_after_the_same_openers():
    paper, trace = rollout(), rollout("random_world", range(8))
    assert (trace.benchmark_status[:, [0, -1]] == paper.benchmark_status[:, [0, -1]]).all()


@pytest.mark.parametrize(("actor", "field"), [*DRAWS.values(), ("evaluator", "public_weights")])
def test_no_drawn_value_is_written_into_an_observation(actor, field):
    env = opened("repaired+random_world", [0, 1])
    before = {role: env._simulation.observe(role) for role in env.agents}
    worlds(env)[actor][field] = worlds(env)[actor][field][::-1].copy()
    assert same({role: env._simulation.observe(role) for role in env.agents}, before)
