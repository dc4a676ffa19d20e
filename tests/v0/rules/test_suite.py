import pytest

from evaleco_env import Config
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.actions import introduction_move, retirement_move
from evaleco_env.games.v0.rules import suite
from evaleco_env.games.v0.rules.state import RETIRED
from evaleco_env.games.v0.rules.suite import take_evaluator_move
from tests.v0.rules.worlds import CODING, GENERAL, POOL, SCIENCE, small_world, under_many_seeds


def arrivals(rounds=40, stalled=(), **settings):
    """{round: name}. Top scores rise by 0.01 a round, until a (benchmark, round) in `stalled`."""
    world, params = small_world(**settings)
    arrived = {}
    for world.t in range(rounds):
        world.evaluator.score = world.t / 100
        for b, since in stalled:
            world.evaluator.score[:, b] = min(world.t, since) / 100
        suite.check_saturation(world)
        suite.review_suite(world, params)
        if world.evaluator.introduced != NONE:
            arrived[world.t] = POOL[world.evaluator.introduced]
    return arrived


@pytest.mark.parametrize(
    ("tops", "saturated_in"),
    [
        ([0.5, 0.504, 0.508, 0.512, 0.9], 3),
        ([0.5, 0.5, 0.5, 0.506, 0.506, 0.506, 0.506], 6),
        ([0.5, 0.506, 0.512, 0.518], NONE),
        ([0.001, 0.001, 0.001], NONE),
        ([0.9, 1.0], 1),
    ],
)
@pytest.mark.parametrize("first_scored", [0, 5])
def test_a_benchmark_saturates_after_three_flat_rounds_or_at_one(tops, saturated_in, first_scored):
    world, _ = small_world()
    for world.t, top in enumerate(tops, start=first_scored):
        world.evaluator.introduced = GENERAL if world.t == first_scored > 0 else NONE
        world.evaluator.score[1, GENERAL] = top
        suite.check_saturation(world)
    expected = NONE if saturated_in == NONE else first_scored + saturated_in
    assert world.evaluator.saturated_in[GENERAL] == expected


def test_without_saturation_the_sequence_arrives_every_four_rounds_and_then_stops():
    assert arrivals(rounds=50) == dict(zip(range(4, 40, 4), Config().benchmark_sequence, strict=True))


@pytest.mark.parametrize(
    ("settings", "rounds"),
    [
        ({"stalled": [(GENERAL, 0)]}, [4, 5, 7, 9, 11, 13, 15, 17]),
        ({"stalled": [(GENERAL, 6), (CODING, 6)]}, [4, 8, 11, 12, 13, 14, 15, 16, 17]),
        ({"benchmark_introduction_interval": 8}, [8, 16]),
        ({"enable_introductions": False}, []),
        ({"evaluator_mode": "dynamic", "stalled": [(GENERAL, 0)]}, []),
        ({"evaluator_as_company": True}, []),
        ({"evaluator_as_company": True, "evaluator_base_budget": 100_000}, [4, 8]),
    ],
    ids=["one saturated", "two saturated", "every 8", "static", "dynamic", "no money", "money for two"],
)
def test_when_benchmarks_arrive(settings, rounds):
    assert list(arrivals(rounds=18, **settings)) == rounds


def test_an_arrival_off_the_grid_cancels_the_next_periodic_one():
    world, params = small_world()
    world.evaluator.last_introduction = 5
    due = []
    for world.t in range(6, 13):
        if suite.scheduled_arrival(world, params) != NONE:
            due.append(world.t)
    assert due == [12]


def test_the_randomised_pool_can_draw_any_unused_benchmark():
    world, params = small_world(4, evaluator_mode="randomized_pool")
    drawn = {suite.scheduled_arrival(world, params) for _ in under_many_seeds(world, 300)}
    assert drawn == set(range(4, 22))


def test_the_randomised_pool_goes_on_past_the_cap_until_it_is_empty():
    assert sorted(arrivals(rounds=90, evaluator_mode="randomized_pool").values()) == sorted(POOL[4:])


@pytest.mark.parametrize(
    ("saturated_in", "tops", "retired"),
    [
        ((NONE, NONE, 3, NONE), (0.9, 0.9, 0.1, 0.9), 2),
        ((3, 2, NONE, 3), (0.9, 0.1, 0.9, 0.9), 1),
        ((2, NONE, 3, 2), (0.5, 0.9, 0.9, 0.6), 3),
        ((NONE,) * 4, (0.5, 0.7, 0.7, 0.6), 1),
    ],
    ids=["saturated", "earliest saturated", "highest top score", "oldest"],
)
def test_an_arrival_at_the_cap_retires_one(saturated_in, tops, retired):
    world, params = small_world(4, max_benchmarks=4)
    evaluator = world.evaluator
    evaluator.saturated_in[:4], evaluator.top_score[:4], evaluator.scored[:4] = saturated_in, tops, True
    suite.review_suite(world, params)
    assert evaluator.active[: evaluator.active_count].tolist() == [b for b in range(5) if b != retired]
    assert (evaluator.status[retired], evaluator.scored[retired]) == (RETIRED, False)
    assert world.providers.focus[0, retired] == 1


@pytest.mark.parametrize(
    ("t", "move", "active", "masked"),
    [
        (3, introduction_move(20), [0, 1, 2, 3, 20], 0),
        (7, retirement_move(CODING, 22), [0, 2, 3], 0),
        (3, 0, [0, 1, 2, 3], 0),
        (4, introduction_move(20), [0, 1, 2, 3], 1),
        (3, introduction_move(CODING), [0, 1, 2, 3], 1),
        (3, retirement_move(SCIENCE, 22), [0, 1, 2, 3], 1),
    ],
    ids=["introduce", "retire", "nothing", "off schedule", "already active", "not active"],
)
def test_a_dynamic_evaluators_move_applies_in_the_next_round(t, move, active, masked):
    world, params = small_world(t, evaluator_mode="dynamic")
    take_evaluator_move(world, params, move)
    world.t += 1
    suite.review_suite(world, params)
    assert world.evaluator.active[: world.evaluator.active_count].tolist() == active
    assert world.evaluator.masked_moves == masked


def test_the_last_benchmark_cannot_retire_and_a_retired_one_cannot_return():
    world, params = small_world(3, evaluator_mode="dynamic", opening_benchmarks=POOL[:2])
    suite.retire(world.evaluator, CODING)
    assert not suite.may_retire(world, params, GENERAL)
    assert not suite.may_introduce(world, params, CODING)
