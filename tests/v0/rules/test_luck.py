import numpy as np
import pytest
from pytest import approx
from scipy import stats

from evaleco_env.engine import luck
from evaleco_env.engine.seeds import world_keys
from tests.v0.rules.worlds import small_world

COUNT = 20_000


def test_keys_are_the_outputs_of_splitmix64():
    outputs = [luck.branch(np.uint64(0), index) for index in range(3)]
    assert outputs == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]


def test_the_normal_quantile_agrees_with_scipy_far_into_both_tails():
    tail = np.geomspace(2.0**-53, 0.5, 500)
    points = np.concatenate([tail, 1 - tail, np.linspace(0.001, 0.999, 999)])
    assert [luck.normal_quantile(each) for each in points] == approx(stats.norm.ppf(points), rel=1.2e-9)


@pytest.mark.parametrize(("draw", "law"), [(luck.uniform, "uniform"), (luck.normal, "norm")])
def test_draws_follow_their_law(draw, law):
    assert stats.kstest([draw(np.uint64(0), index) for index in range(COUNT)], law).pvalue > 0.001


def test_neighbouring_seeds_mechanisms_rounds_actors_and_indices_are_uncorrelated():
    def draws(first_seed, mechanism, t, actor, index):
        keys = world_keys(np.arange(first_seed, first_seed + COUNT, dtype=np.uint64))
        return luck.uniform(luck.branch(luck.branch(luck.branch(keys, mechanism), t), actor), index)

    samples = [draws(*place) for place in np.eye(6, 5, dtype=int)]  # each one step from the last
    assert np.corrcoef(samples) == approx(np.eye(6), abs=4 / COUNT**0.5)


def test_every_mechanism_round_and_actor_has_its_own_repeatable_stream():
    world, _ = small_world()
    keys = []
    for world.t in [*range(10), *range(10)]:
        keys += [luck.stream(world, mechanism, actor) for mechanism in range(12) for actor in range(6)]
    assert keys[:720] == keys[720:]
    assert len(set(keys)) == 720


@pytest.mark.parametrize(("draw", "index"), [(0.01, 0), (0.24, 0), (0.25, 2), (0.74, 2), (0.76, 3)])
def test_a_pick_gives_each_weight_its_room_and_a_zero_none(draw, index):
    assert luck.pick((1.0, 0.0, 2.0, 1.0), draw) == index
